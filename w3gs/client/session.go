package client

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"sync"
	"time"

	"wisp/w3gs/wire"
)

const (
	clockStep    = time.Second
	closeTimeout = time.Second // for the last output
)

// ErrDisconnected means that a session's connection ended.
var ErrDisconnected = errors.New("disconnected")

// Session runs a Player over a connection. While it does, touch the player
// only inside Do and Wait.
type Session struct {
	conn    net.Conn
	output  chan struct{} // there may be something to write
	closing chan struct{}
	close   sync.Once
	workers sync.WaitGroup

	mu      sync.Mutex
	player  *Player
	changed chan struct{} // closed and replaced on each change
	err     error
}

// Dial connects to a host and asks to join.
func Dial(ctx context.Context, address string, opts Options) (*Session, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return Attach(conn, New(opts)), nil
}

// Attach runs player over conn until Close. To reconnect, close the old
// session, call the player's Reconnect and attach it to a new connection.
func Attach(conn net.Conn, player *Player) *Session {
	s := &Session{
		conn: conn, player: player,
		output: make(chan struct{}, 1), closing: make(chan struct{}), changed: make(chan struct{}),
	}
	s.output <- struct{}{}
	s.workers.Go(s.read)
	s.workers.Go(s.write)
	return s
}

// Do lets act use the player, and sends what results.
func (s *Session) Do(act func(*Player)) {
	s.update(func(p *Player) error { act(p); return nil })
}

// Wait returns nil once done holds, or else the error that ended the session or ctx.
func (s *Session) Wait(ctx context.Context, done func(*Player) bool) error {
	for {
		s.mu.Lock()
		ok, err, changed := done(s.player), s.err, s.changed
		s.mu.Unlock()
		if ok {
			return nil
		}
		if err != nil {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Close sends what is pending and closes the connection. It reports a rule
// that the host broke, if it broke one.
func (s *Session) Close() error {
	s.close.Do(func() {
		_ = s.conn.SetWriteDeadline(time.Now().Add(closeTimeout)) // fails only when closed already
		close(s.closing)
	})
	s.workers.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	if errors.Is(s.err, ErrDisconnected) {
		return nil
	}
	return s.err
}

// update applies change and tells whether the session is still sound.
func (s *Session) update(change func(*Player) error) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := change(s.player); s.err == nil {
		s.err = err
	}
	close(s.changed)
	s.changed = make(chan struct{})
	select {
	case s.output <- struct{}{}:
	default:
	}
	return s.err == nil
}

func (s *Session) read() {
	defer s.conn.Close()
	in, buf := bufio.NewReader(s.conn), make([]byte, math.MaxUint16)
	for sound := true; sound; {
		frame, err := wire.ReadFrame(in, buf, len(buf))
		sound = s.update(func(p *Player) error {
			switch {
			case err == nil:
				return p.Receive(frame)
			case errors.Is(err, wire.ErrFrameLength):
				return p.blame(err)
			}
			return p.blame(fmt.Errorf("%w: %w", ErrDisconnected, err))
		})
	}
}

func (s *Session) write() {
	defer s.conn.Close()
	clock := time.NewTicker(clockStep)
	defer clock.Stop()
	for open := true; open; {
		select {
		case <-s.output:
		case <-clock.C:
			open = s.update(func(p *Player) error { return p.Advance(clockStep) })
		case <-s.closing:
			open = false
		}
		s.mu.Lock()
		out := s.player.TakeOutput()
		s.mu.Unlock()
		if len(out) > 0 {
			_, _ = s.conn.Write(out) // the reader reports a dead connection, after what the host still sent
		}
	}
}
