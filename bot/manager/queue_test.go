package manager_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/link"
	"wisp/bot/manager"
	"wisp/bot/realm"
	"wisp/stats"
)

// queueStory has one hosting account on the east realm, which Ann's lobby "a" holds.
func queueStory(t *testing.T, test func(t *testing.T, w *world)) {
	leagueStory(t, func(t *testing.T, w *world) {
		w.set(func() { w.accounts = 1 })
		w.east.whisper("Ann", "!pub a")
		test(t, w)
	})
}

func TestTheQueueGoesByLevelThenAgeAndAskingAgainKeepsThePlace(t *testing.T) {
	queueStory(t, func(t *testing.T, w *world) {
		assert.Equal(t, []string{"Bob: You are number 1 in the queue. Stay in the channel."}, w.east.whisper("Bob", "!pub b"))
		w.east.whisper("Cat", "!priv secret")
		assert.Contains(t, w.east.whisper("Boss", "!pub boss")[0], "number 1")
		assert.Contains(t, w.east.whisper("BOB", ".pub b2")[0], "number 2")
		assert.Equal(t, []string{"Bob: You are number 2 of 3: Boss, BOB, Cat", "Bob: Place 3: Cat, for 0m, with (private) on dota-6.83d.w3x."},
			w.east.whisper("Bob", "!q", "!queue 3"))
		w.advance("a", link.Loading)
		assert.Equal(t, []string{`Boss: Hosted "boss", rated. Join it now.`}, w.east.hear())
		w.advance("boss", link.Over)
		assert.Equal(t, []string{`BOB: Hosted "b2". Join it now.`}, w.east.hear())
	})
}

func TestARequestThatCannotBeServedBlocksNobody(t *testing.T) {
	queueStory(t, func(t *testing.T, w *world) {
		w.set(func() {
			w.refuse = func(req link.Request) error {
				return map[string]error{"w": link.ErrOffline, "taken": link.ErrNameTaken}[req.Name]
			}
		})
		w.west.whisper("Wes", ".pub w")
		w.east.whisper("Bob", "!pub rated")
		w.east.whisper("Cat", ".pub taken")
		w.east.whisper("Dan", ".pub banned")
		w.east.whisper("Eve", ".pub e")
		w.root("disableladder")
		w.root("ban dan 1h")
		synctest.Wait()
		w.advance("a", link.Over)
		assert.Equal(t, []string{
			"Cat: Your turn came, but no lobby opened. Another game has that name. Choose a different one.",
			"Dan: Your turn came, but no lobby opened. Ban #1 keeps Dan out for another 1h. Reason: -",
			`Eve: Hosted "e". Join it now.`,
		}, w.east.hear())
		assert.Len(t, w.Queue(), 2)
		w.set(func() { w.refuse = nil })
		time.Sleep(time.Second)
		assert.Contains(t, w.west.hear(), `Wes: Hosted "w". Join it now.`)
	})
}

func TestAnOwnersRealmFindsItsQueueInAnyCase(t *testing.T) {
	queueStory(t, func(t *testing.T, w *world) {
		hosted, err := w.Host(t.Context(), east("Boss"), manager.Wish{Name: "b", Owner: stats.Identity{Realm: "EAST", Name: "Bob"}})
		require.NoError(t, err)
		assert.Equal(t, 1, hosted.Place)
	})
}

func TestWaysOutOfTheQueue(t *testing.T) {
	queueStory(t, func(t *testing.T, w *world) {
		for _, name := range []string{"Bob", "Cat", "Dan", "Eve"} {
			w.east.whisper(name, "!pub "+name)
		}
		assert.Equal(t, []string{"Bob: Only admins may do that.", "Bob: You have left the queue."}, w.east.whisper("Bob", "!unqueue cat", "!unqueue"))
		assert.Equal(t, []string{"Cat: You left the channel, and so the queue."}, w.east.hear(realm.Message{From: "Cat", Left: true}))
		assert.Contains(t, w.east.whisper("Boss", "!unqueue Dan"), "Dan: An admin took you out of the queue.")
		assert.Contains(t, w.east.whisper("Boss", "!disable back at nine"), "Eve: Hosting is off: back at nine")
		assert.Equal(t, []string{"Bob: Hosting is off: back at nine"}, w.east.whisper("Bob", "!pub b"))
		w.east.whisper("Boss", "!enable")
		w.east.whisper("Bob", "!pub b")
		time.Sleep(61 * time.Minute)
		assert.Equal(t, []string{"Bob: No lobby came free within an hour, so you have left the queue."}, w.east.hear())
		assert.Equal(t, []string{"a"}, w.askedNames())
	})
}

