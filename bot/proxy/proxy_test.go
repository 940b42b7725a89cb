package proxy

import (
	"io"
	"log/slog"
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyLoopbackWillDo(t *testing.T) {
	for address, ok := range map[string]bool{"127.0.0.2:1": true, "0.0.0.0:6112": false, "192.0.2.1:6112": false, "[::1]:6112": false} {
		assert.Equal(t, ok, CheckAddress(netip.MustParseAddrPort(address)) == nil, address)
	}
}

func TestRealmThatLeadsBackToTheProxyIsExplained(t *testing.T) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	p, err := New(listener, Options{Realm: listener.Addr().String(), Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	game, conn := net.Pipe()
	go func() { _, _ = game.Write([]byte{1}) }()
	assert.ErrorContains(t, p.serve(t.Context(), conn), "leads back to the proxy")
}

func TestIdleConnectionsAreLimitedAndTimeOut(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		began, first := time.Now(), w.listener.connect()
		for range maxConnections - 1 {
			w.listener.connect()
		}
		_, err := w.listener.connect().Read(make([]byte, 1))
		assert.ErrorIs(w.t, err, io.EOF)
		assert.Zero(w.t, time.Since(began))
		_, err = first.Read(make([]byte, 1))
		assert.ErrorIs(w.t, err, io.EOF)
		assert.Equal(w.t, greetTimeout, time.Since(began))
		pass(0)
		w.logOn("ann")
	})
}
