package rating

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var (
	even  = [][]int{{1500, 1500, 1500, 1500, 1500}, {1500, 1500, 1500, 1500, 1500}}
	near  = [][]int{{1720, 1610, 1540, 1480, 1400}, {1650, 1600, 1560, 1500, 1440}}
	apart = [][]int{{1900, 1700, 1650, 1600, 1550}, {1550, 1500, 1500, 1450, 1400}}
)

func spell(stakes []Stake) string {
	var words []string
	for _, s := range stakes {
		words = append(words, fmt.Sprintf("%d/%d", s.Gain, s.Loss))
	}
	return strings.Join(words, " ")
}

func TestPSRWorkedExamples(t *testing.T) {
	five := func(s string) string { return strings.TrimSpace(strings.Repeat(s+" ", 5)) }
	for _, c := range []struct {
		teams                                  [][]int
		team                                   int
		mode, strength, chance, classic, newer string
	}{
		{even, 0, "ap", "1921.43", "50.0000", five("17/16"), five("17/17")},
		{even, 1, "ap", "1921.43", "50.0000", five("17/16"), five("17/17")},
		{even, 0, "apem", "1921.43", "50.0000", five("11/10"), five("11/11")},
		{even, 0, "aemx", "1921.43", "50.0000", five("17/16"), five("17/17")}, // "em" is no pair here
		{near, 0, "", "2012.67", "54.7097", "1/1 8/9 13/15 16/19 19/21", "1/2 8/10 13/14 16/9 19/2"},
		{near, 1, "", "1997.56", "45.2903", "4/3 11/9 14/11 18/14 22/18", "4/5 11/10 14/12 18/10 22/4"},
		{apart, 0, "", "2184.73", "97.1682", "1/1 1/9 1/13 1/19 1/25", "1/1 1/10 1/10 1/8 1/5"},
		{apart, 1, "", "1901.88", "2.8318", "21/1 32/1 32/1 38/1 39/1", "21/1 32/1 32/1 38/1 39/1"},
	} {
		classic := Options{System: PSR}
		require.Equal(t, c.strength, fmt.Sprintf("%.2f", classic.Strength(c.teams[c.team])))
		require.Equal(t, c.chance, fmt.Sprintf("%.4f", 100*classic.Chances(c.teams)[c.team]))
		require.Equal(t, c.classic, spell(classic.Stakes(c.teams, c.mode)[c.team]))
		require.Equal(t, c.newer, spell(Options{System: PSRNew}.Stakes(c.teams, c.mode)[c.team]))
	}
}

func TestLopsidedGameTakesTheFavouritesMinimum(t *testing.T) {
	o := Options{LopsidedGap: 24}
	stakes := o.Stakes(apart, "")
	require.Equal(t, "0/0 1/9 1/13 1/19 1/25", spell(stakes[0]))
	require.Equal(t, "21/1 32/1 32/1 38/1 39/1", spell(stakes[1]))
	require.Equal(t, Options{}.Stakes(near, ""), o.Stakes(near, ""))

	strong, weak := []int{1890, 1600}, []int{1500, 1500}
	require.Equal(t, Stake{1, 0}, o.Stakes([][]int{strong, weak}, "")[0][0])
	require.Equal(t, Stake{1, 1}, o.Stakes([][]int{weak, strong}, "")[1][0])
}

func TestEloWorkedExamples(t *testing.T) {
	o := Options{System: Elo}
	// GHost++ integrates numerically, which puts it up to 0.03 below the closed form.
	for lead, gain := range map[int]float64{0: 15.00, 100: 10.84, 200: 7.17} {
		teams := [][]int{{1000 + lead}, {1000}}
		require.InDelta(t, gain, 30*(1-o.Chances(teams)[0]), 0.03)
		require.Equal(t, int(gain+0.5), o.Stakes(teams, "")[0][0].Gain)
	}
	for r, half := range map[int]int{1999: 15, 2200: 10, 2401: 5} {
		require.Equal(t, Stake{half, half}, o.Stakes([][]int{{r}, {r}}, "")[0][0])
	}
	require.Equal(t, Stake{20, 10}, o.Stakes([][]int{{1000}, {}, {1000}, {1000}}, "")[3][0])
}

func options() *rapid.Generator[Options] {
	return rapid.SampledFrom([]Options{{System: PSR}, {System: PSRNew}, {System: Elo}})
}

func TestAnyTeamsGetChancesAndStakes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		o := options().Draw(t, "options")
		teams := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(-500, 100_000), 1, 4), 2, 6).Draw(t, "teams")
		chances, stakes, total := o.Chances(teams), o.Stakes(teams, ""), 0.0
		for i, team := range teams {
			total += chances[i]
			for _, s := range stakes[i] {
				require.True(t, min(s.Gain, s.Loss) >= 0 && max(s.Gain, s.Loss) <= 40, s)
			}
			slices.Reverse(team)
			slices.Reverse(stakes[i])
		}
		require.InDelta(t, 1, total, 1e-9)
		require.Equal(t, chances, o.Chances(teams), "slot order must not matter")
		require.Equal(t, stakes, o.Stakes(teams, ""), "slot order must not matter")
	})
}

func BenchmarkStakes(b *testing.B) {
	for _, system := range []System{PSR, PSRNew, Elo} {
		b.Run(string(system), func(b *testing.B) {
			for b.Loop() {
				Options{System: system}.Stakes(near, "apem")
			}
		})
	}
}
