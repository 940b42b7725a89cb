package host

import (
	"bytes"
	"slices"
	"time"

	"wisp/bot/game"
	"wisp/w3gs/wire"
)

const (
	// readSize is the most that one wake takes from one player. A flooder is slowed, and nothing is dropped.
	readSize = 8 << 10
	maxFrame = 4 << 10
	// maxBacklog is above a full download window. A player who lets more pile up is disconnected.
	maxBacklog   = 4 << 20
	keptBacklog  = 8 << 10
	backlogRetry = 20 * time.Millisecond
	// linger lets a last message arrive: closing with unread input would reset the connection.
	linger = time.Second
)

// conn is a player's connection and its two buffers.
type conn struct {
	id          game.ConnID
	socket      socket
	partial     []byte // the start of a frame
	backlog     bytes.Buffer
	broken      bool
	closeBy     time.Duration // 0 until the game is done with it
	halfClosed  bool
	cancelCheck func()
}

func (c *conn) closing() bool { return c.closeBy != 0 }

func (r *runner) receive(now time.Duration, c *conn) {
	n, err := c.socket.read(r.scratch[:])
	c.broken = c.broken || err != nil
	if c.closing() {
		return
	}
	input := r.scratch[:n]
	if len(c.partial) > 0 {
		c.partial = append(c.partial, input...)
		input = c.partial
	}
	for {
		frame, err := wire.NextFrame(input, maxFrame)
		if err != nil {
			r.game.Step(now, game.Garbled{Conn: c.id})
			input = nil
		}
		if frame == nil {
			break
		}
		r.game.Receive(now, c.id, frame)
		input = input[len(frame):]
	}
	c.partial = append(c.partial[:0], input...)
	if c.broken {
		r.game.Step(now, game.Disconnected{Conn: c.id})
	}
}

func (c *conn) queue(b []byte) {
	if c.broken = c.broken || c.backlog.Len()+len(b) > maxBacklog; !c.broken {
		c.backlog.Write(b)
	}
}

// flush writes each backlog once, drops finished connections, and says when it needs to run again.
func (r *runner) flush(now time.Duration, eager bool) time.Duration {
	wakeAt := game.Never
	r.conns = slices.DeleteFunc(r.conns, func(c *conn) bool {
		c.write(eager)
		switch {
		case c.closing() && (c.broken || now >= c.closeBy):
			c.close()
			return true
		case c.closing():
			wakeAt = min(wakeAt, c.closeBy)
		case c.broken: // the next step reads what it still sent, and then tells the game
			wakeAt = now
		}
		if eager && c.backlog.Len() > 0 {
			wakeAt = min(wakeAt, now+backlogRetry)
		}
		return false
	})
	return wakeAt
}

func (c *conn) write(keepLargeBuffer bool) {
	if c.backlog.Len() > 0 && !c.broken {
		n, err := c.socket.write(c.backlog.Bytes())
		c.backlog.Next(n)
		c.broken = err != nil
	}
	switch {
	case c.backlog.Len() > 0:
	case c.closing() && !c.halfClosed:
		c.halfClosed = true
		c.socket.closeWrite()
	case !keepLargeBuffer && c.backlog.Cap() > keptBacklog:
		c.backlog = bytes.Buffer{}
	}
}

func (c *conn) beginClose(now time.Duration) {
	c.closeBy, c.partial = now+linger, nil
	c.stopCheck()
}

func (c *conn) stopCheck() {
	if c.cancelCheck != nil {
		c.cancelCheck()
		c.cancelCheck = nil
	}
}

func (c *conn) close() {
	c.stopCheck()
	c.socket.close()
}
