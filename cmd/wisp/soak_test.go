package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"wisp/maps/mapgen"
	"wisp/w3gs"
	"wisp/w3gs/client"
)

var (
	soakTime    = flag.Duration("soak", 0, "how long BenchmarkSoak runs; it needs Linux and a network namespace of its own")
	soakPlayers = flag.Int("soak-players", 10, "players in each game of BenchmarkSoak")
)

const (
	soakGames    = 200
	soakGameTime = 2 * time.Minute
	soakConfig   = `
host = { listen = "127.0.0.1:6113", countdown = "0s" }
lan = { enabled = true, listen = "127.0.0.1:6112", broadcast = ["127.0.0.1:6111"] }
autohost = [{ map = "soak", name = "Soak", start_at = %d }]`
)

// BenchmarkSoak keeps 200 games running, each with a download, a reconnect and an end, and logs what the bot holds.
func BenchmarkSoak(b *testing.B) {
	if *soakTime == 0 {
		b.Skip("give -soak a duration to run this")
	}
	dir := b.TempDir()
	require.NoError(b, os.Mkdir(filepath.Join(dir, "maps"), 0o700))
	require.NoError(b, os.WriteFile(filepath.Join(dir, "maps", "soak.w3x"), mapgen.Generate(mapgen.Spec{DotA: true, Padding: 1 << 20}), 0o600))
	require.NoError(b, os.WriteFile(filepath.Join(dir, "wisp.toml"), fmt.Appendf(nil, soakConfig, *soakPlayers), 0o600))
	adverts, err := net.ListenPacket("udp4", "127.0.0.1:6111")
	require.NoError(b, err)
	defer adverts.Close()
	bot, err := startWisp(dir, "run")
	require.NoError(b, err)
	defer func() { require.NoError(b, bot.stop()) }()

	ctx, cancel := context.WithTimeout(b.Context(), *soakTime+2*soakGameTime)
	defer cancel()
	games, ctx := errgroup.WithContext(ctx)
	start, played := time.Now(), map[uint32]bool{}
	for pace := time.Tick(soakGameTime / soakGames); time.Since(start) < *soakTime && ctx.Err() == nil; <-pace {
		info := nextAdvert(b, adverts, played)
		games.Go(func() error { return soakGame(ctx, info) })
		if len(played)%soakGames == 0 {
			fmt.Fprintf(b.Output(), "%v, %d games begun: %s\n", time.Since(start).Round(time.Second), len(played), holdings(b))
		}
	}
	require.NoError(b, games.Wait())
	require.True(b, bot.await(fmt.Sprintf(`result stored.* id=%d\b`, len(played)), time.Minute), "not every game was stored")
	fmt.Fprintf(b.Output(), "all %d games stored: %s\n", len(played), holdings(b))
}

func nextAdvert(b *testing.B, adverts net.PacketConn, seen map[uint32]bool) w3gs.GameInfo {
	require.NoError(b, adverts.SetDeadline(time.Now().Add(time.Minute)))
	for buf := make([]byte, w3gs.MaxPacket); ; {
		n, _, err := adverts.ReadFrom(buf)
		require.NoError(b, err)
		packet, _ := w3gs.Parse(buf[:n])
		if info, ok := packet.(w3gs.GameInfo); ok && !seen[info.HostCounter] {
			seen[info.HostCounter] = true
			return info
		}
	}
}

func soakGame(ctx context.Context, info w3gs.GameInfo) error {
	var players errgroup.Group
	for i := range *soakPlayers {
		options := client.Options{Name: fmt.Sprint("p", i), HostCounter: info.HostCounter, EntryKey: info.EntryKey, HasMap: i != 0, GProxy: i == 1}
		players.Go(func() error { return soakPlay(ctx, client.New(options), options.GProxy) })
	}
	return players.Wait()
}

func soakPlay(ctx context.Context, player *client.Player, reconnects bool) error {
	var session *client.Session
	connect := func() error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp4", "127.0.0.1:6113")
		if err == nil {
			session = client.Attach(conn, player)
		}
		return err
	}
	if err := connect(); err != nil {
		return err
	}
	defer func() { session.Close() }()
	err := session.Wait(ctx, func(p *client.Player) bool { return p.Phase() == client.Loading })
	session.Do((*client.Player).FinishLoading)
	for at := time.Second; at <= soakGameTime && err == nil; at += time.Second {
		err = session.Wait(ctx, func(p *client.Player) bool { return p.GameTime() >= at })
		session.Do(func(p *client.Player) { p.Act([]byte{0x61}) })
		if err == nil && reconnects && at == soakGameTime/2 {
			session.Close()
			player.Reconnect()
			err = connect()
		}
	}
	session.Do(func(p *client.Player) { p.Leave(w3gs.LeftLost) })
	return err
}

// holdings reads the bot's own metrics.
func holdings(b *testing.B) string {
	response, err := http.Get("http://127.0.0.1:8080/metrics")
	require.NoError(b, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	require.NoError(b, err)
	found := regexp.MustCompile(`(?m)^(go_goroutines|process_open_fds|process_resident_memory_bytes) .*`).FindAllString(string(page), -1)
	require.Len(b, found, 3)
	return strings.Join(found, ", ")
}
