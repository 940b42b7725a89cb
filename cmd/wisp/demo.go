package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"wisp/bnet/practice"
	"wisp/bot/config"
	"wisp/maps/mapgen"
	"wisp/stats/archive"
	"wisp/stats/store"
)

type demoCmd struct {
	Once bool   `help:"Exit after one recorded game."`
	JSON bool   `help:"Print only the game on standard output, as JSON. The story goes to standard error."`
	Fast bool   `help:"Leave out the pauses and the countdown."`
	Dir  string `placeholder:"DIR" help:"Keep the demo's config, map and data here (default: a temporary folder, removed at exit)."`
}

const (
	demoBot      = "wisp"
	demoChannel  = "Demo"
	demoPassword = "practice"
	demoGameName = "demo dota"

	demoTimeout    = time.Minute
	demoReplayWait = 3 * time.Second
	demoPoll       = 20 * time.Millisecond
)

// demoConfig uses names of its own, so that a real bot's folder can hold it unharmed.
const demoConfig = `# Written anew by each wisp demo.
data_dir = "demo-data"

[host]
listen = "127.0.0.1:0"
countdown = %q
latency = %q
require_verified = true

[maps]
dir = "demo-maps"

[web]
listen = "127.0.0.1:0"
notice = "This is a demo. Every player, game and rating here is simulated."

[[realm]]
name = "practice"
address = %q
channel = %q
account = { name = %q, password = %q }
`

// demo is a running realm and bot.
type demo struct {
	*demoCmd
	story      *demoStory
	realm      string // address
	configFile string
	bot        *bot
}

func (c *demoCmd) Run(ctx context.Context, out *console) error {
	dir := c.Dir
	if dir == "" {
		var err error
		if dir, err = os.MkdirTemp("", "wisp-demo-"); err != nil {
			return fmt.Errorf("%w; name a folder with --dir", err)
		}
		defer os.RemoveAll(dir)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp4", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	narration := out.stdout
	if c.JSON {
		narration = out.stderr
	}
	d := &demo{demoCmd: c, story: newDemoStory(narration, c.Fast), realm: listener.Addr().String(), configFile: filepath.Join(dir, "demo.toml")}
	cfg, err := d.prepare()
	if err != nil {
		return err
	}
	logger, flush := newLogger(out.stderr, slog.LevelError)
	defer flush()
	seasonMap, err := demoSeasonMap(cfg.GameVersion)
	if err != nil {
		return err
	}
	if d.bot, err = openBot(ctx, cfg, logger, inheritance{}, seasonMap); err != nil {
		return err
	}
	defer d.bot.close()
	if err := d.serve(ctx, listener, out); ctx.Err() == nil {
		return err
	}
	if c.Once {
		return errors.New("the demo was interrupted")
	}
	return nil
}

// prepare writes the config and the map, and loads the config as wisp run would.
func (d *demo) prepare() (*config.Config, error) {
	countdown, latency := 3*time.Second, 100*time.Millisecond
	if d.Fast {
		countdown, latency = 0, 20*time.Millisecond // each scene waits for a tick
	}
	maps := filepath.Join(filepath.Dir(d.configFile), "demo-maps")
	err := os.MkdirAll(maps, 0o750)
	if err == nil {
		err = errors.Join(
			os.WriteFile(d.configFile, fmt.Appendf(nil, demoConfig, countdown, latency, d.realm, demoChannel, demoBot, demoPassword), 0o600),
			os.WriteFile(filepath.Join(maps, "Practice DotA.w3x"), mapgen.Generate(mapgen.Spec{Name: "Practice DotA", DotA: true, Padding: 2 << 20, Files: demoObjectNames()}), 0o600),
		)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; name a folder that wisp may write with --dir", err)
	}
	return config.Load(d.configFile)
}

// serve runs the realm and the bot around one game, and beyond it unless Once is set.
func (d *demo) serve(ctx context.Context, listener net.Listener, out *console) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	parts, ctx := errgroup.WithContext(ctx)
	realmCtx, stopRealm := context.WithCancel(context.WithoutCancel(ctx)) // it outlasts the bot, which logs off first
	defer stopRealm()
	parts.Go(func() error {
		return practice.New(practice.Options{Accounts: map[string]string{demoBot: demoPassword}}).Serve(realmCtx, listener)
	})
	parts.Go(func() error {
		defer stopRealm()
		return d.bot.run(ctx)
	})
	parts.Go(func() error {
		if !d.Once {
			if err := d.fillSite(ctx); err != nil {
				return err
			}
		}
		if err := d.playAndShow(ctx, out); err != nil {
			return err
		}
		if d.explain(); d.Once {
			stop()
		}
		return nil
	})
	return parts.Wait()
}

