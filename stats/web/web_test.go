package web_test

import (
	"context"
	"encoding/csv"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/stats/store"
	"wisp/stats/web"
)

func TestServesHealthUntilStopped(t *testing.T) {
	f := newSite(t)
	l, err := net.Listen("tcp4", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- web.Serve(ctx, l, f, slog.Default()) }()

	for path, want := range map[string]int{"/healthz": http.StatusOK, "/metrics": http.StatusOK, "/wisp.db": http.StatusNotFound} {
		resp, err := http.Get("http://" + l.Addr().String() + path)
		require.NoError(t, err)
		resp.Body.Close()
		require.Equal(t, want, resp.StatusCode, path)
	}
	stop()
	require.NoError(t, <-done)
}

func TestNothingLeaksToVisitors(t *testing.T) {
	f := newSite(t).fill()
	secrets := []string{"198.18.", "password1", "Hidden", "secret plan"}
	for _, target := range slices.Concat(publicPages, publicData, []string{"/live", "/api/v1" + profile(rogue)}) {
		body := f.get(target)
		for _, secret := range secrets {
			assert.NotContains(t, body, secret, target)
		}
	}
	f.signIn(f.code(admin))
	assert.Contains(t, f.get("/bans"), "198.18.7.0/24")
	assert.Contains(t, f.get("/admin"), "password1")
	assert.Contains(t, f.get("/games/"+disputedGame), "secret plan")
	assert.NotContains(t, f.get("/api/v1/games/"+disputedGame), "secret plan", "the API ignores cookies")
}

func TestTheOperatorMayPublishChat(t *testing.T) {
	f := newSite(t, func(o *web.Options) { o.PublishChat = true }).fill()
	assert.Contains(t, f.get("/games/"+disputedGame), "secret plan")
	assert.Contains(t, f.get("/api/v1/games/"+disputedGame), "secret plan")
}

func TestHostileTextStaysText(t *testing.T) {
	f := newSite(t).fill()
	f.signIn(f.code(admin))
	for _, target := range slices.Concat(publicPages, publicData, []string{"/live", "/admin", "/admin/log", "/ladder?q=%22%3E%3Cimg+src=x%FF"}) {
		body := f.get(target)
		assert.True(t, utf8.ValidString(body), target)
		if !strings.Contains(target, ".csv") {
			assert.NotContains(t, body, "<img src=x", target)
			assert.NotContains(t, body, "ZgotmplZ", target)
		}
	}
}

func TestCSVCellsAreNoFormulas(t *testing.T) {
	f := newSite(t)
	for reason, want := range map[string]string{
		"=1+1": "'=1+1", "+a": "'+a", "-a": "'-a", "@a": "'@a", " =a": "' =a", "\t=a": "'\t=a", "a;=b": "a;'=b", "a-b, \"c\"\xff": "a-b, \"c\"\uFFFD",
	} {
		require.NoError(t, failed(f.bot.Ban(t.Context(), admin, store.BanOrder{Target: store.Target{Player: rogue}, Reason: reason})))
		rows, err := csv.NewReader(strings.NewReader(f.get("/api/v1/bans.csv?limit=1"))).ReadAll()
		require.NoError(t, err)
		assert.Equal(t, want, rows[1][3])
		assert.True(t, strings.HasPrefix(rows[1][2], "'=1+1"))
	}
}

func TestEveryLinkWorksUnderAPathPrefix(t *testing.T) {
	f := newSite(t, func(o *web.Options) { o.URL = "https://league.example/dota/stats/" }).fill()
	assert.True(t, strings.HasPrefix(f.LoginLink(admin), "https://league.example/dota/stats/admin/login?code="))
	w := f.do(http.MethodPost, "/dota/stats/admin/login", "code="+f.code(admin), "Origin", "https://league.example")
	assert.Equal(t, "/dota/stats/admin", w.Header().Get("Location"))
	assert.Regexp(t, "Path=/dota/stats/; .*HttpOnly; Secure; SameSite=Lax", w.Header().Get("Set-Cookie"))

	link, seen := regexp.MustCompile(`(href|src|srcset|action|data-source)="([^"]*)"`), map[string]bool{}
	for _, page := range append(publicPages, "/admin", "/admin/log") {
		for _, match := range link.FindAllStringSubmatch(f.get("/dota/stats"+page), -1) {
			target := strings.NewReplacer("&amp;", "&", "&#43;", "+").Replace(match[2])
			require.True(t, strings.HasPrefix(target, "/dota/stats/"), "%s on %s", target, page)
			if match[1] != "action" && !seen[target] && !strings.HasSuffix(target, admin.Name) {
				seen[target] = true
				f.get(target)
			}
		}
	}
	assert.Greater(t, len(seen), 100)
	assert.Contains(t, f.get("/ladder"), `href="/dota/stats/games"`, "a proxy may strip the prefix")
}

func TestBadOptionsAreNamed(t *testing.T) {
	for _, url := range []string{"example.org", "ftp://example.org", "https://example.org/a b", "https://example.org/{a}", "https://example.org/?a"} {
		assert.ErrorContains(t, web.Options{URL: url}.Validate(), "web.url", url)
	}
	assert.ErrorContains(t, web.Options{TrustedProxies: []string{"nginx"}}.Validate(), "web.trusted_proxies")
}

func TestBadAddressesGetTheRightStatus(t *testing.T) {
	f := newSite(t).fill()
	for target, want := range map[string]int{
		"/games/0": 404, "/games/x": 404, "/games/1/replay": 404, "/players/a/b": 404, "/ladder?league=x": 404, "/static/nothing": 404,
		"/games/" + w3mmdGame + "/kills.svg": 404, "/ladder?season=2": 400, "/ladder?sort=x": 400, "/games?limit=501": 400, "/games?before=x": 400,
	} {
		assert.Equal(t, want, f.do(http.MethodGet, target, "").Code, target)
	}
	assert.Equal(t, "recorded game", f.get("/games/"+disputedGame+"/replay"))
}

func TestAFloodIsRefusedAndLeavesHealthAnswering(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newSite(t)
		f.bot.stall = make(chan struct{})
		var refused atomic.Int32
		var visitors sync.WaitGroup
		for range web.MaxWaiting + 50 {
			visitors.Go(func() {
				w := httptest.NewRecorder()
				if f.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/live", nil)); w.Code == http.StatusServiceUnavailable {
					refused.Add(1)
				}
			})
			synctest.Wait()
		}
		assert.InDelta(t, 49, refused.Load(), 1, "those past the queue are refused at once")
		assert.Equal(t, "ok\n", f.get("/healthz"))
		time.Sleep(time.Minute)
		assert.InDelta(t, web.MaxWaiting+49, refused.Load(), 1, "two at most are being served")
		close(f.bot.stall)
		visitors.Wait()
		f.get("/live")
	})
}
