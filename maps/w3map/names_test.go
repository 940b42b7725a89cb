package w3map_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/maps/mapgen"
	"wisp/maps/w3map"
	"wisp/testdata/corpus"
	"wisp/w3gs/wire"
)

// oneNewUnit is an object file that makes H001 from Hpal, with a number and a name.
func oneNewUnit(name string) []byte {
	b := append(wire.AppendUint32(nil, 2, 0, 1), "HpalH001"...)
	b = wire.AppendUint32(append(wire.AppendUint32(b, 2), "uhpm"...), 0, 500, 0)
	return wire.AppendUint32(wire.AppendText(wire.AppendUint32(append(b, "unam"...), 3), name), 0)
}

func namesOf(files map[string][]byte) (map[string]string, error) {
	return (&w3map.Map{Data: mapgen.Generate(mapgen.Spec{Files: files})}).ObjectNames()
}

func TestObjectNamesComeFromObjectDataOverTextTables(t *testing.T) {
	names, err := namesOf(map[string][]byte{
		"war3map.w3u":                   oneNewUnit("TRIGSTR_007"),
		"war3map.wts":                   []byte("STRING 7\r\n{\r\n|cffff0000Ember|r Knight\r\n}\r\n"),
		`Units\CampaignUnitStrings.txt`: []byte("[H001]\nName=Old\n"),
		`Units\ItemStrings.txt`:         []byte("\uFEFF[I001]\r\nTip=x\r\nname=\"Boots, Swift\"\r\n\r\n[I002]\r\nName=TRIGSTR_9\r\n"),
	})
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"H001": "Ember Knight", "I001": "Boots, Swift"}, names)
}

func TestADamagedObjectFileCostsOnlyItsOwnNames(t *testing.T) {
	names, err := namesOf(map[string][]byte{"war3map.w3u": oneNewUnit("Knight"), "war3map.w3t": wire.AppendUint32(nil, 2, 1<<31)})
	require.ErrorContains(t, err, "war3map.w3t")
	assert.Equal(t, map[string]string{"H001": "Knight"}, names)
}

func TestObjectNamesOfRealMaps(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(corpus.Path(t, "maps"), "*.w3[xm]"))
	require.NoError(t, err)
	all := map[string]map[string]string{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		all[filepath.Base(file)], err = (&w3map.Map{Data: data}).ObjectNames()
		if !strings.HasPrefix(filepath.Base(file), "made-") { // their members are filler
			assert.NoError(t, err, file)
		}
	}
	for _, dota := range []string{"dota-6.41b.w3x", "dota-6.54b.w3x", "dota-6.59d.w3x"} {
		assert.Equal(t, "Anti-Mage", all[dota]["Edem"], dota)
		assert.Equal(t, "Crystal Maiden", all[dota]["Hjai"], dota)
		assert.Contains(t, all[dota], "I00A", dota)
	}
}

func FuzzObjectNames(f *testing.F) {
	f.Add(oneNewUnit("Knight"))
	f.Fuzz(func(t *testing.T, data []byte) {
		names, _ := namesOf(map[string][]byte{"war3map.w3u": data, `Units\ItemFunc.txt`: data})
		for id := range names {
			require.Len(t, id, 4)
		}
	})
}
