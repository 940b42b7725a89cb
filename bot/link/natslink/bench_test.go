package natslink

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"wisp/bot/link"
	"wisp/stats"
	"wisp/stats/archive"
	"wisp/stats/league"
	"wisp/stats/store"
	"wisp/stats/store/sample"
)

const benchHosts, benchGames = 50, 5000

// busyCluster has every host running its share of the games, and holding the map.
func busyCluster(b *testing.B, report func(context.Context, link.Result) error) (*cluster, map[string]*simulated) {
	c, hosts := newCluster(b, defaultBeat), map[string]*simulated{}
	c.office.report = report
	var invitations []string
	for range benchHosts {
		invitations = append(invitations, c.invite(""))
	}
	c.startHub()
	players := make([]stats.Identity, 10)
	for i := range players {
		players[i] = sample.Player(i)
	}
	for _, invitation := range invitations {
		h := c.simulate(invitation)
		for i := range benchGames / benchHosts {
			h.Changed(link.Status{Key: fmt.Sprint("running", i), Name: "dota -apem", Map: testMap, Phase: link.Playing, Players: players})
		}
		hosts[h.inv.Name] = h
		c.awaitLink(h.Agent)
	}
	for range benchHosts {
		_, err := c.open(b.Context(), "first")
		require.NoError(b, err)
	}
	require.Len(b, c.office.games(), benchGames+benchHosts)
	return c, hosts
}

// BenchmarkDispatch times the way from a request to the news of an open lobby, over TLS on loopback.
func BenchmarkDispatch(b *testing.B) {
	c, hosts := busyCluster(b, nil)
	var took []time.Duration
	for b.Loop() {
		began := time.Now()
		status, err := c.open(b.Context(), "lobby")
		took = append(took, time.Since(began))
		require.NoError(b, err)
		require.NoError(b, hosts[status.Host].Unhost(b.Context(), status.Key[len(status.Host)+1:]))
	}
	slices.Sort(took)
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
}

// BenchmarkResults has all hosts hand in rated DotA games, which are booked in a real database and have their replays filed.
func BenchmarkResults(b *testing.B) {
	for _, replaySize := range []int{16 << 10, 1 << 20} {
		b.Run(fmt.Sprintf("replay=%dKiB", replaySize>>10), func(b *testing.B) { benchmarkResults(b, replaySize) })
	}
}

func benchmarkResults(b *testing.B, replaySize int) {
	dir := b.TempDir()
	db, err := store.Open(b.Context(), filepath.Join(dir, "wisp.db"))
	require.NoError(b, err)
	defer db.Close()
	require.NoError(b, db.SetLeagues(b.Context(), []league.Rules{sample.Rules()}))
	replays := archive.New(filepath.Join(dir, "replays"), archive.Options{})
	_, hosts := busyCluster(b, func(ctx context.Context, r link.Result) error {
		booking, err := db.SaveResult(ctx, &r.Game)
		if err != nil {
			return err
		}
		return replays.Put(booking.GameID, r.Replay)
	})
	replay, noise := filepath.Join(dir, "game.w3g"), make([]byte, replaySize)
	_, _ = rand.Read(noise)
	require.NoError(b, os.WriteFile(replay, noise, 0o600))
	season := sample.Season{Games: b.N, Players: 50_000, End: time.Now()}
	games := make([]*stats.Game, b.N)
	for i := range games {
		games[i] = season.Game(i)
	}

	var next atomic.Int64
	var outboxes errgroup.Group
	b.ResetTimer()
	for _, h := range hosts {
		outboxes.Go(func() (err error) {
			for i := next.Add(1); i <= int64(b.N) && err == nil; i = next.Add(1) {
				err = h.Report(b.Context(), link.Result{Game: *games[i-1], Replay: replay})
			}
			return err
		})
	}
	require.NoError(b, outboxes.Wait())
	b.StopTimer()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "results/s")
	newest, err := db.Games(b.Context(), store.Page{Size: 1})
	require.NoError(b, err)
	require.EqualValues(b, b.N, newest[0].ID, "each is stored once")
}
