package natslink

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/host"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/client"
	"wisp/w3gs/lan"
	"wisp/w3gs/replay"
)

// contract is a real host on loopback, and its manager's view of it through one kind of link.
type contract struct {
	*testing.T
	*cluster
	link    link.Host
	port    net.Listener
	adverts net.PacketConn
}

const contractGames = 4

// TestContract holds the link of one process and the link over NATS to the same promises.
func TestContract(t *testing.T) {
	promises := map[string]func(contract){
		"a request opens one lobby, and refusals keep their meaning": contract.opensOnce,
		"an expired request opens nothing":                           contract.expires,
		"a banned player is kept out":                                contract.looksUp,
		"each command and order arrives once, bytes intact":          contract.talks,
		"a game's states come in order, and its result whole":        contract.plays,
	}
	for _, kind := range []string{"direct", "direct-rough", "nats", "nats-rough"} {
		for name, promise := range promises {
			t.Run(kind+"/"+name, func(t *testing.T) {
				t.Parallel()
				promise(newContract(t, kind))
			})
		}
	}
}

func newContract(t *testing.T, kind string) contract {
	c := contract{T: t, cluster: newCluster(t, defaultBeat)}
	c.up.rough = strings.HasSuffix(kind, "rough")
	c.down.rough = c.up.rough
	if strings.HasPrefix(kind, "direct") {
		h := c.newHost(c.cluster)
		background(t, func(ctx context.Context) error { return h.Run(ctx, roughCalls{c.office, c.up}) })
		c.link = h
		return c
	}
	agent := c.agent(c.invite("eu1"))
	h := c.newHost(agent)
	// A lookup may be lost until the host goes by its copy.
	c.office.access.Bans = []link.Banned{{Player: stats.Identity{Realm: stats.LAN, Name: "Banned"}, Ban: banned("You are banned.")}}
	c.startHub()
	background(t, func(ctx context.Context) error { return agent.Run(ctx, h) })
	background(t, func(ctx context.Context) error { return h.Run(ctx, agent) })
	c.awaitLink(agent)
	eventually(t, "the copy arrives", func() bool { return len(agent.access.index.Load().named) > 0 })
	c.link = c.fleet
	return c
}

// roughCalls does to plain calls what can befall them: they are slow, and a result is lost or comes twice.
type roughCalls struct {
	link.Manager
	weather *weather
}

func (r roughCalls) slowly() {
	if r.weather.rough {
		time.Sleep(time.Duration(r.weather.roll(100)) * time.Millisecond)
	}
}

func (r roughCalls) Lookup(ctx context.Context, j link.Joiner) (link.Profile, error) {
	r.slowly()
	return r.Manager.Lookup(ctx, j)
}

func (r roughCalls) Ask(ctx context.Context, q link.Question) ([]string, error) {
	r.slowly()
	return r.Manager.Ask(ctx, q)
}

func (r roughCalls) Report(ctx context.Context, result link.Result) error {
	if r.weather.rough && r.weather.lost.CompareAndSwap(0, 1) {
		return errors.New("the call is lost")
	}
	if r.weather.rough && r.weather.doubled.CompareAndSwap(0, 1) {
		return errors.Join(r.Manager.Report(ctx, result), errors.New("the answer is lost"))
	}
	return r.Manager.Report(ctx, result)
}

func (c *contract) newHost(maps host.Maps) *host.Host {
	var err error
	c.adverts, err = net.ListenPacket("udp4", "127.0.0.1:0")
	require.NoError(c, err)
	c.Cleanup(func() { c.adverts.Close() })
	c.port, err = net.Listen("tcp4", "127.0.0.1:0")
	require.NoError(c, err)
	network, err := lan.Listen(lan.Options{Enabled: true, Listen: "127.0.0.1:0", Broadcast: []string{c.adverts.LocalAddr().String()}}, quiet)
	require.NoError(c, err)
	background(c, network.Run)
	options := host.DefaultOptions()
	options.Countdown, options.MaxGames = 0, contractGames
	h, err := host.New(host.Config{Options: options, DataDir: c.TempDir(), Listener: c.port, LAN: network, Maps: maps, Log: quiet})
	require.NoError(c, err)
	return h
}

func (c contract) request(ctx context.Context, name string, startAt int) (link.Status, error) {
	return c.link.Open(ctx, link.Request{Name: name, Map: testMap, Version: w3gs.DefaultVersion, StartAt: startAt})
}

// lobby opens one, and gives a way to join it as a player on the LAN would.
func (c contract) lobby(name string, startAt int) (link.Status, func(name string) *client.Session) {
	status, err := c.request(c.Context(), name, startAt)
	require.NoError(c, err)
	require.NoError(c, c.adverts.SetDeadline(time.Now().Add(patience)))
	var info w3gs.GameInfo
	for buf := make([]byte, w3gs.MaxPacket); info.Name != name; {
		n, _, err := c.adverts.ReadFrom(buf)
		require.NoError(c, err)
		packet, _ := w3gs.Parse(buf[:n])
		info, _ = packet.(w3gs.GameInfo)
	}
	return status, func(name string) *client.Session {
		s, err := client.Dial(c.Context(), c.port.Addr().String(), client.Options{Name: name, HostCounter: info.HostCounter, EntryKey: info.EntryKey})
		require.NoError(c, err)
		c.Cleanup(func() { s.Close() })
		return s
	}
}

