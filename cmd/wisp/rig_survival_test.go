//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// rigMeanwhile starts the rig, and returns a function that waits for it to find no fault.
func (b *rigBench) rigMeanwhile(args ...string) (wait func() rigResult) {
	var result rigResult
	done := make(chan struct{})
	go func() {
		defer close(done)
		result = b.rig(args...)
	}()
	return func() rigResult {
		<-done
		return result
	}
}

// letPlay waits for a log line, and then lets the rig, which runs in real time, play for a while.
func (b *rigBench) letPlay(after string, play time.Duration) {
	b.t.Helper()
	require.True(b.t, b.bot.await(after, 30*time.Second), "never saw %q in:\n%s", after, b.bot.output())
	time.Sleep(play)
}

func (b *rigBench) startBot() {
	b.t.Helper()
	p, err := startWisp(b.dir, "run")
	require.NoError(b.t, err)
	b.t.Cleanup(func() { _ = p.stop() }) // some are killed on purpose
	b.bot = p
	b.letPlay("wisp is running", 0)
}

func TestRigReconnect(t *testing.T) {
	result := lanBench(t).rigMeanwhile("reconnect")()
	assert.Len(t, result.Outages, 6)
}

func TestRigRude(t *testing.T) {
	result := lanBench(t).rigMeanwhile("rude", "-seconds", "2")()
	require.Len(t, result.Acts, 8)
	for _, act := range result.Acts[:7] { // the last plays a game of its own, and leaves no lobby to visit
		assert.True(t, act.Admits != nil && *act.Admits, "the lobby should admit a polite visitor during %s", act.Act)
	}
}

func TestRigGameOutlivesThreeKillsAndAStop(t *testing.T) {
	b := newRigBench(t, "lan.toml")
	b.startBot()
	wait := b.rigMeanwhile("reconnect", "-gproxy", "10", "-cuts", "", "-seconds", "30")
	b.letPlay("game started", 3*time.Second)
	for _, signals := range [][]os.Signal{{os.Kill}, {os.Kill}, {os.Kill}, {syscall.SIGTERM, os.Interrupt}} {
		for _, s := range signals {
			require.NoError(t, b.bot.cmd.Process.Signal(s))
		}
		<-b.bot.exited
		b.startBot()
		b.letPlay(`(?s)(player reconnected.*){10}`, 3*time.Second)
	}
	result := wait()
	assert.Len(t, result.Outages, 40)

	b.storedGame()
	var game struct{ Replay string }
	b.runJSON(&game, "wisp", "games", "show", "1", "--json")
	var replay struct {
		DurationMS int `json:"duration_ms"`
	}
	b.runJSON(&replay, "wisp", "replay", "inspect", game.Replay, "--json")
	assert.InDelta(t, result.GameMS, replay.DurationMS, 300, "the replay should hold the whole game")
}

func TestRigPlainPlayersOutliveUpgradesAndADrain(t *testing.T) {
	b := newRigBench(t, "lan.toml")
	wisp, err := exec.LookPath("wisp")
	require.NoError(t, err)
	installed := filepath.Join(t.TempDir(), "wisp")
	install := func(program string) {
		require.NoError(t, os.Symlink(program, installed+".new"))
		require.NoError(t, os.Rename(installed+".new", installed))
	}
	upgrade := func() (string, error) {
		cmd := exec.Command(wisp, "upgrade")
		cmd.Dir = b.dir
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	install(wisp)
	t.Setenv("PATH", fmt.Sprintf("%s:%s", filepath.Dir(installed), os.Getenv("PATH")))
	b.startBot()
	wait := b.rigMeanwhile("play", "-seconds", "12", "-gproxy", "3")
	b.letPlay("game started", time.Second)

	install("/bin/false")
	out, err := upgrade()
	require.Error(t, err)
	assert.Contains(t, out, "failed its dry run")
	install(wisp)
	for upgrades := 1; upgrades <= 2; upgrades++ {
		out, err = upgrade()
		require.NoError(t, err, out)
		b.letPlay(fmt.Sprintf(`(?s)(game resumed.*){%d}`, upgrades), time.Second)
	}
	require.NoError(t, b.bot.cmd.Process.Signal(syscall.SIGTERM))

	result := wait()
	assert.Zero(t, result.LagScreens)
	t.Logf("the longest gap between ticks was %.0f ms more than a tick", result.TickErrorMS.Max)
	<-b.bot.exited
	require.NoError(t, b.bot.err)
	b.storedGame()
}
