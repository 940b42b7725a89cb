package game

import (
	"strconv"
	"time"

	"wisp/bot/command"
	"wisp/stats"
)

// awayLimit is how long a player who is not ready can hold a start.
const awayLimit = 2 * time.Minute

var startCommands = []spec{
	{
		Name: "start", Args: args{command.Choice("force", "test").Optional()},
		Role: command.Owner, Where: command.Lobby, Example: "start", Run: (*Game).startCommand,
		Summary: "Start as soon as everyone is ready. With force, wait only for the map and, if rated, for proof of names. With test, root skips a league's team rules.",
	},
	{
		Name: "abort", Aliases: []string{"a"},
		Role: command.Owner, Where: command.Lobby, Example: "abort", Run: (*Game).abortCommand,
		Summary: "Stop the countdown.",
	},
	{
		Name: "autostart", Args: args{command.Word("players|off").Optional()},
		Role: command.Owner, Where: command.Lobby, Example: "autostart 10", Run: (*Game).autostartCommand,
		Summary: "Start once so many players are in and ready.",
	},
	{
		Name: "votestart", Where: command.Lobby, Example: "votestart", Run: (*Game).votestartCommand,
		Summary: "Vote to start now. A join or a leave clears the votes.",
	},
	{
		Name: "ready", Where: command.Lobby, Example: "ready", Run: (*Game).readyCommand,
		Summary: "Say that you are back, or answer a ready check.",
	},
	{
		Name: "afk", Where: command.Lobby, Example: "afk", Run: (*Game).afkCommand,
		Summary: "Say that you are away. The first time, a start waits up to two minutes for your !ready.",
	},
	{
		Name: "checkready", Args: args{command.Choice("ask").Optional()},
		Where: command.Lobby, Example: "checkready", Run: (*Game).checkreadyCommand,
		Summary: "Show who is not ready. With ask, the owner has everyone type !ready.",
	},
	{
		Name: "unhost", Role: command.Owner, Where: command.Lobby, Example: "unhost", Run: (*Game).unhostCommand,
		Summary: "Close this lobby.",
	},
}

func (g *Game) startCommand(c *command.Call) error {
	testing := stats.Fold(c.Rest) == "test"
	switch {
	case g.lobby.counting:
		return command.Refuse("The countdown is already running.")
	case testing && c.Rights() < command.Root:
		return command.Refuse("Only root admins may start a test.")
	}
	g.lobby.asked, g.lobby.forced, g.lobby.testing, g.lobby.hindrance = true, c.Rest != "", testing, ""
	return nil
}

func (g *Game) abortCommand(c *command.Call) error {
	if !g.lobby.counting && !g.lobby.asked {
		return command.Refuse("The game is not starting.")
	}
	g.interruptStart("Start cancelled: %s stopped it.", c.Name)
	g.lobby.paused = true
	return nil
}

func (g *Game) autostartCommand(c *command.Call) error {
	if isOff(c) {
		g.lobby.startAt = 0
		g.announce("The game no longer starts by itself.")
		return nil
	}
	players, err := strconv.Atoi(c.Rest)
	if err != nil || players < 1 || players > int(g.table.Playable) {
		return command.Refuse("Give a number of players from 1 to %d, or off.", g.table.Playable)
	}
	g.lobby.startAt, g.lobby.paused = players, false
	g.announce("The game starts by itself with %d players.", players)
	return nil
}

func (g *Game) votestartCommand(c *command.Call) error {
	p, l, percent := g.sender(c), &g.lobby, g.setup.Options.StartVotePercent
	switch {
	case percent == 0:
		return command.Refuse("This host has no vote to start.")
	case l.counting || l.asked:
		return command.Refuse("The game is already starting.")
	case l.paused:
		return command.Refuse("The start was aborted, so there is no vote until somebody joins or leaves.")
	case g.observes(p):
		return command.Refuse("Observers have no vote on this.")
	case l.voters.Has(p.id):
		return command.Refuse("You have voted already.")
	}
	l.voters |= p.alone()
	votes, needed := headCount(l.voters&g.contestants()), max((headCount(g.contestants())*percent+99)/100, 2)
	g.announce("%s votes to start (%d of %d). Type !votestart to agree.", p.Name, votes, needed)
	l.asked = votes >= needed
	return nil
}

func isAway(p *player) bool { return p.seat.away }

func (g *Game) readyCommand(c *command.Call) error {
	p := g.sender(c)
	if !p.seat.away {
		c.Reply("You count as ready.")
		return nil
	}
	p.seat.away = false
	g.announce("%s is ready.", p.Name)
	return nil
}

func (g *Game) afkCommand(c *command.Call) error {
	p := g.sender(c)
	if p.seat.away {
		return command.Refuse("You count as away already. Type !ready when you are back.")
	}
	if err := g.ration(p); err != nil {
		return err
	}
	if p.seat.away = true; p.seat.awayUntil == 0 {
		p.seat.awayUntil = g.now + awayLimit
	}
	g.announce("%s is away.", p.Name)
	return nil
}

func (g *Game) checkreadyCommand(c *command.Call) error {
	switch away := g.those(isAway); {
	case c.Has("ask"):
		if err := g.needOwner(c); err != nil {
			return err
		}
		for _, p := range g.members(g.contestants() &^ g.sender(c).alone()) {
			p.seat.away, p.seat.awayUntil = true, g.now+awayLimit
		}
		g.announce("%s asks who is ready. Type !ready.", c.Name)
	case away == 0:
		c.Reply("Everyone is ready.")
	default:
		c.Reply("Not ready: %s.", g.names(away))
	}
	return nil
}

func (g *Game) unhostCommand(c *command.Call) error {
	if err := g.refuseDuringCountdown(); err != nil {
		return err
	}
	g.end("%s closed this lobby.", c.Name)
	return nil
}
