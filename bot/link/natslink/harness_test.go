package natslink

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/link"
	"wisp/bot/link/fleet"
	"wisp/maps/catalog"
	"wisp/maps/mapgen"
	"wisp/stats"
	"wisp/w3gs"
)

const (
	patience  = 30 * time.Second // only bounds a test that has already failed
	quickBeat = 200 * time.Millisecond
	testMap   = "duel.w3x"
)

var (
	quiet = slog.New(slog.DiscardHandler)
	ann   = stats.Identity{Realm: "practice", Name: "Ann"}
)

func banned(reason string) link.Ban { return link.Ban{Kind: link.StoredBan, Reason: reason} }

func eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	require.Eventually(tb, holds, patience, 5*time.Millisecond, what)
}

// background runs a part until stop or the test's end.
func background(tb testing.TB, run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(tb, run(ctx)) })
	stop = func() {
		cancel()
		running.Wait()
	}
	tb.Cleanup(stop)
	return stop
}

// office stands in for the manager, and records what reaches it.
type office struct {
	report func(context.Context, link.Result) error // nil to record

	mu      sync.Mutex
	access  link.Access
	ratings []link.Ratings
	live    map[string]link.Status
	phases  map[string][]link.Phase
	asked   []link.Question
	did     []link.Question
	results map[string]stats.Game
	replays map[string][]byte
}

func newOffice() *office {
	return &office{live: map[string]link.Status{}, phases: map[string][]link.Phase{}, results: map[string]stats.Game{}, replays: map[string][]byte{}}
}

// with reads or changes the office's records.
func with[T any](o *office, read func() T) T {
	o.mu.Lock()
	defer o.mu.Unlock()
	return read()
}

func (o *office) games() []link.Status {
	return with(o, func() []link.Status { return slices.Collect(maps.Values(o.live)) })
}

func (o *office) RoomAppeared() {}

func (o *office) Access(context.Context) (link.Access, error) {
	return with(o, func() link.Access { return o.access }), nil
}

func (o *office) Ratings(context.Context) ([]link.Ratings, error) {
	return with(o, func() []link.Ratings { return o.ratings }), nil
}

func (o *office) Lookup(_ context.Context, j link.Joiner) (link.Profile, error) {
	if j.Name == "Banned" {
		return link.Profile{Ban: banned("You are banned.")}, nil
	}
	return link.Profile{Country: "SE"}, nil
}

func (o *office) Ask(_ context.Context, q link.Question) ([]string, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.asked = append(o.asked, q)
	return []string{"you asked " + q.Line}, nil
}

func (o *office) Did(_ context.Context, q link.Question) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.did = append(o.did, q)
	return nil
}

func (o *office) Changed(s link.Status) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.live[s.Key], o.phases[s.Key] = s, append(o.phases[s.Key], s.Phase); s.Phase == link.Over {
		delete(o.live, s.Key)
	}
}

func (o *office) Report(ctx context.Context, r link.Result) error {
	if o.report != nil {
		return o.report(ctx, r)
	}
	replay, err := os.ReadFile(r.Replay)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.results[r.Game.Key], o.replays[r.Game.Key] = r.Game, replay
	return err
}

// weather loses, doubles and delays messages, or cuts them all off.
type weather struct {
	rough                  bool
	cut                    atomic.Bool
	lost, doubled, delayed atomic.Int32

	mu   sync.Mutex
	dice *rand.Rand
	held []func() // what was sent during the cut
}

func newWeather(rough bool) *weather {
	return &weather{rough: rough, dice: rand.New(rand.NewPCG(1, 2))}
}

func (w *weather) roll(n int) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.dice.IntN(n)
}

func (w *weather) tamper(send func()) {
	if w.cut.Load() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.held = append(w.held, send)
		return
	}
	fate := -1
	if w.rough {
		fate = w.roll(8)
	}
	later := time.Duration(w.roll(300)) * time.Millisecond
	switch fate {
	case 0:
		w.lost.Add(1)
	case 1, 2:
		w.doubled.Add(1)
		send()
		time.AfterFunc(later, send)
	case 3:
		w.delayed.Add(1)
		time.AfterFunc(later, send)
	default:
		send()
	}
}

// mend ends a cut, and delivers all that it held up.
func (w *weather) mend() {
	w.cut.Store(false)
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, send := range w.held {
		send()
	}
	w.held = nil
}

// cluster is a hub with its embedded server on loopback.
type cluster struct {
	tb       testing.TB
	dir      string
	beat     time.Duration
	down, up *weather // from the manager, and to it
	gameMap  *catalog.Map
	roster   *Roster
	office   *office
	register Register
	fleet    *fleet.Fleet
	stopHub  func()
}

