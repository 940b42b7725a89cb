package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/maps/mapgen"
	"wisp/stats/dota"
	"wisp/stats/w3mmd"
	"wisp/w3gs"
	"wisp/w3gs/action"
	"wisp/w3gs/replay"
	"wisp/w3gs/wire"
)

var fileScale = flag.Int("file-scale", 1, "multiplies the size of the maps, replays and folders that benchmarks generate")

// generated gives the path of an input, which is made once if WISP_BENCH_DIR keeps it.
func generated(b *testing.B, name string, write func(path string)) string {
	dir := os.Getenv("WISP_BENCH_DIR")
	if dir == "" {
		dir = b.TempDir()
	}
	path := filepath.Join(dir, fmt.Sprintf("x%d-%s", *fileScale, name))
	if _, err := os.Stat(path); err != nil {
		write(path + ".partial")
		require.NoError(b, os.Rename(path+".partial", path))
	}
	return path
}

// heavyMaps put their weight of size bytes in different members.
var heavyMaps = map[string]func(size int) map[string][]byte{
	"script": func(size int) map[string][]byte {
		return map[string][]byte{"war3map.j": numberedText(size, "call SetUnitState(udg_unit[%d],UNIT_STATE_LIFE,%d.)\r\n")}
	},
	"strings": func(size int) map[string][]byte {
		table := numberedText(size, "STRING 1%d\r\n{\r\nDeals |cffffcc00%d|r damage.\r\n}\r\n\r\n")
		return map[string][]byte{"war3map.wts": append(table, "STRING 1\r\n{\r\nNamed last\r\n}\r\n"...)}
	},
	"files": func(size int) map[string][]byte {
		files := map[string][]byte{}
		for i := range size >> 11 {
			files[fmt.Sprintf(`war3mapImported\%d.mdx`, i)] = []byte("MDLX")
		}
		return files
	},
}

func numberedText(size int, format string) (text []byte) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := 0; len(text) < size; i++ {
		text = fmt.Appendf(text, format, i, random.IntN(100_000))
	}
	return text
}

// heavyMap is a file of at least 8 MB.
func heavyMap(b *testing.B, kind string) string {
	return generated(b, kind+".w3x", func(path string) {
		size := 8_000_000 * *fileScale
		require.NoError(b, os.WriteFile(path, mapgen.Generate(mapgen.Spec{Padding: size, Files: heavyMaps[kind](size)}), 0o600))
	})
}

// mapFolder holds a heavy map called "heavy" among 1,000 small ones.
func mapFolder(b *testing.B) string {
	return generated(b, "maps", func(dir string) {
		random, small := rand.New(rand.NewPCG(1, 2)), mapgen.Generate(dotaMap)
		for i := range 1000 * *fileScale {
			path := filepath.Join(dir, fmt.Sprint("set", i%20), fmt.Sprintf("%s %s Defense v%d.%d.w3x", madeUpWord(random), madeUpWord(random), i/100, i%100))
			require.NoError(b, os.MkdirAll(filepath.Dir(path), 0o755))
			require.NoError(b, os.WriteFile(path, small, 0o600))
		}
		require.NoError(b, os.Link(heavyMap(b, "script"), filepath.Join(dir, "heavy.w3x")))
	})
}

func madeUpWord(random *rand.Rand) string {
	letters := make([]byte, 4+random.IntN(6))
	for i := range letters {
		letters[i] = 'a' + byte(random.IntN(26))
	}
	return string(letters)
}

// recording is a replay being made up, ten ticks to the second.
type recording struct {
	*replay.Writer
	random  *rand.Rand
	players int
	tick    int
	blocks  w3gs.Blocks
}

func (r *recording) anybody() w3gs.PlayerID { return w3gs.PlayerID(1 + r.random.IntN(r.players)) }

func (r *recording) say() {
	r.Chat(w3gs.Chat{From: r.anybody(), Kind: w3gs.GameChat, Text: strings.Repeat(madeUpWord(r.random)+" ", 5)})
}

func (r *recording) sync(from w3gs.PlayerID, file, group, key string, value int) {
	r.blocks = r.blocks.Add(from, action.AppendSync(nil, file, group, key, int32(value)))
}

