// Package proxy is the player's side of GProxy. It stands between Warcraft III
// and a realm, draws reconnectable games through itself, and mends their
// connections when they break.
package proxy

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"sync"
	"time"

	"wisp/bnet"
	"wisp/bnet/bncs"
	"wisp/w3gs"
)

const (
	maxConnections = 32 // a game opens a handful
	maxFrame       = 1<<16 - 1
	dialTimeout    = 10 * time.Second
	greetTimeout   = 30 * time.Second

	// label starts every line that the proxy shows in the game.
	label = "[wisp proxy] "
)

// Options configures a Proxy.
type Options struct {
	Realm  string        // host, or host:port
	Follow string        // an account whose lobbies are announced and listed first, if any
	Dial   bnet.DialFunc // nil means the network
	Log    *slog.Logger
}

// Proxy serves the realm connections and the game connections of the game
// clients on this machine, on one port.
type Proxy struct {
	opts     Options
	listener net.Listener
	address  netip.AddrPort
	replies  *bnet.Replies
	lobbies  lobbies
}

// New checks the options. The listener must be on IPv4 loopback: whoever
// reaches it acts from this machine's address.
func New(listener net.Listener, opts Options) (*Proxy, error) {
	address, err := netip.ParseAddrPort(listener.Addr().String())
	if err == nil {
		err = CheckAddress(address)
	}
	if err != nil {
		return nil, err
	}
	if opts.Follow != "" && !bnet.IsAccountName(opts.Follow) {
		return nil, fmt.Errorf("cannot follow %q, which is not the name of an account", opts.Follow)
	}
	if opts.Realm, err = bnet.FullAddress(opts.Realm); err != nil {
		return nil, err
	}
	if opts.Dial == nil {
		opts.Dial = new(net.Dialer).DialContext
	}
	replies, err := bnet.Patterns{}.Compile()
	if err != nil {
		return nil, err
	}
	return &Proxy{opts: opts, listener: listener, address: address, replies: replies}, nil
}

// CheckAddress says why the proxy may not listen on address, or returns nil.
func CheckAddress(address netip.AddrPort) error {
	if ip := address.Addr(); !ip.Is4() || !ip.IsLoopback() {
		return fmt.Errorf("the proxy listens on IPv4 loopback only, and %s is not; use an address such as 127.0.0.1:6112", address)
	}
	return nil
}

// Serve runs until ctx ends, which is no error. It then leaves any game and closes the listener.
func (p *Proxy) Serve(parent context.Context) error {
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	context.AfterFunc(ctx, func() { p.listener.Close() })
	places := make(chan struct{}, maxConnections)
	for {
		conn, err := p.listener.Accept()
		if err != nil {
			if parent.Err() != nil {
				err = nil
			}
			return err
		}
		select {
		case places <- struct{}{}:
			workers.Go(func() {
				if err := p.serve(ctx, conn); err != nil && ctx.Err() == nil {
					p.opts.Log.Warn("connection ended", "reason", err)
				}
				<-places
			})
		default:
			p.opts.Log.Warn("refusing a connection: too many are open", "limit", maxConnections)
			conn.Close()
		}
	}
}

// stream is a connection whose reads are buffered.
type stream struct {
	net.Conn
	in *bufio.Reader
}

func buffered(conn net.Conn) stream { return stream{conn, bufio.NewReader(conn)} }

func (s stream) Read(b []byte) (int, error) { return s.in.Read(b) }

// serve routes a connection by its first byte.
func (p *Proxy) serve(ctx context.Context, conn net.Conn) error {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	game := buffered(conn)
	_ = conn.SetReadDeadline(time.Now().Add(greetTimeout)) // fails only when closed, as the read then does
	first, err := game.in.Peek(1)
	if err != nil {
		return unlessClosed(err)
	}
	if first[0] == w3gs.Magic {
		return p.relayGame(ctx, game)
	}
	_ = conn.SetReadDeadline(time.Time{})
	realm, err := p.dial(ctx, p.opts.Realm)
	if err != nil {
		return fmt.Errorf("cannot reach the realm: %w", err)
	}
	defer realm.Close()
	if first[0] == bncs.Selector {
		return p.relayRealm(ctx, game, buffered(realm))
	}
	return splice(game, realm)
}

func (p *Proxy) dial(ctx context.Context, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, err := p.opts.Dial(ctx, "tcp4", address)
	if err == nil && conn.RemoteAddr().String() == p.address.String() {
		conn.Close()
		return nil, fmt.Errorf("%s leads back to the proxy; name the server by its own IP address", address)
	}
	return conn, err
}

// splice copies both ways, unread, until either side closes. File transfers go this way.
func splice(game, realm net.Conn) error {
	return untilFirstEnds(
		func() { game.Close(); realm.Close() },
		func() error { _, err := io.Copy(realm, game); return err },
		func() error { _, err := io.Copy(game, realm); return err },
	)
}

// untilFirstEnds runs the jobs side by side. When one ends, stop must end the others.
func untilFirstEnds(stop func(), jobs ...func() error) error {
	results := make(chan error, len(jobs))
	var workers sync.WaitGroup
	for _, job := range jobs {
		workers.Go(func() { results <- job() })
	}
	err := <-results
	stop()
	workers.Wait()
	return unlessClosed(err)
}

func unlessClosed(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
