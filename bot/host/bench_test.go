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

const players = 10

// tenLoaded is a game whose players have just loaded, on connections 1 to 10 and behind GProxy.
// advance must call Advance at time 0 and reset its output.
func tenLoaded(b *bench, key string, advance func(*game.Game)) *game.Game {
	options := game.DefaultOptions()
	options.Countdown = 0
	g := game.New(game.Setup{
		Options: options, Key: key, Map: game.MapFrom(b.gameMap, "wisp"), Created: time.Now().Truncate(time.Second),
		Request: link.Request{Name: key, Version: w3gs.DefaultVersion, StartAt: players},
	})
	all := func(frame []byte) {
		for conn := game.ConnID(1); conn <= players; conn++ {
			g.Receive(0, conn, frame)
		}
	}
	for conn := game.ConnID(1); conn <= players; conn++ {
		g.Step(0, game.Joining{Conn: conn, Realm: stats.LAN, Request: w3gs.Join{Name: fmt.Sprint("p", conn)}})
	}
	all(gproxy.Append(nil, gproxy.ClientInit{}))
	all(w3gs.Append(nil, w3gs.MapSize{State: w3gs.MapSettled, Size: b.gameMap.Size}))
	advance(g)
	all(w3gs.Append(nil, w3gs.Loaded{}))
	return g
}

var (
	order     = w3gs.Append(nil, w3gs.Action{Payload: append([]byte{0x12}, make([]byte, 30)...)})
	keepalive = w3gs.Append(nil, w3gs.Keepalive{})
)

// hourLong plays an hour at 200 actions a minute for each player.
// It gives the journal, and how much the heap grew after the tenth minute.
func hourLong(b *bench, key string) (data []byte, growth int64) {
	const ticks = 36000
	var now time.Duration
	var received [players + 1]uint32
	data = append(make([]byte, 0, 32<<20), journal.Header()...)
	advance := func(g *game.Game) {
		out := g.Advance(now)
		data = append(data, out.Journal.Seal()...)
		for _, s := range out.Sends {
			if s.Bytes[0] == w3gs.Magic {
				received[s.Conn]++
			}
		}
		out.Reset()
	}
	g := tenLoaded(b, key, advance)
	for tick := range ticks {
		advance(g)
		now += game.DefaultOptions().Latency
		for conn := game.ConnID(1); conn <= players; conn++ {
			g.Receive(now, conn, keepalive)
			if tick%100 == 0 {
				g.Receive(now, conn, gproxy.Append(nil, gproxy.Ack{Received: received[conn]}))
			} else if (tick+int(conn))%3 == 0 {
				g.Receive(now, conn, order)
			}
		}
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
	data, growth := hourLong(bench, "hour")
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
	data, _ := hourLong(bench, "hour")
	path := filepath.Join(bench.dir, "hour"+journalSuffix)
	require.NoError(b, os.WriteFile(path, bytes.Clone(data), privateFile))
	for b.Loop() {
		result, err := derive(path)
		require.NoError(b, err)
		require.Equal(b, time.Hour, result.Game.Duration)
	}
}
