package rating

import (
	"cmp"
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

// tryAll goes through every split, but once only for teams that are alike.
func (b *balancer) tryAll(next int, teams []load, split []int) {
	if next == len(b.groups) {
		b.keepIfBetter(split, teams)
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
	load
	chosen uint32
}

// subsets lists every choice among the groups with these indexes.
func (b *balancer) subsets(groups []int) []subset {
	all := make([]subset, 1, 1<<len(groups))
	for _, g := range groups {
		for _, s := range all {
			all = append(all, subset{s.plus(b.groups[g].load), s.chosen | 1<<g})
		}
	}
	return all
}

// evenPair finds the best way to share out the groups of two teams. It meets in
// the middle: for each choice from one half of them, the choices from the other
// half that come nearest to equal strength are found by binary search.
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
	left, right := b.subsets(movable[:half]), byPlayers(b.subsets(movable[half:]))
	for players := sizes[0].fewest; players <= sizes[0].most; players++ {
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

// byPlayers files subsets under their number of players, the lightest first.
func byPlayers(all []subset) [][]subset {
	filed := make([][]subset, MaxPlayers+1)
	for _, s := range all {
		filed[s.players] = append(filed[s.players], s)
	}
	for _, list := range filed {
		slices.SortFunc(list, func(s, t subset) int { return cmp.Compare(s.weight, t.weight) })
	}
	return filed
}

// nearest gives the choice from both halves that, added to base, has the
// goal's players and comes closest to its weight. Two teams drift apart alike
// on either side of the goal.
func nearest(left []subset, right [][]subset, base, goal load) (chosen uint32, found bool) {
	closest := math.Inf(1)
	for _, l := range left {
		part := base.plus(l.load)
		if part.players > goal.players {
			continue
		}
		list := right[goal.players-part.players]
		at, _ := slices.BinarySearchFunc(list, goal.weight-part.weight, func(s subset, weight float64) int {
			return cmp.Compare(s.weight, weight)
		})
		for _, r := range list[max(at-1, 0):min(at+1, len(list))] {
			if miss := math.Abs(part.weight + r.weight - goal.weight); miss < closest {
				closest, chosen, found = miss, l.chosen|r.chosen, true
			}
		}
	}
	return chosen, found
}
