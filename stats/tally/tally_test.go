package tally_test

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/stats"
	"wisp/stats/tally"
	"wisp/testdata/corpus"
	"wisp/w3gs"
	"wisp/w3gs/action"
)

// requireHolds checks that got has every key of want, with the same value.
func requireHolds(t *testing.T, want, got any, path string) {
	t.Helper()
	switch want := want.(type) {
	case map[string]any:
		require.IsType(t, want, got, path)
		for key, value := range want {
			if key == "vars" {
				require.Equal(t, value, got.(map[string]any)[key], path)
			}
			requireHolds(t, value, got.(map[string]any)[key], path+"."+key)
		}
	case []any:
		require.IsType(t, want, got, path)
		require.Len(t, got, len(want), path)
		for i, value := range want {
			requireHolds(t, value, got.([]any)[i], path)
		}
	default:
		require.Equal(t, want, got, path)
	}
}

func requireExpected(t *testing.T, want map[string]any, game *stats.Game) {
	t.Helper()
	text, err := json.Marshal(game.Report())
	require.NoError(t, err)
	var got map[string]any
	require.NoError(t, json.Unmarshal(text, &got))
	for _, key := range []string{"map_path", "players", "dota", "w3mmd"} {
		requireHolds(t, want[key], got[key], key)
	}
}

func TestRealReplays(t *testing.T) {
	for _, want := range corpus.JSON[[]map[string]any](t, "replays/expected.json") {
		name := want["file"].(string)
		t.Run(name, func(t *testing.T) {
			game, stamp, err := tally.ReplayFile(corpus.Path(t, "replays/"+name))
			require.NoError(t, err)
			require.Equal(t, []any{want["version"], want["build"], want["duration_ms"]},
				[]any{float64(stamp.Number), float64(stamp.Build), float64(stamp.Duration.Milliseconds())})
			requireExpected(t, want, game)
			require.Empty(t, game.Disputes, "these games were honest")

			var outbox bytes.Buffer
			var sent *stats.Game
			require.NoError(t, gob.NewEncoder(&outbox).Encode(game))
			require.NoError(t, gob.NewDecoder(&outbox).Decode(&sent))
			require.Equal(t, game, sent)
		})
	}
}

type payload struct {
	Millis int64      `json:"ms"`
	Color  uint8      `json:"color"`
	Bytes  corpus.Hex `json:"hex"`
}

// playAgain feeds payloads to a new game with the players of a replay.
func playAgain(t *testing.T, name string, speed time.Duration, keep func(payload) bool) *stats.Game {
	recorded, _, err := tally.ReplayFile(corpus.Path(t, "replays/"+name+".w3g"))
	require.NoError(t, err)
	game := &stats.Game{MapPath: recorded.MapPath, Players: recorded.Players}
	count := tally.New(game)
	for _, p := range corpus.Lines[payload](t, "replays/"+name+".actions.jsonl") {
		if keep(p) {
			sender := game.Players[slices.IndexFunc(game.Players, func(q stats.Player) bool { return q.Color == p.Color })]
			game.Duration = time.Duration(p.Millis) * time.Millisecond / speed
			count.Action(game.Duration, w3gs.PlayerID(sender.PID), p.Bytes)
		}
	}
	count.Finish()
	return game
}

func TestFiguresDoNotDependOnTheSpeedOfPlay(t *testing.T) {
	for _, want := range corpus.JSON[[]map[string]any](t, "replays/expected.json") {
		if name := strings.TrimSuffix(want["file"].(string), ".w3g"); name == "dota-130-full" || name == "w3mmd-131-civwars" {
			requireExpected(t, want, playAgain(t, name, 300, func(payload) bool { return true }))
		}
	}
}

func TestEventsOfARealGameAddUpToItsTotals(t *testing.T) {
	const totalsAt = 3437850
	whole := playAgain(t, "dota-130-full", 1, func(payload) bool { return true })
	cut := playAgain(t, "dota-130-full", 1, func(p payload) bool { return p.Millis < totalsAt })
	require.Empty(t, cut.DotA.Winner)
	require.Empty(t, cut.Disputes)
	require.Len(t, cut.DotA.Players, 10)
	for i, p := range cut.DotA.Players {
		want := whole.DotA.Players[i]
		require.Equal(t, []int{want.Kills, want.Deaths, want.Assists, want.TowerKills}, []int{p.Kills, p.Deaths, p.Assists, p.TowerKills})
		require.Positive(t, p.CreepKills)
	}
}

func TestFinishAddsToTheHostsDisputesAndOrdersTheTimeline(t *testing.T) {
	game := &stats.Game{Disputes: []string{"desync"}, Duration: time.Minute, Players: []stats.Player{
		{Identity: stats.Identity{Name: "ann"}, PID: 1, Color: 1}, {Identity: stats.Identity{Name: "bob"}, PID: 2, Color: 7, Team: 1},
	}}
	count := tally.New(game)
	count.Action(1*time.Second, 1, action.AppendSync(nil, "MMD.Dat", "val:0", "Event start", 0))
	count.Action(2*time.Second, 2, action.AppendSync(nil, "dr.x", "Global", "Winner", 2))
	count.Leave(20*time.Second, 1)
	count.Action(21*time.Second, 2, action.AppendSync(nil, "dr.x", "Data", "Hero1", 7))
	count.Finish()

	require.Len(t, game.Disputes, 2)
	require.Equal(t, "desync", game.Disputes[0])
	require.Equal(t, 1, game.DotA.Players[1].Kills)
	var kinds []stats.EventKind
	for _, e := range game.Events {
		kinds = append(kinds, e.Kind)
	}
	require.Equal(t, []stats.EventKind{stats.EventMap, stats.EventRejected, stats.EventKill}, kinds)
}

// BenchmarkReplayHour reads 57 minutes of DotA from the file to the result.
func BenchmarkReplayHour(b *testing.B) {
	file := corpus.Path(b, "replays/dota-130-full.w3g")
	b.ReportAllocs()
	for b.Loop() {
		_, _, err := tally.ReplayFile(file)
		require.NoError(b, err)
	}
}
