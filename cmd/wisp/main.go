// Command wisp hosts Warcraft III games and keeps their results.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/alecthomas/kong"

	"wisp/bot/config"
)

// cli lists the subcommands. A Run method may take a context.Context, which
// ends on SIGINT or SIGTERM, and a *console.
type cli struct {
	Demo     demoCmd     `cmd:"" help:"Watch the bot host a game for simulated players."`
	Init     initCmd     `cmd:"" help:"Write a config, after a few questions."`
	Doctor   doctorCmd   `cmd:"" help:"Check the config, ports, realms, maps and database, and name each cure."`
	Run      runCmd      `cmd:"" help:"Run the bot."`
	Upgrade  upgradeCmd  `cmd:"" help:"Switch the running bot to the program now installed, with no game dropped."`
	Admin    adminCmd    `cmd:"" help:"Run a chat command as root: ban, correct a result, and so on."`
	Cluster  clusterCmd  `cmd:"" help:"Invite and revoke the hosts of a cluster."`
	Token    tokenCmd    `cmd:"" help:"Make and revoke tokens for the admin desk and the API."`
	Commands commandsCmd `cmd:"" help:"List the chat commands."`
	Games    gamesCmd    `cmd:"" help:"Look at stored games."`
	Ladder   ladderCmd   `cmd:"" help:"Print a league's standings."`
	Backup   backupCmd   `cmd:"" help:"Copy the database, even while the bot runs."`
	Restore  restoreCmd  `cmd:"" help:"Put a backup back."`
	Replay   replayCmd   `cmd:"" help:"Read and import replays."`
	Import   importCmd   `cmd:"" help:"Take over from GHost++ or pd-manager."`
	Map      mapCmd      `cmd:"" help:"Look at map files."`
	Realm    realmCmd    `cmd:"" help:"Run the practice realm, a small stand-in for PvPGN."`
	Proxy    proxyCmd    `cmd:"" help:"Run on a player's machine, to reconnect to games."`

	Completion  completionCmd `cmd:"" help:"Print the completion script for a shell."`
	Complete    completeCmd   `cmd:"" hidden:""`
	Version     versionCmd    `cmd:"" help:"Print the version."`
	ShowVersion versionFlag   `name:"version" help:"Print the version."`
}

// configFlag is embedded by every subcommand that reads the config.
type configFlag struct {
	Config string `short:"c" placeholder:"FILE" help:"Config file (default: wisp.toml)."`
}

// load falls back on the defaults only where `wisp run --map` has left a database without a config.
func (f configFlag) load() (*config.Config, error) {
	cfg, absent, err := f.read()
	if absent {
		if _, statErr := os.Stat(config.Default().DatabasePath()); statErr == nil {
			return config.Default(), nil
		}
	}
	return cfg, err
}

// read reports as absent that no file was named and the default one is not there.
func (f configFlag) read() (cfg *config.Config, absent bool, err error) {
	cfg, err = config.Load(cmp.Or(f.Config, config.DefaultFile))
	return cfg, f.Config == "" && errors.Is(err, fs.ErrNotExist), err
}

// Exit statuses.
const (
	exitFailure = 1
	exitUsage   = 2
)

func main() {
	runtime.MemProfileRate = 0 // a library links the profiler in, and nothing reads it
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// execute runs one command line and gives its exit status.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	helped := false
	parser := kong.Must(&cli{},
		kong.Name("wisp"),
		kong.Description("A host bot for Warcraft III."),
		kong.Writers(stdout, stderr),
		kong.Exit(func(int) { helped = true }),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(&console{stdout: stdout, stderr: stderr}),
	)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parsed, err := parser.Parse(args)
	if helped {
		return 0
	}
	if err != nil {
		fmt.Fprintf(stderr, "wisp: %s; see wisp --help\n", printable(err.Error()))
		return exitUsage
	}
	if err := parsed.Run(); err != nil {
		fmt.Fprintf(stderr, "wisp: %s\n", printable(oneLine(err)))
		return exitFailure
	}
	return 0
}
