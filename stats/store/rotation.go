package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"wisp/stats/league"
)

// BackupOptions is the [backups] table of the config. The zero value keeps a week of daily backups.
type BackupOptions struct {
	// Every is the time between backups, as "12h" or "7d", or "off".
	Every league.Span `toml:"every"`
	// Keep is how many are kept.
	Keep int `toml:"keep"`
	// Dir is their folder; empty means "backups", beside the database.
	Dir string `toml:"dir"`
}

const (
	defaultEvery = league.Span(24 * time.Hour)
	defaultKeep  = 7
	backupLayout = "wisp-" + stampLayout + ".db"

	poll        = time.Minute
	failedPause = 30 * time.Minute
)

// Validate names the first setting that is wrong.
func (o BackupOptions) Validate() error {
	switch {
	case o.Every > 0 && o.Every.Duration() < poll:
		return errors.New(`backups.every is under a minute; write a longer time, as "1d", or "off"`)
	case o.Keep < 0:
		return fmt.Errorf("backups.keep is %d; write 1 or more", o.Keep)
	}
	return nil
}

// KeepBackups takes backups until ctx ends, unless they are off. Failures are logged and tried again.
func (s *Store) KeepBackups(ctx context.Context, backups BackupOptions, log *slog.Logger) {
	for backups.Every >= 0 && ctx.Err() == nil {
		pause := poll
		if err := s.backUpIfDue(ctx, backups, log); err != nil && ctx.Err() == nil {
			pause = failedPause
			log.Error("cannot back up the database", "error", err, "retry_in", pause)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

func (s *Store) backUpIfDue(ctx context.Context, o BackupOptions, log *slog.Logger) error {
	dir := cmp.Or(o.Dir, filepath.Join(filepath.Dir(s.path), "backups"))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	files, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var older, leftovers []string // oldest first
	var newest time.Time
	for _, file := range files {
		name, rest, _ := strings.Cut(file.Name(), ".db")
		switch at, err := time.Parse(backupLayout, name+".db"); {
		case err != nil || at.After(time.Now()) || name == file.Name():
		case rest == "":
			older, newest = append(older, file.Name()), at
		case strings.HasSuffix(strings.TrimSuffix(rest, "-journal"), partial):
			leftovers = append(leftovers, file.Name())
		}
	}
	if time.Since(newest) < cmp.Or(o.Every, defaultEvery).Duration() {
		return nil
	}
	if empty, err := s.read.IsEmpty(ctx); err != nil || empty {
		return err
	}
	if err := remove(dir, leftovers); err != nil {
		return err
	}
	file := filepath.Join(dir, time.Now().UTC().Format(backupLayout))
	info, err := Backup(ctx, s.path, file)
	if err != nil {
		return err
	}
	log.Info("backed up the database", "file", file, "games", info.Games)
	return remove(dir, older[:max(len(older)+1-cmp.Or(o.Keep, defaultKeep), 0)])
}

func remove(dir string, names []string) (err error) {
	for _, name := range names {
		err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
	}
	return err
}
