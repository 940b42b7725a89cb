package game

import (
	"time"

	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs"
)

const (
	// A machine that is busy loading may answer pings late.
	loadingSilenceLimit = 90 * time.Second
	loadingLimit        = 10 * time.Minute
)

func (g *Game) finishLoading(p *player) {
	if g.phase == link.Loading && !p.loaded {
		p.loaded = true
		g.out.Journal.Loaded(p.id, g.now-g.phaseSince)
		send(g, g.everyone(), w3gs.PlayerLoaded{Player: p.id})
	}
}

func (g *Game) advanceLoading() {
	for _, p := range g.members(g.everyone()) {
		if g.due(p.heardAt+loadingSilenceLimit) || !p.loaded && g.due(g.phaseSince+loadingLimit) {
			g.remove(p, stats.LeftTimedOut)
		} else {
			g.pingWhenDue(p)
			p.pings.awaited = false // a loading machine says nothing about its line
		}
	}
	g.announceDepartures()
	switch {
	case len(g.players) == 0:
		g.end("")
	case g.those(func(p *player) bool { return !p.loaded }) == 0:
		g.beginPlay()
	}
}
