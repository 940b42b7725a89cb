// Package lan shows lobbies in the game's Local Area Network list: by UDP
// adverts, and from 1.30 on by mDNS as well.
package lan

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net"
	"net/netip"
	"reflect"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"wisp/w3gs"
	"wisp/w3gs/wire"
)

const (
	advertInterval   = 5 * time.Second
	answersPerSecond = 500 // datagrams, to all who search together
)

// Game is a lobby as the list shows it.
type Game struct {
	Version        w3gs.Version
	HostCounter    uint32
	EntryKey       uint32
	Name           string
	Stat           w3gs.StatString
	Type           w3gs.GameType
	Port           uint16 // TCP
	Players, Seats int    // shown from 1.30 on
}

// listing is a published Game.
type listing struct {
	Game
	created  time.Time
	revision uint64 // counts updates
}

// info always gives the most slots that the version has. A client sizes its
// table of players by the total, and a true count of open ones costs the last
// joiner their place.
func (l listing) info() []byte {
	slots := uint32(l.Version.Slots())
	return w3gs.Append(nil, w3gs.GameInfo{
		Product: l.Version.Product(), Version: l.Version.Number(), HostCounter: l.HostCounter, EntryKey: l.EntryKey,
		Name: l.Name, Stat: l.Stat, Type: l.Type, Slots: slots, Players: 1, OpenSlots: slots,
		AgeSeconds: uint32(time.Since(l.created).Seconds()), Port: l.Port,
	})
}

// socket is the part of *net.UDPConn that a Server uses.
type socket interface {
	ReadFromUDPAddrPort(b []byte) (int, netip.AddrPort, error)
	WriteToUDPAddrPort(b []byte, to netip.AddrPort) (int, error)
	Close() error
}

// Server advertises lobbies and answers searches for them.
type Server struct {
	log     *slog.Logger
	conn    socket
	addr    netip.AddrPort
	targets []netip.AddrPort // empty for the default
	answers *rate.Limiter
	wake    chan struct{}
	host    string // in mDNS; random, so that no name has to be negotiated

	networks func() []network
	join     func(net.Interface) (socket, error)

	// Only Run uses these.
	advertised map[uint32]listing
	failing    map[string]bool // by destination
	groups     map[netip.Prefix]socket
	readers    sync.WaitGroup

	mu    sync.Mutex
	games map[uint32]listing
}

// Listen binds the UDP port. Nothing is sent before Run, which also closes it.
func Listen(opts Options, log *slog.Logger) (*Server, error) {
	addr, targets, err := opts.addresses()
	if err != nil {
		return nil, err
	}
	conn, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(addr))
	if err != nil {
		return nil, fmt.Errorf("lan.listen: %w; if the game or another bot on this machine holds the port, remove lan.listen to advertise from a free one", err)
	}
	if addr, err = resolve(conn.LocalAddr().String()); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return newServer(conn, addr, targets, log), nil
}

func newServer(conn socket, addr netip.AddrPort, targets []netip.AddrPort, log *slog.Logger) *Server {
	return &Server{
		log: log, conn: conn, addr: addr, targets: targets,
		answers: rate.NewLimiter(answersPerSecond, answersPerSecond), wake: make(chan struct{}, 1),
		host:     fmt.Sprintf("wisp-%08x", rand.Uint32()),
		networks: func() []network { return networks(addr.Addr()) }, join: joinGroup,
		failing: map[string]bool{}, groups: map[netip.Prefix]socket{}, games: map[uint32]listing{},
	}
}

// Addr is the bound address.
func (s *Server) Addr() netip.AddrPort { return s.addr }

// Close releases the port of a server that will not be run.
func (s *Server) Close() error { return s.conn.Close() }

// Publish adds a lobby, or updates the one with its host counter. It never blocks.
func (s *Server) Publish(g Game) {
	s.mu.Lock()
	defer s.mu.Unlock()
	l, known := s.games[g.HostCounter]
	if known {
		l.revision++
	} else {
		l.created = time.Now()
	}
	l.Game = g
	s.games[g.HostCounter] = l
	s.notify()
}

