package game

import (
	"bytes"
	"encoding/gob"
	"errors"
	"net/netip"
	"slices"
	"time"

	"wisp/bot/journal"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/wire"
)

// Revival is what a restored game needs besides its journal.
type Revival struct {
	Created time.Time // the game's clock starts again at 0
	Secret  [32]byte
	// Conns are the connections that outlived the old process.
	Conns map[w3gs.PlayerID]ConnID
}

// ErrNobodyCanReturn means that a journal's players have all left, or have no way back.
var ErrNobodyCanReturn = errors.New("no player can return to the game")

// Restore rebuilds a game from the rest of its journal. It waits for the
// players who can reconnect; the others are out, through no fault of theirs.
func Restore(r *journal.Reader, revival Revival) (*Game, error) {
	snap := r.Snapshot
	g := newGame(Setup{Key: snap.Game.Key, Created: revival.Created, Secret: revival.Secret, Map: Map{Stat: snap.Stat, Table: snap.Table}})
	g.phase, g.phaseSince = link.Loading, snap.Game.StartedAt.Sub(revival.Created)
	for _, person := range snap.Game.Players {
		p := newPlayer(person.Identity, w3gs.PlayerID(person.PID), 0)
		p.address, p.conn = netip.AddrPortFrom(person.Address, 0), revival.Conns[p.id]
		g.players = append(g.players, p)
	}
	g.live.begin(snap.Game)
	if err := r.Each(g.replay); err != nil {
		return nil, errors.Join(journal.ErrDamaged, err)
	}
	mayReturn := func(p *player) bool { return !p.cutOff() || p.kept.Protected && g.play.clock > 0 }
	if g.those(mayReturn) == 0 {
		return nil, ErrNobodyCanReturn
	}
	if g.play.clock > 0 {
		g.beginPlay()
		g.phaseSince = -g.play.clock
		if len(revival.Conns) > 0 { // they may have been on a lag screen for most of a minute
			g.play.tickedAt = -lagRefreshInterval
		}
	}
	if g.loadingInGame() {
		g.play.shown, g.play.tickedAt = g.those(isLoading), -loadingRefreshInterval
	}
	g.play.leavesToJudge = true
	g.alignChecksums()
	if len(revival.Conns) == 0 { // after a handover, whoever is cut off was so before
		g.awaitCutOff()
	}
	for _, p := range g.members(g.everyone()) {
		if !mayReturn(p) {
			g.remove(p, stats.LeftWithHost)
			continue
		}
		p.sync.lagging = p.cutOff() || p.loaded && g.play.shown.Has(p.id)
	}
	if g.those(isLagging) != 0 {
		g.play.nextTick = Never
	}
	if len(revival.Conns) == 0 {
		g.announce("The host has restarted. The game goes on once everyone is back.")
	}
	g.out.Changed = true
	return g, nil
}

// awaitCutOff must come before the first new frame, which would pass for one that the journal lost.
func (g *Game) awaitCutOff() {
	for _, p := range g.players {
		if p.cutOff() && !p.kept.Awaited {
			p.kept.Awaited, p.kept.Journalled = true, p.line.window.Sent()
			g.keep()
		}
	}
}

func (g *Game) replay(record journal.Record) error {
	switch record.Kind {
	case journal.KindState:
		return g.replayState(record.State())
	case journal.KindSent:
		return g.replaySent(record.Audience(), record.Frame())
	case journal.KindQueued:
		return g.requeue(record.Delay(), record.Blocks())
	case journal.KindHurried:
		g.mergeQueue()
		return nil
	}
	p := g.playerWithID(record.Player())
	switch {
	case p == nil:
	case record.Kind == journal.KindLoaded:
		p.loaded, g.live.player(p.id).LoadTime = true, record.Duration()
	case record.Kind == journal.KindLeft:
		g.observeLeave(p.id, record.LeaveReason())
		g.players = slices.DeleteFunc(g.players, func(other *player) bool { return other == p })
	case record.Kind == journal.KindProgress:
		progress := record.Progress()
		p.line.received, p.sync.answered, p.sync.behind = progress.Received, progress.Answered, int(progress.Behind)
		if p.kept.Protected && p.line.acked == 0 { // the first, which says where counting stood at the snapshot
			p.line.window.KeepFrom(progress.Acked)
		}
		if p.kept.Protected {
			return p.line.confirm(progress.Acked)
		}
	}
	return nil
}

func (g *Game) replayState(data []byte) error {
	var s state
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&s); err != nil {
		return err
	}
	g.setup.Options, g.setup.Request, g.setup.Number, g.kept = s.Options, s.Request, s.Number, s.Game
	for _, saved := range s.Players {
		if p := g.playerWithID(saved.ID); p != nil {
			p.kept, p.proof.verified = saved.Kept, saved.Verified
		}
	}
	return nil
}

func (g *Game) replaySent(to journal.Audience, frame wire.Frame) error {
	for _, p := range g.players {
		if to.Has(p.id) && p.kept.Protected {
			p.line.window.Add(frame)
		}
	}
	r := wire.NewReader(frame.Body())
	switch w3gs.ID(frame.ID()) {
	case w3gs.IDTick:
		var tick w3gs.Tick
		err := tick.Decode(r)
		if tick.Millis > 0 {
			g.countTick(time.Duration(tick.Millis) * time.Millisecond)
		}
		g.observe(tick.Blocks)
		return err
	case w3gs.IDTickOverflow:
		var overflow w3gs.TickOverflow
		err := overflow.Decode(r)
		g.observe(overflow.Blocks)
		return err
	case w3gs.IDStartLag:
		var screen w3gs.StartLag
		err := screen.Decode(r)
		for _, row := range screen.Laggers {
			g.play.shown |= journal.Only(row.Player)
		}
		return err
	case w3gs.IDStopLag:
		g.play.shown &^= journal.Only(w3gs.PlayerID(r.Uint8()))
	}
	return r.Err()
}

// alignChecksums starts comparing again at the first tick that nobody has answered.
func (g *Game) alignChecksums() {
	var furthest uint32
	for _, p := range g.players {
		furthest = max(furthest, p.sync.answered)
	}
	for _, p := range g.players {
		p.sync.compareFrom = furthest
	}
}

func (ev Suspended) apply(g *Game) {
	switch {
	case g.phase == link.Lobby:
		g.end("The host is restarting, so this lobby closes.")
	case !ev.KeepsConnections && (g.those(isProtected) == 0 || g.play.clock == 0):
		Stopped{}.apply(g)
	default:
		g.play.suspending = true
		g.announceDepartures()
	}
}

// PlayerOn tells whose a connection is, or gives 0.
func (g *Game) PlayerOn(conn ConnID) w3gs.PlayerID {
	if p := g.playerOn(conn); p != nil {
		return p.id
	}
	return 0
}

// Tickets lists what the game's protected players will show when they reconnect.
func (g *Game) Tickets() []Ticket {
	var tickets []Ticket
	for _, p := range g.members(g.those(isProtected)) {
		tickets = append(tickets, p.ticket())
	}
	return tickets
}
