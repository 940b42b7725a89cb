package gproxy

import (
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wisp/w3gs"
	"wisp/w3gs/wire"
)

// vectors were laid out from the protocol's description, not by this package's encoder.
var vectors = []struct {
	parse  func(wire.Frame) (Packet, error)
	packet Packet
	hex    string
}{
	{ParseFromClient, ClientInit{14}, "f8010800 0e000000"},
	{ParseFromHost, HostInit{Port: 6114, Player: 3, Key: 0x01020304, EmptyTicks: 2}, "f8010c00 e217 03 04030201 02"},
	{ParseFromClient, Reconnect{Player: 3, Key: 0x01020304, Received: 300}, "f8020d00 03 04030201 2c010000"},
	{ParseFromHost, Resumed{300}, "f8020800 2c010000"},
	{ParseFromClient, Ack{300}, "f8030800 2c010000"},
	{ParseFromHost, Ack{300}, "f8030800 2c010000"},
	{ParseFromHost, Reject{RejectNotFound}, "f8040800 02000000"},
	{ParseFromClient, GameVersion{1, 26, 0, 6401}, "f8280c00 0100 1a00 0000 0119"},
	{ParseFromHost, GameVersion{1, 26, 0, 6401}, "f8280c00 0100 1a00 0000 0119"},
}

func TestPacketsEqualIndependentVectors(t *testing.T) {
	for _, v := range vectors {
		frame, err := hex.DecodeString(strings.ReplaceAll(v.hex, " ", ""))
		require.NoError(t, err)
		require.Equal(t, frame, Append(nil, v.packet))
		parsed, err := v.parse(frame)
		require.NoError(t, err)
		require.Equal(t, v.packet, parsed)
		_, err = v.parse(frame[:len(frame)-1])
		require.ErrorIs(t, err, wire.ErrShort)
	}
}

func TestOtherFramesAreUnknown(t *testing.T) {
	for _, frame := range [][]byte{{Magic, 50, 4, 0}, Append(nil, Reject{}), w3gs.Append(nil, w3gs.Ping{})} {
		_, err := ParseFromClient(frame)
		require.ErrorIs(t, err, w3gs.ErrUnknownPacket)
	}
}

func FuzzParse(f *testing.F) {
	for _, v := range vectors {
		f.Add(byte(v.packet.ID()), v.packet.Append(nil))
	}
	f.Fuzz(func(t *testing.T, id byte, body []byte) {
		frame := wire.AppendFrame(nil, Magic, id, func(b []byte) []byte { return append(b, body...) })
		for _, parse := range []func(wire.Frame) (Packet, error){ParseFromClient, ParseFromHost} {
			if packet, err := parse(frame); err == nil {
				require.Equal(t, frame, Append(nil, packet))
			}
		}
	})
}

func TestWindowAgreesWithAPlainList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var (
			w       Window
			sent    [][]byte
			first   int
			keeping bool
		)
		count := func(t *rapid.T) int { return rapid.IntRange(0, len(sent)+1).Draw(t, "count") }
		t.Repeat(map[string]func(*rapid.T){
			"send several in one write": func(t *rapid.T) {
				var run []byte
				for _, payload := range rapid.SliceOfN(rapid.SliceOf(rapid.Byte()), 0, 4).Draw(t, "payloads") {
					sent = append(sent, w3gs.Append(nil, w3gs.Action{Payload: payload}))
					run = Append(append(run, sent[len(sent)-1]...), Ack{})
				}
				if w.Add(run); !keeping {
					first = len(sent)
				}
			},
			"start keeping": func(*rapid.T) {
				w.KeepFrom(w.Sent())
				keeping, first = true, len(sent)
			},
			"acknowledge": func(t *rapid.T) {
				if n := count(t); n > len(sent) {
					require.ErrorIs(t, w.Ack(uint32(n)), ErrNeverSent)
				} else {
					require.NoError(t, w.Ack(uint32(n)))
					first = max(first, n)
				}
			},
			"": func(t *rapid.T) {
				require.Len(t, sent, int(w.Sent()))
				require.Len(t, slices.Concat(sent[first:]...), w.Size())
				n := count(t)
				switch missed, err := w.Since(uint32(n)); {
				case n > len(sent):
					require.ErrorIs(t, err, ErrNeverSent)
				case n < first:
					require.ErrorIs(t, err, ErrForgotten)
				default:
					require.NoError(t, err)
					require.Equal(t, string(slices.Concat(sent[n:]...)), string(missed))
				}
			},
		})
	})
}

func TestWindowAllocatesNothingInTheSteadyState(t *testing.T) {
	var w Window
	w.KeepFrom(1000)
	tick := w3gs.Append(nil, w3gs.Tick{Millis: 100})
	var err error
	play := func() {
		for range 50 {
			for range 100 {
				w.Add(tick)
			}
			err = w.Ack(w.Sent() - 3)
		}
	}
	require.Zero(t, testing.AllocsPerRun(1, play))
	require.NoError(t, err)
	require.Equal(t, 3*len(tick), w.Size())
}
