package host

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/link"
	"wisp/maps/catalog"
	"wisp/maps/mapgen"
	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/client"
	"wisp/w3gs/gproxy"
	"wisp/w3gs/lan"
	"wisp/w3gs/wire"
)

// patience only bounds a test that has already failed.
const patience = 20 * time.Second

// bench is a host on loopback, and stands in for its manager, its map folder and the players' LAN.
type bench struct {
	tb        testing.TB
	ctx       context.Context
	dir       string
	transport func() (transport, error)
	adverts   net.PacketConn
	gameMap   *catalog.Map

	host *Host
	stop func()

	refusing atomic.Bool
	refused  chan struct{}
	results  chan link.Result
	onChange func(link.Status)
}

func onEachTransport(t *testing.T, test func(*testing.T, *bench)) {
	for name, transport := range map[string]func() (transport, error){"platform": newPlatformTransport, "portable": newPortableTransport} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.transport = transport
			b.start(nil)
			test(t, b)
		})
	}
}

func newBench(tb testing.TB) *bench {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	tb.Cleanup(cancel)
	b := &bench{
		tb: tb, ctx: ctx, dir: tb.TempDir(), transport: newPlatformTransport,
		results: make(chan link.Result, 128), refused: make(chan struct{}, 1), onChange: func(link.Status) {},
	}
	path := filepath.Join(b.dir, "duel.w3x")
	require.NoError(tb, os.WriteFile(path, mapgen.Generate(mapgen.Spec{Teams: []int{5, 5}, Padding: 1 << 20}), 0o600))
	var err error
	b.gameMap, err = catalog.LoadFile(path, w3gs.DefaultVersion, "")
	require.NoError(tb, err)
	b.adverts, err = net.ListenPacket("udp4", "127.0.0.1:0")
	require.NoError(tb, err)
	tb.Cleanup(func() { b.adverts.Close() })
	return b
}

// start runs a new host on the bench's data folder.
func (b *bench) start(inherited Handover) {
	log := slog.New(slog.DiscardHandler)
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	require.NoError(b.tb, err)
	network, err := lan.Listen(lan.Options{Enabled: true, Listen: "127.0.0.1:0", Broadcast: []string{b.adverts.LocalAddr().String()}}, log)
	require.NoError(b.tb, err)
	options := DefaultOptions()
	options.Latency, options.Countdown, options.MaxGames = 10*time.Millisecond, 0, 3
	h, err := New(Config{Options: options, DataDir: b.dir, Listener: listener, LAN: network, Maps: b, Log: log, Inherited: inherited})
	require.NoError(b.tb, err)
	h.newTransport = b.transport

	ctx, cancel := context.WithCancel(context.Background())
	var parts sync.WaitGroup
	parts.Go(func() { assert.NoError(b.tb, network.Run(ctx)) })
	parts.Go(func() { assert.NoError(b.tb, h.Run(ctx, b)) })
	b.host, b.stop = h, func() {
		cancel()
		parts.Wait()
	}
	b.tb.Cleanup(b.stop)
	<-h.ready
}

func (b *bench) Load(string, w3gs.Version) (*catalog.Map, error) { return b.gameMap, nil }
func (b *bench) Lookup(context.Context, link.Joiner) (link.Profile, error) {
	return link.Profile{}, nil
}
func (b *bench) Did(context.Context, link.Question) error { return nil }
func (b *bench) Changed(s link.Status)                    { b.onChange(s) }

func (b *bench) Ask(_ context.Context, q link.Question) ([]string, error) {
	return []string{"you asked " + q.Line}, nil
}

func (b *bench) Report(_ context.Context, r link.Result) error {
	if b.refusing.Load() {
		signal(b.refused)
		return errors.New("the database is locked")
	}
	assert.FileExists(b.tb, r.Replay)
	b.results <- r
	return nil
}

func (b *bench) result() stats.Game {
	b.tb.Helper()
	select {
	case r := <-b.results:
		return r.Game
	case <-b.ctx.Done():
		require.FailNow(b.tb, "no result came")
		return stats.Game{}
	}
}

