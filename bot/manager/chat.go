package manager

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/bot/realm"
	"wisp/stats"
	"wisp/stats/store"
)

const (
	maxPending     = 256 // commands of one kind from one realm
	commandTimeout = 30 * time.Second
)

// request is what a command works on.
type request struct {
	*Manager
	ctx    context.Context
	user   *user
	asked  link.Question // empty unless typed in a lobby or game
	region string        // that ended the command
}

func (r request) fromGame() bool { return r.asked.Line != "" }

type (
	row   = command.Spec[request]
	table = command.Table[request]
)

var (
	// hostingCommands have a lane of their own, and their answers go first.
	hostingCommands = command.NewTable(slices.Concat(hostingRows, savedGameRows, autohostRows)...)
	// recordCommands need only the database.
	recordCommands = command.NewTable(slices.Concat(statsRows, standingRows, banRows, correctionRows, adminRows, languageRows, helpRows)...)
	liveCommands   = command.NewTable(slices.Concat(queueRows, listRows, controlRows, clusterRows, channelRows, loginRows)...)
	tables         = []*table{hostingCommands, recordCommands, liveCommands}
)

// Commands describes the manager's commands together with the game's.
func Commands(ofGame []command.Info) command.Guide {
	return slices.Concat(hostingCommands.Infos(), ofGame, recordCommands.Infos(), liveCommands.Infos())
}

// tableFor gives the table that knows a command in a place, or else one that will say that it does not.
func tableFor(line command.Line, place command.Place) *table {
	for _, t := range tables {
		if t.Knows(line.Command, place) {
			return t
		}
	}
	return recordCommands
}

// listener hands each of a realm's commands to its sender's lane, and never waits for one.
type listener struct {
	*Manager
	realm                   Realm
	hostingRoom, askingRoom *semaphore.Weighted
}

func (m *Manager) listen(ctx context.Context, r Realm) {
	l := listener{m, r, semaphore.NewWeighted(maxPending), semaphore.NewWeighted(maxPending)}
	for {
		select {
		case <-ctx.Done():
			return
		case msg := <-r.Messages():
			switch {
			case msg.Server:
				l.hearServer(ctx, msg.Text)
			case msg.Left:
				l.hearLeave(msg.From)
			default:
				l.hearUser(ctx, msg)
			}
		}
	}
}

func (l listener) identity(name string) stats.Identity {
	return stats.Identity{Realm: l.realm.Options().Name, Name: name}
}

func (l listener) hearUser(ctx context.Context, msg realm.Message) {
	if stats.Fold(strings.TrimSpace(msg.Text)) == "?trigger" {
		msg.Text = "!trigger"
	}
	who := l.identity(msg.From)
	caller := command.Caller{Identity: who, Place: command.Channel, Role: l.Role(who), Verified: true}
	if msg.Whisper {
		caller.Place = command.Whisper
	}
	line, ok := command.Parse(msg.Text)
	line, region := l.regional(line, caller.Place)
	if !ok || !l.deservesAnswer(line, caller) {
		return
	}
	l.submit(ctx, who, tableFor(line, caller.Place) == hostingCommands, func(r request, reply func(string)) error {
		r.region = region
		return r.run(caller, line, reply)
	})
}

// submit runs a job for a user after their earlier ones of that kind, unless they or all users together ask too much.
func (l listener) submit(ctx context.Context, who stats.Identity, hosting bool, job func(request, func(string)) error) {
	r := request{Manager: l.Manager, ctx: ctx, user: l.users.account(who)}
	lane, room, whisper := &r.user.asking, l.askingRoom, l.realm.Whisper
	if hosting {
		lane, room, whisper = &r.user.hosting, l.hostingRoom, l.realm.WhisperFirst
	}
	reply := func(text string) { whisper(who.Name, text) }
	complain := func(err error) { reply(l.wordFor(ctx, who, err)) }
	if !lane.admit(complain) {
		return
	}
	if !room.TryAcquire(1) {
		lane.refuse(command.Refuse("The bot is overloaded. Try again shortly."), complain)
		return
	}
	l.work.Go(lane.inTurn(func() {
		defer room.Release(1)
		if ctx.Err() != nil {
			return
		}
		if err := r.guarded(func(r request) error { return job(r, reply) }); err != nil {
			complain(err)
		}
	}))
}

// deservesAnswer is false only for an unknown word that gets silence, which
// then does not count against its sender.
func (m *Manager) deservesAnswer(line command.Line, caller command.Caller) bool {
	return m.guide.Miss(line, caller) != ""
}

