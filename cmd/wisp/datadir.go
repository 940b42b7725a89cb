package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"wisp/bot/config"
)

var errDataDirTaken = errors.New("another wisp is using the data folder")

func lockPath(cfg *config.Config) string { return filepath.Join(cfg.DataDir, "wisp.lock") }

// takeDataDir creates the data folder, and keeps every other wisp out of it until it is closed.
func takeDataDir(cfg *config.Config) (io.Closer, error) {
	lock := flock.New(lockPath(cfg))
	locked, err := false, os.MkdirAll(cfg.DataDir, 0o700)
	if err == nil {
		locked, err = lock.TryLock()
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot use the data folder: %w; run this as its owner, or set data_dir to a folder that wisp may write", err)
	case !locked:
		return nil, fmt.Errorf("%w %s", errDataDirTaken, cfg.DataDir)
	}
	return lock, nil
}

// botRuns creates no lock, which might then belong to the wrong user.
func botRuns(cfg *config.Config) (bool, error) {
	lock := flock.New(lockPath(cfg), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryLock()
	if errors.Is(err, os.ErrNotExist) {
		return false, nil
	}
	return err == nil && !free, err
}
