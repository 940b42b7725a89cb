// Package link is the contract between the manager, which owns the database
// and the channel, and a host, which runs games. Everything that crosses it is
// plain data.
package link

import (
	"context"
	"errors"
	"net/netip"
	"time"

	"wisp/bot/command"
	"wisp/stats"
	"wisp/w3gs"
)

// Host is what the manager asks of a host.
type Host interface {
	// Open returns once the lobby is listed.
	Open(ctx context.Context, req Request) (Status, error)
	// Unhost closes a lobby that has not started.
	Unhost(ctx context.Context, key string) error
}

// Manager is what a host asks of the manager. No game waits for an answer.
type Manager interface {
	// Lookup says what is known of a joining player.
	Lookup(ctx context.Context, who stats.Identity, from netip.Addr) (Profile, error)
	// Ask answers a command that was typed in a lobby or game and that the game does not know.
	Ask(ctx context.Context, q Question) ([]string, error)
	// Changed gives a game's latest state. It must not block. Calls for one game
	// come in order, and the last has the phase Over.
	Changed(s Status)
	// Report stores a result. The host repeats it until it succeeds.
	Report(ctx context.Context, r Result) error
}

// Why a host cannot do as asked.
var (
	ErrBusy      = errors.New("every hosting account has a lobby open")
	ErrFull      = errors.New("the host runs as many games as it may")
	ErrNameTaken = errors.New("another game has that name")
	ErrOffline   = errors.New("no hosting account is logged on")
	ErrClosing   = errors.New("the host is shutting down")
	ErrNoLobby   = errors.New("that lobby has started or closed")
)

// Request asks for a lobby. It is listed on every realm of its version that has
// a free account and, if public, on the LAN.
type Request struct {
	Name    string
	Map     string // name in the catalog
	Version w3gs.Version
	Private bool
	// Owner's realm must list the lobby, or it is not opened. Without an owner any one place will do.
	Owner stats.Identity
	// StartAt makes the lobby start by itself with this many players, or when it is full.
	StartAt int
}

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
	Key       string // unique for ever; becomes the result's key
	Number    int    // short, and unique among the host's live games
	Name      string
	Map       string
	Private   bool
	Owner     stats.Identity
	Phase     Phase
	Players   []stats.Identity
	OpenSlots int
	Since     time.Time // when the phase began
}

// Profile is what a lobby needs to know of a joiner.
type Profile struct {
	Role command.Role // counts only once the player is verified
}

// Question is a command line and who typed it.
type Question struct {
	Game   string // key
	Caller command.Caller
	Line   string
}

// Result is a finished game.
type Result struct {
	Game stats.Game
	// Replay is the path of a file that lasts until Report returns.
	Replay string
}
