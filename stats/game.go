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
	League    string   // its name; empty if the game is unrated
	Mode      string   // as sent to the map by HCL
	Owner     Identity // empty when autohosted
	Private   bool
	StartedAt time.Time     // when loading began
	Duration  time.Duration // game time
	// Elapsed is the real time from StartedAt to the end, if the host saw that. It orders a league's games.
	Elapsed time.Duration
	// Lobby is the time for which the lobby was open before StartedAt. The league's rules are those of its opening.
	Lobby   time.Duration
	Players []Player // in slot order
	Chat    []ChatLine
	Seed    uint32 // of the slot table; by it a replay of this game is recognised
	DotA    *DotA  // nil unless the map sent DotA records
	W3MMD   *W3MMD // nil unless the map sent W3MMD messages
	Events  []Event
	Vote    *Vote // nil unless a forfeit or remake passed
	// Disputes says why the result cannot be trusted as it stands.
	Disputes []string
}

// Vote is a vote that decided a game.
type Vote struct {
	Kind VoteKind
	Team uint8         // that forfeited
	At   time.Duration // game time
}

// VoteKind says what was voted for.
type VoteKind string

// Vote kinds.
const (
	VoteForfeit VoteKind = "forfeit"
	VoteRemake  VoteKind = "remake"
)

// Disputed tells whether anything speaks against the result.
func (g *Game) Disputed() bool { return len(g.Disputes) > 0 }

// StayRate is the share of the game, from 0 to 1, for which p was present.
func (g *Game) StayRate(p Player) float64 {
	if p.Left == "" || p.LeftAt >= g.Duration {
		return 1
	}
	return float64(p.LeftAt) / float64(g.Duration)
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

// Credited tells whether the game counts for the player's identity. Anybody
// can claim a realm account's name, whereas a LAN name stands for nothing more.
func (p Player) Credited() bool { return !p.Observer && (p.Verified || p.Realm == LAN) }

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
	LeftVoteKicked   LeaveReason = "kicked by vote"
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
