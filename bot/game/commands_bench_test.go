package game_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/bot/command"
	"wisp/bot/game"
	"wisp/bot/lang"
	"wisp/bot/link"
	"wisp/maps/catalog"
	"wisp/maps/mapgen"
	"wisp/stats/dota"
	"wisp/stats/league"
	"wisp/stats/w3mmd"
	"wisp/w3gs"
	"wisp/w3gs/action"
	"wisp/w3gs/wire"
)

var rounds = flag.Int("rounds", 3, "how often BenchmarkCommands times each command")

// stage drives a game with bare packets, since the simulated clients would cost more than what is timed.
type stage struct {
	tb      testing.TB
	setup   game.Setup
	game    *game.Game
	now     time.Duration
	players int // each one's connection is their number, from 1
	ids     map[game.ConnID]w3gs.PlayerID
	records int
}

// stageSetup gives a map for so many people. With 24, DotA has 14 observers. An empty kind is unrated.
func stageSetup(tb testing.TB, players int, kind league.Kind) game.Setup {
	version := func(s *game.Setup) {
		s.Request.Version, s.Options.Latency = w3gs.Version{Minor: 29, Patch: 2}, 500*time.Millisecond
	}
	options := []option{version, onMap(mapgen.Spec{Teams: []int{players / 2, players / 2}}, catalog.Config{})}
	if kind == league.DotA && players > 10 {
		options[1] = onMap(mapgen.Spec{DotA: true, Editor: 6060}, catalog.Config{Observers: "full"})
	} else if kind == league.DotA {
		options[1] = onMap(dotaMap, catalog.Config{})
	}
	if kind != "" {
		options = append(options, ratedIn(league.Rules{Kind: kind}))
	}
	return newSim(tb, options...).setup
}

func newStage(tb testing.TB, setup game.Setup, players int) *stage {
	s := &stage{tb: tb, setup: setup, game: game.New(setup), ids: map[game.ConnID]w3gs.PlayerID{}}
	for range players {
		s.join()
	}
	return s
}

// wake does all that the runner has the game do.
func (s *stage) wake() {
	out := s.game.Advance(s.now)
	out.Journal.Seal()
	if out.Changed {
		s.game.Status()
	}
	out.Reset()
}

func (s *stage) send(from game.ConnID, packet w3gs.Packet) {
	s.game.Receive(s.now, from, w3gs.Append(nil, packet))
}

// join seats a root admin first, then those whom the examples name. All languages are spoken.
func (s *stage) join() {
	s.players++
	conn, name := game.ConnID(s.players), fmt.Sprint("Player", s.players)
	profile := link.Profile{Language: lang.All()[s.players%len(lang.All())]}
	profile.Standing.Rating = 1200 + rand.New(rand.NewPCG(1, uint64(conn))).IntN(700)
	if named := []string{"Ann", "Grubby", "Bob"}; s.players <= len(named) {
		name = named[s.players-1]
	}
	if s.players == 1 {
		profile.Role = command.Root
	}
	s.game.Step(s.now, game.Joining{
		Conn: conn, Request: w3gs.Join{Name: name}, Realm: testRealm, Account: "bot", Profile: profile,
		Address: netip.AddrPortFrom(netip.AddrFrom4([4]byte{203, 0, 113, byte(conn)}), 6112),
	})
	s.game.Step(s.now, game.Vouched{Conn: conn})
	s.send(conn, w3gs.MapSize{State: w3gs.MapSettled, Size: s.setup.Map.Check.Size})
	s.ids[conn] = s.game.PlayerOn(conn)
	s.wake()
}

func (s *stage) line(from game.ConnID, text string) w3gs.Say {
	say := w3gs.Say{From: s.ids[from], To: slices.Collect(maps.Values(s.ids)), Kind: w3gs.GameChat, Text: text}
	if s.game.Phase() == link.Lobby {
		say.Kind = w3gs.LobbyChat
	}
	return say
}

func (s *stage) say(from game.ConnID, text string) {
	s.send(from, s.line(from, text))
	s.wake()
}

