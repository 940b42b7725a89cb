package natslink

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/link"
	"wisp/bot/link/fleet"
	"wisp/stats"
)

// logOn connects once, with no second try.
func logOn(t *testing.T, inv invitation, more ...nats.Option) (*nats.Conn, error) {
	conn, err := inv.connect(quiet, append(more, nats.RetryOnFailedConnect(false), nats.NoReconnect())...)
	if err == nil {
		t.Cleanup(conn.Close)
	}
	return conn, err
}

func TestWrongCredentialsAreRefused(t *testing.T) {
	c, h := linked(t)
	_, err := logOn(t, h.inv)
	require.NoError(t, err)

	guessed := h.inv
	guessed.Secret = newSecret()
	_, err = logOn(t, guessed)
	assert.ErrorIs(t, err, nats.ErrAuthorization)

	_, err = nats.Connect(h.inv.Servers[0], nats.Secure(h.inv.tls()))
	assert.ErrorIs(t, err, nats.ErrAuthorization, "with none at all")

	foreign, err := parseInvitation(newCluster(t, c.beat).invite("eu1"))
	require.NoError(t, err)
	foreign.Servers = h.inv.Servers
	_, err = logOn(t, foreign)
	assert.ErrorContains(t, err, "certificate", "a host trusts its own manager only")
}

func TestRevokingCutsAHostOffAndSparesTheOthers(t *testing.T) {
	c, revoked := linked(t)
	other := c.simulate(c.invite("eu2")) // while the manager runs
	c.awaitLink(other.Agent)
	revoked.Changed(link.Status{Key: "g", Phase: link.Playing})
	eventually(t, "its game is listed", func() bool { return len(c.office.games()) == 1 })
	conn, err := logOn(t, revoked.inv)
	require.NoError(t, err)

	require.NoError(t, c.roster.Revoke("eu1"))
	eventually(t, "its connection is closed", conn.IsClosed)
	_, err = logOn(t, revoked.inv)
	assert.ErrorIs(t, err, nats.ErrAuthorization)
	assert.Empty(t, c.office.games())

	status, err := c.open(t.Context(), "lobby")
	require.NoError(t, err)
	assert.Equal(t, "eu2", status.Host)
	assert.ErrorContains(t, c.roster.Revoke("eu1"), "no host is called")
}

func TestTheServerKeepsAHostToItsOwnSubjects(t *testing.T) {
	_, h := linked(t)
	refusals := make(chan error, 1)
	conn, err := logOn(t, h.inv, nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { refusals <- err }))
	require.NoError(t, err)
	refused := func(subject string) {
		select {
		case err := <-refusals:
			assert.ErrorIs(t, err, nats.ErrPermissionViolation)
			assert.ErrorContains(t, err, subject)
		case <-time.After(patience):
			require.FailNow(t, "not refused", subject)
		}
	}
	for _, subject := range []string{
		upSubject("eu2"), downSubject("eu2"), downSubject("eu1"), inboxPrefix("eu2") + ".x", "$O.wisp-eu2.M.x", "$O.wisp-eu10.C.x",
		"$JS.API.STREAM.PURGE.OBJ_wisp-eu2", "$JS.API.DIRECT.GET.OBJ_wisp-eu2.x", "$JS.API.CONSUMER.CREATE.OBJ_wisp-eu2.c.x",
		"$JS.API.STREAM.CREATE.mine", "$JS.API.STREAM.UPDATE.OBJ_wisp-eu1", "$JS.API.STREAM.LIST", "$SYS.REQ.SERVER.PING",
	} {
		require.NoError(t, conn.Publish(subject, nil))
		refused(subject)
	}
	for _, subject := range []string{">", "wisp.up.*", downSubject("eu2"), inboxPrefix("eu2") + ".>", inboxPrefix("_manager") + ".>", "$O.wisp-eu2.>"} {
		_, err := conn.SubscribeSync(subject)
		require.NoError(t, err)
		refused(subject)
	}
}

// Here the test's server lets the message through, as an outside cluster with loose permissions would.
func TestTheManagerDropsWhatOneHostSealsInTheNameOfAnother(t *testing.T) {
	c, first := linked(t)
	second := c.simulate(c.invite("eu2"))
	c.awaitLink(second.Agent)
	conn, err := logOn(t, second.inv)
	require.NoError(t, err)
	askSealedBy := func(key secret, line string) {
		body, err := encode(link.Question{Line: line})
		require.NoError(t, err)
		second.peer.mu.Lock()
		forRun := second.peer.theirRun
		second.peer.mu.Unlock()
		p := newPeer(key, route{conn: conn, out: upSubject("eu2")}, nil, quiet)
		p.send(envelope{ID: line, Call: askCall.name, ForRun: forRun, Expires: time.Hour, Body: body})
	}
	askSealedBy(first.inv.Secret, "foreign")
	askSealedBy(second.inv.Secret, "own")
	asked := func() []link.Question { return with(c.office, func() []link.Question { return c.office.asked }) }
	eventually(t, "the host's own arrives", func() bool { return len(asked()) > 0 })
	c.stopHub() // waits for every call that was taken
	require.Len(t, asked(), 1)
	assert.Equal(t, "own", asked()[0].Line)
}

