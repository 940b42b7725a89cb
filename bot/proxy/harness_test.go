package proxy

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bnet"
	"wisp/bnet/auth"
	"wisp/bnet/bncs"
	"wisp/bnet/practice"
	"wisp/w3gs"
	"wisp/w3gs/client"
	"wisp/w3gs/gproxy"
	"wisp/w3gs/wire"
)

const (
	virtualHost, ann, bob w3gs.PlayerID = 1, 2, 3

	hostCounter = 0x10000007
	realmAddr   = "realm.test:6112"
	fileAddr    = "files.test:6112"
)

var (
	proxyAddr = netip.MustParseAddrPort("127.0.0.1:7112")
	ticket    = gproxy.HostInit{Port: 6114, Player: ann, Key: 0xC0FFEE, EmptyTicks: 2}
	tick      = w3gs.Tick{Millis: 100}
	table     = w3gs.SlotTable{Slots: []w3gs.Slot{seat(ann), seat(bob)}}
	toLobby   = []w3gs.Packet{
		w3gs.Joined{Table: table, Player: ann}, introduce(virtualHost, "wisp"), introduce(bob, "bob"),
		w3gs.MapCheck{Path: `Maps\a.w3x`, Size: 1}, w3gs.SlotInfo{Table: table},
	}
	toLoading = []w3gs.Packet{w3gs.CountdownStart{}, w3gs.PlayerLeft{Player: virtualHost, Reason: w3gs.LeftLobby}, w3gs.CountdownEnd{}}
	toPlaying = []w3gs.Packet{w3gs.PlayerLoaded{Player: ann}, w3gs.PlayerLoaded{Player: bob}, tick}
)

func seat(id w3gs.PlayerID) w3gs.Slot {
	return w3gs.Slot{Player: id, Download: 100, Status: w3gs.SlotTaken, Color: uint8(id), Race: w3gs.RaceOrc, Handicap: 100}
}

func introduce(id w3gs.PlayerID, name string) w3gs.Packet {
	return w3gs.PlayerInfo{Player: id, Name: name, Extra: []byte{0}}
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// world is a proxy, a practice realm and a scripted host, in simulated time.
type world struct {
	t        *testing.T
	realm    *practice.Server
	host     *fakeHost
	listener *pipeListener
	stop     func()
}

func simulate(t *testing.T, opts Options, story func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, realm: practice.New(practice.Options{}), host: &fakeHost{t: t}, listener: &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}}
		w.host.window.KeepFrom(0)
		if opts.Realm == "" {
			opts.Realm = realmAddr
		}
		opts.Dial, opts.Log = w.dial, slog.New(slog.DiscardHandler)
		p, err := New(w.listener, opts)
		require.NoError(t, err)
		ctx, cancel := context.WithCancel(context.Background())
		var served sync.WaitGroup
		served.Go(func() { assert.NoError(t, p.Serve(ctx)) })
		w.stop = func() { cancel(); served.Wait() }
		t.Cleanup(func() { w.stop(); w.realm.Close() })
		story(w)
	})
}

func (w *world) dial(ctx context.Context, network, address string) (net.Conn, error) {
	switch address {
	case realmAddr:
		return w.realm.Dial(ctx, network, address)
	case fileAddr:
		return echo(), nil
	}
	return w.host.accept(address)
}

type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
}

func (l *pipeListener) Addr() net.Addr { return net.TCPAddrFromAddrPort(proxyAddr) }
func (l *pipeListener) Close() error   { close(l.closed); return nil }

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) connect() net.Conn {
	near, far := net.Pipe()
	l.conns <- far
	return near
}

// user is an account on the realm.
type user struct {
	*bnet.Session
	mu     sync.Mutex
	events []bncs.ChatEvent
}

// logOn connects ann through the proxy, and everybody else directly.
func (w *world) logOn(name string) *user {
	u := new(user)
	cfg := bnet.Config{Address: realmAddr, Account: name, Password: "pw", Create: true, GamePort: 6113, Dial: w.realm.Dial}
	cfg.OnEvent = func(e bncs.ChatEvent) {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.events = append(u.events, e)
	}
	if name == "ann" {
		cfg.Exe, _ = auth.KnownExe(w3gs.DefaultVersion)
		cfg.Dial = func(context.Context, string, string) (net.Conn, error) { return w.listener.connect(), nil }
	}
	var err error
	u.Session, err = bnet.Connect(w.t.Context(), cfg)
	require.NoError(w.t, err)
	w.t.Cleanup(u.Close)
	require.NoError(w.t, u.JoinChannel(w.t.Context(), "league"))
	return u
}

func (u *user) heard(kind bncs.EventKind) (texts []string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, e := range u.events {
		if e.Kind == kind {
			texts = append(texts, e.Text)
		}
	}
	return texts
}

func advert(name, hostName string, side uint16) bnet.Advert {
	stat := w3gs.StatString{Width: side, Height: side, MapPath: `Maps\a.w3x`, HostName: hostName, MapSHA1: make([]byte, 20)}
	return bnet.Advert{Name: name, Info: bncs.GameInfo{FreeSlots: 11, HostCounter: hostCounter, Stat: stat}.Encode()}
}

func (w *world) list(account string, a bnet.Advert) *user {
	u := w.logOn(account)
	_, err := u.Host(w.t.Context(), a)
	require.NoError(w.t, err)
	return u
}

// join takes ann, a plain and strict client, into the lobby called "dota".
func (w *world) join() *client.Session {
	game, err := w.logOn("ann").FindGame(w.t.Context(), "dota")
	require.NoError(w.t, err)
	info, err := bncs.ParseGameInfo(game.Info)
	require.NoError(w.t, err)
	s := w.attach(info.HostCounter)
	w.host.send(toLobby...)
	return s
}

