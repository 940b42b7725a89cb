package catalog

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/w3gs"
)

const standIn = `stats = "dota"
slots = [{ slot = 2, team = 1, color = 8, race = "undead" }]
expect = { size = 1000, crc32 = "0a0b0c0d", xoro = "01020304", sha1 = "00112233445566778899aabbccddeeff00112233" }
absent = { width = 120, height = 124, players = 2, fixed_player_settings = true, custom_forces = true }
`

func TestSettingsAloneHostAMap(t *testing.T) {
	dir := t.TempDir()
	path := put(t, dir, "Far 1.0.w3x.toml", []byte(standIn))
	m := load(t, opened(t, Options{Dir: dir}, time.Millisecond), "far", w3gs.DefaultVersion)

	require.Nil(t, m.Data)
	require.Equal(t, `Maps\Download\Far 1.0.w3x`, m.Path)
	require.Equal(t, []uint32{1000, 0x0a0b0c0d, 0x01020304}, []uint32{m.Size, m.CRC32, m.Xoro})
	require.Equal(t, "00112233445566778899aabbccddeeff00112233", fmt.Sprintf("%x", m.SHA1))
	require.Equal(t, w3gs.LayoutCustomForces|w3gs.LayoutFixedSettings, m.Table.Layout)
	require.Equal(t, []uint8{0, 7}, []uint8{m.Table.Slots[1].Team, m.Table.Slots[1].Color})
	require.Empty(t, m.Warnings)

	direct, err := LoadFile(path, w3gs.DefaultVersion, "")
	require.NoError(t, err)
	require.Equal(t, m, direct)
}

func TestAbsentMapNamesWhatItLacks(t *testing.T) {
	for cut, want := range map[string]string{"size = 1000, ": "expect.size", "0c0d": "expect.crc32", "width = 120, ": "[absent] needs"} {
		_, err := LoadFile(put(t, t.TempDir(), "x.w3x.toml", []byte(strings.Replace(standIn, cut, "", 1))), w3gs.DefaultVersion, "")
		require.ErrorContains(t, err, want)
	}
}
