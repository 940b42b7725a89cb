package manager_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/link"
	"wisp/bot/manager"
	"wisp/w3gs"
)

func autohosting(names ...string) manager.Settings {
	cfg := manager.Settings{DefaultMap: "legion"}
	for _, name := range names {
		cfg.Autohost = append(cfg.Autohost, manager.Autohost{Map: "6.59", Name: name, StartAt: 10, GameVersion: w3gs.DefaultVersion})
	}
	return cfg
}

// refusing refuses autohosted lobbies only.
func refusing(err error) func(link.Request) error {
	return func(req link.Request) error {
		if req.StartAt == 0 {
			return nil
		}
		return err
	}
}

func TestAutohostOpensTheNextLobbyTheMomentTheLastStartsOrCloses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t).start(autohosting("A"))
		assert.Equal(t, []link.Request{{Name: "A #1", Map: "dota-6.59d.w3x", Version: w3gs.DefaultVersion, StartAt: 10}}, w.asked())
		w.advance("A #1", link.Lobby)
		assert.Len(t, w.asked(), 1)
		w.advance("A #1", link.Loading)
		assert.Len(t, w.asked(), 2)
		w.advance("A #1", link.Over)
		w.advance("A #2", link.Over)
		assert.Equal(t, []string{"A #1", "A #2", "A #3"}, w.askedNames())
	})
}

func TestAutohostEntriesAreIndependent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t).start(autohosting("A", "B"))
		w.advance("B #1", link.Loading)
		assert.ElementsMatch(t, []string{"A #1", "B #1", "B #2"}, w.askedNames())
	})
}

func TestAutohostNamesKeepWithinTheLimitAndWholeCharacters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.passing = []link.Phase{link.Loading} // each starts before Open has returned
		w.refuse = func(link.Request) error {
			if len(w.requests) == 100 {
				w.passing = nil
			}
			return nil
		}
		names := w.start(autohosting(strings.Repeat("ж", 14))).askedNames()
		require.Len(t, names, 100)
		assert.Equal(t, strings.Repeat("ж", 14)+" #9", names[8])
		assert.Equal(t, strings.Repeat("ж", 13)+" #10", names[9])
		assert.Equal(t, strings.Repeat("ж", 13)+" #100", names[99])
	})
}

func TestAutohostSkipsTakenNamesWithoutFlooding(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.refuse = refusing(link.ErrNameTaken)
		assert.Equal(t, []string{"A #1", "A #2", "A #3", "A #4", "A #5", "A #6"}, w.start(autohosting("A")).askedNames())
		time.Sleep(10 * time.Second)
		assert.Len(t, w.asked(), 16)
	})
}

func TestAutohostDoesNotSpinOnLobbiesThatDieAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.passing = []link.Phase{link.Over}
		assert.Len(t, w.start(autohosting("A")).asked(), 6)
	})
}

func TestAutohostBacksOffAndRetriesAtOnceWhenARealmIsBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.refuse = refusing(link.ErrOffline)
		w.start(autohosting("A"))
		time.Sleep(70 * time.Second)
		require.Len(t, w.asked(), 7, "at 0, 1, 3, 7, 15, 31 and 63 s")

		w.set(func() { w.refuse, w.west.online = nil, true })
		time.Sleep(100 * time.Millisecond)
		assert.Equal(t, []string{"A #1"}, w.askedNames()[7:])
	})
}

func TestAutohostRetriesAtOnceWhenThereIsRoom(t *testing.T) {
	for _, phase := range []link.Phase{link.Loading, link.Over} {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t)
			w.refuse = refusing(link.ErrFull)
			w.start(autohosting("A")).east.whisper("Ann", "!pub hers")
			w.Changed(link.Status{Key: "never listed", Phase: link.Over})
			require.Equal(t, []string{"A #1", "hers"}, w.askedNames())
			w.advance("hers", phase)
			assert.Equal(t, []string{"A #1", "hers", "A #1"}, w.askedNames())
		})
	}
}

func TestAMapThatDoesNotResolveStopsStartUp(t *testing.T) {
	for query, want := range map[string]string{"tetris": `no map matches "tetris"`, "dota": "several maps match", "broken": "it has no script"} {
		cfg := autohosting("A")
		cfg.Autohost[0].Map = query
		assert.Regexp(t, `^autohost "A": .*`+want, newWorld(t).build(cfg))
		assert.Regexp(t, `^maps.default: .*`+want, newWorld(t).build(manager.Settings{DefaultMap: query}))
	}
}

func TestAutohostRotatesItsMapsAndKeepsToItsLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := withLeague()
		s.Autohost = []manager.Autohost{{Maps: []string{"6.83", "legion"}, Name: "A", StartAt: 10, MaxGames: 2, GameVersion: w3gs.DefaultVersion}}
		w := newWorld(t).start(s)
		for _, name := range []string{"A #1", "A #2"} {
			w.advance(name, link.Playing)
			synctest.Wait()
		}
		require.Len(t, w.asked(), 2)
		w.advance("A #1", link.Over)
		asked := w.asked()
		require.Len(t, asked, 3)
		assert.Equal(t, []string{"dota-6.83d.w3x", "legion.w3x", "dota-6.83d.w3x"}, []string{asked[0].Map, asked[1].Map, asked[2].Map})
		assert.NotNil(t, asked[0].League)
		assert.Nil(t, asked[1].League)
	})
}

func TestAutohostByCommand(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		assert.Contains(t, w.east.whisper("Boss", "!autohost many 10 A")[0], "as in !autohost 5 10 DotA")
		w.east.whisper("Boss", "!map legion", "!autohost 5 8 TD")
		assert.Equal(t, []link.Request{{Name: "TD #1", Map: "legion.w3x", Version: w3gs.DefaultVersion, StartAt: 8}}, w.asked())
		w.east.whisper("Boss", "!autohost off")
		assert.Empty(t, w.Games(), "its empty lobby is closed")
		assert.Len(t, w.asked(), 1)
	})
}

func TestAReloadIsWholeOrNothingAndSparesUnchangedEntries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t).start(autohosting("A", "B"))
		bad := autohosting("C")
		bad.Options = manager.Options{OnlyAdminsHost: true, Blocklist: "absent.txt"}
		require.ErrorContains(t, w.Reconfigure(t.Context(), w.settings(bad)), "manager.blocklist")
		assert.Equal(t, []string{`Ann: Hosted "hers". Join it now.`}, w.east.whisper("Ann", "!pub hers"))

		require.NoError(t, w.Reconfigure(t.Context(), w.settings(autohosting("A", "C"))))
		assert.ElementsMatch(t, []string{"A #1", "B #1", "hers", "C #1"}, w.askedNames())
		assert.Len(t, w.Games(), 3)
	})
}
