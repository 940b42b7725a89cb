// Package leaguebench gives benchmarks a simulated league of any size, and lists what was slowest on it.
package leaguebench

import (
	"cmp"
	"database/sql"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/stats"
	"wisp/stats/store"
	"wisp/stats/store/sample"
)

var games = flag.Int("games", 5000, "games in the league of the benchmarks, with a fifth as many players")

// League is a database file and the season that it was filled with. Benchmarks add to it.
type League struct {
	sample.Season
	Path string
}

// moderation adds what admins leave behind in years: a report for every twentieth game, all but the oldest ten resolved.
const moderation = `
INSERT INTO reports (game_key, game_name, game_ms, made_at, by_realm, by_name, realm, name, reason)
SELECT host_key, name, 0, started_at, owner_realm, owner_name, owner_realm, 'troll', 'feeds' FROM games
WHERE id % 20 = 0 AND NOT EXISTS (SELECT 1 FROM reports);
INSERT INTO audit (made_at, by_realm, by_name, deed, subject, detail, target, previous)
SELECT made_at, '', 'terminal', 'resolve', 'report ' || id, 'warned', id, '' FROM reports WHERE id > 10 AND NOT EXISTS (SELECT 1 FROM audit);
UPDATE reports SET resolved_in = id - 10 WHERE id > 10 AND resolved_in = 0 AND name = 'troll';`

// Fill makes the league of -games. With WISP_BENCH_DIR it is kept there from run to run; empty that folder when the schema changes.
func Fill(b *testing.B) League {
	l := League{Season: sample.Season{Games: *games, Players: *games / 5, End: time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC), Brief: true}}
	l.Path = filepath.Join(cmp.Or(os.Getenv("WISP_BENCH_DIR"), b.TempDir()), fmt.Sprintf("league-%d.db", l.Games))
	db, err := store.Open(b.Context(), l.Path)
	require.NoError(b, err)
	defer db.Close()
	if _, err := db.Game(b.Context(), int64(l.Games)); err != nil {
		require.NoError(b, l.Season.Fill(b.Context(), db))
	}
	require.NoError(b, db.Settle(b.Context()))
	raw, err := sql.Open("sqlite3", l.Path)
	require.NoError(b, err)
	defer raw.Close()
	_, err = raw.ExecContext(b.Context(), moderation)
	require.NoError(b, err)
	return l
}

// Open opens the database until the benchmark ends.
func (l League) Open(b *testing.B) *store.Store {
	db, err := store.Open(b.Context(), l.Path)
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, db.Close()) })
	return db
}

// Somebody gives another player for each n, among the half who play most.
func (l League) Somebody(n int) stats.Identity { return sample.Player(n * 7919 % (l.Players / 2)) }

// NewGame gives a whole game that is over just now, and so after all others.
func (l League) NewGame() *stats.Game {
	g := sample.Season{Games: 1, Players: l.Players, Seed: uint64(time.Now().UnixNano())}.Game(0)
	g.StartedAt, g.Elapsed = time.Now().Add(-g.Duration), g.Duration
	return g
}

// Survey holds how long each thing took, each time that it was done.
type Survey map[string][]time.Duration

// Time does a thing once.
func (s Survey) Time(name string, work func()) {
	began := time.Now()
	work()
	s[name] = append(s[name], time.Since(began))
}

// Report logs the slowest things by their median; -v shows all.
func (s Survey) Report(b *testing.B) {
	ms := func(d time.Duration) float64 { return d.Seconds() * 1000 }
	median := func(name string) time.Duration { return slices.Sorted(slices.Values(s[name]))[len(s[name])/2] }
	names := slices.SortedFunc(maps.Keys(s), func(x, y string) int { return cmp.Compare(median(y), median(x)) })
	b.ReportMetric(ms(median(names[0])), "slowest-ms")
	b.Logf("%10s %10s %10s  in ms, of %d", "median", "first", "worst", len(names))
	for _, name := range names {
		b.Logf("%10.2f %10.2f %10.2f  %s", ms(median(name)), ms(s[name][0]), ms(slices.Max(s[name])), name)
	}
}
