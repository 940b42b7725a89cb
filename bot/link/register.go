package link

import (
	"net/netip"

	"wisp/bot/command"
	"wisp/stats"
)

// Access is who may join and who may command, for hosts to go by while the manager is away.
type Access struct {
	Bans  []Banned
	Staff []Staff
}

// Banned is a name, a range of addresses or both.
type Banned struct {
	Player stats.Identity
	Range  netip.Prefix
	Ban    Ban
}

// Staff is an admin.
type Staff struct {
	stats.Identity
	Role     command.Role
	Reserved bool
}

// Ratings are a league's part of every Profile, for the same purpose.
type Ratings struct {
	League   string
	Newcomer Profile
	Players  []Rated
}

// Rated is a player with a game in the league's present season.
type Rated struct {
	stats.Identity
	Profile Profile
}
