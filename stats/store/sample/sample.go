// Package sample makes up a DotA season of any size, for the demo, the site and
// benchmarks. Its league, realm, map and game names all say that it is simulated.
package sample

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/store"
)

// The names under which the season is stored.
const (
	League = "simulated"
	Realm  = "simulated"
)

const seats = 10

// Season describes what to make up. Equal values give equal games.
type Season struct {
	Games   int
	Players int // at least 10
	Seed    uint64
	End     time.Time // by when the last game is over
	// Brief leaves out chat, and the events that no rule reads, which are most of the bytes.
	Brief bool
}

// Rules gives the simulated league's rules: the defaults for DotA.
func Rules() league.Rules {
	return league.Rules{Name: League, Maps: []string{"simulated*"}}.WithDefaults()
}

// Fill stores the season with its leavers' bans, and rates it. Filling twice adds nothing.
func (s Season) Fill(ctx context.Context, db *store.Store) error {
	if s.Players < seats {
		return fmt.Errorf("a simulated season needs at least %d players", seats)
	}
	rules := Rules()
	if err := db.SetLeagues(ctx, []league.Rules{rules}); err != nil {
		return err
	}
	_, err := db.SaveBatches(ctx, func(yield func(store.Batch) bool) {
		for n := range s.Games {
			if g := s.Game(n); !yield(store.Batch{Games: []*stats.Game{g}, Bans: bans(&rules, g)}) {
				return
			}
		}
	})
	if err != nil {
		return err
	}
	return db.Settle(ctx)
}

func bans(rules *league.Rules, g *stats.Game) (list []store.Ban) {
	for i, part := range rules.Outcome(g, league.Ruling{}).Parts {
		if at := g.StartedAt.Add(g.Duration); part.Ban {
			list = append(list, store.Ban{
				Key: fmt.Sprint(g.Key, "/", i), Target: store.Target{Player: g.Players[i].Identity}, Reason: part.Cause.BanReason(),
				At: at, Until: at.Add(rules.Bans.Length(0, 0)), GameKey: g.Key, GameName: g.Name, League: League,
			})
		}
	}
	return list
}

var (
	nameStarts = []string{"Ash", "Bolt", "Cinder", "Dusk", "Ember", "Frost", "Gale", "Hex", "Iron", "Jade", "Moon", "Night", "Oak", "Rune", "Storm"}
	nameEnds   = []string{"fang", "wing", "claw", "root", "song", "tide", "bane", "horn", "leaf", "mark", "veil"}
)

// Player gives the name of the n'th player, from 0. Those with low numbers play most.
func Player(n int) stats.Identity {
	// The lengths have no common factor, so every pair comes once in a round.
	name := nameStarts[n%len(nameStarts)] + nameEnds[n%len(nameEnds)]
	if round := n / (len(nameStarts) * len(nameEnds)); round > 0 {
		name += fmt.Sprint(round + 1)
	}
	return stats.Identity{Realm: Realm, Name: name}
}

// address is in the range that is set aside for benchmarks. A few players share one.
func address(n int) netip.Addr {
	if n%25 == 24 {
		n -= 7
	}
	return netip.AddrFrom4([4]byte{198, 18 + byte(n>>16&1), byte(n >> 8), byte(n)})
}

// skill runs from 0.6 to 1.4.
func skill(n int) float64 { return 0.6 + 0.8*float64(n*7919%101)/100 }
