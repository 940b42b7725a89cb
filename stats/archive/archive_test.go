package archive_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/stretchr/testify/require"

	"wisp/stats/archive"
	"wisp/stats/league"
)

func tenBytes(t testing.TB) string {
	file := filepath.Join(t.TempDir(), "replay")
	require.NoError(t, os.WriteFile(file, []byte("0123456789"), 0o600))
	return file
}

func names(t *testing.T, dir string) []string {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestPutCanBeRepeated(t *testing.T) {
	folder, file := filepath.Join(t.TempDir(), "replays"), tenBytes(t)
	d := archive.New(folder, archive.Options{})
	require.Empty(t, d.Path(7))
	require.NoError(t, d.Put(7, file))
	require.NoError(t, d.Put(7, file))
	require.NoError(t, d.Put(7, d.Path(7)))
	require.NoError(t, os.Remove(file))
	require.NoError(t, d.Put(7, file))
	require.ErrorIs(t, d.Put(8, file), os.ErrNotExist)
	require.Error(t, d.Put(7, t.TempDir()), "a folder opens, but cannot be copied")

	require.Equal(t, []string{"7.w3g"}, names(t, folder))
	data, err := os.ReadFile(d.Path(7))
	require.NoError(t, err)
	require.Equal(t, "0123456789", string(data))
}

func TestLimitsRemoveTheOldestAndOnlyOurOwn(t *testing.T) {
	for name, c := range map[string]struct {
		options archive.Options
		kept    []string
	}{
		"none":          {archive.Options{}, []string{"1.w3g", "2.w3g", "3.w3g"}},
		"age off":       {archive.Options{MaxAge: league.Off, MaxSize: 30}, []string{"1.w3g", "2.w3g", "3.w3g"}},
		"size":          {archive.Options{MaxSize: 20}, []string{"2.w3g", "3.w3g"}},
		"less than one": {archive.Options{MaxSize: 5}, []string{"3.w3g"}},
		"age":           {archive.Options{MaxAge: league.Span(90 * time.Minute)}, []string{"2.w3g", "3.w3g"}},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			for name, hours := range map[string]int{"1.w3g": 2, "2.w3g": 1, "final.w3g": 9, "04.w3g": 9} {
				file := filepath.Join(folder, name)
				require.NoError(t, os.Rename(tenBytes(t), file))
				require.NoError(t, os.Chtimes(file, time.Time{}, time.Now().Add(-time.Duration(hours)*time.Hour)))
			}
			require.NoError(t, archive.New(folder, c.options).Put(3, tenBytes(t)))
			require.ElementsMatch(t, append(c.kept, "final.w3g", "04.w3g"), names(t, folder))
		})
	}
}

func TestLimitsAreAppliedOnceAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder, file := t.TempDir(), tenBytes(t)
		d := archive.New(folder, archive.Options{MaxSize: 10})
		require.NoError(t, d.Put(9, file))
		require.NoError(t, d.Put(10, file))
		require.Len(t, names(t, folder), 2)
		time.Sleep(time.Minute)
		require.NoError(t, d.Put(11, file))
		require.Equal(t, []string{"11.w3g"}, names(t, folder))
	})
}

func TestOptionsNeedUnits(t *testing.T) {
	var options archive.Options
	require.NoError(t, toml.Unmarshal([]byte("max_age = '2d'\nmax_size = '3 MiB'"), &options))
	require.Equal(t, archive.Options{MaxAge: league.Span(48 * time.Hour), MaxSize: 3 << 20}, options)
	for _, line := range []string{"max_age = 30", "max_age = '-1h'", "max_age = 'd'", "max_size = 500", "max_size = 'lots'"} {
		require.ErrorContains(t, toml.Unmarshal([]byte(line), &options), "with a unit", line)
	}
}

// BenchmarkPutIntoALargeFolder files ten replays among 50,000, under a limit.
func BenchmarkPutIntoALargeFolder(b *testing.B) {
	const kept = 50_000
	folder, file := b.TempDir(), tenBytes(b)
	for id := range kept {
		require.NoError(b, os.Link(file, filepath.Join(folder, fmt.Sprint(id+1, ".w3g"))))
	}
	for b.Loop() {
		d := archive.New(folder, archive.Options{MaxSize: 1 << 30})
		for id := range int64(10) {
			require.NoError(b, d.Put(kept+1+id, file))
		}
	}
}
