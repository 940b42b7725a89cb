package w3map

import (
	"bytes"
	"crypto/sha1"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"wisp/maps/mapgen"
	"wisp/mpq"
	"wisp/w3gs"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type files = map[string][]byte

func parse(t *testing.T, spec mapgen.Spec, v string, scripts Scripts) *Map {
	t.Helper()
	m, err := Parse(mapgen.Generate(spec), version(t, v), scripts)
	require.NoError(t, err)
	return m
}

func TestXorRotate(t *testing.T) { assert.EqualValues(t, 0x3626c6fe, xorRotate(0, []byte("abcdefg"))) }

func TestXorRotateEqualsWordByWord(t *testing.T) {
	data := mapgen.Generate(mapgen.Spec{Padding: 5 * chunkSize})
	rapid.Check(t, func(t *rapid.T) {
		start, part := rapid.Uint32().Draw(t, "start"), data[:rapid.IntRange(0, len(data)).Draw(t, "size")]
		want := start
		for word := range slices.Chunk(part, 4) {
			want = xorRotate(want, word)
		}
		require.Equal(t, want, xorRotate(start, part))
	})
}

func TestGeneratedDotA(t *testing.T) {
	m := parse(t, mapgen.Spec{Name: "|cffFF0000Дота|r 1.0", DotA: true, Padding: 100_000}, "1.26", Scripts{})
	assert.Equal(t, "Дота 1.0", m.PlainName())
	assert.Equal(t, StatsDotA, m.Stats)
	assert.Greater(t, m.Size, uint32(100_000))
	assert.Equal(t, w3gs.LayoutCustomForces|w3gs.LayoutFixedSettings, m.Layout())
	assert.Empty(t, m.Warnings)
	var seats []string
	for _, s := range m.Slots {
		seats = append(seats, fmt.Sprint(s.Team, ":", s.Color))
	}
	assert.Equal(t, "0:1 0:2 0:3 0:4 0:5 1:7 1:8 1:9 1:10 1:11", strings.Join(seats, " "))
}

// classic is the two sums as they are defined, over whole members.
func classic(common, blizzard []byte, members ...[]byte) (uint32, [20]byte) {
	xoro := step(step(xorRotate(0, common), xorRotate(0, blizzard)), 0x03F1379E)
	for _, member := range members {
		xoro = step(xoro, xorRotate(0, member))
	}
	return xoro, sha1.Sum(slices.Concat(common, blizzard, []byte{0x9E, 0x37, 0xF1, 0x03}, slices.Concat(members...)))
}

func TestHashesGameScriptsThenOneMapScript(t *testing.T) {
	common, blizzard, script, own := []byte("common"), []byte("blizzard"), []byte("script"), []byte("the map's own")
	for name, c := range map[string]struct {
		files            files
		common, blizzard []byte
	}{
		"script in its folder":  {files{"war3map.j": nil, `scripts\war3map.j`: script}, common, blizzard},
		"root beats the folder": {files{"war3map.j": script, `scripts\war3map.j`: own}, common, blizzard},
		"own common.j":          {files{"war3map.j": script, `Scripts\common.j`: own}, own, blizzard},
		"own blizzard.j":        {files{"war3map.j": script, `Scripts\Blizzard.j`: own}, common, own},
		"empty and unhashed":    {files{"war3map.j": script, "war3map.doo": {}, "war3map.w3t": own}, common, blizzard},
	} {
		c.files["war3map.w3e"] = nil
		m := parse(t, mapgen.Spec{Files: c.files}, "1.26", Scripts{common, blizzard})
		xoro, sum := classic(c.common, c.blizzard, script)
		assert.Equal(t, xoro, m.Xoro, name)
		assert.Equal(t, sum, m.SHA1, name)
	}
}

func TestSumsDoNotDependOnBlocks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		member := func(name string) []byte {
			size := rapid.IntRange(0, 2).Draw(t, name)*blockSize + rapid.IntRange(-4, 4).Draw(t, "odd")
			return bytes.Repeat([]byte(name), blockSize)[:max(1, size)]
		}
		script, terrain, units := member("script!"), member("terrain"), member("units")
		data := mapgen.Generate(mapgen.Spec{Files: files{"war3map.j": script, "war3map.w3e": terrain, "war3map.w3u": units}})
		m, err := Parse(data, w3gs.DefaultVersion, Scripts{[]byte("a"), []byte("b")})
		require.NoError(t, err)
		xoro, sum := classic([]byte("a"), []byte("b"), script, terrain, units)
		require.Equal(t, xoro, m.Xoro)
		require.Equal(t, sum, m.SHA1)
	})
}

func TestOnlyAnOwnCommonNeedsGameFiles(t *testing.T) {
	ownCommon := mapgen.Spec{Files: files{`Scripts\common.j`: []byte("own")}}
	_, err := Parse(mapgen.Generate(ownCommon), w3gs.DefaultVersion, Scripts{})
	require.ErrorIs(t, err, ErrNeedsScripts)
	assert.NotEqual(t, parse(t, mapgen.Spec{}, "1.31", Scripts{}).Xoro, parse(t, ownCommon, "1.31", Scripts{}).Xoro)

	ownBlizzard := mapgen.Spec{Files: files{`Scripts\blizzard.j`: []byte("own")}}
	assert.Equal(t, parse(t, mapgen.Spec{}, "1.26", Scripts{Blizzard: []byte("own")}).SHA1, parse(t, ownBlizzard, "1.26", Scripts{}).SHA1)
}

