package game

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/stats/phrase"
)

var infoCommands = []spec{
	{
		Name: "status", Where: anyPhase, Example: "status", Run: (*Game).statusCommand,
		Summary: "Show what the lobby is waiting for, or how the game is running.",
	},
	{
		Name: "from", Aliases: []string{"f"}, Where: anyPhase, Example: "from", Run: (*Game).fromCommand,
		Summary: "Show each player's country.",
	},
	{
		Name: "check", Args: args{playerArg.Optional()}, Where: anyPhase, Example: "check gru", Run: (*Game).checkCommand,
		Summary: "Show a player's ping, country, realm, rights, proof of name and reconnect protection.",
	},
	{
		Name: "checkme", Where: anyPhase, Example: "checkme", Run: (*Game).checkCommand,
		Summary: "As !check, about yourself.",
	},
	{
		Name: "gameinfo", Where: anyPhase, Example: "gameinfo", Run: (*Game).gameInfoCommand,
		Summary: "Show the game's name, map, league, owner and hosting account.",
	},
	{
		Name: "gamename", Aliases: []string{"gn"}, Where: anyPhase, Example: "gn", Run: (*Game).gameNameCommand,
		Summary: "Show the game's name.",
	},
	{
		Name: "gametime", Aliases: []string{"time"}, Where: anyPhase, Example: "time", Run: (*Game).timeCommand,
		Summary: "Show the lobby's age, or the game time.",
	},
	{
		Name: "gproxy", Where: anyPhase, Example: "gproxy", Run: (*Game).gproxyCommand,
		Summary: "Show who can reconnect.",
	},
	{
		Name: "load", Where: command.InGame, Example: "load", Run: (*Game).loadCommand,
		Summary: "Show the fastest and slowest loading time, and your own.",
	},
}

func clockFace(d time.Duration) string {
	return fmt.Sprintf("%02d:%02d:%02d", d/time.Hour, d/time.Minute%60, d/time.Second%60)
}

func (g *Game) statusCommand(c *command.Call) error {
	if g.phase != link.Lobby {
		c.Reply("Game time %s, %d of %d players, latency %d ms.",
			clockFace(g.play.clock), len(g.players), len(g.live.game.Players), g.setup.Options.Latency.Milliseconds())
		if late := g.those(func(p *player) bool { return p.sync.lagging || p.cutOff() }); late != 0 {
			c.Reply("Lagging or reconnecting: %s.", g.names(late))
		}
		if g.kept.DrawTold {
			c.Reply("This game is a draw.")
		}
		return nil
	}
	c.Reply("Players: %d. Open slots: %d. Mode: %s.", len(g.players), g.openSlots(), cmp.Or(g.kept.Mode, "-"))
	switch hindrance := g.hindrance(); {
	case g.lobby.counting:
		c.Reply("The countdown is running.")
	case hindrance != nil:
		c.Reply("%s", hindrance)
	case g.lobby.startAt > 0 && !g.lobby.paused:
		c.Reply("The game starts by itself with %d players.", min(g.lobby.startAt, int(g.table.Playable)))
	default:
		c.Reply("The game is ready for !start.")
	}
	return nil
}

func countryOf(p *player) string { return cmp.Or(p.kept.Profile.Country, "??") }

func (g *Game) fromCommand(c *command.Call) error {
	c.Reply("%s", listed(g.inSlotOrder(), func(p *player) string { return p.Name + " " + countryOf(p) }))
	return nil
}

func (g *Game) checkCommand(c *command.Call) error {
	p, err := g.subject(c)
	if err != nil {
		return err
	}
	marks := []*phrase.Phrase{phrase.New("name not proved")}
	if p.proof.verified {
		marks[0] = phrase.New("name proved")
	}
	mark := func(applies bool, text *phrase.Phrase) {
		if applies {
			marks = append(marks, text)
		}
	}
	mark(p.Is(g.kept.Owner), phrase.New("owner"))
	mark(g.caller(p).Rights() >= command.Admin, phrase.New("admin"))
	mark(g.reserved(p), phrase.New("reserved"))
	mark(p.kept.Protected, phrase.New("can reconnect"))
	mark(p.kept.Muted, phrase.New("muted"))
	c.Reply("%s: ping %s, country %s, realm %s, %s.", p.Name, g.pingOf(p), countryOf(p), p.Realm, phrase.List(marks...))
	return nil
}

func (g *Game) gameInfoCommand(c *command.Call) error {
	c.Reply("Game %d: %s. Map: %s. League: %s. Owner: %s. Host: %s.", g.setup.Number, g.setup.Request.Name, g.setup.Request.Map,
		cmp.Or(g.leagueName(), "-"), cmp.Or(g.kept.Owner.Name, "-"), cmp.Or(g.sender(c).kept.Account, g.setup.Options.VirtualHost))
	return nil
}

func (g *Game) gameNameCommand(c *command.Call) error {
	c.Reply("This game is called: %s", g.setup.Request.Name)
	return nil
}

func (g *Game) timeCommand(c *command.Call) error {
	if g.phase == link.Lobby {
		c.Reply("This lobby has been open for %s.", clockFace(g.now))
	} else {
		c.Reply("The game time is %s.", clockFace(g.play.clock))
	}
	return nil
}

func (g *Game) gproxyCommand(c *command.Call) error {
	protected := g.those(isProtected)
	c.Reply("Can reconnect: %s. Cannot: %s.", cmp.Or(g.names(protected), "-"), cmp.Or(g.names(g.everyone()&^protected), "-"))
	return nil
}

func (g *Game) loadCommand(c *command.Call) error {
	loaded := slices.DeleteFunc(g.roster(), func(p stats.Player) bool { return p.Left != "" && p.LoadTime == 0 })
	slices.SortStableFunc(loaded, func(a, b stats.Player) int { return cmp.Compare(a.LoadTime, b.LoadTime) })
	first, last := loaded[0], loaded[len(loaded)-1]
	c.Reply("Fastest: %s, %.1f s. Slowest: %s, %.1f s. You: %.1f s.",
		first.Name, first.LoadTime.Seconds(), last.Name, last.LoadTime.Seconds(), g.live.player(g.sender(c).id).LoadTime.Seconds())
	return nil
}
