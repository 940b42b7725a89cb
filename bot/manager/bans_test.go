package manager_test

import (
	"net/netip"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/bot/manager"
	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/store"
)

func TestABanHoldsInAnyCaseOnItsOwnRealmUntilItEnds(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		assert.Equal(t, []string{"Boss: Ban #1 keeps Bob out for another 3d. Reason: map hack"}, w.east.whisper("Boss", "!ban Bob 3D map hack"))
		assert.Equal(t, "Ban #1, until 2000-01-04 00:00 UTC. Reason: map hack", w.lookup(east("BOB"), "192.0.2.1", "").Ban.Phrase().String())
		assert.Empty(t, w.lookup(stats.Identity{Realm: "west", Name: "Bob"}, "192.0.2.1", "").Ban)
		time.Sleep(30 * time.Hour)
		assert.Equal(t, []string{"Ann: Ban #1 keeps bob out for another 1d 18h. Reason: map hack"}, w.east.whisper("Ann", "!checkban bob"))
		time.Sleep(42 * time.Hour)
		assert.Empty(t, w.lookup(east("Bob"), "192.0.2.1", "").Ban)
		assert.Equal(t, []string{"#1 Bob@east, 2000-01-01 by Boss, for 3d: map hack"}, w.root("bans bob"))
	})
}

func TestBanTerms(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t).start(manager.Settings{Options: manager.Options{
			BanReasons: map[string]manager.Preset{"Leave": {Reason: "Left a game", Length: league.Span(48 * time.Hour)}},
		}})
		for line, want := range map[string]string{
			"a": "for good. Reason: -", "b leave": "another 2d. Reason: Left a game", "c 90m LEAVE twice": "another 1h 30m. Reason: Left a game twice",
			"d forever leave": "for good. Reason: Left a game", "e 3rd time": "for good. Reason: 3rd time",
		} {
			assert.Contains(t, w.root("ban " + line)[0], want)
		}
		for _, line := range []string{"f 3 days", "f 3days", "f 0d", "f 1.5h", "f -1d", "f 1d12h", "192.0.2.300", "192.0.2.*", "0.0.0.0/0", "boss"} {
			_, err := w.Command(t.Context(), "ban "+line)
			assert.ErrorAs(t, err, new(command.Refusal), line)
		}
		assert.Contains(t, w.root("countbans")[0], "bans: 5.")
	})
}

func TestANewBanOnARangeReachesOpenLobbiesAndCanBeLifted(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.east.whisper("Ann", "!pub a")
		w.lookup(east("Ann"), "198.51.100.1", "")
		w.lookup(east("Bob"), "192.0.2.7", "")
		w.advance("a", link.Lobby, east("Ann"), east("Bob"))
		time.Sleep(time.Minute)
		w.root("ban 192.0.2.0/24 proxy")
		orders := w.ordered()
		require.Len(t, orders, 1)
		assert.Equal(t, "Bob", orders[0].Update.Joiner.Name)
		assert.Equal(t, "Ban #1, for good. Reason: proxy", orders[0].Update.Profile.Ban.Phrase().String())
		assert.Equal(t, []string{"Ann: Only admins may look up an address."}, w.east.whisper("Ann", "!checkban 192.0.2.7"))
		assert.NotEmpty(t, w.lookup(east("Boss"), "192.0.2.8", "").Ban, "an admin's name may be borrowed")
		w.root("unban 192.0.2.0/24")
		assert.Empty(t, w.lookup(east("Bob"), "192.0.2.7", "").Ban)
	})
}

func TestABanFromAGameNeverHitsABorrowedNameOrALocalNetwork(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.east.whisper("Ann", "!pub a")
		players := []stats.Player{
			{Identity: east("Real"), Verified: true, Address: netip.MustParseAddr("192.0.2.1")},
			{Identity: east("Borrowed"), Address: netip.MustParseAddr("192.0.2.2")},
			{Identity: east("Local"), Verified: true, Address: netip.MustParseAddr("10.0.0.1")},
		}
		boss := command.Caller{Identity: east("Boss"), Place: command.Whisper, Role: command.Root, Verified: true}
		for i, want := range []string{"Real@east 192.0.2.1/32", "192.0.2.2/32", "Local@east"} {
			_, err := w.Ask(t.Context(), link.Question{Game: "a", Caller: boss, Line: "!ban " + players[i].Name + " 1d", Players: players})
			require.NoError(t, err)
			ban, err := w.db.Ban(t.Context(), int64(i+1))
			require.NoError(t, err)
			assert.Equal(t, []string{want, "a"}, []string{ban.String(), ban.GameName})
		}
	})
}

func TestRightsArePerRealmAndTheSameForEveryCaller(t *testing.T) {
	leagueStory(t, func(t *testing.T, w *world) {
		w.east.whisper("Boss", "!addadmin Ann", "!ban wes@west", "!newseason ladder")
		assert.Equal(t, command.Admin, w.Role(east("ANN")))
		assert.Equal(t, command.Everyone, w.Role(stats.Identity{Realm: "west", Name: "Ann"}))
		assert.Equal(t, command.Everyone, w.Role(east(store.Terminal.Name)))
		assert.Equal(t, []string{
			"Ann: You are no admin on realm west.", "Ann: You are no admin on realm west.", "Ann: You are no admin on realm west.",
			"Ann: Only root admins may do that.", "Ann: You cannot ban boss, whose rights are no lower than yours.",
		}, w.east.whisper("Ann", "!ban bob@west", "!liftban 1", "!undo 2", "!undo 3", "!ban boss"))

		_, _, banErr := w.Ban(t.Context(), east("Eve"), store.BanOrder{Target: store.Target{Player: east("Bob")}})
		_, voidErr := w.Void(t.Context(), east("Eve"), 1, "")
		_, hostErr := w.Host(t.Context(), east("Eve"), manager.Wish{Name: "x", Owner: east("Bob")})
		for _, err := range []error{banErr, voidErr, hostErr} {
			assert.Equal(t, command.Refuse("Only admins may do that."), err)
		}
	})
}

