package web_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/stats/store"
	"wisp/stats/store/sample"
	"wisp/stats/web"
)

// browser is Chromium, which sees a site through a reverse proxy and under a path prefix.
type browser struct {
	*fixture
	tab  context.Context
	root string
}

func newBrowser(t *testing.T) *browser {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("the browser tests need chromium on PATH")
	}
	proxy := httptest.NewUnstartedServer(nil)
	b := &browser{root: "http://" + proxy.Listener.Addr().String() + "/stats"}
	b.fixture = newSite(t, func(o *web.Options) { o.URL = b.root })
	site := httptest.NewServer(b.Site)
	t.Cleanup(site.Close)
	proxy.Config.Handler = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: site.Listener.Addr().String()})
		r.SetXForwarded()
	}}
	proxy.Start()
	t.Cleanup(proxy.Close)

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(cancel)
	b.tab, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b.run(chromedp.EmulateViewport(1280, 900))
	b.failOnConsoleErrors()
	return b
}

// failOnConsoleErrors catches what the content security policy blocks, broken images and script errors.
func (b *browser) failOnConsoleErrors() {
	ctx, stop := context.WithCancel(b.tab)
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range messages {
			if err == nil {
				b.Errorf("the browser complains of %s: %s", m.URL, m.Text)
			}
		}
	}()
	b.Cleanup(func() { stop(); <-done })
}

func (b *browser) run(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	require.NoError(b, chromedp.Do(b.tab, steps...))
}

func evaluate[T any](b *browser, script string, args ...any) T {
	b.Helper()
	value, err := chromedp.Run(b.tab, chromedp.Evaluate[T](fmt.Sprintf(script, args...)))
	require.NoError(b, err)
	return value
}

func (b *browser) visit(path string) { b.Helper(); b.run(chromedp.Navigate(b.root + path)) }

func (b *browser) text(selector string) string {
	b.Helper()
	return evaluate[string](b, "document.querySelector(%q)?.innerText ?? ''", selector)
}

func (b *browser) enter(selector, text string) {
	b.Helper()
	b.run(chromedp.SendKeys(chromedp.CSS(selector), text))
}

// follow clicks, and waits for the next page.
func (b *browser) follow(selector string) {
	b.Helper()
	_, err := chromedp.RunResponse(b.tab, chromedp.Click(chromedp.CSS(selector)))
	require.NoError(b, err, selector)
}

// checkPages looks at a phone's width, where a layout breaks first.
func (b *browser) checkPages(paths ...string) {
	b.run(chromedp.EmulateViewport(360, 900))
	defer b.run(chromedp.EmulateViewport(1280, 900))
	for _, path := range paths {
		b.visit(path)
		assert.Empty(b, evaluate[[]string](b, `[
			!document.querySelector("h1") && "no heading",
			document.documentElement.scrollWidth > innerWidth && "wider than the window",
			document.getElementById("injected") && "a name became markup",
			[...document.images].some(i => !i.naturalWidth) && "a broken image",
		].filter(Boolean)`), path)
	}
}

func TestBrowserShowsThePublicPages(t *testing.T) {
	b := newBrowser(t)
	b.checkPages("/", "/ladder", "/games", "/players", "/heroes", "/maps", "/bans")
	b.visit("/")
	assert.Contains(t, b.text("#live"), "No lobby is open")
	b.fill()
	b.run(chromedp.WaitVisible(chromedp.CSS("#live .lobby")))
	assert.Contains(t, b.text("#live"), strings.ToValidUTF8(hostile, "\uFFFD"), "it came without a reload, and as text")
	b.checkPages(publicPages...)

	b.visit("/ladder")
	b.follow("#by-games")
	most := b.text("#ladder a.name")
	b.follow("#by-games")
	assert.NotEqual(t, most, b.text("#ladder a.name"))
	b.enter("#filter [name=q]", most[1:])
	b.follow("#filter button")
	b.follow("#ladder a.name")
	assert.Equal(t, most, b.text("h1"))
	assert.NotEmpty(t, b.text("#allies"))
	b.follow("#history tr:nth-child(5) a.name")
	assert.Contains(t, b.text("main"), most)
	assert.Contains(t, b.text("#events"), "kills")
	assert.Empty(t, b.text("#chat"))

	b.visit("/games/" + w3mmdGame)
	assert.Contains(t, b.text("main"), "income 1250")
	b.follow(".team a.name")
	assert.Contains(t, b.text(".callout"), "Banned for ever", "a name that is not UTF-8 has a page")
}

func TestBrowserTakesAnAdminFromSignInToSignOut(t *testing.T) {
	b := newBrowser(t)
	b.fill()
	b.run(chromedp.Navigate(b.LoginLink(admin)))
	b.follow("#login button")
	assert.Contains(t, b.text("#reports"), sample.Player(1).Name+" reports")
	b.follow("#games .close")
	assert.Len(t, b.bot.State().Games, 1)

	b.follow("#pending .button")
	assert.Contains(t, b.text("#chat"), "secret plan")
	assert.Contains(t, b.text("#status"), "Waiting for an admin")
	b.enter("#winner [name=reason]", "the replay shows it")
	b.run(chromedp.SetValue(chromedp.CSS("#winner select"), "2"))
	b.follow("#set-winner")
	assert.Equal(t, "The winner is set.", b.text("#message"))
	assert.Contains(t, b.text(".team.scourge header"), "won")
	b.enter("#winner [name=reason]", "a cheat")
	b.follow("#void")
	assert.Contains(t, b.text("#status"), "Not rated")
	b.enter("#ban [name=reason]", "<b>forged</b> the result")
	b.follow("#ban button")
	bans, err := b.db.BanHistory(t.Context(), rogue, store.Page{})
	require.NoError(t, err)
	require.Len(t, bans, 2, "the name kept its bytes")
	assert.Equal(t, disputedGame, fmt.Sprint(bans[0].GameID))
	b.enter(".resolve input", "banned")
	b.follow(".resolve button")
	assert.Contains(t, b.text(".report"), "Resolved by Warden: banned")

	b.visit("/bans")
	assert.Contains(t, b.text("#bans"), "<b>forged</b>")
	b.follow("#bans .lift")
	assert.NotContains(t, b.text("#bans"), "forged")
	b.visit("/admin/log")
	assert.Regexp(t, "(?s)lift ban.*resolve\\s+report.*ban.*void\\s+game.*set winner", b.text("#log"))
	b.follow("#log .undo")
	b.visit("/bans")
	assert.Contains(t, b.text("#bans"), "forged")
	b.visit(profile(sample.Player(24)))
	assert.Contains(t, b.text("#alts"), sample.Player(17).Name)
	b.checkPages("/admin", "/admin/log", "/bans", "/games/"+disputedGame, profile(rogue))

	b.follow("#sign-out")
	b.visit("/admin")
	b.enter("#login input", b.token("desk", admin))
	b.follow("#login button")
	assert.Equal(t, "Admin desk", b.text("h1"))
}
