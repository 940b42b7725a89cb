// Package fleet makes many hosts look like one to the manager. It knows no transport.
package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"wisp/bot/link"
)

// Region is one [[cluster.region]] of the config.
type Region struct {
	Name string `toml:"name"`
	// Fallback names the regions that are tried, in order, when this one has no room.
	Fallback []string `toml:"fallback"`
}

// Host is a host that can be one of many.
type Host interface {
	link.Host
	// Load must not block.
	Load() link.Load
	// Prove passes on a whisper that a player of this host sent to the manager's account.
	Prove(ctx context.Context, p link.Proof) error
}

// Manager is the manager of a fleet.
type Manager interface {
	link.Manager
	// RoomAppeared says that a request that found no host may find one now. It must not block.
	RoomAppeared()
}

// Fleet implements link.Host and link.Cluster.
type Fleet struct {
	// Manager must be set before the first Add.
	Manager Manager

	regions  []Region
	drainDir string

	mu       sync.Mutex
	seats    map[string]*Seat
	numbered int
}

// New needs at least one region. It remembers drained hosts in drainDir.
func New(regions []Region, drainDir string) *Fleet {
	return &Fleet{regions: regions, drainDir: drainDir, seats: map[string]*Seat{}}
}

// Add enters a host, which counts as down until its seat's first Sync. The name must hold no dot.
func (f *Fleet) Add(name, region string, host Host) *Seat {
	_, err := os.Stat(filepath.Join(f.drainDir, name))
	s := &Seat{fleet: f, name: name, region: region, host: host, drained: err == nil, games: map[string]link.Status{}}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.seats[name] = s
	return s
}

const roomPoll = 250 * time.Millisecond

// Run tells the manager of room that no game's end accounts for: a host or an account that has come back.
func (f *Fleet) Run(ctx context.Context) {
	before := map[string]int{}
	for tick := time.Tick(roomPoll); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		now, more := map[string]int{}, false
		for _, h := range f.Hosts() {
			if h.Up && !h.Drained {
				now[h.Name] = 1 + h.FreeAccounts
			}
			more = more || now[h.Name] > before[h.Name]
		}
		if before = now; more {
			f.Manager.RoomAppeared()
		}
	}
}

// Regions implements link.Cluster.
func (f *Fleet) Regions() []string {
	names := make([]string, len(f.regions))
	for i, r := range f.regions {
		names[i] = r.Name
	}
	return names
}

// Hosts implements link.Cluster.
func (f *Fleet) Hosts() []link.HostState {
	f.mu.Lock()
	defer f.mu.Unlock()
	var states []link.HostState
	for _, name := range slices.Sorted(maps.Keys(f.seats)) {
		s := f.seats[name]
		state := link.HostState{Name: name, Region: s.region, Up: s.up, Drained: s.drained, Games: len(s.games)}
		if s.up {
			load := s.host.Load()
			state.MaxGames, state.Drained = load.MaxGames, s.drained || load.Closing
			for _, pool := range load.Pools {
				state.FreeAccounts += pool.Free
			}
		}
		states = append(states, state)
	}
	return states
}

// Drain implements link.Cluster. The choice outlasts a restart of either end.
func (f *Fleet) Drain(host string, drained bool) error {
	f.mu.Lock()
	s := f.seats[host]
	f.mu.Unlock()
	if s == nil {
		return link.ErrNoHost
	}
	var err error
	if mark := filepath.Join(f.drainDir, host); drained {
		err = cmp.Or(os.MkdirAll(f.drainDir, 0o700), os.WriteFile(mark, nil, 0o600))
	} else if err = os.Remove(mark); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if err != nil {
		return fmt.Errorf("cannot note that host %s is drained: %w", host, err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	s.drained = drained
	return nil
}

// Unhost implements link.Host.
func (f *Fleet) Unhost(ctx context.Context, key string) error {
	if s, own := f.seatOf(key); s != nil {
		return s.host.Unhost(ctx, own)
	}
	return link.ErrNoLobby
}

// Order implements link.Host. An order to all reaches the hosts that are up.
func (f *Fleet) Order(ctx context.Context, key string, o link.Order) error {
	if key == "" {
		return each(f.seatsWhere(func(*Seat) bool { return true }), func(h Host) error { return h.Order(ctx, "", o) })
	}
	if s, own := f.seatOf(key); s != nil {
		return s.host.Order(ctx, own, o)
	}
	return link.ErrNoGame
}

// Prove passes a whisper on to the hosts where its sender's name is in a game. One
// without a code goes nowhere if there are several, since it would vouch for an impostor too.
func (f *Fleet) Prove(ctx context.Context, p link.Proof) error {
	seats := f.seatsWhere(func(s *Seat) bool {
		for _, game := range s.games {
			if slices.ContainsFunc(game.Players, p.From.Is) {
				return true
			}
		}
		return false
	})
	if p.Code == "" && len(seats) > 1 {
		return nil
	}
	return each(seats, func(h Host) error { return h.Prove(ctx, p) })
}

// seatOf gives the host of a game, if it is up, and the key by which that host knows the game.
func (f *Fleet) seatOf(key string) (*Seat, string) {
	name, own, _ := strings.Cut(key, keySeparator)
	f.mu.Lock()
	defer f.mu.Unlock()
	if s := f.seats[name]; s != nil && s.up && own != "" {
		return s, own
	}
	return nil, ""
}

func (f *Fleet) seatsWhere(match func(*Seat) bool) (seats []*Seat) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, s := range f.seats {
		if s.up && match(s) {
			seats = append(seats, s)
		}
	}
	return seats
}

func each(seats []*Seat, call func(Host) error) error {
	errs := make([]error, len(seats))
	var calls sync.WaitGroup
	for i, s := range seats {
		calls.Go(func() {
			if err := call(s.host); err != nil {
				errs[i] = fmt.Errorf("host %s: %w", s.name, err)
			}
		})
	}
	calls.Wait()
	return errors.Join(errs...)
}
