package client

import (
	"bytes"
	"io"
	"net"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"wisp/w3gs"
)

// inLobby gives a session whose host has sent toLobby, and then all that the host received.
func inLobby(t *testing.T) (*Session, net.Conn, <-chan []byte) {
	host, conn := net.Pipe()
	s := Attach(conn, newAnn())
	received := make(chan []byte, 1)
	go func() {
		all, _ := io.ReadAll(host)
		received <- all
	}()
	for _, packet := range toLobby {
		_, err := host.Write(w3gs.Append(nil, packet))
		require.NoError(t, err)
	}
	require.NoError(t, s.Wait(t.Context(), (*Player).HasMap))
	return s, host, received
}

func never(*Player) bool { return false }

func TestCloseSendsTheLastOutput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _, received := inLobby(t)
		s.Do(func(p *Player) { p.Leave(w3gs.LeftLobby) })
		require.NoError(t, s.Close())
		require.True(t, bytes.HasSuffix(<-received, w3gs.Append(nil, w3gs.Leave{Reason: w3gs.LeftLobby})))
	})
}

func TestSessionEndsWithItsCause(t *testing.T) {
	for want, last := range map[string][]byte{
		"no ping":                 nil,
		"Tick is out of place":    w3gs.Append(nil, tick),
		"impossible frame length": {w3gs.Magic, 1, 0, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			s, host, _ := inLobby(t)
			_, err := host.Write(last)
			require.NoError(t, err)
			require.ErrorContains(t, s.Wait(t.Context(), never), want)
			require.ErrorContains(t, s.Close(), want)
		})
	}
}

func TestHangingUpBreaksNoRule(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, host, _ := inLobby(t)
		require.NoError(t, host.Close())
		require.ErrorIs(t, s.Wait(t.Context(), never), ErrDisconnected)
		require.NoError(t, s.Close())
	})
}
