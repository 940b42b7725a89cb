package main

// These benchmarks measure the real program with the rig, each on a core of
// its own. `make bench` gives them the network namespace that they need.

import (
	"bytes"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"wisp/bot/journal"
	"wisp/testdata/corpus"
)

var loadGames = flag.Int("load-games", 200, "games in the largest case of BenchmarkRigLoad")

// pinnedBench is not running yet.
func pinnedBench(b *testing.B, oldNew ...string) *rigBench {
	r := newRigBench(b, "lan.toml", oldNew...)
	r.rigLauncher = []string{"taskset", "-c", "1"}
	return r
}

// runPinned builds the program, since the test binary is larger and would count towards its memory.
func (b *rigBench) runPinned() *rigBench {
	program := filepath.Join(b.dir, "wisp")
	b.must("go", "build", "-o", program, ".")
	var err error
	b.bot, err = startProgram(b.dir, "taskset", "-c", "0", program, "run")
	require.NoError(b.t, err)
	b.t.Cleanup(func() { require.NoError(b.t, b.bot.stop()) })
	b.letPlay("wisp is running", 0)
	return b
}

func (b *rigBench) must(program string, args ...string) {
	out, err := exec.Command(program, args...).CombinedOutput()
	require.NoError(b.t, err, "%s: %s", program, out)
}

func (b *rigBench) pid() string { return strconv.Itoa(b.bot.cmd.Process.Pid) }

func (b *rigBench) cpuTime() time.Duration {
	const processClock = 2 // as clock_getcpuclockid makes it
	var t unix.Timespec
	require.NoError(b.t, unix.ClockGettime(int32(^b.bot.cmd.Process.Pid<<3|processClock), &t))
	return time.Duration(t.Nano())
}

