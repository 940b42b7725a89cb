package manager

import (
	"context"
	"slices"
	"sync"
	"time"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats"
)

const (
	maxWaiting  = 500 // on one realm
	longestWait = time.Hour
	// queuePoll finds the room that comes with no game's end, as when an account logs on.
	queuePoll = 250 * time.Millisecond
)

// Waiting is a place in a queue.
type Waiting struct {
	link.Request
	Since time.Time
	level command.Role
}

// queue holds one realm's requests by level and then age. Realms share no
// accounts, so each has its own, and one that is down holds up no other.
type queue struct {
	realm Realm
	added signal
	// serving is held while entries are tried, so that none is changed or withdrawn as its lobby opens.
	serving turn

	mu      sync.Mutex
	entries []Waiting
}

func newQueue(r Realm) *queue { return &queue{realm: r, added: newSignal(), serving: newTurn()} }

// queueOf gives nil for a player of no realm.
func (m *Manager) queueOf(who stats.Identity) *queue { return m.queues[stats.Fold(who.Realm)] }

func (q *queue) all() []Waiting {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Clone(q.entries)
}

func indexOf(entries []Waiting, owner stats.Identity) int {
	return slices.IndexFunc(entries, func(w Waiting) bool { return w.Owner.Is(owner) })
}

func (q *queue) holds(owner stats.Identity) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return indexOf(q.entries, owner) >= 0
}

func (q *queue) add(req link.Request, level command.Role) (place int, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.entries) >= maxWaiting {
		return 0, command.Refuse("The queue is full. Try again later.")
	}
	at := slices.IndexFunc(q.entries, func(w Waiting) bool { return w.level < level })
	if at < 0 {
		at = len(q.entries)
	}
	q.entries = slices.Insert(q.entries, at, Waiting{Request: req, Since: time.Now(), level: level})
	q.added.raise()
	return at + 1, nil
}

// replace changes what a waiting player asks for. It gives their place, or 0 if they have none.
func (q *queue) replace(req link.Request) int {
	if !q.holds(req.Owner) {
		return 0
	}
	defer q.serving.take()()
	q.mu.Lock()
	defer q.mu.Unlock()
	at := indexOf(q.entries, req.Owner)
	if at >= 0 {
		q.entries[at].Request = req
	}
	return at + 1
}

func (q *queue) remove(owner stats.Identity) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	at := indexOf(q.entries, owner)
	if at >= 0 {
		q.entries = slices.Delete(q.entries, at, at+1)
	}
	return at >= 0
}

// withdraw tells whether the player was waiting.
func (m *Manager) withdraw(who stats.Identity) bool {
	q := m.queueOf(who)
	if q == nil || !q.holds(who) {
		return false
	}
	defer q.serving.take()()
	return q.remove(who)
}

func (l listener) hearLeave(name string) {
	who := l.identity(name)
	if !l.queueOf(who).holds(who) {
		return
	}
	l.work.Go(l.users.account(who).hosting.inTurn(func() {
		if l.withdraw(who) {
			l.tell(who, "You left the channel, and so the queue.")
		}
	}))
}

// tend serves a queue whenever there may be room.
func (m *Manager) tend(ctx context.Context, q *queue) {
	for {
		freed := m.games.nextFreed()
		m.serve(ctx, q)
		var poll <-chan time.Time
		if len(q.all()) > 0 {
			poll = time.After(queuePoll)
		}
		select {
		case <-ctx.Done():
			return
		case <-freed:
		case <-q.added:
		case <-poll:
		}
	}
}

// serve opens lobbies until the host has no more room. An entry that cannot be served is passed over or dropped.
func (m *Manager) serve(ctx context.Context, q *queue) {
	if len(q.all()) == 0 {
		return
	}
	defer q.serving.take()()
	full := map[string]bool{} // by region, so that an empty one holds up no other
	for _, w := range q.all() {
		state := m.switches.get()
		switch {
		case time.Since(w.Since) > longestWait:
			q.remove(w.Owner)
			m.tell(w.Owner, "No lobby came free within an hour, so you have left the queue.")
		case state.all.off:
			q.remove(w.Owner)
			m.tell(w.Owner, "%s", m.switches.admit(w.Request))
		case !full[w.Region] && (w.League == nil || !state.rated.off):
			full[w.Region] = !m.serveOne(ctx, q, w)
		}
	}
}

// serveOne is false if w has to wait on.
func (m *Manager) serveOne(ctx context.Context, q *queue, w Waiting) bool {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	var lobby link.Status
	err := m.checkUnbanned(ctx, w.Owner)
	if own, has := m.games.lobbyOf(w.Owner); err == nil && has { // it was handed to them meanwhile
		err = stillOpen(own)
	}
	if err == nil {
		lobby, err = m.open(ctx, w.Request)
	}
	if mustWait(err) || err != nil && ctx.Err() != nil {
		return false
	}
	q.remove(w.Owner)
	if err != nil {
		m.tell(w.Owner, "Your turn came, but no lobby opened. %s", m.forPlayer(w.Owner, explain(err)))
	} else {
		Hosted{Lobby: lobby}.announce(func(format string, args ...any) { m.tell(w.Owner, format, args...) })
	}
	return true
}

// Queue lists who waits for a lobby, realm by realm, each in its order.
func (m *Manager) Queue() (waiting []Waiting) {
	for _, r := range m.cfg.Realms {
		waiting = append(waiting, m.queues[stats.Fold(r.Options().Name)].all()...)
	}
	return waiting
}

var queueRows = []row{{
	Name: "queue", Aliases: []string{"q"}, Args: []command.Arg{command.Number("place", 1, maxWaiting).Optional()}, Where: command.OnRealm,
	Summary: "List who waits for a lobby, or describe one place.", Example: "queue",
	Run: request.showQueue,
}}

func (r request) showQueue(c *command.Call) error {
	waiting := r.Queue()
	if q := r.queueOf(c.Identity); q != nil {
		waiting = q.all()
	}
	names := someOf(each(waiting, func(w Waiting) string { return w.Owner.Name }), halfALine)
	switch place, own := c.Number("place"), indexOf(waiting, c.Identity)+1; {
	case len(waiting) == 0:
		c.Reply("Nobody is waiting.")
	case place > len(waiting):
		return command.Refuse("The queue ends at %d.", len(waiting))
	case place > 0:
		w := waiting[place-1]
		name := r.nameFor(c.Identity, link.Status{Name: w.Name, Private: w.Private, Owner: w.Owner})
		c.Reply("Place %d: %s, for %dm, with %s on %s.", place, w.Owner.Name, minutesSince(w.Since), name, w.Map)
	case own > 0:
		c.Reply("You are number %d of %d: %s", own, len(waiting), names)
	default:
		c.Reply("Waiting (%d): %s", len(waiting), names)
	}
	return nil
}
