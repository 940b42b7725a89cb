package convert

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"wisp/maps/catalog"
	"wisp/stats"
	"wisp/stats/legacy"
	"wisp/w3gs"
)

// Map is a map for wisp's map folder.
type Map struct {
	Name     string // of its file, even if there is none
	From     string // the file to copy; empty if there is none
	Settings string // the text of its settings file; empty if it had no map config

	stats, category string
}

// SettingsName is the name of the map's settings file.
func (m Map) SettingsName() string {
	if m.From == "" {
		return m.Name + catalog.AbsentSuffix
	}
	return stem(m.Name) + ".toml"
}

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// readMaps converts the map configs, and adds the map files that have none.
func (c *converter) readMaps() {
	folder := c.named(c.host, "bot_mappath", "maps")
	if folder == "" && c.main != c.host {
		folder = c.named(c.main, "bot_mappath", "maps")
	}
	for _, file := range c.list(c.named(c.host, "bot_mapcfgpath", "mapcfgs"), ".cfg") {
		set := c.keys(file)
		m, err := set.convertMap(folder)
		if err != nil {
			c.skip(filepath.Base(file), "the whole map config", strings.ReplaceAll(err.Error(), "\n", "; "))
			clear(set.values)
			continue
		}
		alias := stats.Fold(stem(c.checked(file, "its name", filepath.Base(file))))
		c.aliases[alias] = c.addMap(m, alias)
	}
	for _, file := range c.list(folder, ".w3x", ".w3m") {
		if !slices.ContainsFunc(c.Maps, func(m Map) bool { return m.From == file }) {
			c.addMap(Map{Name: filepath.Base(file), From: file}, "plain")
		}
	}
}

// addMap gives the map's name. A file has one set of settings, so a second set needs a second name.
func (c *converter) addMap(m Map, variant string) string {
	if !slices.Contains(c.Maps, m) && slices.ContainsFunc(c.Maps, func(other Map) bool { return strings.EqualFold(stem(other.Name), stem(m.Name)) }) {
		m.Name = stem(m.Name) + " " + variant + path.Ext(m.Name)
	}
	if !slices.Contains(c.Maps, m) {
		c.Maps = append(c.Maps, m)
	}
	return m.Name
}

