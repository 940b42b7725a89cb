package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/config"
	"wisp/bot/realm"
)

func TestInitAsksAgainAndKeepsAnswersAsTyped(t *testing.T) {
	const password = `a"b\c #ü`
	var screen strings.Builder
	answers := []string{"0.9", "1.28", "a:b:c", "realm.test:7112", "two words", "bot", "", password, "maybe", "", "ann", "absent.w3x", "", ""}
	q := newQuestions(strings.NewReader(strings.Join(answers, "\r")), &screen)
	c := initCmd{configFlag: configFlag{filepath.Join(t.TempDir(), "new", "wisp.toml")}, Listen: ":6113", NoInput: true}
	c.ask(q)
	require.NoError(t, q.err)
	assert.NotContains(t, screen.String(), password)
	require.NoError(t, c.Run(&console{stdout: &screen}))

	cfg, err := config.Load(c.Config)
	require.NoError(t, err)
	assert.EqualValues(t, 28, cfg.GameVersion.Minor)
	assert.Equal(t, "realm.test", cfg.Realms[0].Name)
	assert.Equal(t, realm.Account{Name: "bot", Password: password}, cfg.Realms[0].Account)
	assert.Equal(t, []string{"ann"}, cfg.Realms[0].RootAdmins)
	assert.True(t, cfg.Realms[0].CreateAccounts)
	assert.DirExists(t, cfg.Maps.Dir)
	if info, err := os.Stat(c.Config); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.EqualValues(t, 0o600, info.Mode())
	}
}
