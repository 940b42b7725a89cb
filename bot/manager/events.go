package manager

import (
	"context"
	"sync"

	"wisp/bot/link"
	"wisp/stats"
	"wisp/stats/store"
)

const maxUnreadEvents = 256

// EventKind says what an Event tells of.
type EventKind string

// Kinds of Event.
const (
	LobbyOpened  EventKind = "lobby"
	ResultStored EventKind = "result"
	ReportFiled  EventKind = "report"
)

// Event is news for the outside. It may hold private names and addresses, and must not be changed.
type Event struct {
	Kind    EventKind
	Lobby   link.Status   // of LobbyOpened
	Game    *stats.Game   // of ResultStored, with its ID
	Booking store.Booking // of ResultStored
	Report  store.Report  // of ReportFiled
}

type news struct {
	mu      sync.Mutex
	readers map[chan Event]bool
}

// Subscribe delivers events until ctx ends, and then closes the channel. A reader that falls far behind loses the newest.
func (m *Manager) Subscribe(ctx context.Context) <-chan Event {
	n, events := &m.news, make(chan Event, maxUnreadEvents)
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.readers == nil {
		n.readers = map[chan Event]bool{}
	}
	n.readers[events] = true
	context.AfterFunc(ctx, func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.readers, events)
		close(events)
	})
	return events
}

func (n *news) publish(e Event) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for reader := range n.readers {
		select {
		case reader <- e:
		default:
		}
	}
}
