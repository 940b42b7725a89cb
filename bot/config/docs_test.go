package config

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/maps/tomlfile"
)

func manual(t *testing.T, name string) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/" + name)
	require.NoError(t, err)
	return string(page)
}

func TestTheManualNamesEverySetting(t *testing.T) {
	general, leagues := manual(t, "configuration.md"), manual(t, "leagues.md")
	for _, key := range tomlfile.Keys[Config]() {
		page := general
		if strings.HasPrefix(key, "league.") {
			page = leagues
		}
		name := key[strings.LastIndex(key, ".")+1:]
		assert.True(t, slices.ContainsFunc([]string{"`" + name + "`", "[" + name + "]", "." + name + "`", "." + name + "]", name + " = "},
			func(spelling string) bool { return strings.Contains(page, spelling) }), key)
	}
}

func TestTheManualsExamplesLoad(t *testing.T) {
	examples := regexp.MustCompile("(?s)```toml(.*?)```").FindAllStringSubmatch(manual(t, "configuration.md"), -1)
	require.NotEmpty(t, examples)
	for _, example := range examples {
		c := Default()
		require.NoError(t, tomlfile.Decode(example[1], c))
		require.NoError(t, c.Complete())
	}
}
