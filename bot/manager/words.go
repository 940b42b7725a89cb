package manager

import (
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"wisp/bot/command"
	"wisp/bot/lang"
	"wisp/stats"
	"wisp/stats/phrase"
	"wisp/stats/store"
)

const day = 24 * time.Hour

// optionalPlayer is the argument that subject reads.
var optionalPlayer = command.Word("player").Optional()

// subject is the caller, unless the argument "player" names somebody else.
func (r request) subject(c *command.Call) stats.Identity {
	if !c.Has("player") {
		return c.Identity
	}
	return r.named(c, c.Text("player"))
}

// named is the player of the caller's game whom typed names wholly or alone in
// part, or else that account: name@realm, or a name on the caller's realm.
func (r request) named(c *command.Call, typed string) stats.Identity {
	if p, ok := r.present(typed); ok {
		return p.Identity
	}
	s := r.settings.Load()
	if at := strings.LastIndexByte(typed, '@'); at > 0 {
		if options, ok := s.realm(typed[at+1:]); ok {
			return stats.Identity{Realm: options.Name, Name: typed[:at]}
		} else if stats.Fold(typed[at+1:]) == stats.LAN {
			return stats.Identity{Realm: stats.LAN, Name: typed[:at]}
		}
	}
	return stats.Identity{Realm: s.homeOf(c.Identity), Name: typed}
}

// checkRealmOf keeps a slip in name@realm from being stored as a name on the caller's realm.
func (r request) checkRealmOf(c *command.Call) error {
	typed := c.Text("player")
	_, here := r.present(typed)
	if at := strings.LastIndexByte(typed, '@'); at > 0 && !here && r.subject(c).Name == typed {
		return command.Refuse("There is no realm %s.", typed[at+1:])
	}
	return nil
}

func (r request) present(typed string) (stats.Player, bool) {
	var partly []stats.Player
	for _, p := range r.asked.Players {
		if name := stats.Fold(p.Name); name == stats.Fold(typed) {
			return p, true
		} else if strings.Contains(name, stats.Fold(typed)) {
			partly = append(partly, p)
		}
	}
	if len(partly) != 1 {
		return stats.Player{}, false
	}
	return partly[0], true
}

// someOf lists as many names as fit in about so many bytes.
func someOf(names []string, room int) *phrase.Phrase {
	if len(names) == 0 {
		return phrase.New("-")
	}
	list := names[0]
	for i, name := range names[1:] {
		if len(list)+len(name) > room {
			return phrase.New("%s and %d more", list, len(names)-1-i)
		}
		list += ", " + name
	}
	return phrase.New("%s", list)
}

// Room for someOf.
const (
	halfALine = 70
	twoLines  = 240
)

func each[T any](items []T, word func(T) string) []string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = word(item)
	}
	return words
}

// brief gives a length of time in its two largest units, and at least "1m".
func brief(d time.Duration) *phrase.Phrase {
	d = max(d.Round(time.Minute), time.Minute)
	days, hours, minutes := d/day, d%day/time.Hour, d%time.Hour/time.Minute
	switch {
	case days > 0 && hours > 0:
		return phrase.New("%dd %dh", days, hours)
	case days > 0:
		return phrase.New("%dd", days)
	case hours > 0 && minutes > 0:
		return phrase.New("%dh %dm", hours, minutes)
	case hours > 0:
		return phrase.New("%dh", hours)
	}
	return phrase.New("%dm", minutes)
}

func minutesSince(t time.Time) int { return int(time.Since(t).Minutes()) }

// asSentence refuses in the words of an error.
func asSentence(err error) error { return command.Refuse("%s", lang.Sentence{Of: err}) }

// worded makes a refusal of the database's one for the caller.
func worded(err error) error {
	if refusal, ok := errors.AsType[store.Refusal](err); ok {
		return asSentence(refusal)
	}
	return err
}

// joinWords leaves out those that are empty.
func joinWords(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

// entryID is the id of something that is stored.
func entryID(name string) command.Arg { return command.Number(name, 1, math.MaxInt32) }
