package w3map

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wisp/w3gs"
)

func taken(handicaps ...uint8) (slots []w3gs.Slot) {
	for _, h := range handicaps {
		slots = append(slots, w3gs.Slot{Status: w3gs.SlotTaken, Handicap: h})
	}
	return slots
}

func TestHCLAsSeenInReplays(t *testing.T) {
	for mode, want := range map[string][]w3gs.Slot{"ap": taken(6, 102, 100), "cd": taken(18, 24, 100), "": taken(100, 100, 100)} {
		slots := slices.Insert(taken(100, 100, 100), 1, OpenSlot(0, 0))
		require.NoError(t, EncodeHCL(slots, mode))
		assert.Equal(t, slices.Insert(want, 1, OpenSlot(0, 0)), slots)
	}
}

func TestHCLRefusalsChangeNothing(t *testing.T) {
	for mode, want := range map[string]string{"A": `cannot hold 'A'`, "я": `cannot hold 'я'`, "apem": "needs 4 players or computers"} {
		slots := taken(100, 100)
		require.ErrorContains(t, EncodeHCL(slots, mode), want)
		assert.Equal(t, taken(100, 100), slots)
	}
	assert.ErrorContains(t, EncodeHCL(taken(100, 55), "ap"), "slot 2 has handicap 55")
}

func TestMapsCanDecodeHCL(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mode := rapid.StringMatching(`[a-z0-9 \-=,.]{0,12}`).Draw(t, "mode")
		handicaps := rapid.SliceOfN(rapid.SampledFrom([]uint8{50, 60, 70, 80, 90, 100}), 12, 12).Draw(t, "handicaps")
		slots := taken(handicaps...)
		require.NoError(t, EncodeHCL(slots, mode))
		var decoded string
		for i, s := range slots {
			if code := slices.Index(hclCodes, s.Handicap); code >= 0 {
				decoded += string(hclAlphabet[code/6])
				slots[i].Handicap = uint8(50 + 10*(code%6))
			}
		}
		require.Equal(t, mode, decoded)
		require.Equal(t, taken(handicaps...), slots)
	})
}