// Ask implements link.Manager.
func (m *Manager) Ask(ctx context.Context, q link.Question) ([]string, error) {
	line, ok := command.Parse(q.Line)
	if !ok || !m.deservesAnswer(line, q.Caller) {
		return nil, nil
	}
	// A game passes on its !ban as a whisper. Any other would let a host sign in as root, or rule on others' games.
	if q.Caller.Place&command.OnRealm != 0 && line.Command != "ban" || q.Caller.Identity == store.Terminal {
		return nil, fmt.Errorf("a game cannot give the command !%s as the realm or the terminal would", line.Command)
	}
	q.Caller.Role = min(q.Caller.Role, max(m.Role(q.Caller.Identity), command.Owner)) // the host's copy may be old
	var replies []string
	reply := func(text string) { replies = append(replies, text) }
	r := request{Manager: m, ctx: ctx, user: m.users.player(q.Caller.Identity), asked: q}
	complain := func(err error) { reply(m.wordFor(ctx, q.Caller.Identity, err)) }
	// Admins have no allowance here, since the bans that waited on a host come all at once.
	if q.Caller.Rights() < command.Admin && !r.user.asking.admit(complain) {
		return replies, nil
	}
	err := r.guarded(func(r request) error { return r.run(q.Caller, line, reply) })
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err() // an answer would let a host forget a ban that is not stored
	} else if err != nil {
		complain(err)
	}
	return replies, nil
}

// Command runs a line as root, for whoever sits at the bot's machine. The trigger may be left out.
func (m *Manager) Command(ctx context.Context, text string) (replies []string, err error) {
	line, ok := command.Parse(text)
	if !ok {
		if line, ok = command.Parse("!" + strings.TrimSpace(text)); !ok {
			return nil, command.Refuse("No such command. Try !help.")
		}
	}
	if m.cfg.Host == nil && tableFor(line, command.Whisper) != recordCommands {
		return nil, command.Refuse("!%s works only while the bot runs.", line.Command)
	}
	line, region := m.regional(line, command.Whisper)
	defer m.users.terminalTurn.take()()
	caller := command.Caller{Identity: store.Terminal, Place: command.Whisper, Role: command.Root, Verified: true}
	err = request{Manager: m, ctx: ctx, user: &m.users.terminal, region: region}.guarded(func(r request) error {
		return r.run(caller, line, func(text string) { replies = append(replies, text) })
	})
	return replies, err
}

func (r request) run(caller command.Caller, line command.Line, reply func(string)) error {
	caller.Language = r.languageOf(r.ctx, caller.Identity)
	switch err := tableFor(line, caller.Place).Run(r, caller, line, reply); {
	case errors.Is(err, command.ErrUnknown):
		return command.Refuse("%s", r.guide.Miss(line, caller))
	case errors.Is(err, command.ErrUnverified):
		return command.Refuse("Prove your name first. Type !sc to see how.")
	case err != nil && !isRefusal(err):
		return fmt.Errorf("!%s: %w", line.Command, err)
	default:
		return err
	}
}

// guarded gives a job its deadline, and turns a panic into an error: one command's bug must not end the games.
func (r request) guarded(job func(request) error) (err error) {
	ctx, cancel := context.WithTimeout(r.ctx, commandTimeout)
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	r.ctx = ctx
	return job(r)
}

// forPlayer gives the refusal in err. Any other error is for the log alone.
func (m *Manager) forPlayer(who stats.Identity, err error) error {
	if refusal, ok := errors.AsType[command.Refusal](err); ok {
		return refusal
	}
	m.cfg.Log.Error("command failed", "realm", who.Realm, "user", who.Name, "error", err)
	return command.Refuse("That failed. The bot's log says why.")
}

func (m *Manager) wordFor(ctx context.Context, who stats.Identity, err error) string {
	return m.languageOf(ctx, who).Translate("%s", m.forPlayer(who, err))
}

func isRefusal(err error) bool { return errors.As(err, new(command.Refusal)) }

// tell whispers to a player who has not just asked. LAN players and the terminal cannot be reached.
func (m *Manager) tell(who stats.Identity, format string, args ...any) {
	if r := m.realm(who.Realm); r != nil {
		r.WhisperFirst(who.Name, m.languageOf(context.Background(), who).Translate(format, args...))
	}
}

func (m *Manager) realm(name string) Realm {
	for _, r := range m.cfg.Realms {
		if stats.Fold(r.Options().Name) == stats.Fold(name) {
			return r
		}
	}
	return nil
}

// show lets the channel see what was asked for in the channel, in the realm's language. Other replies are whispered.
func (r request) show(c *command.Call, format string, args ...any) {
	if c.Place == command.Channel {
		r.realm(c.Realm).Say(r.settings.Load().languageOn(c.Realm).Translate(format, args...))
	} else {
		c.Reply(format, args...)
	}
}

var helpRows = []row{{
	Name: "help", Args: []command.Arg{command.Word("command").Optional()}, Where: command.Anywhere,
	Summary: "List the commands that you can use here, or explain one.", Example: "help pub",
	Run: func(r request, c *command.Call) error {
		if c.Has("command") {
			c.Reply("%s", r.guide.Describe(stats.Fold(strings.TrimLeft(c.Text("command"), "!.")), c.Caller))
		} else {
			c.Reply("%s", r.guide.Overview(c.Caller))
		}
		return nil
	},
}, {
	Name: "trigger", Where: command.OnRealm,
	Summary: "Show what starts a command. Also typed as ?trigger.", Example: "trigger",
	Run: func(_ request, c *command.Call) error {
		c.Reply("Commands start with ! or a full stop. Try !help.")
		return nil
	},
}, {
	Name: "version", Where: command.Anywhere, Summary: "Show the bot's version.", Example: "version",
	Run: func(r request, c *command.Call) error {
		c.Reply("This is wisp %s.", r.cfg.Version)
		return nil
	},
}}
