// Package manager answers players' commands, keeps autohosted lobbies open and stores results.
package manager

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/bot/realm"
	"wisp/maps/catalog"
	"wisp/stats"
	"wisp/stats/archive"
	"wisp/stats/store"
	"wisp/w3gs"
)

// Options is the [manager] section of the config.
type Options struct {
	// OnlyAdminsHost keeps !pub and !priv from everyone else.
	OnlyAdminsHost bool `toml:"only_admins_host"`
}

// Realm is the chat side of a *realm.Realm.
type Realm interface {
	Options() realm.Options
	Status() []realm.AccountStatus
	Messages() <-chan realm.Message
	Whisper(to, text string)
	Say(text string)
}

// Maps is the map folder.
type Maps interface {
	Search(query string) []string
	Load(name string, version w3gs.Version) (*catalog.Map, error)
}

// Store is the database.
type Store interface {
	SaveGame(ctx context.Context, game *stats.Game) (int64, error)
	PlayerSummary(ctx context.Context, who stats.Identity) (store.PlayerSummary, error)
	DotaSummary(ctx context.Context, who stats.Identity) (store.DotaSummary, error)
}

// Config is all that a Manager works with.
type Config struct {
	Options  Options
	Autohost []Autohost
	// DefaultMap is hosted for players who chose none. If it is empty, a folder's only map is.
	DefaultMap string
	// GameCommands are those that lobbies and games answer themselves.
	GameCommands []command.Info

	Host    link.Host
	Realms  []Realm
	Maps    Maps
	Store   Store
	Replays *archive.Dir
	Log     *slog.Logger
}

// Manager implements link.Manager.
type Manager struct {
	cfg   Config
	guide command.Guide
	games *games
	users *users
	work  sync.WaitGroup
}

// New fails if a map that cfg names cannot be hosted.
func New(cfg Config) (*Manager, error) {
	m := &Manager{cfg: cfg, guide: Commands(cfg.GameCommands), games: newGames(), users: newUsers()}
	m.cfg.Autohost = slices.Clone(cfg.Autohost)
	for i := range m.cfg.Autohost {
		entry := &m.cfg.Autohost[i]
		name, err := m.hostableMap(entry.Map, entry.GameVersion)
		if err != nil {
			return nil, fmt.Errorf("autohost %q: %w", entry.Name, err)
		}
		entry.Map = name
	}
	for _, r := range cfg.Realms {
		if cfg.DefaultMap == "" {
			break
		}
		if _, err := m.hostableMap(cfg.DefaultMap, r.Options().GameVersion); err != nil {
			return nil, fmt.Errorf("maps.default: %w", err)
		}
	}
	return m, nil
}

// Run works until ctx ends. The methods of link.Manager work before and after it too.
func (m *Manager) Run(ctx context.Context) {
	for _, r := range m.cfg.Realms {
		m.work.Go(func() { m.listen(ctx, r) })
	}
	for _, entry := range m.cfg.Autohost {
		m.work.Go(func() { m.autohost(ctx, entry) })
	}
	m.work.Wait()
}

// Lookup implements link.Manager.
func (m *Manager) Lookup(_ context.Context, j link.Joiner) (link.Profile, error) {
	return link.Profile{Role: m.role(j.Identity)}, nil
}

// Did implements link.Manager.
func (m *Manager) Did(_ context.Context, q link.Question) error {
	m.cfg.Log.Info("admin command", "admin", q.Caller.Name, "line", q.Line)
	return nil
}

// role never finds a LAN player, since no realm may be called stats.LAN.
func (m *Manager) role(who stats.Identity) command.Role {
	for _, r := range m.cfg.Realms {
		options := r.Options()
		for _, name := range options.RootAdmins {
			if who.Is(stats.Identity{Realm: options.Name, Name: name}) {
				return command.Root
			}
		}
	}
	return command.Everyone
}

// Changed implements link.Manager.
func (m *Manager) Changed(s link.Status) { m.games.changed(s) }

// Report implements link.Manager.
func (m *Manager) Report(ctx context.Context, r link.Result) error {
	id, err := m.cfg.Store.SaveGame(ctx, &r.Game)
	if err != nil {
		return fmt.Errorf("store game %q: %w", r.Game.Name, err)
	}
	if r.Replay != "" {
		if err := m.cfg.Replays.Put(id, r.Replay); err != nil {
			return fmt.Errorf("file the replay of game %d: %w", id, err)
		}
	}
	m.cfg.Log.Info("result stored", "game", r.Game.Name, "id", id)
	return nil
}

func (m *Manager) open(ctx context.Context, req link.Request) (link.Status, error) {
	status, err := m.cfg.Host.Open(ctx, req)
	if err == nil {
		m.games.opened(status)
	}
	return status, err
}
