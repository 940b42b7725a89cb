package stats

import (
	"net/netip"
	"time"
)

// Game is all that is known of a finished game.
type Game struct {
	ID        int64  // given by the store; what users see
	Key       string // given by the host; a result is stored once per key
	Name      string
	Map       string // name in the catalog
	MapPath   string // as clients know it
	Version   string
	Owner     Identity // empty when autohosted
	Private   bool
	StartedAt time.Time     // when loading began
	Duration  time.Duration // game time
	Players   []Player      // in slot order
	Chat      []ChatLine
	// Disputes says why the result cannot be trusted as it stands.
	Disputes []string
}

// Player is one person's part in a game.
type Player struct {
	Identity
	PID      uint8 // id within the game
	Color    uint8
	Team     uint8
	Observer bool
	Verified bool
	Address  netip.Addr
	LoadTime time.Duration
	LeftAt   time.Duration // game time
	Left     LeaveReason
}

// LeaveReason says why a player's part ended.
type LeaveReason string

// Leave reasons.
const (
	LeftQuit         LeaveReason = "quit"
	LeftDisconnected LeaveReason = "disconnected"
	LeftTimedOut     LeaveReason = "timed out"
	LeftLagged       LeaveReason = "lagged out"
	LeftDesynced     LeaveReason = "desynced"
	LeftKicked       LeaveReason = "kicked"
	LeftMalformed    LeaveReason = "broke the protocol"
	LeftWithHost     LeaveReason = "host ended the game"
)

// ChatScope says who a line was for.
type ChatScope string

// Chat scopes.
const (
	ChatLobby     ChatScope = "lobby"
	ChatAll       ChatScope = "all"
	ChatAllies    ChatScope = "allies"
	ChatObservers ChatScope = "observers"
	ChatPrivate   ChatScope = "private"
)

// ChatLine is one thing that a player said.
type ChatLine struct {
	At    time.Duration // game time; 0 in the lobby
	Name  string
	Scope ChatScope
	Text  string
}
