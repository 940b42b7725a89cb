package game

import (
	"errors"
	"log/slog"
	"slices"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats"
)

type (
	spec = command.Spec[*Game]
	args = []command.Arg
)

const anyPhase = command.Lobby | command.InGame

// commands is filled by init, because its rows lead back to the code that dispatches them.
var commands *command.Table[*Game]

func init() {
	rows := slices.Concat(startCommands, lobbyCommands, slotCommands, computerCommands, fakeCommands, draftCommands,
		playerCommands, banCommands, chatCommands, infoCommands, playCommands, ratingCommands, balanceCommands, voteCommands)
	for i, row := range rows {
		rows[i].Run = func(g *Game, c *command.Call) error { return g.runRow(row, c) }
	}
	commands = command.NewTable(rows...)
}

// Commands describes what lobbies and games answer by themselves.
func Commands() []command.Info { return commands.Infos() }

// runRow adds what holds for every row: the owner's lock, the journal and the audit log.
func (g *Game) runRow(row spec, c *command.Call) error {
	if row.Role >= command.Owner {
		if err := g.needOwner(c); err != nil {
			return err
		}
	}
	if err := row.Run(g, c); err != nil {
		return err
	}
	if row.Role >= command.Owner { // the few other rows that change what is kept say so themselves
		g.keep()
	}
	if c.Rights() >= command.Admin {
		g.emit(Did{Question: g.question(c.Caller, commandLine(row.Name, c.Rest))})
	}
	return nil
}

func commandLine(name, rest string) string {
	if rest == "" {
		return "!" + name
	}
	return "!" + name + " " + rest
}

func (g *Game) caller(p *player) command.Caller {
	c := command.Caller{Identity: p.Identity, Place: command.InGame, Role: p.kept.Profile.Role, Verified: p.proof.verified, Language: p.kept.Profile.Language}
	if g.phase == link.Lobby {
		c.Place = command.Lobby
	}
	if p.Is(g.kept.Owner) {
		c.Role = max(c.Role, command.Owner)
	}
	return c
}

// sender is who typed a command. It is nil once the command has removed them.
func (g *Game) sender(c *command.Call) *player { return g.playerNamed(c.Name) }

// subject is the player whom a command names, or else its sender.
func (g *Game) subject(c *command.Call) (*player, error) {
	if !c.Has("player") {
		return g.sender(c), nil
	}
	return g.findPlayer(c.Text("player"))
}

func (g *Game) runCommand(p *player, line command.Line, text string) {
	if g.phase == link.Loading {
		g.tell(p, "Commands work once everyone has loaded.")
		return
	}
	caller := g.caller(p)
	switch err := commands.Dispatch(g, caller, line, func(reply string) { g.tellText(p, reply) }); {
	case errors.Is(err, command.ErrUnknown):
		if err := g.ration(p); err != nil {
			g.tell(p, "%s", err)
		} else {
			g.emit(Ask{Conn: p.conn, Question: g.question(caller, text)})
		}
	case errors.Is(err, command.ErrUnverified):
		g.promptProof(p)
	case err != nil:
		g.log(slog.LevelError, "a command failed", p.attr(), slog.String("line", text), slog.String("error", err.Error()))
		g.tell(p, "That failed; the bot's log says why.")
	}
}

func (g *Game) question(caller command.Caller, line string) link.Question {
	return link.Question{Game: g.setup.Key, Caller: caller, Line: line, Players: g.roster(), At: g.play.clock}
}

// roster lists those present and, from the start on, those who have left.
func (g *Game) roster() []stats.Player {
	if g.phase == link.Lobby {
		return g.seated()
	}
	return slices.Clone(g.live.game.Players)
}

func (ev Answered) apply(g *Game) {
	p := g.playerOn(ev.Conn)
	switch {
	case p == nil:
	case ev.Failed:
		g.tell(p, "That cannot be answered just now. Try again later.")
	default:
		for _, line := range ev.Lines {
			g.tellText(p, line)
		}
	}
}

// ration limits the commands that cost the manager work, or that everybody has to read.
func (g *Game) ration(p *player) error {
	if g.caller(p).Rights() < command.Admin && !p.publicLimit.AllowN(g.wallTime(), 1) {
		return errTooFast
	}
	return nil
}

var errTooFast = command.Refuse("Not so fast. Try again in a few seconds.")

// needOwner also guards the changing form of a command that everyone may read with.
func (g *Game) needOwner(c *command.Call) error {
	switch {
	case c.Role < command.Owner:
		return command.Refuse("Only the owner and admins may change that.")
	case !c.Verified:
		return command.ErrUnverified
	case g.kept.Locked && c.Role < command.Root && !c.Is(g.kept.Owner) && g.presentOwner() != nil:
		return command.Refuse("%s has locked this game against other admins.", g.kept.Owner.Name)
	}
	return nil
}

// needTrusted guards what can decide a game. An owner with a rating at stake
// is not trusted with it, nor one whom nobody chose.
func (g *Game) needTrusted(c *command.Call) error {
	switch {
	case c.Rights() >= command.Admin:
	case g.rules() != nil:
		return command.Refuse("Only admins may use !%s in a rated game.", c.Command)
	case g.kept.Claimed:
		return command.Refuse("Only admins may use !%s, since the first owner has left.", c.Command)
	}
	return nil
}

func (g *Game) needRated() error {
	if g.rules() == nil {
		return command.Refuse("This game is not rated.")
	}
	return nil
}

func (g *Game) needUnrated() error {
	if g.rules() != nil {
		return command.Refuse("Not in a rated game.")
	}
	return nil
}

func (g *Game) refuseDuringCountdown() error {
	if g.lobby.counting {
		return command.Refuse("Not during the countdown. Type !abort first.")
	}
	return nil
}

// mayRearrange guards all that changes slots or the mode.
func (g *Game) mayRearrange() error {
	if g.resumesSave() {
		return command.Refuse("A saved game must stay as it was.")
	}
	return g.refuseDuringCountdown()
}

var (
	playerArg = command.Text("player")
	switchArg = command.Choice("on", "off")
)

const switchName = "on|off"

func switchedOn(c *command.Call) bool { return stats.Fold(c.Text(switchName)) == "on" }

// isOff tells whether a command that sets something was typed bare or with "off".
func isOff(c *command.Call) bool { return c.Rest == "" || stats.Fold(c.Rest) == "off" }
