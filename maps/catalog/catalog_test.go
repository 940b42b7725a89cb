package catalog

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"wisp/maps/mapgen"
	"wisp/maps/w3map"
	"wisp/mpq"
	"wisp/w3gs"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	quiet = slog.New(slog.DiscardHandler)
	dota  = mapgen.Generate(mapgen.Spec{Name: "DotA", DotA: true, Padding: 50_000})
	melee = mapgen.Generate(mapgen.Spec{Name: "Melee", Melee: true})

	v126 = w3gs.DefaultVersion
	v129 = w3gs.Version{Minor: 29, Patch: 2}
)

// put writes a file as if its copy had finished an hour ago.
func put(t *testing.T, dir, name string, data []byte) string {
	path := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, data, 0o644))
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
	return path
}

func opened(t *testing.T, opts Options, settle time.Duration) *Catalog {
	c, err := open(opts, quiet, settle)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Close()) })
	return c
}

func load(t *testing.T, c *Catalog, name string, version w3gs.Version) *Map {
	t.Helper()
	m, err := c.Load(name, version)
	require.NoError(t, err)
	return m
}

func TestIndexesMapsInAnyFolderAndCase(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	for _, name := range []string{"a.W3X", "Карты/deep/b.w3m", "._a.w3x", "c.w3x.part", "notes.txt"} {
		put(t, dir, name, dota)
	}
	put(t, dir, "A.TOML", []byte(`hcl = "ap"`))
	put(t, elsewhere, "c.w3x", dota)
	if os.Symlink(elsewhere, filepath.Join(dir, "linked")) != nil || os.Symlink(dir, filepath.Join(elsewhere, "loop")) != nil {
		t.Skip("this system allows no links")
	}
	c := opened(t, Options{Dir: dir}, time.Hour)
	assert.Equal(t, []string{"a.W3X", "Карты/deep/b.w3m", "linked/c.w3x"}, c.Search(""))
	assert.Equal(t, "ap", load(t, c, "a", v126).HCL)
	assert.Equal(t, `Maps\Download\b.w3m`, load(t, c, "карты", v126).Path)
}

func TestFollowsTheFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "not yet")
	c := opened(t, Options{Dir: dir}, 20*time.Millisecond)
	holds := func(names ...string) {
		t.Helper()
		require.Eventually(t, func() bool { return slices.Equal(c.Search(""), names) }, 10*time.Second, time.Millisecond)
	}
	put(t, dir, "a.w3x", dota)
	holds("a.w3x")
	put(t, dir, "new/b.w3x", melee)
	holds("a.w3x", "new/b.w3x")
	assert.Equal(t, "Melee", load(t, c, "b", v126).Name)
	require.NoError(t, os.Remove(filepath.Join(dir, "a.w3x")))
	holds("new/b.w3x")
}

func TestHalfCopiedFileIsNotUsable(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, "old.w3x", dota)
	put(t, dir, "stalled.w3x", dota[:len(dota)/2])
	c := opened(t, Options{Dir: dir}, time.Minute)
	require.NoError(t, c.Close()) // the test scans by itself
	for _, name := range []string{"old.w3x", "new.w3x"} {
		require.NoError(t, os.Chtimes(put(t, dir, name, dota[:1000]), time.Time{}, time.Now().Add(time.Second)))
	}
	assert.Less(t, c.scan(), c.settle, "it looks again soon")
	assert.Empty(t, c.Search("new"))
	_, err := c.Load("old", v126)
	require.ErrorIs(t, err, ErrChanging)
	_, err = c.Load("stalled", v126)
	require.ErrorIs(t, err, mpq.ErrTruncated)
	require.ErrorContains(t, err, "copy it again")

	put(t, dir, "new.w3x", dota)
	c.scan()
	assert.Equal(t, dota, load(t, c, "new", v126).Data)
}

func TestLobbiesShareBytesUntilTheLastEnds(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, "a.w3x", dota)
	c := opened(t, Options{Dir: dir}, time.Hour)
	data := load(t, c, "a", v126).Data // a lobby may keep nothing but the bytes
	runtime.GC()
	var lobbies sync.WaitGroup
	for _, version := range []w3gs.Version{v126, v129, v126, v129} {
		lobbies.Go(func() {
			if m, err := c.Load("a", version); assert.NoError(t, err) {
				assert.Same(t, &data[0], &m.Data[0])
				assert.Equal(t, version, m.Version)
			}
		})
	}
	lobbies.Wait()

	first := weak.Make(&data[0])
	data = nil
	require.Eventually(t, func() bool { runtime.GC(); return first.Value() == nil }, 10*time.Second, time.Millisecond)
	assert.Equal(t, dota, load(t, c, "a", v126).Data)
}

