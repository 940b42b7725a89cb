package link

import (
	"errors"

	"wisp/stats"
	"wisp/w3gs"
)

// ErrUnreachable means that the other end of a link between machines gave no answer.
var ErrUnreachable = errors.New("the other machine does not answer")

// Load is what a host announces of the room that it has.
type Load struct {
	MaxGames int
	Closing  bool // it opens no more lobbies
	LAN      bool
	Pools    []Pool
}

// Pool is a host's accounts on one realm.
type Pool struct {
	Realm   string
	Version w3gs.Version
	Online  int
	Free    int // online and without a lobby
}

// Proof is a spoof-check whisper that reached the manager's chat account.
type Proof struct {
	From stats.Identity
	Code string // empty for a bare "sc"
}

// Cluster is what the manager and the site know of several hosts, beyond Host.
type Cluster interface {
	// Regions gives the default region first.
	Regions() []string
	Hosts() []HostState
	// Drain keeps new lobbies from a host, or lets them in again.
	Drain(host string, drained bool) error
}

// ErrNoHost means that a cluster has no host of that name.
var ErrNoHost = errors.New("no host has that name")

// HostState is a host as seen from outside.
type HostState struct {
	Name, Region    string
	Up, Drained     bool
	Games, MaxGames int // lobbies included
	FreeAccounts    int
}
