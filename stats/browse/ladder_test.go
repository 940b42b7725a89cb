package browse

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/stats/league"
	"wisp/stats/store"
	"wisp/stats/store/sample"
)

func TestRanksFitTheRatingsWhileResultsComeIn(t *testing.T) {
	ctx, season := t.Context(), sample.Season{Games: 200, Players: 20, End: time.Now(), Brief: true}
	s, err := store.Open(ctx, filepath.Join(t.TempDir(), "wisp.db"))
	require.NoError(t, err)
	defer s.Close()
	require.NoError(t, s.SetLeagues(ctx, []league.Rules{sample.Rules()}))
	stored := make(chan struct{}, 1)
	go func() {
		for n := range season.Games {
			_, err := s.SaveResult(ctx, season.Game(n))
			assert.NoError(t, err)
		}
		stored <- struct{}{}
	}()
	for db := New(s); len(stored) == 0 && !t.Failed(); {
		run, err := db.Rungs(ctx, LadderQuery{League: sample.League, Season: 1, Sort: "rating", Size: season.Players})
		assert.NoError(t, err)
		rungs := run.Rungs
		assert.Len(t, rungs, run.Total)
		for i, r := range rungs {
			rank := i + 1
			if i > 0 && r.Rating >= rungs[i-1].Rating {
				rank = rungs[i-1].Rank
			}
			assert.Equal(t, rank, r.Rank)
		}
	}
	<-stored
}
