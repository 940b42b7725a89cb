package main

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/store"
)

func TestLadderPrintsTableJSONAndCSV(t *testing.T) {
	s := newGameShelf(t)
	_, errs := s.run(exitFailure, "ladder", "--json")
	require.Contains(t, errs, "add a [[league]]")
	require.NoError(t, os.WriteFile(s.path("wisp.toml"), []byte("data_dir = 'data'\n[[league]]\nname = 'Main'\nmaps = ['dota*']\n"), 0o600))
	out, _ := s.run(0, "ladder", "--league", "main")
	require.Contains(t, out, "Nobody has a rated game")
	require.NoDirExists(t, s.path("data"))

	db, err := store.Open(t.Context(), s.path("data/wisp.db"))
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.SetLeagues(t.Context(), []league.Rules{league.Rules{Name: "Main", Maps: []string{"dota*"}}.WithDefaults()}))
	var batch store.Batch
	for i, name := range []string{"ann", "=1+1", " @a;-b", "\x1b\xff,\""} {
		batch.Starts = append(batch.Starts, store.StartingPoint{
			League: "Main", Player: stats.Identity{Realm: "euro", Name: name}, Tally: store.Tally{Rating: 1600 - i, Games: 2, Losses: 2, Streak: -2},
		})
	}
	_, err = db.SaveBatches(t.Context(), slices.Values([]store.Batch{batch}))
	require.NoError(t, err)
	_, err = db.NewSeason(t.Context(), store.Terminal, "main", "Spring")
	require.NoError(t, err)
	out, _ = s.run(0, "ladder", "--top=1")
	require.Contains(t, out, "ratings may yet change")
	require.NoError(t, db.Settle(t.Context()))

	out, _ = s.run(0, "ladder", "--top=1")
	require.Equal(t, "League Main, season 2 Spring\nNobody has a rated game in it.\n", out)
	out, _ = s.run(0, "ladder", "--season=1")
	require.Regexp(t, `\n1 +ann +euro +1600 +1600 +2 +0 +2 +0 +0 +-2\n`, out)

	out, _ = s.run(0, "ladder", "--season=1", "--top=2", "--json")
	var ladder store.Ladder
	require.NoError(t, json.Unmarshal([]byte(out), &ladder))
	require.Equal(t, []int{4, 2, 1599}, []int{ladder.Players, len(ladder.Standings), ladder.Standings[1].Rating})

	out, _ = s.run(0, "ladder", "--season=1", "--csv")
	rows, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	require.NoError(t, err)
	for i, want := range []string{"player", "ann", "'=1+1", "' @a;'-b", `\x1b\xff,"`} {
		require.Equal(t, want, rows[i][1])
	}

	for flag, cure := range map[string]string{"--season=3": "present one is 2", "--league=x": "one of: Main", "--top=-1": "1 or more"} {
		_, errs = s.run(exitFailure, "ladder", flag)
		require.Contains(t, errs, cure)
	}
	s.run(exitUsage, "ladder", "--csv", "--json")
}
