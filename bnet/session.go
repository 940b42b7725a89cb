// Package bnet is one logged-on session with a PvPGN realm: logon, chat,
// adverts and the game index.
package bnet

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"wisp/bnet/bncs"
	"wisp/w3gs"
	"wisp/w3gs/wire"
)

const (
	// Timeout is how long the realm may take over any one request.
	Timeout = 10 * time.Second

	keepaliveEvery = 30 * time.Second
	maxPending     = 256 // requests that await their answers
	maxAnswer      = 64  // packets kept of one answer
	maxFrame       = 1<<16 - 1
)

// Reasons for which a session ends.
var (
	ErrClosed       = errors.New("the session was closed")
	ErrDisconnected = errors.New("the connection to the realm was lost")
	ErrSilent       = errors.New("the realm did not answer within " + Timeout.String())
)

// Session is a logged-on account. Its methods may be called concurrently.
//
// PvPGN's replies carry no request id, and a packet that it dislikes gets
// none. But it works in order and answers every Null, so each request ends
// with one: what arrives before the echo is that request's whole answer.
type Session struct {
	conn    net.Conn
	in      *bufio.Reader
	version w3gs.Version
	onEvent func(bncs.ChatEvent)
	out     chan []byte
	life    context.Context // its cause is why the session ended
	cancel  context.CancelCauseFunc
	loops   sync.WaitGroup

	mu      sync.Mutex
	pending []*request
}

type request struct {
	answer   []bncs.Packet
	done     chan struct{}
	deadline *time.Timer
}

func newSession(conn net.Conn, cfg Config) *Session {
	s := &Session{conn: conn, in: bufio.NewReader(conn), version: cfg.Version, onEvent: cfg.OnEvent, out: make(chan []byte, maxPending)}
	s.life, s.cancel = context.WithCancelCause(context.Background())
	s.loops.Go(s.writeLoop)
	return s
}

// Done is closed when the session has ended.
func (s *Session) Done() <-chan struct{} { return s.life.Done() }

// Err says why the session ended, or is nil while it lasts.
func (s *Session) Err() error { return context.Cause(s.life) }

// LocalAddr is this end of the connection.
func (s *Session) LocalAddr() net.Addr { return s.conn.LocalAddr() }

// Close logs off. No event is delivered after it returns, so OnEvent must not call it.
func (s *Session) Close() {
	s.end(ErrClosed)
	s.loops.Wait()
}

func (s *Session) end(cause error) {
	s.cancel(cause)
	_ = s.conn.Close()
}

func (s *Session) write(b []byte) {
	select {
	case s.out <- b:
	default:
		s.end(fmt.Errorf("%w: it has stopped reading", ErrDisconnected))
	}
}

func (s *Session) writeLoop() {
	for {
		select {
		case b := <-s.out:
			if _, err := s.conn.Write(b); err != nil {
				s.end(fmt.Errorf("%w: %w", ErrDisconnected, err))
			}
		case <-s.Done():
			return
		}
	}
}

// next reads on to the next packet of a known kind, and answers pings on the way.
func (s *Session) next() (bncs.Packet, error) {
	for {
		var p bncs.Packet
		frame, err := wire.ReadFrame(s.in, nil, maxFrame)
		if err == nil {
			p, err = bncs.DecodeServer(frame)
		}
		if errors.Is(err, bncs.ErrUnknown) {
			continue
		}
		if err != nil {
			s.end(fmt.Errorf("%w: %w", ErrDisconnected, err))
			return nil, s.Err()
		}
		if _, ping := p.(bncs.Ping); !ping {
			return p, nil
		}
		s.write(bncs.Append(nil, p))
	}
}

func (s *Session) readLoop() {
	for {
		p, err := s.next()
		if err != nil {
			return
		}
		event, isEvent := p.(bncs.ChatEvent)
		if isEvent && s.onEvent != nil {
			s.onEvent(event)
		}
		if !isEvent || event.Kind == bncs.EventInfo || event.Kind == bncs.EventError {
			s.collect(p)
		}
	}
}

// collect adds p to the answer of the oldest request.
func (s *Session) collect(p bncs.Packet) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.pending) == 0 {
		return
	}
	oldest := s.pending[0]
	if _, last := p.(bncs.Null); last {
		oldest.deadline.Stop()
		close(oldest.done)
		s.pending = s.pending[1:]
	} else if len(oldest.answer) < maxAnswer {
		oldest.answer = append(oldest.answer, p)
	}
}

// exchange sends packets and returns the realm's answer to them. If ctx ends
// first, the realm still acts on them.
func (s *Session) exchange(ctx context.Context, packets ...bncs.Packet) ([]bncs.Packet, error) {
	if err := errors.Join(ctx.Err(), s.Err()); err != nil {
		return nil, err
	}
	req := &request{done: make(chan struct{}), deadline: s.startDeadline()}
	s.mu.Lock()
	s.pending = append(s.pending, req)
	s.write(bncs.Append(bncs.Append(nil, packets...), bncs.Null{}))
	s.mu.Unlock()
	select {
	case <-req.done:
		return req.answer, nil
	case <-s.Done():
		return nil, s.Err()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *Session) startDeadline() *time.Timer {
	return time.AfterFunc(Timeout, func() { s.end(ErrSilent) })
}

func (s *Session) send(ctx context.Context, packets ...bncs.Packet) error {
	_, err := s.exchange(ctx, packets...)
	return err
}

// keepAlive finds a dead link, which the realm's own pings would not: they
// stop while the account is in a game.
func (s *Session) keepAlive() {
	for {
		select {
		case <-time.After(keepaliveEvery):
			_ = s.send(s.life) // a failure ends the session
		case <-s.Done():
			return
		}
	}
}

// only picks the packets of one type.
func only[T bncs.Packet](packets []bncs.Packet) []T {
	var picked []T
	for _, p := range packets {
		if p, ok := p.(T); ok {
			picked = append(picked, p)
		}
	}
	return picked
}
