package game

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"time"

	"wisp/bot/journal"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs"
)

// kept is what a game must remember across a restart and cannot rebuild from
// the frames that it sent. Times in it are game time. Its fields are stored by name.
type kept struct {
	Owner      stats.Identity
	Held       []stats.Identity
	Mode       string
	Claimed    bool // the owner took the game for themselves, once its owner had left
	Locked     bool // against plain admins
	AllMuted   bool
	Fake       w3gs.PlayerID // 0 for none
	LastLeaver stats.Player
	Backlog    []heldFrame // for those who are still loading

	Lineup       []entrant // of a rated game, as it started
	Votes        votes
	DrawTold     bool
	EndTold      bool
	NextAutosave time.Duration
}

// keptPlayer is the same for one player.
type keptPlayer struct {
	Profile      link.Profile
	Protected    bool   // by GProxy
	Key          uint32 // to reconnect with
	Account      string // ours, where the player whispers
	Muted        bool
	Ignores      journal.Audience
	Saves        int
	Pinned       bool // against !balance
	Delay        int  // ticks that the equaliser adds to actions
	NextKickVote time.Duration
	WaitedFor    time.Duration // on lag screens that have closed

	// Awaited says that the host restarted and the player has not been back since.
	Awaited bool
	// Journalled is how many frames an awaited player can have seen, unless the journal lost its end.
	Journalled uint32
}

// state is the content of a journal's state record. The last one counts.
type state struct {
	Options Options
	Request link.Request
	Number  int
	Game    kept
	Players []playerState
}

type playerState struct {
	ID       w3gs.PlayerID
	Verified bool
	Kept     keptPlayer
}

// keep asks for the kept fields and the options to be journalled in this step, if they have changed.
func (g *Game) keep() { g.play.stateTouched = true }

func (g *Game) recordState() {
	s := state{Options: g.setup.Options, Request: g.setup.Request, Number: g.setup.Number, Game: g.kept}
	for _, p := range g.players {
		s.Players = append(s.Players, playerState{ID: p.id, Verified: p.proof.verified, Kept: p.kept})
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(s); err != nil {
		panic(err) // only a field of a type that gob cannot hold does this
	}
	sum := sha256.Sum256(data.Bytes())
	if sum != g.play.recordedState {
		g.out.Journal.State(data.Bytes())
	}
	g.play.recordedState, g.play.stateTouched = sum, false
}

// beginJournal writes all that a restart needs before the first frame that it must be able to resend.
func (g *Game) beginJournal() {
	snapshot := g.snapshot()
	g.out.Journal.Snapshot(snapshot)
	g.live.begin(snapshot.Game)
	g.recordState()
	for _, p := range g.players {
		if p.kept.Protected {
			p.line.acked = p.line.window.Sent()
			p.line.window.KeepFrom(p.line.acked)
			g.recordProgress(p)
		}
	}
}

// recordStep ends a step's batch. Keepalives alone are not recorded: after a crash the proxy resends them.
func (g *Game) recordStep() {
	if g.play.stateTouched {
		g.recordState()
	}
	g.recordQueue()
	for _, p := range g.players {
		if p.kept.Protected && p.line.unrecorded || g.play.suspending {
			g.recordProgress(p)
		}
	}
}

func (g *Game) recordProgress(p *player) {
	p.line.unrecorded = false
	g.out.Journal.Progress(p.id, journal.Progress{
		Received: p.line.received, Acked: p.line.acked, Answered: p.sync.answered, Behind: uint32(p.sync.behind),
	})
}

func (g *Game) snapshot() journal.Snapshot {
	request, m := g.setup.Request, g.setup.Map
	game := stats.Game{
		Key: g.setup.Key, Name: request.Name, Map: request.Map, MapPath: m.Check.Path, Version: request.Version.String(),
		Owner: g.kept.Owner, Private: request.Private, StartedAt: g.wallTime(), Lobby: g.now, Chat: g.lobby.chat, Seed: g.table.Seed,
		League: g.leagueName(), Mode: g.kept.Mode, Players: g.seated(),
	}
	return journal.Snapshot{Game: game, Version: request.Version, Stat: m.Stat, Type: m.Type, Table: g.table, Fakes: g.fakes()}
}

// seated describes the players who are present, in slot order.
func (g *Game) seated() []stats.Player {
	var players []stats.Player
	for _, p := range g.inSlotOrder() {
		players = append(players, g.describe(p))
	}
	return players
}

func (g *Game) describe(p *player) stats.Player {
	s := g.slotOf(p)
	return stats.Player{
		Identity: p.Identity, PID: uint8(p.id), Color: s.Color, Team: s.Team,
		Observer: g.observes(p), Verified: p.proof.verified, Address: p.address.Addr(),
	}
}