func TestWaitingPlayersGoBeforeAutohost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.accounts = 1
		w.start(autohosting("A")).east.whisper("Ann", "!pub a")
		w.advance("A #1", link.Loading)
		assert.Equal(t, []string{"A #1", "a"}, w.askedNames())
	})
}

func TestRootsLimitsMakeRequestsWait(t *testing.T) {
	for stop, resume := range map[string]string{"maxgames 1": "maxgames 0", "ds": "es"} {
		story(t, func(t *testing.T, w *world) {
			w.east.whisper("Ann", "!pub a")
			w.root(stop)
			require.Contains(t, w.east.whisper("Bob", "!pub b")[0], "number 1")
			w.root(resume)
			assert.Equal(t, []string{`Bob: Hosted "b". Join it now.`}, w.east.hear())
		})
	}
}

func TestListsKeepTheirNumbersAndHidePrivateNames(t *testing.T) {
	leagueStory(t, func(t *testing.T, w *world) {
		w.east.whisper("Ann", "!pub a")
		w.east.whisper("Bob", "!priv secret")
		w.advance("a", link.Playing, east("Ann"), east("Cat"))
		w.advance("secret", link.Lobby, east("Bob"))
		time.Sleep(12 * time.Minute)
		w.advance("a", link.Playing, east("Ann"))
		assert.Equal(t, []string{
			"Eve: Lobbies 1, games 1 (rated 1), queue 0.", "Eve: #2 (private): Bob", `Eve: Game #1 "a": dota-6.83d.w3x, owner Ann, players 1, 12m.`,
			"Eve: Player bob is in lobby #2 (private).", "Eve: Player cat left game #1 at 12m.", "Eve: Player Idler is in the channel.",
		}, w.east.whisper("Eve", "!games", "!lobbies", "!gamesinfo", "!where bob", "!where cat", "!where Idler"))
		w.advance("a", link.Over)
		assert.Equal(t, []string{`Boss: #2 "secret": Bob`, "Boss: There is no lobby or game 1. See !lobbies and !gamesinfo."}, w.east.whisper("Boss", "!names 2", "!game 1"))
	})
}

func TestHandOverIsTakenFromTheServerAlone(t *testing.T) {
	leagueStory(t, func(t *testing.T, w *world) {
		server := func(text string) []string {
			return w.east.hear(realm.Message{From: "PvPGN Realm", Text: text, Whisper: true, Server: true})
		}
		assert.Empty(t, w.east.whisper("Eve", "/pvpgn host Ann 5x5 ap forged"))
		assert.Equal(t, []string{`Ann: Hosted "my game", rated. Join it now.`, "realm: /ghost chost ok Ann my game"}, server("/pvpgn host Ann 5x5 AP my game"))
		w.set(func() { w.maps = append(w.maps, "Green TD.w3x") })
		server("/pvpgn chost Bob Green TD.w3x td now")
		assert.Contains(t, server("/pvpgn host Cat zz 5x5 bad mode")[0], "mode")
		assert.Equal(t, []string{`Ann: Closed "my game".`}, server("/pvpgn unhost Ann"))
		assert.Equal(t, []string{"Bob: Type !start in your lobby instead."}, server("/pvpgn /start Bob"))
		assert.Empty(t, server("!exit force"))
		asked := w.asked()
		require.Len(t, asked, 2)
		assert.Equal(t, "ap", asked[0].Mode)
		assert.Equal(t, []string{"td now", "Green TD.w3x", "Bob"}, []string{asked[1].Name, asked[1].Map, asked[1].Owner.Name})
	})
}
