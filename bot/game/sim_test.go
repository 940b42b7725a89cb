package game_test

import (
	"bytes"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/bot/game"
	"wisp/bot/journal"
	"wisp/bot/link"
	"wisp/maps/catalog"
	"wisp/maps/mapgen"
	"wisp/maps/w3map"
	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/client"
	"wisp/w3gs/wire"
)

// tester is what both testing.T and rapid.T offer.
type tester interface {
	require.TestingT
	Helper()
}

// sim plays the runner and the network around one game, in simulated time.
// Its players are strict clients: a packet that would break a real one fails the test.
type sim struct {
	t       tester
	setup   game.Setup
	game    *game.Game
	now     time.Duration
	wakeAt  time.Duration
	eager   bool
	seats   []*seat
	conns   game.ConnID
	journal []byte
	effects []game.Effect
	wakes   int
}

// seat is a simulated player and their line.
type seat struct {
	*client.Player
	sim          *sim
	conn         game.ConnID
	closed       bool          // by the host
	frozen       bool          // reads and sends nothing
	trip         time.Duration // added to all that it sends
	slowLoad     bool
	unconfirming bool // its proxy's acknowledgements get lost
	sending      []delayed
	received     []wire.Frame
}

type delayed struct {
	at    time.Duration
	bytes []byte
}

const (
	testRealm = "test"
	entryKey  = 0xC0FFEE
)

var (
	dotaMap  = mapgen.Spec{Name: "DotA", DotA: true}
	meleeMap = mapgen.Spec{Name: "Melee", Melee: true, Teams: []int{1, 1, 1, 1}}
)

// option changes a game's setup before it opens.
type option func(*game.Setup)

func onMap(spec mapgen.Spec, config catalog.Config) option {
	return func(s *game.Setup) {
		parsed, err := w3map.Parse(mapgen.Generate(spec), s.Request.Version, w3map.Scripts{})
		if err != nil {
			panic(err)
		}
		m, err := catalog.New("test.w3x", parsed, config)
		if err != nil {
			panic(err)
		}
		s.Map = game.MapFrom(m, "ann")
	}
}

// newSim opens a DotA lobby that ann owns.
func newSim(t tester, options ...option) *sim {
	setup := game.Setup{
		Options: game.DefaultOptions(), Key: "key", Number: 1, EntryKey: entryKey,
		Created: time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC),
		Request: link.Request{Name: "test game", Map: "test.w3x", Version: w3gs.DefaultVersion, Owner: stats.Identity{Realm: testRealm, Name: "Ann"}},
	}
	for _, apply := range options {
		apply(&setup)
	}
	if setup.Map.Data == nil {
		onMap(dotaMap, catalog.Config{})(&setup)
	}
	s := &sim{t: t, setup: setup, game: game.New(setup), journal: journal.Header()}
	s.advance()
	return s
}

// visitor describes who knocks.
type visitor struct {
	client.Options
	game.Joining
	trip time.Duration
}

type trait func(*visitor)

func lacksMap(v *visitor) { v.HasMap = false }
func proxied(v *visitor)  { v.GProxy = true }
func fromLAN(v *visitor)  { v.Realm, v.EntryKey = stats.LAN, entryKey }

func withProfile(p link.Profile) trait { return func(v *visitor) { v.Profile = p } }

// knock asks to join, and leaves the name unproved.
func (s *sim) knock(name string, traits ...trait) *seat {
	s.t.Helper()
	s.conns++
	v := visitor{
		Options: client.Options{Name: name, Version: s.setup.Request.Version, HasMap: true},
		Joining: game.Joining{
			Conn: s.conns, Realm: testRealm, Account: "bot",
			Address: netip.AddrPortFrom(netip.AddrFrom4([4]byte{203, 0, 113, byte(s.conns)}), 6112),
		},
	}
	for _, apply := range traits {
		apply(&v)
	}
	p := &seat{Player: client.New(v.Options), sim: s, conn: v.Conn, trip: v.trip}
	request, err := w3gs.Parse(p.TakeOutput())
	require.NoError(s.t, err)
	v.Request = request.(w3gs.Join)
	s.seats = append(s.seats, p)
	s.step(v.Joining)
	return p
}