func TestAnUnprovedNameGivesNoRights(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		replies, err := w.Ask(t.Context(), link.Question{Caller: command.Caller{Identity: east("Boss"), Place: command.Lobby, Role: command.Root}, Line: "!say /ban ann"})
		require.NoError(t, err)
		assert.Equal(t, []string{"Prove your name first. Type !sc to see how."}, replies)
		assert.Empty(t, w.east.hear())
	})
}

func TestReservedSlotsAndTheBlockList(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, s := newWorld(t), withLeague()
		s.Options.Blocklist = filepath.Join(w.dir, "blocked.txt")
		require.NoError(t, os.WriteFile(s.Options.Blocklist, []byte("203.0.113.0/24\n"), 0o600))
		w.start(s)
		for name, want := range map[string]bool{"Boss": true, "Pal": true, "Ann": false} {
			assert.Equal(t, want, w.lookup(east(name), "192.0.2.1", "").Reserved, name)
		}
		assert.Equal(t, "The address is on the block list.", w.lookup(east("Ann"), "203.0.113.9", "").Ban.Phrase().String())
	})
}

func TestAdminsActionsAreLogged(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.east.whisper("Ann", "!pub a")
		assert.Equal(t, []string{"realm: /kick ann [Boss] spam", "Boss: Done."}, w.east.whisper("Boss", "!kick ann spam"))
		require.NoError(t, w.Did(t.Context(), link.Question{Game: "a", Caller: command.Caller{Identity: east("Boss")}, Line: "!mute ann"}))
		w.east.whisper("Boss", "!end 9", "!end 1")
		assert.Equal(t, []link.Order{{End: true}}, w.ordered())
		assert.Equal(t, []string{"#3 2000-01-01 Boss: end 1", "#2 2000-01-01 Boss: mute a ann", "#1 2000-01-01 Boss: kick ann spam"}, w.root("audit"))
	})
}

func TestExitWaitsForGamesUnlessForced(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.east.whisper("Ann", "!pub a")
		for _, step := range [][2]string{{"!exit", ""}, {"!quit nice", "drain"}, {"!exit FORCE", "now"}} {
			w.east.whisper("Boss", step[0])
			w.set(func() { assert.Equal(t, step[1], w.stopped) })
		}
	})
}

func TestAnAdminsAutomaticBanDoesNotHideRootsShorterOne(t *testing.T) {
	leagueStory(t, func(t *testing.T, w *world) {
		w.root("addadmin Bob")
		g := dotaGame("1", tenPlayers, 0)
		g.Players[1].LeftAt = 20 * time.Minute
		w.play(g)
		w.root("ban Bob 12h admins stay too")
		assert.Contains(t, w.lookup(east("Bob"), "192.0.2.1", "").Ban.Phrase().String(), "admins stay too")
		time.Sleep(13 * time.Hour)
		assert.Empty(t, w.lookup(east("Bob"), "192.0.2.1", "").Ban)
	})
}

func TestAnAdminLiftsNeitherTheirOwnBanNorAnotherRealmsByItsAddress(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		for address, who := range map[string]stats.Identity{"192.0.2.1": east("Ann"), "192.0.2.2": {Realm: "west", Name: "Wes"}} {
			_, _, err := w.Ban(t.Context(), store.Terminal, store.BanOrder{Target: store.Target{Player: who, Range: store.Only(netip.MustParseAddr(address))}})
			require.NoError(t, err)
		}
		w.root("addadmin Ann")
		w.root("ban Ann 1d") // ban 3, entry 4
		for _, line := range []string{"!unban ann", "!unban 192.0.2.1", "!liftban 3", "!undo 4"} {
			assert.Equal(t, []string{"Ann: Only root admins may do that."}, w.east.whisper("Ann", line), line)
		}
		assert.Equal(t, []string{"Ann: You are no admin on realm west."}, w.east.whisper("Ann", "!unban 192.0.2.2"))
		w.root("unban ann")
		assert.Empty(t, w.lookup(east("Ann"), "192.0.2.1", "").Ban)
	})
}

func TestAMisspeltRealmBansAndPromotesNobody(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		for _, line := range []string{"!ban wes@wset", "!addadmin wes@wset"} {
			assert.Equal(t, []string{"Boss: There is no realm wset."}, w.east.whisper("Boss", line))
		}
		assert.Equal(t, []string{"There are none."}, w.root("audit"))
		assert.Contains(t, w.root("ban a@b@west")[0], "keeps a@b out")
	})
}

func TestABanOnAMistypedRealmIsRefused(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		ban := func(realm string) error {
			_, _, err := w.Ban(t.Context(), store.Terminal, store.BanOrder{Target: store.Target{Player: stats.Identity{Realm: realm, Name: "Bob"}}})
			return err
		}
		_, err := w.db.SaveGame(t.Context(), &stats.Game{
			Key: "old", StartedAt: time.Now(), Players: []stats.Player{{Identity: stats.Identity{Realm: "imported", Name: "Bob"}, PID: 1, Verified: true}},
		})
		require.NoError(t, err)
		assert.EqualError(t, ban("eats"), "There is no realm eats.")
		for _, realm := range []string{"EAST", stats.LAN, "imported"} {
			assert.NoError(t, ban(realm), realm)
		}
	})
}
