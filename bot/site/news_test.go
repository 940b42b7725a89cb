package site_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/link"
	"wisp/bot/manager"
	"wisp/bot/site"
	"wisp/stats"
	"wisp/stats/discord"
	"wisp/stats/league"
	"wisp/stats/store"
)

func TestNewsNamesNoPrivateGameAndKeepsNamesText(t *testing.T) {
	posts := make(chan string, 4)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var body struct{ Content string }
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&body))
		posts <- body.Content
	}))
	defer server.Close()
	t.Setenv("HOOK", server.URL)
	news, err := site.NewNews(discord.Options{Lobbies: "${HOOK}", Results: server.URL, Reports: server.URL}, "https://example.org/", slog.Default())
	require.NoError(t, err)

	ann, bob := stats.Identity{Name: "*ann*"}, stats.Identity{Name: "bob"}
	events := make(chan manager.Event, 5)
	events <- manager.Event{Kind: manager.LobbyOpened, Lobby: link.Status{Name: "secret", Private: true}}
	events <- manager.Event{Kind: manager.LobbyOpened, Lobby: link.Status{Name: "@everyone", Map: "dota", Owner: ann}}
	events <- manager.Event{Kind: manager.ReportFiled, Report: store.Report{ID: 3, Complaint: store.Complaint{GameName: "secret", By: ann, Player: bob, Reason: "afk"}}}
	events <- manager.Event{Kind: manager.ResultStored, Game: &stats.Game{ID: 7, Name: "final", League: "l", Duration: time.Hour}, Booking: store.Booking{
		Status: league.Counted, Players: []store.Booked{{Identity: ann, Result: stats.Winner, Change: 12}, {Identity: bob, Result: stats.Loser, Change: -9}},
	}}
	events <- manager.Event{Kind: manager.ResultStored, Game: &stats.Game{ID: 8, League: "l"}, Booking: store.Booking{
		Status: league.Counted, Stale: true, Players: []store.Booked{{Identity: bob, Result: stats.Winner}},
	}}
	close(events)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go news.Run(ctx, events)
	assert.Equal(t, `Lobby open: **\@everyone** on dota, by \*ann\*`, <-posts)
	assert.Equal(t, "Report 3: **\\*ann\\*** reports **bob**: afk\n<https://example.org/admin>", <-posts)
	assert.Equal(t, "Game 7, **final**, ended after 60 min.\nWon: \\*ann\\* (+12)\nLost: bob (-9)\n<https://example.org/games/7>", <-posts)
	assert.Contains(t, <-posts, "Won: bob\n", "a change that is not yet known is left out")
}

func TestAWebhookThatIsNoURLIsNamedButNotShown(t *testing.T) {
	_, err := site.NewNews(discord.Options{Results: "discord.com/secret"}, "", slog.Default())
	require.ErrorContains(t, err, "discord.results")
	assert.NotContains(t, err.Error(), "secret")
}
