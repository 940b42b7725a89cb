package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"wisp/stats"
	"wisp/stats/store"
	"wisp/stats/tally"
)

// Find gives the files among paths and the .w3g files under the folders among
// them, and an error for each path that could not be searched.
func Find(paths []string) (files []string, failures []error) {
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			files = append(files, root) // reading it will tell what is wrong
			continue
		}
		// The separator makes the walk follow a root that is a link.
		_ = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				failures = append(failures, err)
			} else if !entry.IsDir() && strings.EqualFold(filepath.Ext(path), extension) {
				files = append(files, path)
			}
			return nil
		})
	}
	return files, failures
}

// Importer stores the games of replays.
type Importer struct {
	Store   *store.Store
	Replays *Dir
	// Realm is where the importer vouches that the names belong. If it is
	// empty, the games are credited to nobody.
	Realm string
}

// Outcome is what became of one file.
type Outcome struct {
	File       string
	ID         int64
	IsNew      bool
	Unreadable error // the fault lies with this file alone
}

// readAhead is how many files are unpacked, side by side, while another is stored.
const readAhead = 4

// Import stores the replays' games in the order given and files a copy of each,
// unless that game is stored already. A file's time is taken for the game's end.
// It goes on after a bad file, and stops when the store or the folder fails.
func (im Importer) Import(ctx context.Context, files []string, report func(Outcome)) error {
	type reading struct {
		game *stats.Game
		err  error
	}
	var (
		readers sync.WaitGroup
		queue   []chan reading
	)
	defer readers.Wait()
	for i, file := range files {
		for _, next := range files[i+len(queue) : min(i+1+readAhead, len(files))] {
			done := make(chan reading, 1)
			queue = append(queue, done)
			readers.Go(func() {
				game, err := im.read(next)
				done <- reading{game, err}
			})
		}
		read := <-queue[0]
		queue = queue[1:]
		outcome := Outcome{File: file, Unreadable: read.err}
		if read.err == nil {
			var err error
			if outcome.ID, outcome.IsNew, err = im.save(ctx, read.game, file); err != nil {
				return err
			}
		}
		report(outcome)
	}
	return nil
}

func (im Importer) save(ctx context.Context, game *stats.Game, file string) (id int64, isNew bool, err error) {
	id, err = im.Store.SameGame(ctx, game)
	if isNew = errors.Is(err, store.ErrNotFound); isNew {
		id, err = im.Store.SaveGame(ctx, game)
	}
	if err == nil && (isNew || im.Replays.Path(id) == "") {
		err = im.Replays.Put(id, file)
	}
	return id, isNew, err
}

func (im Importer) read(file string) (*stats.Game, error) {
	game, _, err := tally.ReplayFile(file)
	info, statErr := os.Stat(file)
	if err := cmp.Or(err, statErr); err != nil {
		return nil, err
	}
	if len(game.Players) == 0 {
		return nil, fmt.Errorf("%s: the game has no players", file)
	}
	game.Key = fmt.Sprintf("replay %08x %s", game.Seed, game.Players[0].Name)
	game.StartedAt = info.ModTime().Add(-game.Duration)
	for i := range game.Players {
		game.Players[i].Realm, game.Players[i].Verified = im.Realm, im.Realm != ""
	}
	return game, nil
}
