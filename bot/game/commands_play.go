package game

import (
	"time"

	"wisp/bot/command"
	"wisp/stats"
)

var playCommands = []spec{
	{
		Name: "latency", Args: args{command.Number("ms", 1, 10000).Optional()},
		Role: command.Owner, Where: anyPhase, Example: "latency 80", Run: (*Game).latencyCommand,
		Summary: "Show or set the time between ticks, within the host's bounds.",
	},
	{
		Name: "synclimit", Aliases: []string{"sync"}, Args: args{command.Number("ticks", 1, 10000).Optional()},
		Role: command.Owner, Where: anyPhase, Example: "synclimit 90", Run: (*Game).syncLimitCommand,
		Summary: "Show or set how far a player may fall behind before the lag screen. It is kept as a time.",
	},
	{
		Name: "equalizer", Aliases: []string{"equaliser"}, Args: args{switchArg},
		Role: command.Owner, Where: anyPhase, Example: "equalizer on", Run: (*Game).equalizerCommand,
		Summary: "Delay the orders of players with a low ping, by up to 300 ms, to match the highest. In a running rated game, for admins only.",
	},
	{
		Name: "autosave", Args: args{switchArg},
		Role: command.Owner, Where: anyPhase, Example: "autosave on", Run: (*Game).autosaveCommand,
		Summary: "Save the game just before a disconnected player is dropped.",
	},
	{
		Name: "drop", Role: command.Owner, Where: command.InGame, Example: "drop", Run: (*Game).dropCommand,
		Summary: "Drop those on the lag screen, unless they are reconnecting. The owner of a rated game must wait 45 s.",
	},
	{
		Name: "end", Role: command.Owner, Where: command.InGame, Example: "end", Run: (*Game).endCommand,
		Summary: "Disconnect everyone. In a rated game, for admins only.",
	},
}

func (g *Game) latencyCommand(c *command.Call) error {
	o, latency := &g.setup.Options, time.Duration(c.Number("ms"))*time.Millisecond
	switch {
	case !c.Has("ms"):
		c.Reply("The latency is %d ms.", o.Latency.Milliseconds())
	case latency < o.MinLatency || latency > o.MaxLatency:
		return command.Refuse("This host allows a latency of %d to %d ms.", o.MinLatency.Milliseconds(), o.MaxLatency.Milliseconds())
	default:
		o.Latency = latency
		g.equalize()
		g.announce("The latency is %d ms.", latency.Milliseconds())
	}
	return nil
}

func (g *Game) syncLimitCommand(c *command.Call) error {
	o := &g.setup.Options
	switch limit := time.Duration(c.Number("ticks")) * o.Latency; {
	case !c.Has("ticks"):
	case limit < shortestLagAfter || limit > longestLagAfter:
		return command.Refuse("At this latency the limit is %d to %d ticks.", (shortestLagAfter+o.Latency-1)/o.Latency, longestLagAfter/o.Latency)
	case g.those(isLagging) != 0:
		return command.Refuse("Not while somebody lags.")
	default:
		o.LagAfter = limit
	}
	c.Reply("The lag screen comes after %d ticks, which is %.1f s.", o.LagAfter/o.Latency, o.LagAfter.Seconds())
	return nil
}

func (g *Game) equalizerCommand(c *command.Call) error {
	if err := g.needTrusted(c); err != nil && c.Place == command.InGame {
		return err
	}
	if g.setup.Options.Equalizer = switchedOn(c); g.setup.Options.Equalizer {
		g.announce("The ping equaliser is on.")
	} else {
		g.announce("The ping equaliser is off.")
	}
	g.equalize()
	return nil
}

func (g *Game) autosaveCommand(c *command.Call) error {
	if g.setup.Options.Autosave = switchedOn(c); g.setup.Options.Autosave {
		g.announce("The game is saved before a player is dropped.")
	} else {
		g.announce("Autosave is off.")
	}
	return nil
}

func (g *Game) dropCommand(c *command.Call) error {
	laggers, mustWait := g.those(isLagging), g.needTrusted(c) != nil
	droppable := laggers &^ g.those(g.reconnecting)
	overdue := droppable & g.those(func(p *player) bool { return !mustWait || g.now-p.sync.lagSince >= dropVoteAfter })
	switch {
	case laggers == 0:
		return command.Refuse("Nobody is lagging.")
	case droppable == 0:
		return command.Refuse("Nobody can drop %s while reconnecting, which may take %d min.", g.names(laggers), g.setup.Options.ReconnectWait/time.Minute)
	case overdue == 0:
		return command.Refuse("A lagger has %d s in this game.", dropVoteAfter/time.Second)
	}
	for _, p := range g.members(overdue) {
		g.remove(p, stats.LeftLagged)
	}
	return nil
}

func (g *Game) endCommand(c *command.Call) error {
	if err := g.needTrusted(c); err != nil {
		return err
	}
	g.end("%s ended this game.", c.Name)
	return nil
}