// open hosts a lobby and finds it as a player on the LAN would.
func (b *bench) open(name string, startAt int) (link.Status, w3gs.GameInfo) {
	b.tb.Helper()
	status, err := b.host.Open(b.ctx, link.Request{Name: name, Version: w3gs.DefaultVersion, StartAt: startAt})
	require.NoError(b.tb, err)
	require.NoError(b.tb, b.adverts.SetDeadline(time.Now().Add(patience)))
	for buf := make([]byte, w3gs.MaxPacket); ; {
		n, _, err := b.adverts.ReadFrom(buf)
		require.NoError(b.tb, err)
		packet, _ := w3gs.Parse(buf[:n])
		if info, ok := packet.(w3gs.GameInfo); ok && info.Name == name {
			return status, info
		}
	}
}

func (b *bench) dial() net.Conn {
	b.tb.Helper()
	conn, err := net.Dial("tcp4", b.host.Listener.Addr().String())
	require.NoError(b.tb, err)
	require.NoError(b.tb, conn.SetDeadline(time.Now().Add(patience)))
	b.tb.Cleanup(func() { conn.Close() })
	return conn
}

type player struct {
	*client.Session
	bench *bench
	state *client.Player
	conn  net.Conn
}

func (b *bench) join(info w3gs.GameInfo, options client.Options) *player {
	b.tb.Helper()
	options.HostCounter, options.EntryKey = info.HostCounter, info.EntryKey
	p := &player{bench: b, state: client.New(options)}
	p.connect()
	p.until(func(p *client.Player) bool { return p.Phase() != client.Joining })
	return p
}

func (p *player) connect() {
	p.conn = p.bench.dial()
	session := client.Attach(p.conn, p.state)
	p.Session = session
	p.bench.tb.Cleanup(func() { session.Close() })
}

func (p *player) reconnect() {
	p.Close()
	p.state.Reconnect()
	p.connect()
}

func (p *player) until(done func(*client.Player) bool) {
	p.bench.tb.Helper()
	require.NoError(p.bench.tb, p.Wait(p.bench.ctx, done))
}

// playsOn waits for ten more ticks.
func (p *player) playsOn() {
	p.bench.tb.Helper()
	var before time.Duration
	p.Do(func(p *client.Player) { before = p.GameTime() })
	p.until(func(p *client.Player) bool { return p.GameTime() >= before+100*time.Millisecond })
}

func (p *player) quit() { p.Do(func(p *client.Player) { p.Leave(w3gs.LeftLost) }) }

// duel starts a game in which bob had to download the map.
func (b *bench) duel(name string, proxied bool) (ann, bob *player) {
	b.tb.Helper()
	_, info := b.open(name, 2)
	ann = b.join(info, client.Options{Name: "ann", HasMap: true, GProxy: proxied})
	bob = b.join(info, client.Options{Name: "bob", GProxy: proxied})
	for _, p := range []*player{ann, bob} {
		p.until(func(p *client.Player) bool { return p.Phase() == client.Loading })
		p.Do((*client.Player).FinishLoading)
	}
	ann.playsOn()
	bob.playsOn()
	return ann, bob
}

func (b *bench) files(folder string) []os.DirEntry {
	entries, err := os.ReadDir(filepath.Join(b.dir, folder))
	require.NoError(b.tb, err)
	return entries
}

func TestGameIsPlayedReportedOnceAndTidiedAway(t *testing.T) {
	onEachTransport(t, func(t *testing.T, b *bench) {
		ann, bob := b.duel("duel", false)
		ann.Do(func(p *client.Player) { p.Say("!stats") })
		ann.until(func(p *client.Player) bool {
			heard := p.Heard()
			return len(heard) > 0 && heard[len(heard)-1].Text == "[wisp] you asked !stats"
		})
		bob.conn.Close()
		ann.until(func(p *client.Player) bool { return len(p.Roster()) == 1 })
		ann.quit()

		game := b.result()
		assert.Equal(t, []stats.LeaveReason{stats.LeftQuit, stats.LeftDisconnected}, []stats.LeaveReason{game.Players[0].Left, game.Players[1].Left})
		b.stop()
		assert.Empty(t, b.results)
		assert.Empty(t, b.files("journals"))
		assert.Empty(t, b.files("outbox"))
	})
}

