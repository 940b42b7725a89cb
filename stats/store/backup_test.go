package store

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/stats/league"
)

func filesIn(dir string) []string { return each(must(os.ReadDir(dir)), fs.DirEntry.Name) }

func TestBackupHoldsWhatIsCommittedAndNothingElse(t *testing.T) {
	ctx, s, dir := t.Context(), openNew(t), t.TempDir()
	to := filepath.Join(dir, "it's 100%.db")
	save(t, s, game("a"))
	require.NoError(t, s.write(ctx, func(tx *tx) error {
		_, _, err := tx.addGame(game("b"))
		require.Equal(t, 1, must(Backup(ctx, s.path, to)).Games)
		return err
	}))
	require.Equal(t, []string{filepath.Base(to)}, filesIn(dir))
	if runtime.GOOS != "windows" {
		require.Equal(t, os.FileMode(0o600), must(os.Stat(to)).Mode())
	}
	require.ErrorContains(t, failure(Backup(ctx, s.path, to)), "exists already")
	require.ErrorContains(t, failure(Backup(ctx, s.path, filepath.Join(dir, "no", "x"))), "cannot write to the folder")
	require.Equal(t, must(s.Game(ctx, 1)), must(openAt(t, to).Game(ctx, 1)))
}

func TestRestoreKeepsTheReplacedDatabaseWithItsLog(t *testing.T) {
	ctx, s, dir := t.Context(), openNew(t), t.TempDir()
	backup, crashed := filepath.Join(dir, "backup"), filepath.Join(dir, "wisp.db")
	save(t, s, game("a"))
	must(Backup(ctx, s.path, backup))
	save(t, s, game("b"))
	for _, suffix := range []string{"", "-wal"} {
		require.NoError(t, os.WriteFile(crashed+suffix, must(os.ReadFile(s.path+suffix)), 0o600))
	}

	_, kept, err := Restore(ctx, backup, crashed)
	require.NoError(t, err)
	require.Equal(t, 1, must(Check(ctx, crashed)).Games)
	_, second, err := Restore(ctx, kept, crashed)
	require.NoError(t, err)
	require.Equal(t, []int{2, 1}, []int{must(Check(ctx, crashed)).Games, must(Check(ctx, second)).Games})
}

func TestBadBackupsAreRefusedAndChangeNothing(t *testing.T) {
	ctx, s, dir, data := t.Context(), openNew(t), t.TempDir(), t.TempDir()
	save(t, s, game("a"))
	must(Backup(ctx, s.path, filepath.Join(dir, "good")))
	must(s.writer.Exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)"))
	must(s.writer.Exec("VACUUM INTO ?", filepath.Join(dir, "newer")))
	good, newer := must(os.ReadFile(filepath.Join(dir, "good"))), must(os.ReadFile(filepath.Join(dir, "newer")))
	var page int
	require.NoError(t, openAt(t, filepath.Join(dir, "good")).reader.QueryRow("SELECT rootpage FROM sqlite_schema WHERE name = 'events'").Scan(&page))
	holed := append([]byte{}, good...)
	clear(holed[(page-1)*4096 : page*4096])

	path := filepath.Join(data, "wisp.db")
	require.NoError(t, os.WriteFile(path, good, 0o600))
	for name, content := range map[string][]byte{"empty": nil, "text": []byte("some text"), "cut": good[:len(good)/2], "holed": holed, "newer": newer} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
		_, _, err := Restore(ctx, filepath.Join(dir, name), path)
		require.ErrorContains(t, err, filepath.Join(dir, name))
		require.Equal(t, []string{"wisp.db"}, filesIn(data), name)
	}
	require.Equal(t, good, must(os.ReadFile(path)))
	require.Error(t, failure(Check(ctx, filepath.Join(dir, "holed"))))
	require.ErrorIs(t, failure(Inspect(ctx, filepath.Join(dir, "none"))), fs.ErrNotExist)
	require.ErrorContains(t, failure(Open(ctx, filepath.Join(dir, "newer"))), "upgrade wisp")
	require.Equal(t, newer, must(os.ReadFile(filepath.Join(dir, "newer"))))
}

func TestMigrationTakesABackupFirst(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "wisp.db")
	s := must(Open(ctx, path))
	save(t, s, game("a"))
	require.NoError(t, s.Close())
	steps := fstest.MapFS{"migrations/0002_next.sql": {Data: []byte("-- +goose Up\nDELETE FROM games;")}}
	const first = "migrations/0001_initial.sql"
	steps[first] = &fstest.MapFile{Data: must(migrations.ReadFile(first))}
	for range 2 {
		s = must(open(ctx, path, steps))
		require.Zero(t, must(s.LatestGame(ctx)))
		require.NoError(t, s.Close())
	}
	copies := must(filepath.Glob(path + ".schema-1-*"))
	require.Len(t, copies, 1)
	require.Equal(t, 1, must(Check(ctx, copies[0])).Games)
}

// runFor runs the store's own jobs for some simulated time.
func runFor(t *testing.T, s *Store, o BackupOptions, length time.Duration) {
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { s.KeepBackups(ctx, o, slog.New(slog.DiscardHandler)) })
	time.Sleep(length)
	synctest.Wait()
	stop()
	running.Wait()
}

func TestBackupsAreDailyByDefaultAndRotated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := openNew(t)
		dir := filepath.Join(filepath.Dir(s.path), "backups")
		runFor(t, s, BackupOptions{Every: league.Off}, time.Minute)
		require.NoDirExists(t, dir)
		runFor(t, s, BackupOptions{}, 0)
		require.Empty(t, filesIn(dir), "an empty database is not worth a backup")
		save(t, s, game("a"))
		runFor(t, s, BackupOptions{}, time.Minute)
		for _, name := range []string{"mine.db", "wisp-19990101-000000.db.gz", "wisp-19990101-000000.db.1.partial"} {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
		}
		for range 16 { // a restart every half day
			time.Sleep(day/2 - time.Minute)
			runFor(t, s, BackupOptions{}, time.Minute)
		}
		want := []string{"mine.db", "wisp-19990101-000000.db.gz"}
		for date := 3; date <= 9; date++ {
			want = append(want, fmt.Sprintf("wisp-2000010%d-000100.db", date))
		}
		require.Equal(t, want, filesIn(dir))
	})
}

func TestFailedBackupIsTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, dir := openNew(t), filepath.Join(t.TempDir(), "blocked")
		require.NoError(t, os.WriteFile(dir, nil, 0o600))
		save(t, s, game("a"))
		time.AfterFunc(time.Minute, func() { _ = os.Remove(dir) })
		runFor(t, s, BackupOptions{Dir: dir}, failedPause)
		require.Len(t, filesIn(dir), 1)
	})
}
