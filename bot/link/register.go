package link

import (
	"net/netip"
	"time"

	"wisp/bot/command"
	"wisp/stats"
)

// Access is who may join and who may command, for hosts to go by while the manager is away.
type Access struct {
	Bans  []Ban
	Staff []Staff
}

// Ban keeps out a name, a range of addresses or both.
type Ban struct {
	Player stats.Identity
	Range  netip.Prefix
	Until  time.Time // zero if for ever
	Why    string    // as in Profile.Ban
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
