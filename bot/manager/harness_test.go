package manager_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/bot/manager"
	"wisp/bot/realm"
	"wisp/maps/catalog"
	"wisp/stats"
	"wisp/stats/archive"
	"wisp/stats/store"
	"wisp/w3gs"
)

// world is a manager and stand-ins for all around it. Change it under mu, with set.
type world struct {
	*manager.Manager
	t          testing.TB
	east, west *fakeRealm

	mu       sync.Mutex
	maps     []string
	requests []link.Request
	lobbies  map[string]link.Status
	refuse   func(link.Request) error
	passing  []link.Phase // what each lobby goes through before Open returns
	orders   []link.Order
	accounts int // lobbies that may be open at once; 0 is any number
	stopped  string

	cluster link.Cluster
	db      *store.Store
	dir     string
}

var gameCommands = []command.Info{
	{Name: "start", Role: command.Owner, Where: command.Lobby, Summary: "Start."},
	{Name: "ping", Where: command.Lobby | command.InGame, Summary: "Ping."},
}

func newWorld(t testing.TB) *world {
	w := &world{
		t: t, lobbies: map[string]link.Status{}, dir: t.TempDir(),
		maps: []string{"dota-6.59d.w3x", "dota-6.83d.w3x", "broken.w3x", "legion.w3x"},
	}
	w.east = &fakeRealm{world: w, options: realm.Options{Name: "east", RootAdmins: []string{"Boss"}, GameVersion: w3gs.DefaultVersion}}
	w.west = &fakeRealm{world: w, options: realm.Options{Name: "west", GameVersion: w3gs.Version{Minor: 28}}}
	w.east.messages, w.west.messages = make(chan realm.Message), make(chan realm.Message)
	return w
}

func (w *world) settings(s manager.Settings) manager.Settings {
	s.RealmOptions = []realm.Options{w.east.options, w.west.options}
	return s
}

func (w *world) build(s manager.Settings) (err error) {
	if w.db == nil {
		w.db, err = store.Open(w.t.Context(), filepath.Join(w.dir, "wisp.db"))
		require.NoError(w.t, err)
		w.t.Cleanup(func() { w.db.Close() })
	}
	w.Manager, err = manager.New(w.t.Context(), manager.Config{
		Settings: w.settings(s), GameCommands: gameCommands, Version: "1.2", Log: slog.New(slog.DiscardHandler),
		Host: hostOf{w}, Maps: w, Store: w.db, Replays: archive.New(filepath.Join(w.dir, "replays"), archive.Options{}),
		Process: w, Cluster: w.cluster, Realms: []manager.Realm{w.east, w.west},
		LoginLink: func(who stats.Identity) string { return "http://127.0.0.1/login/" + who.Name },
	})
	return err
}

func (w *world) start(s manager.Settings) *world {
	require.NoError(w.t, w.build(s))
	var running sync.WaitGroup
	running.Go(func() { w.Run(w.t.Context()) })
	w.t.Cleanup(running.Wait)
	synctest.Wait()
	return w
}

// story runs a test in simulated time against a manager whose default map is DotA 6.83.
func story(t *testing.T, test func(t *testing.T, w *world)) {
	synctest.Test(t, func(t *testing.T) { test(t, newWorld(t).start(manager.Settings{DefaultMap: "6.83"})) })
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
	w.set(func() {
		status = w.lobbies[name]
		status.Phase, status.Players = phase, players
		w.lobbies[name] = status
	})
	w.Changed(status)
}

type hostOf struct{ *world }

func (w hostOf) Open(_ context.Context, req link.Request) (link.Status, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	open := 0
	for _, s := range w.lobbies {
		if s.Phase == link.Lobby && s.Owner.Realm != "west" {
			open++
		}
	}
	if w.accounts > 0 && open >= w.accounts && req.Owner.Realm != "west" {
		return link.Status{}, link.ErrBusy
	}
	w.requests = append(w.requests, req)
	if w.refuse != nil {
		if err := w.refuse(req); err != nil {
			return link.Status{}, err
		}
	}
	status := link.Status{Key: req.Name, Name: req.Name, Owner: req.Owner, Phase: link.Lobby, Number: len(w.lobbies) + 1, Map: req.Map, Private: req.Private, Since: time.Now()}
	if req.League != nil {
		status.League = req.League.Name
	}
	w.lobbies[req.Name] = status
	for _, phase := range w.passing {
		early := status
		early.Phase = phase
		w.Changed(early)
	}
	return status, nil
}

func (w hostOf) Order(_ context.Context, _ string, o link.Order) error {
	w.set(func() { w.orders = append(w.orders, o) })
	return nil
}

func (w hostOf) Unhost(_ context.Context, key string) error {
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
	return &catalog.Map{File: name, Path: `Maps\Download\` + name}, nil
}

func (w *world) Reload(context.Context) ([]string, error) { return []string{"host.listen"}, nil }
func (w *world) Drain()                                   { w.set(func() { w.stopped = "drain" }) }
func (w *world) Stop()                                    { w.set(func() { w.stopped = "now" }) }

func east(name string) stats.Identity { return stats.Identity{Realm: "east", Name: name} }

// root types at the terminal, and must not be refused.
func (w *world) root(line string) []string {
	replies, err := w.Command(w.t.Context(), line)
	require.NoError(w.t, err, line)
	return replies
}

func (w *world) lookup(who stats.Identity, address, league string) link.Profile {
	profile, err := w.Lookup(w.t.Context(), link.Joiner{Identity: who, Address: netip.MustParseAddr(address), League: league})
	require.NoError(w.t, err)
	return profile
}

// ordered gives the host's orders since the last time.
func (w *world) ordered() (orders []link.Order) {
	synctest.Wait()
	w.set(func() { orders, w.orders = w.orders, nil })
	return orders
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

func (r *fakeRealm) WhisperFirst(to, text string) { r.Whisper(to, text) }
func (r *fakeRealm) Move(string) error            { return nil }
func (r *fakeRealm) Channel() (string, int)       { return "League", 3 }
func (r *fakeRealm) InChannel(name string) bool   { return name == "Idler" }
func (r *fakeRealm) IsFriend(name string) bool    { return name == "Pal" }

func (r *fakeRealm) RefreshFriends(context.Context) (int, int, error) { return 1, 0, nil }

func (r *fakeRealm) Command(_ context.Context, text string) ([]string, error) {
	r.Whisper("realm", text)
	return nil, nil
}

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

func (r *fakeRealm) send(from string, whisper bool, lines []string) []string {
	var messages []realm.Message
	for _, line := range lines {
		messages = append(messages, realm.Message{From: from, Text: line, Whisper: whisper})
	}
	return r.hear(messages...)
}

func (r *fakeRealm) hear(messages ...realm.Message) (said []string) {
	for _, msg := range messages {
		r.messages <- msg
	}
	synctest.Wait()
	r.set(func() { said, r.said = r.said, nil })
	return said
}
