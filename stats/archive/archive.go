// Package archive is the folder of saved replays, each named by its game's id.
package archive

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/time/rate"
)

const (
	extension = ".w3g"
	// pruneEvery spaces out the passes over the whole folder, whose cost grows with it.
	pruneEvery = time.Minute
)

// Dir is a replay folder. Several goroutines and processes may use one at once.
type Dir struct {
	path    string
	options Options
	pruning rate.Sometimes
}

// New names the folder, which is created with its first replay.
func New(path string, options Options) *Dir {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return &Dir{path: path, options: options, pruning: rate.Sometimes{Interval: pruneEvery}}
}

func (d *Dir) name(id int64) string {
	return filepath.Join(d.path, strconv.FormatInt(id, 10)+extension)
}

// Path gives a game's replay, or "" if there is none.
func (d *Dir) Path(id int64) string {
	if _, err := os.Stat(d.name(id)); err != nil {
		return ""
	}
	return d.name(id)
}

// Put copies file into the folder as a game's replay, whole or not at all, and
// then applies the limits if they are due. It may be repeated, even when file is gone by then.
func (d *Dir) Put(id int64, file string) error {
	source, err := os.Open(file)
	if errors.Is(err, fs.ErrNotExist) && d.Path(id) != "" {
		return nil
	}
	if err == nil {
		defer source.Close()
		err = d.write(id, source)
	}
	if err != nil {
		return fmt.Errorf("saving the replay of game %d: %w", id, err)
	}
	d.pruning.Do(func() { err = d.prune() })
	return err
}

func (d *Dir) write(id int64, source io.Reader) error {
	if err := os.MkdirAll(d.path, 0o750); err != nil {
		return err
	}
	partial, err := os.CreateTemp(d.path, ".partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = io.Copy(partial, source)
	if err := cmp.Or(err, partial.Chmod(0o644), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	if err := os.Rename(partial.Name(), d.name(id)); err != nil {
		return err
	}
	folder, err := os.Open(d.path)
	if err != nil {
		return err
	}
	_ = folder.Sync() // makes the new name outlast a power cut; Windows cannot do this
	return folder.Close()
}

// prune removes the replays that were filed longest ago until the limits hold.
// The newest is never removed for its size, and other files are left alone.
func (d *Dir) prune() error {
	if d.options.MaxAge <= 0 && d.options.MaxSize == 0 {
		return nil
	}
	replays, err := d.newestFirst()
	var total Size
	for i, replay := range replays {
		total += Size(replay.Size())
		tooOld := d.options.MaxAge > 0 && time.Since(replay.ModTime()) > d.options.MaxAge.Duration()
		tooMuch := d.options.MaxSize > 0 && total > d.options.MaxSize && i > 0
		if !tooOld && !tooMuch {
			continue
		}
		if failure := os.Remove(filepath.Join(d.path, replay.Name())); !errors.Is(failure, fs.ErrNotExist) {
			err = cmp.Or(err, failure)
		}
	}
	if err != nil {
		return fmt.Errorf("removing old replays: %w", err)
	}
	return nil
}

func (d *Dir) newestFirst() ([]fs.FileInfo, error) {
	entries, err := os.ReadDir(d.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var replays []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && isReplayName(entry.Name()) {
			replays = append(replays, info)
		}
	}
	slices.SortFunc(replays, func(a, b fs.FileInfo) int {
		// Of two ids, the longer is the higher.
		return cmp.Or(b.ModTime().Compare(a.ModTime()), len(b.Name())-len(a.Name()), strings.Compare(b.Name(), a.Name()))
	})
	return replays, err
}

// isReplayName tells whether a file is named after a game.
func isReplayName(name string) bool {
	id, _ := strconv.ParseInt(strings.TrimSuffix(name, extension), 10, 64)
	return id > 0 && name == strconv.FormatInt(id, 10)+extension
}
