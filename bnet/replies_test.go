package bnet

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wisp/bnet/bncs"
	"wisp/testdata/corpus"
)

const using = "Alice is using Warcraft III Frozen Throne and is currently in "

func stockReplies(tb testing.TB) *Replies {
	replies, err := Patterns{}.Compile()
	require.NoError(tb, err)
	return replies
}

func info(text string) []bncs.ChatEvent { return []bncs.ChatEvent{{Kind: bncs.EventInfo, Text: text}} }

func TestObservedRepliesMeanWhatWasSetUp(t *testing.T) {
	type exchange struct {
		Command string
		Events  []struct {
			EID        bncs.EventKind
			User, Text string
		}
		Meaning struct{ Kind, Game, Channel string }
	}
	places := map[string]Place{"game": InGame, "channel": InChannel, "online": Online, "offline": Offline, "unknown": NoAccount}
	replies, exchanges := stockReplies(t), corpus.JSON[[]exchange](t, "realm/whois-replies.json")
	require.NotEmpty(t, exchanges)
	for _, e := range exchanges {
		var answer []bncs.ChatEvent
		for _, event := range e.Events {
			answer = append(answer, bncs.ChatEvent{Kind: event.EID, User: event.User, Text: event.Text})
		}
		got, understood := replies.Where(append(strings.Fields(e.Command), "")[1], answer)
		want := Location{places[e.Meaning.Kind], e.Meaning.Game + e.Meaning.Channel}
		assert.Equal(t, want, got, "%v", e)
		assert.Equal(t, want.Place != 0, understood, "%v", e)
		assert.Equal(t, e.Meaning.Kind == "dropped", replies.Flooded(answer), "%v", e)
	}
}

func TestWhereTrustsOnlyTheRealmOnTheUserAsked(t *testing.T) {
	replies, text := stockReplies(t), using+` game "League 1".`
	for why, answer := range map[string][]bncs.ChatEvent{
		"whisper":      {{Kind: bncs.EventWhisper, Text: text}},
		"error":        {{Kind: bncs.EventError, Text: text}},
		"another user": info("M" + text),
		"away text":    info("Alice away (" + text + ")"),
		"garbage":      info("\xF0\x01"),
	} {
		_, understood := replies.Where("alice", answer)
		assert.False(t, understood, why)
	}
}

func TestWhereKeepsAnyNameWhole(t *testing.T) {
	replies := stockReplies(t)
	piece := rapid.SampledFrom([]string{`"`, `".`, " ", "\n", "\xFF", "Лига", ` game "`, `channel "`, using})
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Join(rapid.SliceOf(piece).Draw(t, "name"), "")
		for words, place := range map[string]Place{" game": InGame, "private game": InGame, "channel": InChannel} {
			got, _ := replies.Where("ALICE", info(using+words+` "`+name+`".`))
			require.Equal(t, Location{place, name}, got)
		}
	})
}

func TestNotices(t *testing.T) {
	replies := stockReplies(t)
	for text, want := range map[string]Notice{
		`Watched user Ann has entered a Warcraft III Frozen Throne game named "a".b".`: {"Ann", `a".b`},
		`Your friend Ann has entered a Warcraft III game named "League 1".`:            {"Ann", "League 1"},
		`Watched user Ann has left a Warcraft III Frozen Throne game.`:                 {User: "Ann"},
		`Watched user Ann has entered PvPGN Realm.`:                                    {User: "Ann"},
		`Watched user Ann has left PvPGN Realm`:                                        {User: "Ann"},
		`!say Watched user Ann has left`:                                               {},
	} {
		got, ok := replies.Notice(text)
		assert.Equal(t, want, got, text)
		assert.Equal(t, want.User != "", ok, text)
	}
	for sender, want := range map[string]bool{"ANN": true, "PvPGN Realm": true, "Euro.Net": true, "Other.Net": false, "bob": false} {
		assert.Equal(t, want, Notice{User: "Ann"}.SentBy(sender, "Euro.Net"), sender)
	}
}

func TestPatternsCanBeReplaced(t *testing.T) {
	replies, err := Patterns{Game: `(?P<user>\S+) plays <(?P<place>.*)>`}.Compile()
	require.NoError(t, err)
	got, _ := replies.Where("ann", info("Ann plays <League 1>"))
	assert.Equal(t, Location{InGame, "League 1"}, got)

	_, err = Patterns{Game: `(?P<user>\S+)`, Flood: `(`}.Compile()
	require.ErrorContains(t, err, "pattern game needs a group (?P<place>")
	require.ErrorContains(t, err, "pattern flood:")
}

func FuzzReplies(f *testing.F) {
	replies := stockReplies(f)
	f.Add(using + ` game "League 1".`)
	f.Add(`Watched user Ann has entered a Warcraft III game named "x".`)
	f.Fuzz(func(t *testing.T, text string) {
		if location, _ := replies.Where("alice", info(text)); location.Place == InGame {
			require.True(t, SameName(text[:6], "alice "))
			require.Contains(t, text, `"`+location.Name+`"`)
		}
		if notice, ok := replies.Notice(text); ok {
			require.Contains(t, text, " "+notice.User+" has ")
		}
	})
}
