package league

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"wisp/stats"
)

const never = time.Duration(math.MaxInt64)

// course is how a game went. Its times are game time, or never.
type course struct {
	*Rules
	game *stats.Game

	startAt   time.Duration // of play
	resultAt  time.Duration // of the map's winner or a vote, whichever came first
	voted     bool          // the vote came first
	ancientAt time.Duration // when an ancient first was as good as lost
	ancientOf stats.Side    // the last that was reported so
	laneAt    time.Duration // when a lane first had no barracks

	verdicts []Verdict // by player
	drawn    string    // why, if a leave or a remake drew the game
	bansOff  bool
	cutShort bool // a fault hit several teams before the result
}

func (r *Rules) follow(g *stats.Game) *course {
	c := &course{Rules: r, game: g, resultAt: never, ancientAt: never, laneAt: never}
	if r.Kind == DotA {
		c.readDotA()
	}
	if g.Vote != nil && g.Vote.At < c.resultAt {
		c.resultAt, c.voted = g.Vote.At, true
	}
	c.judgeLeaves()
	if c.drawn == "" && c.voted && g.Vote.Kind == stats.VoteRemake {
		c.drawn = "the players voted for a remake"
	}
	return c
}

func (c *course) readDotA() {
	type barracks struct{ side, lane, kind string }
	var fallen []barracks
	c.startAt = never
	for i := range c.game.Events {
		switch e := &c.game.Events[i]; e.Kind {
		case stats.EventStart:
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

// report is what a W3MMD map said of a player.
func (c *course) report(p stats.Player) stats.W3MMDPlayer {
	if c.Kind == W3MMD && c.game.W3MMD != nil {
		for _, report := range c.game.W3MMD.Players {
			if stats.Fold(report.Name) == stats.Fold(p.Name) {
				return report
			}
		}
	}
	return stats.W3MMDPlayer{}
}

func (c *course) decided() bool {
	return c.drawn != "" || c.resultAt != never || len(c.flaggedWinners()) > 0
}

// result gives the winning teams, or none for a draw.
func (c *course) result() (winners []uint8, why string) {
	const reported = "the map reported the winner"
	g := c.game
	switch flagged := c.flaggedWinners(); {
	case c.drawn != "":
		return nil, c.drawn
	case c.voted:
		return slices.DeleteFunc(c.teams(), func(t uint8) bool { return t == g.Vote.Team }), "a team forfeited"
	case len(flagged) > 0:
		return flagged, reported
	case c.Kind == DotA && g.DotA != nil && g.DotA.Winner != "":
		return teamOf(g.DotA.Winner), reported
	case c.cutShort:
		return nil, faultDraw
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

// flaggedWinners lists the teams in which a W3MMD map named a winner. Some maps
// name only losers, and the one team that has not wholly lost then wins.
func (c *course) flaggedWinners() []uint8 {
	if c.Kind != W3MMD {
		return nil
	}
	var winners, standing []uint8
	for _, p := range c.game.Players {
		switch flag := c.report(p).Flag; {
		case p.Observer || flag == stats.Loser:
		case flag == stats.Winner:
			winners = append(winners, p.Team)
		case !slices.Contains(standing, p.Team):
			standing = append(standing, p.Team)
		}
	}
	if len(winners) == 0 && len(standing) == 1 {
		return standing
	}
	return winners
}
