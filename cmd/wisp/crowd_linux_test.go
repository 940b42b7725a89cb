package main

// The rig fills its own core before the bot fills its one. These players cost
// less, since they check nothing and look at their sockets once per tick.

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"wisp/w3gs"
	"wisp/w3gs/client"
	"wisp/w3gs/wire"
)

var crowdGames = flag.Int("crowd", 500, "games in BenchmarkCrowd")

const crowdTick, crowdReply = 100 * time.Millisecond, 30 * time.Millisecond

func BenchmarkCrowd(b *testing.B) {
	r := pinnedBench(b, "127.255.255.255:6112", "127.0.0.1:6111")
	adverts, err := net.ListenPacket("udp4", "127.0.0.1:6111")
	require.NoError(b, err)
	defer adverts.Close()
	r.runPinned()
	keepToSecondCore(b, r)

	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	var playing errgroup.Group
	var measuring atomic.Bool
	games, seen := make([]crowdGame, *crowdGames), map[uint32]bool{}
	for i := range games {
		require.NoError(b, games[i].start(nextAdvert(b, adverts, seen)))
		playing.Go(func() error { return games[i].play(ctx, &measuring) })
	}
	time.Sleep(2 * memoryLook)
	before := r.cpuTime()
	for measuring.Store(true); b.Loop(); {
		time.Sleep(15 * time.Second)
	}
	measuring.Store(false)
	b.ReportMetric(100*(r.cpuTime()-before).Seconds()/b.Elapsed().Seconds(), "cpu-%")
	b.ReportMetric(r.privateMiB(), "private-MiB")
	stop()
	require.NoError(b, playing.Wait())

	var errs []time.Duration
	for _, g := range games {
		errs = append(errs, g.tickErrors...)
	}
	slices.Sort(errs)
	reportSpread(b, "error", spread{P50: errs[len(errs)/2].Seconds() * 1000, P99: errs[len(errs)*99/100].Seconds() * 1000})
	b.ReportMetric(100*float64(len(errs))/float64(len(games)*crowdPlayers)/float64(b.Elapsed()/crowdTick), "ticks-timed-%")
}

func keepToSecondCore(b *testing.B, r *rigBench) {
	self, threads := fmt.Sprint(os.Getpid()), runtime.GOMAXPROCS(1)
	r.must("taskset", "-a", "-p", "-c", "1", self)
	b.Cleanup(func() {
		r.must("taskset", "-a", "-p", "-c", fmt.Sprint("0-", runtime.NumCPU()-1), self)
		runtime.GOMAXPROCS(threads)
	})
}

const crowdPlayers = 10

type crowdGame struct {
	sockets    [crowdPlayers]int
	tickedAt   [crowdPlayers]time.Time
	tickErrors []time.Duration
}

func (g *crowdGame) start(info w3gs.GameInfo) error {
	var players errgroup.Group
	for i := range g.sockets {
		player := client.New(client.Options{Name: fmt.Sprint("p", i), HostCounter: info.HostCounter, EntryKey: info.EntryKey, HasMap: true})
		players.Go(func() (err error) {
			g.sockets[i], err = reachPlay(player)
			return err
		})
	}
	return players.Wait()
}

// reachPlay gives the player's socket, outside Go's poller and with the kernel's time of arrival on all that it reads.
func reachPlay(player *client.Player) (socket int, err error) {
	conn, err := net.Dial("tcp4", "127.0.0.1:6113")
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	err = conn.SetDeadline(time.Now().Add(time.Minute))
	for loaded := false; err == nil; {
		if !loaded && player.Phase() == client.Loading {
			player.FinishLoading()
			loaded = true
		}
		if _, err = conn.Write(player.TakeOutput()); err != nil || player.GameTime() > 0 {
			break
		}
		var frame wire.Frame
		if frame, err = wire.ReadFrame(conn, nil, w3gs.MaxPacket); err == nil {
			err = player.Receive(frame)
		}
	}
	raw, rawErr := conn.(*net.TCPConn).SyscallConn()
	if err = errors.Join(err, rawErr); err != nil {
		return 0, err
	}
	rawErr = raw.Control(func(fd uintptr) { socket, err = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
	return socket, errors.Join(err, rawErr, unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1))
}

// play answers each tick, and acts on every third: 200 times a minute.
func (g *crowdGame) play(ctx context.Context, measuring *atomic.Bool) error {
	for _, socket := range g.sockets {
		defer unix.Close(socket)
	}
	order := w3gs.Append(nil, w3gs.Action{Payload: append([]byte{0x12}, make([]byte, 30)...)})
	in, out, control := make([]byte, 16<<10), []byte{}, make([]byte, 64)
	for turn, pause := 0, crowdTick+crowdReply; ctx.Err() == nil; turn++ {
		time.Sleep(pause)
		for i, socket := range g.sockets {
			n, _, _, _, err := unix.Recvmsg(socket, in, control, 0)
			if errors.Is(err, unix.EAGAIN) {
				continue
			} else if err != nil || n == 0 {
				return errors.Join(errors.New("the host dropped a player"), err)
			}
			var ticks int
			if out, ticks = answerFrames(out[:0], in[:n]); (turn+i)%3 == 0 {
				out = append(out, order...)
			}
			arrival := (*unix.Timespec)(unsafe.Pointer(&control[unix.CmsgLen(0)]))
			g.timeTicks(i, ticks, time.Unix(arrival.Unix()), measuring.Load())
			if _, err := unix.Write(socket, out); err != nil {
				return err
			}
		}
		pause = max(time.Until(g.tickedAt[0].Add(crowdTick+crowdReply)), crowdReply)
	}
	return nil
}

// timeTicks knows only when the last tick of a read arrived.
func (g *crowdGame) timeTicks(player, ticks int, arrived time.Time, measuring bool) {
	if ticks == 0 {
		return
	}
	if measuring {
		g.tickErrors = append(g.tickErrors, (arrived.Sub(g.tickedAt[player]) - time.Duration(ticks)*crowdTick).Abs())
	}
	g.tickedAt[player] = arrived
}

func answerFrames(out, in []byte) (answers []byte, ticks int) {
	for frame, _ := wire.NextFrame(in, w3gs.MaxPacket); frame != nil; frame, _ = wire.NextFrame(in, w3gs.MaxPacket) {
		switch in = in[len(frame):]; w3gs.ID(frame.ID()) {
		case w3gs.IDTick:
			out, ticks = w3gs.Append(out, w3gs.Keepalive{}), ticks+1
		case w3gs.IDPing:
			out = w3gs.Append(out, w3gs.Pong{Token: wire.NewReader(frame.Body()).Uint32()})
		}
	}
	return out, ticks
}
