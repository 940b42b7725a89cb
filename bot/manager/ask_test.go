package manager_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/bot/link/fleet"
	"wisp/bot/manager"
	"wisp/stats"
	"wisp/stats/store"
)

// forwarded is an admin's line as a game passes on a ban.
func forwarded(line string) link.Question {
	return link.Question{
		Game: "ended", Caller: command.Caller{Identity: east("Boss"), Place: command.Whisper, Role: command.Root, Verified: true}, Line: line,
		Players: []stats.Player{{Identity: east(line[strings.LastIndexByte(line, ' ')+1:]), Verified: true}},
	}
}

func TestBansThatWaitedOnAHostAreAllStored(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		for i := range 30 {
			_, err := w.Ask(t.Context(), forwarded(fmt.Sprint("!ban troll", i)))
			require.NoError(t, err)
		}
		assert.Contains(t, w.root("countbans")[0], "bans: 30.")
		ban, err := w.db.Ban(t.Context(), 1)
		require.NoError(t, err)
		assert.Equal(t, "ended", ban.GameKey, "though that game is over")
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
			replies, err := w.Ask(t.Context(), forwarded(line))
			assert.Error(t, err, line)
			assert.Empty(t, replies, line)
		}
		assert.Equal(t, command.Everyone, w.Role(east("Ann")))
	})
}

func TestAHostCanNeitherGrantRightsNorBanANetwork(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		terminal, network, promoted := forwarded("!ban Boss"), forwarded("!ban 192.0.2.0/24"), forwarded("!say hello")
		terminal.Caller.Identity, network.Players = store.Terminal, nil
		promoted.Caller.Identity, promoted.Caller.Place = east("Eve"), command.Lobby
		_, err := w.Ask(t.Context(), terminal)
		require.Error(t, err)
		for want, q := range map[string]link.Question{"No single player": network, "Only root admins": promoted} {
			replies, err := w.Ask(t.Context(), q)
			require.NoError(t, err)
			assert.Regexp(t, want, replies)
		}
		assert.Contains(t, w.root("countbans")[0], "bans: 0.")
		assert.Empty(t, w.east.hear())
	})
}

func TestAClustersHostCannotRunSlashCommandsAsTheChatAccount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.cluster = fleet.New([]fleet.Region{{Name: "eu"}}, t.TempDir())
		w.start(manager.Settings{})
		q := forwarded("!say /time")
		q.Caller.Place = command.Lobby
		replies, err := w.Ask(t.Context(), q)
		require.NoError(t, err)
		assert.Regexp(t, "whisper slash commands", replies)
		assert.Empty(t, w.east.hear())
	})
}

func TestTheAuditLogHoldsNoRealmPassword(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t).start(manager.Settings{})
		for line, logged := range map[string]string{"/ChPass hunter2": "/ChPass ...", "/addacct ann hunter2": "/addacct ...", "/f add ann": "/f add ann"} {
			w.root("say " + line)
			entries, err := w.db.Audit(t.Context(), store.Page{Size: 1})
			require.NoError(t, err)
			require.Len(t, entries, 1)
			assert.Equal(t, logged, entries[0].Detail)
		}
	})
}
