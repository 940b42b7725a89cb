package host

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/bot/game"
	"wisp/bot/journal"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/gproxy"
)

// hourLong plays ten players behind GProxy for an hour, at 200 actions a minute
// each. It gives the journal, and how much the heap grew after the tenth minute.
func hourLong(b *bench) (data []byte, growth int64) {
	const players, ticks = 10, 36000
	options := game.DefaultOptions()
	options.Countdown = 0
	g := game.New(game.Setup{
		Options: options, Key: "hour", Map: game.MapFrom(b.gameMap, "wisp"), Created: time.Now(),
		Request: link.Request{Name: "hour", Version: w3gs.DefaultVersion, StartAt: players},
	})
	var now time.Duration
	var received [players + 1]uint32
	data = append(make([]byte, 0, 32<<20), journal.Header()...)
	each := func(frame func(game.ConnID) []byte) {
		for conn := game.ConnID(1); conn <= players; conn++ {
			if f := frame(conn); f != nil {
				g.Receive(now, conn, f)
			}
		}
	}
	all := func(frame []byte) { each(func(game.ConnID) []byte { return frame }) }
	advance := func() {
		out := g.Advance(now)
		data = append(data, out.Journal.Seal()...)
		for _, s := range out.Sends {
			if s.Bytes[0] == w3gs.Magic {
				received[s.Conn]++
			}
		}
		out.Reset()
	}
	for conn := game.ConnID(1); conn <= players; conn++ {
		g.Step(now, game.Joining{Conn: conn, Realm: stats.LAN, Request: w3gs.Join{Name: fmt.Sprint("p", conn)}})
	}
	all(gproxy.Append(nil, gproxy.ClientInit{}))
	all(w3gs.Append(nil, w3gs.MapSize{State: w3gs.MapSettled, Size: b.gameMap.Size}))
	advance()
	all(w3gs.Append(nil, w3gs.Loaded{}))
	order := w3gs.Append(nil, w3gs.Action{Payload: append([]byte{0x12}, make([]byte, 30)...)})
	for tick := range ticks {
		advance()
		now += options.Latency
		all(w3gs.Append(nil, w3gs.Keepalive{}))
		each(func(conn game.ConnID) []byte {
			switch {
			case tick%100 == 0:
				return gproxy.Append(nil, gproxy.Ack{Received: received[conn]})
			case (tick+int(conn))%3 == 0:
				return order
			}
			return nil
		})
		if tick == ticks/6 {
			growth = -liveHeap()
		}
	}
	growth += liveHeap()
	require.Len(b.tb, g.Tickets(), players)
	return data, growth
}

func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

// BenchmarkRestart is the time until a host with 90 hour-long games accepts reconnects.
func BenchmarkRestart(b *testing.B) {
	const games = 90
	bench := newBench(b)
	data, growth := hourLong(bench)
	require.NoError(b, os.Mkdir(filepath.Join(bench.dir, "journals"), privateDir))
	for i := range games {
		require.NoError(b, os.WriteFile(filepath.Join(bench.dir, "journals", fmt.Sprint(i, journalSuffix)), data, privateFile))
	}
	for b.Loop() {
		bench.start(nil)
		b.StopTimer()
		require.Len(b, bench.host.allRunners(), games)
		bench.stop()
		b.StartTimer()
	}
	b.ReportMetric(float64(len(data))/1e6, "MB/journal")
	b.ReportMetric(float64(growth), "heap-growth-B/50min")
}

// BenchmarkDerive is the work that an hour-long game causes when it ends: its result and its replay.
func BenchmarkDerive(b *testing.B) {
	bench := newBench(b)
	data, _ := hourLong(bench)
	path := filepath.Join(bench.dir, "hour"+journalSuffix)
	require.NoError(b, os.WriteFile(path, bytes.Clone(data), privateFile))
	for b.Loop() {
		result, err := derive(path)
		require.NoError(b, err)
		require.Equal(b, time.Hour, result.Game.Duration)
	}
}
