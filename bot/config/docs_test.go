package config

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func manual(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/configuration.md")
	require.NoError(t, err)
	return string(page)
}

func TestTheManualNamesEverySetting(t *testing.T) {
	page := manual(t)
	for _, key := range keysUnder(reflect.TypeFor[Config]()) {
		name := key[strings.LastIndex(key, ".")+1:]
		assert.True(t, slices.ContainsFunc([]string{"`" + name + "`", "[" + name + "]", "." + name + "`"},
			func(spelling string) bool { return strings.Contains(page, spelling) }), key)
	}
}

func TestTheManualsExamplesLoad(t *testing.T) {
	examples := regexp.MustCompile("(?s)```toml(.*?)```").FindAllStringSubmatch(manual(t), -1)
	require.NotEmpty(t, examples)
	for _, example := range examples {
		c := Default()
		require.NoError(t, decode(example[1], c))
		require.NoError(t, c.Complete())
	}
}
