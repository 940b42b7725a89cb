package manager_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/bot/manager"
	"wisp/stats"
	"wisp/stats/store"
	"wisp/w3gs"
	"wisp/w3gs/replay"
)

// furnish gives every example something to act on.
func furnish(t *testing.T, example string) *world {
	w, s := newWorld(t), withLeague()
	s.Options.SavesDir = w.dir
	w.start(s)
	w.root("addadmin sky")
	w.root("ban leaver")
	replayFile := filepath.Join(w.dir, "first.w3g")
	writeSavedGame(t, filepath.Join(w.dir, "Final.w3z"), replayFile)
	require.NoError(t, w.Report(t.Context(), link.Result{Game: *dotaGame("1", tenPlayers, 0), Replay: replayFile}))
	_, err := w.db.FileReport(t.Context(), store.Complaint{GameKey: "1", By: east("Ann"), Player: east("Bob"), Reason: "feeds"})
	require.NoError(t, err)
	w.east.whisper("Ann", "!pub a")
	for _, line := range map[string][]string{"unhost": {"!pub b"}, "unqueue": {"!ds", "!pub b"}, "hostsg": {"!loadsg final", "!enforcesg 1"}}[example] {
		w.east.whisper("Boss", line)
	}
	return w
}

func TestEveryExampleIsCarriedOutForRootAndRefusedToThoseWithoutRights(t *testing.T) {
	for _, info := range manager.Commands(nil) {
		synctest.Test(t, func(t *testing.T) {
			w := furnish(t, info.Name)
			if info.Where&command.Whisper == 0 {
				caller := command.Caller{Identity: east("Ann"), Place: command.InGame, Verified: true}
				replies, err := w.Ask(t.Context(), link.Question{Game: "a", Caller: caller, Line: "!" + info.Example, Players: []stats.Player{{Identity: east("grubby")}}})
				require.NoError(t, err)
				assert.Regexp(t, "is filed", replies)
				return
			}
			if info.Role > command.Everyone {
				assert.Regexp(t, `^\[Eve: Only .*admins may use !\w+\.\]$`, w.east.whisper("Eve", "!"+info.Example))
			}
			help := w.east.whisper("fifteen_letters", "!help "+info.Name)[0]
			assert.LessOrEqual(t, len("/w "+help), 160, help)
			if info.Name == "unhost" || info.Name == "unqueue" || info.Name == "hostsg" { // the terminal owns nothing
				assert.Regexp(t, `^\[Boss: (Closed|You have left|Hosted)`, w.east.whisper("Boss", "!"+info.Example))
				return
			}
			assert.NotEmpty(t, w.root(info.Example), info.Example)
		})
	}
}

func TestASavedGameIsHostedPrivatelyOnItsMapWithItsPlayers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := furnish(t, "")
		require.NoError(t, os.WriteFile(filepath.Join(w.dir, "torn.w3z"), []byte("x"), 0o600))
		said := w.east.whisper("Boss", "!hostsg early", "!loadsg ../Final", "!loadsg torn", "!loadsg FINAL.w3z", "!enforcesg first", "!hostsg again")
		require.Len(t, said, 6)
		for i, want := range []string{"First choose", "has no file", "Cannot read torn.w3z", "Final.w3z, on legion.w3x", "Players: Ann, Bob.", "Hosted"} {
			assert.Contains(t, said[i], want)
		}
		req := w.asked()[1]
		assert.Equal(t, []string{"legion.w3x", "Final.w3z"}, []string{req.Map, req.Save.File})
		assert.True(t, req.Private)
		assert.Len(t, req.Save.Players, 2)
	})
}

func writeSavedGame(t testing.TB, savePath, replayPath string) {
	stat := w3gs.StatString{MapPath: `Maps\Download\legion.w3x`, HostName: "bot", MapSHA1: make([]byte, 20)}
	table := w3gs.SlotTable{Playable: 2, Slots: []w3gs.Slot{{Player: 2, Status: w3gs.SlotTaken}, {Player: 3, Status: w3gs.SlotTaken, Team: 1, Color: 1}}}
	create := func(path string) *os.File {
		file, err := os.Create(path)
		require.NoError(t, err)
		t.Cleanup(func() { file.Close() })
		return file
	}
	require.NoError(t, replay.WriteSave(create(savePath), &replay.Save{Version: w3gs.DefaultVersion, MapPath: stat.MapPath, Stat: stat, Table: table}))
	writer, err := replay.NewWriter(create(replayPath), replay.Header{
		Version: w3gs.DefaultVersion, Stat: stat, Table: table, Players: []replay.Player{{ID: 2, Name: "Ann"}, {ID: 3, Name: "Bob"}},
	})
	require.NoError(t, err)
	require.NoError(t, writer.Close())
}
