package natslink

import (
	"bytes"
	"context"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/maps/catalog"
	"wisp/stats"
	"wisp/stats/league"
	"wisp/w3gs"
)

func linked(t *testing.T) (*cluster, *simulated) {
	t.Parallel()
	c := newCluster(t, quickBeat)
	return c, c.linkOne()
}

func (c *cluster) linkOne() *simulated {
	invitation := c.invite("eu1")
	c.startHub()
	h := c.simulate(invitation)
	c.awaitLink(h.Agent)
	return h
}

func TestARequestThatArrivesLateOpensNothing(t *testing.T) {
	t.Parallel()
	c := newCluster(t, defaultBeat)
	h := c.linkOne()
	_, err := c.open(t.Context(), "brings the map")
	require.NoError(t, err)
	c.down.cut.Store(true)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err = c.open(ctx, "stale")
	require.ErrorIs(t, err, link.ErrUnreachable)
	c.down.mend()

	_, err = c.open(t.Context(), "fresh")
	require.NoError(t, err)
	assert.EqualValues(t, 2, h.opens.Load())
}

func TestALobbyThatTheManagerNeverHeardOfIsClosed(t *testing.T) {
	c, h := linked(t)
	h.onOpen = func() { c.up.cut.Store(true) }
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()
	_, err := c.open(ctx, "orphan")
	require.Error(t, err)
	eventually(t, "the host closes it by itself", func() bool { return h.closed.Load() == 1 })

	c.up.mend()
	c.awaitLink(h.Agent)
	eventually(t, "it is not listed", func() bool { return len(c.office.games()) == 0 })
}

func TestALobbyThatTheManagerGaveUpOnIsCalledOff(t *testing.T) {
	c, h := linked(t)
	ctx, giveUp := context.WithCancel(t.Context())
	h.onOpen = giveUp
	_, err := c.open(ctx, "unwanted")
	require.Error(t, err)
	eventually(t, "the host closes it", func() bool { return h.closed.Load() == 1 && len(c.office.games()) == 0 })
}

func TestAHostThatReturnsIsListedOnce(t *testing.T) {
	t.Parallel()
	c := newCluster(t, quickBeat)
	invitation := c.invite("eu1")
	c.startHub()
	h := c.simulate(invitation)
	c.awaitLink(h.Agent)
	game := link.Status{Key: "running", Phase: link.Playing}
	h.Changed(game)
	_, err := c.open(t.Context(), "lobby")
	require.NoError(t, err)
	require.Len(t, c.office.games(), 2)

	h.stop()
	eventually(t, "its games leave the lists", func() bool { return len(c.office.games()) == 0 })
	_, err = c.open(t.Context(), "nowhere")
	require.ErrorIs(t, err, link.ErrOffline)

	h = c.simulate(invitation)
	h.Changed(game)
	eventually(t, "the resumed game is back", func() bool { return len(c.office.games()) == 1 })
	assert.Equal(t, "eu1.running", c.office.games()[0].Key)
	assert.Len(t, c.fleet.Hosts(), 1)
}

func TestWithoutTheManagerAHostGoesByItsCopies(t *testing.T) {
	t.Parallel()
	named := func(name string) stats.Identity { return stats.Identity{Realm: ann.Realm, Name: name} }
	rated := func(rating int) link.Profile { return link.Profile{Standing: league.Standing{Rating: rating}} }
	c := newCluster(t, quickBeat)
	c.office.ratings = []link.Ratings{{League: "dota", Newcomer: rated(1500), Players: []link.Rated{{Identity: ann, Profile: rated(1720)}}}}
	h := c.linkOne()
	c.office.mu.Lock()
	c.office.access = link.Access{
		Staff: []link.Staff{{Identity: named("Boss"), Role: command.Admin, Reserved: true}},
		Bans: []link.Banned{
			{Player: named("Leaver"), Ban: banned("left")}, {Player: named("Reformed"), Ban: link.Ban{Kind: link.StoredBan, Until: time.Now()}},
			{Range: netip.MustParsePrefix("192.0.2.0/24"), Ban: banned("range")},
		},
	}
	c.office.mu.Unlock()
	eventually(t, "the copies arrive", func() bool { return len(h.access.index.Load().staff) > 0 && len(*h.ratings.index.Load()) > 0 })
	c.stopHub()

	inRange := netip.MustParseAddr("192.0.2.9")
	for joiner, want := range map[link.Joiner]link.Profile{
		{Identity: named("ANN"), League: "dota"}:      rated(1720),
		{Identity: named("Stranger"), League: "dota"}: rated(1500),
		{Identity: named("leaver")}:                   {Ban: banned("left")},
		{Identity: named("Reformed")}:                 {},
		{Identity: named("Other"), Address: inRange}:  {Ban: banned("range")},
		{Identity: named("boss")}:                     {Role: command.Admin, Reserved: true},
	} {
		got, err := h.Lookup(t.Context(), joiner)
		require.NoError(t, err)
		assert.Equal(t, want, got, joiner.Name)
	}
}