// join seats a player whom the realm vouches for.
func (s *sim) join(name string, traits ...trait) *seat {
	s.t.Helper()
	p := s.knock(name, traits...)
	s.step(game.Vouched{Conn: p.conn})
	require.Equal(s.t, client.Lobby, p.Phase(), "%s should be in the lobby", name)
	return p
}

// fill seats ann and then others, count in all.
func (s *sim) fill(count int, traits ...trait) []*seat {
	s.t.Helper()
	players := []*seat{s.join("ann", traits...)}
	for i := 2; i <= count; i++ {
		players = append(players, s.join(fmt.Sprint("p", i), traits...))
	}
	return players
}

// start has the first player start the game, and plays its first second.
func (s *sim) start() {
	s.t.Helper()
	s.seats[0].say("!start")
	s.run(s.setup.Options.Countdown + time.Second)
	require.Equal(s.t, link.Playing, s.game.Phase())
}

func (s *sim) step(ev game.Event) {
	s.t.Helper()
	s.game.Step(s.now, ev)
	s.advance()
	s.run(0)
}

// run lets time pass. As in the real runner, a game that is not eager sees packets only when it wakes.
func (s *sim) run(d time.Duration) {
	s.t.Helper()
	for end, spins := s.now+d, 0; ; spins++ {
		next := s.wakeAt
		for _, p := range s.seats {
			if p.collect(); s.eager && len(p.sending) > 0 {
				next = min(next, p.sending[0].at)
			}
		}
		if next > end {
			s.pass(end)
			return
		}
		if next > s.now {
			spins = 0
		}
		require.Less(s.t, spins, 10000, "the game never comes to rest")
		s.pass(next)
		s.advance()
	}
}

func (s *sim) pass(until time.Duration) {
	s.t.Helper()
	elapsed := max(until-s.now, 0)
	s.now += elapsed
	for _, p := range s.seats {
		if !p.closed && !p.frozen && !p.IsCut() {
			require.NoError(s.t, p.Advance(elapsed), "%s at %v", p.Name(), s.now)
		}
	}
}

// advance is one wake of the runner.
func (s *sim) advance() {
	s.t.Helper()
	s.wakes++
	for _, p := range s.seats {
		for ; len(p.sending) > 0 && p.sending[0].at <= s.now; p.sending = p.sending[1:] {
			for _, frame := range s.frames(p.sending[0].bytes) {
				if frame.Magic() == w3gs.Magic || !p.unconfirming {
					s.game.Receive(s.now, p.conn, frame)
				}
			}
		}
	}
	out := s.game.Advance(s.now)
	s.journal = append(s.journal, out.Journal.Seal()...)
	for _, send := range out.Sends {
		if p := s.seatOn(send.Conn); p != nil {
			p.take(bytes.Clone(send.Bytes))
		}
	}
	for _, effect := range out.Effects {
		if closing, ok := effect.(game.Close); ok && closing.Conn != 0 && s.seatOn(closing.Conn) != nil {
			s.seatOn(closing.Conn).closed = true
		}
	}
	s.effects = append(s.effects, out.Effects...)
	s.wakeAt, s.eager = out.WakeAt, out.Eager
	out.Reset()
}

func (s *sim) seatOn(conn game.ConnID) *seat {
	if i := slices.IndexFunc(s.seats, func(p *seat) bool { return p.conn == conn }); i >= 0 {
		return s.seats[i]
	}
	return nil
}

