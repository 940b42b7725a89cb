package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"wisp/maps/tomlfile"
)

const maxConfigSize = 64 << 10

// Config is the optional TOML file beside a map: x.toml for x.w3x.
type Config struct {
	HCL        string `toml:"hcl,omitempty"`
	URL        string `toml:"url,omitempty"`
	Path       string `toml:"path,omitempty"`
	LoadInGame bool   `toml:"load_in_game,omitempty"`
	Stats      string `toml:"stats,omitempty"`

	Speed         string `toml:"speed,omitempty"`
	Visibility    string `toml:"visibility,omitempty"`
	Observers     string `toml:"observers,omitempty"`
	TeamsTogether *bool  `toml:"teams_together"`
	LockTeams     *bool  `toml:"lock_teams"`
	SharedControl *bool  `toml:"shared_control"`
	RandomHero    *bool  `toml:"random_hero"`
	RandomRaces   *bool  `toml:"random_races"`

	MaxSlots int          `toml:"max_slots,omitzero"`
	Slots    []SlotConfig `toml:"slots,omitempty"`
	Expect   Expected     `toml:"expect,omitempty"`
	Absent   *Absent      `toml:"absent"`
}

// SlotConfig changes one of the map's slots. Slots, teams and colours count from 1, as in chat commands.
type SlotConfig struct {
	Slot     int    `toml:"slot"`
	Status   string `toml:"status,omitempty"`
	Team     *int   `toml:"team"`
	Color    *int   `toml:"color"`
	Race     string `toml:"race,omitempty"`
	Skill    string `toml:"skill,omitempty"`
	Handicap int    `toml:"handicap,omitzero"`
}

// Expected pins values, written as `wisp map inspect` prints them. They are
// compared with what the file gives and never replace it, unless the map is Absent.
type Expected struct {
	Size  uint32 `toml:"size,omitzero"`
	CRC32 string `toml:"crc32,omitempty"`
	Xoro  string `toml:"xoro,omitempty"`
	SHA1  string `toml:"sha1,omitempty"`
}

// readConfig gives the zero Config if path is empty or names no file.
func readConfig(path string) (Config, error) {
	var config Config
	stat, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return config, nil
	} else if err != nil {
		return config, err
	}
	if !stat.Mode().IsRegular() { // opening a pipe would wait for ever
		return config, errors.New("not a file")
	}
	text, err := tomlfile.Read(path, maxConfigSize)
	if err != nil {
		return config, err
	}
	err = tomlfile.Decode(text, &config)
	return config, err
}

// choose sets target to the choice that value names. An empty value leaves it.
func choose[T any](target *T, key, value string, choices map[string]T) error {
	if value = strings.TrimSpace(value); value == "" {
		return nil
	}
	choice, ok := choices[strings.ToLower(value)]
	if !ok {
		return fmt.Errorf("%s = %q is not one of: %s", key, value, strings.Join(slices.Sorted(maps.Keys(choices)), ", "))
	}
	*target = choice
	return nil
}
