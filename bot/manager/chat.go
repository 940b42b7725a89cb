package manager

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/bot/realm"
	"wisp/stats"
)

const (
	maxPending     = 256 // commands of one kind from one realm
	commandTimeout = 30 * time.Second
)

// request is what a command works on.
type request struct {
	*Manager
	ctx   context.Context
	realm Realm  // nil in a lobby or game
	user  *user  // nil in a lobby or game
	game  string // key; empty on a realm
}

// Commands describes the manager's commands together with the game's.
func Commands(ofGame []command.Info) command.Guide {
	return slices.Concat(hostingCommands.Infos(), ofGame, questions.Infos())
}

// listen hands each of a realm's commands to its sender's lane, and never waits for one.
func (m *Manager) listen(ctx context.Context, r Realm) {
	hostingRoom, askingRoom := semaphore.NewWeighted(maxPending), semaphore.NewWeighted(maxPending)
	for {
		var msg realm.Message
		select {
		case <-ctx.Done():
			return
		case msg = <-r.Messages():
		}
		line, ok := command.Parse(msg.Text)
		caller := m.caller(r, msg)
		if !ok || !m.deservesAnswer(line, caller) {
			continue
		}
		req := request{Manager: m, ctx: ctx, realm: r, user: m.users.account(caller.Identity)}
		table, lane, room := questions, &req.user.asking, askingRoom
		if hostingCommands.Knows(line.Command, caller.Place) {
			table, lane, room = hostingCommands, &req.user.hosting, hostingRoom
		}
		reply := func(text string) { r.Whisper(msg.From, text) }
		if !lane.admit(reply) {
			continue
		}
		if !room.TryAcquire(1) {
			lane.refuse("The bot is overloaded. Try again shortly.", reply)
			continue
		}
		m.work.Go(lane.inTurn(func() {
			defer room.Release(1)
			req.answer(table, caller, line, reply)
		}))
	}
}

func (m *Manager) caller(r Realm, msg realm.Message) command.Caller {
	who := stats.Identity{Realm: r.Options().Name, Name: msg.From}
	caller := command.Caller{Identity: who, Place: command.Channel, Role: m.role(who), Verified: true}
	if msg.Whisper {
		caller.Place = command.Whisper
	}
	return caller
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
	var replies []string
	reply := func(text string) { replies = append(replies, text) }
	if m.users.player(q.Caller.Identity).asking.admit(reply) {
		request{Manager: m, ctx: ctx, game: q.Game}.answer(questions, q.Caller, line, reply)
	}
	return replies, nil
}

func (r request) answer(table *command.Table[request], caller command.Caller, line command.Line, reply func(string)) {
	if r.ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(r.ctx, commandTimeout)
	defer cancel()
	r.ctx = ctx
	switch err := r.dispatch(table, caller, line, reply); {
	case errors.Is(err, command.ErrUnknown):
		reply(r.guide.Miss(line, caller))
	case err != nil:
		r.cfg.Log.Error("command failed", "command", line.Command, "realm", caller.Realm, "user", caller.Name, "error", err)
		reply("That failed. The bot's log says why.")
	}
}

// dispatch turns a panic into an error: one command's bug must not end the games.
func (r request) dispatch(table *command.Table[request], caller command.Caller, line command.Line, reply func(string)) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return table.Dispatch(r, caller, line, reply)
}
