package main

import (
	"bytes"
	"context"
	"log/slog"
	"net"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bnet/bncs"
	"wisp/bnet/practice"
	"wisp/bot/proxy"
	"wisp/w3gs/client"
)

// cuttableProxy runs a proxy for realm, and hands over each connection that it opens to a host.
func cuttableProxy(t *testing.T, realm string) (address string, links <-chan net.Conn) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	require.NoError(t, err)
	opened := make(chan net.Conn, 16)
	p, err := proxy.New(listener, proxy.Options{
		Realm: realm, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
		Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, network, address)
			if err == nil && address != realm {
				opened <- conn
			}
			return conn, err
		},
	})
	require.NoError(t, err)
	done := make(chan error)
	go func() { done <- p.Serve(t.Context()) }()
	t.Cleanup(func() { assert.NoError(t, <-done) })
	return listener.Addr().String(), opened
}

// plainGame is a game client that knows nothing of GProxy.
type plainGame struct {
	*client.Session
	t *testing.T
}

func joinListed(t *testing.T, u chatUser, player, game string) plainGame {
	listed, err := u.FindGame(t.Context(), game)
	require.NoError(t, err)
	info, err := bncs.ParseGameInfo(listed.Info)
	require.NoError(t, err)
	session, err := client.Dial(t.Context(), listed.Addr.String(), client.Options{Name: player, HostCounter: info.HostCounter})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, session.Close()) })
	g := plainGame{session, t}
	g.until("the map is downloaded", (*client.Player).HasMap)
	return g
}

func (g plainGame) until(what string, done func(*client.Player) bool) {
	g.t.Helper()
	ctx, cancel := context.WithTimeout(g.t.Context(), patience)
	defer cancel()
	err := g.Wait(ctx, done)
	g.Do(func(p *client.Player) {
		if err != nil {
			g.t.Logf("%s heard %v", p.Name(), p.Heard())
		}
	})
	require.NoError(g.t, err, "waiting until %s", what)
}

func (g plainGame) untilHeard(text string) {
	g.t.Helper()
	g.until("the player hears "+text, func(p *client.Player) bool {
		return slices.ContainsFunc(p.Heard(), func(line client.Line) bool { return strings.Contains(line.Text, text) })
	})
}

// streamUpTo is the game as far as the tick that holds an action.
func (g plainGame) streamUpTo(action []byte) (stream []client.Step) {
	g.t.Helper()
	g.until("the action is relayed", func(p *client.Player) bool {
		i := slices.IndexFunc(p.Stream(), func(s client.Step) bool { return bytes.Contains(s.Blocks, action) })
		stream = p.Stream()[:i+1]
		return i >= 0
	})
	return stream
}

func TestProxyCarriesAPlainClientThroughCutsInAGameThatWispHosts(t *testing.T) {
	_, realm := leagueBot(t, practice.Options{})
	address, links := cuttableProxy(t, realm)
	annChat, bobChat := logOn(t, address, "ann"), logOn(t, realm, "bob")
	require.Contains(t, annChat.ask("!pub cut"), "Hosted")
	annChat.awaitListing("cut", true)
	ann := joinListed(t, annChat, "ann", "cut")
	bob := joinListed(t, bobChat, "bob", "cut")
	require.NoError(t, bobChat.NotifyJoin(t.Context(), "cut"))
	ann.untilHeard("[wisp proxy] Protected")

	// The realm was not told of her join, so only the proxy's whisper can give her the owner's rights.
	require.Eventually(t, func() (started bool) {
		ann.Do(func(p *client.Player) {
			if started = p.Phase() != client.Lobby; !started {
				p.Say("!start force")
			}
		})
		return started
	}, patience, 250*time.Millisecond)
	for _, g := range []plainGame{ann, bob} {
		g.until("the map loads", func(p *client.Player) bool { return p.Phase() == client.Loading })
		g.Do((*client.Player).FinishLoading)
	}
	ann.until("the game runs", func(p *client.Player) bool { return p.GameTime() > 0 })
	var orders [][]byte
	for cut := range byte(3) {
		order := moveOrder()
		order[len(order)-1] = cut // another place each time
		orders = append(orders, order)
		require.NoError(t, (<-links).Close())
		ann.Do(func(p *client.Player) { p.Act(order) })
		require.Equal(t, bob.streamUpTo(order), ann.streamUpTo(order))
	}
	ann.untilHeard("[wisp proxy] Reconnected.")
	var blocks []byte
	for _, step := range bob.streamUpTo(orders[2]) {
		blocks = append(blocks, step.Blocks...)
	}
	for _, order := range orders {
		assert.Equal(t, 1, bytes.Count(blocks, order))
	}

	require.NoError(t, ann.Close()) // as if her game had crashed: the host must not wait for her
	bob.until("ann has left", func(p *client.Player) bool { return len(p.Roster()) == 1 })
}

func TestProxyCommandRelaysARealm(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be interrupted on Windows")
	}
	realm, stop, err := servePractice(practice.Options{})
	require.NoError(t, err)
	t.Cleanup(stop)
	p := background(t, t.TempDir(), "Ctrl", "proxy", realm, "--listen", "127.0.0.1:0", "--follow", "bob")
	bob := logOn(t, realm, "bob")
	ann := logOn(t, regexp.MustCompile(`listening on (\S+)\. `).FindStringSubmatch(p.output())[1], "ann")
	_, err = bob.Chat(t.Context(), "/w ann hello")
	require.NoError(t, err)
	assert.Equal(t, "hello", <-ann.whispers)
}

func TestProxyCommandExplainsBadArguments(t *testing.T) {
	for want, args := range map[string][]string{
		"loopback only":              {"127.0.0.1", "--listen", "0.0.0.0:0"},
		"not the name of an account": {"127.0.0.1", "--listen", "127.0.0.1:0", "--follow", "bob sc"},
		"is not a host and port":     {"127.0.0.1:none", "--listen", "127.0.0.1:0"},
	} {
		var out bytes.Buffer
		assert.Equal(t, exitFailure, execute(t.Context(), append([]string{"proxy"}, args...), &out, &out))
		assert.Contains(t, out.String(), want)
	}
}
