package host

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"runtime/debug"
	"slices"
	"time"

	"wisp/bot/command"
	"wisp/bot/game"
	"wisp/bot/link"
	"wisp/bot/realm"
)

// runner is the goroutine that owns one game.
type runner struct {
	host      *Host
	key       string
	league    string
	lobbyID   uint32
	created   time.Time
	log       *slog.Logger
	box       mailbox
	transport transport
	recorder  *recorder

	adverts    *adverts
	game       *game.Game
	status     link.Status
	conns      []*conn
	lastConn   game.ConnID
	tickets    []game.Ticket
	suspension *game.Suspended
	handed     *HandedGame // set once the runner has ended
}

// How long the manager gets to answer a command, and the realms to list a lobby anew.
const askLimit, rehostLimit = 10 * time.Second, 30 * time.Second

func (h *Host) newRunner(key string, created time.Time) (*runner, error) {
	r := &runner{host: h, key: key, created: created, log: h.Log.With("game", key)}
	var err error
	if r.transport, err = h.newTransport(); err != nil {
		return nil, fmt.Errorf("cannot open another game; raise the limit on open files: %w", err)
	}
	if r.recorder, err = h.outbox.record(key, h.gameOptions().Latency, r.log); err != nil {
		r.transport.close()
		return nil, err
	}
	return r, nil
}

func (r *runner) run() {
	defer r.host.retire(r)
	defer r.survivePanic()
	for {
		wakeAt, eager := r.step()
		switch {
		case r.status.Phase == link.Over && (len(r.conns) == 0 || r.suspension != nil):
			return
		case r.suspension != nil:
			r.detach()
			return
		}
		var deadline time.Time
		if wakeAt != game.Never {
			deadline = r.created.Add(wakeAt)
		}
		r.transport.wait(deadline, eager)
		if late := time.Since(deadline); !eager && late >= 0 {
			r.host.metrics.tickLateness.Observe(late.Seconds())
		}
	}
}

// survivePanic confines a fault to its own game, whose journal still gives a result.
func (r *runner) survivePanic() {
	if cause := recover(); cause != nil {
		r.log.Error("a game failed and was ended; please report this", "panic", cause, "stack", string(debug.Stack()))
		r.status.Phase, r.status.Players = link.Over, nil
		r.announce()
	}
}

// step is one wake: read everything, let the game act, and write once to each player.
func (r *runner) step() (wakeAt time.Duration, eager bool) {
	now := time.Since(r.created)
	buf := sharedBuffers.Get().(*buffers)
	defer sharedBuffers.Put(buf)
	for _, c := range r.conns {
		r.receive(now, c, buf)
	}
	var answers []func()
	for _, m := range r.box.take() {
		if m.before != nil {
			phase := r.game.Phase()
			answers = append(answers, func() { m.before <- phase })
		}
		r.open(now, m)
	}
	out := r.game.Advance(now)

	// Journal first: a packet that a player saw must outlive a crash.
	r.recorder.append(out.Journal.Seal())
	for _, effect := range out.Effects {
		r.carryOut(now, effect)
	}
	wakeAt = min(out.WakeAt, r.flush(now, out, buf))
	if out.Changed {
		r.publish()
	}
	for _, answer := range answers {
		answer()
	}
	out.Reset()
	return wakeAt, out.Eager
}

func (r *runner) open(now time.Duration, m mail) {
	var c *conn
	if m.conn != nil {
		if c = r.adopt(m.conn); c == nil {
			return
		}
	}
	switch ev := m.event.(type) {
	case game.Joining:
		ev.Conn = c.id
		// Anybody can name any realm. The game refuses a joiner from one that does not list it.
		if listing := r.adverts.on(ev.Realm); listing != nil {
			ev.Account = listing.Account()
		} else {
			ev.Profile.Role, ev.Profile.Reserved = command.Everyone, false
		}
		m.event = ev
	case game.Reconnecting:
		ev.Conn = c.id
		m.event = ev
	case game.Suspended:
		r.suspension = &ev
	}
	r.game.Step(now, m.event)
}

