package league

import (
	"slices"
	"time"

	"wisp/stats"
	"wisp/stats/phrase"
)

// Cause says which rule a leave fell under. It is empty for a player who stayed, or whom the game does not count for.
type Cause string

// The causes, each of which completes "the player left ...".
const (
	ByFault      Cause = "through a fault of the game or the network"
	WhileLoading Cause = "while loading"
	AfterResult  Cause = "after the game was decided"
	AfterBansOff Cause = "after a team had fallen short"
	Early        Cause = "early, drawing the game"
	Resigned     Cause = "by resigning, with no team to let down"
	Midgame      Cause = "during the game"
	TeamShort    Cause = "and made the team fall short"
)

// judgeLeaves goes through the leaves in order of time. Game time stands still
// on the lag screen, so leaves of one instant have no order: its faults come
// first, and its quits are all judged by how the game stood before them.
func (c *course) judgeLeaves() {
	players := c.game.Players
	c.verdicts, c.overAt = make([]Verdict, len(players)), make([]time.Duration, len(players))
	times := make([]time.Duration, 0, len(players))
	for i := range players {
		if gone(&players[i]) {
			times, c.overAt[i] = append(times, players[i].LeftAt), c.flaggedAt(players[i])
		}
	}
	slices.Sort(times)
	for _, at := range slices.Compact(times) {
		var quits []int
		for i := range players {
			switch p := &players[i]; {
			case !gone(p) || p.LeftAt != at:
			case c.finished(i):
				c.verdicts[i].Cause = AfterResult
			case c.excuse(p):
				c.verdicts[i].Cause = ByFault
			default:
				quits = append(quits, i)
			}
		}
		for _, i := range quits {
			c.verdicts[i] = c.verdict(&players[i])
		}
		for _, i := range quits {
			c.suffer(&players[i], c.verdicts[i].Cause)
		}
	}
}

func gone(p *stats.Player) bool { return !p.Observer && p.Left != "" }

// finished tells whether a player's game was over when they left.
func (c *course) finished(player int) bool {
	return c.game.Players[player].LeftAt >= min(c.resultAt, c.overAt[player])
}

// excuse tells whether a leave was a fault, and if so lets it take effect. A
// fault draws a game that is still open. Once an ancient is as good as lost it
// must hit several teams to matter, or the losers could pull their plugs.
func (c *course) excuse(p *stats.Player) bool {
	hit := c.hitWith(p)
	if len(hit) == 0 {
		return false
	}
	severalTeams := slices.Min(hit) != slices.Max(hit)
	c.cutShort = c.cutShort || severalTeams
	// A host also closes a game that only one team is left in, which is no failure.
	if c.drawn == nil && p.LeftAt < c.ancientAt && (severalTeams || p.Left != stats.LeftWithHost) {
		c.drawn = faultDraw
	}
	return true
}

// hitWith gives the teams of all who shared a player's fault, or nothing if the leave was none.
func (c *course) hitWith(p *stats.Player) []uint8 {
	if p.Left == stats.LeftDesynced || p.Left == stats.LeftWithHost {
		hit := c.leftBetween(p.LeftAt, p.LeftAt, func(why stats.LeaveReason) bool { return why == p.Left })
		if p.Left == stats.LeftDesynced && len(hit) == 1 {
			return nil // or any one client could draw a game with a wrong checksum
		}
		return hit
	}
	if !dropped(p.Left) || c.Leavers.FaultDrops <= 0 {
		return nil
	}
	window := c.Leavers.FaultWindow.Duration()
	var hit []uint8
	for i := range c.game.Players {
		if first := &c.game.Players[i]; gone(first) && first.LeftAt <= p.LeftAt && p.LeftAt <= first.LeftAt+window {
			if teams := c.leftBetween(first.LeftAt, first.LeftAt+window, dropped); len(teams) >= c.Leavers.FaultDrops.Int() {
				hit = append(hit, teams...)
			}
		}
	}
	return hit
}

func dropped(why stats.LeaveReason) bool {
	return why == stats.LeftDisconnected || why == stats.LeftTimedOut || why == stats.LeftLagged
}

// leftBetween gives the team of each player who left an unfinished game in that time, for such a reason.
func (c *course) leftBetween(from, to time.Duration, such func(stats.LeaveReason) bool) (teams []uint8) {
	for i := range c.game.Players {
		if p := &c.game.Players[i]; gone(p) && from <= p.LeftAt && p.LeftAt <= to && such(p.Left) && !c.finished(i) {
			teams = append(teams, p.Team)
		}
	}
	return teams
}

func (c *course) verdict(p *stats.Player) Verdict {
	v := Verdict{Cause: c.cause(p)}
	if v.Cause == WhileLoading || v.Cause == AfterResult || p.Left == stats.LeftDesynced {
		return v
	}
	kicked := p.Left == stats.LeftVoteKicked || p.Left == stats.LeftKicked
	v.Ban = c.Bans.First > 0 && !kicked && v.Cause != AfterBansOff && v.Cause != Resigned
	v.Penalty = c.Leavers.PenaltyPercent > 0
	return v
}

// cause is the leaver table: the first row that fits applies.
func (c *course) cause(p *stats.Player) Cause {
	played, started := c.playTime(p.LeftAt)
	size, missing := c.headCount(p)
	switch {
	case p.LeftAt == 0:
		return WhileLoading
	case c.drawn != nil || p.LeftAt >= c.ancientAt:
		return AfterResult
	case c.bansOff:
		return AfterBansOff
	case c.Leavers.DrawBefore > 0 && (!started || played < c.Leavers.DrawBefore.Duration()):
		return Early
	case size == 1:
		return Resigned
	case c.Leavers.ShortBy > 0 && missing >= min(c.Leavers.ShortBy.Int(), size):
		return TeamShort
	}
	return Midgame
}

// headCount gives the size of a leaver's team, and how many it lacks once they are gone.
func (c *course) headCount(leaver *stats.Player) (size, missing int) {
	for i := range c.game.Players {
		if p := &c.game.Players[i]; !p.Observer && p.Team == leaver.Team {
			size++
			if gone(p) && p.LeftAt <= leaver.LeftAt && !c.finished(i) {
				missing++
			}
		}
	}
	return size, missing
}

// suffer lets a leave take its effect on the game.
func (c *course) suffer(p *stats.Player, cause Cause) {
	played, _ := c.playTime(p.LeftAt)
	tooSoon := c.Leavers.CountAfter > 0 && played <= c.Leavers.CountAfter.Duration() && p.LeftAt < c.laneAt
	c.bansOff = c.bansOff || cause == TeamShort
	switch {
	case c.drawn != nil:
	case cause == WhileLoading:
		c.drawn = phrase.New("%s left while loading", p.Name)
	case cause == Early:
		c.drawn = phrase.New("%s left early", p.Name)
	case cause == TeamShort && tooSoon:
		c.drawn = fellShort
	case cause == Resigned:
		c.resign(p.LeftAt)
	}
}

// resign ends the game if only one team is still in it.
func (c *course) resign(at time.Duration) {
	var teams []uint8
	for _, p := range c.game.Players {
		if !p.Observer && (p.Left == "" || p.LeftAt > at) && !slices.Contains(teams, p.Team) {
			teams = append(teams, p.Team)
		}
	}
	if len(teams) == 1 {
		c.lastTeam, c.resultAt, c.voted = teams, at, false
	}
}
