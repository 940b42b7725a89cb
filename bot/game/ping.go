package game

import (
	"slices"
	"time"

	"wisp/bot/link"
	"wisp/w3gs"
)

// pings measures a player's round trip. The token is a counter and the time
// stays here, so nothing depends on a 32-bit clock.
type pings struct {
	count    uint32
	sentAt   time.Duration
	awaited  bool
	answered bool
	samples  []time.Duration // the newest last
}

const (
	pingInterval = 5 * time.Second
	// The first few come faster, so that a newcomer's ping is known soon.
	quickPings, quickPingInterval = 4, time.Second
	// A ticking game has to stay awake for the answers, so it asks as seldom as a real host.
	playPingInterval = 30 * time.Second
	pongPatience     = time.Second
	// afterDownload is how long map parts may still clog the line.
	afterDownload  = 5 * time.Second
	keptSamples    = 5
	samplesToJudge = 3
	// firstToken avoids 1, which some clients send unasked.
	firstToken = 2
)

func (g *Game) pingWhenDue(p *player) {
	interval := pingInterval
	if p.pings.count < quickPings {
		interval = quickPingInterval
	}
	if p.pings.count == 0 || g.due(p.pings.sentAt+interval) {
		g.ping(p)
		g.wakeBy(g.now + interval)
	}
}

func (g *Game) ping(p *player) {
	p.pings.count++
	p.pings.sentAt, p.pings.awaited = g.now, true
	send(g, p.alone(), w3gs.Ping{Token: firstToken + p.pings.count})
}

func (g *Game) pong(p *player, token uint32) {
	s := &p.pings
	if !s.awaited || token != firstToken+s.count {
		return
	}
	// The very first answer waits behind the client's work of joining.
	distorted := !s.answered || p.download.running || p.download.finishedAt != 0 && s.sentAt < p.download.finishedAt+afterDownload
	s.awaited, s.answered = false, true
	if distorted {
		return
	}
	if len(s.samples) == keptSamples {
		s.samples = slices.Delete(s.samples, 0, 1)
	}
	s.samples = append(s.samples, g.now-s.sentAt)
	g.equalize()
	if limit := g.setup.Options.MaxPing; g.phase == link.Lobby && limit > 0 && len(s.samples) >= samplesToJudge {
		g.kickIfSlow(p, limit)
	}
}

func (g *Game) kickIfSlow(p *player, limit time.Duration) bool {
	trip, _ := p.pings.roundTrip()
	slow := trip > limit && !g.exempt(p)
	if slow {
		g.kick(p, "Removed %s, whose ping is above %d ms.", p.Name, limit.Milliseconds())
	}
	return slow
}

// roundTrip is the median of the recent samples, which one hiccup does not move.
func (s *pings) roundTrip() (time.Duration, bool) {
	if len(s.samples) == 0 {
		return 0, false
	}
	return slices.Sorted(slices.Values(s.samples))[(len(s.samples)-1)/2], true
}
