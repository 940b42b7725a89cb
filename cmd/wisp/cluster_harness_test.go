//go:build unix

package main

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/bnet"
	"wisp/bnet/bncs"
	"wisp/w3gs"
	"wisp/w3gs/client"
)

// clusterPatience only bounds a test that has already failed.
const clusterPatience = time.Minute

func freeAddress(t *testing.T) string {
	l, err := net.Listen("tcp4", "127.0.0.1:0")
	require.NoError(t, err)
	defer l.Close()
	return l.Addr().String()
}

// machine is a folder, and the process that runs in it.
type machine struct {
	*process
	t       *testing.T
	dir     string
	command []string
	ready   string // what it writes once it is up
}

func newMachine(t *testing.T, name, ready string, command ...string) *machine {
	dir, err := os.MkdirTemp("", name) //nolint:usetesting // a test's own folder is too long a path for the admin socket
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return &machine{t: t, dir: dir, command: command, ready: ready}
}

func (m *machine) write(name, text string) {
	require.NoError(m.t, os.MkdirAll(filepath.Dir(filepath.Join(m.dir, name)), 0o700))
	require.NoError(m.t, os.WriteFile(filepath.Join(m.dir, name), []byte(text), 0o600))
}

func (m *machine) start() {
	p := &process{cmd: exec.Command(m.command[0], m.command[1:]...), exited: make(chan struct{}), grew: make(chan struct{}, 1)}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr, p.cmd.Env = m.dir, p, p, append(os.Environ(), "WISP_HOST_PASSWORD=pw")
	require.NoError(m.t, p.cmd.Start())
	go func() {
		p.err = p.cmd.Wait()
		close(p.exited)
	}()
	m.process = p
	m.t.Cleanup(func() {
		_ = p.cmd.Process.Kill() // some have been killed before
		<-p.exited
		if m.t.Failed() {
			m.t.Logf("%s wrote:\n%s", m.dir, p.output())
		}
	})
	m.logs(m.ready)
}

func (m *machine) kill() {
	require.NoError(m.t, m.cmd.Process.Kill())
	<-m.exited
}

func (m *machine) logs(pattern string) {
	m.t.Helper()
	require.True(m.t, m.await(pattern, clusterPatience), "%s never wrote %q", m.dir, pattern)
}

func (m *machine) try(args ...string) (string, error) {
	cmd := exec.Command("wisp", args...)
	var complaint strings.Builder
	cmd.Dir, cmd.Stderr = m.dir, &complaint
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("wisp %v: %w: %s", args, err, &complaint)
	}
	return string(out), err
}

func (m *machine) wisp(args ...string) string {
	m.t.Helper()
	out, err := m.try(args...)
	require.NoError(m.t, err)
	return out
}

// shows repeats a command until its output matches.
func (m *machine) shows(pattern string, args ...string) {
	m.t.Helper()
	for deadline := time.Now().Add(clusterPatience); ; time.Sleep(250 * time.Millisecond) {
		out, err := m.try(args...)
		if regexp.MustCompile(pattern).MatchString(out) {
			return
		}
		require.True(m.t, time.Now().Before(deadline), "wisp %v never showed %q, but: %s %v", args, pattern, out, err)
	}
}

// selfSigned gives a certificate for loopback and its key, in one PEM text.
func selfSigned(t *testing.T) string {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})) + string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
}

// cable carries TCP connections until it is cut.
type cable struct {
	mu    sync.Mutex
	cut   bool
	conns []net.Conn
}

// lead gives an address that leads to target.
func (c *cable) lead(t *testing.T, target string) string {
	l, err := net.Listen("tcp4", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { l.Close() })
	go func() {
		for near, err := l.Accept(); err == nil; near, err = l.Accept() {
			c.carry(near, target)
		}
	}()
	return l.Addr().String()
}

func (c *cable) carry(near net.Conn, target string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cut {
		near.Close()
		return
	}
	far, err := net.Dial("tcp4", target)
	if err != nil {
		near.Close()
		return
	}
	c.conns = append(c.conns, near, far)
	for to, from := range map[net.Conn]net.Conn{near: far, far: near} {
		go func() {
			_, _ = io.Copy(to, from) // ends with either side
			to.Close()
		}()
	}
}

func (c *cable) setCut(cut bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cut = cut
	for _, conn := range c.conns {
		conn.Close()
	}
	c.conns = nil
}

// guest is a person with a realm account and a game client behind GProxy.
type guest struct {
	t        *testing.T
	name     string
	realm    *bnet.Session
	whispers chan string
	state    *client.Player
	game     *client.Session
	host     string // address
}

