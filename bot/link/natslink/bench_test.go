package natslink

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"wisp/bot/link"
	"wisp/bot/manager"
	"wisp/bot/realm"
	"wisp/stats"
	"wisp/stats/archive"
	"wisp/stats/league"
	"wisp/stats/store"
	"wisp/stats/store/sample"
	"wisp/w3gs"
)

const benchHosts, benchGames = 50, 5000

// busy is a real manager with a real database, whose simulated hosts each run their share of the games and hold the map.
type busy struct {
	*cluster
	db      *store.Store
	manager *manager.Manager
	hosts   map[string]*simulated
}

func (*cluster) Search(string) []string { return []string{testMap} }

func newBusy(b *testing.B) busy {
	c := busy{cluster: newCluster(b, defaultBeat), hosts: map[string]*simulated{}}
	var err error
	c.db, err = store.Open(b.Context(), filepath.Join(c.dir, "wisp.db"))
	require.NoError(b, err)
	b.Cleanup(func() { c.db.Close() })
	c.manager, err = manager.New(b.Context(), manager.Config{
		Settings: manager.Settings{
			GameVersion: w3gs.DefaultVersion, Leagues: []league.Rules{sample.Rules()},
			RealmOptions: []realm.Options{{Name: ann.Realm, GameVersion: w3gs.DefaultVersion}},
		},
		Store: c.db, Replays: archive.New(filepath.Join(c.dir, "replays"), archive.Options{}), Log: quiet, Host: c.fleet, Cluster: c.fleet, Maps: c.cluster,
	})
	require.NoError(b, err)
	background(b, func(ctx context.Context) error {
		c.manager.Run(ctx)
		return nil
	})
	c.fleet.Manager, c.register = c.manager, c.manager
	var invitations []string
	for range benchHosts {
		invitations = append(invitations, c.invite(""))
	}
	c.startHub()
	for n, invitation := range invitations {
		h := c.simulate(invitation)
		for i := range benchGames / benchHosts {
			game := link.Status{Key: fmt.Sprint("running", i), Name: "dota -apem", Map: testMap, Phase: link.Playing}
			for seat := range 10 {
				game.Players = append(game.Players, sample.Player((i*benchHosts+n)*10+seat))
			}
			h.Changed(game)
		}
		c.hosts[h.inv.Name] = h
	}
	for _, h := range c.hosts {
		c.awaitLink(h.Agent)
		eventually(b, "the copies arrive", func() bool { return h.access.index.Load().staff != nil && *h.ratings.index.Load() != nil })
	}
	for i := range benchHosts {
		c.pub(-1 - i)
	}
	require.Len(b, c.manager.Games(), benchGames+benchHosts)
	return c
}

func (c busy) pub(player int) link.Status {
	hosted, err := c.manager.Host(c.tb.Context(), stats.Identity{Realm: ann.Realm, Name: fmt.Sprint("p", player)}, manager.Wish{Name: "lobby", Unrated: true})
	require.NoError(c.tb, err)
	return hosted.Lobby
}

// BenchmarkDispatch times the way from a player's wish to the news of an open lobby, over TLS on loopback.
func BenchmarkDispatch(b *testing.B) {
	c := newBusy(b)
	var took []time.Duration
	for b.Loop() {
		began := time.Now()
		lobby := c.pub(len(took))
		took = append(took, time.Since(began))
		require.NoError(b, c.hosts[lobby.Host].Unhost(b.Context(), strings.TrimPrefix(lobby.Key, lobby.Host+".")))
	}
	slices.Sort(took)
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
}

// BenchmarkResults has all hosts at once hand in rated DotA games, which are booked and have their replays filed.
func BenchmarkResults(b *testing.B) {
	for _, replaySize := range []int{16 << 10, 1 << 20} {
		b.Run(fmt.Sprintf("replay=%dKiB", replaySize>>10), func(b *testing.B) { benchmarkResults(b, replaySize) })
	}
}

func benchmarkResults(b *testing.B, replaySize int) {
	c := newBusy(b)
	replay, noise := filepath.Join(c.dir, "game.w3g"), make([]byte, replaySize)
	_, _ = rand.Read(noise)
	require.NoError(b, os.WriteFile(replay, noise, 0o600))
	season := sample.Season{Games: benchGames, Players: 10 * benchGames, End: time.Now()}
	stored := 0
	b.ReportAllocs()
	for b.Loop() {
		b.StopTimer()
		games := make([]*stats.Game, benchBatch)
		for i := range games {
			games[i] = season.Game(stored + i)
		}
		stored += len(games)
		b.StartTimer()
		c.handIn(games, replay)
	}
	b.ReportMetric(float64(stored)/b.Elapsed().Seconds(), "results/s")
	latest, err := c.db.LatestGame(b.Context())
	require.NoError(b, err)
	require.EqualValues(b, stored, latest, "each is stored once")
}

const benchBatch = 500

func (c busy) handIn(games []*stats.Game, replay string) {
	var next atomic.Int64
	var outboxes errgroup.Group
	for _, h := range c.hosts {
		outboxes.Go(func() (err error) {
			for i := next.Add(1); i <= int64(len(games)) && err == nil; i = next.Add(1) {
				err = h.Report(c.tb.Context(), link.Result{Game: *games[i-1], Replay: replay})
			}
			return err
		})
	}
	require.NoError(c.tb, outboxes.Wait())
}
