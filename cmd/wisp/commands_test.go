package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/game"
	"wisp/bot/manager"
)

func TestCommandsPrintsBothTablesAsJSON(t *testing.T) {
	var stdout, stderr bytes.Buffer
	require.Zero(t, execute(t.Context(), []string{"commands", "--json"}, &stdout, &stderr))
	assert.Empty(t, stderr.String())
	assert.NotContains(t, stdout.String(), "null")
	var entries []commandEntry
	require.NoError(t, json.Unmarshal(stdout.Bytes(), &entries))
	var names []string
	for _, e := range entries {
		names = append(append(names, e.Name), e.Aliases...)
	}
	assert.Subset(t, names, strings.Fields("map load pub priv unhost start abort open close swap kick ping stats statsdota sd help"))
}

func TestTheGameHidesNoCommandOfTheManager(t *testing.T) {
	for _, ours := range manager.Commands(nil) {
		for _, theirs := range game.Commands() {
			if ours.Where&theirs.Where != 0 {
				for _, name := range append([]string{theirs.Name}, theirs.Aliases...) {
					assert.NotContains(t, append([]string{ours.Name}, ours.Aliases...), name)
				}
			}
		}
	}
}

func TestTheManualListsTheCommandTable(t *testing.T) {
	const path, marker = "../../docs/commands.md", "<!-- Generated from here on: WISP_UPDATE_DOCS=1 go test ./cmd/wisp -run Manual -->\n"
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	prose, table, found := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), marker)
	require.True(t, found)

	want := "\n| Command | Also | Where | Who | Effect | Example |\n|---|---|---|---|---|---|\n"
	for _, e := range commandEntries() {
		aliases := ""
		if len(e.Aliases) > 0 {
			aliases = "`!" + strings.Join(e.Aliases, "`, `!") + "`"
		}
		want += fmt.Sprintf("| `%s` | %s | %s | %s | %s | `%s` |\n",
			strings.ReplaceAll(e.Usage, "|", `\|`), aliases, strings.Join(e.Where, ", "), e.Role, e.Summary, e.Example)
	}
	if os.Getenv("WISP_UPDATE_DOCS") != "" {
		require.NoError(t, os.WriteFile(path, []byte(prose+marker+want), 0o600))
		return
	}
	assert.Equal(t, want, table, "set WISP_UPDATE_DOCS=1 to rewrite the page")
}
