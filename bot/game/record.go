package game

import (
	"bytes"
	"encoding/gob"

	"wisp/bot/journal"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs"
)

// kept is what a game must remember across a restart and cannot rebuild from
// the frames that it sent. Times in it are game time. Its fields are stored by name.
type kept struct {
	Owner stats.Identity
}

// keptPlayer is the same for one player.
type keptPlayer struct {
	Profile   link.Profile
	Protected bool   // by GProxy
	Key       uint32 // to reconnect with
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
	if !bytes.Equal(data.Bytes(), g.play.recordedState) {
		g.out.Journal.State(data.Bytes())
	}
	g.play.recordedState, g.play.stateTouched = data.Bytes(), false
}

// beginJournal writes all that a restart needs before the first frame that it must be able to resend.
func (g *Game) beginJournal() {
	g.out.Journal.Snapshot(g.snapshot())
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
	if fresh := g.play.actions[g.play.recordedActions:]; len(fresh) > 0 {
		g.out.Journal.Queued(fresh)
		g.play.recordedActions = len(g.play.actions)
	}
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
		Owner: g.kept.Owner, Private: request.Private, StartedAt: g.wallTime(), Chat: g.lobby.chat, Seed: g.table.Seed,
	}
	for _, p := range g.inSlotOrder() {
		s := g.slotOf(p)
		game.Players = append(game.Players, stats.Player{
			Identity: p.Identity, PID: uint8(p.id), Color: s.Color, Team: s.Team,
			Observer: g.observes(p), Verified: p.proof.verified, Address: p.address.Addr(),
		})
	}
	return journal.Snapshot{Game: game, Version: request.Version, Stat: m.Stat, Type: m.Type, Table: g.table}
}
