package browse

import (
	"context"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/stats/store"
	"wisp/stats/store/sample"
)

func TestHangingUpDoesNotLeaveALadderBeingRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "wisp.db"))
		require.NoError(t, err)
		defer s.Close()
		require.NoError(t, sample.Season{Games: 2, Players: 10, Seed: 1, End: time.Now()}.Fill(t.Context(), s))
		db := New(s)
		db.turn <- struct{}{} // another ladder is being read

		visit, hangUp := context.WithCancel(t.Context())
		totals := make(chan int, 1)
		go func() {
			_, total, _ := db.Rungs(visit, LadderQuery{League: sample.Rules().Name, Season: 1, Sort: "rating", Size: 1})
			totals <- total
		}()
		synctest.Wait()
		hangUp()
		synctest.Wait()
		assert.Empty(t, totals, "the request lasts as long as the work that it began")
		<-db.turn
		assert.Positive(t, <-totals)
	})
}
