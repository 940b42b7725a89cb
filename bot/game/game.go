// Package game is a lobby, its loading screen and its play, as a state machine.
// Packets, events and the time go in; sends, journal records, questions and the
// next deadline come out. It has no socket, disk, clock, goroutine or lock.
package game

import (
	"cmp"
	"log/slog"
	"math/rand/v2"
	"slices"
	"time"

	"wisp/bot/journal"
	"wisp/bot/link"
	"wisp/w3gs"
	"wisp/w3gs/wire"
)

// Game is owned by one goroutine at a time.
type Game struct {
	setup  Setup
	random *rand.Rand
	now    time.Duration
	out    Output

	phase      link.Phase
	phaseSince time.Duration
	kept       kept
	players    []*player // in joining order
	table      w3gs.SlotTable

	lobby lobby
	play  play
	live  live

	recipients [w3gs.MaxSlots]w3gs.PlayerID // what ids gives
}

// New opens a lobby at time 0.
func New(setup Setup) *Game {
	g := newGame(setup)
	g.setup.Options.LoadInGame = setup.Options.LoadInGame || setup.Map.LoadInGame
	g.kept.Owner, g.kept.Held = setup.Request.Owner, slices.Clone(setup.Request.Held)
	g.lobby.startAt, g.lobby.baseName = setup.Request.StartAt, setup.Request.Name
	g.kept.Mode = cmp.Or(setup.Request.Mode, setup.Map.HCL)
	if mode, err := g.readMode(g.kept.Mode); err == nil { // else the start says what is wrong with it
		g.kept.Mode = mode
	}
	if g.resumesSave() {
		g.openSavedSlots()
	}
	g.table.Seed = g.random.Uint32()
	if g.rules() != nil {
		g.lobby.limits = limits{minRating: setup.Request.MinRating, maxRating: setup.Request.MaxRating}
	}
	g.seatVirtualHost()
	return g
}

func newGame(setup Setup) *Game {
	g := &Game{setup: setup, random: rand.New(rand.NewChaCha8(setup.Secret)), phase: link.Lobby, table: setup.Map.Table}
	g.table.Slots = slices.Clone(g.table.Slots)
	return g
}

// Step applies an event at now, the time since the game was created.
func (g *Game) Step(now time.Duration, ev Event) {
	g.now = now
	ev.apply(g)
}

// Advance does what is due and returns all output since the last Output.Reset.
func (g *Game) Advance(now time.Duration) *Output {
	g.now, g.out.WakeAt, g.out.Eager = now, Never, true
	if g.phase == link.Lobby {
		g.advanceLobby()
	}
	if g.phase == link.Loading {
		g.advanceLoading()
	}
	if g.phase == link.Playing {
		g.advancePlay()
	}
	if g.phase == link.Loading || g.phase == link.Playing {
		g.recordStep()
	}
	return &g.out
}

// Phase is how far the game has come.
func (g *Game) Phase() link.Phase { return g.phase }

// Status describes the game to the outside.
func (g *Game) Status() link.Status {
	s := link.Status{
		Key: g.setup.Key, Number: g.setup.Number,
		Name: g.setup.Request.Name, Map: g.setup.Request.Map, Private: g.setup.Request.Private,
		Owner: g.kept.Owner, Phase: g.phase, League: g.leagueName(), Since: g.setup.Created.Add(g.phaseSince),
	}
	for _, p := range g.inSlotOrder() {
		s.Players = append(s.Players, p.Identity)
	}
	if g.phase == link.Lobby {
		s.OpenSlots, s.Expects = g.openSlots(), g.expectsSomebody()
	}
	if g.phase == link.Playing {
		g.judgeLeaves()
		s.Leavers = g.live.banned
	}
	return s
}

func (g *Game) enter(phase link.Phase) {
	g.phase, g.phaseSince, g.out.Changed = phase, g.now, true
}

// due tells whether a deadline has come, and otherwise asks to be woken for it.
func (g *Game) due(at time.Duration) bool {
	if at <= g.now {
		return true
	}
	g.wakeBy(at)
	return false
}

func (g *Game) wakeBy(at time.Duration) { g.out.WakeAt = min(g.out.WakeAt, at) }

// wallTime is now in the form that rate limiters take.
func (g *Game) wallTime() time.Time { return g.setup.Created.Add(g.now) }

func (g *Game) emit(e Effect) { g.out.Effects = append(g.out.Effects, e) }

func (g *Game) log(level slog.Level, message string, attrs ...slog.Attr) {
	g.emit(Log{Level: level, Message: message, Attrs: attrs})
}

// encode frames a packet in the output's memory.
func encode[P w3gs.Packet](g *Game, p P) wire.Frame {
	start := len(g.out.frames)
	g.out.frames = w3gs.Append(g.out.frames, p)
	return g.out.frames[start:]
}

// send encodes a packet once for its whole audience.
func send[P w3gs.Packet](g *Game, to journal.Audience, p P) { g.deliver(to, encode(g, p)) }

func (g *Game) deliver(to journal.Audience, frame wire.Frame) {
	if g.loadingInGame() {
		to = g.holdForLoaders(to, frame)
	}
	if g.phase != link.Lobby {
		g.out.Journal.Sent(to, frame)
	}
	for _, p := range g.players {
		if to.Has(p.id) {
			p.line.window.Add(frame)
			g.write(p.conn, frame)
		}
	}
}

// write does nothing for a player who is cut off.
func (g *Game) write(conn ConnID, bytes []byte) {
	if conn != 0 {
		g.out.Sends = append(g.out.Sends, Send{Conn: conn, Bytes: bytes})
	}
}
