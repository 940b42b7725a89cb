// Package discord posts to a channel through a webhook, within Discord's limits.
package discord

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/cenkalti/backoff/v5"
)

const (
	queueSize   = 256
	maxTries    = 5
	maxWait     = time.Hour
	postTimeout = 10 * time.Second
	// Discord takes 2000 characters. This many bytes are never more.
	maxContent = 2000
	// suppressEmbeds keeps links from unfolding into previews.
	suppressEmbeds = 1 << 2
)

var errGone = errors.New("the webhook was deleted or its token is wrong; make a new one and put its URL in the config")

// Webhook is one channel's queue of messages.
type Webhook struct {
	url    string
	client *http.Client
	log    *slog.Logger
	queue  chan string
	next   time.Time // Discord allows no post before
}

// New posts nothing before Run. The URL is a secret, and is never logged.
func New(webhookURL string, client *http.Client, log *slog.Logger) *Webhook {
	return &Webhook{url: webhookURL, client: client, log: log, queue: make(chan string, queueSize)}
}

// Post queues a message in Markdown, or drops it if the queue is full. It never blocks.
func (w *Webhook) Post(markdown string) {
	if len(markdown) > maxContent {
		markdown = strings.ToValidUTF8(markdown[:maxContent-len("…")], "") + "…"
	}
	select {
	case w.queue <- markdown:
	default:
		w.log.Debug("Discord's queue is full; a message is dropped")
	}
}

// Run posts in order until ctx ends. It gives up a webhook that is gone, since Discord blocks those who keep trying.
func (w *Webhook) Run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case text := <-w.queue:
			_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, w.send(ctx, text) },
				backoff.WithMaxTries(maxTries), backoff.WithMaxElapsedTime(0))
			if err != nil && ctx.Err() == nil {
				w.log.Warn("a message did not reach Discord", "error", err)
			}
			if errors.Is(err, errGone) {
				return
			}
		}
	}
}

type message struct {
	Content  string `json:"content"`
	Flags    int    `json:"flags"`
	Mentions struct {
		Parse [0]string `json:"parse"` // an empty list turns every mention off
	} `json:"allowed_mentions"`
}

func (w *Webhook) send(ctx context.Context, text string) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Until(w.next)):
	}
	ctx, cancel := context.WithTimeout(ctx, postTimeout)
	defer cancel()
	body, _ := json.Marshal(message{Content: text, Flags: suppressEmbeds}) // has nothing that can fail
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url, bytes.NewReader(body))
	if err != nil {
		return errGone
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := w.client.Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err // without the URL
	}
	defer resp.Body.Close()
	if resp.Header.Get("X-RateLimit-Remaining") == "0" {
		w.waitFor(resp.Header.Get("X-RateLimit-Reset-After"))
	}
	w.waitFor(resp.Header.Get("Retry-After"))
	return verdict(resp.StatusCode)
}

func (w *Webhook) waitFor(seconds string) {
	if n, err := strconv.ParseFloat(seconds, 64); err == nil && n > 0 {
		w.next = time.Now().Add(time.Duration(min(n, maxWait.Seconds()) * float64(time.Second)))
	}
}

func verdict(status int) error {
	err := fmt.Errorf("it answered %d %s", status, http.StatusText(status))
	switch {
	case status < http.StatusMultipleChoices:
		return nil
	case status == http.StatusUnauthorized || status == http.StatusNotFound:
		return backoff.Permanent(errGone)
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return err
	}
	return backoff.Permanent(err)
}

var punctuation = regexp.MustCompile("[[:punct:]]")

// Escape makes a player's text one line that holds no Markdown, link or mention.
func Escape(text string) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) bool { return !unicode.IsPrint(r) })
	return punctuation.ReplaceAllString(strings.Join(words, " "), `\$0`)
}
