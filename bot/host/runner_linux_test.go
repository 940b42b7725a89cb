package host

import (
	"net"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/bot/game"
)

func TestSteadyTickAllocatesNothingFromSocketToJournal(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector, which runs the short tests, makes pools forget")
	}
	b := newBench(t)
	b.start(nil)
	r, err := b.host.newRunner("steady", time.Now())
	require.NoError(t, err)
	defer r.release()
	r.adverts, r.game = &adverts{}, tenLoaded(b, "steady", func(g *game.Game) { g.Advance(0).Reset() })

	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	var clients [players]net.Conn
	for i := range clients {
		clients[i], err = net.Dial("tcp4", listener.Addr().String())
		require.NoError(t, err)
		defer clients[i].Close()
		accepted, err := listener.Accept()
		require.NoError(t, err)
		r.adopt(accepted)
	}
	answer, heard, failed := slices.Concat(keepalive, order), make([]byte, readSize), false
	tick := func() {
		_, eager := r.step()
		r.transport.wait(time.Now(), eager)
		r.created = r.created.Add(-game.DefaultOptions().Latency)
		for _, c := range clients {
			_, readErr := c.Read(heard)
			_, writeErr := c.Write(answer)
			failed = failed || readErr != nil || writeErr != nil
		}
	}
	for range 150 { // past the first acknowledgements
		tick()
	}
	require.Zero(t, testing.AllocsPerRun(100, tick))
	require.False(t, failed)
	require.Len(t, r.game.Status().Players, players)
}
