package w3map

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"wisp/mpq"
	"wisp/w3gs/wire"
)

// nameTables are the game's own text tables, into which optimisers move a map's object data.
var nameTables = []string{
	"CampaignUnit", "HumanUnit", "NeutralUnit", "NightElfUnit", "OrcUnit", "UndeadUnit", "Item",
}

// objectFiles hold what the editor changed of units and items. From 1.33 names are in the skin files.
var objectFiles = []string{"war3map.w3u", "war3map.w3t", "war3mapSkin.w3u", "war3mapSkin.w3t"}

// ObjectNames gives the plain names of the units, heroes and items that the map
// names itself, by their four-character ids. Beside an error it gives those that could be read.
func (m *Map) ObjectNames() (map[string]string, error) {
	archive, err := mpq.Open(bytes.NewReader(m.Data), int64(len(m.Data)))
	if err != nil {
		return nil, err
	}
	found := map[string]*string{}
	read := func(member string, parse func([]byte, map[string]*string) error) {
		data, failure := archive.ReadFile(member)
		if failure == nil {
			failure = parse(data, found)
		}
		if failure != nil && !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, fmt.Errorf("%s: %w", member, failure))
		}
	}
	for _, table := range nameTables {
		read(`Units\`+table+"Func.txt", parseNameTable)
		read(`Units\`+table+"Strings.txt", parseNameTable)
	}
	for _, member := range objectFiles {
		read(member, parseObjects)
	}
	err = errors.Join(err, resolveStrings(archive, slices.Collect(maps.Values(found))...))
	names := make(map[string]string, len(found))
	for id, text := range found {
		if name := plain(*text); name != "" && !strings.HasPrefix(name, "TRIGSTR_") {
			names[id] = name
		}
	}
	return names, err
}

// parseNameTable reads sections such as [H00A] with a line Name=Tinker.
func parseNameTable(data []byte, names map[string]*string) error {
	var id string
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\uFEFF")) {
		line = strings.TrimSpace(line)
		if section, ok := strings.CutPrefix(line, "["); ok {
			id, _, _ = strings.Cut(section, "]")
		} else if key, value, _ := strings.Cut(line, "="); strings.EqualFold(key, "name") && len(id) == 4 {
			names[id] = new(strings.Trim(value, `"`))
		}
	}
	return nil
}

// parseObjects reads a version and two tables: the game's objects that were changed, and new ones.
func parseObjects(data []byte, names map[string]*string) error {
	const firstWithSets = 3
	r := wire.NewReader(data)
	version := r.Uint32()
	for range 2 {
		for objects := r.Uint32(); objects > 0 && r.Err() == nil; objects-- {
			id := string(r.Bytes(4))
			if own := string(r.Bytes(4)); own != "\x00\x00\x00\x00" {
				id = own
			}
			sets := uint32(1)
			if version >= firstWithSets {
				sets = r.Uint32()
			}
			for ; sets > 0 && r.Err() == nil; sets-- {
				if version >= firstWithSets {
					r.Skip(4) // which graphics the set is for
				}
				if name := readChanges(r); name != "" && r.Err() == nil {
					names[id] = &name
				}
			}
		}
	}
	return r.Err()
}

// readChanges reads one object's changed fields, and gives its name if that is among them.
func readChanges(r *wire.Reader) (name string) {
	const textField = 3
	for changes := r.Uint32(); changes > 0 && r.Err() == nil; changes-- {
		field := string(r.Bytes(4))
		if r.Uint32() != textField {
			r.Skip(4)
		} else if text := r.Text(); field == "unam" {
			name = text
		}
		r.Skip(4) // the object's id again
	}
	return name
}
