package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/stats"
	"wisp/stats/store/sample"
	"wisp/stats/web"
)

// forbidOtherKeys makes a key that the file does not describe a failure.
func forbidOtherKeys(ref *openapi3.SchemaRef) {
	if ref == nil {
		return
	}
	if len(ref.Value.Properties) > 0 {
		ref.Value.AdditionalProperties.Has = new(false)
	}
	forbidOtherKeys(ref.Value.Items)
	for _, property := range ref.Value.Properties {
		forbidOtherKeys(property)
	}
}

func TestTheOpenAPIFileHoldsToTheHandlers(t *testing.T) {
	f := newSite(t, func(o *web.Options) { o.PublishChat = true })
	spec, err := openapi3.NewLoader().LoadFromData([]byte(f.get("/api/v1/openapi.yaml")))
	require.NoError(t, err)
	spec.Servers = nil
	router, err := legacy.NewRouter(spec)
	require.NoError(t, err)
	var described []string
	for path, item := range spec.Paths.Map() {
		for method, operation := range item.Operations() {
			described = append(described, method+" "+path)
			for _, response := range operation.Responses.Map() {
				for _, content := range response.Value.Content {
					forbidOtherKeys(content.Schema)
				}
			}
		}
	}
	require.ElementsMatch(t, f.APIPatterns(), described)

	token, succeeded := f.token("test", admin), map[string]bool{}
	check := func(method, target, body string) {
		r := httptest.NewRequest(method, target, strings.NewReader(body))
		r.Header.Set("Content-Type", "application/json")
		route, params, err := router.FindRoute(r)
		require.NoError(t, err, target)
		asked := &openapi3filter.RequestValidationInput{
			Request: r, PathParams: params, Route: route, Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc},
		}
		require.NoError(t, openapi3filter.ValidateRequest(t.Context(), asked), target)
		w := f.do(method, target, body, "Authorization", "Bearer "+token)
		answer := &openapi3filter.ResponseValidationInput{RequestValidationInput: asked, Status: w.Code, Header: w.Header()}
		assert.NoError(t, openapi3filter.ValidateResponse(t.Context(), answer.SetBodyBytes(w.Body.Bytes())), target)
		succeeded[method+" "+route.Path] = w.Code < http.StatusMultipleChoices
	}
	for _, prepare := range []func(){func() {}, func() { f.fill() }} {
		prepare()
		for _, target := range publicData {
			check(http.MethodGet, target, "")
		}
	}
	for _, order := range spec.Components.Parameters["sort"].Value.Schema.Value.Enum {
		f.get(fmt.Sprint("/api/v1/ladder?sort=", order))
	}
	check(http.MethodPost, "/api/v1/bans", `{"player": {"realm": "a", "name": "b"}, "address": "192.0.2.1", "length": "7d", "reason": "c", "game_id": 1}`)
	check(http.MethodPost, "/api/v1/lobbies", `{"name": "final", "map": "dota", "unrated": true, "mode": "cm", "private": true,
		"owner": {"realm": "a", "name": "b"}, "reserved": [{"realm": "a", "name": "c"}]}`)
	for _, operation := range described {
		assert.True(t, succeeded[operation], operation)
	}
}

func TestChangesThroughTheAPINeedAnAdminsToken(t *testing.T) {
	f := newSite(t)
	f.signIn(f.code(admin))
	const ban = `{"player": {"realm": "a", "name": "b"}, "length": "forever"}`
	good := "Bearer " + f.token("good", admin)
	for _, c := range []struct {
		header, body string
		want         int
	}{
		{"", ban, 401}, {"Bearer wisp_wrong", ban, 401}, {"Bearer " + f.token("player", rogue), ban, 403},
		{good, `{"player": {"realm": "a", "name": "b"}}`, 400}, {good, `{"lenght": "7d"}`, 400}, {good, `{"length": "7d"}`, 400},
		{good, `{"address": "here", "length": "7d"}`, 400}, {good, strings.Repeat(" ", 1<<20) + ban, 400}, {good, ban, 201},
	} {
		assert.Equal(t, c.want, f.do(http.MethodPost, "/api/v1/bans", c.body, "Authorization", c.header).Code, "%.80s", c.body)
	}
	assert.Len(t, read[struct{ Items []struct{} }](f, "/api/v1/bans").Items, 1)
	assert.Equal(t, http.StatusUnauthorized, f.do(http.MethodPost, "/api/v1/lobbies", `{"name": "a"}`).Code)
}

type item struct {
	stats.Identity
	ID, Rank, Rating, Games, Wins, Losses int
	Change                                int `json:"rating_change"`
}

func all(f *fixture, target string) (items []item) {
	for target != "" {
		page := read[struct {
			Items []item
			Next  string
		}](f, target)
		items, target = append(items, page.Items...), page.Next
	}
	return items
}

