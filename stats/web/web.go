// Package web is the stats site, the admin desk and the JSON API.
package web

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"runtime"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"wisp/stats/archive"
	"wisp/stats/browse"
	"wisp/stats/store"
)

const (
	readTimeout    = 10 * time.Second
	writeTimeout   = 2 * time.Minute // a replay over a slow line
	idleTimeout    = time.Minute
	maxHeaderBytes = 16 << 10
	maxBodyBytes   = 16 << 10

	pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

// Config is all that a Site works with.
type Config struct {
	Options Options
	Store   *store.Store
	Replays *archive.Dir
	Tokens  Tokens
	Bot     Bot
	Metrics prometheus.Gatherer
	Log     *slog.Logger
}

// Site is an http.Handler.
type Site struct {
	http.Handler
	cfg      Config
	db       *browse.DB
	base     *url.URL
	proxies  []netip.Prefix
	pages    pages
	gate     *gate
	sessions *sessions
	guesses  *guesses
}

// New fails on options that cannot work.
func New(cfg Config) (s *Site, err error) {
	s = &Site{cfg: cfg, db: browse.New(cfg.Store), gate: newGate(runtime.GOMAXPROCS(0)), sessions: newSessions(), guesses: newGuesses()}
	if s.base, err = cfg.Options.base(); err != nil {
		return nil, err
	}
	if s.proxies, err = cfg.Options.proxies(); err != nil {
		return nil, err
	}
	s.pages = s.newPages()
	crossOrigin := http.NewCrossOriginProtection()
	if s.base.Host != "" { // a proxy may have changed the Host header
		err = crossOrigin.AddTrustedOrigin(s.base.Scheme + "://" + s.base.Host)
	}
	mux := Probes(cfg.Metrics)
	for pattern, h := range s.routes() {
		mux.Handle(pattern, h)
	}
	s.Handler = withHeaders(crossOrigin.Handler(http.MaxBytesHandler(s.underPrefix(mux), maxBodyBytes)))
	return s, err
}

// Probes serves /healthz and /metrics, which is all that a machine without the database has.
func Probes(metrics prometheus.Gatherer) *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(metrics, promhttp.HandlerOpts{MaxRequestsInFlight: 2}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "ok\n") // a client that has left needs no answer
	})
	return mux
}

// routes gives the handlers by pattern.
func (s *Site) routes() map[string]http.Handler {
	routes := map[string]http.Handler{
		"POST /admin/login":      s.serve(s.signIn),
		"POST /admin/logout":     s.serve(s.signOut),
		"GET /games/{id}/replay": http.HandlerFunc(s.replay),
		"GET /static/{file}":     http.HandlerFunc(serveStatic),
	}
	for pattern, h := range map[string]handler{
		"/{$}":                               page("home", s.home),
		"/live":                              fragment("home", "live", s.live),
		"/ladder":                            page("ladder", s.ladder),
		"/games":                             page("games", s.games),
		"/games/{id}":                        page("game", s.gamePage),
		"/games/{id}/kills.svg":              s.killChart,
		"/games/{id}/buildings.svg":          s.buildingChart,
		"/players":                           page("players", s.players),
		"/players/{realm}/{name}":            page("player", s.playerPage),
		"/players/{realm}/{name}/rating.svg": s.ratingChart,
		"/heroes":                            page("heroes", s.heroes),
		"/maps":                              page("maps", s.activity),
		"/months.svg":                        s.monthChart,
		"/bans":                              page("bans", s.bans),
		"/admin":                             forAdmins(page("desk", s.desk)),
		"/admin/log":                         forAdmins(page("log", s.auditLog)),
		"/admin/login":                       page("login", loginForm),
		"/":                                  func(*request) (reply, error) { return reply{}, store.ErrNotFound },
	} {
		routes["GET "+pattern] = s.serve(s.gated(h))
	}
	for pattern, act := range s.actions() {
		routes["POST /admin/"+pattern] = s.serve(forAdmins(s.fromForm(act)))
	}
	for pattern, h := range s.api() {
		routes[pattern] = s.serve(h)
	}
	return routes
}

// underPrefix also serves without the prefix, for proxies that strip it and for probes.
func (s *Site) underPrefix(routes http.Handler) http.Handler {
	if s.base.Path == "" {
		return routes
	}
	mux := http.NewServeMux()
	mux.Handle("/", routes)
	mux.Handle(s.base.Path+"/", http.StripPrefix(s.base.Path, routes))
	return mux
}

func withHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", pagePolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "private, no-cache")
		next.ServeHTTP(w, r)
	})
}

// Serve answers requests on l until ctx ends, which is no error.
func Serve(ctx context.Context, l net.Listener, h http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler: h, ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(limit(l)); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
