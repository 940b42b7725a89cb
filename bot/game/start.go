package game

import (
	"log/slog"
	"slices"
	"time"

	"wisp/bot/link"
	"wisp/maps/w3map"
	"wisp/w3gs"
)

// start is the way from a wish to start to the loading screen.
type start struct {
	startAt int  // players at which the lobby starts by itself; 0 for never
	paused  bool // an abort holds the automatic start until somebody joins or leaves
	asked   bool // !start was typed, and waits for its obstacles to go
	forced  bool

	counting  bool
	loadAt    time.Duration
	nextCount time.Duration
	// hindrance is the last one announced, so that each is said once.
	hindrance string
}

func (g *Game) advanceStart() {
	s := &g.lobby.start
	if !s.counting {
		if !s.asked && !g.startsByItself() {
			return
		}
		if hindrance := g.hindrance(); hindrance != "" {
			g.reportHindrance(hindrance)
			return
		}
		s.counting, s.loadAt, s.nextCount = true, g.now+g.setup.Options.Countdown, g.now
	}
	if g.due(s.loadAt) {
		g.beginLoading()
	} else if g.due(s.nextCount) {
		g.announce("Starting in %d...", (s.loadAt-s.nextCount+time.Second-1)/time.Second)
		s.nextCount += time.Second
		g.wakeBy(s.nextCount)
	}
}

func (g *Game) startsByItself() bool {
	s := &g.lobby.start
	if s.startAt == 0 || s.paused || len(g.players) == 0 {
		return false
	}
	playing := g.countSlots(func(s w3gs.Slot) bool { return s.Human() && g.plays(s) })
	return playing >= s.startAt || !g.roomToPlay() ||
		g.countSlots(func(s w3gs.Slot) bool { return isOpen(s) && (s.Team != g.observerTeam() || !g.customForces()) }) == 0
}

// hindrance says what a start is waiting for, or "".
func (g *Game) hindrance() string {
	if lacking := g.those(func(p *player) bool { return !p.download.complete }); lacking != 0 {
		return "Waiting for the map: " + g.names(lacking) + "."
	}
	if unproved := g.those(g.holdsStartForProof); unproved != 0 {
		return "Waiting for proof of name: " + g.names(unproved) + "."
	}
	if err := w3map.EncodeHCL(slices.Clone(g.table.Slots), g.lobby.hcl); err != nil {
		return "Cannot start yet: " + err.Error() + "."
	}
	return ""
}

func (g *Game) holdsStartForProof(p *player) bool {
	if p.proof.verified || g.setup.Options.RequireVerified {
		return !p.proof.verified
	}
	return !g.lobby.forced && !g.due(p.joinedAt+proofPatience)
}

func (g *Game) reportHindrance(hindrance string) {
	// An automatic start keeps quiet about the moment that the last joiner needs.
	settled := g.lobby.asked || g.due(g.players[len(g.players)-1].joinedAt+promptAfter)
	if settled && hindrance != g.lobby.hindrance {
		g.lobby.hindrance = hindrance
		g.announce("%s", hindrance)
	}
}

// interruptStart stops a countdown, since the teams are no longer those that were agreed on.
func (g *Game) interruptStart(cause string) {
	if g.lobby.counting || g.lobby.asked {
		g.announce("Start cancelled: %s.", cause)
	}
	g.lobby.start = start{startAt: g.lobby.startAt}
}

func (g *Game) beginLoading() {
	if err := w3map.EncodeHCL(g.table.Slots, g.lobby.hcl); err != nil {
		g.interruptStart(err.Error())
		return
	}
	g.sendSlots()
	send(g, g.everyone(), w3gs.CountdownStart{})
	g.unseatVirtualHost()
	send(g, g.everyone(), w3gs.CountdownEnd{})
	g.enter(link.Loading)
	g.beginJournal()
	g.lobby, g.setup.Map.Data, g.out.frames = lobby{}, nil, nil // downloads have made the last one large
	g.log(slog.LevelInfo, "game started", slog.Int("players", len(g.players)))
}
