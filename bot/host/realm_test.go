package host

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bnet"
	"wisp/bnet/practice"
	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/bot/realm"
	"wisp/stats"
	"wisp/stats/league"
	"wisp/w3gs"
	"wisp/w3gs/client"
)

// realmBench is a bench whose host lists its lobbies on a practice realm.
type realmBench struct {
	*bench
	server  *practice.Server
	joiners chan link.Joiner
	deeds   chan link.Question
}

func (b *realmBench) Lookup(_ context.Context, j link.Joiner) (link.Profile, error) {
	b.joiners <- j
	switch j.Name {
	case "unknown":
		return link.Profile{}, errors.New("the database is locked")
	case "ann":
		return link.Profile{Role: command.Admin}, nil
	}
	return link.Profile{}, nil
}

func (b *realmBench) Did(_ context.Context, q link.Question) error {
	b.deeds <- q
	return nil
}

func newRealmBench(t *testing.T) *realmBench {
	b := &realmBench{bench: newBench(t), server: practice.New(practice.Options{}), joiners: make(chan link.Joiner, 16), deeds: make(chan link.Question, 16)}
	t.Cleanup(b.server.Close)
	log := slog.New(slog.DiscardHandler)
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	require.NoError(t, err)
	r, err := realm.New(realm.Options{
		Name: "test", Address: "realm.test", CreateAccounts: true, Account: realm.Account{Name: "bot", Password: "secret"}, Dial: b.server.Dial,
	}, uint16(listener.Addr().(*net.TCPAddr).Port), log)
	require.NoError(t, err)
	b.host, err = New(Config{Options: DefaultOptions(), DataDir: b.dir, Listener: listener, Realms: []*realm.Realm{r}, Maps: b, Log: log})
	require.NoError(t, err)
	var parts sync.WaitGroup
	parts.Go(func() { assert.NoError(t, r.Run(t.Context())) })
	parts.Go(func() { assert.NoError(t, b.host.Run(t.Context(), b)) })
	t.Cleanup(parts.Wait)
	return b
}

// list opens ann's lobby once the realm is there, and gives what a player needs to join it.
func (b *realmBench) list(req link.Request) w3gs.GameInfo {
	req.Version, req.Owner = w3gs.DefaultVersion, stats.Identity{Realm: "test", Name: "ann"}
	require.Eventually(b.tb, func() bool {
		_, err := b.host.Open(b.ctx, req)
		return err == nil
	}, patience, 5*time.Millisecond)
	return w3gs.GameInfo{HostCounter: 1<<lobbyIDBits | b.host.allRunners()[0].lobbyID}
}

// enter logs an account on, and tells the realm that it is joining a game.
func (b *realmBench) enter(name, game string) *bnet.Session {
	session, err := bnet.Connect(b.ctx, bnet.Config{Address: "realm.test", Account: name, Password: "secret", Create: true, Dial: b.server.Dial})
	require.NoError(b.tb, err)
	b.tb.Cleanup(session.Close)
	require.NoError(b.tb, session.JoinChannel(b.ctx, "lobby"))
	require.NoError(b.tb, session.NotifyJoin(b.ctx, game))
	_, err = session.Chat(b.ctx, "/w bot sc")
	require.NoError(b.tb, err)
	return session
}

func (p *player) untilTold(part string) {
	p.bench.tb.Helper()
	p.until(func(p *client.Player) bool {
		return slices.ContainsFunc(p.Heard(), func(l client.Line) bool { return strings.Contains(l.Text, part) })
	})
}

func TestHeldPlayerEntersAFullRealmLobbyWhichIsThenRehosted(t *testing.T) {
	b := newRealmBench(t)
	info := b.list(link.Request{Name: "first", Held: []stats.Identity{{Realm: "test", Name: "vip"}}, Observers: w3gs.Referees})
	account := b.enter("ann", "first")
	ann := b.join(info, client.Options{Name: "ann", HasMap: true})
	require.Eventually(t, func() bool {
		ann.Do(func(p *client.Player) { p.Say("!closeall") })
		return len(b.deeds) > 0
	}, patience, 250*time.Millisecond, "an admin's command is reported once the name is proved")
	assert.Equal(t, "!closeall", (<-b.deeds).Line)
	ann.Do(func(p *client.Player) { assert.Len(t, p.Table().Slots, 12, "the request adds observers") })

	b.enter("vip", "first")
	b.join(info, client.Options{Name: "vip", HasMap: true}).Do(func(p *client.Player) { assert.Equal(t, client.Lobby, p.Phase()) })

	ann.Do(func(p *client.Player) { p.Say("!openall"); p.Say("!pub second") })
	ann.untilTold("listed as: second")
	require.Eventually(t, func() bool {
		_, err := account.FindGame(b.ctx, "second")
		return err == nil
	}, patience, 5*time.Millisecond)
}

func TestRatedLobbyNamesItsLeagueAndAdmitsNobodyUnknown(t *testing.T) {
	b := newRealmBench(t)
	rules := league.Rules{Name: "ladder"}.WithDefaults()
	info := b.list(link.Request{Name: "rated", League: &rules})
	b.join(info, client.Options{Name: "unknown"}).Do(func(p *client.Player) { assert.Equal(t, w3gs.RejectFull, p.Rejection()) })
	assert.Equal(t, "ladder", (<-b.joiners).League)
}
