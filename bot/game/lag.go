package game

import (
	"log/slog"
	"time"

	"wisp/bot/journal"
	"wisp/stats"
	"wisp/w3gs"
)

const (
	lagLimit = time.Minute
	// Clients offer the drop button after 45 s, by a clock that starts a little after ours.
	dropVoteAfter = 45 * time.Second
	// Clients give up after about 65 s without a tick.
	lagRefreshInterval = 55 * time.Second
)

func isLagging(p *player) bool { return p.sync.lagging }

// advanceLag keeps the lag screen true, and tells whether ticks must wait.
func (g *Game) advanceLag() bool {
	wasWaiting := g.play.nextTick == Never
	for _, p := range g.players {
		g.judgeLag(p, wasWaiting)
	}
	for _, p := range g.members(g.those(isLagging)) {
		limit := lagLimit
		if p.kept.Protected {
			limit = g.setup.Options.ReconnectWait
		}
		if g.due(p.sync.lagSince + limit) {
			g.dropLagger(p)
		}
	}
	g.showLaggers(g.laggersToShow())
	if g.those(isLagging) == 0 {
		if wasWaiting {
			g.play.nextTick = g.nextBeat()
			for _, p := range g.players {
				p.sync.votedDrop = false
			}
		}
		return false
	}
	g.play.nextTick = Never
	if g.due(g.play.tickedAt + lagRefreshInterval) {
		g.refreshScreen()
		g.wakeBy(g.now + lagRefreshInterval)
	}
	return true
}

// judgeLag holds the tolerance as a time, so that it does not change with the latency.
func (g *Game) judgeLag(p *player, waiting bool) {
	behind, tolerance := time.Duration(p.sync.behind)*g.setup.Options.Latency, g.setup.Options.LagAfter
	switch {
	case !p.sync.lagging && (behind > tolerance || waiting && p.cutOff()):
		p.sync.lagging, p.sync.lagSince = true, g.now
		g.log(slog.LevelInfo, "waiting for a player", p.attr())
	case p.sync.lagging && behind < tolerance/2 && !p.cutOff():
		p.sync.lagging = false
		p.kept.WaitedFor += g.now - p.sync.lagSince
		g.keep()
	}
}

// stalls tells a player who has kept the others waiting for longer than any one outage can.
func (g *Game) stalls(p *player) bool {
	return p.kept.WaitedFor > g.setup.Options.ReconnectWait+lagLimit
}

func (g *Game) dropLagger(p *player) {
	switch {
	case p.kept.Awaited:
		g.remove(p, stats.LeftWithHost)
	case p.cutOff():
		g.remove(p, stats.LeftDisconnected)
	default:
		g.remove(p, stats.LeftLagged)
	}
}

// reconnecting tells a protected player whose line is down from one who is merely slow: proxies speak every 10 s.
// One who stalls gets no such benefit.
func (g *Game) reconnecting(p *player) bool {
	return p.kept.Protected && !g.stalls(p) && (p.cutOff() || g.now-p.heardAt > 2*ackInterval)
}

// laggersToShow is nobody when everybody lags, because such a screen breaks the client.
func (g *Game) laggersToShow() journal.Audience {
	if laggers := g.those(isLagging); laggers != g.everyone() {
		return laggers
	}
	return 0
}

// showLaggers brings the screen to the wanted set. Nobody can be added to an open screen, so that closes it first.
func (g *Game) showLaggers(wanted journal.Audience) {
	if wanted == g.play.shown {
		return
	}
	if wanted&^g.play.shown == 0 {
		for _, p := range g.members(g.play.shown &^ wanted) {
			send(g, g.listeners(), w3gs.StopLag(g.lagRow(p)))
		}
	} else {
		g.showLaggers(0)
		send(g, g.listeners(), g.lagScreen(wanted))
	}
	g.play.shown = wanted
}

func (g *Game) lagScreen(laggers journal.Audience) (screen w3gs.StartLag) {
	for _, p := range g.members(laggers) {
		screen.Laggers = append(screen.Laggers, g.lagRow(p))
	}
	return screen
}

// refreshScreen keeps waiting clients from giving up.
func (g *Game) refreshScreen() {
	shown := g.play.shown
	g.showLaggers(0) // a tick must never arrive under the screen
	g.sendTick(0, nil)
	g.showLaggers(shown)
}

func (g *Game) lagRow(p *player) w3gs.Lagger {
	return w3gs.Lagger{Player: p.id, Millis: uint32((g.now - p.sync.lagSince).Milliseconds())}
}

// voteDrop drops those who have had their 45 s once half of all players ask for it.
func (g *Game) voteDrop(voter *player) {
	overdue := g.those(func(p *player) bool { return p.sync.lagging && g.now-p.sync.lagSince >= dropVoteAfter })
	if overdue == 0 || voter.sync.lagging || voter.sync.votedDrop {
		return
	}
	droppable := overdue &^ g.those(g.reconnecting)
	if droppable == 0 {
		g.tell(voter, "No vote can drop %s while reconnecting, which may take %d min.", g.names(overdue), g.setup.Options.ReconnectWait/time.Minute)
		return
	}
	voter.sync.votedDrop = true
	votes := headCount(g.those(func(p *player) bool { return p.sync.votedDrop }))
	needed := (len(g.players) + 1) / 2
	g.announce("%s votes to drop %s (%d of %d).", voter.Name, g.names(droppable), votes, needed)
	if votes >= needed {
		for _, p := range g.members(droppable) {
			g.remove(p, stats.LeftLagged)
		}
	}
}
