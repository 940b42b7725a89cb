package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/bnet/practice"
)

// These benchmarks time whole processes, as a user waits for them.

// timeWisp runs a command line in a new folder, which holds a config unless that is empty.
func timeWisp(b *testing.B, config, wantOutput string, args ...string) {
	for b.Loop() {
		b.StopTimer()
		cmd := exec.Command("wisp", args...)
		cmd.Dir = folderWithConfig(b, config)
		b.StartTimer()
		output, err := cmd.CombinedOutput()
		require.NoError(b, err, "%s", output)
		require.Contains(b, string(output), wantOutput)
	}
}

// timeWispUntil is timeWisp for a command that runs on after it has written a line.
func timeWispUntil(b *testing.B, config, line string, args ...string) {
	for b.Loop() {
		b.StopTimer()
		dir := folderWithConfig(b, config)
		b.StartTimer()
		p, err := startWisp(dir, args...)
		require.NoError(b, err)
		written := p.await(line, patience)
		b.StopTimer()
		require.NoError(b, p.stop())
		require.True(b, written, p.output())
		b.StartTimer()
	}
}

func folderWithConfig(b *testing.B, config string) string {
	dir := b.TempDir()
	if config != "" {
		require.NoError(b, os.WriteFile(filepath.Join(dir, "wisp.toml"), []byte(config), 0o600))
	}
	return dir
}

func BenchmarkMapInspect(b *testing.B) {
	for _, kind := range slices.Sorted(maps.Keys(heavyMaps)) {
		b.Run(kind, func(b *testing.B) { timeWisp(b, "", "xoro", "map", "inspect", heavyMap(b, kind)) })
	}
}

func BenchmarkReplayInspect(b *testing.B) {
	for _, kind := range slices.Sorted(maps.Keys(busyReplays)) {
		b.Run(kind, func(b *testing.B) { timeWisp(b, "", "made up", "replay", "inspect", "--json", busyReplay(b, kind)) })
	}
}

func BenchmarkReplayImport(b *testing.B) {
	const config = "[lan]\nenabled = true\n"
	for _, kind := range []string{"dota", "chat flood"} {
		b.Run(kind, func(b *testing.B) { timeWisp(b, config, "1 imported", "replay", "import", busyReplay(b, kind)) })
	}
	b.Run("folder", func(b *testing.B) {
		timeWisp(b, config, fmt.Sprint(200**fileScale, " imported"), "replay", "import", "--realm", "lan", replayFolder(b))
	})
}

func BenchmarkFirstSteps(b *testing.B) {
	b.Run("version", func(b *testing.B) { timeWisp(b, "", "wisp", "version") })
	b.Run("commands", func(b *testing.B) { timeWisp(b, "", "!pub", "commands") })
	b.Run("completion", func(b *testing.B) { timeWisp(b, "", "inspect", "complete", "--", "map", "i") })
	b.Run("init", func(b *testing.B) { timeWisp(b, "", "Wrote", "init", "--map", heavyMap(b, "script")) })
	b.Run("demo once", func(b *testing.B) { timeWisp(b, "", "sentinel", "demo", "--once", "--fast") })
	b.Run("demo serves", func(b *testing.B) { timeWispUntil(b, "", "Watch at", "demo") })
	b.Run("run", func(b *testing.B) { timeWispUntil(b, configWithMapFolder(b), "wisp is running", "run") })
}

// BenchmarkMapCommands times a player's first commands to a bot with a large map folder, until each is answered.
func BenchmarkMapCommands(b *testing.B) {
	const realm = "[[realm]]\nname = 'practice'\naddress = '%s'\naccount = { name = 'bot', password = 'pw' }\nquota.lines = 200\n"
	steps := []struct{ name, line, want string }{
		{"list", "!map defense", "Several maps match"},
		{"typos", "!map defnese efense defensee dfense defenze devense defence edfense defens defese deffense befense", "Several maps match"},
		{"choose", "!map heavy", "Map: heavy.w3x"},
		{"pub", "!pub heavy", "Hosted"},
	}
	config, waited := configWithMapFolder(b), make([]time.Duration, len(steps))
	for b.Loop() {
		address, stopRealm, err := servePractice(practice.Options{NoQuota: true, Accounts: map[string]string{"bot": "pw"}})
		require.NoError(b, err)
		p, err := startWisp(folderWithConfig(b, config+fmt.Sprintf(realm, address)), "run")
		require.NoError(b, err)
		b.Cleanup(func() { _ = p.stop() })
		require.True(b, p.await("logged on", patience), p.output())
		ann := logOn(b, address, "ann")
		for i, step := range steps {
			start := time.Now()
			require.Contains(b, ann.ask(step.line), step.want)
			waited[i] += time.Since(start)
		}
		require.NoError(b, p.stop())
		stopRealm()
	}
	b.ReportMetric(0, "ns/op")
	for i, step := range steps {
		b.ReportMetric(waited[i].Seconds()*1000/float64(b.N), step.name+"-ms")
	}
}

func configWithMapFolder(b *testing.B) string {
	return fmt.Sprintf("host.listen = '127.0.0.1:0'\nweb.listen = '127.0.0.1:0'\nmaps.dir = '%s'\n", mapFolder(b))
}