func (k *keys) convertMap(folder string) (Map, error) {
	settings := k.mapSettings()
	local := strings.ReplaceAll(k.text("map_localpath"), `\`, "/")
	m := Map{Name: path.Base(cmp.Or(local, strings.ReplaceAll(settings.Path, `\`, "/"))), stats: settings.Stats}
	if ext := strings.ToLower(path.Ext(m.Name)); ext != ".w3x" && ext != ".w3m" {
		return m, errors.New("it names no map; set map_path")
	}
	if folder != "" && local != "" {
		m.From = findFold(filepath.Join(folder, local))
	}
	if k.Bot == legacy.Ghost && k.SQLite == "" && m.stats != "" {
		m.category = cmp.Or(k.text("map_matchmakingcategory"), k.text("map_statsw3mmdcategory"), map[string]string{"dota": "dota_elo"}[m.stats])
	}
	var err error
	if m.From == "" {
		err = k.describeAbsent(m.Name, &settings)
	} else {
		err = k.compareWithFile(m.From, &settings)
	}
	if err != nil {
		return m, err
	}
	var text strings.Builder
	encoder := toml.NewEncoder(&text)
	encoder.Indent = ""
	err = encoder.Encode(settings)
	m.Settings = text.String()
	return m, err
}

// choice reads a number that counts from 1.
func (k *keys) choice(key string, names ...string) string {
	n, ok := k.number(key)
	if ok && n >= 1 && n <= len(names) {
		return names[n-1]
	} else if ok {
		k.reject(key, fmt.Sprint("it is not from 1 to ", len(names)))
	}
	return ""
}

func (k *keys) mapSettings() catalog.Config {
	s := catalog.Config{
		Path: k.text("map_path"), HCL: k.text("map_defaulthcl"), LoadInGame: k.numberOr("map_loadingame", 0) != 0,
		Speed:      k.choice("map_speed", "slow", "normal", "fast"),
		Visibility: k.choice("map_visibility", "hidden", "explored", "visible", "default"),
		Observers:  k.choice("map_observers", "none", "on_defeat", "full", "referees"),
		MaxSlots:   k.numberOr("map_maxslots", 0),
	}
	if kind := strings.ToLower(k.text("map_type")); kind == "dota" || kind == "w3mmd" {
		s.Stats = kind
	} else {
		k.reject("map_type", "only dota and w3mmd have stats")
	}
	if flags, ok := k.number("map_flags"); ok {
		for bit, setting := range []**bool{&s.TeamsTogether, &s.LockTeams, &s.SharedControl, &s.RandomHero, &s.RandomRaces} {
			*setting = new(flags>>bit&1 != 0)
		}
	}
	s.Expect = catalog.Expected{Size: k.littleEndian("map_size", 4), SHA1: hex.EncodeToString(k.bytes("map_sha1", 20))}
	for key, sum := range map[string]*string{"map_info": &s.Expect.CRC32, "map_crc": &s.Expect.Xoro} {
		if raw := k.bytes(key, 4); raw != nil {
			*sum = fmt.Sprintf("%08x", binary.LittleEndian.Uint32(raw))
		}
	}
	k.text("map_numplayers") // the slots tell both
	k.text("map_numteams")
	return s
}

func (k *keys) littleEndian(key string, size int) uint32 {
	var padded [4]byte
	copy(padded[:], k.bytes(key, size))
	return binary.LittleEndian.Uint32(padded[:])
}

func (k *keys) slots() (slots []w3gs.Slot) {
	for {
		raw := k.bytes(fmt.Sprint("map_slot", len(slots)+1), 9)
		if raw == nil {
			return slots
		}
		slots = append(slots, w3gs.Slot{
			Status: w3gs.SlotStatus(raw[2]), Team: raw[4], Color: raw[5], Race: w3gs.Race(raw[6]), Skill: w3gs.Skill(raw[7]), Handicap: raw[8],
		})
	}
}

// slotSettings leaves out what is as in an open slot, unless all is asked for.
func slotSettings(number int, slot w3gs.Slot, all bool) catalog.SlotConfig {
	if slot.Race&w3gs.RaceSelectable != 0 {
		slot.Race = w3gs.RaceRandom | w3gs.RaceSelectable
	}
	s := catalog.SlotConfig{Slot: number, Team: new(int(slot.Team) + 1), Color: new(int(slot.Color) + 1), Race: catalog.RaceName(slot.Race)}
	if all || slot.Status != w3gs.SlotOpen {
		s.Status = map[w3gs.SlotStatus]string{w3gs.SlotOpen: "open", w3gs.SlotClosed: "closed", w3gs.SlotTaken: "computer"}[slot.Status]
	}
	if slot.Status == w3gs.SlotTaken {
		s.Skill = map[w3gs.Skill]string{w3gs.SkillEasy: "easy", w3gs.SkillNormal: "normal", w3gs.SkillInsane: "insane"}[slot.Skill]
	}
	if slot.Handicap != 100 {
		s.Handicap = int(slot.Handicap)
	}
	return s
}

func (k *keys) describeAbsent(name string, s *catalog.Config) error {
	const melee, fixedSettings, customForces, classicSlots, firstWideEditor = 4, 32, 64, 12, 6060
	slots, options := k.slots(), k.numberOr("map_options", 0)
	s.Absent = &catalog.Absent{
		Width: uint16(k.littleEndian("map_width", 2)), Height: uint16(k.littleEndian("map_height", 2)), Players: len(slots),
		Melee: options&melee != 0, FixedSettings: options&fixedSettings != 0, CustomForces: options&customForces != 0,
	}
	if e := s.Expect; e.Size == 0 || e.CRC32 == "" || e.Xoro == "" || e.SHA1 == "" || len(slots) == 0 || s.Absent.Width == 0 || s.Absent.Height == 0 {
		return fmt.Errorf("%s is not in the map folder, and the config does not give its size, sums and slots; put the file there", name)
	}
	if s.MaxSlots > classicSlots || slices.ContainsFunc(slots, func(slot w3gs.Slot) bool { return slot.Color >= classicSlots }) {
		s.Absent.Editor = firstWideEditor
	}
	for i, slot := range slots {
		s.Slots = append(s.Slots, slotSettings(i+1, slot, false))
	}
	_, err := catalog.NewAbsent(name, *s, k.version)
	return err
}

// compareWithFile keeps the slots that differ from the map's own. The file gives everything else.
func (k *keys) compareWithFile(file string, s *catalog.Config) error {
	parsed, err := catalog.Inspect(file, k.version, "")
	if err != nil {
		return err
	}
	slots := k.slots()
	if len(slots) != len(parsed.Slots) {
		k.reject("map_slot1", fmt.Sprintf("it and the others make %d slots, but the map's own %d are used", len(slots), len(parsed.Slots)))
		slots = nil
	}
	for i, slot := range slots {
		own := parsed.Slots[i]
		if slot.Download, slot.Computer = own.Download, own.Computer; slot != own {
			s.Slots = append(s.Slots, slotSettings(i+1, slot, true))
		}
	}
	hosted, err := catalog.New(parsed.File, parsed.Map, *s)
	if err != nil {
		return err
	}
	for _, warning := range hosted.Warnings {
		if strings.HasPrefix(warning, "expect.") {
			k.skip(parsed.File, "a sum in its map config", warning)
		}
	}
	return nil
}
