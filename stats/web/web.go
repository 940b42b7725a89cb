// Package web is wisp's HTTP server.
package web

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"time"
)

// Options is the [web] section of the config.
type Options struct {
	// Listen is the server's address. Empty turns the server off.
	Listen string `toml:"listen"`
}

// DefaultOptions keeps the server on loopback.
func DefaultOptions() Options { return Options{Listen: "127.0.0.1:8080"} }

const (
	requestTimeout = 10 * time.Second
	maxHeaderBytes = 16 << 10
)

// Serve answers requests on l until ctx ends, which is no error.
func Serve(ctx context.Context, l net.Listener) error {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "ok\n") // a client that has left needs no answer
	})
	server := &http.Server{
		Handler:        mux,
		ReadTimeout:    requestTimeout,
		WriteTimeout:   requestTimeout,
		MaxHeaderBytes: maxHeaderBytes,
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(l); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
