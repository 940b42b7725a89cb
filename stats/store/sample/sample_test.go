package sample_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/stats/league"
	"wisp/stats/store"
	"wisp/stats/store/sample"
)

var end = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

func open(tb testing.TB, path string) *store.Store {
	db, err := store.Open(tb.Context(), path)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, db.Close()) })
	return db
}

func TestSeasonIsLabelledConsistentAndStoredOnce(t *testing.T) {
	ctx, db := t.Context(), open(t, filepath.Join(t.TempDir(), "wisp.db"))
	season := sample.Season{Games: 300, Players: 40, Seed: 1, End: end}
	require.NoError(t, season.Fill(ctx, db))
	require.NoError(t, season.Fill(ctx, db))

	statuses, bans := map[league.Status]int{}, 0
	for n := range season.Games {
		want := season.Game(n)
		want.ID = int64(n + 1)
		got, err := db.Game(ctx, want.ID)
		require.NoError(t, err)
		require.Equal(t, want, got)
		require.Contains(t, got.Name, "Simulated")
		require.True(t, got.StartedAt.Add(got.Duration).Before(end))
		unmatched := 0
		for _, p := range got.DotA.Players {
			unmatched += p.Kills - p.Deaths
		}
		require.Zero(t, unmatched)
		booking, err := db.Booking(ctx, want.ID)
		require.NoError(t, err)
		statuses[booking.Status]++
		bans += len(booking.Bans)
	}
	require.Len(t, statuses, 3, "counted, drawn and pending")
	require.Positive(t, bans)

	ladder, err := db.Ladder(ctx, store.LadderQuery{League: sample.League})
	require.NoError(t, err)
	games := 0
	for _, s := range ladder.Standings {
		games += s.Games
	}
	require.Equal(t, 10*(season.Games-statuses[league.Pending]), games)
	require.ErrorContains(t, sample.Season{Players: 9}.Fill(ctx, db), "at least 10")
}