func (s *stage) leave(conn game.ConnID) {
	s.send(conn, w3gs.Leave{})
	s.wake()
}

func (s *stage) all(packet w3gs.Packet) {
	frame := w3gs.Append(nil, packet)
	for conn := range game.ConnID(s.players) {
		s.game.Receive(s.now, conn+1, frame)
	}
	s.wake()
}

// play starts the game, whose map then sends a record a second.
func (s *stage) play(length time.Duration) {
	s.say(1, "!start")
	s.now += s.setup.Options.Countdown
	s.wake()
	s.all(w3gs.Loaded{})
	require.Equal(s.tb, link.Playing, s.game.Phase())
	for end := s.now + length; s.now < end; {
		if s.tick(); s.now%time.Second == 0 {
			s.send(1, w3gs.Action{Payload: s.nextRecord()})
		}
	}
}

func (s *stage) tick() {
	s.now += s.setup.Options.Latency
	s.all(w3gs.Keepalive{})
}

func (s *stage) nextRecord() []byte {
	n := s.records
	s.records++
	switch rules := s.setup.Request.League; {
	case rules != nil && rules.Kind == league.W3MMD && n < s.players:
		return action.AppendSync(nil, w3mmd.File, fmt.Sprint("val:", n), fmt.Sprintf("init pid %d Player%d", n, n+1), 0)
	case rules != nil && rules.Kind == league.W3MMD && n%20 == 0:
		return action.AppendSync(nil, w3mmd.File, fmt.Sprint("val:", n), fmt.Sprint("Event kill 1 ", n%10), 0)
	case rules != nil && rules.Kind == league.W3MMD:
		return action.AppendSync(nil, w3mmd.File, fmt.Sprint("val:", n), fmt.Sprintf("VarP %d gold += %d", n%10, n), 0)
	case n == 0:
		return action.AppendSync(nil, dota.File, "Data", "GameStart", 1)
	case n%20 == 0:
		return action.AppendSync(nil, dota.File, "Data", "Hero7", 2)
	}
	return action.AppendSync(nil, dota.File, "Data", fmt.Sprint("CSK", 1+n%5), int32(n))
}

// timings are the samples of each thing in each scene.
type timings map[[2]string][]time.Duration

func (t timings) take(what, scene string, do func()) {
	began := time.Now()
	do()
	t[[2]string{what, scene}] = append(t[[2]string{what, scene}], time.Since(began))
}

func (t timings) takeLine(s *stage, scene, text string) {
	frame := w3gs.Append(nil, s.line(1, text))
	t.take(text, scene, func() {
		s.game.Receive(s.now, 1, frame)
		s.wake()
	})
}

// examples has a line for every row of the table, a plain one, and one for the manager.
func examples(place command.Place) []string {
	lines := []string{"hello", "!stats"}
	for _, row := range game.Commands() {
		if row.Where&place != 0 {
			lines = append(lines, "!"+row.Example)
		}
	}
	return lines
}

func (t timings) takeLobby(tb testing.TB, scene string, setup game.Setup, players int) {
	for _, text := range examples(command.Lobby) {
		t.takeLine(newStage(tb, setup, players), scene, text)
	}
	s := newStage(tb, setup, players-1)
	t.take("a join", scene, s.join)
	require.Len(tb, s.game.Status().Players, players)
	t.take("a leave", scene, func() { s.leave(3) })

	s = newStage(tb, setup, players)
	s.say(1, "!start")
	s.now += setup.Options.Countdown
	t.take("the start", scene, s.wake)
	require.Equal(tb, link.Loading, s.game.Phase())
}

// takeGame has all commands in one game, since an old one is dear to make. So what removes players comes last.
func (t timings) takeGame(s *stage, scene string) {
	runtime.GC() // of what making the game has left
	for _, text := range examples(command.InGame) {
		if text != "!end" && !strings.HasPrefix(text, "!kick") && !strings.HasPrefix(text, "!latency") {
			t.takeLine(s, scene, text)
			s.tick()
		}
	}
	t.take("a leave", scene, func() { s.leave(3) })
	t.takeLine(s, scene, "!kick gru")
	t.takeLine(s, scene, "!latency 80")
	require.Len(s.tb, s.game.Status().Players, s.players-2)
	t.takeLine(s, scene, "!end")
	require.Equal(s.tb, link.Over, s.game.Phase())
}

