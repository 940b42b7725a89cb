package main

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestImportGhost(t *testing.T) {
	old, fresh := t.TempDir(), filepath.Join(t.TempDir(), "new")
	path := filepath.Join(fresh, "wisp.toml")
	require.NoError(t, os.WriteFile(filepath.Join(old, "ghost.cfg"), []byte("bot_latency = 50\nbot_log = x\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(old, "ipblacklist.txt"), []byte("192.0.2.7\n"), 0o600))
	db, err := sql.Open("sqlite3", filepath.Join(old, "ghost.dbs"))
	require.NoError(t, err)
	_, err = db.Exec(`CREATE TABLE games (id INTEGER PRIMARY KEY, datetime TEXT, gamename TEXT, server TEXT);
		INSERT INTO games VALUES (1, '2011-03-04 12:00:00', 'the final', 'old.example'), (2, 'never', '', '')`)
	require.NoError(t, err)
	require.NoError(t, db.Close())
	wisp := func(status int, args ...string) string {
		var out bytes.Buffer
		require.Equal(t, status, execute(t.Context(), args, &out, &out), out.String())
		return out.String()
	}
	run := func(status int, flags ...string) string {
		return wisp(status, append([]string{"import", "ghost", old, "-c", path}, flags...)...)
	}
	const realm = "--realm=old.example=home"

	require.Contains(t, run(exitFailure), `--realm "old.example=NAME"`)
	require.Contains(t, run(exitFailure, "--encoding", "klingon"), "no code page")
	require.Contains(t, run(0, realm, "--dry-run"), "skipped in games: id 2: it has no valid date")
	require.NoDirExists(t, fresh)
	require.Contains(t, wisp(exitFailure, "import", "ghost", old, "-c", filepath.Join(old, "new", "wisp.toml")), "never written to")

	var report migrationReport
	require.NoError(t, json.Unmarshal([]byte(run(0, realm, "--json")), &report))
	require.Equal(t, []int{1, 1}, []int{report.NewGames, report.NewBlocked})
	require.Contains(t, wisp(0, "games", "list", "-c", path), "the final")
	require.FileExists(t, filepath.Join(fresh, "blocklist.txt"))
	list, err := os.ReadFile(report.SkippedFile)
	require.NoError(t, err)
	require.Equal(t, "ghost.cfg: bot_log: wisp has no such setting, or does not need it\ngames: id 2: it has no valid date\n", string(list))
	stat, err := os.Stat(path)
	require.NoError(t, err)
	require.True(t, stat.Mode().Perm() == 0o600 || runtime.GOOS == "windows")

	require.NoError(t, os.WriteFile(path, []byte("# mine"), 0o600))
	require.NoError(t, json.Unmarshal([]byte(run(0, realm, "--json")), &report))
	require.Equal(t, []int{1, 0}, []int{report.Games, report.NewGames})
	kept, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, "# mine", string(kept))
	entries, err := os.ReadDir(old)
	require.NoError(t, err)
	require.Len(t, entries, 3)
}
