package manager_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/bot/manager"
	"wisp/stats"
)

var (
	firstGame = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	lastGame  = firstGame.AddDate(0, 1, 0)
	meanLoad  = 7300 * time.Millisecond
)

// inLobby types a line as Ann of the east realm, in the lobby called "game".
func (w *world) inLobby(line string) []string {
	caller := command.Caller{Identity: stats.Identity{Realm: "east", Name: "Ann"}, Place: command.Lobby, Role: command.Owner}
	replies, err := w.Ask(w.t.Context(), link.Question{Game: "game", Caller: caller, Line: line})
	require.NoError(w.t, err)
	return replies
}

func TestStatsAreAnsweredWhereTheyWereAskedFor(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		assert.Equal(t, []string{"Ann: [Ann@east] 1 game since 2026-03-01, last 2026-04-01, stay 93%, load 7.3s"}, w.east.whisper("Ann", "!stats"))
		assert.Equal(t, []string{"channel: [Bob@west] 4 games, W/L 2/1, K/D/A 7.5/2.5/5.2, creeps 100/10/2"}, w.west.talk("Ann", "!sd Bob"))
		assert.Equal(t, []string{"Ann: No games are recorded for nobody.", "Ann: No DotA games are recorded for nobody."},
			w.east.talk("Ann", "!stats nobody", "!statsdota nobody"))
	})
}

func TestPlayersTextNeverStartsAReply(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		said := w.east.talk("Ann", "!stats /ban", "!stats /ban x", "!map /ban x", "!pub /ban x", "!help /ban")
		require.Len(t, said, 5)
		for _, line := range said {
			assert.NotRegexp(t, `^\w+: /`, line)
		}
	})
}

func TestStatsInALobbyTryThosePresentFirst(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.east.whisper("Ann", "!pub game")
		w.advance("game", link.Lobby, stats.Identity{Realm: "west", Name: "Bobby"}, stats.Identity{Realm: stats.LAN, Name: "Bob"})
		for typed, want := range map[string]string{"bob": "[Bob@lan]", "BBY": "[Bobby@west]", "bo": "[bo@east]", "Cat": "[Cat@east]"} {
			assert.Equal(t, want, strings.Fields(w.inLobby("!sd " + typed)[0])[0])
		}
	})
}

func TestHelpAndMissesCoverBothTables(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		assert.Equal(t, []string{"Commands: !start !ping !stats !statsdota !help. More: !help <command>"}, w.inLobby("!help"))
		assert.Equal(t, []string{"!start: Start."}, w.inLobby("!help !START"))
		assert.Equal(t, []string{"No such command. Did you mean !start?"}, w.inLobby("!strat"))
		assert.Equal(t, []string{"!pub works only in the channel or by whisper."}, w.inLobby("!pub x"))
		assert.Empty(t, w.inLobby(".strat"))
		assert.Equal(t, []string{"Ann: !start works only in a lobby."}, w.east.talk("Ann", "!start"))
		assert.Equal(t, []string{"Ann: No such command. Did you mean !pub?"}, w.east.whisper("Ann", "!pbu x"))
	})
}

func TestChatForOtherBotsIsIgnoredAndCostsNothing(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		assert.Empty(t, w.east.talk("Ann", slices.Repeat([]string{"!weather", "hello", ".hmm"}, 20)...))
		assert.Equal(t, []string{"Ann: Commands: !map !pub !unhost !stats !statsdota !help. More: !help <command>"}, w.east.talk("Ann", "!help"))
	})
}

func TestAFloodInALobbyDoesNotSilenceTheAccountOfThatName(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		var replies []string
		for range 50 {
			replies = append(replies, w.inLobby("!stats")...)
		}
		assert.Equal(t, []string{"Too many commands. Wait a few seconds."}, replies[10:])
		assert.Contains(t, w.east.whisper("Ann", "!stats")[0], "1 game")
	})
}

func TestEveryExampleWorksAndItsHelpFitsOneWhisper(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		for _, info := range manager.Commands(nil) {
			said := w.east.whisper(info.Name, "!"+info.Example)
			require.Len(t, said, 1, info.Example)
			assert.NotRegexp(t, "Usage|No such|failed", said[0])
			help := w.east.whisper("fifteen_letters", "!help "+info.Name)[0]
			assert.LessOrEqual(t, len("/w "+help), 160, help)
		}
	})
}

func TestRootAdminsHaveRightsOnTheirOwnRealmOnly(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		for who, want := range map[stats.Identity]command.Role{
			{Realm: "east", Name: "BOSS"}:    command.Root,
			{Realm: "east", Name: "Ann"}:     command.Everyone,
			{Realm: "west", Name: "Boss"}:    command.Everyone,
			{Realm: stats.LAN, Name: "Boss"}: command.Everyone,
		} {
			profile, err := w.Lookup(t.Context(), link.Joiner{Identity: who})
			require.NoError(t, err)
			assert.Equal(t, want, profile.Role, who)
		}
	})
}

func TestReportSucceedsOnlyOnceTheResultIsStored(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		result, full := link.Result{Game: stats.Game{Key: "k"}}, errors.New("disk full")
		w.set(func() { w.dbErr = full })
		require.ErrorIs(t, w.Report(t.Context(), result), full)
		w.set(func() { w.dbErr = nil })
		require.NoError(t, w.Report(t.Context(), result))
		assert.Equal(t, []string{"k"}, w.saved)
	})
}
