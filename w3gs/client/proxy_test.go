package client

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wisp/w3gs"
	"wisp/w3gs/gproxy"
)

var ticket = gproxy.HostInit{Port: 6113, Player: ann, Key: 99, EmptyTicks: 2}

// protected gives a player who has got len(toPlaying) frames and sent three.
func protected(t require.TestingT) *Player {
	p := feed(t, New(Options{Name: "ann", HasMap: true, GProxy: true}), toPlaying...)
	require.Equal(t, gproxy.Append(nil, gproxy.ClientInit{Version: 1}), []byte(frames(t, p.TakeOutput())[1]))
	require.NoError(t, p.Receive(gproxy.Append(nil, ticket)))
	return p
}

func TestProxyAddsTheEmptyTicksThatOthersGetFromTheHost(t *testing.T) {
	empty, overflow := w3gs.Tick{}, w3gs.TickOverflow{Blocks: order}
	plain := feed(t, newAnn(), toPlaying...)
	plain.TakeOutput()
	feed(t, plain, empty, empty, tick, empty, empty, overflow, overflow, tick, empty, empty, empty)
	proxied := feed(t, protected(t), tick, overflow, overflow, tick, empty)
	require.Equal(t, plain.Stream(), proxied.Stream())
	require.Equal(t, plain.TakeOutput(), proxied.TakeOutput())
}

func TestCutPlayerLastsAsLongAsItsEmptyTicks(t *testing.T) {
	p := feed(t, protected(t), tick)
	p.Cut()
	require.NoError(t, p.Advance(2*time.Minute+TickPatience))
	require.ErrorContains(t, p.Advance(time.Second), "no tick")
}

func TestCutBeforeTheFirstTickAndRefusalAreFinal(t *testing.T) {
	p := protected(t)
	p.Cut()
	require.Equal(t, Gone, p.Phase())

	p = feed(t, protected(t), tick)
	p.Reconnect()
	require.Equal(t, Playing, p.Phase())
	require.NoError(t, p.Receive(gproxy.Append(nil, gproxy.Reject{Reason: gproxy.RejectNotFound})))
	require.Equal(t, Gone, p.Phase())
}

func TestProxyAcknowledgesAndChecksTheHostsCounts(t *testing.T) {
	p := feed(t, protected(t), tick)
	p.TakeOutput()
	require.NoError(t, p.Advance(gproxy.AckInterval))
	require.Equal(t, gproxy.Append(nil, gproxy.Ack{Received: uint32(len(toPlaying) + 1)}), p.TakeOutput())
	require.ErrorIs(t, p.Receive(gproxy.Append(nil, gproxy.Ack{Received: 5})), gproxy.ErrNeverSent)
	require.NoError(t, p.Receive(gproxy.Append(nil, gproxy.Ack{Received: 4})))
	p.Reconnect()
	require.ErrorContains(t, p.Receive(w3gs.Append(nil, tick)), "before the reconnect was accepted")
	require.ErrorIs(t, p.Receive(gproxy.Append(nil, gproxy.Resumed{Received: 3})), gproxy.ErrForgotten)
}

func TestReconnectResumesWithNoGapAndNoRepeat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		game := slices.Repeat(script{tick, w3gs.Ping{}}, 4)
		steady := feed(t, protected(t), game...)
		steady.Act([]byte("while cut"))
		want := frames(t, feed(t, steady, tick).TakeOutput())

		p := feed(t, protected(t), game...)
		arrived := frames(t, p.TakeOutput())[:rapid.IntRange(0, len(game)).Draw(t, "frames that reached the host")]
		p.Cut()
		p.Act([]byte("while cut"))
		require.NoError(t, p.Advance(time.Duration(rapid.IntRange(0, 180).Draw(t, "seconds"))*time.Second))
		require.Empty(t, p.TakeOutput())
		p.Reconnect()
		require.Equal(t, gproxy.Append(nil, gproxy.Reconnect{Player: ann, Key: 99, Received: uint32(len(toPlaying) + len(game))}), p.TakeOutput())
		require.NoError(t, p.Receive(gproxy.Append(nil, gproxy.Resumed{Received: uint32(3 + len(arrived))})))
		require.False(t, p.IsCut())
		require.Equal(t, want, append(arrived, frames(t, feed(t, p, tick).TakeOutput())...))
		require.Equal(t, steady.Stream(), p.Stream())
	})
}
