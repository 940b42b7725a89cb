package w3map

import (
	"bytes"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/maps/mapgen"
	"wisp/mpq"
	"wisp/w3gs"
)

func generatedInfo(tb testing.TB, spec mapgen.Spec) []byte {
	data := mapgen.Generate(spec)
	archive, err := mpq.Open(bytes.NewReader(data), int64(len(data)))
	require.NoError(tb, err)
	w3i, err := fs.ReadFile(archive, "war3map.w3i")
	require.NoError(tb, err)
	return w3i
}

func TestInfoNeedsNothingAfterTheForces(t *testing.T) {
	const fourTables = 16
	w3i := generatedInfo(t, mapgen.Spec{DotA: true})
	want, err := parseInfo(w3i)
	require.NoError(t, err)
	end := len(w3i) - fourTables
	got, err := parseInfo(append(w3i[:end], 0xFF))
	require.NoError(t, err)
	assert.Equal(t, want, got)
	for n := range end {
		_, err := parseInfo(w3i[:n])
		require.Error(t, err, n)
	}
}

func TestSlotsFollowTheFlags(t *testing.T) {
	const rescuable, anyRace = 4, w3gs.RaceRandom | w3gs.RaceSelectable
	in := info{
		players: []player{{2, playerUser, 3}, {3, rescuable, 1}, {5, playerComputer, 4}, {6, playerUser, 0}},
		forces:  []uint32{1 << 5, 0xFFFFFFFF},
	}
	free := []expectedSlot{{0, 2, anyRace, false}, {1, 5, anyRace, false}, {2, 6, anyRace, false}}
	for flags, want := range map[uint32][]expectedSlot{
		0:                            free,
		flagMelee:                    free,
		flagCustomForces:             {{1, 2, anyRace, false}, {0, 5, anyRace, false}, {1, 6, anyRace, false}},
		flagCustomForces | flagFixed: {{1, 2, w3gs.RaceUndead, false}, {0, 5, w3gs.RaceNightElf, true}, {1, 6, anyRace, false}},
	} {
		in.flags = flags
		slots, err := in.slots()
		require.NoError(t, err)
		require.Len(t, slots, len(want))
		for i, s := range slots {
			assert.Equal(t, want[i], expectedSlot{s.Team, s.Color, s.Race, s.Computer}, "flags %#x", flags)
			assert.Equal(t, s.Computer, s.Status == w3gs.SlotTaken)
		}
	}
}

func TestStrings(t *testing.T) {
	for wts, want := range map[string]string{
		"\uFEFFSTRING 1\r\n{\r\nName\r\n}\r\n":                    "Name",
		"STRING 001\n// a {comment}\n{\nTwo\nlines }\n}":          "Two\nlines }",
		"STRING 1\r\n\n{\r\n\nName\r\n\n}\r\n\n":                  "Name",
		"STRING 10\n{\nSTRING 1\n{\nNo\n}\nSTRING 1\n{\nYes\n}\n": "Yes",
		"STRING 1\n{\n\xff\xfe\n}":                                "\xff\xfe",
		"STRING 2\n{\nOther\n}":                                   "TRIGSTR_001",
	} {
		assert.Equal(t, want, parse(t, mapgen.Spec{Files: files{"war3map.wts": []byte(wts)}}, "1.26", Scripts{}).Name)
	}
}

func TestUnreadableStringsOnlyWarn(t *testing.T) {
	m := parse(t, mapgen.Spec{Files: files{"war3map.wts": make([]byte, maxStringSize+1)}}, "1.26", Scripts{})
	assert.Equal(t, "TRIGSTR_001", m.Name)
	assert.Len(t, m.Warnings, 1)
}

func FuzzInfo(f *testing.F) {
	f.Add(generatedInfo(f, mapgen.Spec{DotA: true}))
	f.Add(generatedInfo(f, mapgen.Spec{Melee: true}))
	f.Fuzz(func(t *testing.T, w3i []byte) {
		in, err := parseInfo(w3i)
		if err != nil {
			return
		}
		slots, _ := in.slots()
		require.LessOrEqual(t, len(slots), w3gs.MaxSlots)
		for _, s := range slots {
			require.Less(t, s.Color, uint8(w3gs.MaxSlots))
		}
	})
}

func FuzzStrings(f *testing.F) {
	f.Add("\uFEFFSTRING 1\r\n// comment\r\n{\r\nName\r\n}\r\n")
	f.Fuzz(func(t *testing.T, wts string) {
		var text string
		_ = scanStrings(strings.NewReader(wts), map[int][]*string{1: {&text}})
		for line := range strings.SplitSeq(text, "\n") {
			require.Contains(t, wts, line)
		}
	})
}
