package manager

import (
	"errors"
	"strings"

	"wisp/bnet"
	"wisp/bot/command"
	"wisp/bot/realm"
)

var (
	aUser         = []command.Arg{command.Word("user")}
	userAndReason = []command.Arg{command.Word("user"), command.Text("reason").Optional()}
	aText         = []command.Arg{command.Text("text")}
)

// channelRows act as the chat account, so most need it to be an operator of the channel.
var channelRows = []row{{
	Name: "say", Args: aText, Role: command.Root, Where: command.Anywhere,
	Summary: "Speak as the bot, or run a slash command as it.", Example: "say hello",
	Run: audited(request.say),
}, {
	Name: "w", Args: []command.Arg{command.Word("user"), command.Text("text")}, Role: command.Root, Where: command.Anywhere,
	Summary: "Whisper as the bot.", Example: "w grubby hello",
	Run: audited(request.whisper),
}, {
	Name: "channel", Args: []command.Arg{command.Text("name")}, Role: command.Root, Where: command.OnRealm,
	Summary: "Move the bot to another channel.", Example: "channel League",
	Run: audited(request.move),
}, {
	Name: "announce", Args: aText, Role: command.Root, Where: command.OnRealm,
	Summary: "Announce to the whole realm, if it lets the bot.", Example: "announce finals at nine",
	Run: slash("/announce", "text"),
}, {
	Name: "ann", Args: aText, Role: command.Root, Where: command.Anywhere,
	Summary: "Announce to the whole realm, also from a lobby or game.", Example: "ann finals at nine",
	Run: slash("/announce", "text"),
}, {
	Name: "cban", Args: userAndReason, Role: command.Admin, Where: command.OnRealm,
	Summary: "Ban a user from the channel.", Example: "cban grubby spam",
	Run: signedSlash("/ban"),
}, {
	Name: "cunban", Args: aUser, Role: command.Admin, Where: command.OnRealm,
	Summary: "Lift a ban from the channel.", Example: "cunban grubby",
	Run: slash("/unban", "user"),
}, {
	Name: "ckick", Aliases: []string{"kick"}, Args: userAndReason, Role: command.Admin, Where: command.OnRealm,
	Summary: "Kick a user from the channel.", Example: "ckick grubby spam",
	Run: signedSlash("/kick"),
}, {
	Name: "moderate", Role: command.Admin, Where: command.OnRealm,
	Summary: "Turn the channel's moderation on or off.", Example: "moderate",
	Run: slash("/moderate", ""),
}, {
	Name: "topic", Args: aText, Role: command.Admin, Where: command.OnRealm,
	Summary: "Set the channel's topic.", Example: "topic finals at nine",
	Run: slash("/topic", "text"),
}, {
	Name: "voice", Args: aUser, Role: command.Root, Where: command.OnRealm,
	Summary: "Let a user speak in the moderated channel for now.", Example: "voice grubby",
	Run: slash("/voice", "user"),
}, {
	Name: "vop", Args: aUser, Role: command.Root, Where: command.OnRealm,
	Summary: "Let a user speak in the moderated channel for good.", Example: "vop grubby",
	Run: slash("/vop", "user"),
}, {
	Name: "devoice", Args: aUser, Role: command.Root, Where: command.OnRealm,
	Summary: "Take a user's voice away.", Example: "devoice grubby",
	Run: slash("/devoice", "user"),
}, {
	Name: "voiceme", Role: command.Admin, Where: command.OnRealm, Summary: "Give yourself voice for now.", Example: "voiceme",
	Run: slashOnSelf("/voice"),
}, {
	Name: "vopme", Role: command.Admin, Where: command.OnRealm, Summary: "Give yourself voice for good.", Example: "vopme",
	Run: slashOnSelf("/vop"),
}, {
	Name: "devoiceme", Role: command.Admin, Where: command.OnRealm, Summary: "Give up your voice.", Example: "devoiceme",
	Run: slashOnSelf("/devoice"),
}, {
	Name: "getfriends", Aliases: []string{"getclan"}, Role: command.Admin, Where: command.OnRealm,
	Summary: "Fetch anew the bot's friends and clan, who get reserved slots.", Example: "getfriends",
	Run: request.refreshFriends,
}}

