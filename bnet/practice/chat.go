package practice

import (
	"encoding/binary"
	"slices"
	"strings"

	"wisp/bnet/auth"
	"wisp/bnet/bncs"
)

const voidChannel = "The Void"

type channel struct {
	name    string
	members []*client
}

// silent is true of the one channel where nobody is seen or heard.
func (ch *channel) silent() bool { return sameName(ch.name, voidChannel) }

func (ch *channel) tellOthers(from *client, kind bncs.EventKind, text string) {
	if ch.silent() {
		return
	}
	for _, member := range ch.members {
		if member != from {
			member.event(kind, from.name, text)
		}
	}
}

func sameName(a, b string) bool { return auth.Lower(a) == auth.Lower(b) }

func (c *client) event(kind bncs.EventKind, user, text string) {
	c.send(bncs.ChatEvent{Kind: kind, User: user, Text: text})
}

func (c *client) inform(text string) { c.event(bncs.EventInfo, "", text) }
func (c *client) fail(text string)   { c.event(bncs.EventError, "", text) }

// stat is the product, icon and level that a channel list shows.
func (c *client) stat() string {
	return string(binary.LittleEndian.AppendUint32(nil, uint32(c.product))) + " BKBK 0"
}

func (c *client) muted() bool { return c.server.muted[auth.Lower(c.name)] }

func (c *client) joinChannel(p bncs.JoinChannel) {
	if p.Name == "" || len(p.Name) > bncs.MaxChannelName || c.channel != nil && sameName(c.channel.name, p.Name) {
		return
	}
	ch := c.server.channels[auth.Lower(p.Name)]
	if ch == nil {
		ch = &channel{name: p.Name}
		if p.Flags == bncs.JoinExisting && !ch.silent() {
			c.event(bncs.EventChannelMissing, c.name, p.Name)
			return
		}
		c.server.channels[auth.Lower(p.Name)] = ch
	}
	// In this order a game left for a channel is always told, and the next one's end is not.
	c.toldOfEntry, c.toldOfExit = false, false
	c.leaveGame()
	c.leaveChannel()

	c.channel = ch
	ch.members = append(ch.members, c)
	c.event(bncs.EventChannel, c.name, ch.name)
	if !ch.silent() {
		for _, member := range ch.members {
			c.event(bncs.EventUserPresent, member.name, member.stat())
		}
	}
	ch.tellOthers(c, bncs.EventUserJoined, c.stat())
}

func (c *client) leaveChannel() {
	ch := c.channel
	if ch == nil {
		return
	}
	ch.tellOthers(c, bncs.EventUserLeft, "")
	c.channel = nil
	ch.members = slices.DeleteFunc(ch.members, func(member *client) bool { return member == c })
	if len(ch.members) == 0 {
		delete(c.server.channels, auth.Lower(ch.name))
	}
}

func (c *client) chat(text string) {
	switch {
	case len(text) > bncs.MaxChat:
	case strings.HasPrefix(text, "/"):
		c.command(text)
	case c.channel != nil && c.withinQuota(text):
		c.talk(text)
	}
}

func (c *client) talk(text string) {
	switch {
	case c.channel.silent():
	case c.muted():
		c.fail("You can't talk on the channel. Your account has been muted")
	case len(c.channel.members) == 1:
		c.inform("No one hears you.")
	default:
		c.channel.tellOthers(c, bncs.EventTalk, text)
	}
}

func (c *client) whisper(name, text string) {
	if c.muted() && !slices.Contains(c.server.options.MuteAllowed, name) {
		c.fail("Your account has been muted, you can't whisper to other users.")
		return
	}
	a := c.server.account(name)
	if a == nil || a.online == nil {
		c.fail("That user is not logged on.")
		return
	}
	to := a.online
	if to.dnd != "" {
		c.inform(to.name + " is unavailable (" + to.dnd + ")")
		return
	}
	c.event(bncs.EventWhisperSent, to.name, text)
	if to.away != "" {
		c.inform(to.name + " is away (" + to.away + ")")
	}
	to.event(bncs.EventWhisper, c.name, text)
}
