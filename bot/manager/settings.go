package manager

import (
	"context"
	"fmt"
	"slices"

	"wisp/bot/lang"
	"wisp/bot/manager/gate"
	"wisp/bot/realm"
	"wisp/stats"
	"wisp/stats/league"
	"wisp/w3gs"
)

// Options is the [manager] section of the config.
type Options struct {
	// OnlyAdminsHost keeps the hosting commands from everyone else.
	OnlyAdminsHost bool              `toml:"only_admins_host"`
	ReserveAdmins  bool              `toml:"reserve_admins"`
	ReserveFriends bool              `toml:"reserve_friends"` // of the chat account, and its clan
	BanReasons     map[string]Preset `toml:"ban_reasons"`
	Blocklist      string            `toml:"blocklist"`
	Countries      string            `toml:"countries"`
	SavesDir       string            `toml:"saves_dir"`
}

// Preset is a reason for a ban that an admin gives by one word.
type Preset struct {
	Reason string      `toml:"reason"`
	Length league.Span `toml:"length"` // for ever if not set
}

// DefaultOptions gives the settings of an empty section.
func DefaultOptions() Options {
	return Options{ReserveAdmins: true, ReserveFriends: true, SavesDir: "saves"}
}

// Settings is what may change while the bot runs.
type Settings struct {
	Options  Options
	Autohost []Autohost
	// DefaultMap is hosted for players who chose none. If it is empty, a folder's only map is.
	DefaultMap string
	// GameVersion is for lobbies that no realm's player asked for.
	GameVersion w3gs.Version
	Leagues     []league.Rules // with their defaults filled in
	// Language is for the LAN, and for realms that name none.
	Language lang.Language
	// RealmOptions gives the realms' names, versions, languages and root admins.
	RealmOptions []realm.Options
}

// settings are Settings that were checked, with the files that they name. They never change.
type settings struct {
	Settings
	blocklist gate.Blocklist
	countries gate.Countries
}

// Reconfigure swaps the settings if all of them can work, and otherwise changes nothing.
func (m *Manager) Reconfigure(ctx context.Context, next Settings) error {
	s := &settings{Settings: next}
	if m.cfg.Host != nil {
		if err := m.prepare(s); err != nil {
			return err
		}
	}
	if err := m.admins.load(ctx, m.cfg.Store); err != nil {
		return err
	}
	if err := m.cfg.Store.SetLeagues(ctx, s.Leagues); err != nil {
		return err
	}
	m.settings.Store(s)
	m.autohosts.configure(s.Autohost)
	m.refreshProfiles(ctx, everywhere)
	return nil
}

func (m *Manager) prepare(s *settings) (err error) {
	s.Autohost = slices.Clone(s.Autohost)
	for i, entry := range s.Autohost {
		if s.Autohost[i], err = m.resolveMaps(s, entry); err != nil {
			return fmt.Errorf("autohost %q: %w", entry.Name, err)
		}
	}
	for _, r := range s.RealmOptions {
		if s.DefaultMap == "" {
			break
		}
		if _, err := m.hostableMap(s.DefaultMap, r.GameVersion); err != nil {
			return fmt.Errorf("maps.default: %w", err)
		}
	}
	if path := s.Options.Blocklist; path != "" {
		if s.blocklist, err = gate.ReadBlocklist(path); err != nil {
			return fmt.Errorf("manager.blocklist: %w", err)
		}
	}
	if path := s.Options.Countries; path != "" {
		if s.countries, err = gate.ReadCountries(path); err != nil {
			return fmt.Errorf("manager.countries: %w", err)
		}
	}
	return nil
}

func (s *settings) realm(name string) (realm.Options, bool) {
	for _, r := range s.RealmOptions {
		if stats.Fold(r.Name) == stats.Fold(name) {
			return r, true
		}
	}
	return realm.Options{}, false
}

// homeOf is the realm of the names that somebody types. The terminal's is the first.
func (s *settings) homeOf(who stats.Identity) string {
	switch {
	case who.Realm != "":
		return who.Realm
	case len(s.RealmOptions) > 0:
		return s.RealmOptions[0].Name
	}
	return stats.LAN
}

// versionFor is the game version of the lobbies that somebody asks for.
func (s *settings) versionFor(who stats.Identity) w3gs.Version {
	if r, ok := s.realm(s.homeOf(who)); ok {
		return r.GameVersion
	}
	return s.GameVersion
}

// leagueWhere gives the first league that fits, or nil.
func (s *settings) leagueWhere(fits func(*league.Rules) bool) *league.Rules {
	for i := range s.Leagues {
		if fits(&s.Leagues[i]) {
			return &s.Leagues[i]
		}
	}
	return nil
}

func (s *settings) league(name string) *league.Rules {
	return s.leagueWhere(func(r *league.Rules) bool { return stats.Fold(r.Name) == stats.Fold(name) })
}

func (s *settings) leagueOfMap(name string) *league.Rules {
	return s.leagueWhere(func(r *league.Rules) bool { return r.Owns(name) })
}
