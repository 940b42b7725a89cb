package catalog

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func indexOf(aliases map[string]string, names ...string) *index {
	var files []file
	for _, name := range names {
		files = append(files, file{name: name})
	}
	return newIndex(files, aliases)
}

func TestSearch(t *testing.T) {
	const (
		d54, d59, d83 = "dota-6.54b.w3x", "dota-6.59d.w3x", "DotA v6.83d.W3X"
		echo, wars    = "melee/(2)EchoIsles.w3x", "td/Tower Wars 1.3.w3m"
	)
	x := indexOf(map[string]string{"Ladder": "6.83"},
		d54, d59, d83, echo, wars, "td/Tower Wars 1.31.w3m", "worm war.w3x", "Изумрудные сады.w3x", "雪域逃亡.w3x", "파이터.w3x", "Défense.w3x",
		"a/same.w3x", "b/same.w3x", "arena.w3x", "arena 2.w3x", "old/arena.w3x", "\xb5\xd8 gbk.w3x")
	for query, want := range map[string][]string{
		"6.59": {d59}, "6.59d": {d59}, "659": {d59}, "59": {d59}, "v6.59": {d59}, "dota6.59": {d59}, " DOTA-6.59D ": {d59}, "6.59d.w3x": {d59},
		"dota": {d83, d59, d54}, "6.5": {d59, d54}, "dota 6.83": {d83}, "ladder": {d83},
		"dtoa 6.59": {d59}, "dora 6.54": {d54}, "towr wars 1.3": {wars}, "1.3": {wars},
		"6.58": nil, "6.59c": nil, "dota 6.95": nil, "dota 7": nil, "nothing": nil, "?": nil, "../" + d59 + "x": nil,
		"echo isles": {echo}, "echoilses": {echo}, "melee": {echo}, `MELEE\(2)echoisles`: {echo},
		"wormwar": {"worm war.w3x"}, "war": {"worm war.w3x", "td/Tower Wars 1.31.w3m", wars},
		"САДЫ": {"Изумрудные сады.w3x"}, "изумрудние": {"Изумрудные сады.w3x"}, "逃亡": {"雪域逃亡.w3x"}, "파이터": {"파이터.w3x"},
		"defense": {"Défense.w3x"}, "ＧＢＫ": {"\xb5\xd8 gbk.w3x"},
		"same": {"a/same.w3x", "b/same.w3x"}, "b/same": {"b/same.w3x"}, "arena": {"arena.w3x"},
		strings.Repeat("a ", 200): nil,
	} {
		assert.Equal(t, want, x.search(query), query)
	}
	assert.Len(t, x.search(""), len(x.entries))
}

func TestEveryNameFindsItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfDistinct(rapid.StringMatching(`[a-cA-Cé0-2 ._/-]{1,8}\.w3x`), rapid.ID).Draw(t, "names")
		x := indexOf(nil, names...)
		for _, name := range names {
			require.Equal(t, []string{name}, x.search(name))
		}
		require.Subset(t, names, x.search(rapid.String().Draw(t, "query")))
	})
}

func TestAnotherVersionIsNeverFound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := rapid.SliceOfNDistinct(rapid.StringMatching(`[5-7]\.[5-6][0-2][a-d]`), 2, 2, rapid.ID).Draw(t, "versions")
		require.Empty(t, indexOf(nil, "dota-"+v[0]+".w3x").search(rapid.SampledFrom([]string{"", "dota", "dota v", "doat "}).Draw(t, "name")+v[1]))
	})
}

// tenThousandMaps has names of made-up words, nearly all different, which is the worst case for a search.
func tenThousandMaps(b *testing.B) string {
	dir, random := b.TempDir(), rand.New(rand.NewPCG(1, 2))
	word := func() string {
		letters := make([]byte, 4+random.IntN(6))
		for i := range letters {
			letters[i] = 'a' + byte(random.IntN(26))
		}
		return string(letters)
	}
	for i := range 10_000 {
		path := filepath.Join(dir, fmt.Sprint("set", i%20), fmt.Sprintf("%s %s Defense v%d.%d.w3x", word(), word(), i/100, i%100))
		require.NoError(b, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(b, os.WriteFile(path, nil, 0o644))
	}
	return dir
}

func BenchmarkTenThousandMaps(b *testing.B) {
	opts := Options{Dir: tenThousandMaps(b)}
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			c, err := Open(opts, quiet)
			require.NoError(b, err)
			require.Equal(b, 10_000, c.Len())
			require.NoError(b, c.Close())
		}
	})
	c, err := Open(opts, quiet)
	require.NoError(b, err)
	defer c.Close()
	for name, query := range map[string]string{
		"version": "6.59", "all match": "defense", "typo": "defnese 6.59", "no match": "footmen frenzy",
		"longest": "defnese efense defensee dfense defenze devense defence edfense defens defese deffense befense",
	} {
		b.Run("search "+name, func(b *testing.B) {
			for b.Loop() {
				c.Search(query)
			}
		})
	}
}
