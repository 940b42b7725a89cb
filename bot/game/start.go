package game

import (
	"cmp"
	"slices"
	"time"

	"wisp/bot/journal"
	"wisp/maps/w3map"
	"wisp/stats/phrase"
	"wisp/w3gs"
)

// start is the way from a wish to start to the loading screen.
type start struct {
	startAt  int  // players at which the lobby starts by itself; 0 for never
	paused   bool // an abort holds the automatic start until somebody joins or leaves
	asked    bool // !start was typed, and waits for its obstacles to go
	forced   bool
	testing  bool // a league's teams and limits do not apply
	voters   journal.Audience
	balanced bool // by the lobby itself, which has no owner to do it

	counting  bool
	loadAt    time.Duration
	nextCount time.Duration
	// hindrance is the last one announced, so that each is said once.
	hindrance string
}

func (g *Game) advanceStart() {
	s := &g.lobby.start
	if !g.starting() {
		return
	}
	if hindrance := g.hindrance(); hindrance != nil {
		s.counting = false
		g.reportHindrance(hindrance)
		return
	}
	if !s.counting {
		s.counting, s.hindrance, s.loadAt, s.nextCount = true, "", g.now+g.setup.Options.Countdown, g.now
	}
	if g.due(s.loadAt) {
		g.beginLoading()
	} else if g.due(s.nextCount) {
		g.announce("Starting in %d...", (s.loadAt-s.nextCount+time.Second-1)/time.Second)
		s.nextCount += time.Second
		g.wakeBy(s.nextCount)
	}
}

func (g *Game) starting() bool { return g.lobby.counting || g.lobby.asked || g.startsByItself() }

func (g *Game) startsByItself() bool {
	s := &g.lobby.start
	if s.startAt == 0 || s.paused || len(g.players) == 0 {
		return false
	}
	playing := headCount(g.contestants())
	return playing >= s.startAt || !g.roomToPlay() ||
		g.countSlots(func(s w3gs.Slot) bool { return isOpen(s) && (s.Team != g.observerTeam() || !g.customForces()) }) == 0
}

// hindrance says what a start is waiting for, or nil.
func (g *Game) hindrance() *phrase.Phrase {
	if lacking := g.those(func(p *player) bool { return !p.download.complete }); lacking != 0 {
		return phrase.New("Waiting for the map: %s.", g.names(lacking))
	}
	if unproved := g.those(g.holdsStartForProof); unproved != 0 {
		return phrase.New("Waiting for proof of name: %s.", g.names(unproved))
	}
	if wait := g.courtesy(); wait != nil && !g.lobby.forced {
		return wait
	}
	err := w3map.EncodeHCL(slices.Clone(g.table.Slots), g.kept.Mode)
	if rules := g.rules(); rules != nil && !g.lobby.testing {
		err = cmp.Or(rules.CheckStart(standings(g.lineup()), g.kept.Mode), err)
	}
	if err != nil {
		return phrase.New("Cannot start yet: %v.", err)
	}
	return nil
}

// courtesy is a hindrance that force overrides.
func (g *Game) courtesy() *phrase.Phrase {
	if away := g.those(func(p *player) bool { return p.seat.away && !g.due(p.seat.awayUntil) }); away != 0 {
		return phrase.New("Waiting for !ready from: %s.", g.names(away))
	}
	if captain := g.captainToPick(); captain != nil {
		return phrase.New("Waiting for %s to pick.", captain.Name)
	}
	if missing := g.missingFromSave(); missing != "" {
		return phrase.New("Waiting for players of the saved game: %s. To go without them: !start force", missing)
	}
	return nil
}

func (g *Game) holdsStartForProof(p *player) bool {
	if p.proof.verified || g.setup.Options.RequireVerified || g.rules() != nil {
		return !p.proof.verified
	}
	return !g.lobby.forced && !g.due(p.joinedAt+proofPatience)
}

func (g *Game) reportHindrance(hindrance *phrase.Phrase) {
	// An automatic start keeps quiet about the moment that the last joiner needs.
	settled := g.lobby.asked || g.due(g.players[len(g.players)-1].joinedAt+promptAfter)
	if settled && hindrance.String() != g.lobby.hindrance {
		g.lobby.hindrance = hindrance.String()
		g.announce("%s", hindrance)
	}
}

// interruptStart stops a countdown, since the teams are no longer those that were agreed on.
func (g *Game) interruptStart(format string, args ...any) {
	if g.lobby.counting || g.lobby.asked {
		g.announce(format, args...)
	}
	g.lobby.start = start{startAt: g.lobby.startAt}
}
