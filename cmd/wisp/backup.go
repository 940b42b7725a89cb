package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"wisp/stats/store"
)

type backupCmd struct {
	configFlag
	File string `arg:"" help:"The file to write, which must not exist yet."`
}

type restoreCmd struct {
	configFlag
	File string `arg:"" help:"The backup to put back."`
}

func (c *backupCmd) Run(ctx context.Context, out *console) error {
	cfg, err := c.load()
	if err != nil {
		return err
	}
	if _, err := os.Stat(cfg.DatabasePath()); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no database at %s yet; wisp run makes one", cfg.DatabasePath())
	}
	info, err := store.Backup(ctx, cfg.DatabasePath(), c.File)
	if err != nil {
		return err
	}
	out.line("Wrote and checked %s (games: %d, bans: %d).", c.File, info.Games, info.Bans)
	return nil
}

func (c *restoreCmd) Run(ctx context.Context, out *console) error {
	cfg, err := c.load()
	if err != nil {
		return err
	}
	lock, err := takeDataDir(cfg)
	if errors.Is(err, errDataDirTaken) {
		return fmt.Errorf("%w; stop it, then restore", err)
	} else if err != nil {
		return err
	}
	defer lock.Close()
	info, kept, err := store.Restore(ctx, c.File, cfg.DatabasePath())
	if kept != "" {
		out.line("The database that was there is kept as %s.", kept)
	}
	if err != nil {
		return err
	}
	out.line("Restored and checked %s (games: %d, bans: %d).", cfg.DatabasePath(), info.Games, info.Bans)
	return nil
}
