package manager_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats/store"
)

// forwarded is an admin's line as a game passes on a ban.
func forwarded(line string) link.Question {
	return link.Question{Caller: command.Caller{Identity: east("Boss"), Place: command.Whisper, Role: command.Root, Verified: true}, Line: line}
}

func TestBansThatWaitedOnAHostAreAllStored(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		for i := range 30 {
			_, err := w.Ask(t.Context(), forwarded(fmt.Sprint("!ban troll", i)))
			require.NoError(t, err)
		}
		assert.Contains(t, w.root("countbans")[0], "bans: 30.")
	})
}

func TestABanThatIsCutShortIsNotReportedAsAnswered(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		stopping, stop := context.WithCancel(t.Context())
		stop()
		_, err := w.Ask(stopping, forwarded("!ban troll"))
		assert.Contains(t, w.root("countbans")[0], "bans: 0.")
		assert.ErrorIs(t, err, context.Canceled)
	})
}

func TestAHostCannotGiveTheRealmsCommands(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		for _, line := range []string{"!login", "!addadmin Ann", "!setwinner 1 2", "!end 1"} {
			q := forwarded(line)
			q.Caller.Identity = store.Terminal
			replies, err := w.Ask(t.Context(), q)
			assert.Error(t, err, line)
			assert.Empty(t, replies, line)
		}
		assert.Equal(t, command.Everyone, w.Role(east("Ann")))
	})
}
