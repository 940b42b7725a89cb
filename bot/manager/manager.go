// Package manager answers commands, queues requests for lobbies, decides who
// may join, and books results.
//
// Its exported methods that take the identity of whoever asks check that
// person's rights, and fail with a command.Refusal if it is their fault. The
// chat commands go through the same methods.
package manager

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/bot/realm"
	"wisp/maps/catalog"
	"wisp/stats"
	"wisp/stats/archive"
	"wisp/stats/store"
	"wisp/w3gs"
)

// Realm is the chat side of a *realm.Realm.
type Realm interface {
	Options() realm.Options
	Status() []realm.AccountStatus
	Messages() <-chan realm.Message
	Whisper(to, text string)
	WhisperFirst(to, text string)
	Say(text string)
	Command(ctx context.Context, text string) ([]string, error)
	Move(channel string) error
	Channel() (name string, users int)
	InChannel(name string) bool
	IsFriend(name string) bool
	RefreshFriends(ctx context.Context) (friends, clan int, err error)
}

// Maps is the map folder.
type Maps interface {
	Search(query string) []string
	Load(name string, version w3gs.Version) (*catalog.Map, error)
}

// Process is the program around the manager.
type Process interface {
	// Reload applies the config file anew, and names the changed settings that need a restart.
	Reload(ctx context.Context) (needRestart []string, err error)
	// Drain stops the bot once its games have ended.
	Drain()
	Stop()
}

// Config is all that a Manager works with.
type Config struct {
	Settings
	// GameCommands are those that lobbies and games answer themselves.
	GameCommands []command.Info
	Version      string // of the program

	Store   *store.Store
	Replays *archive.Dir
	Log     *slog.Logger

	// Without these the manager serves a bot that is not running, and takes only commands about records.
	Host    link.Host
	Realms  []Realm
	Maps    Maps
	Process Process
	// LoginLink gives an address that signs an admin in to the site. It is nil without one.
	LoginLink func(stats.Identity) string

	Cluster link.Cluster // nil for one process
}

// Manager implements link.Manager.
type Manager struct {
	cfg      Config // but for its Settings
	settings atomic.Pointer[settings]
	started  time.Time
	guide    command.Guide

	games     *games
	users     *users
	admins    admins
	joiners   *joiners
	switches  switches
	queues    map[string]*queue // by folded realm
	autohosts autohosts
	news      news
	stale     signal // anybody's profile may have changed
	unsettled signal // a league waits to be rated again

	claims sync.Map // the owners, folded, for whom a request is under way
	work   sync.WaitGroup
}

// New fails if a map or file that cfg names cannot be used.
func New(ctx context.Context, cfg Config) (*Manager, error) {
	m := &Manager{
		cfg: cfg, started: time.Now(), guide: Commands(cfg.GameCommands),
		games: newGames(), users: newUsers(), joiners: newJoiners(), queues: map[string]*queue{},
	}
	m.autohosts.changed, m.stale, m.unsettled = newSignal(), newSignal(), newSignal()
	for _, r := range cfg.Realms {
		m.queues[stats.Fold(r.Options().Name)] = newQueue(r)
	}
	return m, m.Reconfigure(ctx, cfg.Settings)
}

// Run works until ctx ends. All other methods work before and after it too.
func (m *Manager) Run(ctx context.Context) {
	for _, r := range m.cfg.Realms {
		m.work.Go(func() { m.listen(ctx, r) })
	}
	for _, q := range m.queues {
		m.work.Go(func() { m.tend(ctx, q) })
	}
	m.work.Go(func() { m.superviseAutohosts(ctx) })
	m.work.Go(func() { m.finishReratings(ctx) })
	m.work.Go(func() { m.keepProfilesFresh(ctx) })
	m.work.Wait()
}

// Changed implements link.Manager.
func (m *Manager) Changed(s link.Status) { m.games.changed(s) }

// signal wakes one goroutine, however often it is raised meanwhile.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// turn is a lock that may be held over a slow call.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

func (t turn) take() (release func()) {
	t <- struct{}{}
	return func() { <-t }
}
