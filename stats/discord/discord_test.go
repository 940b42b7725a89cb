package discord_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"wisp/stats/discord"
)

// mock keeps Discord's documented rules: 1 to 2000 characters, mentions unless
// turned off, rate limits told in headers, and 429 with Retry-After past them.
type mock struct {
	failures            []int // statuses to answer first; 0 is a network error
	resetAt             time.Time
	left                int
	posts               []string
	calls, pings, early int
}

func (m *mock) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	m.calls++
	if len(m.failures) == 0 {
		w.WriteHeader(m.answer(w.Header(), r))
		return w.Result(), nil
	}
	status := m.failures[0]
	if m.failures = m.failures[1:]; status == 0 {
		return nil, errors.New("no route")
	} else if status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "65")
		m.resetAt, m.left = time.Now().Add(65*time.Second), 0
	}
	w.WriteHeader(status)
	return w.Result(), nil
}

func (m *mock) answer(h http.Header, r *http.Request) int {
	if !time.Now().Before(m.resetAt) {
		m.resetAt, m.left = time.Now().Add(2*time.Second), 5
	}
	wait := fmt.Sprintf("%.3f", time.Until(m.resetAt).Seconds())
	if m.left == 0 {
		m.early++
		h.Set("Retry-After", wait)
		return http.StatusTooManyRequests
	}
	m.left--
	h.Set("X-RateLimit-Remaining", fmt.Sprint(m.left))
	h.Set("X-RateLimit-Reset-After", wait)
	var body struct {
		Content  string
		Mentions struct{ Parse []string } `json:"allowed_mentions"`
	}
	if json.NewDecoder(r.Body).Decode(&body) != nil || r.Header.Get("Content-Type") != "application/json" ||
		body.Content == "" || utf8.RuneCountInString(body.Content) > 2000 {
		return http.StatusBadRequest
	}
	if body.Mentions.Parse == nil || len(body.Mentions.Parse) > 0 {
		m.pings++
	}
	m.posts = append(m.posts, body.Content)
	return http.StatusNoContent
}

func (m *mock) receive(t *testing.T, messages ...string) (log string) {
	var logged bytes.Buffer
	synctest.Test(t, func(t *testing.T) {
		hook := discord.New("http://127.0.0.1/api/webhooks/1/secret", &http.Client{Transport: m}, slog.New(slog.NewTextHandler(&logged, nil)))
		for _, text := range messages {
			hook.Post(text)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		hook.Run(ctx)
	})
	return logged.String()
}

func TestABurstArrivesInOrderWithinTheRateLimitAndTheQueueIsBounded(t *testing.T) {
	var messages []string
	for i := range 300 {
		messages = append(messages, fmt.Sprint("@everyone ", i))
	}
	var m mock
	m.receive(t, messages...)
	assert.Equal(t, messages[:256], m.posts)
	assert.Zero(t, m.early)
	assert.Zero(t, m.pings)
}

func TestPassingFailuresAreRetriedNoSoonerThanAsked(t *testing.T) {
	m := mock{failures: []int{502, 0, 429}}
	m.receive(t, "a", "b")
	assert.Equal(t, []string{"a", "b"}, m.posts)
	assert.Zero(t, m.early)
}

func TestADeletedWebhookIsNotCalledAgainAndItsURLIsNeverLogged(t *testing.T) {
	m := mock{failures: []int{0, 0, 0, 0, 0, 404}}
	log := m.receive(t, "a", "b", "c")
	assert.Equal(t, 6, m.calls)
	assert.Contains(t, log, "no route")
	assert.Contains(t, log, "make a new one")
	assert.NotContains(t, log, "secret")
}

func TestALongMessageIsCutBetweenCharacters(t *testing.T) {
	var m mock
	m.receive(t, strings.Repeat("я", 3000))
	assert.Equal(t, []string{strings.Repeat("я", 998) + "…"}, m.posts)
}

func TestEscapeLeavesNoMarkup(t *testing.T) {
	assert.Equal(t, "\\*a\\* \\[b\\]\\(http\\:\\/\\/c\\) \\<\\@1\\> \\# \uFFFD", discord.Escape("*a* [b](http://c) <@1>\n# \xff"))
}
