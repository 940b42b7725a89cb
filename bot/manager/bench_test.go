package manager_test

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/bot/link"
	"wisp/stats/store"
)

func timeEach(b *testing.B, work func(n int)) {
	var times []time.Duration
	for n := 0; b.Loop(); n++ {
		began := time.Now()
		work(n)
		times = append(times, time.Since(began))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
}

func BenchmarkJoinWith100000Bans(b *testing.B) {
	const bans = 100_000
	w := newWorld(b)
	require.NoError(b, w.build(withLeague()))
	address := func(n int) netip.Addr { return netip.AddrFrom4([4]byte{10, byte(n >> 16), byte(n >> 8), byte(n)}) }
	var batch store.Batch
	for n := range bans {
		target := store.Target{Player: east(fmt.Sprint("p", 2*n)), Range: store.Only(address(2 * n))}
		batch.Bans = append(batch.Bans, store.Ban{Key: fmt.Sprint(n), Target: target, By: store.Terminal, At: time.Now()})
	}
	_, err := w.db.SaveBatches(b.Context(), slices.Values([]store.Batch{batch}))
	require.NoError(b, err)
	timeEach(b, func(n int) {
		n = n * 7919 % (2 * bans)
		profile, err := w.Lookup(b.Context(), link.Joiner{Identity: east(fmt.Sprint("p", n)), Address: address(n), League: "ladder"})
		require.NoError(b, err)
		require.Equal(b, n%2 == 0, profile.Ban.Bars())
	})
}
