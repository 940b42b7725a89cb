package w3map

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io/fs"
	"math/bits"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/mpq"
	"wisp/testdata/corpus"
	"wisp/w3gs"
)

type expectedSlot struct {
	Team, Color uint8
	Race        w3gs.Race
	Computer    bool
}

type expectedMap struct {
	File, Name, Script, CRC32, Xoro, SHA1 string

	XoroRetail   string `json:"xoro_retail"`
	SHA1Retail   string `json:"sha1_retail"`
	Xoro118      string `json:"xoro_118"`
	Xoro131      string `json:"xoro_131"`
	Xoro132      string `json:"xoro_132"`
	Xoro133      string `json:"xoro_133"`
	FileSHA1     string `json:"file_sha1"`
	InfoVersion  uint32 `json:"w3i_version"`
	Fixed        bool   `json:"fixed_player_settings"`
	CustomForces bool   `json:"custom_forces"`

	Size           uint32
	Width, Height  uint16
	Players, Teams int
	Melee          bool
	Traits         []string
	Slots          []expectedSlot
	Members        map[string]struct{ SHA256 string }
}

func eachCorpusMap(t *testing.T, check func(t *testing.T, want expectedMap, data []byte)) {
	all := corpus.JSON[[]expectedMap](t, "maps/expected.json")
	require.NotEmpty(t, all)
	for _, want := range all {
		t.Run(want.File, func(t *testing.T) { check(t, want, corpus.Read(t, "maps/"+want.File)) })
	}
}

func version(tb testing.TB, text string) w3gs.Version {
	v, err := w3gs.ParseVersion(text)
	require.NoError(tb, err)
	return v
}

func hex32(v uint32) string { return fmt.Sprintf("%08x", v) }

func TestCorpusInfo(t *testing.T) {
	eachCorpusMap(t, func(t *testing.T, want expectedMap, data []byte) {
		m, err := Parse(data, w3gs.DefaultVersion, Scripts{})
		require.NoError(t, err)
		got := want
		got.Name, got.Script, got.Size, got.CRC32, got.InfoVersion = m.Name, m.Script, m.Size, hex32(m.CRC32), m.InfoVersion
		got.Width, got.Height, got.Players, got.Teams = m.Width, m.Height, len(m.Slots), m.Forces
		got.Melee, got.Fixed, got.CustomForces, got.Slots = m.Melee, m.FixedSettings, m.CustomForces, nil
		for _, s := range m.Slots {
			got.Slots = append(got.Slots, expectedSlot{s.Team, s.Color, s.Race, s.Computer})
		}
		assert.Equal(t, want, got)
		assert.Equal(t, slices.Contains(want.Traits, "dota-stats"), m.Stats == StatsDotA)
		assert.Equal(t, slices.Contains(want.Traits, "w3mmd"), m.Stats == StatsW3MMD)
	})
}

func TestCorpusChecksums(t *testing.T) {
	standIns := Scripts{corpus.Read(t, "maps/scripts/common.j"), corpus.Read(t, "maps/scripts/blizzard.j")}
	// No supported version has the scripts of 1.18, but one word can be chosen to give their seed.
	const seed118 = 0x8740179b
	word := bits.RotateLeft32(bits.RotateLeft32(seed118, -3)^separator, -6)
	like118 := Scripts{binary.LittleEndian.AppendUint32(nil, word), []byte{}}

	eachCorpusMap(t, func(t *testing.T, want expectedMap, data []byte) {
		for _, variant := range []struct {
			version    string
			scripts    Scripts
			xoro, sha1 string
		}{
			{"1.26", standIns, want.Xoro, want.SHA1},
			{"1.26", Scripts{}, want.XoroRetail, want.SHA1Retail},
			{"1.30", like118, want.Xoro118, want.FileSHA1},
			{"1.31", Scripts{}, want.Xoro131, want.FileSHA1},
			{"1.32", Scripts{}, want.Xoro132, want.FileSHA1},
			{"1.33", Scripts{}, want.Xoro133, want.FileSHA1},
		} {
			m, err := Parse(data, version(t, variant.version), variant.scripts)
			require.NoError(t, err)
			assert.Equal(t, variant.xoro, hex32(m.Xoro), variant.version)
			assert.Equal(t, variant.sha1, fmt.Sprintf("%x", m.SHA1), variant.version)
		}
	})
}

func TestCorpusMembers(t *testing.T) {
	eachCorpusMap(t, func(t *testing.T, want expectedMap, data []byte) {
		archive, err := mpq.Open(bytes.NewReader(data), int64(len(data)))
		require.NoError(t, err)
		for name, member := range want.Members {
			content, err := fs.ReadFile(archive, name)
			require.NoError(t, err)
			assert.Equal(t, member.SHA256, fmt.Sprintf("%x", sha256.Sum256(content)), name)
		}
	})
}

// A copy that stopped anywhere is refused, unless all that it lacks is outside the archive.
func TestCorpusCutShort(t *testing.T) {
	eachCorpusMap(t, func(t *testing.T, want expectedMap, data []byte) {
		_, err := Parse(data[:len(data)/2], w3gs.DefaultVersion, Scripts{})
		require.Error(t, err)
		for _, lost := range []int{1, 300, 1000} {
			if m, err := Parse(data[:len(data)-lost], w3gs.DefaultVersion, Scripts{}); err == nil {
				assert.Equal(t, want.XoroRetail, hex32(m.Xoro), "without the last %d bytes", lost)
			}
		}
	})
}

func TestSavedStatesEqualTheCorpus(t *testing.T) {
	type state struct {
		H, Tail string
		Length  uint64
	}
	digests := corpus.JSON[[]struct {
		Patches     []string
		Seed        string
		AfterCommon state `json:"sha1_after_common"`
		AfterBoth   state `json:"sha1_after_both"`
	}](t, "maps/script-digests.json")
	require.Len(t, digests, len(releases)+1)
	for i, r := range releases {
		want := digests[i]
		assert.Contains(t, want.Patches[0], r.first.String())
		assert.Equal(t, want.Seed, hex32(step(step(r.common.sum, r.blizzard.sum), separator)))
		assert.Equal(t, want.AfterCommon, state{r.common.words, r.common.tail, r.common.length})
		assert.Equal(t, want.AfterBoth, state{r.blizzard.words, r.blizzard.tail, r.blizzard.length})
	}

	standIn, resumed := digests[len(releases)].AfterCommon, sha1.New()
	require.NoError(t, savedScript{words: standIn.H, tail: standIn.Tail, length: standIn.Length}.resume(resumed))
	assert.Equal(t, sha1.Sum(corpus.Read(t, "maps/scripts/common.j")), [20]byte(resumed.Sum(nil)))
}

// BenchmarkCorpus reads and parses every map once in each round, with nothing cached but the files.
func BenchmarkCorpus(b *testing.B) {
	all := corpus.JSON[[]expectedMap](b, "maps/expected.json")
	b.ReportAllocs()
	for b.Loop() {
		for _, want := range all {
			data, err := os.ReadFile(corpus.Path(b, "maps/"+want.File))
			require.NoError(b, err)
			_, err = Parse(data, w3gs.DefaultVersion, Scripts{})
			require.NoError(b, err)
		}
	}
}
