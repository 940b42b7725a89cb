package game

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"wisp/bot/link"
	"wisp/maps/catalog"
	"wisp/w3gs"
	"wisp/w3gs/gproxy"
)

// Options are the operator's settings for every game.
type Options struct {
	Latency   time.Duration `toml:"latency"`   // time between ticks
	Countdown time.Duration `toml:"countdown"` // from !start to loading
	// LagAfter is how far a player may fall behind before the others wait.
	LagAfter time.Duration `toml:"lag_after"`
	// ReconnectWait is how long a game waits for a player behind GProxy; 0 turns GProxy off.
	ReconnectWait time.Duration `toml:"reconnect_wait"`
	// RequirePatch removes players whose proxy reports another build.
	RequirePatch Patch  `toml:"require_patch"`
	VirtualHost  string `toml:"virtual_host"` // the bot's name in lobbies
	// OwnerTimeout closes a lobby whose owner has been away for this long.
	OwnerTimeout time.Duration `toml:"owner_timeout"`
	// RequireVerified holds every start until all names are proved.
	RequireVerified bool `toml:"require_verified"`
	// MaxPerAddress limits the seats in one lobby for one public address.
	MaxPerAddress int `toml:"max_per_address"`

	// MinLatency and MaxLatency bound !latency.
	MinLatency time.Duration `toml:"min_latency"`
	MaxLatency time.Duration `toml:"max_latency"`
	// IdleTimeout closes a lobby whose owner has said nothing for this long; 0 for never.
	IdleTimeout time.Duration `toml:"idle_timeout"`
	// LobbyTimeout closes a lobby with an owner at this age; 0 for never.
	LobbyTimeout time.Duration `toml:"lobby_timeout"`
	// MaxPing removes unreserved players with a longer round trip from lobbies; 0 for nobody.
	MaxPing   time.Duration  `toml:"max_ping"`
	Downloads link.Downloads `toml:"downloads"`
	// StartVotePercent is the share of the players that !votestart needs; 0 turns it off.
	StartVotePercent int  `toml:"start_vote_percent"`
	LoadInGame       bool `toml:"load_in_game"` // for every map
	Autosave         bool `toml:"autosave"`
	MaxSaves         int  `toml:"max_saves"` // for each player
	Equalizer        bool `toml:"equalizer"`

	// Lines for a joiner, for all once they have loaded, and for all at the end.
	Greeting     []string `toml:"greeting"`
	LoadedText   []string `toml:"loaded_text"`
	GameOverText []string `toml:"game_over_text"`
}

const (
	lowestLatency, highestLatency     = 10 * time.Millisecond, 500 * time.Millisecond
	shortestLagAfter, longestLagAfter = time.Second, time.Minute
	maxTextLines                      = 8
)

// DefaultOptions suit a league on the internet.
func DefaultOptions() Options {
	return Options{
		Latency:       100 * time.Millisecond,
		Countdown:     5 * time.Second,
		LagAfter:      5 * time.Second,
		ReconnectWait: 3 * time.Minute,
		VirtualHost:   "wisp",
		OwnerTimeout:  10 * time.Minute,
		MaxPerAddress: 10,

		MinLatency:       20 * time.Millisecond,
		MaxLatency:       highestLatency,
		IdleTimeout:      30 * time.Minute,
		LobbyTimeout:     3 * time.Hour,
		Downloads:        link.DownloadsOn,
		StartVotePercent: 75,
		MaxSaves:         3,
	}
}

// Validate names each setting that is out of range.
func (o Options) Validate() error {
	problems := []error{
		within("latency", o.Latency, lowestLatency, highestLatency),
		within("min_latency", o.MinLatency, lowestLatency, highestLatency),
		within("max_latency", o.MaxLatency, o.MinLatency, highestLatency),
		within("idle_timeout", o.IdleTimeout, 0, 24*time.Hour),
		within("lobby_timeout", o.LobbyTimeout, 0, 24*time.Hour),
		within("max_ping", o.MaxPing, 0, 10*time.Second),
		within("start_vote_percent", o.StartVotePercent, 0, 100),
		within("max_saves", o.MaxSaves, 0, 100),
		within("the number of lines in greeting", len(o.Greeting), 0, maxTextLines),
		within("the number of lines in loaded_text", len(o.LoadedText), 0, maxTextLines),
		within("the number of lines in game_over_text", len(o.GameOverText), 0, maxTextLines),
		within("countdown", o.Countdown, 0, time.Minute),
		within("lag_after", o.LagAfter, shortestLagAfter, longestLagAfter),
		within("reconnect_wait", o.ReconnectWait, 0, (gproxy.MaxEmptyTicks+1)*time.Minute),
		within("owner_timeout", o.OwnerTimeout, 10*time.Second, 24*time.Hour),
		within("max_per_address", o.MaxPerAddress, 1, w3gs.MaxSlots),
	}
	if o.Latency%time.Millisecond != 0 {
		problems = append(problems, fmt.Errorf("latency is %v; use whole milliseconds", o.Latency))
	}
	if o.ReconnectWait%time.Minute != 0 {
		problems = append(problems, fmt.Errorf("reconnect_wait is %v; GProxy counts in whole minutes", o.ReconnectWait))
	}
	if !slices.Contains([]link.Downloads{link.DownloadsOn, link.DownloadsOff, link.DownloadsOnRequest}, o.Downloads) {
		problems = append(problems, fmt.Errorf(`downloads is %q; write "on", "off" or "request"`, o.Downloads))
	}
	if o.VirtualHost == "" || len(o.VirtualHost) > w3gs.MaxPlayerName {
		problems = append(problems, fmt.Errorf("virtual_host %q must have 1 to %d bytes", o.VirtualHost, w3gs.MaxPlayerName))
	}
	return errors.Join(problems...)
}

func within[T time.Duration | int](key string, value, low, high T) error {
	if value < low || value > high {
		return fmt.Errorf("%s is %v; set it between %v and %v", key, value, low, high)
	}
	return nil
}

// Map is what a lobby needs of its map.
type Map struct {
	Data       []byte
	Check      w3gs.MapCheck
	Stat       w3gs.StatString
	Type       w3gs.GameType
	Table      w3gs.SlotTable
	HCL        string
	URL        string // where players can get it
	LoadInGame bool
}

// MapFrom describes a map of the catalog as hosted by hostName.
func MapFrom(m *catalog.Map, hostName string) Map {
	return Map{
		Data: m.Data, Type: m.Type, Table: m.Table, HCL: m.HCL, URL: m.URL, LoadInGame: m.LoadInGame,
		Check: w3gs.MapCheck{Path: m.Path, Size: m.Size, CRC32: m.CRC32, Checksum: m.Xoro, SHA1: m.SHA1},
		Stat: w3gs.StatString{
			Settings: m.Settings, Width: m.Width, Height: m.Height, MapChecksum: m.Xoro, MapPath: m.Path,
			HostName: hostName, MapSHA1: slices.Clone(m.SHA1[:]), // a copy, or it would keep the whole map in memory
		},
	}
}

// Setup is everything that a game starts from.
type Setup struct {
	Options Options
	Request link.Request
	Map     Map
	Key     string
	Number  int
	Port    uint16 // where players reconnect
	// EntryKey admits LAN players. Only the LAN advert gives it away.
	EntryKey uint32
	// LANOnly lets the first joiner own a lobby that has no owner.
	LANOnly bool
	// Created is the wall time at which the game's own clock is 0.
	Created time.Time
	// Secret seeds all of the game's randomness.
	Secret [32]byte
}