func (d *demo) playAndShow(ctx context.Context, out *console) error {
	ctx, cancel := context.WithTimeoutCause(ctx, demoTimeout, fmt.Errorf("the demo made no end within %s", demoTimeout))
	defer cancel()
	earlier, err := d.bot.store.LatestGame(ctx)
	if err != nil {
		return err
	}
	d.story.plain("A real bot hosts one game on a practice realm, all on this machine.")
	d.story.plain("The ten players are simulated, the map is generated and the match is invented.")
	cast := &demoCast{story: d.story, realm: d.realm}
	if err := cast.perform(ctx); err != nil {
		return err
	}
	id := earlier
	for id == earlier {
		if err := demoSleep(ctx, demoPoll); err != nil {
			return fmt.Errorf("waiting for the stored game: %w", err)
		}
		if id, err = d.bot.store.LatestGame(ctx); err != nil {
			return err
		}
	}
	game, err := d.bot.store.Game(ctx, id)
	if err != nil {
		return err
	}
	replay := d.awaitReplay(ctx, id)
	d.story.chapter("What the bot stored")
	return gameView{JSON: d.JSON}.show(out, game, replay)
}

// awaitReplay gives the path of a game's replay, which is filed just after the
// game, or "" if none comes.
func (d *demo) awaitReplay(ctx context.Context, id int64) string {
	ctx, cancel := context.WithTimeout(ctx, demoReplayWait)
	defer cancel()
	replays := archive.New(d.bot.cfg.ReplayDir(), archive.Options{})
	for {
		if path := replays.Path(id); path != "" || demoSleep(ctx, demoPoll) != nil {
			return path
		}
	}
}

// explain says how to go on from here.
func (d *demo) explain() {
	d.story.chapter("Next")
	if d.Dir != "" || !d.Once {
		d.story.plain("List the games:          wisp games list -c %q", d.configFile)
		d.story.plain("See kills and chat too:  wisp games show ID --events --chat -c %q", d.configFile)
	}
	d.story.plain("Host on your LAN:        wisp run --map FILE")
	if d.Dir == "" {
		d.story.plain("The demo's files, the replay too, are removed at exit. --dir DIR keeps them.")
	}
	if !d.Once {
		d.story.plain("Try the admin desk:      %s", d.bot.outside.site.LoginLink(store.Terminal))
		d.story.plain("Get another such link:   wisp admin -c %q login", d.configFile)
		d.story.plain("The realm (%s) and the site (%s) run until Ctrl+C.", d.realm, d.bot.siteURL())
	}
}

// demoStory narrates, from any goroutine, and sets the pace.
type demoStory struct {
	lines *log.Logger
	began time.Time
	fast  bool
}

func newDemoStory(w io.Writer, fast bool) *demoStory {
	return &demoStory{lines: log.New(w, "", 0), began: time.Now(), fast: fast}
}

func (s *demoStory) plain(format string, args ...any) { s.lines.Printf(format, args...) }

func (s *demoStory) chapter(title string) { s.lines.Printf("\n== %s ==", title) }

func (s *demoStory) tell(format string, args ...any) {
	s.lines.Printf("%5.1fs  %s", time.Since(s.began).Seconds(), printable(fmt.Sprintf(format, args...)))
}

// pause gives the reader time.
func (s *demoStory) pause(ctx context.Context, d time.Duration) error {
	if s.fast {
		return nil
	}
	return demoSleep(ctx, d)
}

func demoSleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
