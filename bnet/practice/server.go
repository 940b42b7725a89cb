// Package practice is a small realm for the demo and for tests. It answers as
// PvPGN does, traps included, and keeps everything in memory.
package practice

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"sync"
	"time"

	"wisp/bnet/auth"
)

// ServerName is what the realm calls itself, as a stock PvPGN does.
const ServerName = "PvPGN Realm"

const (
	maxConnections = 1000
	maxAccounts    = 10_000
	maxFriends     = 20
	maxUnsent      = 256 << 10 // bytes for one client; past it the client is dropped

	selectorTimeout = 2 * time.Minute
	flushTimeout    = time.Second
	defaultGamePort = 6112
)

// ErrFull means that the realm holds as many connections as it can.
var ErrFull = errors.New("the practice realm is full")

// Options are the ways in which realms differ. The zero value is a stock PvPGN.
type Options struct {
	// NoQuota turns the flood quota off.
	NoQuota bool
	// NoWatch deactivates /watch and /watchall, so that no watch notice is sent.
	NoWatch bool
	// NoticesFromServer sends watch and friend notices in the name of ServerName,
	// as the eurobattle fork does, and not in the name of the user concerned.
	NoticesFromServer bool
	// NoNewAccounts refuses to create accounts for clients.
	NoNewAccounts bool
	// MuteAllowed names the accounts that a muted user may still whisper to.
	// The whisper must spell the name exactly so, as on the eurobattle fork.
	MuteAllowed []string
	// Accounts holds the passwords of accounts that exist from the start, by name.
	Accounts map[string]string
	// Clans holds the members' names of each clan, the chieftain first.
	Clans [][]string
	// Log, if set, is told of accounts, logons and games. The realm waits for it.
	Log *slog.Logger
}

// Server is one realm. Inside a testing/synctest bubble, create it there.
type Server struct {
	options Options
	log     *slog.Logger
	running sync.WaitGroup

	// mu guards what follows and all that it points to. No socket is waited for under it.
	mu       sync.Mutex
	closed   bool
	clients  []*client
	accounts map[string]*account // by lower-cased name, as are muted and channels
	muted    map[string]bool
	channels map[string]*channel
	games    []*game // newest first
}

// New makes a realm. Clients reach it through Serve, Dial or both.
func New(options Options) *Server {
	s := &Server{
		options:  options,
		log:      cmp.Or(options.Log, slog.New(slog.DiscardHandler)),
		accounts: map[string]*account{},
		muted:    map[string]bool{},
		channels: map[string]*channel{},
	}
	for name, password := range options.Accounts {
		s.accounts[auth.Lower(name)] = newAccount(name, password, auth.Random())
	}
	return s
}

// Serve takes clients from l until ctx ends, which is no error. It then closes
// l and those clients. Accounts remain, so a second Serve acts as a restart.
func (s *Server) Serve(ctx context.Context, l net.Listener) error {
	var accepted sync.WaitGroup
	defer accepted.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = l.Close() })
	for {
		conn, err := l.Accept()
		if err != nil {
			if ctx.Err() != nil {
				return nil
			}
			return fmt.Errorf("practice realm: %w", err)
		}
		c, err := s.admit(conn)
		if err != nil {
			s.log.Warn("connection refused", "from", conn.RemoteAddr(), "cause", err)
			continue
		}
		accepted.Go(func() {
			defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
			c.run()
		})
	}
}

// Dial gives an in-memory connection, whatever the network and address. Both
// of its ends claim to be on 127.0.0.1. It has the form of net.Dialer.DialContext.
func (s *Server) Dial(ctx context.Context, _, _ string) (net.Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	near, far := net.Pipe()
	c, err := s.admit(loopbackPipe{far})
	if err != nil {
		return nil, err
	}
	go c.run()
	return loopbackPipe{near}, nil
}

// admit closes conn if it refuses it. Otherwise the caller must run the client.
func (s *Server) admit(conn net.Conn) (*client, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	switch {
	case s.closed:
		err = net.ErrClosed
	case len(s.clients) >= maxConnections:
		err = ErrFull
	default:
		c := newClient(s, conn)
		s.clients = append(s.clients, c)
		s.running.Add(1)
		return c, nil
	}
	_ = conn.Close()
	return nil, err
}

// Mute stops an account from talking and whispering, as a realm's admin can.
// The account need not exist yet.
func (s *Server) Mute(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.muted[auth.Lower(name)] = true
}

// Close drops every client, waits until they are gone and refuses new ones.
func (s *Server) Close() {
	s.mu.Lock()
	s.closed = true
	for _, c := range s.clients {
		c.drop()
	}
	s.mu.Unlock()
	s.running.Wait()
}

type loopbackPipe struct{ net.Conn }

func (p loopbackPipe) RemoteAddr() net.Addr { return p.LocalAddr() }

func (loopbackPipe) LocalAddr() net.Addr {
	return net.TCPAddrFromAddrPort(netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), defaultGamePort))
}