func TestResultsAndBansWaitForTheManager(t *testing.T) {
	c, h := linked(t)
	admin := command.Caller{Identity: ann, Role: command.Admin, Verified: true}
	lines, err := h.Ask(t.Context(), link.Question{Game: "g", Caller: admin, Line: "!ban Early"})
	require.NoError(t, err)
	assert.Equal(t, []string{"you asked !ban Early"}, lines)
	c.stopHub() // which the host has yet to notice

	lines, err = h.Ask(t.Context(), link.Question{Game: "g", Caller: admin, Line: "!ban Leaver left"})
	require.NoError(t, err)
	assert.Contains(t, lines[0], "when it is back")
	require.NoError(t, h.Did(t.Context(), link.Question{Game: "g", Caller: admin, Line: "!kick Leaver"}))
	_, err = h.Ask(t.Context(), link.Question{Game: "g", Caller: command.Caller{Identity: ann, Role: command.Admin}, Line: "!ban Boss"})
	require.ErrorIs(t, err, link.ErrUnreachable, "a name that is not proved bans nobody")
	waiting, err := filepath.Glob(filepath.Join(h.spool.dir, "*"))
	require.NoError(t, err)
	require.Len(t, waiting, 2)
	last, err := os.ReadFile(waiting[1])
	require.NoError(t, err)

	replay := filepath.Join(t.TempDir(), "g.w3g")
	content := bytes.Repeat([]byte("too large for a message"), maxInlineBulk)
	require.NoError(t, os.WriteFile(replay, content, 0o600))
	reported := make(chan error)
	go func() { reported <- h.Report(t.Context(), link.Result{Game: stats.Game{Key: "g"}, Replay: replay}) }()
	c.startHub()
	require.NoError(t, <-reported)
	delivered := func() bool {
		_, err := os.Stat(waiting[1])
		return os.IsNotExist(err)
	}
	eventually(t, "the spool empties", delivered)
	require.NoError(t, createFile(waiting[1], last)) // as if the host had died before it could remove the file
	eventually(t, "the spool empties again", delivered)

	c.office.mu.Lock()
	defer c.office.mu.Unlock()
	assert.True(t, bytes.Equal(content, c.office.replays["eu1.g"]))
	assert.Len(t, c.office.asked, 2)
	assert.Len(t, c.office.did, 1)
}

func TestAMapArrivesWithItsSettingsAndOnlyOnce(t *testing.T) {
	t.Parallel()
	c := newCluster(t, defaultBeat)
	c.gameMap = generateMap(t, 12<<20, "hcl = 'ap'\nmax_slots = 6\nobservers = 'full'\nlock_teams = false\nload_in_game = true\nurl = 'x'\n")
	h := c.linkOne()
	var first *byte
	for range 2 {
		_, err := c.open(t.Context(), "large")
		require.NoError(t, err)
		m, err := h.Agent.Load(testMap, w3gs.DefaultVersion)
		require.NoError(t, err)
		require.True(t, assert.ObjectsAreEqual(c.gameMap.Data, m.Data))
		want, got := *c.gameMap, *m
		want.Map, got.Map = new(*want.Map), new(*got.Map)
		want.Data, got.Data = nil, nil
		assert.Equal(t, want, got)
		if first == nil {
			first = &m.Data[0]
		}
		assert.Same(t, first, &m.Data[0])
	}
}

func TestAMapWithoutItsFileOpensOnAHostWithAllItsSlots(t *testing.T) {
	t.Parallel()
	c, version := newCluster(t, defaultBeat), w3gs.Version{Minor: 29}
	var err error
	c.gameMap, err = catalog.NewAbsent(testMap, catalog.Config{
		Absent: &catalog.Absent{Width: 64, Height: 64, Players: 2, Editor: 6060},
		Expect: catalog.Expected{Size: 5000, CRC32: "0a0b0c0d", Xoro: "01020304", SHA1: strings.Repeat("ab", 20)},
	}, version)
	require.NoError(t, err)
	h := c.linkOne()
	_, err = c.open(t.Context(), "absent")
	require.NoError(t, err)
	m, err := h.Agent.Load(testMap, w3gs.DefaultVersion)
	require.NoError(t, err)
	assert.Empty(t, m.Data)
	assert.Len(t, m.WithObservers(w3gs.FullObservers).Table.Slots, w3gs.MaxSlots)
}

func TestHostAndManagerMayDifferInVersion(t *testing.T) {
	_, h := linked(t)
	type newerJoiner struct {
		Identity stats.Identity
		Clan     string
	}
	type olderProfile struct{ Ban link.Ban }
	profile, err := procedure[newerJoiner, olderProfile]{name: lookupCall.name}.call(t.Context(), h.peer, newerJoiner{stats.Identity{Name: "Banned"}, "x"})
	require.NoError(t, err)
	assert.Equal(t, "You are banned.", profile.Ban.Reason)

	_, err = procedure[none, none]{name: "teleport"}.call(t.Context(), h.peer, false)
	assert.ErrorContains(t, err, "upgrade its wisp")

	h.peer.mu.Lock()
	defer h.peer.mu.Unlock()
	reply := h.peer.accept(t.Context(), envelope{Protocol: protocol + 1, Call: openCall.name, ForRun: h.peer.run})
	assert.Contains(t, reply.Failure, "upgrade the older wisp")
}
