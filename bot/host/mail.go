package host

import (
	"net"
	"sync"

	"wisp/bot/game"
	"wisp/bot/link"
)

// mail is how other goroutines reach a game.
type mail struct {
	event game.Event
	conn  net.Conn // comes with a game.Joining or game.Reconnecting
	// before gets the phase in which the event found the game, once the event has had its effect.
	before chan<- link.Phase
}

// Joins can fill only part of a mailbox, so answers to the game's own questions always fit.
const (
	maxMail           = 1024
	maxMailBeforeJoin = 64
)

type mailbox struct {
	mu     sync.Mutex
	items  []mail
	closed bool
}

// post never blocks. It tells whether the game will get the mail.
func (r *runner) post(m mail) bool {
	r.box.mu.Lock()
	defer r.box.mu.Unlock()
	if size := len(r.box.items); r.box.closed || size >= maxMail || m.conn != nil && size >= maxMailBeforeJoin {
		return false
	}
	r.box.items = append(r.box.items, m)
	r.transport.wake()
	return true
}

func (b *mailbox) take() []mail {
	b.mu.Lock()
	defer b.mu.Unlock()
	items := b.items
	b.items = nil
	return items
}

// close turns away what is still waiting.
func (b *mailbox) close() {
	b.mu.Lock()
	b.closed = true
	b.mu.Unlock()
	for _, m := range b.take() {
		if m.conn != nil {
			m.conn.Close()
		}
		if m.before != nil {
			m.before <- link.Over
		}
	}
}
