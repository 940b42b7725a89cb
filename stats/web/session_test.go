package web_test

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/stats/store"
	"wisp/stats/web"
)

func TestALinkWorksOnceAndLookingAtItSpendsNothing(t *testing.T) {
	f := newSite(t)
	code := f.code(admin)
	f.get("/admin/login?code=" + code)
	require.False(t, f.signedIn())
	require.Equal(t, http.StatusSeeOther, f.signIn(strings.ToLower(code)))
	require.True(t, f.signedIn())

	cookie := f.cookie
	f.do(http.MethodPost, "/admin/logout", "")
	f.cookie = cookie
	assert.False(t, f.signedIn(), "a copy of the cookie is dead too")
	assert.Equal(t, http.StatusUnauthorized, f.signIn(code))
	assert.Equal(t, http.StatusForbidden, f.signIn(f.code(rogue)))
}

func TestLinksSessionsAndTokensExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newSite(t)
		code, token := f.code(admin), f.token("night", admin)
		time.Sleep(web.LoginLife)
		assert.Equal(t, http.StatusUnauthorized, f.signIn(code))

		f.signIn(token)
		time.Sleep(12*time.Hour - time.Second)
		assert.True(t, f.signedIn())
		time.Sleep(time.Second)
		assert.False(t, f.signedIn())
		time.Sleep(12 * time.Hour)
		assert.Equal(t, http.StatusUnauthorized, f.signIn(token))
	})
}

func TestASessionEndsWithItsRightsOrItsToken(t *testing.T) {
	f := newSite(t)
	f.signIn(f.token("desk", admin))
	require.True(t, f.signedIn())
	f.bot.dismissed = true
	assert.False(t, f.signedIn())
	f.bot.dismissed = false
	require.NoError(t, f.tokens.Revoke("Desk"))
	assert.False(t, f.signedIn())
}

func TestGuessesAreLimitedForEachClientBehindATrustedProxy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const forwarded = "X-Forwarded-For"
		trusting := newSite(t, func(o *web.Options) { o.TrustedProxies = []string{"192.0.2.0/24"} })
		direct := newSite(t)
		for i := range 10 {
			client := strings.Repeat("203.0.113.9, ", i) + "198.51.100.1"
			require.Equal(t, http.StatusUnauthorized, trusting.signIn("wrong", forwarded, client))
			require.Equal(t, http.StatusUnauthorized, direct.signIn("wrong", forwarded, client))
		}
		assert.Equal(t, http.StatusTooManyRequests, trusting.signIn(trusting.code(admin), forwarded, "198.51.100.1"))
		assert.Equal(t, http.StatusSeeOther, trusting.signIn(trusting.code(admin), forwarded, "198.51.100.2"))
		assert.Equal(t, http.StatusTooManyRequests, direct.signIn(direct.code(admin), forwarded, "198.51.100.2"), "anybody can send the header")
		time.Sleep(time.Minute)
		assert.Equal(t, http.StatusSeeOther, direct.signIn(direct.code(admin)))
	})
}

func TestChangesNeedASessionAndTheSitesOwnOrigin(t *testing.T) {
	f := newSite(t).fill()
	entries := func() int {
		log, err := f.db.Audit(t.Context(), store.Page{})
		require.NoError(t, err)
		return len(log)
	}
	before := entries()
	actions := []string{"games/1/void", "games/1/winner", "bans", "bans/1/lift", "reports/1/resolve", "log/1/undo", "close"}
	for _, action := range actions {
		assert.Equal(t, http.StatusUnauthorized, f.do(http.MethodPost, "/admin/"+action, "").Code, action)
	}
	f.signIn(f.code(admin))
	for _, action := range actions {
		assert.Equal(t, http.StatusForbidden, f.do(http.MethodPost, "/admin/"+action, "", "Sec-Fetch-Site", "cross-site").Code, action)
		assert.Equal(t, http.StatusForbidden, f.do(http.MethodPost, "/admin/"+action, "", "Origin", "http://other.example").Code, action)
	}
	assert.Equal(t, before, entries())

	w := f.do(http.MethodPost, "/admin/games/1/void", "", "Sec-Fetch-Site", "same-origin", "Referer", "http://example.com//other.example/")
	assert.Equal(t, "/admin", w.Header().Get("Location"))
	assert.Equal(t, before+1, entries())
	f.do(http.MethodPost, "/admin/games/1/void", "")
	assert.Contains(t, f.get("/admin"), "has that ruling already")
}
