package manager

import (
	"strings"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats"
)

var (
	gameName     = []command.Arg{command.Text("name")}
	ownerAndName = []command.Arg{command.Word("owner"), command.Text("name")}
)

var hostingRows = []row{{
	Name: "map", Aliases: []string{"load"}, Args: []command.Arg{command.Text("name").Optional()}, Where: command.OnRealm,
	Summary: "Choose your map by part of its name, or see your choice.", Example: "map 6.59",
	Run: request.chooseMap,
}, {
	Name: "pub", Aliases: []string{"gopub"}, Args: gameName, Where: command.OnRealm,
	Summary: "Host a public game on your map: rated if a league owns the map, but never as .pub.", Example: "pub dota apem",
	Run: hosts(Wish{}, request.currentMap),
}, {
	Name: "priv", Aliases: []string{"gopriv"}, Args: gameName, Where: command.Whisper,
	Summary: "Host a game that is joined by its name only.", Example: "priv clan war",
	Run: hosts(Wish{Private: true}, request.currentMap),
}, {
	Name: "privobs", Aliases: []string{"goprivobs"}, Args: gameName, Where: command.Whisper,
	Summary: "Host a private game with observer slots.", Example: "privobs final",
	Run: hosts(Wish{Private: true, Observers: true}, request.currentMap),
}, {
	Name: "dota", Args: gameName, Where: command.OnRealm,
	Summary: "Host a public, unrated game of DotA.", Example: "dota for fun",
	Run: hosts(Wish{Unrated: true}, request.dotaMap),
}, {
	Name: "dotaobs", Args: gameName, Where: command.OnRealm,
	Summary: "Host a public, unrated game of DotA with observer slots.", Example: "dotaobs come and watch",
	Run: hosts(Wish{Unrated: true, Observers: true}, request.dotaMap),
}, {
	Name: "host", Args: []command.Arg{command.Text("map, name")}, Where: command.OnRealm,
	Summary: "Choose a map and host it in one step.", Example: "host 6.59, dota apem",
	Run: request.chooseAndHost,
}, {
	Name: "pubby", Args: ownerAndName, Role: command.Admin, Where: command.OnRealm,
	Summary: "Host a public game on your map for another owner.", Example: "pubby grubby dota apem",
	Run: audited(hosts(Wish{}, request.currentMap)),
}, {
	Name: "privby", Args: ownerAndName, Role: command.Admin, Where: command.Whisper,
	Summary: "Host a private game on your map for another owner.", Example: "privby grubby clan war",
	Run: audited(hosts(Wish{Private: true}, request.currentMap)),
}, {
	Name: "unhost", Args: []command.Arg{command.Text("game").Optional()}, Where: command.OnRealm,
	Summary: "Close your lobby. Admins may name any lobby, or give its number.", Example: "unhost",
	Run: request.unhost,
}, {
	Name: "unqueue", Args: []command.Arg{optionalPlayer}, Where: command.OnRealm,
	Summary: "Give up your place in the queue. Admins may name a player.", Example: "unqueue",
	Run: request.unqueue,
}}

// hosts gives the command that hosts a kind of game.
func hosts(kind Wish, mapOf func(request, stats.Identity) (string, error)) func(request, *command.Call) error {
	return func(r request, c *command.Call) (err error) {
		wish := kind
		wish.Name = c.Text("name")
		if c.Has("owner") {
			wish.Owner = r.named(c, c.Text("owner"))
		}
		if wish.Map, err = mapOf(r, c.Identity); err != nil {
			return err
		}
		return r.host(c, wish)
	}
}

func (r request) chooseAndHost(c *command.Call) error {
	query, name, _ := strings.Cut(c.Text("map, name"), ",")
	if query, name = strings.TrimSpace(query), strings.TrimSpace(name); query == "" || name == "" {
		return command.Refuse("Put a comma between map and name, as in !host dota, my game")
	}
	if err := r.choose(c.Identity, query); err != nil {
		return err
	}
	return r.host(c, Wish{Name: name, Map: r.user.chosenMap})
}

func (r request) host(c *command.Call, wish Wish) error {
	wish.Unrated, wish.Region = wish.Unrated || c.Trigger == '.', r.region
	hosted, err := r.Host(r.ctx, c.Identity, wish)
	if err == nil {
		hosted.announce(c.Reply)
	}
	return err
}

func (h Hosted) announce(say func(format string, args ...any)) {
	switch {
	case h.Place > 0:
		say("You are number %d in the queue. Stay in the channel.", h.Place)
	case h.Lobby.League != "":
		say(`Hosted "%s", rated. Join it now.`, h.Lobby.Name)
	default:
		say(`Hosted "%s". Join it now.`, h.Lobby.Name)
	}
}

func (r request) unhost(c *command.Call) error {
	lobby, found := r.games.lobbyOf(c.Identity)
	if c.Has("game") {
		if lobby, found = r.closableLobby(c.Identity, c.Text("game")); !found {
			return command.Refuse("No lobby that you may close has that name.")
		}
	}
	if !found && r.withdraw(c.Identity) {
		c.Reply("You have left the queue.")
		return nil
	} else if !found {
		return command.Refuse("You have no open lobby.")
	}
	err := r.Unhost(r.ctx, c.Identity, lobby.Key)
	if err == nil {
		c.Reply(`Closed "%s".`, lobby.Name)
	}
	return err
}

// closableLobby goes by name, or else by number. To others a foreign lobby
// looks absent, so that private names cannot be guessed here.
func (r request) closableLobby(by stats.Identity, typed string) (found link.Status, ok bool) {
	for _, lobby := range r.lobbies() {
		switch {
		case !r.isOwnerOrAdmin(by, lobby):
		case stats.Fold(lobby.Name) == stats.Fold(typed):
			return lobby, true
		case hasNumber(lobby, typed):
			found, ok = lobby, true
		}
	}
	return found, ok
}

func (r request) unqueue(c *command.Call) error {
	who := r.subject(c)
	if !who.Is(c.Identity) {
		if err := r.mayActOn(c.Identity, who); err != nil {
			return err
		}
	}
	if !r.withdraw(who) {
		return command.Refuse("There is no place for %s in the queue.", who.Name)
	}
	if who.Is(c.Identity) {
		c.Reply("You have left the queue.")
		return nil
	}
	c.Reply("Took %s out of the queue.", who.Name)
	r.tell(who, "An admin took you out of the queue.")
	r.audit(r.ctx, c.Identity, "unqueue", who.Name, "")
	return nil
}
