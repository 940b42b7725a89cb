// Package corpus gives tests the real maps, replays and packets that may not
// be kept in this repository.
package corpus

import (
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Path names a file of the corpus. It skips the test if there is no corpus.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	dir := os.Getenv("WISP_CORPUS")
	if dir == "" {
		tb.Skip("set WISP_CORPUS to the corpus folder to run this test")
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}

// Read returns the bytes of a corpus file.
func Read(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile(Path(tb, name))
	require.NoError(tb, err)
	return data
}

// JSON decodes a corpus file.
func JSON[T any](tb testing.TB, name string) T {
	tb.Helper()
	var value T
	require.NoError(tb, json.Unmarshal(Read(tb, name), &value), name)
	return value
}

// Lines decodes a corpus file that holds one JSON value a line.
func Lines[T any](tb testing.TB, name string) []T {
	tb.Helper()
	f, err := os.Open(Path(tb, name))
	require.NoError(tb, err)
	defer f.Close()
	var values []T
	for decoder := json.NewDecoder(f); decoder.More(); {
		var value T
		require.NoError(tb, decoder.Decode(&value), name)
		values = append(values, value)
	}
	return values
}

// Hex is bytes that the corpus writes as a hex string.
type Hex []byte

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Hex) UnmarshalText(text []byte) (err error) {
	*h, err = hex.AppendDecode(nil, text)
	return err
}

// Packet is one line of a capture or transcript.
type Packet struct {
	Dir   string `json:"dir"` // c2s or s2c
	Name  string `json:"name"`
	Bytes Hex    `json:"hex"`
	Note  string `json:"note"`
}
