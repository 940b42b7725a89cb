package realm

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bnet"
	"wisp/bnet/bncs"
	"wisp/bnet/practice"
)

func TestEachPoolAccountHoldsOneLobby(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ann := w.user("ann")
		first, second := w.advertise("One"), w.advertise("Two")
		assert.Equal(t, []string{"bot1", "bot2"}, []string{first.Account(), second.Account()})
		_, err := w.Advertise(t.Context(), advert("Three"))
		require.ErrorIs(t, err, ErrNoAccount)

		first.Close()
		w.advertise("Three")
		first.Close()
		first.SetFull(true)
		require.ErrorIs(t, first.Rename(t.Context(), "Four", false), ErrClosed)
		pass(time.Minute)
		require.ErrorIs(t, ann.find("One"), bnet.ErrNotListed)
		require.NoError(t, ann.find("Three"), "a closed listing has no hold on its account's next one")
	}, withPool(2))
}

func TestNameIsFreeTheMomentItsLobbyCloses(t *testing.T) {
	simulate(t, practice.Options{}, func(_ *testing.T, w *world) {
		first, l := w.advertise("One"), w.advertise("Two")
		first.Close()
		for range 20 {
			l.Close()
			l = w.advertise("Two")
		}
	}, withPool(2))
}

func TestAdvertNeverWaitsBehindChat(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		users := w.users(10)
		for _, u := range users {
			w.Whisper(u.name, strings.Repeat("stats ", 20))
		}
		start := time.Now()
		w.advertise("League 1")
		assert.Zero(t, time.Since(start))
		require.NoError(t, users[0].find("League 1"))
	})
}

func TestLoneAccountStaysInItsLobbyAndThenReturns(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ann, l := w.user("ann"), w.advertise("League 1")
		w.Say("back")
		w.Whisper("ann", "hello")
		pass(time.Minute)
		require.NoError(t, ann.find("League 1"))
		assert.Equal(t, 1, w.network.timesSent(testChannel+"\x00"), "no channel is joined while it hosts")
		assert.Equal(t, []string{"hello"}, ann.texts(bncs.EventWhisper))

		l.Close()
		pass(0)
		require.ErrorIs(t, ann.find("League 1"), bnet.ErrNotListed)
		assert.Equal(t, []string{"back"}, ann.texts(bncs.EventTalk))
	})
}

func TestRefusedAdvertFreesTheAccountAndReturnsIt(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ann := w.user("ann")
		w.user("rival").host("Taken")
		for name, want := range map[string]error{"TAKEN": ErrNameTaken, "": bnet.ErrBadGameName, "a\nb": bnet.ErrBadGameName, strings.Repeat("x", 32): bnet.ErrBadGameName} {
			_, err := w.Advertise(t.Context(), advert(name))
			require.ErrorIs(t, err, want)
		}
		pass(0)
		ann.say("!pub other")
		assert.Equal(t, []Message{{From: "ann", Text: "!pub other"}}, w.unread())
		require.NoError(t, ann.find("Taken"))
		w.advertise(strings.Repeat("x", 31))
	})
}

func TestAbandonedAdvertLeavesNothingListed(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := w.Advertise(ctx, advert("League 1"))
		require.ErrorIs(t, err, context.Canceled)
		pass(0)
		require.ErrorIs(t, w.user("ann").find("League 1"), bnet.ErrNotListed)
		w.advertise("League 1")
	})
}

func TestAccountIsNamedAsHostAndGivesWayToALongMapPath(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ad := advert("League 1")
		ad.Stat.MapPath = strings.Repeat("m", 68)
		_, err := w.Advertise(t.Context(), ad)
		require.ErrorContains(t, err, "give the map file a shorter name")

		ad.Stat.MapPath = strings.Repeat("m", 65)
		_, err = w.Advertise(t.Context(), ad)
		require.NoError(t, err)
		game, err := w.user("ann").FindGame(t.Context(), ad.Name)
		require.NoError(t, err)
		info, err := bncs.ParseGameInfo(game.Info)
		require.NoError(t, err)
		ad.Stat.HostName = "bo"
		assert.Equal(t, bncs.GameInfo{FreeSlots: 11, HostCounter: 7, Stat: ad.Stat}, info)
	})
}

func TestFullLobbyIsHiddenUntilASlotOpens(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ann, l := w.user("ann"), w.advertise("League 1")
		l.SetFull(true)
		pass(time.Minute)
		require.ErrorIs(t, ann.find("League 1"), bnet.ErrGameFull)
		l.SetFull(false)
		pass(0)
		require.NoError(t, ann.find("League 1"))
		assert.NotContains(t, w.log.String(), "listed again")
	})
}

func TestRename(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ann, l := w.user("ann"), w.advertise("Old")
		ann.host("Taken")
		require.ErrorIs(t, l.Rename(t.Context(), "Taken", false), ErrNameTaken)
		require.ErrorIs(t, l.Rename(t.Context(), strings.Repeat("x", 32), false), bnet.ErrBadGameName)
		require.NoError(t, ann.find("Old"))

		require.NoError(t, l.Rename(t.Context(), "New", false))
		require.NoError(t, l.Rename(t.Context(), "New", true))
		pass(time.Minute)
		require.ErrorIs(t, ann.find("Old"), bnet.ErrNotListed)
		require.NoError(t, ann.find("New"))
		games, err := ann.Games(t.Context())
		require.NoError(t, err)
		assert.Len(t, games, 1, "only ann's game is public")
	})
}

func TestLobbyThatAPlayerUnlistsComesBack(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ann := w.user("ann")
		w.advertise("League 1")
		ann.join("League 1")
		require.NoError(t, ann.Unlist(t.Context()))
		pass(confirmEvery)
		require.NoError(t, ann.find("League 1"))
	})
}

func TestStatusShowsWhetherAnyoneHasReachedALobby(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		l := w.advertise("League 1")
		status := w.Status()[0]
		assert.Equal(t, "127.0.0.1:6113", status.Addr.String())
		assert.Equal(t, AccountStatus{Name: "bot", Online: true, Lobby: "League 1", Listed: true, Addr: status.Addr}, status)
		claim(l, "ann")
		assert.Equal(t, 1, w.Status()[0].Joins)
	})
}
