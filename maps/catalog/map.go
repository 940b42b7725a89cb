package catalog

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"wisp/maps/w3map"
	"wisp/w3gs"
)

const (
	// MaxPathSize is the longest Map.Path. Realms are known to drop a host that advertises a longer one.
	MaxPathSize = 53
	downloadDir = `Maps\Download\`

	observerBits      = w3gs.FullObservers | w3gs.Referees
	layoutRandomRaces = w3gs.Layout(4)
)

// Map is a map with its settings, ready to host. Clone Table.Slots before changing them.
type Map struct {
	*w3map.Map
	File       string // name in the catalog
	Path       string // for clients: Maps\Download\x.w3x
	Settings   w3gs.Settings
	Type       w3gs.GameType
	Table      w3gs.SlotTable // the empty lobby, observer slots included
	HCL, URL   string
	LoadInGame bool
	SlotLimit  int // with observers
}

var (
	speeds       = map[string]w3gs.Settings{"slow": w3gs.SpeedSlow, "normal": w3gs.SpeedNormal, "fast": w3gs.SpeedFast}
	visibilities = map[string]w3gs.Settings{
		"hidden": w3gs.HideTerrain, "explored": w3gs.MapExplored, "visible": w3gs.AlwaysVisible, "default": w3gs.DefaultVisibility,
	}
	observerKinds = map[string]w3gs.Settings{
		"none": 0, "on_defeat": w3gs.ObserversOnDefeat, "full": w3gs.FullObservers, "referees": w3gs.Referees,
	}
	statsKinds = map[string]string{"dota": w3map.StatsDotA, "w3mmd": w3map.StatsW3MMD, "none": ""}
	statuses   = map[string]w3gs.SlotStatus{"open": w3gs.SlotOpen, "closed": w3gs.SlotClosed, "computer": w3gs.SlotTaken}
	skills     = map[string]w3gs.Skill{"easy": w3gs.SkillEasy, "normal": w3gs.SkillNormal, "insane": w3gs.SkillInsane}
	races      = map[string]w3gs.Race{
		"human": w3gs.RaceHuman, "orc": w3gs.RaceOrc, "night_elf": w3gs.RaceNightElf, "undead": w3gs.RaceUndead,
		"random": w3gs.RaceRandom, "selectable": w3gs.RaceRandom | w3gs.RaceSelectable,
	}
)

// New makes a parsed map ready to host under the file name given.
func New(file string, parsed *w3map.Map, config Config) (*Map, error) {
	own := *parsed // settings change a copy; the bytes stay shared
	own.Slots, own.Warnings = slices.Clone(own.Slots), slices.Clone(own.Warnings)
	m := &Map{
		Map: &own, File: file, URL: strings.TrimSpace(config.URL), LoadInGame: config.LoadInGame,
		HCL: strings.ToLower(strings.TrimSpace(config.HCL)),
	}
	err := errors.Join(
		m.setPath(strings.TrimSpace(config.Path)),
		m.setSettings(config),
		m.setSlots(config),
		choose(&m.Stats, "stats", config.Stats, statsKinds),
	)
	if err != nil {
		return nil, err
	}
	if strings.ContainsFunc(m.URL, unicode.IsControl) {
		return nil, errors.New("url must be one line of text")
	}
	if err := w3map.CheckHCL(m.HCL, m.SlotLimit); err != nil {
		return nil, fmt.Errorf("hcl: %w", err)
	}
	m.compare(config.Expect)
	return m.WithObservers(m.Settings), nil
}

// WithObservers gives the same map with another kind of observers:
// w3gs.FullObservers, w3gs.Referees, w3gs.ObserversOnDefeat or 0 for none.
// A map whose players fill the lobby has no room for observer slots.
func (m *Map) WithObservers(kind w3gs.Settings) *Map {
	c := *m
	c.Settings = m.Settings&^observerBits | kind&observerBits
	c.Table = w3gs.SlotTable{Slots: slices.Clone(m.Slots), Layout: m.Layout(), Playable: uint8(len(m.Slots))}
	if c.Settings&w3gs.RandomRaces != 0 {
		c.Table.Layout |= layoutRandomRaces
		for i := range c.Table.Slots {
			c.Table.Slots[i].Race = w3gs.RaceRandom
		}
	}
	observer := w3map.OpenSlot(m.Version.ObserverTeam(), m.Version.ObserverTeam())
	if m.FixedSettings || c.Settings&w3gs.RandomRaces != 0 {
		observer.Race = w3gs.RaceRandom
	}
	for c.Settings.ObserverSlots() && len(c.Table.Slots) < m.SlotLimit {
		c.Table.Slots = append(c.Table.Slots, observer)
	}
	c.Type = c.gameType()
	return &c
}

func (m *Map) gameType() w3gs.GameType {
	kind, size, observers := w3gs.TypeScenario, w3gs.TypeLarge, w3gs.TypeNoObservers
	if m.Melee {
		kind = w3gs.TypeMelee
	}
	if len(m.Slots) <= 4 {
		size = w3gs.TypeSmall
	} else if len(m.Slots) <= 8 {
		size = w3gs.TypeMedium
	}
	if m.Settings.ObserverSlots() {
		observers = w3gs.TypeObservers
	} else if m.Settings&w3gs.ObserversOnDefeat != 0 {
		observers = w3gs.TypeObserversOnDefeat
	}
	return w3gs.TypeCustom | w3gs.TypeUserMade | kind | size | observers
}

func (m *Map) setPath(configured string) error {
	if configured != "" {
		m.Path = strings.ReplaceAll(configured, "/", `\`)
		if len(m.Path) > MaxPathSize {
			return fmt.Errorf("path has %d bytes and realms take at most %d; shorten it", len(m.Path), MaxPathSize)
		}
		if !isMapFile(m.Path) || strings.ContainsFunc(m.Path, forbiddenInPath) {
			return fmt.Errorf(`path %q is not a map's path for clients; write it in single quotes, like '%sx.w3x'`, configured, downloadDir)
		}
		return nil
	}
	name := strings.Map(func(r rune) rune {
		if forbiddenInPath(r) || r == '\\' {
			return '_'
		}
		return r
	}, path.Base(m.File))
	if m.Path = downloadDir + name; len(m.Path) > MaxPathSize {
		// The checksum keeps apart maps whose names differ only in what is cut.
		ending := fmt.Sprintf("~%04x%s", uint16(m.CRC32), path.Ext(name))
		m.Path = strings.ToValidUTF8(m.Path[:max(len(downloadDir), MaxPathSize-len(ending))], "") + ending
		m.Warnings = append(m.Warnings, fmt.Sprintf("the file name is too long for a realm, so clients get the map as %s; rename it to choose another", m.Path))
	}
	return nil
}

