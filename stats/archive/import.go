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

// BadFileError means that the fault lies with one file, and others may be tried.
type BadFileError struct{ error }

func (e BadFileError) Unwrap() error { return e.error }

// Importer stores the games of replays.
type Importer struct {
	Store   *store.Store
	Replays *Dir
	// Realm is where the importer vouches that the names belong. If it is
	// empty, the games are credited to nobody.
	Realm string
}

// Import stores a replay's game and files a copy, unless that game is stored
// already. The file's time is taken for the game's end.
func (im Importer) Import(ctx context.Context, file string) (id int64, isNew bool, err error) {
	game, err := im.read(file)
	if err != nil {
		return 0, false, BadFileError{err}
	}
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
