package realm

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bnet/bncs"
	"wisp/bnet/practice"
)

func TestUrgentWhisperGoesBeforeQueuedStatistics(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		users := w.users(12)
		for _, u := range users {
			w.Whisper(u.name, strings.Repeat("x", 100))
			w.Whisper(u.name, strings.Repeat("y", 100))
		}
		pass(30 * time.Second)
		last := users[len(users)-1]
		require.Empty(t, last.texts(bncs.EventWhisper))
		w.WhisperFirst(last.name, "Hosted.")
		pass(6 * time.Second)
		require.NotEmpty(t, last.texts(bncs.EventWhisper))
		assert.Equal(t, "Hosted.", last.texts(bncs.EventWhisper)[0])
	})
}

func TestTheChannelIsFollowedThroughAMove(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ann, _ := w.user("Ann"), w.user("bob")
		require.NoError(t, ann.JoinChannel(t.Context(), "Elsewhere"))
		assert.Equal(t, []Message{{From: "Ann", Left: true}}, w.allUnread())
		assert.True(t, w.InChannel("BOB"))
		assert.False(t, w.InChannel("ann"))

		require.NoError(t, w.Move("Elsewhere"))
		pass(time.Second)
		assert.Equal(t, "Elsewhere1", fmt.Sprint(w.Channel()))
		assert.True(t, w.InChannel("ann"))
		assert.ErrorIs(t, w.Move(strings.Repeat("x", 100)), ErrTooLong)
	}, withPool(2))
}

func TestFriendsAreKnownAfterARefreshAndAfterALogon(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		w.user("Ann")
		w.user("bob")
		answer, err := w.Command(t.Context(), "/f add ann")
		require.NoError(t, err)
		assert.NotEmpty(t, answer)
		friends, _, err := w.RefreshFriends(t.Context())
		require.NoError(t, err)
		assert.Equal(t, 1, friends)
		assert.True(t, w.IsFriend("ANN"))

		_, err = w.Command(t.Context(), "/f add bob")
		require.NoError(t, err)
		assert.False(t, w.IsFriend("bob"))
		w.network.setDown(true)
		pass(time.Second)
		_, err = w.Command(t.Context(), "/time")
		require.ErrorIs(t, err, ErrOffline)
		w.network.setDown(false)
		pass(time.Minute)
		assert.True(t, w.IsFriend("bob"))
	})
}

func TestOnlyTheRealmItselfSpeaksAsTheServer(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		const text = "/pvpgn chost ann a.w3x game"
		w.user("bob").say("/w bot " + text)
		assert.Equal(t, []Message{{From: "bob", Text: text, Whisper: true}}, w.unread())
		w.hear(w.chatAccount(), bncs.ChatEvent{Kind: bncs.EventTalk, User: "PvPGN Realm", Text: text})
		w.hear(w.chatAccount(), bncs.ChatEvent{Kind: bncs.EventWhisper, User: "PvPGN Realm", Text: text})
		assert.Equal(t, []Message{{From: "PvPGN Realm", Text: text, Whisper: true, Server: true}}, w.unread())
	})
}
