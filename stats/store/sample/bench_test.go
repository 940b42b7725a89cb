package sample_test

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/stats/league"
	"wisp/stats/store"
	"wisp/stats/store/sample"
	"wisp/testdata/leaguebench"
)

func report(b *testing.B, name string, times []time.Duration) {
	slices.Sort(times)
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, name+"p99-ms")
	b.ReportMetric(times[len(times)-1].Seconds()*1000, name+"max-ms")
}

func BenchmarkLeague(b *testing.B) {
	l := leaguebench.Fill(b)
	db := l.Open(b)
	save := func(ctx context.Context) error {
		_, err := db.SaveResult(ctx, l.NewGame())
		return err
	}
	b.Run("SaveResult", func(b *testing.B) {
		var times []time.Duration
		for b.Loop() {
			began := time.Now()
			require.NoError(b, save(b.Context()))
			times = append(times, time.Since(began))
		}
		report(b, "", times)
	})
	b.Run("RerateWhileStoring", func(b *testing.B) { rerate(b, db, save) })
}

// rerate changes the formula each time, so that every rating has to be written again.
func rerate(b *testing.B, db *store.Store, save func(context.Context) error) {
	ctx, stop := context.WithCancel(b.Context())
	var saver sync.WaitGroup
	var times []time.Duration
	saver.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			began := time.Now()
			if err := save(b.Context()); err != nil {
				b.Error(err)
			}
			times = append(times, time.Since(began))
		}
	})
	for b.Loop() {
		rules := sample.Rules()
		rules.Rating.Start += 1 + int(time.Now().UnixMilli()%100)
		require.NoError(b, db.SetLeagues(ctx, []league.Rules{rules}))
		_, err := db.Rerate(ctx, store.Terminal, sample.League)
		require.NoError(b, err)
		require.NoError(b, db.Settle(ctx))
	}
	stop()
	saver.Wait()
	report(b, "save-", times)
}
