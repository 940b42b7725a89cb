package host

import (
	"net"
	"os"
	"time"
)

// transport is the platform's part of running a game: sockets that never block, and one way to sleep.
type transport interface {
	// adopt takes over a connection, and closes it if it cannot.
	adopt(net.Conn) (socket, error)
	// wait returns at the deadline (never, if zero), after wake, or if eager
	// when a socket has input. It may also return for no reason.
	wait(deadline time.Time, eager bool)
	// wake may be called from any goroutine.
	wake()
	close()
}

// socket reads and writes what it can at once, which may be nothing.
type socket interface {
	read(p []byte) (int, error)
	write(p []byte) (int, error)
	closeWrite()
	// detach gives the socket away, with the bytes that it has taken in and not passed on.
	detach() (file *os.File, unread, unsent []byte, err error)
	close()
}
