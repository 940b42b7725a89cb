package league

import (
	"slices"
	"strings"

	"wisp/stats/phrase"
)

// The reasons that are told in chat: why a game is drawn, and why one is pending.
const (
	disputed    phrase.Form = "it is disputed: %s"
	notVerified phrase.Form = "%s was not verified"
	faultDraw   phrase.Form = "a desync, a host failure or a mass disconnect broke it"
	fellShort   phrase.Form = "a team fell short too soon"
	leftEarly   phrase.Form = "%s left early"
	leftLoading phrase.Form = "%s left while loading"
	remade      phrase.Form = "the players voted for a remake"
)

// Reason gives the words of Draw or of an Outcome, which are stored in English, for a player to read.
func Reason(why string) *phrase.Phrase {
	return phrase.Read(why, disputed, notVerified, faultDraw, fellShort, leftEarly, leftLoading, remade)
}

var causes = []Cause{ByFault, WhileLoading, AfterResult, AfterBansOff, Early, Resigned, Midgame, TeamShort}

// BanReason gives a ban's stored reason for a player to read. Only that of a leaver's ban is translated.
func BanReason(reason string) *phrase.Phrase {
	if cause, ok := strings.CutPrefix(reason, "left "); ok && slices.Contains(causes, Cause(cause)) {
		return phrase.New("left %s", phrase.Read(cause, phrase.Form(cause)))
	}
	return phrase.New("%s", reason)
}
