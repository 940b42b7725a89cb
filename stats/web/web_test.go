package web_test

import (
	"context"
	"net"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"wisp/stats/web"
)

func TestServesHealthUntilStopped(t *testing.T) {
	l, err := net.Listen("tcp4", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- web.Serve(ctx, l) }()

	for path, want := range map[string]int{"/healthz": http.StatusOK, "/wisp.db": http.StatusNotFound} {
		resp, err := http.Get("http://" + l.Addr().String() + path)
		require.NoError(t, err)
		resp.Body.Close()
		require.Equal(t, want, resp.StatusCode, path)
	}
	stop()
	require.NoError(t, <-done)
}
