package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wisp/stats"
	"wisp/stats/store"
	"wisp/w3gs"
	"wisp/w3gs/action"
	"wisp/w3gs/replay"
)

// gameShelf is a folder with a config, in which commands on stored games run.
type gameShelf struct {
	*testing.T
	dir string
}

func newGameShelf(t *testing.T) gameShelf {
	s := gameShelf{t, t.TempDir()}
	require.NoError(t, os.WriteFile(s.path("wisp.toml"), []byte("data_dir = 'data'\n[lan]\nenabled = true\n"), 0o600))
	require.NoError(t, os.MkdirAll(s.path("old/sub"), 0o700))
	return s
}

func (s gameShelf) path(name string) string { return filepath.Join(s.dir, name) }

func (s gameShelf) run(wantStatus int, args ...string) (stdout, stderr string) {
	s.Helper()
	if args[1] != "inspect" {
		args = append(args, "-c", s.path("wisp.toml"))
	}
	var out, errs strings.Builder
	require.Equal(s, wantStatus, execute(s.Context(), args, &out, &errs), errs.String())
	return out.String(), errs.String()
}

// record writes a replay in which ann kills bob and is flagged the winner.
func (s gameShelf) record(name string, seed uint32) string {
	file, err := os.Create(s.path(name))
	require.NoError(s, err)
	defer file.Close()
	w, err := replay.NewWriter(file, replay.Header{
		Version: w3gs.DefaultVersion, GameName: "final", Stat: w3gs.StatString{MapPath: `Maps\Download\DotA v6.59d.w3x`},
		Table: w3gs.SlotTable{Seed: seed, Slots: []w3gs.Slot{
			{Player: 2, Status: w3gs.SlotTaken, Color: 1}, {Player: 3, Status: w3gs.SlotTaken, Team: 1, Color: 7},
		}},
		Players: []replay.Player{{ID: 3, Name: "bob"}, {ID: 2, Name: "ann"}},
	})
	require.NoError(s, err)
	w.Overflow(w3gs.TickOverflow{Blocks: w3gs.Blocks{}.Add(2, action.AppendSync(nil, "dr.x", "Data", "Hero7", 1))})
	w.Tick(w3gs.Tick{Millis: 61_000, Blocks: w3gs.Blocks{}.Add(3, action.AppendSync(nil, "MMD.Dat", "val:0", "FlagP 1 winner", 0))})
	w.Chat(w3gs.Chat{From: 3, Kind: w3gs.GameChat, Scope: w3gs.ScopeAllies, Text: "gg\x1b[2J"})
	w.Left(w3gs.PlayerLeft{Player: 3, Reason: w3gs.LeftDisconnected})
	w.Tick(w3gs.Tick{Millis: 1000})
	require.NoError(s, w.Close())
	return file.Name()
}

func TestReplayInspect(t *testing.T) {
	s := newGameShelf(t)
	out, _ := s.run(0, "replay", "inspect", s.record("a.w3g", 1), "--chat", "--events")
	for _, line := range []string{
		`version +1.26, build 6059`, `length +1:02`, `bob +- +2 +- +1:01 +disconnected`, `sentinel +ann +- +0 +1/0/0`,
		`ann +winner`, `0:00 +kill +ann +bob`, `1:01 +allies +bob +gg\\x1b\[2J`,
	} {
		require.Regexp(t, line, out)
	}
	out, _ = s.run(0, "replay", "inspect", s.path("a.w3g"), "--json")
	require.Regexp(t, `^\{\s+"version": 26,\s+"build": 6059,\s+"duration_ms": 62000,`, out)

	out, errs := s.run(exitFailure, "replay", "inspect", s.path("wisp.toml"), "--json")
	require.Empty(t, out)
	require.Contains(t, errs, "wisp.toml: not a Warcraft III replay")
}

func TestReplayImportSkipsDuplicatesAndGoesOnAfterBadFiles(t *testing.T) {
	s := newGameShelf(t)
	db, err := store.Open(t.Context(), s.path("data/wisp.db"))
	require.NoError(t, err)
	defer db.Close()
	_, err = db.SaveGame(t.Context(), &stats.Game{Key: "hosted", Seed: 9, Players: []stats.Player{{Identity: stats.Identity{Name: "ann"}}}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(s.path("old/a.w3g"), nil, 0o600))
	require.NoError(t, os.WriteFile(s.path("old/notes.txt"), nil, 0o600))
	first, again, hosted := s.record("old/b.W3G", 1), s.record("old/sub/c.w3g", 1), s.record("old/sub/d.w3g", 9)

	out, errs := s.run(exitFailure, "replay", "import", s.path("old"), s.path("missing"), "--realm", "lan", "--json")
	var report importReport
	require.NoError(t, json.Unmarshal([]byte(out), &report))
	require.Equal(t, []importedFile{{first, 2}}, report.Imported)
	require.Equal(t, []importedFile{{again, 2}, {hosted, 1}}, report.Duplicates)
	require.Len(t, report.Failed, 2)
	require.Contains(t, errs, "a.w3g: not a Warcraft III replay")
	require.Contains(t, errs, "could not read 2 of 5 files")
	require.FileExists(t, first)
	summary, err := db.DotaSummary(t.Context(), stats.Identity{Realm: stats.LAN, Name: "ann"})
	require.NoError(t, err)
	require.Equal(t, []int{1, 1}, []int{summary.Games, summary.Kills})

	out, errs = s.run(0, "replay", "import", s.path("old/sub"))
	require.Equal(t, "0 imported, 2 already stored, 0 unreadable\n", out)
	require.Empty(t, errs, "the progress bar is for terminals")
	_, errs = s.run(exitFailure, "replay", "import", first, "--realm", "lna")
	require.Contains(t, errs, "one of: lan")
}

func TestReplayImportKeepsTheOrderGiven(t *testing.T) {
	s := newGameShelf(t)
	var want []importedFile
	for i := range 12 {
		want = append(want, importedFile{s.record(fmt.Sprintf("old/%02d.w3g", i), uint32(i)), int64(i + 1)})
	}
	out, _ := s.run(0, "replay", "import", s.path("old"), "--json")
	var report importReport
	require.NoError(t, json.Unmarshal([]byte(out), &report))
	require.Equal(t, want, report.Imported)
}

func TestGamesListAndShow(t *testing.T) {
	s := newGameShelf(t)
	out, _ := s.run(0, "games", "list", "--json")
	require.JSONEq(t, "[]", out)
	require.NoDirExists(t, s.path("data"))
	s.run(0, "replay", "import", s.record("a.w3g", 1))

	out, _ = s.run(0, "games", "list")
	require.Regexp(t, `\n1 .* 1:02 +2 +- +final +DotA v6.59d\n$`, out)
	out, _ = s.run(0, "games", "show", "1")
	require.Regexp(t, `game +1, final`, out)

	var shown, inspected map[string]any
	out, _ = s.run(0, "games", "show", "1", "--json")
	require.NoError(t, json.Unmarshal([]byte(out), &shown))
	require.NotContains(t, strings.ToLower(out), "address")
	require.Equal(t, s.path("data/replays/1.w3g"), shown["replay"])
	out, _ = s.run(0, "replay", "inspect", s.path("data/replays/1.w3g"), "--json")
	require.NoError(t, json.Unmarshal([]byte(out), &inspected))
	for _, key := range []string{"name", "players", "dota", "w3mmd", "events", "chat"} {
		require.NotEmpty(t, shown[key], key)
		require.Equal(t, inspected[key], shown[key], key)
	}

	_, errs := s.run(exitFailure, "games", "show", "2")
	require.Contains(t, errs, "there is no game 2")
}
