package manager_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/bot/manager"
	"wisp/bot/realm"
	"wisp/maps/catalog"
	"wisp/stats"
	"wisp/stats/store"
	"wisp/w3gs"
)

// world is a manager and stand-ins for all around it. Change it under mu, with set.
type world struct {
	*manager.Manager
	t          *testing.T
	east, west *fakeRealm

	mu       sync.Mutex
	maps     []string
	requests []link.Request
	lobbies  map[string]link.Status
	refuse   func(link.Request) error
	passing  []link.Phase  // what each lobby goes through before Open returns
	dbOpen   chan struct{} // queries wait until it is closed
	dbErr    error
	saved    []string
}

var gameCommands = []command.Info{
	{Name: "start", Role: command.Owner, Where: command.Lobby, Summary: "Start."},
	{Name: "ping", Where: command.Lobby | command.InGame, Summary: "Ping."},
}

func newWorld(t *testing.T) *world {
	w := &world{
		t: t, lobbies: map[string]link.Status{}, dbOpen: make(chan struct{}),
		maps: []string{"dota-6.59d.w3x", "dota-6.83d.w3x", "broken.w3x", "legion.w3x"},
	}
	close(w.dbOpen)
	w.east = &fakeRealm{world: w, options: realm.Options{Name: "east", RootAdmins: []string{"Boss"}, GameVersion: w3gs.DefaultVersion}}
	w.west = &fakeRealm{world: w, options: realm.Options{Name: "west", GameVersion: w3gs.Version{Minor: 28}}}
	w.east.messages, w.west.messages = make(chan realm.Message), make(chan realm.Message)
	return w
}

func (w *world) build(cfg manager.Config) (err error) {
	cfg.GameCommands, cfg.Log = gameCommands, slog.New(slog.DiscardHandler)
	cfg.Host, cfg.Maps, cfg.Store, cfg.Realms = w, w, w, []manager.Realm{w.east, w.west}
	w.Manager, err = manager.New(cfg)
	return err
}

func (w *world) start(cfg manager.Config) *world {
	require.NoError(w.t, w.build(cfg))
	var running sync.WaitGroup
	running.Go(func() { w.Run(w.t.Context()) })
	w.t.Cleanup(running.Wait)
	synctest.Wait()
	return w
}

// story runs a test in simulated time against a manager whose default map is DotA 6.83.
func story(t *testing.T, test func(t *testing.T, w *world)) {
	synctest.Test(t, func(t *testing.T) { test(t, newWorld(t).start(manager.Config{DefaultMap: "6.83"})) })
}

func (w *world) set(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

// asked gives every request that the host has had, once all is quiet.
func (w *world) asked() (requests []link.Request) {
	synctest.Wait()
	w.set(func() { requests = slices.Clone(w.requests) })
	return requests
}

func (w *world) askedNames() (names []string) {
	for _, req := range w.asked() {
		names = append(names, req.Name)
	}
	return names
}

// advance moves the game of that name, which is also its key, to a phase.
func (w *world) advance(name string, phase link.Phase, players ...stats.Identity) {
	var status link.Status
	w.set(func() { status = w.lobbies[name] })
	status.Phase, status.Players = phase, players
	w.Changed(status)
}

func (w *world) Open(_ context.Context, req link.Request) (link.Status, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.requests = append(w.requests, req)
	if w.refuse != nil {
		if err := w.refuse(req); err != nil {
			return link.Status{}, err
		}
	}
	status := link.Status{Key: req.Name, Name: req.Name, Owner: req.Owner, Phase: link.Lobby}
	w.lobbies[req.Name] = status
	for _, phase := range w.passing {
		early := status
		early.Phase = phase
		w.Changed(early)
	}
	return status, nil
}

func (w *world) Order(context.Context, string, link.Order) error { return nil }

func (w *world) Unhost(_ context.Context, key string) error {
	go w.advance(key, link.Over) // a host may say so later
	return nil
}

func (w *world) Search(query string) (found []string) {
	w.set(func() {
		found = slices.DeleteFunc(slices.Clone(w.maps), func(name string) bool { return !strings.Contains(name, query) })
	})
	return found
}

func (w *world) Load(name string, _ w3gs.Version) (*catalog.Map, error) {
	if name == "broken.w3x" {
		return nil, errors.New("map broken.w3x: it has no script")
	}
	return &catalog.Map{File: name}, nil
}

func (w *world) query(ctx context.Context, who stats.Identity) (err error) {
	var open chan struct{}
	w.set(func() { open, err = w.dbOpen, w.dbErr })
	select {
	case <-open:
	case <-ctx.Done():
		return ctx.Err()
	}
	if who.Name == "nobody" {
		return store.ErrNotFound
	}
	return err
}

func (w *world) SaveGame(ctx context.Context, game *stats.Game) (int64, error) {
	if err := w.query(ctx, stats.Identity{}); err != nil {
		return 0, err
	}
	w.saved = append(w.saved, game.Key)
	return 1, nil
}

// labelled puts the realm in the name, so that replies show who was looked up.
func labelled(who stats.Identity) stats.Identity {
	return stats.Identity{Name: who.Name + "@" + who.Realm}
}

func (w *world) PlayerSummary(ctx context.Context, who stats.Identity) (store.PlayerSummary, error) {
	return store.PlayerSummary{Identity: labelled(who), Games: 1, First: firstGame, Last: lastGame, MeanLoad: meanLoad, StayRate: 0.934}, w.query(ctx, who)
}

func (w *world) DotaSummary(ctx context.Context, who stats.Identity) (store.DotaSummary, error) {
	figures := stats.DotAFigures{Kills: 30, Deaths: 10, Assists: 21, CreepKills: 400, CreepDenies: 40, NeutralKills: 8}
	return store.DotaSummary{Identity: labelled(who), Games: 4, Wins: 2, Losses: 1, DotAFigures: figures}, w.query(ctx, who)
}

type fakeRealm struct {
	*world
	options  realm.Options
	messages chan realm.Message
	online   bool
	said     []string
}

func (r *fakeRealm) Options() realm.Options         { return r.options }
func (r *fakeRealm) Messages() <-chan realm.Message { return r.messages }
func (r *fakeRealm) Say(text string)                { r.Whisper("channel", text) }

func (r *fakeRealm) Whisper(to, text string) {
	r.set(func() { r.said = append(r.said, fmt.Sprintf("%s: %s", to, text)) })
}

func (r *fakeRealm) Status() (status []realm.AccountStatus) {
	r.set(func() { status = []realm.AccountStatus{{Online: r.online}} })
	return status
}

// whisper sends lines back to back, and gives all that the bot has said since the last time.
func (r *fakeRealm) whisper(from string, lines ...string) []string { return r.send(from, true, lines) }

func (r *fakeRealm) talk(from string, lines ...string) []string { return r.send(from, false, lines) }

func (r *fakeRealm) send(from string, whisper bool, lines []string) (said []string) {
	for _, line := range lines {
		r.messages <- realm.Message{From: from, Text: line, Whisper: whisper}
	}
	synctest.Wait()
	r.set(func() { said, r.said = r.said, nil })
	return said
}
