package main

// These tests let an independent client, the program at WISP_RIG, judge the
// whole bot with the example configs. Those name fixed ports, so run them in a
// network namespace of their own, as .ci/run does.

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/testdata/corpus"
)

const (
	rigMap       = "maps/dota-6.59d.w3x"
	exampleRealm = "127.0.0.1:6112"
)

// rigBench is a running bot and the folder that it runs in.
type rigBench struct {
	t   testing.TB
	dir string
	bot *process
	// rigLauncher is a command that goes before the rig's own.
	rigLauncher []string
}

// newRigBench lays out an example config, with each old text replaced by its new one, and the map.
func newRigBench(t testing.TB, example string, oldNew ...string) *rigBench {
	t.Helper()
	if os.Getenv("WISP_RIG") == "" {
		t.Skip("set WISP_RIG to the rig program to run this test")
	}
	b := &rigBench{t: t, dir: t.TempDir()}
	config := strings.NewReplacer(oldNew...).Replace(string(corpus.Read(t, "../examples/"+example)))
	require.NoError(t, os.WriteFile(filepath.Join(b.dir, "wisp.toml"), []byte(config), 0o600))
	require.NoError(t, os.Mkdir(filepath.Join(b.dir, "maps"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(b.dir, rigMap), corpus.Read(t, rigMap), 0o600))
	return b
}

// background runs wisp until the test ends, and returns once its output matches ready.
func background(t testing.TB, dir, ready string, args ...string) *process {
	t.Helper()
	p, err := startWisp(dir, args...)
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, p.stop(), "wisp %s must end cleanly", args[0])
		if t.Failed() {
			t.Logf("wisp %s:\n%s", args[0], p.output())
		}
	})
	require.True(t, p.await(ready, 30*time.Second), "wisp %s never wrote %q", args[0], ready)
	return p
}

func lanBench(t *testing.T) *rigBench {
	t.Helper()
	b := newRigBench(t, "lan.toml")
	b.bot = background(t, b.dir, "wisp is running", "run")
	return b
}

// realmBench uses the server at WISP_TEST_REALM, or else `wisp realm`.
func realmBench(t testing.TB) (b *rigBench, address string) {
	t.Helper()
	address, external := os.LookupEnv("WISP_TEST_REALM")
	if !external {
		address = exampleRealm
	}
	b = newRigBench(t, "realm.toml", exampleRealm, address)
	if !external {
		background(t, b.dir, address, "realm", "--listen", address)
	}
	b.bot = background(t, b.dir, `(?s)(logged on.*){4}`, "run")
	return b, address
}

// rigResult is the part of the rig's report that is used beyond its exit status.
type rigResult struct {
	Games, Ticks    int
	GameMS          int `json:"game_ms"`
	ActionsRelayed  int `json:"actions_relayed"`
	LagScreens      int `json:"lag_screens"`
	Impostor        struct{ Admitted, Removed bool }
	Outages         []struct{ Cause string }
	SecondsEach     []float64 `json:"seconds_each"`
	MBPerSecond     float64   `json:"mb_per_s"`
	FullToPlayingMS float64   `json:"full_to_playing_ms"`
	RigCPUPercent   float64   `json:"rig_cpu_percent"`
	TickErrorMS     spread    `json:"tick_error_ms"`
	RelayMS         spread    `json:"relay_ms"`
	Host            struct {
		CPU    float64 `json:"cpu_us_per_game_second"`
		RSSKiB float64 `json:"rss_kib"`
	}
	Acts []struct {
		Act         string
		Admits      *bool  `json:"lobby_admits"`
		TickErrorMS spread `json:"tick_error_ms"`
	}
}

type spread struct{ P50, P99, Max float64 }

// rig runs the rig, which must find no fault.
func (b *rigBench) rig(args ...string) (result rigResult) {
	b.t.Helper()
	command := slices.Concat(b.rigLauncher, []string{os.Getenv("WISP_RIG")}, args)
	b.runJSON(&result, command[0], command[1:]...)
	return result
}

func (b *rigBench) runJSON(into any, program string, args ...string) {
	b.t.Helper()
	cmd := exec.CommandContext(b.t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = b.dir, b.t.Output()
	out, err := cmd.Output()
	require.NoError(b.t, err, "%s: %s", cmd, out)
	require.NoError(b.t, json.Unmarshal(out, into), "%s: %s", cmd, out)
}

// dotaResult is a game in the shape that expected.json and `games show` share.
type dotaResult struct {
	File     string
	Disputed bool
	DotA     struct {
		Winner  string
		Players []map[string]any
	}
}

// storedGame waits for the one game that the test has played.
func (b *rigBench) storedGame() dotaResult {
	b.t.Helper()
	require.True(b.t, b.bot.await("result stored", 90*time.Second), "the result was never stored")
	var list []struct{ ID json.Number }
	b.runJSON(&list, "wisp", "games", "list", "--json")
	require.Len(b.t, list, 1)
	var game dotaResult
	b.runJSON(&game, "wisp", "games", "show", list[0].ID.String(), "--json")
	return game
}

func TestRigPlay(t *testing.T) {
	result := lanBench(t).rig("play", "-seconds", "3", "-download", "2", "-map", rigMap)
	assert.Positive(t, result.ActionsRelayed)
	assert.Zero(t, result.LagScreens)
}

func TestRigDownload(t *testing.T) {
	result := lanBench(t).rig("download", "-players", "3", "-map", rigMap)
	assert.Len(t, result.SecondsEach, 3)
}

func TestRigLoad(t *testing.T) {
	result := lanBench(t).rig("load", "-games", "10", "-seconds", "5")
	assert.Equal(t, 10, result.Games)
	assert.Zero(t, result.LagScreens)
}

func TestRigLeague(t *testing.T) {
	b, address := realmBench(t)
	actions, err := filepath.Abs(corpus.Path(t, "replays/dota-130-full.actions.jsonl"))
	require.NoError(t, err)
	result := b.rig("league", "-realm", address, "-bot", "bot", "-bot-map", "6.59", "-impostor", "30s",
		"-download", "2", "-map", rigMap, "-actions", actions, "-speed", "300")
	assert.True(t, result.Impostor.Removed, "the impostor must be removed")

	expected := corpus.JSON[[]dotaResult](t, "replays/expected.json")
	want := expected[slices.IndexFunc(expected, func(r dotaResult) bool { return r.File == "dota-130-full.w3g" })].DotA
	got := b.storedGame()
	assert.True(t, got.Disputed, "an hour of DotA in seconds is implausible, yet its figures are kept")
	assert.Equal(t, want.Winner, got.DotA.Winner)
	require.Len(t, got.DotA.Players, len(want.Players))
	for i, figures := range want.Players {
		delete(figures, "name") // the rig's players have their own
		assert.Subset(t, got.DotA.Players[i], figures, "colour %v", figures["color"])
	}
}
