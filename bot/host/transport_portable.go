package host

import (
	"bytes"
	"errors"
	"net"
	"os"
	"sync"
	"time"
)

// portableTransport works on any net.Conn, at the price of two goroutines for each.
type portableTransport struct {
	input, woken chan struct{}
	timer        *time.Timer
}

func newPortableTransport() (transport, error) {
	return &portableTransport{input: make(chan struct{}, 1), woken: make(chan struct{}, 1), timer: time.NewTimer(0)}, nil
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (t *portableTransport) wake()  { signal(t.woken) }
func (t *portableTransport) close() { t.timer.Stop() }

func (t *portableTransport) wait(deadline time.Time, eager bool) {
	if t.timer.Stop(); !deadline.IsZero() {
		t.timer.Reset(time.Until(deadline))
	}
	var input <-chan struct{}
	if eager {
		input = t.input
	}
	select {
	case <-t.timer.C:
	case <-t.woken:
	case <-input:
	}
}

// portableBuffer bounds each direction, as a kernel's socket buffer does.
const portableBuffer = 256 << 10

type portableSocket struct {
	conn  net.Conn
	input chan<- struct{}
	pumps sync.WaitGroup

	mu                sync.Mutex
	changed           sync.Cond
	in, out           bytes.Buffer
	readErr, writeErr error
	finished, closed  bool // no more writes; no more of anything
}

func (t *portableTransport) adopt(conn net.Conn) (socket, error) {
	if err := conn.SetDeadline(time.Time{}); err != nil {
		conn.Close()
		return nil, err
	}
	s := &portableSocket{conn: conn, input: t.input}
	s.changed.L = &s.mu
	s.pumps.Go(s.pumpIn)
	s.pumps.Go(s.pumpOut)
	return s, nil
}

func (s *portableSocket) pumpIn() {
	buf := make([]byte, maxFrame)
	for more := true; more; {
		n, err := s.conn.Read(buf)
		s.mu.Lock()
		s.in.Write(buf[:n])
		s.readErr = err
		signal(s.input)
		for s.in.Len() >= portableBuffer && !s.closed {
			s.changed.Wait()
		}
		more = err == nil && !s.closed
		s.mu.Unlock()
	}
}

func (s *portableSocket) pumpOut() {
	var chunk []byte
	for {
		s.mu.Lock()
		for s.out.Len() == 0 && !s.finished && !s.closed {
			s.changed.Wait()
		}
		chunk = append(chunk[:0], s.out.Bytes()...)
		finished := s.finished
		s.mu.Unlock()
		if len(chunk) == 0 {
			if tcp, ok := s.conn.(*net.TCPConn); ok && finished {
				_ = tcp.CloseWrite() // the full close follows anyway
			}
			return
		}
		n, err := s.conn.Write(chunk)
		s.change(func() {
			s.out.Next(n)
			s.writeErr = err
		})
		if err != nil {
			return
		}
	}
}

func (s *portableSocket) change(act func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	act()
	s.changed.Broadcast()
}

func (s *portableSocket) read(p []byte) (n int, err error) {
	s.change(func() {
		if n = copy(p, s.in.Next(len(p))); n == 0 {
			err = s.readErr
		} else if s.in.Len() > 0 || s.readErr != nil {
			signal(s.input)
		}
	})
	return n, err
}

func (s *portableSocket) write(p []byte) (n int, err error) {
	s.change(func() {
		if err = s.writeErr; err == nil {
			n, err = s.out.Write(p[:min(len(p), portableBuffer-s.out.Len())])
		}
	})
	return n, err
}

func (s *portableSocket) closeWrite() { s.change(func() { s.finished = true }) }

func (s *portableSocket) detach() (file *os.File, unread, unsent []byte, err error) {
	defer s.conn.Close()
	s.change(func() { s.closed = true })
	tcp, ok := s.conn.(*net.TCPConn)
	if !ok || tcp.SetDeadline(time.Unix(1, 0)) != nil { // which interrupts the pumps
		return nil, nil, nil, errors.ErrUnsupported
	}
	s.pumps.Wait()
	file, err = tcp.File()
	return file, s.in.Bytes(), s.out.Bytes(), err
}

func (s *portableSocket) close() {
	s.change(func() { s.closed = true })
	s.conn.Close()
}
