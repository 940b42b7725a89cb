package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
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
)

const poolSize = 10

// crowd is a bot with ten hosting accounts and eleven players, on the realm at WISP_TEST_REALM or a practice realm, with the quota on.
type crowd struct {
	tb      testing.TB
	bot     *bot
	players []*bnet.Session
	told    chan string // what the last player is whispered
}

func newCrowd(tb testing.TB) *crowd {
	address := os.Getenv("WISP_TEST_REALM")
	if address == "" {
		practiceAddress, stopRealm, err := servePractice(practice.Options{})
		require.NoError(tb, err)
		tb.Cleanup(stopRealm)
		address = practiceAddress
	}
	cfg := config.Default()
	cfg.DataDir, cfg.Maps.Dir, cfg.Host.Listen, cfg.Web.Listen = tb.TempDir(), tb.TempDir(), "127.0.0.1:0", ""
	require.NoError(tb, os.WriteFile(filepath.Join(cfg.Maps.Dir, "dota.w3x"), mapgen.Generate(dotaMap), 0o600))
	require.NoError(tb, os.Chtimes(filepath.Join(cfg.Maps.Dir, "dota.w3x"), time.Unix(1, 0), time.Unix(1, 0)))
	options := realm.Options{Name: "test", Address: address, CreateAccounts: true, Account: realm.Account{Name: "crowdbot", Password: "secret"}}
	for i := range poolSize {
		options.HostAccounts = append(options.HostAccounts, realm.Account{Name: fmt.Sprint("crowdbot", i), Password: "secret"})
	}
	cfg.Realms = []realm.Options{options}
	b, err := openBot(tb.Context(), cfg, slog.New(slog.DiscardHandler), inheritance{})
	require.NoError(tb, err)
	ctx, stop := context.WithCancel(context.WithoutCancel(tb.Context()))
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(tb, b.run(ctx)) })
	tb.Cleanup(func() {
		stop()
		running.Wait()
		b.close()
	})

	c := &crowd{tb: tb, bot: b, told: make(chan string, 100)}
	for i := range poolSize + 1 {
		session, err := bnet.Connect(ctx, bnet.Config{Address: address, Account: fmt.Sprint("crowd", i), Password: "secret", Create: true, OnEvent: func(e bncs.ChatEvent) {
			if i == poolSize && e.Kind == bncs.EventWhisper {
				c.told <- e.Text
			}
		}})
		require.NoError(tb, err)
		tb.Cleanup(session.Close)
		require.NoError(tb, session.JoinChannel(ctx, "wisp"))
		c.players = append(c.players, session)
	}
	require.Eventually(tb, func() bool {
		return b.realms[0].InChannel("crowd10") && !slices.ContainsFunc(b.realms[0].Status(), func(a realm.AccountStatus) bool { return !a.Online })
	}, patience, time.Millisecond)
	return c
}

func (c *crowd) say(player int, line string) {
	_, err := c.players[player].Chat(c.tb.Context(), line)
	require.NoError(c.tb, err)
}

func (c *crowd) awaitListed(name string) {
	require.Eventually(c.tb, func() bool {
		_, err := c.players[poolSize].FindGame(c.tb.Context(), name)
		return err == nil
	}, patience, time.Millisecond, name)
}

// hostTen returns once the realm lists a lobby for each of ten players.
func (c *crowd) hostTen(round int) {
	for i := range poolSize {
		c.say(i, fmt.Sprintf("!pub crowd %d-%d", round, i))
	}
	for i := range poolSize {
		c.awaitListed(fmt.Sprintf("crowd %d-%d", round, i))
	}
}

func TestTheEleventhRequestGetsTheFirstFreeAccount(t *testing.T) {
	if os.Getenv("WISP_TEST_REALM") == "" {
		t.Skip("set WISP_TEST_REALM to a PvPGN's address; the test waits on its quota")
	}
	c := newCrowd(t)
	c.hostTen(0)
	c.say(poolSize, "!pub the eleventh")
	awaitWhisper := func(part string) {
		select {
		case text := <-c.told:
			require.Contains(t, text, part)
		case <-time.After(time.Minute):
			t.Fatal("no whisper came with", part)
		}
	}
	awaitWhisper("number 1 in the queue")
	require.Len(t, c.bot.manager.Games(), poolSize)
	c.say(3, "!unhost")
	c.awaitListed("the eleventh")
	awaitWhisper(`Hosted "the eleventh"`)
}

// BenchmarkTenPubs times ten players' !pub until the realm lists all ten lobbies.
func BenchmarkTenPubs(b *testing.B) {
	c := newCrowd(b)
	for round := 1; b.Loop(); round++ {
		c.hostTen(round)
		b.StopTimer()
		require.Eventually(b, func() bool { return len(c.bot.manager.Games()) == poolSize }, patience, time.Millisecond, "the manager hears of a lobby after the realm")
		for _, lobby := range c.bot.manager.Games() {
			require.NoError(b, c.bot.manager.Unhost(b.Context(), lobby.Owner, lobby.Key))
		}
		time.Sleep(2500 * time.Millisecond) // the players have a quota too
		b.StartTimer()
	}
}
