package league

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"wisp/stats"
	"wisp/stats/phrase"
)

const never = time.Duration(math.MaxInt64)

// course is how a game went. Its times are game time, or never.
type course struct {
	*Rules
	game *stats.Game

	startAt   time.Duration // of play
	resultAt  time.Duration // of the map's winner, a vote or the last resignation, whichever came first
	voted     bool          // the vote came first
	ancientAt time.Duration // when an ancient first was as good as lost
	ancientOf stats.Side    // the last that was reported so
	laneAt    time.Duration // when a lane first had no barracks

	verdicts []Verdict       // by player
	drawn    *phrase.Phrase  // why, if a leave or a remake drew the game
	flagged  []uint8         // the winning teams by a W3MMD map's word
	lastTeam []uint8         // the one that a resignation left alone
	overAt   []time.Duration // by player: when a W3MMD map ended their game
	bansOff  bool
	cutShort bool // a fault hit several teams before the result
}

func (r *Rules) follow(g *stats.Game) *course {
	c := &course{Rules: r, game: g, resultAt: never, ancientAt: never, laneAt: never}
	if r.Kind == DotA {
		c.readDotA()
	} else {
		c.flagged = c.flaggedWinners()
	}
	if g.Vote != nil && g.Vote.At < c.resultAt {
		c.resultAt, c.voted = g.Vote.At, true
	}
	c.judgeLeaves()
	if c.drawn == nil && c.voted && g.Vote.Kind == stats.VoteRemake {
		c.drawn = remade
	}
	return c
}

func (c *course) readDotA() {
	type barracks struct{ side, lane, kind string }
	var fallen []barracks
	c.startAt = never
	for i := range c.game.Events {
		switch e := &c.game.Events[i]; e.Kind {
		case stats.EventStart, stats.EventTower: // old maps do not report the creeps, but no tower falls before them
			c.startAt = min(c.startAt, e.At)
		case stats.EventWinner:
			c.resultAt = min(c.resultAt, e.At)
		case stats.EventAncient:
			health, err := strconv.Atoi(strings.TrimSuffix(e.Detail, "%"))
			if err == nil && c.Leavers.AncientPercent > 0 && health <= c.Leavers.AncientPercent.Int() {
				c.ancientAt, c.ancientOf = min(c.ancientAt, e.At), stats.Side(e.Target)
			}
		case stats.EventRax, stats.EventDeny:
			place, isBarracks := strings.CutSuffix(e.Detail, " barracks")
			if !isBarracks {
				continue
			}
			lane, kind, _ := strings.Cut(place, " ")
			if slices.ContainsFunc(fallen, func(b barracks) bool { return b.side == e.Target && b.lane == lane && b.kind != kind }) {
				c.laneAt = min(c.laneAt, e.At)
			}
			if b := (barracks{e.Target, lane, kind}); !slices.Contains(fallen, b) {
				fallen = append(fallen, b)
			}
		}
	}
}

// playTime is the time for which play has gone on at a game time.
func (c *course) playTime(at time.Duration) (played time.Duration, started bool) {
	return max(at-c.startAt, 0), at >= c.startAt
}

// teams lists those that have players, in rising order.
func (c *course) teams() []uint8 {
	teams := make([]uint8, 0, len(c.game.Players))
	for i := range c.game.Players {
		if p := &c.game.Players[i]; !p.Observer {
			teams = append(teams, p.Team)
		}
	}
	slices.Sort(teams)
	return slices.Compact(teams)
}

func (c *course) decided() bool {
	return c.drawn != nil || c.resultAt != never || len(c.flagged) > 0
}

// result gives the winning teams, or none for a draw.
func (c *course) result() (winners []uint8, why string) {
	const reported = "the map reported the winner"
	g := c.game
	switch {
	case c.drawn != nil:
		return nil, c.drawn.String()
	case c.voted:
		return slices.DeleteFunc(c.teams(), func(t uint8) bool { return t == g.Vote.Team }), "a team forfeited"
	case len(c.flagged) > 0:
		return c.flagged, reported
	case c.Kind == DotA && g.DotA != nil && g.DotA.Winner != "":
		return teamOf(g.DotA.Winner), reported
	case len(c.lastTeam) > 0:
		return c.lastTeam, "all other teams resigned"
	case c.cutShort:
		return nil, faultDraw.String()
	case c.ancientAt != never:
		return teamOf(c.ancientOf.Opponent()), "the ancient of the " + string(c.ancientOf) + " was as good as lost"
	}
	return nil, "it ended without a winner"
}

func teamOf(side stats.Side) []uint8 {
	if side == stats.Sentinel {
		return []uint8{0}
	}
	return []uint8{1}
}
