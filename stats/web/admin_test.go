package web_test

import (
	"fmt"
	"net/http"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/stats"
)

func TestBanningAnImpostorSparesTheOwnerOfTheName(t *testing.T) {
	f := newSite(t)
	players := []stats.Player{
		{Identity: stats.Identity{Realm: "east", Name: "Real"}, PID: 1, Verified: true, Address: netip.MustParseAddr("192.0.2.1")},
		{Identity: stats.Identity{Realm: "east", Name: "Borrowed"}, PID: 2, Address: netip.MustParseAddr("192.0.2.2")},
	}
	id, err := f.db.SaveGame(t.Context(), &stats.Game{Key: "a", StartedAt: time.Now(), Players: players})
	require.NoError(t, err)
	f.signIn(f.code(admin))
	for i, want := range []string{"Real@east", "192.0.2.2/32"} {
		f.do(http.MethodPost, fmt.Sprint("/admin/bans?game=", id), "length=1d&realm=east&name="+players[i].Name)
		ban, err := f.db.Ban(t.Context(), int64(i+1))
		require.NoError(t, err)
		assert.Equal(t, want, ban.String())
	}
}
