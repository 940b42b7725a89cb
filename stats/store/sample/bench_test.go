package sample_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/store"
	"wisp/stats/store/sample"
)

var benchGames = flag.Int("games", 20_000, "games in the database of BenchmarkLeague, with a fifth as many players")

var end = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

// filled opens a filled database. Set WISP_BENCH_DIR to keep it there from run
// to run, and empty that folder when the schema changes.
func filled(b *testing.B) (*store.Store, sample.Season) {
	season := sample.Season{Games: *benchGames, Players: *benchGames / 5, End: end, Brief: true}
	dir := os.Getenv("WISP_BENCH_DIR")
	if dir == "" {
		dir = b.TempDir()
	}
	path := filepath.Join(dir, fmt.Sprintf("league-%d.db", season.Games))
	db := open(b, path)
	info, err := store.Inspect(b.Context(), path)
	require.NoError(b, err)
	if began := time.Now(); info.Games < season.Games {
		require.NoError(b, season.Fill(b.Context(), db))
		fmt.Printf("stored and rated %d games in %v\n", season.Games-info.Games, time.Since(began).Round(time.Second))
	}
	require.NoError(b, db.Settle(b.Context()))
	return db, season
}

func report(b *testing.B, name string, times []time.Duration) {
	slices.Sort(times)
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, name+"p99-ms")
	b.ReportMetric(times[len(times)-1].Seconds()*1000, name+"max-ms")
}

func run(b *testing.B, name string, work func(ctx context.Context, n int) error) {
	b.Run(name, func(b *testing.B) {
		var times []time.Duration
		for n := 0; b.Loop(); n++ {
			began := time.Now()
			require.NoError(b, work(b.Context(), n))
			times = append(times, time.Since(began))
		}
		report(b, "", times)
	})
}

func failure[T any](_ T, err error) error { return err }

func BenchmarkLeague(b *testing.B) {
	db, season := filled(b)
	somebody := func(n int) stats.Identity { return sample.Player(n * 7919 % season.Players) }
	// A whole game that is over just now, and so after all others.
	saveNew := func(ctx context.Context, _ int) error {
		g := sample.Season{Games: 1, Players: season.Players, Seed: uint64(time.Now().UnixNano())}.Game(0)
		loading := slices.MaxFunc(g.Players, func(a, b stats.Player) int { return int(a.LoadTime - b.LoadTime) }).LoadTime
		g.StartedAt = time.Now().Add(-g.Duration - loading)
		return failure(db.SaveResult(ctx, g))
	}
	run(b, "StandingAndDotaSummary", func(ctx context.Context, n int) error {
		if _, err := db.Standing(ctx, sample.League, somebody(n)); err != nil {
			return err
		}
		if _, err := db.DotaSummary(ctx, somebody(n)); !errors.Is(err, store.ErrNotFound) { // a few have never played
			return err
		}
		return nil
	})
	for name, offset := range map[string]int{"Top": 0, "LateLadderPage": season.Players * 9 / 10} {
		run(b, name, func(ctx context.Context, _ int) error {
			return failure(db.Ladder(ctx, store.LadderQuery{League: sample.League, Offset: offset, Size: 10}))
		})
	}
	run(b, "LateGamesPage", func(ctx context.Context, _ int) error { return failure(db.Games(ctx, store.Page{Before: 100})) })
	run(b, "SaveResult", saveNew)
	b.Run("RerateWhileStoring", func(b *testing.B) { rerate(b, db, saveNew) })
}

// rerate changes the formula each time, so that every rating has to be written again.
func rerate(b *testing.B, db *store.Store, save func(context.Context, int) error) {
	ctx, stop := context.WithCancel(b.Context())
	var saver sync.WaitGroup
	var times []time.Duration
	saver.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			began := time.Now()
			if err := save(b.Context(), 0); err != nil {
				b.Error(err)
			}
			times = append(times, time.Since(began))
		}
	})
	for b.Loop() {
		rules := sample.Rules()
		rules.Rating.Start += 1 + int(time.Now().UnixMilli()%100)
		require.NoError(b, db.SetLeagues(ctx, []league.Rules{rules}))
		c, err := db.Rerate(ctx, store.Terminal, sample.League)
		require.NoError(b, err)
		require.False(b, c.Stale)
	}
	stop()
	saver.Wait()
	report(b, "save-", times)
}

func BenchmarkJoinWith100000Bans(b *testing.B) {
	const bans = 100_000
	db := open(b, filepath.Join(b.TempDir(), "wisp.db"))
	address := func(n int) netip.Addr { return netip.AddrFrom4([4]byte{10, byte(n >> 10), byte(n >> 2), byte(n << 6)}) }
	var batch store.Batch
	for n := range bans {
		ban := store.Ban{Key: fmt.Sprint(n), At: end, Target: store.Target{Player: sample.Player(n)}}
		if n%2 == 0 {
			ban.Range = netip.PrefixFrom(address(n), 24+n%9)
		}
		batch.Bans = append(batch.Bans, ban)
	}
	require.NoError(b, failure(db.SaveBatch(b.Context(), batch)))
	run(b, "CheckBan", func(ctx context.Context, n int) error {
		n = n * 7919 % (2 * bans)
		_, banned, err := db.CheckBan(ctx, sample.Player(n), address(n))
		require.Equal(b, n < bans, banned)
		return err
	})
	run(b, "CountBans", func(ctx context.Context, _ int) error { return failure(db.CountBans(ctx, sample.Realm)) })
}