func (g *guest) ctx() context.Context {
	ctx, cancel := context.WithTimeout(g.t.Context(), clusterPatience)
	g.t.Cleanup(cancel)
	return ctx
}

func newGuest(t *testing.T, realm, name string) *guest {
	g := &guest{t: t, name: name, whispers: make(chan string, 64)}
	var err error
	g.realm, err = bnet.Connect(g.ctx(), bnet.Config{Address: realm, Account: name, Password: "pw", Create: true, OnEvent: func(e bncs.ChatEvent) {
		if e.Kind == bncs.EventWhisper && e.User == "chief" {
			g.whispers <- e.Text
		}
	}})
	require.NoError(t, err)
	t.Cleanup(func() { g.realm.Close() })
	require.NoError(t, g.realm.JoinChannel(g.ctx(), "wisp"))
	return g
}

func (g *guest) whisper(text string) {
	_, err := g.realm.Chat(g.ctx(), "/w chief "+text)
	require.NoError(g.t, err)
}

// hears passes over a place in the queue, which a host that is just reconnecting may cause.
func (g *guest) hears(text string) {
	g.t.Helper()
	for deadline := g.ctx(); ; {
		select {
		case heard := <-g.whispers:
			if strings.Contains(heard, text) {
				return
			}
			require.Contains(g.t, heard, "in the queue", "%s waited for %q", g.name, text)
		case <-deadline.Done():
			require.FailNow(g.t, "no whisper came", "%s waited for %q", g.name, text)
		}
	}
}

func (g *guest) until(done func(*client.Player) bool) {
	g.t.Helper()
	require.NoError(g.t, g.game.Wait(g.ctx(), done), g.name)
}

// knock connects to a lobby of the realm's list.
func (g *guest) knock(lobby string) {
	g.t.Helper()
	games, err := g.realm.Games(g.ctx())
	require.NoError(g.t, err)
	i := slices.IndexFunc(games, func(game bncs.Game) bool { return game.Name == lobby })
	require.GreaterOrEqual(g.t, i, 0, "the realm does not list %q", lobby)
	info, err := bncs.ParseGameInfo(games[i].Info)
	require.NoError(g.t, err)
	g.host, g.state = games[i].Addr.String(), client.New(client.Options{Name: g.name, HostCounter: info.HostCounter, GProxy: true})
	g.connect()
}

func (g *guest) connect() {
	conn, err := net.Dial("tcp4", g.host)
	require.NoError(g.t, err)
	session := client.Attach(conn, g.state)
	g.game = session
	g.t.Cleanup(func() { session.Close() })
}

func (g *guest) join(lobby string) {
	g.t.Helper()
	g.knock(lobby)
	g.until((*client.Player).HasMap)
}

func (g *guest) heardOf(text string) func(*client.Player) bool {
	return func(p *client.Player) bool {
		return slices.ContainsFunc(p.Heard(), func(line client.Line) bool { return strings.Contains(line.Text, text) })
	}
}

// match is the players of one game, its owner first.
type match []*guest

// start repeats !start, which counts only once the owner's name is proved.
func (m match) start() {
	owner := m[0]
	owner.t.Helper()
	for deadline, loading := owner.ctx(), false; !loading; {
		require.NoError(owner.t, deadline.Err(), "the game of %s does not start", owner.name)
		owner.game.Do(func(p *client.Player) { p.Say("!start force") })
		ctx, cancel := context.WithTimeout(deadline, time.Second)
		loading = owner.game.Wait(ctx, func(p *client.Player) bool { return p.Phase() == client.Loading }) == nil
		cancel()
	}
	for _, g := range m {
		g.until(func(p *client.Player) bool { return p.Phase() == client.Loading })
		g.game.Do((*client.Player).FinishLoading)
	}
	m.playsOn()
}

func (m match) playsOn() {
	for _, g := range m {
		g.t.Helper()
		var before time.Duration
		g.game.Do(func(p *client.Player) { before = p.GameTime() })
		g.until(func(p *client.Player) bool { return p.GameTime() > before+200*time.Millisecond })
	}
}

func (m match) reconnect() {
	for _, g := range m {
		g.game.Close()
		g.state.Reconnect()
		g.connect()
	}
}

func (m match) finish() {
	m.playsOn()
	for _, g := range m {
		g.game.Do(func(p *client.Player) { p.Leave(w3gs.LeftLost) })
	}
}
