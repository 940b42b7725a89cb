package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/config"
	"wisp/stats/store"
	"wisp/stats/store/sample"
)

func fetch(url string) (string, error) {
	resp, err := http.Get(url)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if resp.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s", url, resp.Status)
	}
	return string(body), err
}

const exampleSite = "http://127.0.0.1:8080"

func (b *rigBench) storeSeason() {
	cfg, err := config.Load(filepath.Join(b.dir, "wisp.toml"))
	require.NoError(b.t, err)
	db, err := store.Open(b.t.Context(), cfg.DatabasePath())
	require.NoError(b.t, err)
	require.NoError(b.t, sample.Season{Games: 500, Players: 50, End: time.Now()}.Fill(b.t.Context(), db))
	require.NoError(b.t, db.Close())
}

// saturateSite asks for that season's pages as fast as they come, for a minute at most.
func (b *rigBench) saturateSite() (stop func() (pagesPerSecond float64)) {
	const visitors = 16
	pages := []string{"/", "/ladder", "/games", "/games/7", "/games/7/kills.svg", "/players/simulated/" + sample.Player(0).Name, "/api/v1/games"}
	ctx, cancel := context.WithTimeout(b.t.Context(), time.Minute)
	var visiting sync.WaitGroup
	var served atomic.Int64
	for range visitors {
		visiting.Go(func() {
			for ctx.Err() == nil {
				_, err := fetch(exampleSite + pages[int(served.Add(1))%len(pages)])
				assert.NoError(b.t, err)
			}
		})
	}
	began := time.Now()
	return func() float64 {
		cancel()
		visiting.Wait()
		return float64(served.Load()) / time.Since(began).Seconds()
	}
}

func TestRigLoadWhileTheSiteIsSaturated(t *testing.T) {
	b := newRigBench(t, "lan.toml")
	b.storeSeason()
	b.bot = background(t, b.dir, "wisp is running", "run")
	defer b.saturateSite()()
	assert.Zero(t, b.rig("load", "-games", "10", "-seconds", "10").LagScreens)
}
