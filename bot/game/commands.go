package game

import (
	"errors"
	"log/slog"
	"slices"

	"wisp/bot/command"
	"wisp/bot/link"
)

type spec = command.Spec[*Game]

// commands is filled by init, because its rows lead back to the code that dispatches them.
var commands *command.Table[*Game]

func init() {
	commands = command.NewTable(slices.Concat(startCommands, slotCommands, playerCommands)...)
}

// Commands describes what lobbies and games answer by themselves.
func Commands() []command.Info { return commands.Infos() }

func (g *Game) caller(p *player) command.Caller {
	c := command.Caller{Identity: p.Identity, Place: command.InGame, Role: p.kept.Profile.Role, Verified: p.proof.verified}
	if g.phase == link.Lobby {
		c.Place = command.Lobby
	}
	if p.Is(g.kept.Owner) {
		c.Role = max(c.Role, command.Owner)
	}
	return c
}

func (g *Game) runCommand(p *player, line command.Line, text string) {
	caller := g.caller(p)
	g.keep()
	switch err := commands.Dispatch(g, caller, line, func(reply string) { g.tell(p, "%s", reply) }); {
	case errors.Is(err, command.ErrUnknown):
		g.emit(Ask{Conn: p.conn, Question: link.Question{Game: g.setup.Key, Caller: caller, Line: text}})
	case errors.Is(err, command.ErrUnverified):
		g.promptProof(p)
	case err != nil:
		g.log(slog.LevelError, "a command failed", p.attr(), slog.String("line", text), slog.String("error", err.Error()))
		g.tell(p, "That failed; the bot's log says why.")
	}
}

func (ev Answered) apply(g *Game) {
	if p := g.playerOn(ev.Conn); p != nil {
		for _, line := range ev.Lines {
			g.tell(p, "%s", line)
		}
	}
}
