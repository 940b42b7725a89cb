package manager

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs/replay"
)

var savedGameRows = []row{{
	Name: "loadsg", Args: []command.Arg{command.Text("file")}, Role: command.Admin, Where: command.OnRealm,
	Summary: "Choose a saved game (.w3z) from the saves folder.", Example: "loadsg final",
	Run: request.loadSave,
}, {
	Name: "enforcesg", Args: []command.Arg{command.Text("replay")}, Role: command.Admin, Where: command.OnRealm,
	Summary: "Take its players from a replay: a stored game's id, or a file in the saves folder.", Example: "enforcesg 1",
	Run: request.enforceSave,
}, {
	Name: "hostsg", Args: gameName, Role: command.Admin, Where: command.OnRealm,
	Summary: "Host the saved game privately, each player in their former slot.", Example: "hostsg final again",
	Run: audited(request.hostSave),
}}

// readSaved reads a file of the saves folder, whose extension and letter case need not be typed. It gives the file's real name.
func (r request) readSaved(typed, extension string, read func(io.Reader) error) (string, error) {
	dir := r.settings.Load().Options.SavesDir
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	want := strings.TrimSuffix(stats.Fold(typed), extension) + extension
	for _, entry := range entries {
		if stats.Fold(entry.Name()) == want {
			return entry.Name(), readFile(filepath.Join(dir, entry.Name()), read)
		}
	}
	return "", command.Refuse("The saves folder has no file %s.", want)
}

func readFile(path string, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := read(file); err != nil {
		return command.Refuse("Cannot read %s: %v.", filepath.Base(path), err)
	}
	return nil
}

func (r request) loadSave(c *command.Call) error {
	var save *replay.Save
	file, err := r.readSaved(c.Text("file"), ".w3z", func(source io.Reader) (err error) {
		save, err = replay.ReadSave(source)
		return err
	})
	if err != nil {
		return err
	}
	r.user.save.File, r.user.save.Save = file, *save
	c.Reply("Saved game: %s, on %s.", file, mapFileOf(save.MapPath))
	return nil
}

func (r request) enforceSave(c *command.Call) (err error) {
	var players []replay.Player
	read := func(source io.Reader) error {
		reader, err := replay.NewReader(source)
		if err == nil {
			players = reader.Header.Players
		}
		return err
	}
	id, _ := strconv.ParseInt(c.Text("replay"), 10, 64) // a file's name gives 0, which no game has
	if stored := r.cfg.Replays.Path(id); stored != "" {
		err = readFile(stored, read)
	} else {
		_, err = r.readSaved(c.Text("replay"), ".w3g", read)
	}
	if err != nil {
		return err
	}
	r.user.save.Players = players
	c.Reply("Players: %s.", someOf(each(players, func(p replay.Player) string { return p.Name }), twoLines))
	return nil
}

func (r request) hostSave(c *command.Call) error {
	save := r.user.save
	if save.File == "" || len(save.Players) == 0 {
		return command.Refuse("First choose a saved game with !loadsg, and its players with !enforcesg.")
	}
	name, err := r.mapOfSave(c.Identity, save)
	if err != nil {
		return err
	}
	return r.host(c, Wish{Name: c.Text("name"), Map: name, Private: true, Unrated: true, save: &save})
}

// mapOfSave is the user's map, or else the one of that file name, if clients know it by the save's path.
func (r request) mapOfSave(who stats.Identity, save link.SavedGame) (string, error) {
	version := r.settings.Load().versionFor(who)
	for _, query := range []string{r.user.chosenMap, mapFileOf(save.MapPath)} {
		if name, err := r.mapOrDefault(query, version); err == nil {
			if m, err := r.cfg.Maps.Load(name, version); err == nil && strings.EqualFold(m.Path, save.MapPath) {
				return name, nil
			}
		}
	}
	return "", command.Refuse("That game was saved on %s. Choose that map with !map.", save.MapPath)
}

func mapFileOf(clientPath string) string {
	return clientPath[strings.LastIndexAny(clientPath, `\/`)+1:]
}
