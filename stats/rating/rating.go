// Package rating rates games by PSR or Elo, and splits players into fair teams.
//
// A team is the list of its players' ratings. No result depends on the order
// of the players within a team.
package rating

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// MaxPlayers is the most players that a game has.
const MaxPlayers = 24

// System names a rating formula.
type System string

// The systems. The empty System is PSR.
const (
	PSR    System = "psr"     // pd-manager's classic formula
	PSRNew System = "psr-new" // its newer one
	Elo    System = "elo"
)

// Options choose and tune a system. The zero value is classic PSR.
type Options struct {
	System System `toml:"system"`
	// Start is a newcomer's rating; 0 means the system's own.
	Start int `toml:"start"`
	// LopsidedGap is the gap between the win chances, in points, above which
	// classic PSR lets a favourite's gain and loss fall to nothing. 0 is off.
	LopsidedGap int `toml:"lopsided_gap"`
}

// Validate names the first setting that is wrong.
func (o Options) Validate() error {
	const highestStart = 100_000
	switch {
	case !slices.Contains([]System{"", PSR, PSRNew, Elo}, o.System):
		return fmt.Errorf("system %q is unknown; write %q, %q or %q", o.System, PSR, PSRNew, Elo)
	case o.Start < 0 || o.Start > highestStart:
		return fmt.Errorf("start is %d; write a rating from 1 to %d", o.Start, highestStart)
	case o.LopsidedGap < 0 || o.LopsidedGap > 100:
		return fmt.Errorf("lopsided_gap is %d; write 0 to 100", o.LopsidedGap)
	case o.LopsidedGap > 0 && cmp.Or(o.System, PSR) != PSR:
		return errors.New(`lopsided_gap works only with system "psr"; remove it`)
	}
	return nil
}

// Initial is a newcomer's rating.
func (o Options) Initial() int {
	if o.System == Elo {
		return cmp.Or(o.Start, eloStart)
	}
	return cmp.Or(o.Start, psrStart)
}

// Strength is what a team's win chance follows: PSR's T, or the mean under Elo.
func (o Options) Strength(team []int) float64 {
	// Summing in a fixed order keeps teams of the same ratings exactly equal.
	var buffer [MaxPlayers]int
	sorted := append(buffer[:0], team...)
	slices.Sort(sorted)
	var sum load
	for _, r := range sorted {
		sum = sum.plus(load{1, o.weight(r)})
	}
	return o.strength(o.level(sum))
}

// load is a number of players and the sum of their weights.
type load struct {
	players int
	weight  float64
}

func (l load) plus(m load) load { return load{l.players + m.players, l.weight + m.weight} }

// weight is what a player adds to a team.
func (o Options) weight(rating int) float64 {
	if o.System == Elo {
		return float64(rating)
	}
	return math.Pow(float64(max(rating, 0)), psrExponent) // ratings have no floor, but powers do
}

// level orders teams as their strength does, and costs less.
func (o Options) level(team load) float64 {
	if o.System == Elo {
		return team.weight / float64(max(team.players, 1))
	}
	return team.weight
}

func (o Options) strength(level float64) float64 {
	if o.System == Elo {
		return level
	}
	return math.Pow(level, 1/psrExponent)
}

// Chances gives each team's chance to win, from 0 to 1. An empty team has none.
func (o Options) Chances(teams [][]int) []float64 {
	var buffer [MaxPlayers]float64
	strengths := buffer[:0]
	for _, team := range teams {
		strengths = append(strengths, o.Strength(team))
	}
	chances, total := make([]float64, len(teams)), 0.0
	for i, team := range teams {
		if len(team) == 0 {
			continue
		}
		against := 0.0
		for j, other := range teams {
			if j != i && len(other) > 0 {
				against += o.oddsAgainst(strengths[i] - strengths[j])
			}
		}
		chances[i] = 1 / (1 + against)
		total += chances[i]
	}
	if o.System == Elo && total > 0 { // PSR's add up to 1 by themselves
		for i := range chances {
			chances[i] /= total
		}
	}
	return chances
}

// oddsAgainst gives the odds that a team loses to one that it leads by so much.
func (o Options) oddsAgainst(lead float64) float64 {
	if o.System == Elo {
		return eloOddsAgainst(lead)
	}
	return math.Pow(psrBase, -lead/psrScale)
}

// Stake is what a player gains by a win and loses by a defeat. Neither is negative.
type Stake struct {
	Gain, Loss int
}

// Stakes gives each player's stake, laid out as teams is. What a lobby promises
// and what is booked both come from here. mode is the game's HCL mode.
func (o Options) Stakes(teams [][]int, mode string) [][]Stake {
	chances, bonus := o.Chances(teams), psrBonus(mode)
	stakes := make([][]Stake, len(teams))
	for t, team := range teams {
		p, m := chances[t], Mean(team)
		lopsided := o.LopsidedGap > 0 && 100*p-100*(1-p) > float64(o.LopsidedGap)
		stakes[t] = make([]Stake, len(team))
		for i, rating := range team {
			switch r := float64(rating); {
			case o.System == Elo:
				stakes[t][i] = eloStake(r, p)
			case o.System == PSRNew:
				stakes[t][i] = newStake(r, m, p, bonus)
			case lopsided:
				stakes[t][i] = lopsidedStake(classicStake(r, m, p, bonus), t)
			default:
				stakes[t][i] = classicStake(r, m, p, bonus).atLeastOne()
			}
		}
	}
	return stakes
}

// Mean is the plain mean of a team's ratings, or 0 if it is empty.
func Mean(team []int) float64 {
	sum := 0
	for _, r := range team {
		sum += r
	}
	return float64(sum) / float64(max(len(team), 1))
}
