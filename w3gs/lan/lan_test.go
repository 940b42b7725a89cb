package lan

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/w3gs"
)

type datagram struct {
	peer  netip.AddrPort
	bytes []byte
}

// fakeSocket touches no network, so tests may give it any address.
type fakeSocket struct {
	in   chan datagram
	mu   sync.Mutex
	sent []datagram
	err  error
}

func newFakeSocket() *fakeSocket { return &fakeSocket{in: make(chan datagram)} }

func (f *fakeSocket) ReadFromUDPAddrPort(b []byte) (int, netip.AddrPort, error) {
	d, open := <-f.in
	if !open {
		return 0, d.peer, net.ErrClosed
	}
	return copy(b, d.bytes), d.peer, nil
}

func (f *fakeSocket) WriteToUDPAddrPort(b []byte, to netip.AddrPort) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.sent = append(f.sent, datagram{to, bytes.Clone(b)})
	return len(b), f.err
}

func (f *fakeSocket) Close() error {
	close(f.in)
	return nil
}

func (f *fakeSocket) take() []datagram {
	synctest.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	sent := f.sent
	f.sent = nil
	return sent
}

func (f *fakeSocket) ask(from string, question []byte) []datagram {
	f.in <- datagram{netip.MustParseAddrPort(from), question}
	return f.take()
}

var (
	loopbackDevice = network{net.Interface{Flags: net.FlagLoopback}, netip.MustParsePrefix("127.0.0.1/8")}
	homeDevice     = network{net.Interface{Flags: net.FlagBroadcast | net.FlagMulticast}, netip.MustParsePrefix("192.168.137.2/24")}
	everybody      = netip.MustParseAddrPort("192.168.137.255:6112")
)

type fixture struct {
	*Server
	udp, group *fakeSocket
	logged     bytes.Buffer
	stop       func()
}

// simulate runs a server on fake sockets, in simulated time.
func simulate(t *testing.T, test func(*testing.T, *fixture)) {
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{udp: newFakeSocket(), group: newFakeSocket()}
		f.Server = newServer(f.udp, netip.MustParseAddrPort("0.0.0.0:6112"), []netip.AddrPort{everybody}, slog.New(slog.NewTextHandler(&f.logged, nil)))
		f.networks = func() []network { return []network{loopbackDevice, homeDevice} }
		f.join = func(net.Interface) (socket, error) { return f.group, nil }
		f.stop = run(t, f.Server)
		test(t, f)
	})
}

func run(t *testing.T, s *Server) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- s.Run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		require.NoError(t, <-done)
	})
	t.Cleanup(stop)
	return stop
}

func lobby(counter uint32, minor uint8) Game {
	return Game{
		Version: w3gs.Version{Minor: minor}, HostCounter: counter, EntryKey: 77, Name: "duel", Type: w3gs.TypeCustom,
		Stat: w3gs.StatString{MapPath: `Maps\duel.w3x`, HostName: "wisp"}, Port: 6113, Players: 3, Seats: 4,
	}
}

func search(version, counter uint32) []byte {
	return w3gs.Append(nil, w3gs.Search{Product: w3gs.FrozenThrone, Version: version, HostCounter: counter})
}

func only[P w3gs.Packet](t *testing.T, sent []datagram) P {
	t.Helper()
	require.Len(t, sent, 1)
	packet, err := w3gs.Parse(sent[0].bytes)
	require.NoError(t, err)
	require.IsType(t, *new(P), packet)
	return packet.(P)
}

func TestLobbyIsAdvertisedAtOnceThenEveryFiveSecondsUntilWithdrawn(t *testing.T) {
	simulate(t, func(t *testing.T, f *fixture) {
		game := lobby(7, 26)
		f.Publish(game)
		sent := f.udp.take()
		require.Equal(t, w3gs.GameInfo{
			Product: w3gs.FrozenThrone, Version: 26, HostCounter: 7, EntryKey: 77, Name: "duel", Stat: game.Stat,
			Slots: 12, Type: w3gs.TypeCustom, Players: 1, OpenSlots: 12, Port: 6113,
		}, only[w3gs.GameInfo](t, sent))
		require.Equal(t, everybody, sent[0].peer)

		time.Sleep(5 * time.Second)
		require.EqualValues(t, 5, only[w3gs.GameInfo](t, f.udp.take()).AgeSeconds)

		f.Publish(lobby(8, 26))
		require.EqualValues(t, 8, only[w3gs.GameInfo](t, f.udp.take()).HostCounter, "the other lobby is not repeated")
		game.Name = "renamed"
		f.Publish(game)
		require.Equal(t, "renamed", only[w3gs.GameInfo](t, f.udp.take()).Name)

		f.Withdraw(7)
		require.EqualValues(t, 7, only[w3gs.GameClosed](t, f.udp.take()).HostCounter)
		f.stop()
		require.EqualValues(t, 8, only[w3gs.GameClosed](t, f.udp.take()).HostCounter)
		require.Empty(t, f.group.take(), "no mDNS before 1.30")
	})
}

func TestAdvertGivesAllSlotsOfTheVersionAsOpen(t *testing.T) {
	for minor, slots := range map[uint8]uint32{24: 12, 28: 12, 29: 24} {
		simulate(t, func(t *testing.T, f *fixture) {
			f.Publish(lobby(1, minor))
			info := only[w3gs.GameInfo](t, f.udp.take())
			require.Equal(t, []uint32{uint32(minor), slots, slots}, []uint32{info.Version, info.Slots, info.OpenSlots})
		})
	}
}

