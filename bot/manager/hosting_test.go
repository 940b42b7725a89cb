package manager_test

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/link"
	"wisp/bot/manager"
	"wisp/stats"
	"wisp/w3gs"
)

func TestMapThenPubAtOnceHostsThatMap(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		assert.Equal(t, []string{"Ann: Map: dota-6.59d.w3x.", `Ann: Hosted "apem  pros". Join it now.`},
			w.east.whisper("Ann", "!map 6.59", "!PUB apem  pros"))
		assert.Equal(t, []link.Request{{
			Name: "apem  pros", Map: "dota-6.59d.w3x", Version: w3gs.DefaultVersion, Owner: stats.Identity{Realm: "east", Name: "Ann"},
		}}, w.asked())
	})
}

func TestEachIdentityHasItsOwnMapAndItsRealmsVersion(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.east.whisper("Ann", ".load legion")
		assert.Equal(t, []string{"ANN: Your map is legion.w3x."}, w.east.whisper("ANN", "!map"))
		assert.Equal(t, []string{"Bob: Your map is dota-6.83d.w3x."}, w.east.whisper("Bob", "!map"))
		w.west.whisper("Ann", "!priv war")
		assert.Equal(t, []link.Request{{
			Name: "war", Map: "dota-6.83d.w3x", Version: w3gs.Version{Minor: 28}, Private: true, Owner: stats.Identity{Realm: "west", Name: "Ann"},
		}}, w.asked())
	})
}

func TestABadMapIsExplainedAndThePreviousChoiceKept(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.east.whisper("Ann", "!map legion")
		assert.Equal(t, []string{
			"Ann: Cannot host map broken.w3x: it has no script. Your map is still legion.w3x.",
			"Ann: Several maps match; give more of the name: dota-6.59d.w3x, dota-6.83d.w3x. Your map is still legion.w3x.",
			`Ann: No map matches "tetris"; check the name, or have the file put in the map folder. Your map is still legion.w3x.`,
			"Ann: Your map is legion.w3x.",
		}, w.east.whisper("Ann", "!map broken", "!map dota", "!map tetris", "!map"))
	})
}

func TestAMapThatIsGoneIsNotReplacedByALookAlike(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.east.whisper("Ann", "!map legion")
		w.set(func() { w.maps = []string{"old/legion.w3x"} })
		assert.Equal(t, []string{"Ann: Your map legion.w3x is gone. Choose another with !map."}, w.east.whisper("Ann", "!pub x"))
		assert.Empty(t, w.asked())
	})
}

func TestWithoutADefaultMap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t).start(manager.Settings{})
		w.set(func() { w.maps = slices.Repeat([]string{"twisted-meadows-1.32.w3x"}, 500) })
		assert.Equal(t, []string{"Ann: Choose a map with !map <name>: twisted-meadows-1.32.w3x, twisted-meadows-1.32.w3x and 498 more."},
			w.east.whisper("Ann", "!pub x"))
		w.set(func() { w.maps = nil })
		assert.Equal(t, []string{"Ann: The map folder is empty; ask an admin to add a map."}, w.east.whisper("Ann", "!pub x"))
		w.set(func() { w.maps = []string{"only.w3x"} })
		w.east.whisper("Ann", "!pub x")
		assert.Equal(t, "only.w3x", w.asked()[0].Map)
	})
}

func TestBadRequestsNeverReachTheHost(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		assert.Equal(t, []string{
			"Ann: The name is missing. Usage: !pub <name>",
			"Ann: That name is 32 bytes long. The limit is 31.",
			"Ann: A game's name cannot hold control characters.",
		}, w.east.whisper("Ann", "!pub", "!pub "+strings.Repeat("ж", 16), "!pub a\x1bb"))
		assert.Equal(t, []string{"Ann: !priv works only by whisper."}, w.east.talk("Ann", "!priv secret"))
		assert.Empty(t, w.asked())
	})
}

func TestTheHostsRefusalIsWhisperedToWhoeverAsked(t *testing.T) {
	for cause, want := range map[error]string{
		link.ErrNameTaken:            "Another game has that name. Choose a different one.",
		link.ErrClosing:              "The bot is shutting down, and opens no more lobbies.",
		errors.New("/srv/secret: x"): "That failed. The bot's log says why.",
	} {
		story(t, func(t *testing.T, w *world) {
			w.set(func() { w.refuse = func(link.Request) error { return fmt.Errorf("east: %w", cause) } })
			assert.Equal(t, []string{"Ann: " + want}, w.east.talk("Ann", "!pub x"))
		})
	}
}

