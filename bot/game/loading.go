package game

import (
	"log/slog"
	"slices"
	"time"

	"wisp/bot/journal"
	"wisp/bot/link"
	"wisp/maps/w3map"
	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/wire"
)

const (
	// A machine that is busy loading may answer pings late.
	loadingSilenceLimit    = 90 * time.Second
	loadingLimit           = 10 * time.Minute
	loadingRefreshInterval = 30 * time.Second
)

func isLoading(p *player) bool { return !p.loaded }

func (g *Game) beginLoading() {
	if err := w3map.EncodeHCL(g.table.Slots, g.kept.Mode); err != nil {
		g.interruptStart("Cannot start yet: %v.", err)
		return
	}
	g.clearDoorstep()
	g.sendSlots()
	send(g, g.everyone(), w3gs.CountdownStart{})
	g.unseatVirtualHost()
	send(g, g.everyone(), w3gs.CountdownEnd{})
	if g.rules() != nil {
		g.kept.Lineup = g.lineup()
	}
	g.kept.LastLeaver = stats.Player{}
	g.enter(link.Loading)
	g.beginJournal()
	g.lobby, g.setup.Map.Data = lobby{}, nil
	g.log(slog.LevelInfo, "game started", slog.Int("players", len(g.players)))
	if g.loadingInGame() {
		g.play.shown, g.play.tickedAt = g.everyone(), g.now
		for _, p := range g.players {
			p.sync.lagSince = g.now
		}
	} else if g.kept.Fake != 0 {
		send(g, g.everyone(), w3gs.PlayerLoaded{Player: g.kept.Fake})
	}
}

func (g *Game) finishLoading(p *player) {
	if g.phase != link.Loading || p.loaded {
		return
	}
	g.showLaggers(g.play.shown &^ p.alone())
	took := (g.now - g.phaseSince).Truncate(time.Millisecond)
	p.loaded, g.live.player(p.id).LoadTime = true, took
	g.out.Journal.Loaded(p.id, took)
	if g.loadingInGame() {
		g.enterEarly(p)
	} else {
		send(g, g.everyone(), w3gs.PlayerLoaded{Player: p.id})
	}
}

func (g *Game) advanceLoading() {
	for _, p := range g.members(g.everyone()) {
		onLagScreen := p.loaded && g.loadingInGame() // where clients go quiet
		if !onLagScreen && g.due(p.heardAt+loadingSilenceLimit) || !p.loaded && g.due(g.phaseSince+loadingLimit) {
			g.remove(p, stats.LeftTimedOut)
		} else {
			g.pingWhenDue(p)
			p.pings.awaited = false // a loading machine says nothing about its line
		}
	}
	g.announceDepartures()
	switch {
	case len(g.players) == 0:
		g.finish()
	case g.those(isLoading) == 0:
		g.kept.Backlog = nil
		g.keep()
		g.beginPlay()
		g.equalize()
		g.announceLines(g.setup.Options.LoadedText)
	case g.loadingInGame() && g.due(g.play.tickedAt+loadingRefreshInterval):
		g.refreshScreen()
		g.wakeBy(g.now + loadingRefreshInterval)
	}
}

// loadingInGame tells whether those who have loaded now wait for the others on a lag screen, where they can chat.
func (g *Game) loadingInGame() bool { return g.phase == link.Loading && g.setup.Options.LoadInGame }

// heldFrame is an empty tick or a leave, which all clients must get in one order.
type heldFrame struct {
	To    journal.Audience
	Frame []byte
}

// holdForLoaders keeps a frame of the simulation for those who cannot take it yet, and returns those who can.
func (g *Game) holdForLoaders(to journal.Audience, frame wire.Frame) journal.Audience {
	late := to & g.those(isLoading)
	if to&journal.Replay == 0 || late == 0 {
		return to
	}
	g.kept.Backlog = append(g.kept.Backlog, heldFrame{To: late, Frame: slices.Clone(frame)})
	g.keep()
	return to &^ late
}

// enterEarly tells a client that all who started have loaded, and what has happened since.
func (g *Game) enterEarly(p *player) {
	for _, s := range g.table.Slots {
		if s.Human() {
			send(g, p.alone(), w3gs.PlayerLoaded{Player: s.Player})
		}
	}
	for _, held := range g.kept.Backlog {
		if held.To.Has(p.id) {
			g.deliver(p.alone(), held.Frame)
		}
	}
	if g.play.shown != 0 {
		send(g, p.alone(), g.lagScreen(g.play.shown))
	}
}
