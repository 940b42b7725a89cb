package web

import (
	"context"
	"net"
	"net/http"
	"time"

	"golang.org/x/net/netutil"
)

const (
	maxConnections = 1024 // so that the site cannot use up the games' file descriptors
	maxWaiting     = 128
	maxWait        = 5 * time.Second
	longestRest    = 50 * time.Millisecond // a page that took longer was waiting, not working
	maxWorkers     = 2                     // half of the store's readers; ban checks need the others
)

var errBusy = failure{http.StatusServiceUnavailable, "The site is busy. Try again in a moment."}

func limit(l net.Listener) net.Listener { return netutil.LimitListener(l, maxConnections) }

// gate keeps pages to half of the processors at most, so that games always find one free.
// Of a lone processor, pages get half of the time.
type gate struct {
	working, waiting chan struct{}
	lone             bool
}

func newGate(processors int) *gate {
	return &gate{
		lone:    processors == 1,
		working: make(chan struct{}, min(max(processors/2, 1), maxWorkers)),
		waiting: make(chan struct{}, maxWaiting),
	}
}

func (g *gate) enter(ctx context.Context) bool {
	select {
	case g.waiting <- struct{}{}:
		defer func() { <-g.waiting }()
	default:
		return false
	}
	select {
	case g.working <- struct{}{}:
		return true
	case <-ctx.Done():
	case <-time.After(maxWait):
	}
	return false
}

func (g *gate) leave(entered time.Time) {
	if g.lone {
		time.AfterFunc(min(time.Since(entered), longestRest), func() { <-g.working })
	} else {
		<-g.working
	}
}

// gated holds a place while h makes its reply, but not while a slow client takes it.
func (s *Site) gated(h handler) handler {
	return func(r *request) (reply, error) {
		if !s.gate.enter(r.Context()) {
			return reply{}, errBusy
		}
		defer s.gate.leave(time.Now())
		return h(r)
	}
}
