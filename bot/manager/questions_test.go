package manager_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats"
)

// inLobby types a line as Ann of the east realm, in the lobby called "game".
func (w *world) inLobby(line string, present ...stats.Player) []string {
	caller := command.Caller{Identity: stats.Identity{Realm: "east", Name: "Ann"}, Place: command.Lobby, Role: command.Owner}
	replies, err := w.Ask(w.t.Context(), link.Question{Game: "game", Caller: caller, Line: line, Players: present})
	require.NoError(w.t, err)
	return replies
}

func TestStatsAreAnsweredWhereTheyWereAskedFor(t *testing.T) {
	leagueStory(t, func(t *testing.T, w *world) {
		w.play(dotaGame("1", tenPlayers, 0))
		assert.Equal(t, []string{"Ann: [Ann] games 1 since 1999-12-31, last 1999-12-31, stay 100%, load 7.3s"}, w.east.whisper("Ann", "!stats"))
		assert.Equal(t, []string{
			"channel: [Ann] rating 1517, rank 1, games 1, W/L 1/0, K/D/A 3.0/1.0/2.0, creeps 40/4/0",
			"channel: [grubby] rating 1484, rank 6, W/L/D 0/1/0, left 0",
			"channel: [grubby] highest rating 1500, now 1484",
			"channel: [nobody] rating 1500, with no game in this season",
		}, w.east.talk("Ann", "!sd", "!psr GRUBBY", "!hs grubby", "!r nobody"))
		assert.Regexp(t, `^Ann: Top of ladder: (1\. \w+ 1517(, |$)){5}$`, w.east.whisper("Ann", "!top")[0])
		assert.Equal(t, []string{"Ann: No games are recorded for Ann.", "Ann: No DotA games are recorded for Ann.", "Ann: There is no league cup."},
			w.west.talk("Ann", "!stats", "!statsdota", "!top cup"))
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

func TestNamesInALobbyMeanThosePresentFirst(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.root("ban Bobby@west west")
		w.root("ban Bob@lan lan")
		present := []stats.Player{{Identity: stats.Identity{Realm: "west", Name: "Bobby"}}, {Identity: stats.Identity{Realm: stats.LAN, Name: "Bob"}}}
		for typed, want := range map[string]string{"bob": "Reason: lan", "BBY": "Reason: west", "bo": "no ban on bo.", "Cat": "no ban on Cat."} {
			assert.Contains(t, w.inLobby("!checkban "+typed, present...)[0], want)
		}
	})
}

func TestHelpAndMissesCoverBothTables(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		assert.Equal(t, []string{"Commands: !start !ping !stats !statsdota !highscore !top !checkban !report !lang !help !version !regions. More: !help <command>"}, w.inLobby("!help"))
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
		assert.Regexp(t, "^Ann: Commands: !map !pub ", w.east.talk("Ann", "!help")[0])
		assert.Regexp(t, "^Ann: Commands start with !", w.east.talk("Ann", "?Trigger")[0])
	})
}

func TestAFloodInALobbyDoesNotSilenceTheAccountOfThatName(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		var replies []string
		for range 50 {
			replies = append(replies, w.inLobby("!stats")...)
		}
		assert.Equal(t, []string{"Too many commands. Wait a few seconds."}, replies[10:])
		assert.Contains(t, w.east.whisper("Ann", "!stats")[0], "No games")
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

func TestALobbyIsToldItsRegion(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.Changed(link.Status{Key: "a", Phase: link.Lobby, Host: "h1", Region: "sa"})
		replies, err := w.Ask(t.Context(), link.Question{Game: "a", Caller: command.Caller{Identity: east("Ann"), Place: command.Lobby}, Line: "!region"})
		require.NoError(t, err)
		assert.Equal(t, []string{"This game is hosted in region sa."}, replies)
	})
}
