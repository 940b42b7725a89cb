package web_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/stats/store"
	"wisp/stats/store/sample"
)

var benchGames = flag.Int("games", 20_000, "games in the database of BenchmarkPages, with a fifth as many players")

// benchTargets has {game}, {player} and {depth} drawn anew for each request.
var benchTargets = []string{
	"/", "/live", "/ladder", "/ladder?offset={depth}", "/ladder?sort=win_rate&order=asc&offset={depth}", "/ladder?q=fang1&sort=kda", "/ladder?q=nobody",
	"/games", "/games?before={game}", "/games?map=Simulated+DotA&before={game}", "/games/{game}", "/games/{game}/kills.svg", "/games/{game}/buildings.svg",
	"/players?q=storm", "/players?offset={depth}", "/players/{player}", "/players/{player}?before={game}", "/players/{player}/rating.svg?league=simulated",
	"/heroes", "/maps", "/months.svg", "/bans", "/bans?past=true&before={depth}", "/admin", "/admin/log",
	"/api/v1/live", "/api/v1/ladder?offset={depth}&limit=500", "/api/v1/games?before={game}&limit=500", "/api/v1/games/{game}",
	"/api/v1/players?q=storm&limit=500", "/api/v1/players/{player}", "/api/v1/players/{player}/games?limit=100", "/api/v1/heroes", "/api/v1/maps",
	"/api/v1/bans?past=true&limit=500", "/api/v1/ladder.csv", "/api/v1/games.csv?before={game}&limit=500", "/api/v1/bans.csv?past=true&limit=500",
}

// BenchmarkPages shares the database that the store's benchmarks keep in WISP_BENCH_DIR.
func BenchmarkPages(b *testing.B) {
	season := sample.Season{Games: *benchGames, Players: *benchGames / 5, End: time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC), Brief: true}
	path := filepath.Join(cmp.Or(os.Getenv("WISP_BENCH_DIR"), b.TempDir()), fmt.Sprintf("league-%d.db", season.Games))
	f := siteOn(b, path)
	info, err := store.Inspect(b.Context(), path)
	require.NoError(b, err)
	if info.Games < season.Games {
		require.NoError(b, season.Fill(b.Context(), f.db))
	}
	began := time.Now()
	f.get("/ladder")
	b.Logf("the first ladder took %v", time.Since(began))
	f.signIn(f.code(admin))
	random := rand.New(rand.NewPCG(1, 2))
	for _, target := range benchTargets {
		b.Run(target[1:], func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				drawn := strings.NewReplacer(
					"{game}", fmt.Sprint(1+random.IntN(season.Games)), "{depth}", fmt.Sprint(random.IntN(season.Players)),
					"{player}", sample.Realm+"/"+sample.Player(random.IntN(season.Players/100)).Name, // those with the most games
				).Replace(target)
				began := time.Now()
				f.get(drawn)
				times = append(times, time.Since(began))
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
		})
	}
}