func TestOneLobbyPerUser(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		said := w.east.whisper("Ann", "!pub one", "!pub two", "!unhost", "!pub three")
		assert.Equal(t, []string{`Ann: Your lobby "one" is still open. Close it with !unhost.`, `Ann: Closed "one".`}, said[1:3])
		w.advance("three", link.Loading)
		assert.Equal(t, "Ann: You have no open lobby.", w.east.whisper("Ann", "!unhost", "!pub four")[0])
		assert.Equal(t, []string{"one", "three", "four"}, w.askedNames())
	})
}

func TestALobbyThatEndsBeforeOpenReturnsIsNotRemembered(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.set(func() { w.passing = []link.Phase{link.Lobby, link.Over} })
		w.east.whisper("Ann", "!pub one", "!pub two")
		assert.Equal(t, []string{"one", "two"}, w.askedNames())
	})
}

func TestOnlyAdminsCloseOthersLobbies(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.east.whisper("Ann", "!pub Hers")
		assert.Equal(t, []string{"Bob: No lobby that you may close has that name."}, w.east.whisper("Bob", "!unhost hers"))
		assert.Equal(t, []string{"Boss: No lobby that you may close has that name."}, w.west.whisper("Boss", "!unhost hers"))
		assert.Equal(t, []string{`boss: Closed "Hers".`}, w.east.whisper("boss", "!unhost hers"))
	})
}

func TestHostingCanBeKeptToAdmins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t).start(manager.Settings{DefaultMap: "legion", Options: manager.Options{OnlyAdminsHost: true}})
		assert.Equal(t, []string{"Ann: Only admins may host on this bot."}, w.east.whisper("Ann", "!pub hers"))
		w.east.whisper("Boss", "!pub his")
		assert.Equal(t, []string{"his"}, w.askedNames())
	})
}

func TestJoinsAndPubDoNotWaitForALockedDatabase(t *testing.T) {
	w := newWorld(t)
	require.NoError(t, w.build(withLeague()))
	w.root("ban troll")
	other, err := sql.Open("sqlite3", filepath.Join(w.dir, "wisp.db")+"?_txlock=exclusive")
	require.NoError(t, err)
	defer other.Close()
	lock, err := other.Begin()
	require.NoError(t, err)
	banned := make(chan error)
	go func() {
		_, err := w.Command(t.Context(), "ban late")
		banned <- err
	}()

	assert.NotEmpty(t, w.lookup(east("troll"), "192.0.2.1", "ladder").Ban)
	hosted, err := w.Host(t.Context(), east("Ann"), manager.Wish{Name: "now"})
	require.NoError(t, err)
	assert.Equal(t, "now", hosted.Lobby.Name)
	require.NoError(t, lock.Rollback())
	require.NoError(t, <-banned, "the writer waited, and was not lost")
}

func TestAFloodIsRefusedOnceAndHurtsNobodyElse(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		said := w.east.whisper("Ann", slices.Repeat([]string{"!map"}, 100)...)
		assert.Len(t, said, 11)
		assert.Contains(t, said, "Ann: Too many commands. Wait a few seconds.")
		assert.Len(t, w.east.whisper("Bob", "!map"), 1)
		time.Sleep(2 * time.Second)
		assert.Equal(t, []string{"Ann: Your map is dota-6.83d.w3x."}, w.east.whisper("Ann", "!map"))
	})
}

func TestMapChoicesTakeBoundedMemory(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.east.whisper("Ann", "!map legion")
		w.east.whisper("Bob", "!map legion")
		for i := range 10_000 {
			w.east.whisper(fmt.Sprint("user", i), "!unhost")
			if i == 5000 {
				w.east.whisper("Bob", "!help")
			}
		}
		require.Equal(t, []string{"Bob: Your map is legion.w3x."}, w.east.whisper("Bob", "!map"))
		require.Equal(t, []string{"Ann: Your map is dota-6.83d.w3x."}, w.east.whisper("Ann", "!map"))
	})
}

func TestAPanicEndsOneCommandOnly(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.set(func() { w.refuse = func(link.Request) error { panic("bug") } })
		assert.Equal(t, []string{"Ann: That failed. The bot's log says why.", "Ann: Map: legion.w3x."}, w.east.whisper("Ann", "!pub x", "!map legion"))
	})
}
