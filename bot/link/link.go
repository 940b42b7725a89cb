// Package link is the contract between the manager, which owns the database
// and the channel, and a host, which runs games. Everything that crosses it is
// plain data.
package link

import (
	"context"
	"net/netip"
	"time"

	"wisp/bot/command"
	"wisp/bot/lang"
	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/phrase"
	"wisp/w3gs"
	"wisp/w3gs/replay"
)

// Host is what the manager asks of a host.
type Host interface {
	// Open returns once the lobby is listed.
	Open(ctx context.Context, req Request) (Status, error)
	// Unhost closes a lobby that has not started.
	Unhost(ctx context.Context, key string) error
	// Order goes to one lobby or game, or to all if key is "".
	Order(ctx context.Context, key string, o Order) error
}

// Manager is what a host asks of the manager. No game waits for an answer.
type Manager interface {
	// Lookup says what is known of a joining player.
	Lookup(ctx context.Context, j Joiner) (Profile, error)
	// Ask answers a command that was typed in a lobby or game and that the game does not know.
	Ask(ctx context.Context, q Question) ([]string, error)
	// Did reports a command that a game carried out for an admin, for the audit log.
	Did(ctx context.Context, q Question) error
	// Changed gives a game's latest state. It must not block. Calls for one game
	// come in order, and the last has the phase Over.
	Changed(s Status)
	// Report stores a result. The host repeats it until it succeeds.
	Report(ctx context.Context, r Result) error
}

// Why a host cannot do as asked.
var (
	ErrBusy      error = phrase.New("every hosting account has a lobby open")
	ErrFull      error = phrase.New("the host runs as many games as it may")
	ErrNameTaken error = phrase.New("another game has that name")
	ErrOffline   error = phrase.New("no hosting account is logged on")
	ErrClosing   error = phrase.New("the host is shutting down")
	ErrNoGame    error = phrase.New("that game is over")
	ErrNoLobby   error = phrase.New("that lobby has started or closed")
)

// Request asks for a lobby. It is listed on every realm of its version that has
// a free account and, if public, on the LAN.
type Request struct {
	Region  string // of a cluster; empty for its first
	Name    string
	Map     string // name in the catalog
	Version w3gs.Version
	Private bool
	// Owner's realm must list the lobby, or it is not opened. Without an owner any one place will do.
	Owner stats.Identity
	// StartAt makes the lobby start by itself with this many players, or when it is full.
	StartAt int
	// Observers replaces the map's own setting, unless it is 0.
	Observers w3gs.Settings
	Mode      string           // replaces the map's own HCL string
	Held      []stats.Identity // have a slot reserved
	// League makes the game a rated one. Its defaults are filled in.
	League *league.Rules
	// MinRating and MaxRating keep others out of a rated lobby. 0 is no limit.
	MinRating, MaxRating int
	Save                 *SavedGame // nil for a new game
}

// SavedGame is a game to go on with. Every player has the file.
type SavedGame struct {
	File string // base name
	replay.Save
	// Players gives the ids of the first game, which the file does not hold.
	Players []replay.Player
}

// Order is an admin's or the manager's wish for a game. Empty fields ask for nothing.
type Order struct {
	Say       string
	End       bool      // disconnects everybody
	Downloads Downloads // also for later lobbies, if the order goes to all
	// Update replaces a player's profile. A lobby removes a player who is now banned.
	Update *Update
}

// Update is a new answer to an earlier Lookup.
type Update struct {
	Joiner  Joiner
	Profile Profile
}

// Downloads says who gets the map from the host.
type Downloads string

// Download policies.
const (
	DownloadsOn        Downloads = "on"
	DownloadsOff       Downloads = "off"
	DownloadsOnRequest Downloads = "request" // the owner types !download
)

// Phase is how far a game has come.
type Phase string

// Phases, in order.
const (
	Lobby   Phase = "lobby"
	Loading Phase = "loading"
	Playing Phase = "playing"
	Over    Phase = "over"
)

// Status is a lobby or game as seen from outside.
type Status struct {
	Host, Region string // empty outside a cluster

	Key       string // unique for ever; becomes the result's key
	Number    int    // short, and unique among the host's live games
	Name      string
	Map       string
	Private   bool
	Owner     stats.Identity
	Phase     Phase
	Players   []stats.Identity
	OpenSlots int
	Expects   bool // a reserved player is still to come, whom even a full lobby admits
	League    string
	// Leavers have earned a ban, which is booked when the game ends.
	Leavers []stats.Identity
	Since   time.Time // when the phase began
}

// Joiner is who knocks at a lobby.
type Joiner struct {
	stats.Identity
	Address netip.Addr
	League  string // the lobby's, or ""
}

// Profile is what a lobby needs to know of a joiner.
type Profile struct {
	Role     command.Role // counts only once the player is verified
	Reserved bool         // likewise: an admin, friend or clan member whom a full lobby admits
	Ban      Ban
	Language lang.Language
	Country  string // two letters, or ""

	// In the lobby's league:
	Standing league.Standing
	Games    int           // in all seasons
	LeaveBan time.Duration // the ban that leaving would earn
}

// Question is a command line, who typed it, and what it may refer to.
type Question struct {
	Game   string // key
	Caller command.Caller
	Line   string
	// Players are those present and, in a running game, those who left.
	Players []stats.Player
	At      time.Duration // game time
}

// Result is a finished game.
type Result struct {
	Game stats.Game
	// Replay is the path of a file that lasts until Report returns.
	Replay string
}