func TestMapReadAgainIsParsedAgainOnlyIfItsBytesChanged(t *testing.T) {
	path := put(t, t.TempDir(), "a.w3x", dota)
	var known cached
	parsedAnew := func() bool {
		known.first = weak.Pointer[byte]{} // as after a collection
		_, fresh, err := known.load(path, nil, v126, "")
		require.NoError(t, err)
		return fresh
	}
	assert.True(t, parsedAnew())
	assert.False(t, parsedAnew())
	put(t, filepath.Dir(path), "a.w3x", mapgen.Generate(mapgen.Spec{Name: "DotB", DotA: true, Padding: 50_000}))
	assert.True(t, parsedAnew())
}

func TestReplacingTheFileLeavesLobbiesAlone(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, "a.w3x", dota)
	c := opened(t, Options{Dir: dir}, time.Minute)
	hosted := load(t, c, "a", v126)

	put(t, dir, "a.w3x", melee[:600])
	_, err := c.Load("a", v126)
	require.ErrorContains(t, err, "map a.w3x: the file is cut short")
	put(t, dir, "a.w3x", melee)
	assert.Equal(t, melee, load(t, c, "a", v126).Data)
	assert.Equal(t, dota, hosted.Data)
}

func TestErrorsNameFileCauseAndCure(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, "page.w3x", []byte("<html>"))
	put(t, dir, "empty.w3x", nil)
	put(t, dir, "big 1.w3x", mapgen.Generate(mapgen.Spec{Teams: []int{12, 12}}))
	put(t, dir, "own.w3x", mapgen.Generate(mapgen.Spec{Files: map[string][]byte{`Scripts\common.j`: {1}}}))
	require.NoError(t, os.Truncate(put(t, dir, "big 2.w3x", nil), w3map.MaxSize+1))
	c := opened(t, Options{Dir: dir}, time.Minute)
	for name, want := range map[string]string{
		"page":        `map page.w3x: not a Warcraft III map.*replace it`,
		"big 1":       `map big 1.w3x: .* beyond the 12 .*set game_version to 1.29`,
		"big 2":       `map big 2.w3x: .*limit of 512 MiB`,
		"big":         `several maps match, such as big 2.w3x, big 1.w3x`,
		"own":         `map own.w3x: .*blizzard.j.*set scripts_dir`,
		"empty":       `map empty.w3x: not a Warcraft III map`,
		"pages.w3x":   `no such map`,
		"../../other": `no such map; check the name`,
	} {
		_, err := c.Load(name, v126)
		require.Error(t, err, name)
		assert.Regexp(t, want, err.Error())
		assert.NotContains(t, err.Error(), dir, "players read these")
	}
	assert.Len(t, load(t, c, "big 1", v129).Table.Slots, 24)
}

func TestLogsProblemsOnce(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, "new.w3x", mapgen.Generate(mapgen.Spec{Editor: 6060}))
	var log bytes.Buffer
	c, err := Open(Options{Dir: dir, Aliases: map[string]string{"ladder": "gone"}}, slog.New(slog.NewTextHandler(&log, nil)))
	require.NoError(t, err)
	require.NoError(t, c.Close())
	c.scan()
	first, second := load(t, c, "new", v126), load(t, c, "new", v126)
	assert.Equal(t, first, second)
	assert.Equal(t, 1, bytes.Count(log.Bytes(), []byte("which matches 0 maps")))
	assert.Equal(t, 1, bytes.Count(log.Bytes(), []byte("editor of 1.29")))
}

func TestFindsScriptsInAnyCaseAndByVersion(t *testing.T) {
	path, scripts := put(t, t.TempDir(), "a.w3x", dota), t.TempDir()
	put(t, scripts, "COMMON.J", []byte("old common"))
	_, err := LoadFile(path, v126, scripts)
	require.ErrorContains(t, err, "blizzard.j is not in "+scripts)

	put(t, scripts, "Blizzard.j", []byte("old blizzard"))
	put(t, scripts, "1.29/common.j", []byte("new common"))
	put(t, scripts, "1.29/blizzard.j", []byte("new blizzard"))
	for version, age := range map[w3gs.Version]string{v126: "old", v129: "new"} {
		want, err := w3map.Parse(dota, version, w3map.Scripts{Common: []byte(age + " common"), Blizzard: []byte(age + " blizzard")})
		require.NoError(t, err)
		got, err := LoadFile(path, version, scripts)
		require.NoError(t, err)
		assert.Equal(t, want.SHA1, got.SHA1)
	}
}
