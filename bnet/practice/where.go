package practice

import (
	"fmt"
	"slices"
	"time"

	"wisp/w3gs"
)

// language holds the replies to /where, word for word as PvPGN sends them.
type language struct {
	tag, name, country string

	inGame    string // name, product, private or nothing, game
	private   string
	inChannel string // name, product, channel
	nowhere   string // name, product
	lastSeen  string // time
	unknown   string
}

var languages = []*language{{
	tag: "enUS", name: "English", country: "USA",
	inGame:    `%s is using %s and is currently in %s game "%s".`,
	private:   "private",
	inChannel: `%s is using %s and is currently in channel "%s".`,
	nowhere:   "%s is using %s.",
	lastSeen:  "User was last seen on: %s",
	unknown:   "Unknown user.",
}, {
	tag: "deDE", name: "German", country: "DEU",
	inGame:    `%s ist nutzt %s und ist ist momentan im %s Spiel "%s"`,
	private:   "privat",
	inChannel: `%s ist nutzt %s und ist ist momentan im Kanal "%s"`,
	nowhere:   "%s ist nutzt %s.",
	lastSeen:  "Nutzer zuletzt gesehen am: %s",
	unknown:   "Unbekannter Nutzer.",
}, {
	tag: "esES", name: "Spanish", country: "ESP",
	inGame:    `%s está usando %s y está actualmente dentro de %s juego "%s".`,
	private:   "privado",
	inChannel: `%s está usando %s y está actualmente dentro del canal "%s".`,
	nowhere:   "%s está usando %s.",
	lastSeen:  "Usuario última vez visto el: %s",
	unknown:   "Usuario desconocido.",
}}

// aboutSelf is for users who ask where they are themselves.
var aboutSelf = &language{
	inGame:    `%s are using %s and are currently in %s game "%s".`,
	private:   "private",
	inChannel: `%s are using %s and are currently in channel "%s".`,
	nowhere:   "%s are using %s.",
}

// language is the account's choice, else that of the client's country, else English.
func (c *client) language() *language {
	if c.account.language != nil {
		return c.account.language
	}
	return languages[max(0, slices.IndexFunc(languages, func(l *language) bool { return l.country == c.country }))]
}

// setLanguage answers with an error event even when it succeeds, as PvPGN does.
func (c *client) setLanguage(tag string) {
	i := slices.IndexFunc(languages, func(l *language) bool { return sameName(l.tag, tag) })
	if i < 0 {
		c.fail("Bad language code.")
		return
	}
	l := languages[i]
	c.account.language = l
	c.fail(fmt.Sprintf("Set your language to %s (%s)", l.tag, l.name))
}

func (c *client) productTitle() string {
	if c.product == w3gs.ReignOfChaos {
		return "Warcraft III"
	}
	return "Warcraft III Frozen Throne"
}

func (c *client) where(name string) {
	l, a := c.language(), c.server.account(name)
	switch {
	case a == nil:
		c.fail(l.unknown)
	case a.online == nil:
		seen := time.Unix(max(0, a.lastLogon.Unix()), 0).UTC()
		c.inform(fmt.Sprintf(l.lastSeen, seen.Format("Mon Jan 02 15:04:05")))
	case a.online == c:
		c.describe(c, aboutSelf, "You")
	default:
		c.describe(a.online, l, a.online.name)
	}
}

func (c *client) describe(user *client, l *language, subject string) {
	switch title := user.productTitle(); {
	case user.game != nil && user.game.private:
		c.inform(fmt.Sprintf(l.inGame, subject, title, l.private, user.game.name))
	case user.game != nil:
		c.inform(fmt.Sprintf(l.inGame, subject, title, "", user.game.name))
	case user.channel != nil:
		c.inform(fmt.Sprintf(l.inChannel, subject, title, user.channel.name))
	default:
		c.inform(fmt.Sprintf(l.nowhere, subject, title))
	}
	switch {
	case user.dnd != "":
		c.inform(subject + " is refusing messages (" + user.dnd + ")")
	case user.away != "":
		c.inform(subject + " away (" + user.away + ")")
	}
}
