package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wisp/bot/config"
)

func TestBackupRunsBesideABotButRestoreDoesNot(t *testing.T) {
	s := newGameShelf(t)
	_, errs := s.run(exitFailure, "backup", s.path("copy.db"))
	require.Contains(t, errs, "there is no database")

	s.run(0, "replay", "import", s.record("a.w3g", 1))
	lock, err := takeDataDir(&config.Config{DataDir: s.path("data")})
	require.NoError(t, err)
	out, _ := s.run(0, "backup", s.path("copy.db"))
	require.Contains(t, out, "games: 1")
	_, errs = s.run(exitFailure, "restore", s.path("copy.db"))
	require.Contains(t, errs, "stop it")
	require.NoError(t, lock.Close())

	s.run(0, "replay", "import", s.record("b.w3g", 2))
	out, _ = s.run(0, "restore", s.path("copy.db"))
	require.Contains(t, out, "kept as "+s.path("data/wisp.db.replaced-"))
	s.run(0, "games", "show", "1")
	s.run(exitFailure, "games", "show", "2")
}
