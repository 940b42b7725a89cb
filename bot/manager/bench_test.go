package manager_test

import (
	"flag"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/bot/link"
	"wisp/bot/manager"
	"wisp/stats/league"
	"wisp/stats/store"
	"wisp/stats/store/sample"
)

var benchGames = flag.Int("games", 20_000, "games in the database of BenchmarkStandings, with a fifth as many players")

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
	_, err := w.db.SaveBatch(b.Context(), batch)
	require.NoError(b, err)
	timeEach(b, func(n int) {
		n = n * 7919 % (2 * bans)
		profile, err := w.Lookup(b.Context(), link.Joiner{Identity: east(fmt.Sprint("p", n)), Address: address(n), League: "ladder"})
		require.NoError(b, err)
		require.Equal(b, n%2 == 0, profile.Ban.Bars())
	})
}

// BenchmarkStandings keeps its database in WISP_BENCH_DIR, if that is set, and shares it with the store's benchmarks.
func BenchmarkStandings(b *testing.B) {
	w := newWorld(b)
	season := sample.Season{Games: *benchGames, Players: *benchGames / 5, End: time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC), Brief: true}
	if dir := os.Getenv("WISP_BENCH_DIR"); dir != "" {
		w.dir = dir
	}
	path := filepath.Join(w.dir, fmt.Sprintf("league-%d.db", season.Games))
	var err error
	w.db, err = store.Open(b.Context(), path)
	require.NoError(b, err)
	defer w.db.Close()
	info, err := store.Inspect(b.Context(), path)
	require.NoError(b, err)
	if info.Games < season.Games {
		require.NoError(b, season.Fill(b.Context(), w.db))
	}
	w.east.options.Name = sample.Realm
	require.NoError(b, w.build(manager.Settings{Leagues: []league.Rules{sample.Rules()}}))
	for _, name := range []string{"sd", "psr"} {
		b.Run(name, func(b *testing.B) {
			timeEach(b, func(n int) { w.root(name + " " + sample.Player(n*7919%(season.Players/2)).Name) })
		})
	}
	b.Run("top", func(b *testing.B) { timeEach(b, func(int) { w.root("top") }) })
}
