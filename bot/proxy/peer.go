package proxy

import (
	"sync"
	"time"

	"wisp/w3gs/wire"
)

const (
	// maxUnsent caps the bytes that wait for one connection, and those kept for resending.
	maxUnsent    = 16 << 20
	framesAhead  = 64
	flushTimeout = time.Second
)

// peer is one side of a game connection, served so that neither side can stall the relay.
type peer struct {
	conn    stream
	frames  chan wire.Frame // closed when the connection ends
	wake    chan struct{}
	closing chan struct{}

	mu     sync.Mutex
	unsent []byte
}

func newPeer(conn stream, workers *sync.WaitGroup) *peer {
	p := &peer{conn: conn, frames: make(chan wire.Frame, framesAhead), wake: make(chan struct{}, 1), closing: make(chan struct{})}
	workers.Go(p.read)
	workers.Go(p.write)
	return p
}

// incoming is nil, and so never ready, for a peer that is gone.
func (p *peer) incoming() <-chan wire.Frame {
	if p == nil {
		return nil
	}
	return p.frames
}

// send never blocks. It ends a connection that is maxUnsent behind.
func (p *peer) send(b []byte) {
	if p == nil || len(b) == 0 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.unsent)+len(b) > maxUnsent {
		p.conn.Close()
		return
	}
	p.unsent = append(p.unsent, b...)
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// close ends the connection in the background, after what was sent. Call it once.
func (p *peer) close() {
	if p != nil {
		_ = p.conn.SetWriteDeadline(time.Now().Add(flushTimeout)) // fails only when closed already
		close(p.closing)
	}
}

func (p *peer) read() {
	defer close(p.frames)
	for {
		frame, err := wire.ReadFrame(p.conn, nil, maxFrame)
		if err != nil {
			return
		}
		select {
		case p.frames <- frame:
		case <-p.closing: // reading on, since unread bytes turn a close into a reset
		}
	}
}

func (p *peer) write() {
	defer p.conn.Close()
	for open := true; open; {
		select {
		case <-p.wake:
		case <-p.closing:
			open = false
		}
		p.mu.Lock()
		out := p.unsent
		p.unsent = nil
		p.mu.Unlock()
		if len(out) > 0 {
			_, _ = p.conn.Write(out) // the reader reports a dead connection, after what still arrived
		}
	}
}