// Withdraw takes a lobby off the list. It never blocks.
func (s *Server) Withdraw(hostCounter uint32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.games, hostCounter)
	s.notify()
}

func (s *Server) notify() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *Server) published() map[uint32]listing {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.games)
}

// Run serves until ctx ends, then withdraws every lobby and returns nil. A
// network that fails is logged, and is no reason to stop hosting.
func (s *Server) Run(ctx context.Context) error {
	s.readers.Go(func() { receive(s.conn, s.answerSearch) })
	defer s.readers.Wait()
	repeat := time.NewTicker(advertInterval)
	defer repeat.Stop()
	for {
		select {
		case <-s.wake:
			s.advertise(s.published(), false)
		case <-repeat.C:
			s.advertise(s.published(), true)
		case <-ctx.Done():
			s.advertise(nil, false)
			s.keepGroups(nil)
			return s.Close()
		}
	}
}

// advertise tells clients how games differs from what they were last told, or all of it.
func (s *Server) advertise(games map[uint32]listing, all bool) {
	var closed, changed []listing
	for counter, old := range s.advertised {
		if _, open := games[counter]; !open {
			closed = append(closed, old)
		}
	}
	for _, counter := range slices.Sorted(maps.Keys(games)) {
		if l, old := games[counter], s.advertised[counter]; all || !reflect.DeepEqual(l, old) {
			changed = append(changed, l)
		}
	}
	s.advertised = games
	if len(closed)+len(changed) > 0 {
		s.broadcast(closed, changed)
		s.multicast(closed, changed)
	}
}

func (s *Server) broadcast(closed, changed []listing) {
	var datagrams [][]byte
	for _, l := range closed {
		datagrams = append(datagrams, w3gs.Append(nil, w3gs.GameClosed{HostCounter: l.HostCounter}))
	}
	for _, l := range changed {
		datagrams = append(datagrams, l.info())
	}
	targets := s.targets
	if len(targets) == 0 {
		targets = defaultTargets(s.addr.Addr(), s.networks())
	}
	for _, target := range targets {
		for _, datagram := range datagrams {
			_, err := s.conn.WriteToUDPAddrPort(datagram, target)
			s.report(target.String(), err)
		}
	}
}

// report logs the first of a run of failures to reach a destination.
func (s *Server) report(destination string, err error) {
	if err != nil && !s.failing[destination] {
		s.log.Warn("cannot advertise on a network, so players there may not see the game; check lan.listen, lan.broadcast and the firewall",
			"to", destination, "error", err)
	}
	s.failing[destination] = err != nil
}

// receive hands over datagrams from nearby sources until conn is closed. Other
// errors concern one datagram: Windows reports an oversized one that way.
func receive(conn socket, handle func(datagram []byte, from netip.AddrPort)) {
	buf := make([]byte, 9000) // the most that mDNS allows
	for {
		n, from, err := conn.ReadFromUDPAddrPort(buf)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil && nearby(from.Addr()) {
			handle(buf[:n], from)
		}
	}
}

func (s *Server) answerSearch(datagram []byte, from netip.AddrPort) {
	frame, _ := wire.NextFrame(datagram, w3gs.MaxPacket)
	if frame == nil {
		return
	}
	packet, _ := w3gs.Parse(frame)
	search, ok := packet.(w3gs.Search)
	if !ok || s.answers.Tokens() < 1 {
		return
	}
	for counter, l := range s.published() {
		wanted := search.Product == l.Version.Product() && search.Version == l.Version.Number() &&
			(search.HostCounter == 0 || search.HostCounter == counter)
		if wanted && s.answers.Allow() {
			_, _ = s.conn.WriteToUDPAddrPort(l.info(), from) // the next advert makes up for a loss
		}
	}
}