func slash(verb, arg string) func(request, *command.Call) error {
	return audited(func(r request, c *command.Call) error { return r.sendSlash(c, verb, c.Text(arg)) })
}

func slashOnSelf(verb string) func(request, *command.Call) error {
	return audited(func(r request, c *command.Call) error { return r.sendSlash(c, verb, c.Name) })
}

// signedSlash names the admin in the reason, since the realm will name the bot.
func signedSlash(verb string) func(request, *command.Call) error {
	return audited(func(r request, c *command.Call) error {
		return r.sendSlash(c, verb, c.Text("user"), "["+c.Name+"]", c.Text("reason"))
	})
}

func (r request) ownRealm(c *command.Call) (Realm, error) {
	if chat := r.realm(r.settings.Load().homeOf(c.Identity)); chat != nil {
		return chat, nil
	}
	return nil, command.Refuse("The bot is on no realm.")
}

// realmsInReach is the caller's realm, or every realm from a lobby, a game or the terminal.
func (r request) realmsInReach(c *command.Call) ([]Realm, error) {
	chat, err := r.ownRealm(c)
	if c.Place&command.OnRealm == 0 || c.Realm == "" {
		return r.cfg.Realms, err
	}
	return []Realm{chat}, err
}

func (r request) sendSlash(c *command.Call, words ...string) error {
	chat, err := r.ownRealm(c)
	if err != nil {
		return err
	}
	answer, err := chat.Command(r.ctx, strings.TrimSpace(strings.Join(words, " ")))
	if err != nil {
		return explainRealm(err)
	}
	if len(answer) == 0 {
		c.Reply("Done.")
	}
	for _, line := range answer[:min(len(answer), mostListed)] {
		c.Reply("Realm: %s", line)
	}
	return nil
}

func explainRealm(err error) error {
	switch {
	case errors.Is(err, realm.ErrOffline):
		return command.Refuse("The chat account is not logged on.")
	case errors.Is(err, realm.ErrTooLong):
		return command.Refuse("That is longer than the realm allows.")
	case errors.Is(err, realm.ErrBacklog):
		return command.Refuse("The bot is overloaded. Try again shortly.")
	}
	return err
}

func (r request) say(c *command.Call) error {
	if strings.HasPrefix(c.Rest, "/") {
		if r.fromGame() && r.cfg.Cluster != nil { // or a host could change the chat account's password
			return command.Refuse("In a cluster, whisper slash commands to the bot.")
		}
		return r.sendSlash(c, c.Rest)
	}
	realms, err := r.realmsInReach(c)
	if err != nil {
		return err
	}
	for _, chat := range realms {
		chat.Say(c.Rest)
	}
	if c.Place != command.Channel {
		c.Reply("Done.")
	}
	return nil
}

func (r request) whisper(c *command.Call) error {
	realms, err := r.realmsInReach(c)
	if err != nil {
		return err
	} else if !bnet.IsAccountName(c.Text("user")) {
		return command.Refuse("No account can have that name.")
	}
	for _, chat := range realms {
		chat.Whisper(c.Text("user"), c.Text("text"))
	}
	c.Reply("Done.")
	return nil
}

func (r request) move(c *command.Call) error {
	chat, err := r.ownRealm(c)
	if err == nil {
		err = chat.Move(c.Rest)
	}
	if err == nil {
		c.Reply("Moving to %s.", c.Rest)
	}
	return explainRealm(err)
}

func (r request) refreshFriends(c *command.Call) error {
	chat, err := r.ownRealm(c)
	if err != nil {
		return err
	}
	friends, clan, err := chat.RefreshFriends(r.ctx)
	if err != nil {
		return explainRealm(err)
	}
	c.Reply("Friends %d, clan members %d.", friends, clan)
	r.stale.raise()
	return nil
}
