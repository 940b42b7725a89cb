package tally_test

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/stats"
	"wisp/stats/dota"
	"wisp/stats/league"
	"wisp/stats/tally"
	"wisp/stats/w3mmd"
	"wisp/testdata/corpus"
	"wisp/w3gs"
	"wisp/w3gs/action"
	"wisp/w3gs/replay"
)

func TestAnOutlineOfARealGameIsJudgedAsTheWholeIs(t *testing.T) {
	counted := 0
	for _, entry := range corpus.JSON[[]map[string]any](t, "replays/expected.json") {
		name := "replays/" + entry["file"].(string)
		whole, _, err := tally.ReplayFile(corpus.Path(t, name))
		require.NoError(t, err)
		whole.League = "ladder"
		for i := range whole.Players {
			whole.Players[i].Verified = true
		}
		outline := tally.NewOutline(&stats.Game{League: whole.League, Players: slices.Clone(whole.Players)})
		r, err := replay.NewReader(bytes.NewReader(corpus.Read(t, name)))
		require.NoError(t, err)
		record, err := r.Next()
		for ; err == nil; record, err = r.Next() {
			switch record.Kind {
			case replay.KindLeft:
				outline.Leave(record.At, record.Left.Player)
			case replay.KindTick, replay.KindOverflow:
				for from, payload := range record.Tick.Blocks.All() {
					outline.Action(record.At, from, payload)
				}
			}
		}
		require.ErrorIs(t, err, io.EOF)
		for _, kind := range []league.Kind{league.DotA, league.W3MMD} {
			rules := league.Rules{Kind: kind}.WithDefaults()
			want := rules.Outcome(whole, league.Ruling{})
			require.Equal(t, want, rules.Outcome(outline.At(whole.Duration), league.Ruling{}), name)
			if want.Status == league.Counted {
				counted++
			}
		}
	}
	require.Greater(t, counted, 5)
}

var annAndBob = []stats.Player{{Identity: stats.Identity{Name: "ann"}, PID: 1, Color: 1}, {Identity: stats.Identity{Name: "bob"}, PID: 2, Color: 7, Team: 1}}

func TestAnOutlineStopsGrowingWhateverIsSent(t *testing.T) {
	outline := tally.NewOutline(&stats.Game{Players: annAndBob})
	idle := action.AppendSync(action.AppendSync(nil, dota.File, "Data", "Hero7", 1), w3mmd.File, "val:9", "VarP 1 gold += 5", 0)
	flood := action.AppendSync(nil, w3mmd.File, "val:9", "FlagP 7 winner", 0)
	hundred := func() {
		for range 100 {
			outline.Action(time.Second, 1, idle)
			outline.Action(time.Second, 2, flood)
		}
	}
	hundred()
	hundred()
	require.Zero(t, testing.AllocsPerRun(10, hundred))
	outline.Action(time.Minute, 1, action.AppendSync(nil, dota.File, "Global", "Winner", 1))
	require.Equal(t, stats.Sentinel, outline.At(time.Minute).DotA.Winner, "neither has crowded out what counts")
}

func TestAnOutlineKeepsEachPlayersOwnFlagUnderAReusedID(t *testing.T) {
	outline := tally.NewOutline(&stats.Game{Players: annAndBob})
	for i, flag := range []stats.Flag{stats.Winner, stats.Loser} {
		for _, text := range []string{"VarP 1 gold = 5", fmt.Sprint("FlagP ", annAndBob[i].Color, " ", flag)} {
			outline.Action(time.Second, w3gs.PlayerID(i+1), action.AppendSync(nil, w3mmd.File, "val:0", text, 0))
		}
	}
	players := outline.At(time.Minute).W3MMD.Players
	require.Len(t, players, 2)
	require.Equal(t, []stats.Flag{stats.Winner, stats.Loser}, []stats.Flag{players[0].Flag, players[1].Flag})
}
