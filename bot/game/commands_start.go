package game

import "wisp/bot/command"

var startCommands = []spec{
	{
		Name: "start", Args: []command.Arg{command.Choice("force").Optional()},
		Role: command.Owner, Where: command.Lobby, Example: "start",
		Summary: "Start the game as soon as everyone has the map. With force, do not wait for proof of names.",
		Run:     (*Game).startCommand,
	},
	{
		Name: "abort", Aliases: []string{"a"},
		Role: command.Owner, Where: command.Lobby, Example: "abort",
		Summary: "Stop the countdown.",
		Run:     (*Game).abortCommand,
	},
	{
		Name: "unhost",
		Role: command.Owner, Where: command.Lobby, Example: "unhost",
		Summary: "Close this lobby.",
		Run:     (*Game).unhostCommand,
	},
}

func (g *Game) startCommand(c *command.Call) error {
	if g.lobby.counting {
		return command.Refuse("The countdown is already running.")
	}
	g.lobby.asked, g.lobby.forced, g.lobby.hindrance = true, c.Has("force"), ""
	return nil
}

func (g *Game) abortCommand(c *command.Call) error {
	if !g.lobby.counting && !g.lobby.asked {
		return command.Refuse("The game is not starting.")
	}
	g.interruptStart(c.Name + " stopped it")
	g.lobby.paused = true
	return nil
}

func (g *Game) unhostCommand(c *command.Call) error {
	if err := g.refuseDuringCountdown(); err != nil {
		return err
	}
	g.end(c.Name + " closed this lobby.")
	return nil
}

func (g *Game) refuseDuringCountdown() error {
	if g.lobby.counting {
		return command.Refuse("Not during the countdown. Type !abort first.")
	}
	return nil
}
