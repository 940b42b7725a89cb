package web

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"wisp/stats"
	"wisp/stats/browse"
	"wisp/stats/store"
)

const (
	pageSize    = 50
	maxPageSize = 500
)

// handler makes a whole reply, so that an error never follows half a page.
type handler func(*request) (reply, error)

type reply struct {
	status      int // 0 is OK
	contentType string
	body        []byte
}

// request remembers the first parameter that was wrong, so handlers check once.
type request struct {
	*http.Request
	site    *Site
	header  http.Header // of the reply
	query   url.Values
	session *session // nil unless an admin is signed in
	invalid error
}

// failure is an error in words for the visitor.
type failure struct {
	status int
	text   string
}

func (f failure) Error() string { return f.text }

func (s *Site) serve(h handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, raw *http.Request) {
		r := &request{Request: raw, site: s, header: w.Header(), query: raw.URL.Query()}
		if !r.forProgram() {
			r.session = s.sessionOf(r)
		}
		answer, err := h(r)
		if err = cmp.Or(r.invalid, err); err != nil {
			answer = r.explain(s.failureOf(r, err))
		}
		w.Header().Set("Content-Type", answer.contentType)
		w.WriteHeader(cmp.Or(answer.status, http.StatusOK))
		_, _ = w.Write(answer.body) // a client that has left needs no answer
	})
}

func (r *request) forProgram() bool { return strings.HasPrefix(r.URL.Path, "/api/") }

func (s *Site) failureOf(r *request, err error) failure {
	if f, ok := errors.AsType[failure](err); ok {
		return f
	}
	switch {
	case errors.As(err, new(Refusal)), errors.As(err, new(store.Refusal)), errors.Is(err, browse.ErrSort):
		return failure{http.StatusBadRequest, err.Error()}
	case errors.Is(err, store.ErrNotFound):
		return failure{http.StatusNotFound, "There is no such page, game or player."}
	case r.Context().Err() == nil:
		s.cfg.Log.Error("a web request failed", "path", r.URL.Path, "error", err)
	}
	return failure{http.StatusInternalServerError, "That failed. The bot's log says why."}
}

func (r *request) explain(f failure) (answer reply) {
	if f.status == http.StatusServiceUnavailable || f.status == http.StatusTooManyRequests {
		r.header.Set("Retry-After", strconv.Itoa(int(guessEvery.Seconds())))
	}
	switch {
	case r.forProgram():
		answer, _ = jsonReply(map[string]string{"error": f.text}) // cannot fail
	case f == errBusy: // a page would be more of the work that is being refused
		answer = reply{contentType: "text/plain; charset=utf-8", body: []byte(f.text)}
	default:
		answer, _ = r.render("error", "layout", [2]string{http.StatusText(f.status), f.text}) // the status says enough if this fails
	}
	answer.status = f.status
	return answer
}

// number reads a parameter, or gives otherwise if it is absent or wrong.
func (r *request) number(name string, otherwise, low, high int) int {
	text := r.FormValue(name)
	n, err := strconv.Atoi(text)
	if err == nil && low <= n && n <= high {
		return n
	}
	if text != "" {
		r.invalid = cmp.Or(r.invalid, error(Refusal(fmt.Sprintf("%s must be a whole number from %d to %d", name, low, high))))
	}
	return otherwise
}

// id is that of the path, or 0, which no record has.
func (r *request) id() int64 {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64)
	return id
}

func (r *request) player() stats.Identity {
	return stats.Identity{Realm: r.PathValue("realm"), Name: r.PathValue("name")}
}

// here is the request's own address, with pairs of parameters changed. An empty value removes one.
func (r *request) here(pairs ...string) string {
	query := maps.Clone(r.query)
	for i := 0; i+1 < len(pairs); i += 2 {
		if query.Set(pairs[i], pairs[i+1]); pairs[i+1] == "" {
			query.Del(pairs[i])
		}
	}
	return strings.TrimSuffix(r.site.base.Path+r.URL.EscapedPath()+"?"+query.Encode(), "?")
}

func (r *request) redirect(to string) reply {
	r.header.Set("Location", to)
	return reply{status: http.StatusSeeOther, contentType: "text/plain"}
}

// paged is a run of a list.
type paged[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitzero"` // the address of the next run
}

// newestFirst reads the run that the parameters before and limit ask for.
func newestFirst[T any](r *request, id func(T) int64, load func(store.Page) ([]T, error)) (paged[T], error) {
	return pageOf(r, r.number("limit", pageSize, 1, maxPageSize), id, load)
}

func pageOf[T any](r *request, size int, id func(T) int64, load func(store.Page) ([]T, error)) (paged[T], error) {
	items, err := load(store.Page{Before: int64(r.number("before", 0, 0, math.MaxInt)), Size: size + 1})
	if len(items) <= size {
		return paged[T]{Items: items}, err
	}
	return paged[T]{items[:size], r.here("before", strconv.FormatInt(id(items[size-1]), 10))}, err
}
