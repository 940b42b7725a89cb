package game_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wisp/bot/command"
	"wisp/bot/game"
	"wisp/bot/link"
	"wisp/maps/catalog"
	"wisp/maps/mapgen"
	"wisp/stats/league"
	"wisp/w3gs"
	"wisp/w3gs/client"
	"wisp/w3gs/wire"
)

func (s *sim) present() []*seat {
	return slices.DeleteFunc(slices.Clone(s.seats), func(p *seat) bool { return p.closed || p.Phase() == client.Joining || p.Phase() >= client.Refused })
}

// randomLine is any command of the table with any small arguments.
func randomLine(t *rapid.T) string {
	line := "!" + rapid.SampledFrom(game.Commands()).Draw(t, "command").Name
	words := []string{"1", "2", "3", "6", "11", "12", "50", "p2", "p3", "ann", "on", "off", "force", "test", "ask", "ap", "orc"}
	for _, word := range rapid.SliceOfN(rapid.SampledFrom(words), 0, 2).Draw(t, "arguments") {
		line += " " + word
	}
	return line
}

// The clients check every packet, so this holds the game to all of their rules.
func TestAnyConductLeavesClientsSoundAndInAgreement(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := rapid.SampledFrom([]mapgen.Spec{dotaMap, meleeMap}).Draw(t, "map")
		options := []option{onMap(spec, catalog.Config{Observers: "full"}), func(s *game.Setup) {
			o := &s.Options
			o.LoadInGame, o.Equalizer, o.Autosave = rapid.Bool().Draw(t, "load in game"), rapid.Bool().Draw(t, "equalizer"), rapid.Bool().Draw(t, "autosave")
		}}
		if rapid.Bool().Draw(t, "rated") {
			options = append(options, ratedIn(league.Rules{}))
		}
		s := newSim(t, options...)
		root := withProfile(link.Profile{Role: command.Root})
		s.fill(rapid.IntRange(2, 12).Draw(t, "players"), root)
		if rapid.Bool().Draw(t, "started") {
			s.seats[0].say("!fakeplayer")
			s.seats[1].trip = 250 * time.Millisecond
			s.seats[0].say("!start test")
			s.run(7 * time.Second)
		}
		somebody := func(do func(*rapid.T, *seat)) func(*rapid.T) {
			return func(t *rapid.T) {
				if present := s.present(); len(present) > 0 {
					do(t, present[rapid.IntRange(0, len(present)-1).Draw(t, "who")])
				}
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"join":    func(*rapid.T) { s.knock(fmt.Sprint("p", s.conns+1), root, fromLAN, lacksMap) },
			"wait":    func(t *rapid.T) { s.run(time.Duration(rapid.IntRange(0, 20000).Draw(t, "ms")) * time.Millisecond) },
			"command": somebody(func(t *rapid.T, p *seat) { p.say(randomLine(t)) }),
			"commands": somebody(func(t *rapid.T, p *seat) {
				for range 10 {
					p.say("!" + rapid.SampledFrom(game.Commands()).Draw(t, "command").Example)
				}
			}),
			"reserved": func(*rapid.T) { s.step(game.Vouched{Conn: s.knock(fmt.Sprint("p", s.conns+1), reserved).conn}) },
			"leave":    somebody(func(_ *rapid.T, p *seat) { p.quit() }),
			"drop":     somebody(func(_ *rapid.T, p *seat) { s.step(game.Disconnected{Conn: p.conn}) }),
			"stall":    somebody(func(_ *rapid.T, p *seat) { p.Stall() }),
			"recover":  somebody(func(_ *rapid.T, p *seat) { p.CatchUp() }),
			"desync":   somebody(func(t *rapid.T, p *seat) { p.Desync(rapid.Uint32Range(1, 2).Draw(t, "branch")) }),
			"act":      somebody(func(t *rapid.T, p *seat) { p.Act(escapes(rapid.IntRange(1, 1024).Draw(t, "size"))) }),
			"request": somebody(func(t *rapid.T, p *seat) {
				p.request(w3gs.ChatKind(rapid.IntRange(0x11, 0x14).Draw(t, "kind")), rapid.Uint8Range(0, 13).Draw(t, "value"))
			}),
			"": func(t *rapid.T) {
				for _, p := range s.present() {
					require.Equal(t, s.present()[0].Table(), p.Table())
					requireSameGame(t, s.present()[0], p)
				}
			},
		})
	})
}

func FuzzOnePlayersPacketsHarmNobodyElse(f *testing.F) {
	f.Add(false, w3gs.Append(nil, w3gs.Say{To: []w3gs.PlayerID{2}, From: 5, Kind: w3gs.LobbyChat, Text: "!kick ann"}))
	f.Add(false, w3gs.Append(nil, w3gs.Say{From: 5, Kind: w3gs.TeamRequest, Value: 1}))
	f.Add(true, w3gs.Append(w3gs.Append(nil, w3gs.Action{Payload: escapes(9)}), w3gs.Keepalive{Checksum: 7}))
	f.Fuzz(func(t *testing.T, started bool, input []byte) {
		s := newSim(t)
		players := s.fill(4)
		if started {
			s.start()
		}
		players[3].frozen = true
		for frame, _ := wire.NextFrame(input, 4096); frame != nil; frame, _ = wire.NextFrame(input, 4096) {
			players[3].sendRaw(frame)
			input = input[len(frame):]
		}
		s.run(time.Second)
		require.False(t, players[0].closed || players[1].closed || players[2].closed)
		requireSameGame(t, players[:3]...)
	})
}

// steadyTicks returns a function that plays one tick of a full game, without the simulated clients' own costs.
func steadyTicks(t tester, options ...option) func() {
	s, players := playing(t, 10, options...)
	s.run(time.Second)
	keepalive := wire.Frame(w3gs.Append(nil, w3gs.Keepalive{}))
	action := wire.Frame(w3gs.Append(nil, w3gs.Action{Payload: escapes(31)}))
	for _, p := range players {
		p.collect()
	}
	return func() {
		s.now += s.setup.Options.Latency
		for i, p := range players {
			s.game.Receive(s.now, p.conn, keepalive)
			if i < 3 {
				s.game.Receive(s.now, p.conn, action)
			}
		}
		out := s.game.Advance(s.now)
		out.Journal.Seal()
		out.Reset()
	}
}

func TestSteadyTickAllocatesNothing(t *testing.T) {
	require.Zero(t, testing.AllocsPerRun(100, steadyTicks(t)))
	farewell := func(s *game.Setup) { s.Options.GameOverText = []string{"gg"} }
	require.Zero(t, testing.AllocsPerRun(100, steadyTicks(t, ratedIn(league.Rules{}), farewell)))
}

func BenchmarkTick(b *testing.B) {
	tick := steadyTicks(b)
	b.ReportAllocs()
	for b.Loop() {
		tick()
	}
}