// report lists each thing once, in the scene where its median is worst.
func (t timings) report(b *testing.B) {
	median := func(key [2]string) time.Duration { return slices.Sorted(slices.Values(t[key]))[len(t[key])/2] }
	keys := slices.SortedFunc(maps.Keys(t), func(x, y [2]string) int { return cmp.Compare(median(y), median(x)) })
	b.ReportMetric(float64(len(keys)), "cases")
	b.ReportMetric(float64(median(keys[len(keys)/2]).Microseconds()), "median-µs")
	b.ReportMetric(float64(median(keys[0]).Microseconds()), "worst-µs")
	b.ReportMetric(float64(slices.IndexFunc(keys, func(key [2]string) bool { return median(key) <= 200*time.Microsecond })), "over-200µs")
	listed := map[string]bool{}
	for _, key := range keys {
		if !listed[key[0]] && (len(listed) < 5 || testing.Verbose()) {
			listed[key[0]] = true
			b.Logf("%6d µs  %-24s %s", median(key).Microseconds(), key[0], key[1])
		}
	}
}

// BenchmarkCommands times every command from its packet to the last of its output, and a join, a leave,
// the start and the end. Each sample is the first use in its game. It lists the worst five, or with -v all.
func BenchmarkCommands(b *testing.B) {
	t := timings{}
	for b.Loop() {
		for _, players := range []int{10, 24} {
			for _, kind := range []league.Kind{"", league.DotA, league.W3MMD} {
				setup, scene := stageSetup(b, players, kind), fmt.Sprintf("%d players, %s, ", players, cmp.Or(kind, "unrated"))
				for range *rounds {
					t.takeLobby(b, scene+"lobby", setup, players)
					for _, age := range []time.Duration{time.Minute, time.Hour, 10 * time.Hour} {
						s := newStage(b, setup, players)
						s.play(age)
						t.takeGame(s, scene+age.String())
					}
				}
			}
		}
	}
	t.report(b)
}

func TestAChatLineAllocatesOnlyItsOwnPacket(t *testing.T) {
	for _, c := range chatCases[:2] {
		require.LessOrEqual(t, testing.AllocsPerRun(100, c.repeat(t)), 3.0, c.name)
	}
}

// BenchmarkChat is a line from a player without rights, in a full rated lobby.
func BenchmarkChat(b *testing.B) {
	for _, c := range chatCases {
		b.Run(c.name, func(b *testing.B) {
			say := c.repeat(b)
			b.ReportAllocs()
			for b.Loop() {
				say()
			}
		})
	}
}

type chatCase struct {
	name, text string
	every      time.Duration
}

var chatCases = []chatCase{
	{"relayed", strings.Repeat("a", 120), time.Second},
	{"dropped", strings.Repeat("a", 120), 6 * time.Millisecond},
	{"refused", "!kick bob", time.Second},
	{"rationed", "!stats", 200 * time.Millisecond},
}

func (c chatCase) repeat(tb testing.TB) (say func()) {
	s := newStage(tb, stageSetup(tb, 10, league.DotA), 10)
	const speaker = 5
	frame, alive := w3gs.Append(nil, s.line(speaker, c.text)), wire.AppendFrame(nil, w3gs.Magic, 0xFF, func(b []byte) []byte { return b })
	tb.Cleanup(func() { require.Len(tb, s.game.Status().Players, 10) })
	return func() {
		if s.now += c.every; s.now%(10*time.Second) < c.every {
			for conn := range game.ConnID(s.players) {
				s.game.Receive(s.now, conn+1, alive)
			}
		}
		s.game.Receive(s.now, speaker, frame)
		s.wake()
	}
}
