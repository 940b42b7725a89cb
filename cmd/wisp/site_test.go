package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bnet"
	"wisp/bnet/bncs"
	"wisp/bnet/practice"
	"wisp/bot/config"
	"wisp/maps/mapgen"
	"wisp/stats/store"
	"wisp/stats/store/sample"
)

const siteConfig = `
host.listen = "127.0.0.1:0"
web.listen = "127.0.0.1:0"
[[realm]]
name = "test"
address = %q
create_accounts = true
root_admins = ["ann"]
account = { name = "bot", password = "secret" }
`

// desk is a whole bot on a practice realm, and a visitor of its site.
type desk struct {
	*testing.T
	bot           *bot
	realm, config string
	client        http.Client
}

func newDesk(t *testing.T) *desk {
	address, stopRealm, err := servePractice(practice.Options{})
	require.NoError(t, err)
	t.Cleanup(stopRealm)
	d := &desk{T: t, realm: address, config: filepath.Join(t.TempDir(), "wisp.toml")}
	d.client.Jar, _ = cookiejar.New(nil)
	require.NoError(t, os.WriteFile(d.config, fmt.Appendf(nil, siteConfig, address), 0o600))
	cfg, err := config.Load(d.config)
	require.NoError(t, err)
	file := filepath.Join(cfg.Maps.Dir, "Simulated DotA.w3x")
	names := map[string][]byte{`Units\HumanUnitStrings.txt`: []byte("[Hjai]\nName=Frost Maiden")}
	require.NoError(t, os.Mkdir(cfg.Maps.Dir, 0o700))
	require.NoError(t, os.WriteFile(file, mapgen.Generate(mapgen.Spec{DotA: true, Files: names}), 0o600))
	require.NoError(t, os.Chtimes(file, time.Unix(1, 0), time.Unix(1, 0)))

	d.bot, err = openBot(t.Context(), cfg, slog.New(slog.DiscardHandler), inheritance{})
	require.NoError(t, err)
	require.NoError(t, sample.Season{Games: 20, Players: 10, End: time.Now()}.Fill(t.Context(), d.bot.store))
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, d.bot.run(ctx)) })
	t.Cleanup(func() {
		stop()
		running.Wait()
		d.bot.close()
	})
	require.Eventually(t, func() bool { return d.bot.realms[0].Status()[0].Online }, patience, time.Millisecond)
	return d
}

func (d *desk) whisper(from, line string) string {
	replies := make(chan string, 10)
	session, err := bnet.Connect(d.Context(), bnet.Config{Address: d.realm, Account: from, Password: "secret", Create: true, OnEvent: func(e bncs.ChatEvent) {
		if e.Kind == bncs.EventWhisper {
			replies <- e.Text
		}
	}})
	require.NoError(d, err)
	defer session.Close()
	require.NoError(d, session.JoinChannel(d.Context(), "elsewhere"))
	_, err = session.Chat(d.Context(), "/w bot "+line)
	require.NoError(d, err)
	select {
	case reply := <-replies:
		return reply
	case <-time.After(patience):
		return "no answer"
	}
}

// ask gives the status and the body, after any redirect.
func (d *desk) ask(method, path, body, token string) string {
	r, err := http.NewRequest(method, d.bot.siteURL()+path, strings.NewReader(body))
	require.NoError(d, err)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.Header.Set("Authorization", "Bearer "+token)
	resp, err := d.client.Do(r)
	require.NoError(d, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	require.NoError(d, err)
	return resp.Status + " " + string(text)
}

func (d *desk) get(path string) string { return d.ask(http.MethodGet, path, "", "") }

func (d *desk) post(path, form string) string { return d.ask(http.MethodPost, path, form, "") }

func (d *desk) token(status int, args ...string) string {
	var out bytes.Buffer
	require.Equal(d, status, execute(d.Context(), append(append([]string{"token"}, args...), "-c", d.config), &out, &out), out.String())
	return strings.TrimSpace(out.String())
}

func TestAWhisperedLinkOpensTheDeskWithTheChatsRights(t *testing.T) {
	d := newDesk(t)
	assert.NotContains(t, d.whisper("bob", "!login"), "code=")
	_, err := d.bot.manager.Command(t.Context(), "addadmin cat@test")
	require.NoError(t, err)
	_, code, _ := strings.Cut(d.whisper("cat", "!login"), d.bot.siteURL()+"/admin/login?")
	assert.Contains(t, d.post("/admin/login", code), "on test", "the desk shows the realm's account")

	assert.Contains(t, d.post("/admin/bans", "realm=test&name=ann&length=1d"), "You cannot ban ann")
	assert.Contains(t, d.post("/admin/bans", "realm=other&name=bob&length=1d"), "You are no admin on realm other")
	assert.Contains(t, d.post("/admin/bans", "realm=test&name=bob&length=1d&reason=spam"), "is banned")
	assert.Contains(t, d.whisper("bob", "!pub anything"), "spam")
	bans, err := d.bot.store.Bans(t.Context(), store.BanFilter{Realm: "test"}, store.Page{})
	require.NoError(t, err)
	assert.Contains(t, d.post(fmt.Sprintf("/admin/bans/%d/lift", bans[0].ID), ""), "The ban is lifted")
	assert.Contains(t, d.post("/admin/games/1/winner", "team=2"), "The winner is set")
	assert.Contains(t, d.post("/admin/games/1/void", ""), "The game is void")
	log, err := d.bot.store.Audit(t.Context(), store.Page{})
	require.NoError(t, err)
	assert.Equal(t, "cat", log[0].By.Name)
	assert.Contains(t, d.post(fmt.Sprintf("/admin/log/%d/undo", log[0].ID), ""), "That is undone")
	assert.Contains(t, d.get("/heroes"), "Frost Maiden")

	_, err = d.bot.manager.Command(t.Context(), "deladmin cat@test")
	require.NoError(t, err)
	assert.Contains(t, d.get("/admin"), "Admin sign-in")
}

func TestATokenHostsAGameThatTheDeskCloses(t *testing.T) {
	d := newDesk(t)
	token := d.token(0, "create", "league-bot")
	assert.Contains(t, d.token(exitFailure, "create", "league-bot"), "already")
	assert.Contains(t, d.token(0, "list"), "league-bot")
	const order = `{"name": "the final", "reserved": [{"realm": "test", "name": "bob"}]}`
	host := func(order, token string) string { return d.ask(http.MethodPost, "/api/v1/lobbies", order, token) }
	assert.Contains(t, host(order, d.token(0, "create", "player", "--as", "bob@test")), "403")
	assert.Contains(t, host(`{"name": " "}`, token), `400 Bad Request {"error":"A game needs a name."}`)
	require.Contains(t, host(order, token), `201 Created {"lobby":{"name":"the final"`)
	assert.Contains(t, host(`{"name": "next", "owner": {"realm": "test", "name": "ann"}}`, token), `{"queue_place":1}`)

	assert.Contains(t, d.get("/"), "the final")
	metrics := d.get("/metrics")
	for _, line := range []string{`wisp_games{phase="lobby"} 1`, `wisp_realm_accounts{realm="test",state="online"} 1`, "wisp_queue_length 1", "wisp_tick_lateness_seconds", "wisp_reconnects_total"} {
		assert.Contains(t, metrics, line)
	}
	d.post("/admin/login", "code="+token)
	assert.Contains(t, d.post("/admin/close", "key="+d.bot.manager.Games()[0].Key), "The lobby is closed")
	assert.NotContains(t, d.get("/"), "the final")
	d.token(0, "revoke", "league-bot")
	assert.Contains(t, host(order, token), "401")
}
