package rating

import (
	"cmp"
	"math"
	"slices"

	"wisp/stats/phrase"
)

// exactPlayers is the most players for whom every split into three or more teams is tried.
const exactPlayers = 12

// ErrNoSplit means that pins and parties leave no legal split.
var ErrNoSplit error = phrase.New("the pins and parties do not fit into even teams; free a pinned player or break up a party")

// Entrant is a player to be placed.
type Entrant struct {
	Rating int
	Team   int  // the present one, as an index of seats
	Pinned bool // stays on Team
	Party  int  // players with the same number, other than 0, stay together
}

// Balance gives each player's team in the legal split whose strongest and
// weakest teams are closest, which for two teams is the win chance closest to
// even. seats holds each team's number of seats; if some are spare, the teams'
// head counts differ as little as the seats allow. Teams that cannot be
// bettered stay as they are.
//
// The split is the best there is for two teams, and for more up to 12 players.
// Beyond that it is improved one pair of teams at a time.
func (o Options) Balance(players []Entrant, seats []int) ([]int, error) {
	b := balancer{Options: o, best: math.Inf(1)}
	if err := b.measure(len(players), seats); err != nil {
		return nil, err
	}
	if err := b.gather(players); err != nil {
		return nil, err
	}
	b.consider(b.present)
	if b.split == nil && !b.fit(0, slices.Clone(b.pinned), make([]int, len(b.groups)), map[string]bool{}) {
		return nil, ErrNoSplit
	}
	if len(seats) > 2 && len(players) <= exactPlayers {
		b.weighRest()
		b.tryAll(0, slices.Clone(b.pinned), make([]int, len(b.groups)))
	} else {
		b.improvePairs()
	}
	teams := make([]int, len(players))
	for g, t := range b.split {
		b.groups[g].team = t
	}
	for _, group := range slices.Concat(b.groups, b.fixed) {
		for _, i := range group.members {
			teams[i] = group.team
		}
	}
	return teams, nil
}

// group is a party, or a player without one.
type group struct {
	load
	members []int
	team    int
	pinned  bool
}

// bounds are the fewest and most players of a team.
type bounds struct{ fewest, most int }

func (b bounds) allow(players int) bool { return b.fewest <= players && players <= b.most }

type balancer struct {
	Options
	sizes   []bounds
	fixed   []group // pinned
	pinned  []load  // by team
	groups  []group // free to move, the largest first
	present []int   // each group's team now, or noTeam
	split   []int   // each group's team in the best split so far
	best    float64 // its spread
	// lightest[g][n] is the weight of the n lightest players of groups[g:].
	lightest [][]float64
}

// measure deals the players out to the teams as evenly as their seats allow.
func (b *balancer) measure(players int, seats []int) error {
	if len(seats) < 2 || len(seats) > MaxPlayers || players > MaxPlayers || slices.Min(seats) < 0 {
		return phrase.New("balancing takes 2 to %d teams and at most %[1]d players", MaxPlayers)
	}
	seated := func(depth int) (n int) {
		for _, s := range seats {
			n += min(s, depth)
		}
		return n
	}
	if room := seated(MaxPlayers); room < players {
		return phrase.New("%d players do not fit into %d seats", players, room)
	}
	depth := 1
	for seated(depth) < players {
		depth++
	}
	for _, s := range seats {
		b.sizes = append(b.sizes, bounds{min(s, depth-1), min(s, depth)})
	}
	return nil
}

// gather joins parties into groups, and sets the pinned ones aside.
func (b *balancer) gather(players []Entrant) error {
	var groups []group
	for i, p := range players {
		if p.Team < 0 || p.Team >= len(b.sizes) {
			if p.Pinned {
				return phrase.New("a player is pinned to team %d, but there are %d", p.Team+1, len(b.sizes))
			}
			p.Team = noTeam
		}
		at := slices.IndexFunc(groups, func(g group) bool { return p.Party != 0 && players[g.members[0]].Party == p.Party })
		if at < 0 {
			at, groups = len(groups), append(groups, group{team: p.Team})
		}
		g := &groups[at]
		g.load, g.members = g.plus(load{1, b.weight(p.Rating)}), append(g.members, i)
		switch {
		case p.Pinned && g.pinned && g.team != p.Team:
			return ErrNoSplit
		case p.Pinned:
			g.team, g.pinned = p.Team, true
		case !g.pinned && g.team != p.Team:
			g.team = noTeam
		}
	}
	slices.SortStableFunc(groups, func(g, h group) int {
		return cmp.Or(h.players-g.players, cmp.Compare(h.weight, g.weight))
	})
	b.pinned, b.present = make([]load, len(b.sizes)), []int{}
	for _, g := range groups {
		if g.pinned {
			b.fixed, b.pinned[g.team] = append(b.fixed, g), b.pinned[g.team].plus(g.load)
		} else {
			b.groups, b.present = append(b.groups, g), append(b.present, g.team)
		}
	}
	return nil
}

const noTeam = -1

// spread is how far the strongest team is ahead of the weakest, or infinite if a size is illegal.
func (b *balancer) spread(teams []load, sizes []bounds) float64 {
	low, high := math.Inf(1), math.Inf(-1)
	for t, team := range teams {
		if !sizes[t].allow(team.players) {
			return math.Inf(1)
		}
		if team.players > 0 {
			level := b.level(team)
			low, high = min(low, level), max(high, level)
		}
	}
	if low >= high {
		return 0
	}
	return b.strength(high) - b.strength(low)
}

// loads adds up the teams of a split.
func (b *balancer) loads(split []int) []load {
	teams := slices.Clone(b.pinned)
	for g, t := range split {
		teams[t] = teams[t].plus(b.groups[g].load)
	}
	return teams
}

// noise is less than any real difference of strength, and more than rounding makes.
const noise = 1e-9

// consider keeps a split if it is the best so far.
func (b *balancer) consider(split []int) {
	if !slices.Contains(split, noTeam) {
		b.keepIfBetter(split, b.loads(split))
	}
}

func (b *balancer) keepIfBetter(split []int, teams []load) {
	if spread := b.spread(teams, b.sizes); spread < b.best-noise {
		b.split, b.best = slices.Clone(split), spread
	}
}
