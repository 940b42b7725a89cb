package link

import (
	"time"

	"wisp/stats/league"
	"wisp/stats/phrase"
)

// BanKind says what keeps a player out.
type BanKind uint8

// Kinds of Ban.
const (
	NoBan        BanKind = iota
	StoredBan            // by an admin or a league
	BlocklistBan         // of the address
	LeaverBan            // stands in for the one that is stored when the game ends
)

// Ban is why a player may not join. The zero value keeps nobody out.
type Ban struct {
	Kind BanKind

	// Of a StoredBan:
	ID     int64
	Until  time.Time // zero if for good
	Reason string
}

// Bars tells whether there is a ban.
func (b Ban) Bars() bool { return b.Kind != NoBan }

// Phrase gives the ban for its player to read.
func (b Ban) Phrase() *phrase.Phrase {
	switch {
	case b.Kind == BlocklistBan:
		return phrase.New("The address is on the block list.")
	case b.Kind == LeaverBan:
		return phrase.New("You left a rated game that is still running.")
	case b.Until.IsZero():
		return phrase.New("Ban #%d, for good. Reason: %s", b.ID, league.BanReason(b.Reason))
	}
	return phrase.New("Ban #%d, until %s UTC. Reason: %s", b.ID, b.Until.UTC().Format("2006-01-02 15:04"), league.BanReason(b.Reason))
}
