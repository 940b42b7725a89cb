package league

import (
	"slices"
	"time"

	"wisp/stats"
)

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

// flaggedAt is when a W3MMD map ended a player's game, or never. If the flag
// has no date, the player gets the benefit of the doubt.
func (c *course) flaggedAt(p stats.Player) (at time.Duration) {
	if flag := c.report(p).Flag; flag == "" || flag == stats.Winner && len(c.flagged) == 0 {
		return never
	}
	for i := range c.game.Events {
		if e := &c.game.Events[i]; e.Kind == stats.EventFlag && stats.Fold(e.Target) == stats.Fold(p.Name) {
			at = e.At
		}
	}
	return at
}

// flaggedWinners lists the teams in which a W3MMD map named a winner. Some maps
// name only losers, and the one team that has not wholly lost then wins. Others
// call everybody a winner at the start, which decides nothing.
func (c *course) flaggedWinners() []uint8 {
	var winners, standing []uint8
	for _, p := range c.game.Players {
		flag := c.report(p).Flag
		if p.Observer || flag == stats.Loser {
			continue
		}
		if !slices.Contains(standing, p.Team) {
			standing = append(standing, p.Team)
		}
		if flag == stats.Winner && !slices.Contains(winners, p.Team) {
			winners = append(winners, p.Team)
		}
	}
	if len(winners) == 0 && len(standing) == 1 {
		return standing
	}
	if len(winners) == len(c.teams()) {
		return nil
	}
	return winners
}
