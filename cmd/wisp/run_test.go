package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bnet"
	"wisp/bnet/bncs"
	"wisp/bnet/practice"
	"wisp/bot/config"
	"wisp/bot/realm"
	"wisp/maps/mapgen"
	"wisp/w3gs"
)

const patience = 20 * time.Second

func TestRunWithOnlyAMapHostsItOnTheLAN(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be interrupted on Windows")
	}
	dir, path := t.TempDir(), filepath.Join(t.TempDir(), "My Map.w3x")
	require.NoError(t, os.WriteFile(path, mapgen.Generate(dotaMap), 0o600))
	client, err := net.ListenPacket("udp4", "127.0.0.1:0")
	require.NoError(t, err)
	defer client.Close()

	p := background(t, dir, "lobby open", "run", "--map", path, "--game-version", "1.28",
		"--listen", "127.0.0.1:0", "--lan-listen", "127.0.0.1:0", "--lan-broadcast", client.LocalAddr().String())

	require.NoError(t, client.SetReadDeadline(time.Now().Add(patience)))
	var advert w3gs.GameInfo
	for buf := make([]byte, 1500); advert.Name == ""; {
		n, _, err := client.ReadFrom(buf)
		require.NoError(t, err)
		packet, err := w3gs.Parse(buf[:n])
		require.NoError(t, err)
		advert, _ = packet.(w3gs.GameInfo)
	}
	assert.Equal(t, "My Map #1", advert.Name)
	assert.EqualValues(t, 28, advert.Version)
	assert.Contains(t, p.output(), fmt.Sprintf("game_port=127.0.0.1:%d", advert.Port))
	assert.FileExists(t, filepath.Join(dir, "wisp-data", "wisp.db"))
}

// leagueBot runs a whole bot with two hosting accounts against a practice realm on loopback.
func leagueBot(tb testing.TB, options practice.Options) (b *bot, address string) {
	tb.Helper()
	address, stopRealm, err := servePractice(options)
	require.NoError(tb, err)
	tb.Cleanup(stopRealm)

	cfg := config.Default()
	cfg.DataDir, cfg.Maps.Dir = tb.TempDir(), tb.TempDir()
	cfg.Host.Listen, cfg.Web.Listen = "127.0.0.1:0", "127.0.0.1:0"
	cfg.Realms = []realm.Options{{
		Name: "practice", Address: address, CreateAccounts: true, Account: realm.Account{Name: "bot", Password: "pw"},
		HostAccounts: []realm.Account{{Name: "bot1", Password: "pw"}, {Name: "bot2", Password: "pw"}},
	}}
	require.NoError(tb, os.WriteFile(filepath.Join(cfg.Maps.Dir, "practice.w3x"), mapgen.Generate(dotaMap), 0o600))
	b, err = openBot(tb.Context(), cfg, slog.New(slog.DiscardHandler), inheritance{})
	require.NoError(tb, err)
	done := make(chan error)
	go func() { done <- b.run(tb.Context()) }()
	tb.Cleanup(func() {
		assert.NoError(tb, <-done)
		b.close()
	})
	require.Eventually(tb, func() bool {
		return !slices.ContainsFunc(b.realms[0].Status(), func(a realm.AccountStatus) bool { return !a.Online })
	}, patience, time.Millisecond)
	return b, address
}

// chatUser is a player on the realm.
type chatUser struct {
	*bnet.Session
	tb       testing.TB
	whispers chan string
}

func logOn(tb testing.TB, address, name string) chatUser {
	tb.Helper()
	u := chatUser{tb: tb, whispers: make(chan string, 100)}
	var err error
	u.Session, err = bnet.Connect(tb.Context(), bnet.Config{
		Address: address, Account: name, Password: "pw", Create: true,
		OnEvent: func(e bncs.ChatEvent) {
			if e.Kind == bncs.EventWhisper {
				u.whispers <- e.Text
			}
		},
	})
	require.NoError(tb, err)
	tb.Cleanup(u.Close)
	return u
}

func (u chatUser) tell(line string) {
	_, err := u.Chat(u.tb.Context(), "/w bot "+line)
	require.NoError(u.tb, err)
}

func (u chatUser) ask(line string) string {
	u.tell(line)
	select {
	case reply := <-u.whispers:
		return reply
	case <-time.After(patience):
		return "no reply"
	}
}

// awaitListing asks the realm's game index until it shows the game, or no longer does.
func (u chatUser) awaitListing(name string, want bool) {
	ctx, cancel := context.WithTimeout(u.tb.Context(), patience)
	defer cancel()
	for {
		_, err := u.FindGame(ctx, name)
		if (err == nil) == want {
			return
		}
		require.NoError(u.tb, ctx.Err())
	}
}

func TestPubListsALobbyAndANameClashIsExplained(t *testing.T) {
	b, address := leagueBot(t, practice.Options{})
	ann, bob := logOn(t, address, "ann"), logOn(t, address, "bob")
	require.Equal(t, `Hosted "apem". Join it now.`, ann.ask("!pub apem"))
	ann.awaitListing("apem", true)
	assert.Equal(t, "Another game has that name. Choose a different one.", bob.ask("!pub APEM"))
	assert.Equal(t, `Closed "apem".`, ann.ask("!unhost"))
	ann.awaitListing("apem", false)

	resp, err := http.Get("http://" + b.webPort.Addr().String() + "/healthz")
	require.NoError(t, err)
	defer resp.Body.Close()
	assert.Equal(t, http.StatusOK, resp.StatusCode)
}

// BenchmarkPubToListed times a whispered !pub until the realm's game index shows the game. The bot
// keeps to the stock chat quota; the realm does not enforce it, so that one user can send ten lines.
func BenchmarkPubToListed(b *testing.B) {
	for _, statsAhead := range []int{0, 10} {
		b.Run(fmt.Sprintf("behind_%d_stats", statsAhead), func(b *testing.B) {
			_, address := leagueBot(b, practice.Options{NoQuota: true})
			var worst time.Duration
			for i := 0; b.Loop(); i++ {
				b.StopTimer()
				name := fmt.Sprint("user", i) // one user would run into the rate limit
				u := logOn(b, address, name)
				for range statsAhead {
					u.tell("!stats")
				}
				b.StartTimer()
				start := time.Now()
				u.tell("!pub " + name)
				u.awaitListing(name, true)
				worst = max(worst, time.Since(start))
				b.StopTimer()
				u.tell("!unhost")
				u.awaitListing(name, false)
				u.Close()
				b.StartTimer()
			}
			b.ReportMetric(worst.Seconds()*1000, "worst-ms")
		})
	}
}
