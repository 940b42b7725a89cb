package rating

import (
	"math"
	"slices"
)

// maxRounds bounds how often every pair of teams is evened.
const maxRounds = 8

// fit finds any legal split. Only the room left in the teams matters for that,
// so a dead end is remembered by it and never entered twice.
func (b *balancer) fit(next int, teams []load, split []int, deadEnds map[string]bool) bool {
	if next == len(b.groups) {
		b.keepIfBetter(split, teams)
		return b.split != nil
	}
	rooms := make([]rune, len(teams))
	for t, size := range b.sizes {
		if teams[t].players > size.most {
			return false
		}
		rooms[t] = rune(2*(size.most-teams[t].players) + size.most - size.fewest)
	}
	slices.Sort(rooms)
	key := string(rooms) + string(rune(next))
	if deadEnds[key] {
		return false
	}
	for t, before := range teams {
		teams[t], split[next] = before.plus(b.groups[next].load), t
		if b.fit(next+1, teams, split, deadEnds) {
			return true
		}
		teams[t] = before
	}
	deadEnds[key] = true
	return false
}

// tryAll goes through every split that can beat the best, but once only for teams that are alike.
func (b *balancer) tryAll(next int, teams []load, split []int) {
	if next == len(b.groups) {
		b.keepIfBetter(split, teams)
		return
	}
	if b.leastSpread(b.lightest[next], teams) >= b.best-noise {
		return
	}
	for t, before := range teams {
		after := before.plus(b.groups[next].load)
		if after.players > b.sizes[t].most || b.hasTwin(teams, t) {
			continue
		}
		teams[t], split[next] = after, t
		b.tryAll(next+1, teams, split)
		teams[t] = before
	}
}

// weighRest fills in lightest.
func (b *balancer) weighRest() {
	for next := range b.groups {
		sums := []float64{0}
		for _, g := range b.groups[next:] {
			sums = append(sums, slices.Repeat([]float64{g.weight / float64(g.players)}, g.players)...)
		}
		slices.Sort(sums[1:])
		for i := range sums[1:] {
			sums[i+1] += sums[i]
		}
		b.lightest = append(b.lightest, sums)
	}
}

// leastSpread is one that no split can go below which begins with these teams.
// It lets each team fill up with the lightest or the heaviest of the rest.
func (b *balancer) leastSpread(lightest []float64, teams []load) float64 {
	rest, low, high := len(lightest)-1, math.Inf(1), math.Inf(-1)
	for t, team := range teams {
		if team.players+b.sizes[t].fewest == 0 {
			continue // it may stay empty, and then does not count
		}
		floor, ceiling := math.Inf(1), math.Inf(-1)
		for more := max(b.sizes[t].fewest-team.players, 0); more <= min(b.sizes[t].most-team.players, rest); more++ {
			floor = min(floor, b.level(team.plus(load{more, lightest[more]})))
			ceiling = max(ceiling, b.level(team.plus(load{more, lightest[rest] - lightest[rest-more]})))
		}
		if math.IsInf(floor, 1) { // too few are left to fill it
			return math.Inf(1)
		}
		low, high = min(low, ceiling), max(high, floor)
	}
	if low >= high {
		return 0
	}
	return b.strength(high) - b.strength(low)
}

func (b *balancer) hasTwin(teams []load, t int) bool {
	for earlier := range t {
		if teams[earlier] == teams[t] && b.sizes[earlier] == b.sizes[t] {
			return true
		}
	}
	return false
}

// improvePairs evens two teams at a time, until that changes nothing.
func (b *balancer) improvePairs() {
	for range maxRounds {
		changed := false
		for first := range b.sizes {
			for second := range first {
				split, better := b.evenPair(first, second)
				if !better {
					continue
				}
				// Evening two middling teams leaves the spread alone, but opens new trades.
				if spread := b.spread(b.loads(split), b.sizes); spread <= b.best+noise {
					b.split, b.best, changed = split, spread, true
				}
			}
		}
		if !changed || len(b.sizes) == 2 {
			return
		}
	}
}

// subset is a choice of groups, one bit each.
type subset struct {
	weight float64
	chosen uint32
}

// subsets lists every choice among the groups with these indexes: by its number of players, the lightest first.
func (b *balancer) subsets(groups []int) [][]subset {
	filed := [][]subset{{{}}}
	for _, g := range groups {
		added := b.groups[g].load
		filed = append(filed, make([][]subset, added.players)...)
		for n := len(filed) - 1; n >= added.players; n-- {
			filed[n] = merge(filed[n], filed[n-added.players], subset{added.weight, 1 << g})
		}
	}
	return filed
}

// merge adds to a sorted list each of another, joined with extra.
func merge(list, others []subset, extra subset) []subset {
	last := len(list) - 1
	list = append(list, others...)
	for i, s := range slices.Backward(others) {
		s = subset{s.weight + extra.weight, s.chosen | extra.chosen}
		for ; last >= 0 && list[last].weight > s.weight; last-- {
			list[last+i+1] = list[last]
		}
		list[last+i+1] = s
	}
	return list
}

// evenPair finds the best way to share out the groups of two teams. It meets in
// the middle: each choice from one half of them is paired with those from the
// other half that come nearest to equal strength.
func (b *balancer) evenPair(first, second int) (split []int, better bool) {
	var movable []int
	for g, t := range b.split {
		if t == first || t == second {
			movable = append(movable, g)
		}
	}
	teams, sizes := b.loads(b.split), []bounds{b.sizes[first], b.sizes[second]}
	both, best := teams[first].plus(teams[second]), b.spread([]load{teams[first], teams[second]}, sizes)
	half := len(movable) / 2
	left, right := b.subsets(movable[:half]), b.subsets(movable[half:])
	for players := sizes[0].fewest; players <= sizes[0].most; players++ {
		if !sizes[1].allow(both.players - players) {
			continue
		}
		chosen, found := nearest(left, right, b.pinned[first], b.fairShare(both, players))
		if !found {
			continue
		}
		trial := slices.Clone(b.split)
		for _, g := range movable {
			if trial[g] = second; chosen&(1<<g) != 0 {
				trial[g] = first
			}
		}
		teams = b.loads(trial)
		if spread := b.spread([]load{teams[first], teams[second]}, sizes); spread < best-noise {
			best, split, better = spread, trial, true
		}
	}
	return split, better
}

// fairShare is the load with which so many of both teams' players equal the rest.
func (o Options) fairShare(both load, players int) load {
	if o.System == Elo {
		return load{players, o.level(both) * float64(players)}
	}
	return load{players, both.weight / 2}
}

// nearest gives the choice from both halves that, added to base, has the
// goal's players and comes closest to its weight. Two teams drift apart alike
// on either side of the goal.
func nearest(left, right [][]subset, base, goal load) (chosen uint32, found bool) {
	closest := math.Inf(1)
	for n, rising := range left {
		lacking := goal.players - base.players - n
		if lacking < 0 || lacking >= len(right) {
			continue
		}
		for falling := right[lacking]; len(rising) > 0 && len(falling) > 0; {
			l, r := rising[0], falling[len(falling)-1]
			miss := base.weight + l.weight + r.weight - goal.weight
			if math.Abs(miss) < closest {
				closest, chosen, found = math.Abs(miss), l.chosen|r.chosen, true
			}
			if miss < 0 {
				rising = rising[1:]
			} else {
				falling = falling[:len(falling)-1]
			}
		}
	}
	return chosen, found
}