func (c contract) until(s *client.Session, done func(*client.Player) bool) {
	c.Helper()
	ctx, cancel := context.WithTimeout(c.Context(), patience)
	defer cancel()
	require.NoError(c, s.Wait(ctx, done))
}

func (c contract) opensOnce() {
	statuses := make([]link.Status, contractGames)
	var requests sync.WaitGroup
	for i := range statuses {
		requests.Go(func() {
			var err error
			statuses[i], err = c.request(c.Context(), fmt.Sprint("lobby ", i), 0)
			assert.NoError(c, err)
		})
	}
	requests.Wait()
	require.Len(c, c.office.games(), contractGames, "the manager knows of a lobby by the time it is open")
	_, err := c.request(c.Context(), "one too many", 0)
	require.ErrorIs(c, err, link.ErrFull)

	for _, status := range statuses {
		require.NoError(c, c.link.Unhost(c.Context(), status.Key))
	}
	eventually(c, "closed lobbies leave the lists", func() bool { return len(c.office.games()) == 0 })
	assert.ErrorIs(c, c.link.Unhost(c.Context(), statuses[0].Key), link.ErrNoLobby)
	assert.ErrorIs(c, c.link.Order(c.Context(), statuses[0].Key, link.Order{Say: "hello"}), link.ErrNoGame)
	assert.Equal(c, contractGames, with(c.office, func() int { return len(c.office.phases) }), "no request has opened two")
}

func (c contract) expires() {
	expired, cancel := context.WithTimeout(c.Context(), -time.Second)
	defer cancel()
	for range 10 {
		_, err := c.request(expired, "stale", 0)
		require.Error(c, err)
	}
	fresh, _ := c.lobby("fresh", 0)
	games := c.office.games()
	require.Len(c, games, 1)
	assert.Equal(c, fresh.Key, games[0].Key)
}

func (c contract) looksUp() {
	_, join := c.lobby("guarded", 0)
	c.until(join("Ann"), (*client.Player).HasMap)
	c.until(join("Banned"), func(p *client.Player) bool {
		return p.Phase() == client.Refused || timesHeard(p, "You are banned.") > 0
	})
	eventually(c, "Ann alone is listed", func() bool {
		players := c.office.games()[0].Players
		return len(players) == 1 && players[0].Name == "Ann"
	})
}

func timesHeard(p *client.Player, text string) (n int) {
	for _, line := range p.Heard() {
		if strings.Contains(line.Text, text) {
			n++
		}
	}
	return n
}

func (c contract) talks() {
	const rounds = 6
	status, join := c.lobby("talk", 0)
	player := join("Ann")
	c.until(player, (*client.Player).HasMap)
	var lines []string
	for i := range rounds {
		question, order := fmt.Sprintf("!stats \xe9\xff%d", i), fmt.Sprintf("order \xe9\xff%d", i)
		player.Do(func(p *client.Player) { p.Say(question) })
		require.NoError(c, c.link.Order(c.Context(), status.Key, link.Order{Say: order}))
		c.until(player, func(p *client.Player) bool {
			return timesHeard(p, "you asked "+question) > 0 && timesHeard(p, order) > 0
		})
		lines = append(lines, order, "you asked "+question)
	}
	player.Do(func(p *client.Player) {
		for _, line := range lines {
			assert.Equal(c, 1, timesHeard(p, line), "%q", line)
		}
	})
	asked := with(c.office, func() []link.Question { return c.office.asked })
	require.Len(c, asked, rounds)
	assert.Equal(c, status.Key, asked[0].Game)
	if c.up.rough && c.link == c.fleet {
		assert.NotZero(c, c.up.lost.Load()*c.up.doubled.Load()*c.up.delayed.Load(), "every kind of fault has happened")
	}
}

func (c contract) plays() {
	status, join := c.lobby("match \xe9", 2)
	players := []*client.Session{join("Ann"), join("B\xf6b")}
	for _, s := range players {
		c.until(s, func(p *client.Player) bool { return p.Phase() == client.Loading })
		s.Do(func(p *client.Player) {
			assert.True(c, bytes.Equal(c.gameMap.Data, p.Downloaded()), "the host has the manager's map")
			p.FinishLoading()
		})
	}
	for _, s := range players {
		c.until(s, func(p *client.Player) bool { return p.GameTime() > 0 })
		s.Do(func(p *client.Player) { p.Leave(w3gs.LeftLost) })
	}
	eventually(c, "the result comes", func() bool {
		return with(c.office, func() bool { return len(c.office.results) > 0 && len(c.office.live) == 0 })
	})

	c.office.mu.Lock()
	defer c.office.mu.Unlock()
	game := c.office.results[status.Key]
	assert.Equal(c, "match \xe9", game.Name)
	require.Len(c, game.Players, 2)
	assert.ElementsMatch(c, []string{"Ann", "B\xf6b"}, []string{game.Players[0].Name, game.Players[1].Name})
	_, err := replay.NewReader(bytes.NewReader(c.office.replays[status.Key]))
	assert.NoError(c, err)
	order := []link.Phase{link.Lobby, link.Loading, link.Playing, link.Over}
	assert.True(c, slices.IsSortedFunc(c.office.phases[status.Key], func(a, b link.Phase) int { return slices.Index(order, a) - slices.Index(order, b) }),
		"%v", c.office.phases[status.Key])
}
