package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestDemoStoresAnUndisputedGameAndPrintsItAsGamesShowDoes(t *testing.T) {
	dir := t.TempDir()
	var stdout, story, shown bytes.Buffer
	require.Zero(t, execute(t.Context(), []string{"demo", "--once", "--json", "--fast", "--dir", dir}, &stdout, &story), story.String())
	require.Contains(t, story.String(), "players are simulated")
	require.Contains(t, story.String(), "downloads the map")

	var game struct {
		Replay   string
		Disputes []string
		Players  []struct{ Verified bool }
		DotA     struct {
			Winner  string
			Players []struct{ Kills, Deaths int }
		}
	}
	require.NoError(t, json.Unmarshal(stdout.Bytes(), &game))
	require.Empty(t, game.Disputes)
	require.FileExists(t, game.Replay)
	require.Equal(t, "sentinel", game.DotA.Winner)
	require.Len(t, game.Players, 10)
	require.Len(t, game.DotA.Players, 10)
	var kills, deaths int
	for i, p := range game.DotA.Players {
		require.True(t, game.Players[i].Verified)
		kills, deaths = kills+p.Kills, deaths+p.Deaths
	}
	require.Positive(t, kills)
	require.Equal(t, kills, deaths)

	require.Zero(t, execute(t.Context(), []string{"games", "show", "1", "--json", "-c", filepath.Join(dir, "demo.toml")}, &shown, &story))
	require.Equal(t, shown.String(), stdout.String())
}

func TestDemoStaysUpUntilInterruptedAndLeavesNoFiles(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	p, err := startWisp(temporary, "demo", "--fast")
	require.NoError(t, err)
	told := p.await(`run until Ctrl\+C`, demoTimeout+time.Second)
	during, _ := os.ReadDir(temporary)
	require.NoError(t, p.stop(), p.output())
	require.True(t, told, p.output())
	require.Len(t, during, 1)
	require.NoDirExists(t, filepath.Join(temporary, during[0].Name()))
}
