package catalog

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"wisp/maps/w3map"
	"wisp/mpq"
	"wisp/w3gs"
)

// ErrChanging refuses a file that is being written.
var ErrChanging = errors.New("the file is still being copied; try again in a moment")

// LoadFile loads a map from outside any catalog, with the settings beside it.
func LoadFile(path string, version w3gs.Version, scriptsDir string) (*Map, error) {
	m, err := Inspect(path, version, scriptsDir)
	if err != nil {
		return nil, err
	}
	return hostable(m)
}

// Inspect is LoadFile without the refusal of a map that has too many slots for version.
func Inspect(path string, version w3gs.Version, scriptsDir string) (*Map, error) {
	if name, ok := standsFor(filepath.Base(path)); ok {
		if _, err := os.Stat(path); err != nil {
			return nil, explain(path, err)
		}
		return loadAbsent(name, path, version)
	}
	data, _, err := readFile(path)
	if err != nil {
		return nil, explain(path, err)
	}
	parsed, err := parse(data, version, scriptsDir)
	if err != nil {
		return nil, explain(path, err)
	}
	file := filepath.Base(path)
	configPath, _ := findFold(filepath.Dir(path), configName(file), file+AbsentSuffix)
	return configure(file, parsed, configPath)
}

func configName(file string) string { return stem(file) + ".toml" }

func configure(file string, parsed *w3map.Map, configPath string) (*Map, error) {
	return withSettings(configPath, func(config Config) (*Map, error) { return New(file, parsed, config) })
}

func withSettings(configPath string, build func(Config) (*Map, error)) (*Map, error) {
	var m *Map
	config, err := readConfig(configPath)
	if err == nil {
		m, err = build(config)
	}
	if err != nil {
		return nil, fmt.Errorf("map settings %s: %w", filepath.Base(configPath), err)
	}
	return m, nil
}

func hostable(m *Map) (*Map, error) {
	if err := m.Fits(); err != nil {
		return nil, explain(m.File, err)
	}
	return m, nil
}

// explain names the file. Players read the result, so it drops the server's own path from the cause.
func explain(file string, err error) error {
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one names a member or a script
		err = pathErr.Err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("map %s: %w; check the name", file, err)
	}
	return fmt.Errorf("map %s: %w", file, err)
}

func sameFile(a, b fs.FileInfo) bool {
	return a != nil && os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// readFile reads a map whole, so that nothing done to the file later can reach a lobby.
func readFile(path string) ([]byte, fs.FileInfo, error) {
	before, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, nil, err
	case !before.Mode().IsRegular():
		return nil, nil, errors.New("not a file; name a .w3x or .w3m file")
	case before.Size() > w3map.MaxSize:
		return nil, nil, w3map.ErrTooLarge
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	data := make([]byte, before.Size())
	_, readErr := io.ReadFull(f, data)
	after, err := f.Stat()
	if err == nil && !sameFile(before, after) {
		return nil, nil, ErrChanging
	}
	return data, after, errors.Join(readErr, err)
}

// parse adds the cure to what w3map reports.
func parse(data []byte, version w3gs.Version, scriptsDir string) (*w3map.Map, error) {
	scripts, err := readScripts(scriptsDir, version)
	if err != nil {
		return nil, err
	}
	parsed, err := w3map.Parse(data, version, scripts)
	switch {
	case err == nil:
		return parsed, nil
	case errors.Is(err, w3map.ErrNeedsScripts):
		return nil, fmt.Errorf("%w; put common.j and blizzard.j of %s in a folder and set scripts_dir to it", err, version)
	case errors.Is(err, mpq.ErrTruncated):
		return nil, fmt.Errorf("%w; let the copy finish, or copy it again", err)
	}
	return nil, fmt.Errorf("%w; replace it with a copy that the game opens", err)
}

// readScripts prefers a subfolder named after the version, such as 1.29.0 or 1.29.
func readScripts(dir string, version w3gs.Version) (w3map.Scripts, error) {
	if dir == "" {
		return w3map.Scripts{}, nil
	}
	version.ReignOfChaos = false // both products run the same scripts
	if sub, ok := findFold(dir, version.String(), fmt.Sprint("1.", version.Minor)); ok {
		dir = sub
	}
	var texts [2][]byte
	for i, name := range []string{"common.j", "blizzard.j"} {
		path, ok := findFold(dir, name)
		if !ok {
			return w3map.Scripts{}, fmt.Errorf("%s is not in %s; copy it there, or unset scripts_dir to use the built-in checksums", name, dir)
		}
		var err error
		if texts[i], _, err = readFile(path); err != nil {
			return w3map.Scripts{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	return w3map.Scripts{Common: texts[0], Blizzard: texts[1]}, nil
}

// findFold finds the first of names that dir holds, in any letter case.
func findFold(dir string, names ...string) (path string, ok bool) {
	entries, _ := os.ReadDir(dir) // what cannot be listed is not found
	for _, name := range names {
		for _, e := range entries {
			if e.Name() == name || !ok && strings.EqualFold(e.Name(), name) {
				path, ok = filepath.Join(dir, e.Name()), true
			}
		}
		if ok {
			break
		}
	}
	return path, ok
}
