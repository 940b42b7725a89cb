package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"time"

	"wisp/bot/config"
	"wisp/bot/host"
	"wisp/bot/link/natslink"
	"wisp/maps/catalog"
)

// An upgrade has two steps. The new program is first started beside the old one,
// for a dry run. If that passes, it replaces the old one within the same process,
// so a service manager, a container and a terminal all keep what they watch.
const (
	dryRunVariable   = "WISP_UPGRADE_DRY_RUN"  // holds a predecessor
	handoverVariable = "WISP_UPGRADE_HANDOVER" // names a file that holds a parcel
	// dryRunPassed names the handover's format, so that two programs that differ in it do not try.
	dryRunPassed = "wisp can take over, format 1\n"
	dryRunLimit  = time.Minute
	upgradePoll  = 20 * time.Millisecond
)

// predecessor is what the running bot holds, which a dry run therefore cannot take.
type predecessor struct {
	DataDir   string
	Role      natslink.Role
	Addresses []string
}

// inheritance is what the program before this one left in the process.
type inheritance struct {
	listen   string // the setting that gamePort was opened for
	gamePort net.Listener
	games    host.Handover
}

// botState is the file through which a running bot answers `wisp upgrade`.
type botState struct {
	PID     int       `json:"pid"`
	Program string    `json:"program"`
	Changed time.Time `json:"changed"`
	Failure string    `json:"upgrade_failure,omitempty"`
}

func statePath(cfg *config.Config) string { return filepath.Join(cfg.DataDir, "wisp.state") }

func (b *bot) writeState(program, failure string) {
	data, err := json.Marshal(botState{PID: os.Getpid(), Program: program, Changed: time.Now(), Failure: failure})
	if err == nil {
		err = os.WriteFile(statePath(b.cfg), data, 0o600)
	}
	if err != nil {
		b.log.Warn("wisp upgrade will not find this bot", "error", err)
	}
}

func readState(cfg *config.Config) (state botState, err error) {
	data, err := os.ReadFile(statePath(cfg))
	if err != nil {
		return state, err
	}
	return state, json.Unmarshal(data, &state)
}

// listenAddresses gives every setting that names a port to open.
func listenAddresses(cfg *config.Config) []*string {
	return []*string{&cfg.Host.Listen, &cfg.Web.Listen, &cfg.LAN.Listen, &cfg.Cluster.Listen}
}

// dryRun opens a whole bot on a scratch folder, and on free ports where the predecessor has the real ones.
func dryRun(ctx context.Context, held string, cfg *config.Config, looseMaps []*catalog.Map) error {
	var old predecessor
	if err := json.Unmarshal([]byte(held), &old); err != nil {
		return err
	}
	if cfg.DataDir != old.DataDir {
		return fmt.Errorf("data_dir has changed from %s, where the running games are recorded; change it back, or restart the bot", old.DataDir)
	}
	if old.Role.Hosts() && !cfg.Cluster.Role.Hosts() {
		return errors.New("cluster.role no longer hosts, which would drop the running games; stop the bot and start it instead")
	}
	scratch, err := os.MkdirTemp(cfg.DataDir, "dry-run-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	cfg.DataDir = scratch
	for _, address := range listenAddresses(cfg) {
		for _, taken := range old.Addresses {
			if *address == taken && taken != "" {
				*address = "127.0.0.1:0"
			}
		}
	}
	b, err := openBot(ctx, cfg, slog.New(slog.DiscardHandler), inheritance{}, looseMaps...)
	if err == nil {
		b.close()
	}
	return err
}

type upgradeCmd struct{ configFlag }

func (c *upgradeCmd) Run(ctx context.Context, out *console) error {
	cfg, err := c.load()
	if err != nil {
		return err
	}
	before, err := readState(cfg)
	// The lock keeps the signal from a process that merely has a dead bot's id.
	if runs, _ := botRuns(cfg); err != nil || !runs {
		return fmt.Errorf("no bot is running on the data folder %s; start one with wisp run", cfg.DataDir)
	}
	if err := askForUpgrade(before.PID); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*dryRunLimit)
	defer cancel()
	for ticker := time.NewTicker(upgradePoll); ; {
		select {
		case <-ctx.Done():
			return errors.New("the bot has not answered; its log says why")
		case <-ticker.C:
		}
		switch now, err := readState(cfg); {
		case err != nil || now.Changed.Equal(before.Changed): // being written, or not yet
		case now.Failure != "":
			return fmt.Errorf("the bot goes on as it was: %s", now.Failure)
		default:
			out.line("Process %d now runs the program at %s.", now.PID, now.Program)
			return nil
		}
	}
}
