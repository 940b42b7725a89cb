package gproxy

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/w3gs"
	"wisp/w3gs/wire"
)

var (
	joinedFrame   = w3gs.Append(nil, w3gs.Joined{Player: 2})
	grantFrame    = Append(nil, HostInit{Player: 2, EmptyTicks: 2})
	tickFrame     = w3gs.Append(nil, w3gs.Tick{Millis: 100})
	emptyFrame    = w3gs.Append(nil, w3gs.Tick{})
	overflowFrame = w3gs.Append(nil, w3gs.TickOverflow{Blocks: w3gs.Blocks{}.Add(1, make([]byte, w3gs.MaxAction))})
)

func relayAfter(t testing.TB, frames ...[]byte) *Relay {
	r := NewRelay(GameVersion{})
	for _, frame := range frames {
		require.NoError(t, r.FromHost(frame))
	}
	r.TakeForGame()
	return r
}

func TestRelayLeavesAConnectedHostTimeToRefreshItsLagScreen(t *testing.T) {
	r := relayAfter(t, joinedFrame, grantFrame, tickFrame)
	r.Advance(EmptyTickInterval + time.Second)
	require.Empty(t, r.TakeForGame())
	r.Advance(3 * time.Second)
	require.Equal(t, emptyFrame, r.TakeForGame())
}

func TestRelayThatWasNotGrantedAddsAndKeepsNothing(t *testing.T) {
	r := relayAfter(t, joinedFrame)
	require.NoError(t, r.FromHost(tickFrame))
	r.FromGame(w3gs.Append(nil, w3gs.Keepalive{}))
	r.Advance(time.Hour)
	require.Equal(t, tickFrame, r.TakeForGame())
	require.Zero(t, r.Backlog())
	require.ErrorContains(t, r.FromHost(grantFrame), "late")
	r.Cut()
	require.True(t, r.Ended())
}

func TestRelayHoldsBackOnlySoManyOverflows(t *testing.T) {
	r := relayAfter(t, joinedFrame, grantFrame, tickFrame)
	const count = 1000
	for range count {
		require.NoError(t, r.FromHost(overflowFrame))
		require.Less(t, len(r.held), maxHeld+w3gs.MaxPacket)
	}
	require.NoError(t, r.FromHost(tickFrame))
	want := bytes.Join([][]byte{emptyFrame, emptyFrame, bytes.Repeat(overflowFrame, count), tickFrame}, nil)
	require.True(t, bytes.Equal(want, r.TakeForGame()))
}

// FuzzRelay lets a host send anything, with cuts and waits between its frames.
func FuzzRelay(f *testing.F) {
	lag := w3gs.Append(nil, w3gs.StartLag{Laggers: []w3gs.Lagger{{Player: 1}}})
	f.Add(bytes.Join([][]byte{joinedFrame, grantFrame, tickFrame, lag, Append(nil, Resumed{}), tickFrame}, nil), uint64(8))
	f.Fuzz(func(t *testing.T, stream []byte, cuts uint64) {
		r := NewRelay(GameVersion{})
		for ; ; cuts >>= 1 {
			frame, _ := wire.NextFrame(stream, len(stream))
			if frame == nil {
				return
			}
			stream = stream[len(frame):]
			_ = r.FromHost(frame)
			if cuts&1 == 1 {
				r.Reconnect()
				r.Advance(EmptyTickInterval)
			}
			for out := r.TakeForGame(); len(out) > 0; out = out[frameSize(out):] {
				require.EqualValues(t, w3gs.Magic, out[0], "the game client gets whole frames of its own protocol")
			}
			require.LessOrEqual(t, r.spent, r.ticket.EmptyTicks)
		}
	})
}
