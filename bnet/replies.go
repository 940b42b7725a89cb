package bnet

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"wisp/bnet/bncs"
)

// Patterns are regular expressions for a realm's sentences. Each must match a
// whole line. One that is left empty matches what a stock PvPGN says.
type Patterns struct {
	Game    string `toml:"game"`    // /where for a user in a game; groups user and place
	Channel string `toml:"channel"` // /where for a user in a channel; groups user and place
	Online  string `toml:"online"`  // /where for a user in neither; group user
	Offline string `toml:"offline"` // /where for a user who is logged off
	Unknown string `toml:"unknown"` // /where for a name that no account has
	Notice  string `toml:"notice"`  // a watch notice; group user, and place if a game was entered
	Flood   string `toml:"flood"`   // the error for a line that the quota dropped
}

// Nothing in a reply is escaped, so the fixed words must run up to the first
// quote. English, German and Spanish are the languages that PvPGN has them in.
const (
	user   = `(?P<user>\S+) `
	quoted = ` "(?P<place>.*)"`

	inEnglish = user + `is using [^"]+ and is currently in `
	inGerman  = user + `ist nutzt [^"]+ und ist ist momentan im `
	inSpanish = user + `está usando [^"]+ y está actualmente dentro `

	stockGame = inEnglish + `(?:private)? ?game` + quoted + `\.|` + inGerman + `(?:privat)? Spiel` + quoted + `|` +
		inSpanish + `de (?:privado)? juego` + quoted + `\.`
	stockChannel = inEnglish + `channel` + quoted + `\.|` + inGerman + `Kanal` + quoted + `|` + inSpanish + `del canal` + quoted + `\.`
	stockOnline  = user + `(?:is using|ist nutzt|está usando) [^"]+`
	stockOffline = `(?:User was last seen on ?|Nutzer zuletzt gesehen am|Usuario última vez visto el): .*|User is offline\.?`
	stockUnknown = `Unknown user\.|Unbekannter Nutzer\.|Usuario desconocido\.`
	stockNotice  = `(?:Watched user|Your friend) ` + user + `has (?:entered a [^"]+ game named` + quoted + `\.|(?:entered|left) .*)`
	stockFlood   = `Your (?:message|line length) quota has been exceeded!`
)

// Place is the kind of a Location.
type Place int

// Places.
const (
	InGame Place = iota + 1
	InChannel
	Online // in neither
	Offline
	NoAccount
)

// Location is where the realm says that a user is.
type Location struct {
	Place Place
	Name  string // of the game or channel
}

// String completes the sentence "the account is ...". It keeps a game's name
// to itself, since that is all it takes to join a private one.
func (l Location) String() string {
	switch l.Place {
	case InGame:
		return "in another game"
	case InChannel:
		return fmt.Sprintf("in channel %q", l.Name)
	case Online:
		return "online but in no game"
	case Offline:
		return "offline"
	default:
		return "unknown to the realm"
	}
}

// Notice is a realm's report on a watched user or a friend.
type Notice struct {
	User string
	Game string // the game entered, or empty for any other news
}

// Replies reads a realm's sentences.
type Replies struct {
	game, channel, online, offline, unknown, notice, flood *regexp.Regexp
}

// Compile checks the patterns and readies them.
func (p Patterns) Compile() (*Replies, error) {
	var errs []error
	compile := func(key, custom, stock string, groups ...string) *regexp.Regexp {
		re, err := regexp.Compile(`^(?s:` + cmp.Or(custom, stock) + `)$`)
		if err != nil {
			errs = append(errs, fmt.Errorf("pattern %s: %w", key, err))
			return nil
		}
		for _, group := range groups {
			if !slices.Contains(re.SubexpNames(), group) {
				errs = append(errs, fmt.Errorf("pattern %s needs a group (?P<%s>...)", key, group))
			}
		}
		return re
	}
	replies := &Replies{
		game:    compile("game", p.Game, stockGame, "user", "place"),
		channel: compile("channel", p.Channel, stockChannel, "user", "place"),
		online:  compile("online", p.Online, stockOnline, "user"),
		offline: compile("offline", p.Offline, stockOffline),
		unknown: compile("unknown", p.Unknown, stockUnknown),
		notice:  compile("notice", p.Notice, stockNotice, "user", "place"),
		flood:   compile("flood", p.Flood, stockFlood),
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	return replies, nil
}

// match gives the groups user and place, from whichever alternative matched.
func match(re *regexp.Regexp, text string) (user, place string, ok bool) {
	groups := re.FindStringSubmatch(text)
	for i, group := range groups {
		switch re.SubexpNames()[i] {
		case "user":
			user = cmp.Or(user, group)
		case "place":
			place = cmp.Or(place, group)
		}
	}
	return user, place, groups != nil
}

// Where reads the answer to "/where asked". It is false if the answer does not say.
func (r *Replies) Where(asked string, answer []bncs.ChatEvent) (Location, bool) {
	sentences := []struct {
		place Place
		re    *regexp.Regexp
	}{{InGame, r.game}, {InChannel, r.channel}, {Online, r.online}, {Offline, r.offline}, {NoAccount, r.unknown}}
	for _, event := range answer {
		for _, s := range sentences {
			if event.Kind != bncs.EventInfo && (event.Kind != bncs.EventError || s.place < Offline) {
				continue
			}
			// The last two sentences name nobody.
			if user, name, ok := match(s.re, event.Text); ok && (s.place >= Offline || SameName(user, asked)) {
				return Location{s.place, name}, true
			}
		}
	}
	return Location{}, false
}

// Flooded tells whether the answer to a line says that the quota dropped it.
func (r *Replies) Flooded(answer []bncs.ChatEvent) bool {
	return slices.ContainsFunc(answer, func(e bncs.ChatEvent) bool { return e.Kind == bncs.EventError && r.flood.MatchString(e.Text) })
}

// Notice reads a whisper as a watch notice. Anyone can whisper such a text: see Notice.SentBy.
func (r *Replies) Notice(whisper string) (Notice, bool) {
	user, game, ok := match(r.notice, whisper)
	return Notice{user, game}, ok
}

// SentBy tells whether the notice can be believed of this sender: the user
// it is about, or the realm.
func (n Notice) SentBy(sender, realmName string) bool {
	return SameName(sender, n.User) || IsRealm(sender, realmName)
}
