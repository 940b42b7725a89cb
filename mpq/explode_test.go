package mpq

import (
	"bytes"
	"encoding/base64"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The example from the format's description: two literals, a match that overlaps itself, and the end mark.
var implodedAI = []byte{0x00, 0x04, 0x82, 0x24, 0x25, 0x8f, 0x80, 0x7f}

// Every byte three times and then "ab" 300 times, packed by StormLib with coded literals.
const implodedText = "AQUgCfyBH/AFPsAbeAFP4AGXGLgDNyLgClyAM3ACjsAB2AM7YAtsgDWwAiSBJbAA5sAMmHpQwgEmoADGIIdNSAALbHwpHkxcCQ42FiYMDHTo0IARSKCBBeLA" +
	"UIwqErooUKEIQAxMPjKPiwSiHDYLEQzIoIMGIpBAGFRgABHoO0wG3aZRKRYIIZhkQyeBTFMVGQI8eHAgBUEQAHpAF+gAEoA4IAaIAiKAMCAECAICAD/AB/AC" +
	"PAA3wAVwAhwAO8AGsAIsADPABDACDAA9QAfQAjQANUAFUAIUADlABpACJAAxQAQQAgQAPoAH4AI4ADaABWACbaAFNIEGUAdqQBWoAGWgBBSBApAHckAWyABp" +
	"IAUkgQQQB2JAFIgAYSAEBIEA4Ad8gBfwAG7ABTgBB2AHbIAVsABmwAQYAQOgB3SAFtAAGIAaQAfQAFRABaAAyAASoAQQAQQAHoADFAAsAANAA3JABkgBKAAS" +
	"gADAATAAFAABgAEgABAACMD3/xIM4D8ElUPAPw=="

func TestExplode(t *testing.T) {
	got, err := explode(nil, implodedAI, 100)
	require.NoError(t, err)
	assert.Equal(t, "AIAIAIAIAIAIA", string(got))

	got, err = explode(nil, implodedAI, 5)
	require.NoError(t, err)
	assert.Equal(t, "AIAIA", string(got))
}

func TestExplodeCodedLiterals(t *testing.T) {
	packed, err := base64.StdEncoding.DecodeString(implodedText)
	require.NoError(t, err)
	every := make([]byte, 256)
	for i := range every {
		every[i] = byte(i)
	}
	got, err := explode(nil, packed, 2000)
	require.NoError(t, err)
	assert.Equal(t, slices.Concat(every, every, every, bytes.Repeat([]byte("ab"), 300)), got)
}

func TestExplodeRefusesBadStreams(t *testing.T) {
	for stream, want := range map[string]error{
		"\x00":                 errExplodeHeader,
		"\x02\x04\x00":         errExplodeHeader,
		"\x00\x07\x00":         errExplodeHeader,
		"\x00\x04\xff\xff":     errExplodeDistance,
		string(implodedAI[:4]): io.ErrUnexpectedEOF,
	} {
		_, err := explode(nil, []byte(stream), 100)
		assert.ErrorIs(t, err, want, "%x", stream)
	}
}

func FuzzExplode(f *testing.F) {
	text, err := base64.StdEncoding.DecodeString(implodedText)
	require.NoError(f, err)
	f.Add(text, uint16(2000))
	f.Add(implodedAI, uint16(13))
	f.Fuzz(func(t *testing.T, stream []byte, limit uint16) {
		whole, err := explode(nil, stream, int(limit))
		require.LessOrEqual(t, len(whole), int(limit))
		if err == nil {
			half, err := explode(nil, stream, len(whole)/2)
			require.NoError(t, err)
			require.True(t, bytes.Equal(whole[:len(whole)/2], half), "a lower limit gives a prefix")
		}
	})
}
