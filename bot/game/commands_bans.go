package game

import (
	"strings"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats"
)

const maxLobbyBans = 200

var banCommands = []spec{
	{
		Name: "ban", Aliases: []string{"addban"}, Args: args{command.Word("player"), command.Text("reason").Optional()},
		Role: command.Owner, Where: anyPhase, Example: "ban gru flaming", Run: (*Game).banCommand,
		Summary: "Ban a player who is or was in this game. An admin's ban works as by whisper; an owner's covers this lobby.",
	},
	{
		Name: "banlast", Args: args{command.Text("reason").Optional()},
		Role: command.Owner, Where: anyPhase, Example: "banlast leaver", Run: (*Game).banLastCommand,
		Summary: "As !ban, for the latest leaver.",
	},
}

func (g *Game) banCommand(c *command.Call) error {
	target, err := findByName(g.roster(), c.Text("player"), func(p stats.Player) string { return p.Name })
	if err != nil {
		return err
	}
	return g.ban(c, target)
}

func (g *Game) banLastCommand(c *command.Call) error {
	if g.kept.LastLeaver.Name == "" {
		return command.Refuse("Nobody has left.")
	}
	return g.ban(c, g.kept.LastLeaver)
}

func (g *Game) ban(c *command.Call, target stats.Player) error {
	switch {
	case target.Is(c.Identity):
		return command.Refuse("You cannot ban yourself.")
	case c.Rights() >= command.Admin:
		g.forwardBan(c, target)
		return nil
	case g.phase != link.Lobby:
		return command.Refuse("Only admins may ban once the game has started. Try !report.")
	case len(g.lobby.bans) == maxLobbyBans:
		return command.Refuse("This lobby holds as many bans as it can.")
	}
	g.lobby.bans = append(g.lobby.bans, target)
	g.announce("%s banned %s from this lobby.", c.Name, target.Name)
	if p := g.playerWhere(func(p *player) bool { return p.Is(target.Identity) }); p != nil {
		g.remove(p, stats.LeftKicked)
	}
	return nil
}

// forwardBan leaves the removal to the manager's update, so that a ban which it refuses changes nothing.
func (g *Game) forwardBan(c *command.Call, target stats.Player) {
	caller := c.Caller
	caller.Place = command.Whisper
	// A LAN name may hold spaces, and what follows them must not be read as a length.
	// Its first word will do, as the question holds nobody else.
	word, _, _ := strings.Cut(target.Name, " ")
	q := g.question(caller, commandLine("ban", strings.TrimSpace(word+" "+c.Text("reason"))))
	q.Players = []stats.Player{target}
	g.emit(Ask{Conn: g.sender(c).conn, Question: q})
}