func newCluster(tb testing.TB, beat time.Duration) *cluster {
	port, err := net.Listen("tcp4", "127.0.0.1:0")
	require.NoError(tb, err)
	require.NoError(tb, port.Close())
	opts := Options{Role: RoleManager, Listen: port.Addr().String(), Address: port.Addr().String(), Regions: []fleet.Region{{Name: "eu"}, {Name: "sa"}}}
	require.NoError(tb, opts.Complete())
	c := &cluster{tb: tb, dir: tb.TempDir(), beat: beat, down: newWeather(false), up: newWeather(false), office: newOffice()}
	c.roster, err = OpenRoster(c.dir, opts)
	require.NoError(tb, err)
	c.gameMap = generateMap(tb, 100<<10, "")
	c.fleet = fleet.New(opts.Regions, filepath.Join(c.dir, "drained"))
	c.fleet.Manager, c.register = c.office, c.office
	return c
}

func generateMap(tb testing.TB, size int, settings string) *catalog.Map {
	dir := tb.TempDir()
	require.NoError(tb, os.WriteFile(filepath.Join(dir, testMap), mapgen.Generate(mapgen.Spec{Teams: []int{2, 2}, Padding: size}), 0o600))
	require.NoError(tb, os.WriteFile(filepath.Join(dir, "duel.toml"), []byte(settings), 0o600))
	m, err := catalog.LoadFile(filepath.Join(dir, testMap), w3gs.DefaultVersion, "")
	require.NoError(tb, err)
	return m
}

func (c *cluster) Load(string, w3gs.Version) (*catalog.Map, error) { return c.gameMap, nil }

func (c *cluster) startHub() {
	hub, err := NewHub(HubConfig{Roster: c.roster, Fleet: c.fleet, Maps: c, Register: c.register, Log: quiet, beat: c.beat, tamper: c.down.tamper})
	require.NoError(c.tb, err)
	c.stopHub = background(c.tb, hub.Run)
}

func (c *cluster) invite(name string) string {
	_, text, err := c.roster.Invite(name, "eu")
	require.NoError(c.tb, err)
	return text
}

func (c *cluster) agent(invitation string) *Agent {
	a, err := NewAgent(AgentConfig{Invitation: invitation, SpoolDir: c.tb.TempDir(), Log: quiet, beat: c.beat, tamper: c.up.tamper})
	require.NoError(c.tb, err)
	return a
}

func (c *cluster) isUp(name string) bool {
	return slices.ContainsFunc(c.fleet.Hosts(), func(h link.HostState) bool { return h.Name == name && h.Up })
}

func (c *cluster) awaitLink(a *Agent) {
	c.tb.Helper()
	eventually(c.tb, "the host links up", func() bool { return c.isUp(a.inv.Name) && a.contact.held() })
}

func (c *cluster) open(ctx context.Context, name string) (link.Status, error) {
	return c.fleet.Open(ctx, link.Request{Name: name, Map: testMap, Version: w3gs.DefaultVersion, Owner: ann})
}

// simulated is a host that opens lobbies at once, with no sockets behind them.
type simulated struct {
	*Agent
	stop   func()
	opens  atomic.Int32
	closed atomic.Int32
	onOpen func()
}

func (c *cluster) simulate(invitation string) *simulated {
	s := &simulated{Agent: c.agent(invitation), onOpen: func() {}}
	s.stop = background(c.tb, func(ctx context.Context) error { return s.Run(ctx, s) })
	return s
}

func (s *simulated) Load() link.Load {
	return link.Load{MaxGames: 500, Pools: []link.Pool{{Realm: ann.Realm, Version: w3gs.DefaultVersion, Online: 4, Free: 4}}}
}

func (s *simulated) Open(_ context.Context, req link.Request) (link.Status, error) {
	if _, err := s.Agent.Load(req.Map, req.Version); err != nil {
		return link.Status{}, err
	}
	s.onOpen()
	status := link.Status{Key: fmt.Sprint("game", s.opens.Add(1)), Name: req.Name, Owner: req.Owner, Phase: link.Lobby}
	s.Changed(status)
	return status, nil
}

func (s *simulated) Unhost(_ context.Context, key string) error {
	s.closed.Add(1)
	s.Changed(link.Status{Key: key, Phase: link.Over})
	return nil
}

func (*simulated) Order(context.Context, string, link.Order) error { return nil }
func (*simulated) Prove(context.Context, link.Proof) error         { return nil }