func TestGarbageDropsOnlyItsSender(t *testing.T) {
	onEachTransport(t, func(t *testing.T, b *bench) {
		ann, bob := b.duel("duel", false)
		for _, garbage := range []string{"GET / HTTP/1.1\r\n\r\n", "\xf7\x1e\x00\x00", "\xf7\x1e\x05\x00\x01"} {
			stranger := b.dial()
			_, err := io.WriteString(stranger, garbage)
			require.NoError(t, err)
			answer, err := io.ReadAll(stranger)
			assert.Empty(t, answer)
			require.NotErrorIs(t, err, os.ErrDeadlineExceeded)
		}
		_, err := bob.conn.Write([]byte{w3gs.Magic, 1, 0, 0})
		require.NoError(t, err)
		ann.until(func(p *client.Player) bool { return len(p.Roster()) == 1 })
		ann.playsOn()
	})
}

func TestJoinThatNamesNoRealmOfOursNeedsTheEntryKey(t *testing.T) {
	onEachTransport(t, func(t *testing.T, b *bench) {
		_, info := b.open("lobby", 0)
		for reason, claim := range map[w3gs.RejectReason]w3gs.GameInfo{
			w3gs.RejectWrongKey: {HostCounter: 3<<lobbyIDBits | info.HostCounter},
			w3gs.RejectStarted:  {HostCounter: info.HostCounter ^ 1, EntryKey: info.EntryKey},
		} {
			b.join(claim, client.Options{Name: "admin"}).Do(func(p *client.Player) { assert.Equal(t, reason, p.Rejection()) })
		}
	})
}

func TestUnhostFreesAPlaceAtOnce(t *testing.T) {
	onEachTransport(t, func(t *testing.T, b *bench) {
		first, _ := b.open("one", 0)
		b.open("two", 0)
		b.open("three", 0)
		_, err := b.host.Open(b.ctx, link.Request{Name: "four", Version: w3gs.DefaultVersion})
		require.ErrorIs(t, err, link.ErrFull)

		require.NoError(t, b.host.Unhost(b.ctx, first.Key))
		require.ErrorIs(t, b.host.Unhost(b.ctx, first.Key), link.ErrNoLobby)
		b.open("four", 0)
		b.stop()
		assert.Empty(t, b.results, "a lobby has no result")
		assert.Empty(t, b.files("journals"))
	})
}

func TestPanicEndsOneGameOnlyAndKeepsItsResult(t *testing.T) {
	b := newBench(t)
	b.onChange = func(s link.Status) {
		if s.Name == "doomed" && s.Phase == link.Playing && len(s.Players) == 1 {
			panic("a bug")
		}
	}
	b.start(nil)
	healthy, _ := b.duel("healthy", false)
	doomed, _ := b.duel("doomed", false)
	doomed.quit()
	game := b.result()
	assert.Equal(t, "doomed", game.Name)
	assert.Equal(t, stats.LeftWithHost, game.Players[1].Left)
	healthy.playsOn()
}

func TestResultWaitsOnDiskWhileGamesGoOn(t *testing.T) {
	b := newBench(t)
	b.refusing.Store(true)
	b.start(nil)
	other, _ := b.duel("other", true)
	ann, bob := b.duel("first", false)
	ann.quit()
	bob.quit()
	<-b.refused
	other.playsOn()
	b.stop()
	require.Len(t, b.files("outbox"), 1)

	b.refusing.Store(false)
	b.start(nil)
	assert.Equal(t, "first", b.result().Name)
}

func TestOneAddressCannotHoldTheDoor(t *testing.T) {
	b := newBench(t)
	b.start(nil)
	for range maxWaitingPerAddress {
		b.dial()
	}
	_, err := b.dial().Read(make([]byte, 1))
	require.ErrorIs(t, err, io.EOF)
}

func TestGuessedTicketsAreRefusedAndThenIgnored(t *testing.T) {
	b := newBench(t)
	b.start(nil)
	ann, _ := b.duel("duel", true)
	guess := func() (wire.Frame, error) {
		conn := b.dial()
		defer conn.Close()
		_, err := conn.Write(gproxy.Append(nil, gproxy.Reconnect{Player: 2, Key: 1}))
		require.NoError(t, err)
		return wire.ReadFrame(conn, nil, w3gs.MaxPacket)
	}
	answered := 0
	for range 2 * missBurst {
		if answer, err := guess(); err == nil {
			assert.Equal(t, gproxy.Append(nil, gproxy.Reject{Reason: gproxy.RejectNotFound}), []byte(answer))
			answered++
		}
	}
	assert.InDelta(t, missBurst, answered, 4)
	ann.playsOn()
}