// forbiddenInPath tells whether a client on Windows could not save a file with r in its name.
func forbiddenInPath(r rune) bool {
	return r == utf8.RuneError || unicode.IsControl(r) || strings.ContainsRune(`<>:"|?*`, r)
}

func (m *Map) setSettings(config Config) error {
	speed, visibility, observers := w3gs.SpeedFast, w3gs.DefaultVisibility, w3gs.Settings(0)
	err := errors.Join(
		choose(&speed, "speed", config.Speed, speeds),
		choose(&visibility, "visibility", config.Visibility, visibilities),
		choose(&observers, "observers", config.Observers, observerKinds),
	)
	m.Settings = speed | visibility | observers
	for bits, on := range map[w3gs.Settings]*bool{
		w3gs.TeamsTogether: config.TeamsTogether, w3gs.LockedTeams: config.LockTeams, w3gs.SharedControl: config.SharedControl,
		w3gs.RandomHero: config.RandomHero, w3gs.RandomRaces: config.RandomRaces,
	} {
		if on != nil && *on || on == nil && w3gs.DefaultSettings&bits != 0 {
			m.Settings |= bits
		}
	}
	return err
}

func (m *Map) setSlots(config Config) error {
	m.SlotLimit = max(m.MaxSlots(), len(m.Slots))
	if config.MaxSlots != 0 {
		if config.MaxSlots < len(m.Slots) || config.MaxSlots > w3gs.MaxSlots {
			return fmt.Errorf("max_slots = %d is not from the map's %d players to %d", config.MaxSlots, len(m.Slots), w3gs.MaxSlots)
		}
		m.SlotLimit = min(m.SlotLimit, config.MaxSlots)
	}
	for _, change := range config.Slots {
		if change.Slot < 1 || change.Slot > len(m.Slots) {
			return fmt.Errorf("slots: each entry needs slot = 1 to %d, not %d", len(m.Slots), change.Slot)
		}
		if err := m.changeSlot(&m.Slots[change.Slot-1], change); err != nil {
			return fmt.Errorf("slot %d: %w", change.Slot, err)
		}
	}
	for _, change := range config.Slots {
		for i, other := range m.Slots {
			if change.Color != nil && i != change.Slot-1 && int(other.Color) == *change.Color-1 {
				return fmt.Errorf("slots %d and %d both have color %d; give one of them another", change.Slot, i+1, *change.Color)
			}
		}
	}
	return nil
}

func (m *Map) changeSlot(slot *w3gs.Slot, change SlotConfig) error {
	number := func(target *uint8, key string, value *int) error {
		if value == nil {
			return nil
		}
		if *value < 1 || *value > m.MaxSlots() {
			return fmt.Errorf("%s = %d is not from 1 to %d", key, *value, m.MaxSlots())
		}
		*target = uint8(*value - 1)
		return nil
	}
	if h := change.Handicap; h != 0 {
		if !w3map.ValidHandicap(h) {
			return fmt.Errorf("handicap = %d is not one of 50, 60, 70, 80, 90, 100", h)
		}
		slot.Handicap = uint8(h)
	}
	err := errors.Join(
		choose(&slot.Status, "status", change.Status, statuses),
		choose(&slot.Race, "race", change.Race, races),
		choose(&slot.Skill, "skill", change.Skill, skills),
		number(&slot.Team, "team", change.Team),
		number(&slot.Color, "color", change.Color),
	)
	slot.Computer = slot.Status == w3gs.SlotTaken
	return err
}

func (m *Map) compare(want Expected) {
	check := func(key, pinned, actual string) {
		if pinned = strings.TrimSpace(pinned); pinned != "" && !strings.EqualFold(pinned, actual) {
			m.Warnings = append(m.Warnings,
				fmt.Sprintf("expect.%s is %s but the file gives %s, which is used; restore the file or correct the value", key, pinned, actual))
		}
	}
	if want.Size != 0 {
		check("size", strconv.Itoa(int(want.Size)), strconv.Itoa(int(m.Size)))
	}
	check("crc32", want.CRC32, fmt.Sprintf("%08x", m.CRC32))
	check("xoro", want.Xoro, fmt.Sprintf("%08x", m.Xoro))
	check("sha1", want.SHA1, fmt.Sprintf("%x", m.SHA1))
}

// RaceName is the word for a slot's race in a settings file.
func RaceName(race w3gs.Race) string {
	for name, r := range races {
		if r == race {
			return name
		}
	}
	return fmt.Sprintf("%#02x", uint8(race))
}
