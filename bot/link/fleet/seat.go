package fleet

import (
	"context"
	"maps"
	"slices"
	"sync"

	"wisp/bot/link"
)

const (
	// keySeparator stands between a host's name and its own key for a game. As the
	// manager sees no other keys, nothing that a host says can be about another's game.
	keySeparator = "."
	maxGames     = 10_000 // of one host; further ones are not listed
)

// Seat is one host's place in a fleet, and that host's link.Manager. The host
// must report a lobby through Changed before its Open returns.
type Seat struct {
	fleet        *Fleet
	name, region string
	host         Host

	feed sync.Mutex // keeps calls of the manager's Changed in order

	// Guarded by the fleet's mutex.
	up, drained bool
	opening     int
	games       map[string]link.Status // by the host's key, as the host gave them but for the number
}

func (s *Seat) key(own string) string { return s.name + keySeparator + own }

// outward gives a status as the manager sees it. The caller holds the fleet's mutex.
func (s *Seat) outward(status link.Status) link.Status {
	status.Number = s.games[status.Key].Number
	status.Key, status.Host, status.Region = s.key(status.Key), s.name, s.region
	return status
}

// Changed implements link.Manager.
func (s *Seat) Changed(status link.Status) {
	s.feed.Lock()
	defer s.feed.Unlock()
	s.apply(status)
}

func (s *Seat) apply(status link.Status) {
	if outward, listed := s.note(status); listed {
		s.fleet.Manager.Changed(outward)
	}
}

func (s *Seat) note(status link.Status) (outward link.Status, listed bool) {
	s.fleet.mu.Lock()
	defer s.fleet.mu.Unlock()
	known, ok := s.games[status.Key]
	if status.Number = known.Number; !ok {
		if len(s.games) >= maxGames {
			return status, false
		}
		s.fleet.numbered++ // the hosts' own numbers would collide
		status.Number = s.fleet.numbered
	}
	s.games[status.Key] = status
	outward = s.outward(status)
	if status.Phase == link.Over {
		delete(s.games, status.Key)
	}
	return outward, true
}

// Sync says that the host is up, and has these games and no others.
func (s *Seat) Sync(games []link.Status) { s.replace(games, true) }

// Down takes the host's games off the lists until its next Sync.
func (s *Seat) Down() { s.replace(nil, false) }

// Remove takes the host out of the fleet.
func (s *Seat) Remove() {
	s.Down()
	s.fleet.mu.Lock()
	defer s.fleet.mu.Unlock()
	delete(s.fleet.seats, s.name)
}

func (s *Seat) replace(games []link.Status, up bool) {
	s.feed.Lock()
	defer s.feed.Unlock()
	s.fleet.mu.Lock()
	s.up = up
	gone := maps.Clone(s.games)
	s.fleet.mu.Unlock()
	for _, status := range slices.SortedFunc(slices.Values(games), func(a, b link.Status) int { return a.Number - b.Number }) {
		delete(gone, status.Key)
		s.apply(status)
	}
	for _, status := range gone {
		status.Phase, status.Players = link.Over, nil
		s.apply(status)
	}
}

// Lookup implements link.Manager.
func (s *Seat) Lookup(ctx context.Context, j link.Joiner) (link.Profile, error) {
	return s.fleet.Manager.Lookup(ctx, j)
}

// Ask implements link.Manager.
func (s *Seat) Ask(ctx context.Context, q link.Question) ([]string, error) {
	q.Game = s.key(q.Game)
	return s.fleet.Manager.Ask(ctx, q)
}

// Did implements link.Manager.
func (s *Seat) Did(ctx context.Context, q link.Question) error {
	q.Game = s.key(q.Game)
	return s.fleet.Manager.Did(ctx, q)
}

// Report implements link.Manager.
func (s *Seat) Report(ctx context.Context, r link.Result) error {
	r.Game.Key = s.key(r.Game.Key)
	return s.fleet.Manager.Report(ctx, r)
}
