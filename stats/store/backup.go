package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	stampLayout = "20060102-150405" // in UTC
	partial     = ".partial"
)

// sideFiles end the names of the files that SQLite keeps beside a database.
var sideFiles = []string{"-wal", "-shm", "-journal"}

func stamp() string { return time.Now().UTC().Format(stampLayout) }

// Backup copies the database at path, as of one instant, to a new file. A bot may be
// running on it. The file gets its name only when it is checked and on disk.
func Backup(ctx context.Context, path, to string) (Info, error) {
	if _, err := os.Lstat(to); err == nil {
		return Info{}, fmt.Errorf("%s exists already; name a new file", to)
	}
	temp, info, err := verifiedCopy(ctx, path, to)
	if err != nil {
		return Info{}, err
	}
	defer os.Remove(temp)
	return info, rename(temp, to)
}

// verifiedCopy makes a private file whose name begins with prefix.
func verifiedCopy(ctx context.Context, from, prefix string) (temp string, info Info, err error) {
	if info, err = Inspect(ctx, from); err != nil {
		return "", info, err
	} else if info.Schema == 0 {
		return "", info, fmt.Errorf("%s is empty; name a database that wisp has written", from)
	}
	file, err := os.CreateTemp(filepath.Dir(prefix), filepath.Base(prefix)+".*"+partial)
	if err != nil {
		return "", info, fmt.Errorf("cannot write to the folder %s: %w", filepath.Dir(prefix), errors.Unwrap(err))
	}
	defer func() {
		if err = errors.Join(err, file.Close()); err != nil {
			_ = os.Remove(file.Name()) // the first error says more
		}
	}()
	target, err := filepath.Abs(file.Name()) // or SQLite could take it for a URI
	if err != nil {
		return "", info, err
	}
	_, err = look(ctx, from, func(db *sql.DB) error {
		if _, err := db.ExecContext(ctx, "VACUUM INTO ?", target); err != nil {
			return fmt.Errorf("copying it to the folder %s: %w", filepath.Dir(target), err)
		}
		return nil
	})
	if err != nil {
		return "", info, err
	}
	if info, err = Check(ctx, target); err != nil {
		return "", info, fmt.Errorf("checking the copy of %s: %w", from, err)
	}
	return target, info, file.Sync()
}

func rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	if dir, err := os.Open(filepath.Dir(to)); err == nil {
		_ = dir.Sync() // not every system can sync a folder
		return dir.Close()
	}
	return nil
}

// Restore puts a checked copy of a backup at path. The database that was there, sound or
// not, is renamed to kept, which is "" if there was none. Nothing may have path open.
func Restore(ctx context.Context, from, path string) (info Info, kept string, err error) {
	temp, info, err := verifiedCopy(ctx, from, path)
	if err != nil {
		return info, "", err
	}
	defer os.Remove(temp)
	kept = unused(path + ".replaced-" + stamp())
	// The side files go too: they may hold the last commits, and would damage the new database.
	for _, suffix := range append([]string{""}, sideFiles...) {
		if err := os.Rename(path+suffix, kept+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return info, "", fmt.Errorf("cannot set the present database aside: %w", err)
		}
	}
	if _, err := os.Stat(kept); err != nil {
		kept = ""
	}
	return info, kept, rename(temp, path)
}

// unused gives path, with a number after it if it is taken.
func unused(path string) string {
	for n, name := 2, path; ; n, name = n+1, fmt.Sprint(path, "-", n) {
		if _, err := os.Lstat(name); err != nil {
			return name
		}
	}
}