// adopt gives nil if it had to close the connection.
func (r *runner) adopt(netConn net.Conn) *conn {
	socket, err := r.transport.adopt(netConn)
	if err != nil {
		r.log.Error("cannot take a player's connection; raise the limit on open files", "error", err)
		return nil
	}
	r.lastConn++
	c := &conn{id: r.lastConn, socket: socket}
	r.conns = append(r.conns, c)
	return c
}

func (r *runner) conn(id game.ConnID) *conn {
	if i := slices.IndexFunc(r.conns, func(c *conn) bool { return c.id == id }); i >= 0 {
		return r.conns[i]
	}
	return nil
}

func (r *runner) carryOut(now time.Duration, effect game.Effect) {
	switch e := effect.(type) {
	case game.Close:
		if c := r.conn(e.Conn); c != nil {
			c.beginClose(now)
		}
	case game.Verify:
		r.verify(e)
	case game.Ask:
		go r.ask(e)
	case game.Did:
		go r.did(e.Question)
	case game.Rehost:
		go r.rehost(e)
	case game.Grant:
		r.grant(e.Ticket)
	case game.Reconnected:
		r.host.metrics.reconnects.Inc()
	case game.Log:
		r.log.LogAttrs(r.host.ctx, e.Level, e.Message, e.Attrs...)
	}
}

func (r *runner) grant(ticket game.Ticket) {
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	r.tickets, r.host.tickets[ticket] = append(r.tickets, ticket), r
}

func (r *runner) verify(e game.Verify) {
	c, listing := r.conn(e.Conn), r.adverts.on(e.Who.Realm)
	if c == nil || listing == nil {
		return
	}
	c.cancelCheck = listing.Check(e.Who.Name, func(v realm.Verdict) {
		switch v.Kind {
		case realm.Verified:
			r.post(mail{event: game.Vouched{Conn: e.Conn}})
		case realm.Elsewhere:
			r.post(mail{event: game.FoundElsewhere{Conn: e.Conn, Where: v.Detail}})
		case realm.Coded:
			r.post(mail{event: game.CodeWhispered{Conn: e.Conn, Code: v.Detail}})
		}
	})
}

func (r *runner) ask(e game.Ask) {
	ctx, cancel := context.WithTimeout(r.host.ctx, askLimit)
	defer cancel()
	lines, err := r.host.manager.Ask(ctx, e.Question)
	if err != nil {
		r.log.Warn("the manager did not answer a command", "line", e.Question.Line, "error", err)
	}
	r.post(mail{event: game.Answered{Conn: e.Conn, Lines: lines, Failed: err != nil}})
}

func (r *runner) did(q link.Question) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.host.ctx), askLimit)
	defer cancel()
	if err := r.host.manager.Did(ctx, q); err != nil {
		r.log.Warn("an admin's command is missing from the audit log", "admin", q.Caller.Name, "line", q.Line, "error", err)
	}
}

func (r *runner) rehost(e game.Rehost) {
	ctx, cancel := context.WithTimeout(r.host.ctx, rehostLimit)
	defer cancel()
	r.post(mail{event: game.Rehosted{Rehost: e, Problem: asLinkError(r.adverts.rename(ctx, e))}})
}

func (r *runner) publish() {
	if r.status.Phase != link.Over {
		r.status = r.game.Status()
		r.announce()
	}
}

// announce frees the account and the place first, since the manager may ask for the next lobby at once.
func (r *runner) announce() {
	r.adverts.show(r.status)
	if r.status.Phase == link.Over {
		r.host.unregister(r)
		r.host.running.Go(func() { r.recorder.finish(r.host.ctx) })
	}
	r.host.manager.Changed(r.status)
}

// release frees what the runner holds.
func (r *runner) release() {
	r.box.close()
	for _, c := range r.conns {
		c.close()
	}
	r.transport.close()
	r.recorder.finish(r.host.ctx)
}