// reportW3MMD has three players send each of five messages a second.
func (r *recording) reportW3MMD(id int) {
	if r.tick%2 != 0 {
		return
	}
	text := fmt.Sprintf("VarP %d kills%d += 1", r.random.IntN(r.players), r.random.IntN(50))
	if r.tick%20 == 0 {
		text = fmt.Sprintf("Event kill %d %d", r.random.IntN(r.players), r.random.IntN(r.players))
	}
	for i := range 3 {
		r.sync(w3gs.PlayerID(1+(r.tick+i)%r.players), w3mmd.File, fmt.Sprint("val:", id), text, 0)
	}
}

// busyReplays add something to each tick, beside the players' orders.
var busyReplays = map[string]func(*recording){
	"dota": func(r *recording) {
		if r.tick%100 == 0 {
			r.say()
			r.sync(1, dota.File, "Data", fmt.Sprint("Hero", 7+r.random.IntN(5)), 1+r.random.IntN(5))
		} else if r.tick%10 == 0 {
			r.sync(1, dota.File, "Data", fmt.Sprint("CSK", 1+r.random.IntN(5)), r.tick)
		}
	},
	"chat flood": func(r *recording) {
		for range 10 {
			r.say()
		}
	},
	"w3mmd":        func(r *recording) { r.reportW3MMD(r.tick / 2) },
	"w3mmd one id": func(r *recording) { r.reportW3MMD(0) },
	"unknown actions": func(r *recording) {
		unknown := append([]byte{0xEE}, strings.Repeat("k"+dota.File+w3mmd.File, 20)...)
		r.blocks = r.blocks.Add(r.anybody(), action.AppendSync(unknown, dota.File, "Data", "CSK1", int32(r.tick)))
	},
}

// writeReplay records players who each give 200 orders a minute.
func writeReplay(b *testing.B, path string, seed uint32, players int, length time.Duration, each func(*recording)) {
	header := replay.Header{Version: w3gs.Version{Minor: 30}, GameName: "made up", Table: w3gs.SlotTable{Seed: seed}}
	r := &recording{random: rand.New(rand.NewPCG(uint64(seed), 2)), players: players}
	for i := range uint8(players) {
		id := w3gs.PlayerID(i + 1)
		header.Players = append(header.Players, replay.Player{ID: id, Name: fmt.Sprint("player", r.random.IntN(20), "-", i)})
		header.Table.Slots = append(header.Table.Slots, w3gs.Slot{Player: id, Status: w3gs.SlotTaken, Team: i / uint8(players/2), Color: i})
	}
	file, err := os.Create(path)
	require.NoError(b, err)
	defer file.Close()
	r.Writer, err = replay.NewWriter(file, header)
	require.NoError(b, err)
	for r.tick = range int(length / (100 * time.Millisecond)) {
		r.blocks = r.blocks[:0]
		for range players / 3 {
			order := moveOrder()
			r.blocks = r.blocks.Add(r.anybody(), wire.AppendUint32(order[:len(order)-8], r.random.Uint32(), r.random.Uint32()))
		}
		each(r)
		r.Tick(w3gs.Tick{Millis: 100, Blocks: r.blocks})
	}
	require.NoError(b, r.Close())
}

// busyReplay is an hour of 24 players.
func busyReplay(b *testing.B, kind string) string {
	return generated(b, strings.ReplaceAll(kind, " ", "-")+".w3g", func(path string) {
		writeReplay(b, path, 1, w3gs.MaxSlots, time.Duration(*fileScale)*time.Hour, busyReplays[kind])
	})
}

// replayFolder holds 200 games of DotA, of ten minutes each.
func replayFolder(b *testing.B) string {
	return generated(b, "replays", func(dir string) {
		require.NoError(b, os.MkdirAll(dir, 0o755))
		for i := range uint32(200 * *fileScale) {
			writeReplay(b, filepath.Join(dir, fmt.Sprint(i, ".w3g")), i, 10, 10*time.Minute, busyReplays["dota"])
		}
	})
}
