package game

import (
	"errors"
	"strings"
	"time"
	"unicode"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats/phrase"
	"wisp/w3gs"
)

// rehosting is the state of listing a lobby anew.
type rehosting struct {
	baseName   string        // the last that somebody chose
	numbered   int           // rehosts under it
	rehostDue  time.Duration // the earliest for the next; Never while one is under way
	rehostMute bool
}

const rehostInterval = 5 * time.Second

var rehostCommands = []spec{
	{
		Name: "pub", Aliases: []string{"gopub"}, Args: args{command.Text("name").Optional()},
		Role: command.Owner, Where: command.Lobby, Example: "pub dota ap +3",
		Summary: "List this lobby anew, in public. With no name, a number is added to the present one.",
		Run:     func(g *Game, c *command.Call) error { return g.rehost(c, false) },
	},
	{
		Name: "priv", Aliases: []string{"gopriv"}, Args: args{command.Text("name").Optional()},
		Role: command.Owner, Where: command.Lobby, Example: "priv friends only",
		Summary: "As !pub, but only those who know the name can join.",
		Run:     func(g *Game, c *command.Call) error { return g.rehost(c, true) },
	},
	{
		Name: "refresh", Args: args{switchArg},
		Role: command.Owner, Where: command.Lobby, Example: "refresh off", Run: (*Game).refreshCommand,
		Summary: "Show the line about each new listing to everyone, or only to the owner.",
	},
}

func (g *Game) rehost(c *command.Call, private bool) error {
	r, name := &g.lobby.rehosting, c.Text("name")
	switch err := g.mayRearrange(); {
	case err != nil:
		return err
	case private && g.setup.LANOnly:
		return command.Refuse("A LAN game cannot be private: nobody could find it.")
	case len(name) > w3gs.MaxGameName || strings.ContainsFunc(name, unicode.IsControl):
		return command.Refuse("A game's name is plain text of at most %d bytes.", w3gs.MaxGameName)
	case g.now < r.rehostDue:
		return command.Refuse("The lobby has only just been listed. Try again in a few seconds.")
	case name == "":
		r.numbered++
		name = w3gs.NumberedName(r.baseName, r.numbered)
	default:
		r.baseName, r.numbered = name, 0
	}
	r.rehostDue = Never
	g.emit(Rehost{Name: name, Private: private})
	return nil
}

func (ev Rehosted) apply(g *Game) {
	if g.phase != link.Lobby {
		return
	}
	g.lobby.rehostDue = g.now + rehostInterval
	switch {
	case errors.Is(ev.Problem, link.ErrNameTaken):
		g.announce("Another game is called %s, so this lobby keeps its name.", ev.Name)
	case ev.Problem != nil:
		g.announce("This lobby keeps its name: %v.", ev.Problem)
	default:
		g.setup.Request.Name, g.setup.Request.Private, g.out.Changed = ev.Name, ev.Private, true
		told := g.those(func(p *player) bool { return !g.lobby.rehostMute || g.caller(p).Role >= command.Owner })
		if ev.Private {
			g.say(told, phrase.New("This lobby is now private, as: %s", ev.Name))
		} else {
			g.say(told, phrase.New("This lobby is now listed as: %s", ev.Name))
		}
	}
}

func (g *Game) refreshCommand(c *command.Call) error {
	if g.lobby.rehostMute = !switchedOn(c); g.lobby.rehostMute {
		c.Reply("Only the owner and admins are told of a new listing.")
	} else {
		c.Reply("Everyone is told of a new listing.")
	}
	return nil
}