func TestEachReleaseHasItsOwnSums(t *testing.T) {
	bySum := map[uint32]string{}
	for _, v := range []string{"1.24a", "1.28", "1.29.0", "1.29", "1.30.1", "1.30.2", "1.30", "1.31"} {
		bySum[parse(t, mapgen.Spec{}, v, Scripts{}).Xoro] += v + " "
	}
	var groups []string
	for _, group := range bySum {
		groups = append(groups, strings.TrimSpace(group))
	}
	assert.ElementsMatch(t, []string{"1.24a 1.28", "1.29.0", "1.29", "1.30.1", "1.30.2 1.30", "1.31"}, groups)
}

func TestRefusesWhatCannotBeHashed(t *testing.T) {
	whole := mapgen.Generate(mapgen.Spec{Files: files{"war3map.doo": bytes.Repeat([]byte("tree"), 1000), "war3map.wpm": make([]byte, 2<<20)}})
	damaged := slices.Clone(whole)
	damaged[512+32+20] ^= 0xFF // in the first member
	for want, data := range map[string][]byte{
		"not a Warcraft III map":   []byte("<html>404</html>"),
		mpq.ErrTruncated.Error():   whole[:len(whole)/2],
		"war3map.doo: damaged":     damaged,
		"neither war3map.j nor":    mapgen.Generate(mapgen.Spec{Files: files{"war3map.j": nil}}),
		"holds no war3map.w3i":     mapgen.Generate(mapgen.Spec{Files: files{"war3map.w3i": nil}}),
		"war3map.w3i: data ends":   mapgen.Generate(mapgen.Spec{Files: files{"war3map.w3i": {25, 0, 0, 0}}}),
		"format 99 is not":         mapgen.Generate(mapgen.Spec{Files: files{"war3map.w3i": {99, 0, 0, 0}}}),
		"40 players are more than": mapgen.Generate(mapgen.Spec{Teams: []int{40}}),
		"players beyond the 24":    mapgen.Generate(mapgen.Spec{Teams: []int{25}}),
		"has no slot for a player": mapgen.Generate(mapgen.Spec{Teams: []int{0}}),
	} {
		_, err := Parse(data, w3gs.DefaultVersion, Scripts{})
		assert.ErrorContains(t, err, want)
	}
}

func TestWarnings(t *testing.T) {
	large := mapgen.Spec{Padding: 8 << 20}
	// One word can be chosen to sum like any script.
	like131 := []byte{0xd7, 0x61, 0xb0, 0xdd}
	for _, c := range []struct {
		spec    mapgen.Spec
		version string
		scripts Scripts
		want    string
	}{
		{large, "1.27a", Scripts{}, "larger than the 8 MiB that 1.27a allows"},
		{large, "1.27b", Scripts{}, ""},
		{mapgen.Spec{Editor: 6060}, "1.28", Scripts{}, "editor of 1.29 or later"},
		{mapgen.Spec{Editor: 6060}, "1.29", Scripts{}, ""},
		{mapgen.Spec{}, "1.26 roc", Scripts{}, "for The Frozen Throne"},
		{mapgen.Spec{}, "1.29.1", Scripts{}, "those of 1.29.2 are used"},
		{mapgen.Spec{}, "1.26", Scripts{Blizzard: []byte("a\nb\n")}, "blizzard.j has LF line ends"},
		{mapgen.Spec{}, "1.26", Scripts{Blizzard: []byte("a\r\n")}, "blizzard.j is not the one of 1.26a"},
		{mapgen.Spec{}, "1.30", Scripts{Common: like131}, "common.j is from 1.31.1"},
	} {
		warnings := parse(t, c.spec, c.version, c.scripts).Warnings
		if c.want == "" {
			assert.Empty(t, warnings)
		} else if assert.Len(t, warnings, 1, c.want) {
			assert.Contains(t, warnings[0], c.want)
		}
	}
}

func TestSizeCaps(t *testing.T) {
	m := Map{Size: 137 << 20, Version: version(t, "1.28")}
	m.warnAboutVersion()
	assert.Equal(t, []string{"the map is larger than the 128 MiB that 1.28.5 allows, so only patched clients can join"}, m.Warnings)
	m = Map{Size: 122 << 20, Version: m.Version}
	m.warnAboutVersion()
	assert.Empty(t, m.Warnings)
}

func TestRecognisesStatsAnywhereInTheScript(t *testing.T) {
	for text, want := range map[string]string{`"dr.x"`: StatsDotA, `"MMD.Dat"`: StatsW3MMD, `addr.x`: "", `"MMD.Dat" "dr.x"`: StatsDotA} {
		for before := blockSize - len(text); before <= blockSize; before++ {
			spec := mapgen.Spec{Files: files{"war3map.j": append(make([]byte, before), text...)}}
			require.Equal(t, want, parse(t, spec, "1.26", Scripts{}).Stats, "%s at %d", text, before)
		}
	}
}
