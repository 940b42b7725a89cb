package store_test

import (
	"context"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/stats/league"
	"wisp/stats/store"
	"wisp/stats/store/sample"
)

func TestResultsThatComeAtOnceGiveTheSameLadderAndFailAlone(t *testing.T) {
	season := sample.Season{Games: 100, Players: 30, End: time.Now(), Brief: true}
	ladder := func(run func(func()), wait func()) store.Ladder {
		db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "wisp.db"))
		require.NoError(t, err)
		defer db.Close()
		require.NoError(t, db.SetLeagues(t.Context(), []league.Rules{sample.Rules()}))
		for n := range season.Games {
			run(func() {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				game := season.Game(n)
				switch n {
				case 40:
					game.Key = ""
				case 80:
					cancel()
				}
				_, err := db.SaveResult(ctx, game)
				if n == 80 { // another's turn may have stored it all the same
					_, err = db.SaveResult(t.Context(), game)
				}
				assert.Equal(t, n == 40, err != nil, "game %d: %v", n, err)
			})
		}
		wait()
		require.NoError(t, db.Settle(t.Context()))
		ladder, err := db.Ladder(t.Context(), store.LadderQuery{League: sample.League})
		require.NoError(t, err)
		return ladder
	}
	var savers sync.WaitGroup
	inTurn, atOnce := ladder(func(save func()) { save() }, func() {}), ladder(savers.Go, savers.Wait)
	require.NotEmpty(t, inTurn.Standings)
	assert.ElementsMatch(t, inTurn.Standings, atOnce.Standings)
}
