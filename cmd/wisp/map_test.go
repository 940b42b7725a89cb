package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/maps/mapgen"
	"wisp/testdata/corpus"
)

func inspectMap(t *testing.T, args ...string) (stdout, stderr string, status int) {
	var out, errs bytes.Buffer
	status = execute(t.Context(), append([]string{"map", "inspect"}, args...), &out, &errs)
	return out.String(), errs.String(), status
}

func TestMapInspectPrintsTheCorpusShape(t *testing.T) {
	for _, want := range corpus.JSON[[]map[string]json.RawMessage](t, "maps/expected.json") {
		var file string
		require.NoError(t, json.Unmarshal(want["file"], &file))
		stdout, stderr, status := inspectMap(t, corpus.Path(t, "maps/"+file), "--json", "--scripts", corpus.Path(t, "maps/scripts"))
		require.Zero(t, status, stderr)
		var got map[string]json.RawMessage
		require.NoError(t, json.Unmarshal([]byte(stdout), &got))
		for _, key := range []string{
			"name", "size", "crc32", "xoro", "sha1", "width", "height", "players", "melee", "fixed_player_settings", "custom_forces", "slots",
		} {
			assert.JSONEq(t, string(want[key]), string(got[key]), "%s: %s", file, key)
		}
	}
}

func TestMapInspectWarnsAndRefuses(t *testing.T) {
	path, data := filepath.Join(t.TempDir(), "big.w3x"), mapgen.Generate(mapgen.Spec{Teams: []int{12, 12}})
	require.NoError(t, os.WriteFile(path, data, 0o644))
	stdout, _, status := inspectMap(t, path)
	assert.Zero(t, status)
	assert.Contains(t, stdout, "set game_version to 1.29")
	stdout, _, _ = inspectMap(t, path, "--game-version", "1.29")
	assert.Contains(t, stdout, "24 for players")
	assert.NotContains(t, stdout, "warning")

	require.NoError(t, os.WriteFile(path, data[:600], 0o644))
	stdout, stderr, status := inspectMap(t, path, "--json")
	assert.Equal(t, exitFailure, status)
	assert.Empty(t, stdout)
	assert.Regexp(t, `^wisp: map .*big.w3x: the file is cut short.*copy it again\n$`, stderr)
}
