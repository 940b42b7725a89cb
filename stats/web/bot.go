package web

import (
	"context"
	"time"

	"wisp/stats"
	"wisp/stats/store"
)

// Bot is the running bot. It checks the rights of by as it does in chat. An
// error for the person who asked is a Refusal, or one of the store's.
type Bot interface {
	State() State
	IsAdmin(who stats.Identity) bool
	// ObjectNames gives the names that a map has for its heroes and items, or nil.
	ObjectNames(mapName string) map[string]string

	Host(ctx context.Context, by stats.Identity, order HostOrder) (Hosted, error)
	CloseLobby(ctx context.Context, by stats.Identity, key string) error
	Ban(ctx context.Context, by stats.Identity, order store.BanOrder) (store.Ban, error)
	Unban(ctx context.Context, by stats.Identity, banID int64) error
	Void(ctx context.Context, by stats.Identity, gameID int64, reason string) error
	SetWinner(ctx context.Context, by stats.Identity, gameID int64, team uint8, reason string) error
	Resolve(ctx context.Context, by stats.Identity, reportID int64, note string) error
	Undo(ctx context.Context, by stats.Identity, auditID int64) error
}

// Refusal says why nothing was done, in words for the person who asked.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// State is what the bot is doing now.
type State struct {
	Games    []LiveGame
	Queued   int
	Accounts []RealmAccount
	Hosts    []HostState
}

// LiveGame is a lobby or a running game. It holds nothing that would help a team.
type LiveGame struct {
	Key       string           `json:"-"`
	Name      string           `json:"name"`
	Map       string           `json:"map"`
	League    string           `json:"league"`
	Region    string           `json:"region,omitzero"` // in a cluster
	Private   bool             `json:"private"`
	Owner     stats.Identity   `json:"owner,omitzero"`
	Phase     string           `json:"phase"` // lobby, loading or playing
	Since     time.Time        `json:"since"`
	Players   []stats.Identity `json:"players"`
	Taken     int              `json:"player_count"`
	OpenSlots int              `json:"open_slots"`
}

// InLobby tells whether the game has yet to start.
func (g LiveGame) InLobby() bool { return g.Phase == "lobby" }

// RealmAccount is one of the bot's accounts.
type RealmAccount struct {
	stats.Identity
	Online  bool
	Lobby   string
	Problem string
}

// HostState is one machine of a cluster.
type HostState struct {
	Name         string `json:"name"`
	Region       string `json:"region"`
	Online       bool   `json:"online"`
	Drained      bool   `json:"drained"`
	Games        int    `json:"games"`
	FreeAccounts int    `json:"free_accounts"`
}

// HostOrder asks for a lobby.
type HostOrder struct {
	Name     string           `json:"name"`
	Map      string           `json:"map"`
	Owner    stats.Identity   `json:"owner"`
	Private  bool             `json:"private"`
	Unrated  bool             `json:"unrated"`
	Region   string           `json:"region"`
	Mode     string           `json:"mode"`
	Reserved []stats.Identity `json:"reserved"`
}

// Hosted is what became of a HostOrder: a lobby, or a place in the queue.
type Hosted struct {
	Lobby LiveGame `json:"lobby,omitzero"`
	Place int      `json:"queue_place,omitzero"`
}
