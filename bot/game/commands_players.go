package game

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"wisp/bot/command"
)

var playerCommands = []spec{
	{
		Name: "kick", Args: []command.Arg{command.Text("player")},
		Role: command.Owner, Where: command.Lobby | command.InGame, Example: "kick gru",
		Summary: "Remove a player, named by any part of the name.",
		Run:     (*Game).kickCommand,
	},
	{
		Name: "ping", Aliases: []string{"p"}, Args: []command.Arg{command.Number("limit", 10, 10000).Optional()},
		Where: command.Lobby | command.InGame, Example: "ping",
		Summary: "Show round trips in ms, highest first. In the lobby the owner can add a limit, to remove those above it.",
		Run:     (*Game).pingCommand,
	},
}

func (g *Game) kickCommand(c *command.Call) error {
	p, err := g.findPlayer(c.Text("player"))
	if err != nil {
		return err
	}
	g.kick(p, "%s kicked %s.", c.Name, p.Name)
	return nil
}

func (g *Game) pingCommand(c *command.Call) error {
	if c.Has("limit") {
		return g.kickAbove(c, time.Duration(c.Number("limit"))*time.Millisecond)
	}
	players := g.inSlotOrder()
	slices.SortStableFunc(players, func(a, b *player) int {
		tripA, _ := a.pings.roundTrip()
		tripB, _ := b.pings.roundTrip()
		return cmp.Compare(tripB, tripA)
	})
	var rows []string
	for _, p := range players {
		if trip, known := p.pings.roundTrip(); known {
			rows = append(rows, fmt.Sprintf("%s %d ms", p.Name, trip.Milliseconds()))
		} else {
			rows = append(rows, p.Name+" ?")
		}
	}
	c.Reply("%s", strings.Join(rows, ", "))
	return nil
}

func (g *Game) kickAbove(c *command.Call, limit time.Duration) error {
	if c.Rights() < command.Owner || c.Place != command.Lobby {
		return command.Refuse("Only the owner and admins may remove players by ping, and only in the lobby.")
	}
	slow := g.those(func(p *player) bool {
		trip, _ := p.pings.roundTrip()
		return trip > limit && g.caller(p).Rights() == command.Everyone
	})
	if slow == 0 {
		c.Reply("Nobody is above %d ms.", limit.Milliseconds())
	}
	for _, p := range g.members(slow) {
		g.kick(p, "Removed %s, whose ping is above %d ms.", p.Name, limit.Milliseconds())
	}
	return nil
}
