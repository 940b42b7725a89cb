package game

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"wisp/bot/journal"
	"wisp/stats"
)

// syncState is how a player's simulation compares with the host's ticks and with the others.
type syncState struct {
	behind      int      // ticks not yet answered
	answered    uint32   // keepalives in all
	compareFrom uint32   // earlier ones were lost with the process that held them
	checksums   []uint32 // not yet compared, oldest first
	lagging     bool
	lagSince    time.Duration
	votedDrop   bool
}

// maxUncompared lies above anything that the lag screen lets an honest client get ahead by.
const maxUncompared = 1 << 16

func (s *syncState) answer(checksum uint32) error {
	if len(s.checksums) == maxUncompared {
		return errFlood
	}
	s.behind = max(s.behind-1, 0) // a client may also answer ticks that had no time in them
	if s.answered++; s.answered > s.compareFrom {
		s.checksums = append(s.checksums, checksum)
	}
	return nil
}

// compareChecksums compares every tick that all players have answered.
func (g *Game) compareChecksums() {
	if len(g.players) == 0 {
		return
	}
	answered := maxUncompared
	for _, p := range g.players {
		answered = min(answered, len(p.sync.checksums))
	}
	for tick := 0; tick < answered && len(g.players) > 0; tick++ {
		if g.agreeingWith(g.players[0], tick) != g.everyone() {
			g.settleDesync(tick)
		}
	}
	for _, p := range g.players {
		p.sync.checksums = slices.Delete(p.sync.checksums, 0, answered)
	}
}

func (g *Game) agreeingWith(p *player, tick int) journal.Audience {
	return g.those(func(other *player) bool { return other.sync.checksums[tick] == p.sync.checksums[tick] })
}

// settleDesync keeps the largest group. A tie has no right side, so it ends the game for all.
func (g *Game) settleDesync(tick int) {
	var groups []journal.Audience
	var described []string
	for _, p := range g.players {
		if group := g.agreeingWith(p, tick); !slices.Contains(groups, group) {
			groups, described = append(groups, group), append(described, g.names(group))
		}
	}
	slices.SortStableFunc(groups, func(a, b journal.Audience) int { return headCount(b) - headCount(a) })
	g.log(slog.LevelWarn, "desync", slog.String("groups", fmt.Sprintf("%q", described)))

	kept := groups[0]
	if headCount(kept) == headCount(groups[1]) {
		kept = 0
		g.out.Journal.Dispute("the game desynced with no majority")
		g.announce("The game is out of sync with no majority, so it ends here without a winner.")
	} else {
		g.announce("Out of sync with the others: %s.", g.names(g.everyone()&^kept))
	}
	for _, p := range g.members(g.everyone() &^ kept) {
		g.remove(p, stats.LeftDesynced)
	}
}
