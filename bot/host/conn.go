package host

import (
	"bytes"
	"slices"
	"sync"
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
	backlogRetry = 20 * time.Millisecond
	// linger lets a last message arrive: closing with unread input would reset the connection.
	linger = time.Second
)

// buffers serve one step at a time, of any game, and so stay in the processor's cache.
type buffers struct {
	in  [readSize]byte
	out []byte
}

var sharedBuffers = sync.Pool{New: func() any { return new(buffers) }}

// conn is a player's connection, and what is left over from earlier steps in each direction.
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

func (r *runner) receive(now time.Duration, c *conn, buf *buffers) {
	n, err := c.socket.read(buf.in[:])
	c.broken = c.broken || err != nil
	if c.closing() {
		return
	}
	input := buf.in[:n]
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

// flush writes once to each player, drops finished connections, and says when it needs to run again.
func (r *runner) flush(now time.Duration, out *game.Output, buf *buffers) time.Duration {
	wakeAt := game.Never
	r.conns = slices.DeleteFunc(r.conns, func(c *conn) bool {
		buf.out = buf.out[:0]
		for _, s := range out.Sends {
			if s.Conn == c.id {
				buf.out = append(buf.out, s.Bytes...)
			}
		}
		c.write(buf.out)
		switch {
		case c.closing() && (c.broken || now >= c.closeBy):
			c.close()
			return true
		case c.closing():
			wakeAt = min(wakeAt, c.closeBy)
		case c.broken: // the next step reads what it still sent, and then tells the game
			wakeAt = now
		}
		if out.Eager && c.backlog.Len() > 0 {
			wakeAt = min(wakeAt, now+backlogRetry)
		}
		return false
	})
	return wakeAt
}

func (c *conn) write(fresh []byte) {
	if c.backlog.Len() == 0 {
		c.queue(fresh[c.send(fresh):])
	} else {
		c.queue(fresh)
		c.backlog.Next(c.send(c.backlog.Bytes()))
	}
	if c.backlog.Len() > 0 {
		return
	}
	c.backlog = bytes.Buffer{} // most players never need one again
	if c.closing() && !c.halfClosed {
		c.halfClosed = true
		c.socket.closeWrite()
	}
}

// send gives how many bytes the socket took.
func (c *conn) send(b []byte) int {
	if len(b) == 0 || c.broken {
		return 0
	}
	n, err := c.socket.write(b)
	c.broken = err != nil
	return n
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
