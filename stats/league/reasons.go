package league

import (
	"cmp"

	"wisp/stats/phrase"
)

// Why a game is drawn, whoever is to blame.
var (
	faultDraw = phrase.New("a desync, a host failure or a mass disconnect broke it")
	fellShort = phrase.New("a team fell short too soon")
	remade    = phrase.New("the players voted for a remake")
)

// BanReason is the reason that is stored with a ban for such a leave.
func (c Cause) BanReason() string { return "left " + string(c) }

// BanReason gives a ban's stored reason for a player to read. Only that of a leaver's ban is translated.
func BanReason(stored string) *phrase.Phrase {
	for _, c := range []Cause{ByFault, WhileLoading, AfterResult, AfterBansOff, Early, Resigned, Midgame, TeamShort} {
		if stored == c.BanReason() {
			return phrase.New("left %s", phrase.New(string(c), nil...))
		}
	}
	return phrase.New("%s", cmp.Or(stored, "-"))
}
