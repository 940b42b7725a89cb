package catalog

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"wisp/maps/mapgen"
	"wisp/w3gs"
)

func configured(t *testing.T, data []byte, version w3gs.Version, settings string) (*Map, error) {
	dir := t.TempDir()
	put(t, dir, "a.toml", []byte(settings))
	return LoadFile(put(t, dir, "a.w3x", data), version, "")
}

func mustConfigure(t *testing.T, data []byte, version w3gs.Version, settings string) *Map {
	t.Helper()
	m, err := configured(t, data, version, settings)
	require.NoError(t, err)
	return m
}

func TestDefaults(t *testing.T) {
	m := mustConfigure(t, dota, v126, "")
	assert.EqualValues(t, 0x64802, m.Settings)
	assert.EqualValues(t, 0x492001, m.Type)
	assert.Equal(t, w3gs.SlotTable{Slots: m.Slots, Layout: 3, Playable: 10}, m.Table)
	assert.Equal(t, "dota", m.Stats)
	assert.EqualValues(t, 0x42a001, mustConfigure(t, melee, v126, "").Type)
}

const everySetting = `
hcl = "AP"
url = "https://example.org/a.w3x"
path = "Maps/League/a.w3x"
load_in_game = true
stats = "none"
speed = "Normal"
visibility = "explored"
observers = "referees"
lock_teams = false
random_hero = true
max_slots = 11

[[slots]]
slot = 10
status = "computer"
skill = "insane"
race = "orc"
team = 1
color = 1
handicap = 80
`

func TestSettings(t *testing.T) {
	m := mustConfigure(t, dota, v126, everySetting)
	assert.Equal(t, []string{"ap", "https://example.org/a.w3x", `Maps\League\a.w3x`, ""}, []string{m.HCL, m.URL, m.Path, m.Stats})
	assert.True(t, m.LoadInGame)
	assert.Equal(t, w3gs.SpeedNormal|w3gs.MapExplored|w3gs.Referees|w3gs.TeamsTogether|w3gs.RandomHero, m.Settings)
	require.Len(t, m.Table.Slots, 11)
	assert.Equal(t,
		w3gs.Slot{Download: 255, Status: w3gs.SlotTaken, Computer: true, Race: w3gs.RaceOrc, Skill: w3gs.SkillInsane, Handicap: 80},
		m.Table.Slots[9])

	random := mustConfigure(t, melee, v126, "random_races = true").Table
	assert.EqualValues(t, 4, random.Layout)
	assert.Equal(t, w3gs.RaceRandom, random.Slots[0].Race)
}

func TestSettingsAsPeopleSaveThem(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(everySetting)
	require.NoError(t, err)
	want := mustConfigure(t, dota, v126, everySetting)
	for _, text := range []string{"\uFEFF" + everySetting, strings.ReplaceAll(everySetting, "\n", "\r\n\r\n"), wide} {
		assert.Equal(t, want, mustConfigure(t, dota, v126, text))
	}
}

func TestSettingsDoNotReachTheCache(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, "a.w3x", dota)
	c := opened(t, Options{Dir: dir}, settleTime)
	plain := load(t, c, "a", v126)
	put(t, dir, "a.toml", []byte(everySetting))
	assert.True(t, load(t, c, "a", v126).Slots[9].Computer)
	put(t, dir, "a.toml", nil)
	assert.Equal(t, plain, load(t, c, "a", v126))
	assert.False(t, plain.Slots[9].Computer)
}

func TestBadSettings(t *testing.T) {
	for settings, want := range map[string]string{
		"# obsevers = 1\n\nobsevers = 'full'":          `line 3: unknown key obsevers; the nearest valid key is "observers"`,
		"[[slots]]\nslot = 1\ncolour = 2":              `line 3: unknown key slots.colour; the nearest valid key is "color"`,
		"hcl = ap":                                     "line 1",
		"hcl = 'a+'":                                   "hcl: the mode cannot hold '+'",
		"speed = 'quick'":                              `speed = "quick" is not one of: fast, normal, slow`,
		"max_slots = 9":                                "not from the map's 10 players",
		"slots = [{slot = 11}]":                        "slot = 1 to 10",
		"slots = [{slot = 1, team = 0}]":               "slot 1: team = 0 is not from 1 to 12",
		"slots = [{slot = 1, color = 3}]":              "slots 1 and 2 both have color 3",
		"slots = [{slot = 1, handicap = 356}]":         "handicap = 356",
		`url = "a\n/ban b"`:                            "url: holds a control character",
		`path = "Maps\tower.w3x"`:                      "single quotes",
		"path = '" + strings.Repeat("a", 50) + ".w3x'": "path has 54 bytes",
		strings.Repeat("#", maxConfigSize+1):           "at most 64 KiB",
	} {
		_, err := configured(t, dota, v126, settings)
		require.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "a.toml")
	}
}

func TestPinnedValuesAreReportedAndNeverUsed(t *testing.T) {
	old := mustConfigure(t, dota, v126, "")
	pins := fmt.Sprintf("[expect]\nsize = %d\ncrc32 = '%08X'\nxoro = '%08x'\nsha1 = '%x'", old.Size, old.CRC32, old.Xoro, old.SHA1)
	assert.Empty(t, mustConfigure(t, dota, v126, pins).Warnings)

	replaced := mustConfigure(t, melee, v126, pins)
	assert.EqualValues(t, len(melee), replaced.Size)
	require.Len(t, replaced.Warnings, 4)
	assert.Contains(t, replaced.Warnings[0], fmt.Sprintf("expect.size is %d but the file gives %d", len(dota), len(melee)))
}

func TestLongPathsAreShortened(t *testing.T) {
	for name, shortened := range map[string]bool{strings.Repeat("a", 35): false, strings.Repeat("a", 36): true, "a" + strings.Repeat("я", 30): true} {
		m, err := LoadFile(put(t, t.TempDir(), name+".w3x", dota), v126, "")
		require.NoError(t, err)
		assert.LessOrEqual(t, len(m.Path), MaxPathSize)
		assert.Regexp(t, `^Maps\\Download\\a.*\.w3x$`, m.Path)
		assert.True(t, utf8.ValidString(m.Path))
		assert.Equal(t, shortened, !strings.Contains(m.Path, name))
		assert.Equal(t, shortened, len(m.Warnings) == 1)
	}
}

func TestObserverSlotsFollowVersionAndEditor(t *testing.T) {
	for _, c := range []struct {
		editor      uint32
		version     w3gs.Version
		slots, team int
	}{{6059, v126, 12, 12}, {6060, v126, 12, 12}, {6059, v129, 12, 24}, {6060, v129, 24, 24}} {
		plain := mustConfigure(t, mapgen.Generate(mapgen.Spec{DotA: true, Editor: c.editor}), c.version, "")
		m := plain.WithObservers(w3gs.FullObservers)
		require.Len(t, m.Table.Slots, c.slots)
		assert.EqualValues(t, 10, m.Table.Playable)
		assert.EqualValues(t, c.team, m.Table.Slots[10].Team)
		assert.EqualValues(t, c.team, m.Table.Slots[10].Color)
		assert.EqualValues(t, 0x192001, m.Type)
		assert.Len(t, m.WithObservers(w3gs.ObserversOnDefeat).Table.Slots, 10)
		assert.Equal(t, plain, m.WithObservers(0))
	}
}
