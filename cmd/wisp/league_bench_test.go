package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"

	"wisp/maps/mapgen"
	"wisp/stats/store/sample"
	"wisp/testdata/leaguebench"
)

var (
	// idleLines are run with no bot, and busyLines beside one.
	idleLines = []string{
		"games list", "games list --before 100 --limit 500 --json", "games show 1", "ladder --top 10", "ladder", "ladder --csv", "ladder --json",
		"token create bench", "token list", "token revoke bench", "admin top", "admin ban troll", "admin unban troll", "doctor",
	}
	busyLines = []string{"admin psr Ashfang", "admin ban troll", "admin unban troll", "games list", "backup copy.db"}
	// withoutLeague are the subcommands whose time does not depend on one. BenchmarkImport in stats/legacy times the imports.
	withoutLeague = []string{
		"demo", "init", "upgrade", "cluster", "commands", "replay", "import", "map", "realm", "proxy", "completion", "complete", "version",
	}
)

const benchConfig = `
web.listen = "127.0.0.1:0"
host.listen = "127.0.0.1:0"
backups.every = "off"
lan = { enabled = true, listen = "127.0.0.1:0", broadcast = ["127.0.0.1:9"] }
autohost = [{ map = "simulated", name = "bench" }]
league = [{ name = "simulated", maps = ["simulated*"] }]
`

// BenchmarkSubcommands runs each that touches the database once a round, as a process of its own.
func BenchmarkSubcommands(b *testing.B) {
	l, survey, dir := leaguebench.Fill(b), leaguebench.Survey{}, b.TempDir()
	require.NoError(b, os.Mkdir(filepath.Join(dir, "maps"), 0o700))
	require.NoError(b, os.WriteFile(filepath.Join(dir, "maps", sample.League+".w3x"), mapgen.Generate(dotaMap), 0o600))
	require.NoError(b, os.WriteFile(filepath.Join(dir, "wisp.toml"), []byte(benchConfig), 0o600))
	done := slices.Clone(withoutLeague)
	run := func(note, line string) {
		cmd := exec.Command("wisp", strings.Fields(strings.Replace(line, "LEAGUE", l.Path, 1))...)
		cmd.Dir, done = dir, append(done, cmd.Args[1])
		survey.Time("wisp "+line+note, func() {
			out, err := cmd.CombinedOutput()
			require.NoError(b, err, "%s: %s", line, out)
		})
	}
	for b.Loop() {
		run("", "restore LEAGUE")
		for _, line := range idleLines {
			run("", line)
		}
		var bot *process
		survey.Time("wisp run, until it runs", func() {
			var err error
			bot, err = startWisp(dir, "run")
			require.NoError(b, err)
			b.Cleanup(func() { _ = bot.stop() }) // only a failure leaves it running
			require.True(b, bot.await("wisp is running", time.Minute), bot.output())
		})
		for _, line := range busyLines {
			run(", beside a bot", line)
		}
		survey.Time("wisp run, to stop", func() { require.NoError(b, bot.stop()) })
		require.NoError(b, os.RemoveAll(filepath.Join(dir, "wisp-data")))
		require.NoError(b, os.Remove(filepath.Join(dir, "copy.db")))
	}
	for _, command := range kong.Must(&cli{}).Model.Children {
		require.Contains(b, append(done, "run"), command.Name, "add it to one of the lists")
	}
	survey.Report(b)
}