func TestAHostCannotSpeakOfAnothersGame(t *testing.T) {
	c, _ := linked(t)
	lobby, err := c.open(t.Context(), "of eu1")
	require.NoError(t, err)
	other := c.simulate(c.invite("eu2"))
	c.awaitLink(other.Agent)
	for _, key := range []string{lobby.Key, strings.TrimPrefix(lobby.Key, "eu1.")} {
		other.Changed(link.Status{Key: key, Host: "eu1", Phase: link.Over})
		require.True(t, other.board.awaitHeard(t.Context()))
		replay := filepath.Join(t.TempDir(), "g.w3g")
		require.NoError(t, os.WriteFile(replay, []byte("x"), 0o600))
		require.NoError(t, other.Report(t.Context(), link.Result{Game: stats.Game{Key: key}, Replay: replay}))
	}
	assert.Equal(t, []link.Status{lobby}, c.office.games())
	assert.NotContains(t, with(c.office, func() map[string]stats.Game { return c.office.results }), lobby.Key)
}

func TestInvitations(t *testing.T) {
	c := newCluster(t, defaultBeat)
	for _, want := range []string{"sa1", "sa2"} {
		name, text, err := c.roster.Invite("", "sa")
		require.NoError(t, err)
		assert.Equal(t, want, name)
		inv, err := parseInvitation(" " + text[:40] + "\r\n" + text[40:])
		require.NoError(t, err, "mail wraps long lines")
		assert.Equal(t, want, inv.Name)
		_, err = parseInvitation(text[:len(text)-9])
		assert.ErrorContains(t, err, "cut short")

		users, err := c.roster.Users()
		require.NoError(t, err)
		assert.Contains(t, users, upSubject(want))
		assert.NotContains(t, users, string(inv.Secret))
	}
	for name, complaint := range map[string]string{"sa1": "already", "../x": "cannot be called", "a.b": "cannot be called", LocalHost: "cannot be called"} {
		_, _, err := c.roster.Invite(name, "sa")
		assert.ErrorContains(t, err, complaint)
	}
	_, _, err := c.roster.Invite("", "mars")
	assert.ErrorContains(t, err, "no region is called")
	assert.Error(t, c.roster.Revoke("../manager"))

	info, err := os.Stat(c.roster.pathOf("sa1"))
	require.NoError(t, err)
	assert.True(t, runtime.GOOS == "windows" || info.Mode().Perm() == 0o600)
}

func TestOptionsNameWhatIsWrong(t *testing.T) {
	eu := []fleet.Region{{Name: "eu"}}
	for complaint, opts := range map[string]Options{
		"role is \"boss\"":       {Role: "boss"},
		"role is missing":        {Regions: eu},
		"invitation is missing":  {Role: RoleHost},
		"takes only role":        {Role: RoleHost, Invitation: "x", Regions: eu},
		"cluster.address":        {Role: RoleManager, Regions: eu},
		"no region":              {Role: RoleManager, Address: "m:1"},
		"not a server's URL":     {Role: RoleManager, Regions: eu, Servers: []string{"nats://plain:4222"}},
		"replaces the embedded":  {Role: RoleManager, Regions: eu, Servers: []string{"tls://n"}, Address: "m:1"},
		"small letters":          {Role: RoleManager, Address: "m:1", Regions: []fleet.Region{{Name: "EU west"}}},
		"two regions":            {Role: RoleManager, Address: "m:1", Regions: append(eu, eu...)},
		"falls back on":          {Role: RoleManager, Address: "m:1", Regions: []fleet.Region{{Name: "eu", Fallback: []string{"sa"}}}},
		"cluster.local_region i": {Role: RoleBoth, Address: "m:1", Regions: eu, LocalRegion: "sa"},
	} {
		assert.ErrorContains(t, opts.Complete(), complaint)
	}
	good := Options{Role: RoleBoth, Address: "m:4300", Regions: eu}
	require.NoError(t, errors.Join(good.Complete(), good.Complete(), new(Options).Complete()))
	assert.Equal(t, ":4300", good.Listen)
}