func TestFailedBroadcastIsLoggedOnceAndSearchesAreStillAnswered(t *testing.T) {
	simulate(t, func(t *testing.T, f *fixture) {
		f.udp.err = errors.New("network is unreachable")
		f.Publish(lobby(1, 26))
		time.Sleep(time.Minute)
		require.Len(t, f.udp.take(), 13)
		require.Equal(t, 1, strings.Count(f.logged.String(), "network is unreachable"))
		require.Len(t, f.udp.ask("127.0.0.1:4000", search(26, 0)), 1)
	})
}

func TestOnlyMatchingSearchesFromNearbyAreAnswered(t *testing.T) {
	simulate(t, func(t *testing.T, f *fixture) {
		f.Publish(lobby(1, 26))
		f.Publish(lobby(2, 26))
		f.udp.take()
		for from, answers := range map[string]int{"127.1.0.9:1": 2, "10.1.2.3:6112": 2, "169.254.0.9:9": 2, "203.0.113.5:6112": 0} {
			sent := f.udp.ask(from, search(26, 0))
			require.Len(t, sent, answers, from)
			for _, d := range sent {
				require.Equal(t, from, d.peer.String())
			}
		}
		require.EqualValues(t, 2, only[w3gs.GameInfo](t, f.udp.ask("10.0.0.1:1", search(26, 2))).HostCounter)
		otherProduct := w3gs.Append(nil, w3gs.Search{Product: w3gs.ReignOfChaos, Version: 26})
		for _, question := range [][]byte{search(27, 0), search(26, 3), otherProduct, search(26, 0)[:9], {0xF7, 0x2F, 0, 0}, {}} {
			require.Empty(t, f.udp.ask("10.0.0.1:1", question))
		}
	})
}

func TestAnswersAreRateLimited(t *testing.T) {
	simulate(t, func(t *testing.T, f *fixture) {
		f.Publish(lobby(1, 26))
		f.udp.take()
		answered := 0
		for range 2 * answersPerSecond {
			answered += len(f.udp.ask("10.0.0.1:1", search(26, 0)))
		}
		require.Equal(t, answersPerSecond, answered)
		time.Sleep(time.Second)
		require.Len(t, f.udp.ask("10.0.0.1:1", search(26, 0)), 1)
	})
}

func TestDefaultsLeaveTheGamesPortFreeAndReachThisMachineAndEachNetwork(t *testing.T) {
	listen, targets, err := DefaultOptions().addresses()
	require.NoError(t, err)
	require.Zero(t, listen.Port())
	require.Empty(t, targets)
	require.False(t, DefaultOptions().Enabled)
	require.Equal(t, []netip.AddrPort{netip.MustParseAddrPort("127.0.0.1:6112"), everybody},
		defaultTargets(listen.Addr(), []network{loopbackDevice, homeDevice}))
}

func TestLoopbackListenerNamesNothingBeyondLoopback(t *testing.T) {
	nets := networks(loopback)
	require.NotEmpty(t, multicastNetworks(nets))
	for _, n := range nets {
		require.NotZero(t, n.device.Flags&net.FlagLoopback)
	}
	for _, target := range defaultTargets(loopback, nets) {
		require.True(t, target.Addr().IsLoopback())
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	require.ErrorContains(t, Options{Listen: "6112"}.Validate(), "lan.listen")
	require.ErrorContains(t, Options{Listen: "[::1]:6112"}.Validate(), "lan.listen")
	require.ErrorContains(t, Options{Listen: ":6112", Broadcast: []string{"10.0.0.255"}}.Validate(), "lan.broadcast")
	require.ErrorContains(t, Options{Listen: ":6112", Broadcast: []string{":6112"}}.Validate(), "lan.broadcast")
	require.ErrorContains(t, Options{Listen: "127.0.0.1:0", Broadcast: []string{"10.0.0.255:6112"}}.Validate(), "loopback")
	require.NoError(t, Options{Listen: "127.0.0.1:6112", Broadcast: []string{"127.255.255.255:6112"}}.Validate())
}

func TestOverRealSockets(t *testing.T) {
	player, err := net.ListenUDP("udp4", &net.UDPAddr{IP: loopback.AsSlice()})
	require.NoError(t, err)
	defer player.Close()
	require.NoError(t, player.SetDeadline(time.Now().Add(10*time.Second)))
	next := func() []datagram {
		buf := make([]byte, w3gs.MaxPacket)
		n, err := player.Read(buf)
		require.NoError(t, err)
		return []datagram{{bytes: buf[:n]}}
	}
	log := slog.New(slog.DiscardHandler)
	s, err := Listen(Options{Listen: "127.0.0.1:0", Broadcast: []string{player.LocalAddr().String()}}, log)
	require.NoError(t, err)
	run(t, s)

	s.Publish(lobby(1, 26))
	require.Equal(t, "duel", only[w3gs.GameInfo](t, next()).Name)
	_, err = player.WriteToUDPAddrPort(search(26, 0), s.Addr())
	require.NoError(t, err)
	require.Equal(t, "duel", only[w3gs.GameInfo](t, next()).Name)

	_, err = Listen(Options{Listen: s.Addr().String()}, log)
	require.ErrorContains(t, err, "lan.listen")
	require.ErrorContains(t, err, s.Addr().String())
}