func (s *sim) frames(b []byte) (frames []wire.Frame) {
	for len(b) > 0 {
		frame, err := wire.NextFrame(b, 1<<16)
		require.NoError(s.t, err)
		require.NotNil(s.t, frame)
		frames, b = append(frames, frame), b[len(frame):]
	}
	return frames
}

// result ends the game if need be, and derives what would be stored.
func (s *sim) result() stats.Game {
	s.t.Helper()
	s.step(game.Stopped{})
	reader, err := journal.Open(bytes.NewReader(s.journal))
	require.NoError(s.t, err)
	result, err := reader.Result()
	require.NoError(s.t, err)
	return result
}

func effectsOf[E game.Effect](s *sim) (found []E) {
	for _, effect := range s.effects {
		if e, ok := effect.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

// logged counts the log lines that hold part.
func (s *sim) logged(part string) int {
	return len(slices.DeleteFunc(effectsOf[game.Log](s), func(l game.Log) bool { return !strings.Contains(l.Message, part) }))
}

func (p *seat) collect() {
	if p.frozen || p.closed {
		return
	}
	if p.Phase() == client.Loading && !p.slowLoad {
		p.slowLoad = true
		p.FinishLoading()
	}
	if output := p.TakeOutput(); len(output) > 0 {
		p.sending = append(p.sending, delayed{p.sim.now + p.trip, bytes.Clone(output)})
	}
}

func (p *seat) take(b []byte) {
	p.sim.t.Helper()
	require.False(p.sim.t, p.closed, "%s got bytes after the host closed the connection", p.Name())
	for _, frame := range p.sim.frames(b) {
		p.received = append(p.received, frame)
		if !p.frozen {
			require.NoError(p.sim.t, p.Receive(frame), "%s at %v", p.Name(), p.sim.now)
		}
	}
}

// say types a line, waits until the host has read it, and returns what the player heard in the meantime.
func (p *seat) say(text string) string {
	p.sim.t.Helper()
	before := len(p.Heard())
	p.Say(text)
	p.sim.run(p.trip)
	if !p.sim.eager {
		p.sim.run(p.sim.setup.Options.Latency)
	}
	return transcript(p.Heard()[before:])
}

// heard is all chat that the player has seen.
func (p *seat) heard() string { return transcript(p.Heard()) }

func transcript(lines []client.Line) string {
	var texts []string
	for _, line := range lines {
		texts = append(texts, line.Text)
	}
	return strings.Join(texts, "\n")
}

func (p *seat) request(kind w3gs.ChatKind, value uint8) w3gs.Slot {
	p.Request(kind, value)
	p.sim.run(0)
	return p.slot()
}

func (p *seat) slot() w3gs.Slot {
	slot, _ := p.Slot()
	return slot
}

func (p *seat) slotNumber() int {
	_, index := p.Slot()
	return index + 1
}

func (p *seat) quit() {
	p.Leave(w3gs.LeftLost)
	p.sim.run(2 * p.sim.setup.Options.Latency)
}

// sendRaw bypasses the client, which would refuse to misbehave.
func (p *seat) sendRaw(b []byte) {
	p.sending = append(p.sending, delayed{p.sim.now, b})
	p.sim.run(p.sim.setup.Options.Latency)
}

// got lists the packets of one type that reached the player.
func got[P w3gs.Packet](p *seat) (packets []P) {
	for _, frame := range p.received {
		packet, _ := w3gs.Parse(frame)
		if typed, ok := packet.(P); ok {
			packets = append(packets, typed)
		}
	}
	return packets
}

// payloads lists the actions that the player's simulation has consumed.
func (p *seat) payloads() (all [][]byte) {
	for _, step := range p.Stream() {
		for _, payload := range step.Blocks.All() {
			all = append(all, payload)
		}
	}
	return all
}

func requireSameGame(t tester, players ...*seat) {
	t.Helper()
	for _, p := range players[1:] {
		require.Equal(t, players[0].Stream(), p.Stream(), "%s and %s see different games", players[0].Name(), p.Name())
	}
}
