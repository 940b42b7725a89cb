package rating

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func legal(players []Entrant, seats, split []int) bool {
	counts := make([]int, len(seats))
	for i, p := range players {
		counts[split[i]]++
		if p.Pinned && split[i] != p.Team {
			return false
		}
		for j, q := range players[:i] {
			if p.Party != 0 && p.Party == q.Party && split[i] != split[j] {
				return false
			}
		}
	}
	for t, n := range counts {
		if n > seats[t] || n < seats[t] && n+1 < slices.Max(counts) {
			return false
		}
	}
	return true
}

// unfairness is by how much the strongest team's chance against the weakest is above even.
func unfairness(o Options, players []Entrant, teamCount int, split []int) float64 {
	teams, worst := make([][]int, teamCount), 0.0
	for i, p := range players {
		teams[split[i]] = append(teams[split[i]], p.Rating)
	}
	for i, a := range teams {
		for _, b := range teams[:i] {
			if len(a) > 0 && len(b) > 0 {
				worst = max(worst, math.Abs(o.Chances([][]int{a, b})[0]-0.5))
			}
		}
	}
	return worst
}

func bruteForce(o Options, players []Entrant, seats, split []int) float64 {
	if len(split) == len(players) {
		if !legal(players, seats, split) {
			return math.Inf(1)
		}
		return unfairness(o, players, len(seats), split)
	}
	best := math.Inf(1)
	for t := range seats {
		taken := 0
		for _, s := range split {
			if s == t {
				taken++
			}
		}
		if taken < seats[t] {
			best = min(best, bruteForce(o, players, seats, append(split, t)))
		}
	}
	return best
}

func lobby(t *rapid.T, seats []int) []Entrant {
	var players []Entrant
	for team, n := range seats {
		for range n - rapid.SampledFrom([]int{0, 0, 0, 1}).Draw(t, "empty") {
			players = append(players, Entrant{
				Rating: rapid.IntRange(1200, 2000).Draw(t, "rating"),
				Team:   team,
				Pinned: rapid.IntRange(0, 7).Draw(t, "pin") == 3,
				Party:  rapid.SampledFrom([]int{0, 0, 0, 0, 0, 0, 0, 1, 2, 3}).Draw(t, "party"),
			})
		}
	}
	return players
}

func TestBalanceEqualsBruteForce(t *testing.T) {
	layouts := [][]int{{1, 1}, {5, 5}, {6, 6}, {7, 7}, {2, 7}, {4, 5}, {3, 3, 3}, {4, 4, 4}, {1, 2, 3, 4}, {2, 2, 2, 2}, {1, 1, 1, 1, 1}}
	for _, seats := range layouts {
		t.Run(fmt.Sprint(seats), rapid.MakeCheck(func(t *rapid.T) {
			o, players := options().Draw(t, "options"), lobby(t, seats)
			best := bruteForce(o, players, seats, make([]int, 0, len(players)))
			split, err := o.Balance(players, seats)
			if math.IsInf(best, 1) {
				require.ErrorIs(t, err, ErrNoSplit)
				return
			}
			require.NoError(t, err)
			require.True(t, legal(players, seats, split), split)
			require.InDelta(t, best, unfairness(o, players, len(seats), split), 1e-9)
			for i := range players {
				players[i].Team = split[i]
			}
			again, _ := o.Balance(players, seats)
			require.Equal(t, split, again, "balanced teams stay as they are")
		}))
	}
}

func TestLargeLobbiesAreLegalRepeatableAndNoWorse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seats := rapid.SampledFrom([][]int{{12, 12}, {8, 8, 8}, {2, 11, 11}, {4, 4, 4, 4, 4, 4}}).Draw(t, "seats")
		o, players := options().Draw(t, "options"), lobby(t, seats)
		var before []int
		for i, p := range players {
			before = append(before, p.Team)
			if p.Party != 0 {
				players[i].Party += 10 * p.Team
			}
		}
		split, err := o.Balance(players, seats)
		if legal(players, seats, before) {
			require.NoError(t, err)
			require.LessOrEqual(t, unfairness(o, players, len(seats), split), unfairness(o, players, len(seats), before)+1e-9)
		}
		require.True(t, err != nil || legal(players, seats, split))
		again, _ := o.Balance(players, seats)
		require.Equal(t, split, again)
	})
}

func TestBalanceEvensChancesAndNotSums(t *testing.T) {
	players := []Entrant{{Rating: 2000}, {Rating: 1400}, {Rating: 1400}, {Rating: 1400}, {Rating: 1450}}
	for _, r := range []int{1400, 1550, 1550, 1550, 1600} { // the same sum
		players = append(players, Entrant{Rating: r, Team: 1})
	}
	split, err := Options{}.Balance(players, []int{5, 5})
	require.NoError(t, err)
	require.Equal(t, split[0], split[5], "the star gets all the weakest")
	require.InDelta(t, 0.878, Options{}.Chances([][]int{{2000, 1400, 1400, 1400, 1400}, slices.Repeat([]int{1520}, 5)})[0], 0.0005)
}

func crowd(n int) []Entrant {
	random, players := rand.New(rand.NewPCG(1, 2)), make([]Entrant, n)
	for i := range players {
		players[i].Rating = 1200 + random.IntN(700)
	}
	return players
}

func TestManyTeamsComeOutNearlyEven(t *testing.T) {
	split, err := Options{}.Balance(crowd(24), []int{8, 8, 8})
	require.NoError(t, err)
	require.Less(t, unfairness(Options{}, crowd(24), 3, split), 0.001)
}

func TestBalanceRefusals(t *testing.T) {
	pairs := crowd(24)
	for i := range 18 {
		pairs[i].Party = 1 + i/2
	}
	for want, c := range map[string]struct {
		players []Entrant
		seats   []int
	}{
		"3 players do not fit into 2 seats": {crowd(3), []int{1, 1}},
		"2 to 24 teams":                     {crowd(2), []int{2}},
		"at most 24 players":                {crowd(25), []int{13, 13}},
		"pinned to team 3":                  {[]Entrant{{Team: 2, Pinned: true}}, []int{1, 1}},
		"break up a party":                  {pairs, slices.Repeat([]int{3}, 8)},
	} {
		_, err := Options{}.Balance(c.players, c.seats)
		require.ErrorContains(t, err, want)
	}
}

func BenchmarkBalance(b *testing.B) {
	for _, seats := range [][]int{{5, 5}, {12, 12}, {8, 8, 8}, slices.Repeat([]int{2}, 12), {4, 4, 4}, {3, 3, 3, 3}, {1, 2, 2, 3, 4}} {
		total := 0
		for _, s := range seats {
			total += s
		}
		for _, system := range []System{PSR, Elo} {
			b.Run(fmt.Sprint(system, seats), func(b *testing.B) {
				players := crowd(total)
				for b.Loop() {
					if _, err := (Options{System: system}).Balance(players, seats); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
