package web_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"wisp/stats"
	"wisp/stats/archive"
	"wisp/stats/store"
	"wisp/stats/store/sample"
	"wisp/stats/web"
)

var admin = stats.Identity{Realm: sample.Realm, Name: "Warden"}

// storeBot has the database do what admins ask, and shows the games that a test gives it.
type storeBot struct {
	db *store.Store

	mu        sync.Mutex
	state     web.State
	dismissed bool
	stall     chan struct{} // if set, State waits for it
}

func (b *storeBot) State() web.State {
	if b.stall != nil {
		<-b.stall
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	state := b.state
	state.Games = slices.Clone(state.Games)
	return state
}

func (b *storeBot) IsAdmin(who stats.Identity) bool { return who == admin && !b.dismissed }

func (*storeBot) ObjectNames(string) map[string]string {
	return map[string]string{"Hvwd": "Moon Archer", "I02S": "Swift Boots", "H666": hostile}
}

func (b *storeBot) Host(_ context.Context, _ stats.Identity, o web.HostOrder) (web.Hosted, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	game := web.LiveGame{
		Key: o.Name, Name: o.Name, Map: o.Map, Private: o.Private, Owner: o.Owner, Phase: "lobby", Since: time.Now(),
		Players: o.Reserved, Taken: len(o.Reserved), OpenSlots: 10 - len(o.Reserved),
	}
	b.state.Games = append(b.state.Games, game)
	return web.Hosted{Lobby: game}, nil
}

func (b *storeBot) CloseLobby(_ context.Context, _ stats.Identity, key string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.state.Games = slices.DeleteFunc(b.state.Games, func(g web.LiveGame) bool { return g.Key == key })
	return nil
}

func (b *storeBot) Ban(ctx context.Context, by stats.Identity, order store.BanOrder) (store.Ban, error) {
	ban, _, err := b.db.AddBan(ctx, by, order)
	return ban, err
}

func failed[T any](_ T, err error) error { return err }

func (b *storeBot) Unban(ctx context.Context, by stats.Identity, id int64) error {
	return failed(b.db.LiftBan(ctx, by, id, ""))
}

func (b *storeBot) Void(ctx context.Context, by stats.Identity, id int64, reason string) error {
	return failed(b.db.Void(ctx, by, id, reason))
}

func (b *storeBot) SetWinner(ctx context.Context, by stats.Identity, id int64, team uint8, reason string) error {
	return failed(b.db.SetWinner(ctx, by, id, team, reason))
}

func (b *storeBot) Resolve(ctx context.Context, by stats.Identity, id int64, note string) error {
	return failed(b.db.ResolveReport(ctx, by, id, note))
}

func (b *storeBot) Undo(ctx context.Context, by stats.Identity, id int64) error {
	return failed(b.db.Undo(ctx, by, id))
}

type fixture struct {
	testing.TB
	*web.Site
	db      *store.Store
	bot     *storeBot
	tokens  web.Tokens
	replays *archive.Dir
	cookie  string
}

func newSite(tb testing.TB, change ...func(*web.Options)) *fixture {
	return siteOn(tb, filepath.Join(tb.TempDir(), "wisp.db"), change...)
}

func siteOn(tb testing.TB, database string, change ...func(*web.Options)) *fixture {
	db, err := store.Open(tb.Context(), database)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, db.Close()) })
	options := web.DefaultOptions()
	for _, c := range change {
		c(&options)
	}
	f := &fixture{TB: tb, db: db, bot: &storeBot{db: db}, tokens: web.Tokens(tb.TempDir()), replays: archive.New(tb.TempDir(), archive.Options{})}
	f.Site, err = web.New(web.Config{
		Options: options, Store: db, Replays: f.replays, Tokens: f.tokens, Bot: f.bot,
		Metrics: prometheus.NewRegistry(), Log: slog.New(slog.NewTextHandler(tb.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
	})
	require.NoError(tb, err)
	return f
}

// hostile is a name, and a line of chat, that must stay text.
const hostile = "=1+1|cffff0000\"'><img src=x id=injected>/\xff?#"

var (
	rogue  = stats.Identity{Realm: sample.Realm, Name: hostile}
	season = sample.Season{Games: 60, Players: 25, Seed: 1, End: time.Now().Add(-time.Hour)}
)

// The games that fill adds after the season.
const (
	disputedGame = "61"
	w3mmdGame    = "62"
)

// fill stores a season, a disputed game with a report, a W3MMD game, bans and lobbies, with hostile text wherever players choose it.
func (f *fixture) fill() *fixture {
	ctx := f.Context()
	f.bot.mu.Lock()
	f.bot.state.Accounts = []web.RealmAccount{{Identity: admin, Lobby: hostile, Problem: "wrong password"}}
	f.bot.state.Hosts = []web.HostState{{Name: "north", Region: "eu", Online: true, Drained: true}}
	f.bot.mu.Unlock()
	require.NoError(f, season.Fill(ctx, f.db))
	g := season.Game(0)
	g.Key, g.Name, g.Map, g.Owner, g.StartedAt, g.Disputes = "disputed", hostile, hostile, rogue, season.End, []string{hostile}
	g.Players[0].Identity, g.DotA.Players[0].Name, g.DotA.Players[0].Hero = rogue, hostile, "H666"
	g.Chat = append(g.Chat, stats.ChatLine{Name: hostile, Scope: stats.ChatAllies, Text: "secret plan " + hostile})
	g.Events = append(g.Events, stats.Event{Kind: stats.EventTower, Actor: hostile, Target: hostile, Detail: hostile})
	id, err := f.db.SaveGame(ctx, g)
	require.NoError(f, err)
	replay := filepath.Join(f.TempDir(), "replay")
	require.NoError(f, os.WriteFile(replay, []byte("recorded game"), 0o600))
	require.NoError(f, f.replays.Put(id, replay))

	require.NoError(f, failed(f.db.SaveGame(ctx, &stats.Game{
		Key: "w3mmd", Name: "towers", Map: "Tower Wars.w3x", StartedAt: season.End, Duration: time.Hour,
		Players: []stats.Player{{Identity: rogue, PID: 1, Verified: true}, {Identity: sample.Player(0), PID: 2, Team: 1}, {Identity: admin, PID: 3, Observer: true}},
		W3MMD:   &stats.W3MMD{Players: []stats.W3MMDPlayer{{Name: hostile, Flag: stats.Winner, Vars: stats.Vars{{Name: "income", Number: 1250}, {Name: "race", IsText: true, Text: hostile}}}}},
		Events:  []stats.Event{{Kind: stats.EventMap, Target: "leak", Detail: "A wave leaks"}},
	})))
	require.NoError(f, failed(f.db.FileReport(ctx, store.Complaint{GameKey: g.Key, GameName: g.Name, By: sample.Player(1), Player: rogue, Reason: hostile})))
	require.NoError(f, failed(f.bot.Ban(ctx, admin, store.BanOrder{
		Target: store.Target{Player: rogue, Range: netip.MustParsePrefix("198.18.7.0/24")}, Reason: hostile, GameKey: "open", GameName: "password1",
	})))
	require.NoError(f, failed(f.bot.Host(ctx, admin, web.HostOrder{Name: hostile, Map: hostile, Owner: rogue, Reserved: []stats.Identity{rogue}})))
	require.NoError(f, failed(f.bot.Host(ctx, admin, web.HostOrder{Name: "password1", Private: true, Reserved: []stats.Identity{{Name: "Hidden"}}})))
	return f
}

func profile(who stats.Identity) string {
	return "/players/" + who.Realm + "/" + url.PathEscape(who.Name)
}

// publicPages and publicData are of a filled site.
var (
	publicPages = []string{
		"/", "/ladder", "/games", "/games/1", "/games/" + disputedGame, "/games/" + w3mmdGame, "/players",
		profile(sample.Player(0)), profile(rogue), "/heroes", "/maps", "/bans", "/bans?past=true", "/admin/login",
	}
	publicData = []string{
		"/api/v1/live", "/api/v1/ladder?offset=1&limit=5", "/api/v1/games", "/api/v1/games/1", "/api/v1/games/" + disputedGame, "/api/v1/games/" + w3mmdGame,
		"/api/v1/players?limit=5", "/api/v1" + profile(sample.Player(0)), "/api/v1" + profile(sample.Player(0)) + "/games?limit=5", "/api/v1/heroes",
		"/api/v1/maps", "/api/v1/bans?past=true", "/api/v1/ladder.csv", "/api/v1/games.csv", "/api/v1/bans.csv", "/api/v1/openapi.yaml",
	}
)

// do sends a request with pairs of headers, and keeps any cookie.
func (f *fixture) do(method, target, body string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, target, strings.NewReader(body))
	r.Header.Set("Cookie", f.cookie)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	w := httptest.NewRecorder()
	f.ServeHTTP(w, r)
	if cookie := w.Header().Get("Set-Cookie"); cookie != "" {
		f.cookie, _, _ = strings.Cut(cookie, ";")
	}
	return w
}

func (f *fixture) get(target string) string {
	f.Helper()
	w := f.do(http.MethodGet, target, "")
	require.Equal(f, http.StatusOK, w.Code, target)
	return w.Body.String()
}

func read[T any](f *fixture, target string) (data T) {
	f.Helper()
	require.NoError(f, json.Unmarshal([]byte(f.get(target)), &data))
	return data
}

func (f *fixture) code(who stats.Identity) string {
	_, code, _ := strings.Cut(f.LoginLink(who), "?code=")
	return code
}

func (f *fixture) signIn(code string, headers ...string) int {
	return f.do(http.MethodPost, "/admin/login", "code="+code, headers...).Code
}

func (f *fixture) signedIn() bool { return f.do(http.MethodGet, "/admin", "").Code == http.StatusOK }

func (f *fixture) token(name string, as stats.Identity) string {
	secret, err := f.tokens.Create(web.Token{Name: name, As: as, Until: time.Now().Add(24 * time.Hour)})
	require.NoError(f, err)
	return secret
}
