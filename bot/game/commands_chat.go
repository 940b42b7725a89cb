package game

import (
	"cmp"
	"strconv"
	"strings"

	"wisp/bot/command"
	"wisp/stats"
)

const maxDice, maxSides = 10, 10000

var chatCommands = []spec{
	{
		Name: "mute", Args: args{playerArg}, Role: command.Owner, Where: anyPhase, Example: "mute gru",
		Summary: "Stop relaying a player's chat. In a rated game, for admins only.",
		Run:     func(g *Game, c *command.Call) error { return g.mute(c, true) },
	},
	{
		Name: "unmute", Args: args{playerArg}, Role: command.Owner, Where: anyPhase, Example: "unmute gru",
		Summary: "Undo !mute.",
		Run:     func(g *Game, c *command.Call) error { return g.mute(c, false) },
	},
	{
		Name: "muteall", Role: command.Owner, Where: command.InGame, Example: "muteall",
		Summary: "Block chat to all. Team and private chat still pass.",
		Run:     func(g *Game, c *command.Call) error { return g.muteAll(c, true) },
	},
	{
		Name: "unmuteall", Role: command.Owner, Where: command.InGame, Example: "unmuteall",
		Summary: "Undo !muteall.",
		Run:     func(g *Game, c *command.Call) error { return g.muteAll(c, false) },
	},
	{
		Name: "ignore", Args: args{playerArg.Optional()}, Where: command.InGame, Example: "ignore gru", Run: (*Game).ignoreCommand,
		Summary: "Hide a player's chat from yourself. With no name, as !ignorelist.",
	},
	{
		Name: "unignore", Args: args{playerArg}, Where: command.InGame, Example: "unignore gru", Run: (*Game).unignoreCommand,
		Summary: "Undo !ignore.",
	},
	{
		Name: "ignorelist", Where: command.InGame, Example: "ignorelist", Run: (*Game).ignoreListCommand,
		Summary: "Show whom you ignore, and who ignores you.",
	},
	{
		Name: "roll", Args: args{command.Word("dice").Optional()}, Where: anyPhase, Example: "roll 2d6", Run: (*Game).rollCommand,
		Summary: "Roll for everyone to see: 1 to 100, 1 to a number, or dice such as 2d6.",
	},
	{
		Name: "flip", Where: anyPhase, Example: "flip", Run: (*Game).flipCommand,
		Summary: "Flip a coin for everyone to see.",
	},
}

func (g *Game) mute(c *command.Call, muted bool) error {
	p, err := g.findPlayer(c.Text("player"))
	if err = cmp.Or(g.needTrusted(c), err); err != nil {
		return err
	}
	if p.kept.Muted = muted; muted {
		g.announce("%s muted %s.", c.Name, p.Name)
	} else {
		g.announce("%s unmuted %s.", c.Name, p.Name)
	}
	return nil
}

func (g *Game) muteAll(c *command.Call, muted bool) error {
	if g.kept.AllMuted = muted; muted {
		g.announce("%s muted chat to all. Team and private chat still pass.", c.Name)
	} else {
		g.announce("%s unmuted chat to all.", c.Name)
	}
	return nil
}

func (g *Game) ignoreCommand(c *command.Call) error {
	p, err := g.subject(c)
	switch {
	case err != nil:
		return err
	case !c.Has("player"):
		return g.ignoreListCommand(c)
	case p == g.sender(c):
		return command.Refuse("You cannot ignore yourself.")
	}
	g.sender(c).kept.Ignores |= p.alone()
	g.keep()
	c.Reply("You no longer see what %s says.", p.Name)
	return nil
}

func (g *Game) unignoreCommand(c *command.Call) error {
	p, err := g.subject(c)
	if err != nil {
		return err
	}
	g.sender(c).kept.Ignores &^= p.alone()
	g.keep()
	c.Reply("You see what %s says.", p.Name)
	return nil
}

func (g *Game) ignoreListCommand(c *command.Call) error {
	me := g.sender(c)
	ignoring := g.those(func(p *player) bool { return p.kept.Ignores.Has(me.id) })
	c.Reply("You ignore: %s. You are ignored by: %s.", cmp.Or(g.names(me.kept.Ignores), "-"), cmp.Or(g.names(ignoring), "-"))
	return nil
}

// mayAddressAll keeps a game of chance from being a way around a mute.
func (g *Game) mayAddressAll(c *command.Call) error {
	if g.sender(c).kept.Muted || g.kept.AllMuted {
		return command.Refuse("Not while you are muted.")
	}
	return g.ration(g.sender(c))
}

func (g *Game) rollCommand(c *command.Call) error {
	count, size, isDice := strings.Cut(stats.Fold(cmp.Or(c.Rest, "100")), "d")
	if !isDice {
		count, size = "", count
	}
	dice, badDice := strconv.Atoi(cmp.Or(count, "1"))
	sides, badSides := strconv.Atoi(size)
	if badDice != nil || badSides != nil || dice < 1 || dice > maxDice || sides < 2 || sides > maxSides {
		return command.Refuse("Roll up to %d dice with 2 to %d sides, as in !roll 20 or !roll 2d6.", maxDice, maxSides)
	}
	if err := g.mayAddressAll(c); err != nil {
		return err
	}
	sum := 0
	for range dice {
		sum += 1 + g.random.IntN(sides)
	}
	g.announce("%s rolls %d (%dd%d).", c.Name, sum, dice, sides)
	return nil
}

func (g *Game) flipCommand(c *command.Call) error {
	switch err := g.mayAddressAll(c); {
	case err != nil:
		return err
	case g.random.IntN(2) == 0:
		g.announce("%s flips heads.", c.Name)
	default:
		g.announce("%s flips tails.", c.Name)
	}
	return nil
}