func (b *rigBench) privateMiB() float64 {
	status, err := os.ReadFile("/proc/" + b.pid() + "/status")
	require.NoError(b.t, err)
	kib, err := strconv.ParseFloat(string(regexp.MustCompile(`RssAnon:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	require.NoError(b.t, err)
	return kib / 1024
}

// reportSpread also hides the benchmark's own duration, which says nothing.
func reportSpread(b *testing.B, what string, s spread) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(s.P50, what+"-p50-ms")
	b.ReportMetric(s.P99, what+"-p99-ms")
}

func BenchmarkRigLoad(b *testing.B) {
	for _, c := range []struct{ games, tickMS, proxied int }{
		{1, 100, 0}, {20, 100, 0}, {90, 100, 0}, {90, 30, 0}, {90, 100, 10}, {*loadGames, 100, 0},
	} {
		b.Run(fmt.Sprintf("games=%d/tick=%dms/gproxy=%d", c.games, c.tickMS, c.proxied), func(b *testing.B) {
			r := pinnedBench(b, "100ms", fmt.Sprint(c.tickMS, "ms")).runPinned()
			for b.Loop() {
				result := r.rig("load", "-games", fmt.Sprint(c.games), "-gproxy", fmt.Sprint(c.proxied), "-seconds", "15", "-pid", r.pid())
				reportSpread(b, "error", result.TickErrorMS)
				b.ReportMetric(result.Host.CPU, "cpu-µs/game-s")
				b.ReportMetric(result.Host.RSSKiB/1024, "resident-MiB")
				b.ReportMetric(result.RigCPUPercent, "rig-cpu-%")
			}
		})
	}
}

func BenchmarkRigIdle(b *testing.B) {
	r := pinnedBench(b).runPinned()
	r.letPlay("lobby open", 3*memoryLook)
	before := r.cpuTime()
	for b.Loop() {
		time.Sleep(20 * time.Second)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64((r.cpuTime()-before).Microseconds())/b.Elapsed().Seconds(), "cpu-µs/s")
	b.ReportMetric(r.privateMiB(), "private-MiB")
}

func BenchmarkRigStart(b *testing.B) {
	r, address := realmBench(b)
	for b.Loop() {
		b.ReportMetric(r.rig("league", "-realm", address, "-bot", "bot", "-bot-map", "6.59", "-seconds", "1").FullToPlayingMS, "full-to-first-tick-ms")
	}
	b.ReportMetric(0, "ns/op")
}

func BenchmarkRigDownload(b *testing.B) {
	for _, trip := range []string{"0ms", "50ms"} {
		b.Run("trip="+trip, func(b *testing.B) {
			r := pinnedBench(b).runPinned()
			var rates []float64
			for b.Loop() {
				rates = append(rates, r.rig("download", "-rtt", trip).MBPerSecond)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(slices.Sorted(slices.Values(rates))[len(rates)/2], "MB/s")
		})
	}
}

// BenchmarkRigFullLine lets five players download over 16 Mbit/s with a deep queue, beside a running game.
func BenchmarkRigFullLine(b *testing.B) {
	for _, congestion := range []string{"cubic", "bbr"} {
		b.Run(congestion, func(b *testing.B) {
			r := pinnedBench(b)
			r.narrowLoopback(congestion)
			r.runPinned()
			for b.Loop() {
				game := r.rigMeanwhile("play", "-seconds", "10", "-apm", "600")
				r.letPlay(`(?s)game started.*lobby open`, time.Second)
				seconds := r.rig("download", "-players", "5").SecondsEach
				reportSpread(b, "relay", game().RelayMS)
				b.ReportMetric(slices.Min(seconds), "first-done-s")
				b.ReportMetric(slices.Max(seconds), "last-done-s")
			}
		})
	}
}

func (b *rigBench) narrowLoopback(congestion string) {
	interfaces, err := net.Interfaces()
	require.NoError(b.t, err)
	if slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }) {
		b.t.Skip("this changes the loopback device, so it needs a network namespace of its own")
	}
	available, err := os.ReadFile("/proc/sys/net/ipv4/tcp_available_congestion_control")
	require.NoError(b.t, err)
	if !slices.Contains(strings.Fields(string(available)), congestion) {
		b.t.Skip("the kernel lacks " + congestion)
	}
	ip := func(line string) { b.must("ip", strings.Fields(line)...) }
	const route = "route replace local 127.0.0.0/8 dev lo table local src 127.0.0.1"
	ip("link set lo mtu 1500")
	ip(route + " congctl " + congestion)
	b.must("tc", strings.Fields("qdisc add dev lo root tbf rate 16mbit burst 16kb latency 2s")...)
	b.t.Cleanup(func() {
		b.must("tc", "qdisc", "del", "dev", "lo", "root")
		ip(route)
		ip("link set lo mtu 65536")
	})
}

func BenchmarkRigRude(b *testing.B) {
	r := pinnedBench(b).runPinned()
	for b.Loop() {
		for _, act := range r.rig("rude", "-idle", "1500").Acts {
			b.ReportMetric(act.TickErrorMS.P99, act.Act+"-p99-ms")
		}
	}
	b.ReportMetric(0, "ns/op")
}

func BenchmarkRigBusySite(b *testing.B) {
	r := pinnedBench(b)
	r.storeSeason()
	r.runPinned()
	for b.Loop() {
		stop := r.saturateSite()
		reportSpread(b, "error", r.rig("load", "-games", "20", "-seconds", "10").TickErrorMS)
		b.ReportMetric(stop(), "pages/s")
	}
}

// BenchmarkRigEndings hands in 50 recorded games of DotA at once, while 20 run.
func BenchmarkRigEndings(b *testing.B) {
	const running, ending = 20, 50
	r := pinnedBench(b).runPinned()
	recorded := r.recordDotA()
	for b.Loop() {
		load := r.rigMeanwhile("load", "-games", fmt.Sprint(running), "-warmup", "0s", "-seconds", "10")
		r.letPlay(fmt.Sprintf(`(?s)(game started.*){%d}`, 1+running), 0)
		for i := range ending {
			key := fmt.Sprint("copy", i)
			require.NoError(b, os.WriteFile(filepath.Join(r.dir, "wisp-data", "outbox", key+".journal"), withKey(b, recorded, key), 0o600))
		}
		began := time.Now()
		r.rig("play", "-seconds", "0.1") // its end makes the host look into the outbox
		require.True(b, r.bot.await(fmt.Sprintf(`result stored.* id=%d\b`, 2+ending), time.Minute))
		b.ReportMetric(time.Since(began).Seconds(), "all-stored-s")
		reportSpread(b, "error", load().TickErrorMS)
	}
}

// recordDotA gives the journal of a real game's actions, played at 300 times their speed.
func (b *rigBench) recordDotA() []byte {
	actions, err := filepath.Abs(corpus.Path(b.t, "replays/dota-130-full.actions.jsonl"))
	require.NoError(b.t, err)
	b.letPlay("lobby open", 0)
	open, err := filepath.Glob(filepath.Join(b.dir, "wisp-data", "journals", "*.journal"))
	require.NoError(b.t, err)
	kept := filepath.Join(b.dir, "kept")
	require.NoError(b.t, os.Link(open[0], kept))
	b.rig("play", "-actions", actions, "-speed", "300")
	b.letPlay("result stored", 0)
	recorded, err := os.ReadFile(kept)
	require.NoError(b.t, err)
	return recorded
}

// withKey makes a journal that of another game.
func withKey(b *testing.B, recorded []byte, key string) []byte {
	reader, err := journal.Open(bytes.NewReader(recorded))
	require.NoError(b, err)
	reader.Snapshot.Game.Key = key
	var first journal.Batch
	first.Snapshot(reader.Snapshot)
	return slices.Concat(journal.Header(), first.Seal(), recorded[reader.Size():])
}
