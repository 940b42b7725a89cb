package web_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wisp/stats/store"
	"wisp/stats/store/sample"
	"wisp/testdata/leaguebench"
)

// queries are tried, besides none, on each page and API call with that path. {id}, {name} and {depth} are drawn anew each round.
var queries = map[string][]string{
	"/ladder": {
		"offset={depth}", "offset={depth}&limit=500", "order=asc", "sort=games", "sort=kda", "sort=win_rate&order=asc&offset={depth}", "sort=kda&offset={depth}",
		"q=nobody", "q=fang1", "q=o", "q=o&sort=kda&offset={depth}",
	},
	"/games":                             {"before={id}&limit=500", "map=Simulated+DotA&before={id}", "map=none"},
	"/players":                           {"q=storm&limit=500", "q=nobody", "offset={depth}"},
	"/players/{realm}/{name}":            {"before={id}"},
	"/players/{realm}/{name}/games":      {"before={id}&limit=100"},
	"/players/{realm}/{name}/rating.svg": {"wide"},
	"/bans":                              {"past=true&limit=500", "past=true&before={depth}"},
	"/admin":                             {"list=pending&before={id}", "list=reports&limit=500"},
	"/admin/log":                         {"before={depth}&limit=500"},
}

// tour is one round of requests.
type tour struct {
	*fixture
	survey leaguebench.Survey
	values *strings.Replacer
	bearer string
	posted []string
}

func (t *tour) visit(method, pattern, target, body string) (w *httptest.ResponseRecorder) {
	target = t.values.Replace(target)
	t.survey.Time(method+" "+pattern, func() { w = t.do(method, target, body, "Authorization", t.bearer) })
	require.True(t, w.Code < http.StatusBadRequest || pattern == "/", "%s: %d", target, w.Code)
	return w
}

func (t *tour) read(path string) {
	target := strings.TrimSuffix(path, "{$}")
	if path == "/" {
		target = "/nothing"
	}
	t.visit(http.MethodGet, path, target+"?league="+sample.League, "")
	for _, query := range queries[strings.TrimSuffix(strings.TrimPrefix(path, "/api/v1"), ".csv")] {
		t.visit(http.MethodGet, path+"?"+query, target+"?league="+sample.League+"&"+query, "")
	}
}

// post gives the audit entry that was made last.
func (t *tour) post(path string, id int64, body string) store.AuditEntry {
	t.visit(http.MethodPost, path, strings.Replace(path, "{id}", fmt.Sprint(id), 1), body)
	require.NotContains(t, t.do(http.MethodGet, "/admin/login", "").Body.String(), "callout bad", path)
	t.posted = append(t.posted, "POST "+path)
	entries, err := t.db.Audit(t.Context(), store.Page{Size: 1})
	require.NoError(t, err)
	return entries[0]
}

// change takes back all that it does.
func (t *tour) change(game int64) {
	const undo = "/admin/log/{id}/undo"
	t.post("/admin/logout", 0, "")
	t.post("/admin/login", 0, "code="+t.code(admin))
	t.post(undo, t.post("/admin/games/{id}/void", game, "").ID, "")
	t.post(undo, t.post("/admin/games/{id}/winner", game, "team=1").ID, "")
	t.post(undo, t.post("/admin/reports/{id}/resolve", 1, "").ID, "")
	t.post("/admin/bans/{id}/lift", t.post("/admin/bans", 0, "realm=a&name=b&length=1d").Target, "")
	t.post(undo, t.post("/api/v1/bans", 0, `{"address": "192.0.2.0/24", "length": "1d"}`).ID, "")
	t.post("/api/v1/lobbies", 0, `{"name": "final"}`)
	t.post("/admin/close", 0, "key=final")
}

// BenchmarkPages asks for every route once a round. The players are the hundredth who have played most.
func BenchmarkPages(b *testing.B) {
	l, random := leaguebench.Fill(b), rand.New(rand.NewPCG(1, 2))
	f := siteOn(b, l.Path)
	f.signIn(f.code(admin))
	t := &tour{fixture: f, survey: leaguebench.Survey{}, bearer: "Bearer " + f.token("bench", admin)}
	replay := filepath.Join(b.TempDir(), "replay")
	for round := 0; b.Loop(); round++ {
		game, err := f.db.SaveGame(b.Context(), l.NewGame()) // with events and chat, and nothing that is cached outlasts it
		require.NoError(b, err)
		require.NoError(b, os.WriteFile(replay, make([]byte, 1<<20), 0o600))
		require.NoError(b, f.replays.Put(game, replay))
		t.values = strings.NewReplacer(
			"/games/{id}", fmt.Sprint("/games/", game), "{id}", fmt.Sprint(1+random.IntN(l.Games)), "{depth}", fmt.Sprint(random.IntN(l.Players)),
			"{realm}", sample.Realm, "{name}", sample.Player(round*7919%(l.Players/100)).Name, "{file}", "site.css",
		)
		patterns := append(f.Patterns(), "GET /healthz", "GET /metrics")
		for _, pattern := range patterns {
			if path, ok := strings.CutPrefix(pattern, "GET "); ok {
				t.read(path)
			}
		}
		t.change(game)
		require.Subset(b, t.posted, slices.DeleteFunc(patterns, func(p string) bool { return strings.HasPrefix(p, "GET ") }))
	}
	t.survey.Report(b)
}
