package game

import (
	"cmp"
	"slices"
	"time"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats/phrase"
)

var playerCommands = []spec{
	{
		Name: "kick", Args: args{playerArg},
		Role: command.Owner, Where: anyPhase, Example: "kick gru", Run: (*Game).kickCommand,
		Summary: "Remove a player, named by any part of the name. In a running rated game, for admins only.",
	},
	{
		Name: "ping", Aliases: []string{"p"}, Args: args{command.Number("limit", 10, 10000).Optional()},
		Where: anyPhase, Example: "ping", Run: (*Game).pingCommand,
		Summary: "Show round trips in ms, highest first. In the lobby the owner can add a limit, to remove those above it.",
	},
	{
		Name: "owner", Args: args{playerArg.Optional()}, Where: anyPhase, Example: "owner", Run: (*Game).ownerCommand,
		Summary: "Show the owner, or as the owner pass the game on. In a game that its owner has left, claim it.",
	},
	{
		Name: "lock", Args: args{playerArg.Optional()},
		Role: command.Owner, Where: anyPhase, Example: "lock",
		Summary: "Shut other admins out of an unrated game. With a name, pin that player to their slot for !balance.",
		Run:     func(g *Game, c *command.Call) error { return g.lock(c, true) },
	},
	{
		Name: "unlock", Args: args{playerArg.Optional()},
		Role: command.Owner, Where: anyPhase, Example: "unlock",
		Summary: "Undo !lock.",
		Run:     func(g *Game, c *command.Call) error { return g.lock(c, false) },
	},
}

func (g *Game) kickCommand(c *command.Call) error {
	p, err := g.findPlayer(c.Text("player"))
	if g.phase != link.Lobby {
		err = cmp.Or(g.needTrusted(c), err)
	}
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
	c.Reply("%s", listed(players, func(p *player) string { return c.Language.Translate("%s %s", p.Name, g.pingOf(p)) }))
	return nil
}

func (g *Game) pingOf(p *player) *phrase.Phrase {
	if trip, known := p.pings.roundTrip(); known {
		return phrase.New("%d ms", trip.Milliseconds())
	}
	return phrase.New("?")
}

func (g *Game) kickAbove(c *command.Call, limit time.Duration) error {
	if err := g.needOwner(c); err != nil {
		return err
	}
	if c.Place != command.Lobby {
		return command.Refuse("Players are removed by ping only in the lobby.")
	}
	kicked := false
	for _, p := range g.members(g.everyone()) {
		kicked = g.kickIfSlow(p, limit) || kicked
	}
	if !kicked {
		c.Reply("Nobody is above %d ms.", limit.Milliseconds())
	}
	return nil
}

func (g *Game) ownerCommand(c *command.Call) error {
	heir, err := g.subject(c)
	switch {
	case c.Has("player"):
		if err = cmp.Or(g.needOwner(c), err); err != nil {
			return err
		}
	case g.kept.Owner.Name == "":
		c.Reply("This game has no owner.")
		return nil
	case g.phase == link.Lobby || g.presentOwner() != nil:
		c.Reply("The owner is %s.", g.kept.Owner.Name)
		return nil
	}
	if !heir.proof.verified {
		return command.Refuse("%s cannot own the game without proof of name.", heir.Name)
	}
	g.kept.Owner, g.kept.Locked, g.out.Changed = heir.Identity, false, true
	g.kept.Claimed = g.kept.Claimed || c.Rights() < command.Owner
	g.keep()
	g.noteSignOfLife(heir)
	g.announce("%s now owns this game.", heir.Name)
	return nil
}

func (g *Game) lock(c *command.Call, locked bool) error {
	switch {
	case c.Has("player"):
		return g.pin(c, locked)
	case g.rules() != nil:
		return command.Refuse("Admins cannot be shut out of a rated game. Name a player to pin or free; !locked lists the pins.")
	case c.Role < command.Root && !c.Is(g.kept.Owner):
		return command.Refuse("Only the owner and root admins may lock or unlock the game.")
	case locked:
		g.announce("The game is locked: only the owner and root admins direct it.")
	default:
		g.announce("The game is unlocked.")
	}
	g.kept.Locked = locked
	return nil
}
