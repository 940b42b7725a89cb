package realm

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wisp/bnet/bncs"
	"wisp/bnet/practice"
)

func numbered(count int) (lines []string) {
	for i := range count {
		lines = append(lines, fmt.Sprint("line ", i))
	}
	return lines
}

func TestMessagesArriveOnceAndKeepTheirBytes(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ann := w.user("ann")
		w.Say("its own talk")
		ann.say("caf\xE9")
		assert.Equal(t, []Message{{From: "ann", Text: "caf\xE9"}}, w.unread())
		ann.say("/w bot sc")
		ann.say("/w bot2 !map dota")
		ann.join("Some game")
		assert.Equal(t, []Message{{From: "ann", Text: "!map dota", Whisper: true}}, w.unread())
	}, withPool(2))
}

func TestLongAnswersArriveWholeInsideTheQuota(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ann, text := w.user("ann"), strings.Repeat("я", 85)+"\xFF"+strings.Repeat("x", 200)
		w.Whisper("ann", text)
		w.Say(text)
		pass(time.Minute)
		assert.Equal(t, text, strings.Join(ann.texts(bncs.EventWhisper), ""))
		assert.Equal(t, text, strings.Join(ann.texts(bncs.EventTalk), ""))
		assert.NotContains(t, w.log.String(), "flooding")
	})
}

func TestIdleAccountsShareTheLoadInOrder(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ann, lines := w.user("ann"), numbered(16)
		w.advertise("League 1")
		w.Whisper("ann", strings.Join(lines, "\n"))
		pass(0)
		assert.Equal(t, lines[:12], ann.texts(bncs.EventWhisper), "four each, from all but the hosting account")
		pass(6 * time.Second)
		assert.Equal(t, lines, ann.texts(bncs.EventWhisper))
	}, withPool(3))
}

func TestOneUsersBacklogDelaysNoOther(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		bob := w.user("bob")
		w.user("ann")
		w.Whisper("ann", strings.Join(numbered(1000), "\n"))
		pass(time.Second)
		w.Whisper("bob", strings.Repeat("x", 150))
		pass(10 * time.Second)
		assert.Len(t, bob.texts(bncs.EventWhisper), 1)
		assert.Contains(t, w.log.String(), "too much is waiting")
	})
}

func TestLinesThatAStricterRealmDropsAreSentAgain(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ann := w.user("ann")
		w.Whisper("ann", strings.Join(numbered(12), "\n"))
		pass(time.Minute)
		assert.Equal(t, numbered(12), ann.texts(bncs.EventWhisper))
		assert.Contains(t, w.log.String(), "set quota")
	}, func(o *Options) { o.Quota.Lines = 8 })
}

func TestChatOutlastsAShortOutageOnly(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ann := w.user("ann")
		w.network.setDown(true)
		w.Whisper("ann", "stale")
		pass(lineLifetime)
		w.Whisper("ann", "fresh")
		pass(time.Second)
		w.network.setDown(false)
		pass(5 * time.Second)
		assert.Equal(t, []string{"fresh"}, ann.texts(bncs.EventWhisper))
	})
}

func TestUserTextNeverBecomesACommand(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ann := w.user("ann")
		w.Say("/w ann one\r\n\x00/w ann two")
		w.Whisper("ann three", "four")
		pass(time.Minute)
		assert.Equal(t, []string{" /w ann one", " /w ann two"}, ann.texts(bncs.EventTalk))
		assert.Empty(t, ann.texts(bncs.EventWhisper))
	})
}

func requireSafeSplit(t require.TestingT, text string, limit int) {
	lines := slices.Collect(messages("", text, limit))
	for _, line := range lines {
		require.LessOrEqual(t, len(line), limit)
		require.NotEqual(t, "/", line[:1])
		require.Equal(t, blankControls(line), line)
		require.True(t, utf8.ValidString(line) || !utf8.ValidString(text))
	}
	require.Equal(t, strings.ReplaceAll(blankControls(text), " ", ""), strings.ReplaceAll(strings.Join(lines, ""), " ", ""))
}

func TestSplittingLosesNothing(t *testing.T) {
	piece := rapid.SampledFrom([]string{"/", " ", "\n", "word", "яяяяяяя", "😀😀😀😀", "\x1B", "\x80\x80\x80\x80\x80"})
	rapid.Check(t, func(t *rapid.T) {
		requireSafeSplit(t, strings.Join(rapid.SliceOf(piece).Draw(t, "text"), ""), rapid.IntRange(13, 60).Draw(t, "limit"))
	})
}

func FuzzMessages(f *testing.F) {
	f.Add("/ban ann\nяяяяяяяяяяяяяяяяяяяя /kick bob")
	f.Fuzz(func(t *testing.T, text string) { requireSafeSplit(t, text, minMessage) })
}
