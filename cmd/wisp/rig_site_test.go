package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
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

// With -v this prints how late the ticks were while the site was as busy as it can be.
func TestRigLoadWhileTheSiteIsSaturated(t *testing.T) {
	const visitors = 16
	b := newRigBench(t, "lan.toml")
	cfg, err := config.Load(filepath.Join(b.dir, "wisp.toml"))
	require.NoError(t, err)
	db, err := store.Open(t.Context(), cfg.DatabasePath())
	require.NoError(t, err)
	require.NoError(t, sample.Season{Games: 500, Players: 50, End: time.Now()}.Fill(t.Context(), db))
	require.NoError(t, db.Close())
	b.bot = background(t, b.dir, "wisp is running", "run")

	site := "http://" + cfg.Web.Listen
	pages := []string{"/", "/ladder", "/games", "/games/7", "/games/7/kills.svg", "/players/simulated/" + sample.Player(0).Name, "/api/v1/games"}
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	var visiting sync.WaitGroup
	defer visiting.Wait()
	defer stop()
	var served atomic.Int64
	for range visitors {
		visiting.Go(func() {
			for ctx.Err() == nil {
				_, err := fetch(site + pages[int(served.Add(1))%len(pages)])
				assert.NoError(t, err)
			}
		})
	}
	assert.Zero(t, b.rig("load", "-games", "10", "-seconds", "10").LagScreens)
	metrics, err := fetch(site + "/metrics")
	require.NoError(t, err)
	t.Logf("%d pages; ticks: %s", served.Load(), regexp.MustCompile(`(?m)(le="0.00[125]"}|lateness_seconds_count) \d+$`).FindAllString(metrics, -1))
}