func (w *world) attach(counter uint32) *client.Session {
	s := client.Attach(w.listener.connect(), client.New(client.Options{Name: "ann", HasMap: true, HostCounter: counter}))
	w.t.Cleanup(func() { assert.NoError(w.t, s.Close()) })
	synctest.Wait()
	return s
}

// play takes ann past the first tick.
func (w *world) play() *client.Session {
	w.list("bot", advert("dota", "bot", gproxy.MapSide))
	s := w.join()
	w.host.send(toLoading...)
	s.Do((*client.Player).FinishLoading)
	w.host.send(toPlaying...)
	return s
}

func read[T any](s *client.Session, get func(*client.Player) T) (value T) {
	synctest.Wait()
	s.Do(func(p *client.Player) { value = get(p) })
	return value
}

func chatOf(s *client.Session) (lines []string) {
	for _, line := range read(s, (*client.Player).Heard) {
		lines = append(lines, line.Text)
	}
	return lines
}

// connected tells whether the proxy still holds the game's connection.
func connected(s *client.Session) bool {
	ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
	defer cancel()
	return errors.Is(s.Wait(ctx, func(*client.Player) bool { return false }), context.DeadlineExceeded)
}

// fakeHost speaks GPS by itself, and the game as it is told.
type fakeHost struct {
	t       *testing.T
	workers sync.WaitGroup

	mu       sync.Mutex
	down     bool // refuses connections
	forgot   bool // rejects reconnects
	required *gproxy.GameVersion
	spoil    func(*flakyLink)
	dials    []time.Time
	link     *flakyLink
	current  *peer
	window   gproxy.Window
	got      []w3gs.Packet
	gotGPS   []gproxy.Packet
}

func (h *fakeHost) with(change func()) {
	synctest.Wait()
	h.mu.Lock()
	change()
	h.mu.Unlock()
	synctest.Wait()
}

func (h *fakeHost) packets() (got []w3gs.Packet) {
	h.with(func() { got = slices.Clone(h.got) })
	return got
}

func (h *fakeHost) outage() { h.with(func() { h.down = true; h.link.Close() }) }

func (h *fakeHost) send(packets ...w3gs.Packet) {
	h.with(func() {
		for _, packet := range packets {
			frame := w3gs.Append(nil, packet)
			h.window.Add(frame)
			h.current.send(frame)
		}
	})
}

func (h *fakeHost) accept(address string) (net.Conn, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	want := "127.0.0.1:6114"
	if len(h.dials) == 0 {
		want = "127.0.0.1:6113"
	}
	assert.Equal(h.t, want, address)
	if h.dials = append(h.dials, time.Now()); h.down {
		return nil, errors.New("refused")
	}
	near, far := net.Pipe()
	if h.link = newFlakyLink(near); h.spoil != nil {
		h.spoil(h.link)
	}
	p := newPeer(buffered(far), &h.workers)
	go func() {
		defer p.close()
		for frame := range p.frames {
			if !h.receive(p, frame) {
				return
			}
		}
	}()
	return h.link, nil
}

func (h *fakeHost) receive(from *peer, frame wire.Frame) (stay bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if packet, err := w3gs.Parse(frame); err == nil {
		h.current, h.got = from, append(h.got, packet)
		return packet.ID() != w3gs.IDLeave
	}
	packet, err := gproxy.ParseFromClient(frame)
	assert.NoError(h.t, err)
	h.gotGPS = append(h.gotGPS, packet)
	switch packet := packet.(type) {
	case gproxy.ClientInit:
		if h.required != nil {
			from.send(gproxy.Append(nil, *h.required))
		} else {
			from.send(gproxy.Append(nil, ticket))
		}
	case gproxy.Ack:
		assert.NoError(h.t, h.window.Ack(packet.Received))
		from.send(gproxy.Append(nil, gproxy.Ack{Received: uint32(len(h.got))}))
	case gproxy.Reconnect:
		if h.forgot || packet.Key != ticket.Key || packet.Player != ann {
			from.send(gproxy.Append(nil, gproxy.Reject{Reason: gproxy.RejectNotFound}))
			return false
		}
		missed, err := h.window.Since(packet.Received)
		assert.NoError(h.t, err)
		h.current = from
		from.send(append(gproxy.Append(nil, gproxy.Resumed{Received: uint32(len(h.got))}), missed...))
	}
	return true
}

// flakyLink breaks once either direction has used up its bytes.
type flakyLink struct {
	net.Conn
	toProxy, toHost atomic.Int64
	silent, broken  atomic.Bool // a silent link breaks without telling anybody
}

func newFlakyLink(conn net.Conn) *flakyLink {
	l := &flakyLink{Conn: conn}
	l.toProxy.Store(1 << 40)
	l.toHost.Store(1 << 40)
	return l
}

func (l *flakyLink) allow(budget *atomic.Int64, size int) int {
	if l.broken.Load() {
		return 0
	}
	left := budget.Add(-int64(size))
	l.broken.CompareAndSwap(false, left < 0)
	return size + int(min(left, 0))
}

func (l *flakyLink) closeIfBroken() {
	if l.broken.Load() && !l.silent.Load() {
		l.Close()
	}
}

func (l *flakyLink) Read(b []byte) (n int, err error) {
	for n == 0 && err == nil {
		n, err = l.Conn.Read(b)
		n = l.allow(&l.toProxy, n)
		l.closeIfBroken()
	}
	return n, err
}

func (l *flakyLink) Write(b []byte) (int, error) {
	defer l.closeIfBroken()
	_, err := l.Conn.Write(b[:l.allow(&l.toHost, len(b))])
	return len(b), err
}
