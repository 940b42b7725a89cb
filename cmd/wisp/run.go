package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"wisp/bot/config"
	"wisp/bot/manager"
	"wisp/maps/catalog"
	"wisp/w3gs"
)

type runCmd struct {
	configFlag
	Map          string       `placeholder:"FILE" help:"Keep a lobby for this map open on the LAN. Needs no config."`
	GameVersion  w3gs.Version `placeholder:"V" help:"Game version of that lobby (default: the config's, or 1.26)."`
	DataDir      string       `placeholder:"DIR" help:"Overrides data_dir."`
	Listen       string       `placeholder:"ADDR" help:"Overrides host.listen, the game port."`
	LANListen    string       `name:"lan-listen" placeholder:"ADDR" help:"Overrides lan.listen."`
	LANBroadcast []string     `name:"lan-broadcast" placeholder:"ADDR" help:"Overrides lan.broadcast."`
	LogLevel     slog.Level   `default:"info" help:"debug, info, warn or error."`
}

func (r *runCmd) Run(ctx context.Context, out *console) error {
	cfg, looseMaps, err := r.configure()
	if err != nil {
		return err
	}
	if held, isDryRun := os.LookupEnv(dryRunVariable); isDryRun {
		if err := dryRun(ctx, held, cfg, looseMaps); err != nil {
			return err
		}
		_, err := io.WriteString(out.stdout, dryRunPassed)
		return err
	}
	return r.serve(context.WithoutCancel(ctx), out, cfg, looseMaps)
}

// configure gives the config with the flags laid over it, and the map of --map.
func (r *runCmd) configure() (*config.Config, []*catalog.Map, error) {
	cfg, err := r.settings()
	switch {
	case err != nil:
		return nil, nil, err
	case r.Map != "":
		m, err := r.autohostMap(cfg)
		return cfg, []*catalog.Map{m}, err
	case r.GameVersion != (w3gs.Version{}):
		return nil, nil, errors.New("--game-version goes with --map; for anything else, set game_version in the config")
	}
	return cfg, nil, nil
}

// serve answers signals itself, since the first one only asks it to drain.
func (r *runCmd) serve(ctx context.Context, out *console, cfg *config.Config, looseMaps []*catalog.Map) error {
	signals, hangups := listenForSignals(), listenForHangups()
	log, flush := newLogger(out.stderr, r.LogLevel)
	defer flush()
	inherited, err := inherit()
	if err != nil {
		return err
	}
	b, err := openBot(ctx, cfg, log, inherited, looseMaps...)
	if err != nil {
		return err
	}
	defer b.close()
	for _, m := range looseMaps {
		for _, warning := range m.Warnings {
			log.Warn("map loaded with a warning", "map", m.File, "warning", warning)
		}
	}
	program := installedProgram()
	b.writeState(program, "")
	go b.informDoctor()
	go giveBackMemory(b.alive)
	b.reread = func() (*config.Config, error) {
		cfg, _, err := r.configure()
		return cfg, err
	}
	go b.reloadOn(hangups)
	go b.obeyTerminal(os.Stdin, out)
	go b.obey(b.alive, signals, func(ctx context.Context) {
		log.Info("upgrading", "program", program)
		err := b.upgrade(ctx, program)
		log.Error("the upgrade failed, and the bot goes on as it was", "error", err)
		b.writeState(program, oneLine(err))
	})
	return b.run(ctx)
}

// installedProgram is the path that this program was started by. Unlike
// os.Executable it follows no link, since an upgrade may have moved that.
func installedProgram() string {
	if path, err := exec.LookPath(os.Args[0]); err == nil {
		if absolute, err := filepath.Abs(path); err == nil {
			return absolute
		}
	}
	return os.Args[0]
}

// settings lays the flags over the config.
func (r *runCmd) settings() (*config.Config, error) {
	cfg, absent, err := r.read()
	if absent {
		if r.Map == "" {
			return nil, fmt.Errorf("%w, or host a map on the LAN with --map FILE", err)
		}
		cfg, err = config.Default(), nil
		cfg.Web.Listen, cfg.Maps.Dir = "", ""
	}
	if err != nil {
		return nil, err
	}
	cfg.DataDir = cmp.Or(r.DataDir, cfg.DataDir)
	cfg.Host.Listen = cmp.Or(r.Listen, cfg.Host.Listen)
	cfg.LAN.Listen = cmp.Or(r.LANListen, cfg.LAN.Listen)
	if r.LANBroadcast != nil {
		cfg.LAN.Broadcast = r.LANBroadcast
	}
	return cfg, nil
}

// autohostMap loads --map and adds to cfg a LAN lobby for it that starts when full.
func (r *runCmd) autohostMap(cfg *config.Config) (*catalog.Map, error) {
	cfg.GameVersion = cmp.Or(r.GameVersion, cfg.GameVersion) // the config's own entries have theirs by now
	m, err := catalog.LoadFile(r.Map, cfg.GameVersion, cfg.Maps.ScriptsDir)
	if err != nil {
		return nil, err
	}
	cfg.LAN.Enabled = true
	cfg.Autohost = append(cfg.Autohost, manager.Autohost{
		Map: m.File, Name: strings.TrimSuffix(m.File, filepath.Ext(m.File)), StartAt: w3gs.MaxSlots,
	})
	return m, nil
}