func TestPagesAddUpToTheWholeList(t *testing.T) {
	f := newSite(t).fill()
	for _, list := range []string{"/games?", "/players?", "/ladder?order=asc&", "/ladder?sort=wins&order=asc&", "/bans?past=true&", profile(sample.Player(0)) + "/games?"} {
		whole := all(f, "/api/v1"+list+"limit=100")
		assert.Greater(t, len(whole), 1, list)
		assert.Equal(t, whole, all(f, "/api/v1"+list+"limit=1"), list)
	}
	assert.Len(t, all(f, "/api/v1/games"), season.Games+2)
	assert.Len(t, all(f, "/api/v1/games?map=Tower+Wars.w3x"), 1)
	assert.Len(t, all(f, "/api/v1/players?q=aSH"), 2)
	assert.Len(t, all(f, "/api/v1/ladder?q=FANG"), 3)
}

func TestTheLadderSortsByEachFigureAndFindsNewNamesInAnyCase(t *testing.T) {
	f := newSite(t).fill()
	type figures map[string]any
	for sort, key := range map[string]func(func(string) float64) float64{
		"rating": nil, "games": nil, "wins": nil, "losses": nil, "streak": nil, "leaves": nil,
		"win_rate": func(of func(string) float64) float64 { return of("wins") / (of("wins") + of("losses")) },
		"kda": func(of func(string) float64) float64 {
			return (of("mean_kills") + of("mean_assists")) / of("mean_deaths")
		},
	} {
		var values []float64
		for _, rung := range read[struct{ Items []figures }](f, "/api/v1/ladder?order=asc&sort="+sort).Items {
			of := func(name string) float64 { return rung[name].(float64) }
			if key == nil {
				values = append(values, of(sort))
			} else {
				values = append(values, key(of))
			}
		}
		assert.Len(t, values, season.Players, sort)
		assert.IsNonDecreasing(t, values, sort)
	}
	assert.Empty(t, all(f, "/api/v1/ladder?q=ЖУК"))
	g := season.Game(1)
	g.Key, g.Players[0].Name = "another", "Жук"
	require.NoError(t, failed(f.db.SaveGame(t.Context(), g)))
	require.Eventually(t, func() bool { return len(all(f, "/api/v1/ladder?q=ЖУК")) == 1 }, time.Minute, time.Millisecond)
}

func TestTheLadderFollowsNewResultsAndRulings(t *testing.T) {
	f := newSite(t)
	require.NoError(t, season.Fill(t.Context(), f.db))
	before := f.get("/api/v1/ladder")
	unchanged := func() bool { return f.get("/api/v1/ladder") == before }
	g := season.Game(0)
	g.Key, g.StartedAt = "another", season.End
	id, err := f.db.SaveGame(t.Context(), g)
	require.NoError(t, err)
	require.Eventually(t, func() bool { return !unchanged() }, time.Minute, time.Millisecond)
	require.NoError(t, f.bot.Void(t.Context(), admin, id, ""))
	require.Eventually(t, unchanged, time.Minute, time.Millisecond)
}

func TestPagesSayWhenRatingsMayYetChange(t *testing.T) {
	f := newSite(t)
	require.NoError(t, season.Fill(t.Context(), f.db))
	require.NoError(t, failed(f.db.Rerate(t.Context(), admin, sample.League)))
	for _, stale := range []bool{true, false} {
		for _, page := range []string{"/ladder", "/games/1"} {
			assert.Equal(t, stale, strings.Contains(f.get(page), "being rated again"), page)
			assert.Equal(t, stale, read[struct{ Stale bool }](f, "/api/v1"+page).Stale, page)
		}
		require.NoError(t, f.db.Settle(t.Context()))
	}
}

func TestFiguresAgreeWithTheStoreAndWithEachOtherAfterARuling(t *testing.T) {
	f := newSite(t)
	require.NoError(t, season.Fill(t.Context(), f.db))
	require.NoError(t, f.bot.Void(t.Context(), admin, 1, ""))
	newcomer, err := f.db.Standing(t.Context(), sample.League, admin)
	require.NoError(t, err)
	var wins int
	for _, rung := range all(f, "/api/v1/ladder") {
		standing, err := f.db.Standing(t.Context(), sample.League, rung.Identity)
		require.NoError(t, err)
		assert.Equal(t, []int{standing.Rank, standing.Rating}, []int{rung.Rank, rung.Rating})
		rating := newcomer.Rating
		for _, game := range all(f, "/api/v1"+profile(rung.Identity)+"/games") {
			rating += game.Change
		}
		assert.Equal(t, rung.Rating, rating, "the history leads to the rating")
		form := read[struct{ Form item }](f, "/api/v1"+profile(rung.Identity)).Form
		assert.Equal(t, []int{rung.Wins, rung.Losses}, []int{form.Wins, form.Losses})
		wins += rung.Wins
	}
	for _, hero := range all(f, "/api/v1/heroes") {
		wins -= hero.Wins
	}
	assert.Zero(t, wins, "each win is a player's and a hero's")
	activity := read[struct{ Maps, Months []item }](f, "/api/v1/maps")
	assert.Equal(t, season.Games, activity.Maps[0].Games)
}
