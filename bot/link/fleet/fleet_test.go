package fleet

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs"
)

var ann = stats.Identity{Realm: "practice", Name: "Ann"}

type fakeManager struct {
	link.Manager
	live  map[string]link.Status
	rooms chan struct{}
}

func (m *fakeManager) RoomAppeared() { m.rooms <- struct{}{} }

func (m *fakeManager) Changed(s link.Status) {
	if m.live[s.Key] = s; s.Phase == link.Over {
		delete(m.live, s.Key)
	}
}

type fakeHost struct {
	*Seat
	load    link.Load
	refusal error
	opened  int
	got     []string
}

func (h *fakeHost) Load() link.Load { return h.load }

func (h *fakeHost) Open(context.Context, link.Request) (link.Status, error) {
	if h.refusal != nil {
		return link.Status{}, h.refusal
	}
	h.opened++
	status := link.Status{Key: fmt.Sprint("g", h.opened), Number: h.opened, Phase: link.Lobby}
	h.Changed(status)
	return status, nil
}

func (h *fakeHost) note(what string) error {
	h.got = append(h.got, what)
	return nil
}

func (h *fakeHost) Unhost(_ context.Context, key string) error  { return h.note("unhost " + key) }
func (h *fakeHost) Prove(_ context.Context, p link.Proof) error { return h.note("sc " + p.Code) }
func (h *fakeHost) Order(_ context.Context, key string, o link.Order) error {
	return h.note(o.Say + " " + key)
}

type world struct {
	*Fleet
	t       *testing.T
	manager *fakeManager
	hosts   map[string]*fakeHost
}

// newWorld has each host in the region with which its name begins. Only sa falls back, on eu.
func newWorld(t *testing.T, dir string, hosts ...string) world {
	w := world{t: t, manager: &fakeManager{live: map[string]link.Status{}, rooms: make(chan struct{}, 8)}, hosts: map[string]*fakeHost{}}
	w.Fleet = New([]Region{{Name: "eu"}, {Name: "sa", Fallback: []string{"eu"}}, {Name: "as"}}, dir)
	w.Manager = w.manager
	for _, name := range hosts {
		h := &fakeHost{load: link.Load{MaxGames: 3, Pools: []link.Pool{{Realm: ann.Realm, Version: w3gs.DefaultVersion, Online: 1, Free: 1}}}}
		h.Seat, w.hosts[name] = w.Add(name, name[:2], h), h
		h.Sync(nil)
	}
	return w
}

// pub gives the host that opened the lobby, or else the refusal.
func (w world) pub(region string) string {
	status, err := w.Open(w.t.Context(), link.Request{Region: region, Owner: ann, Version: w3gs.DefaultVersion})
	if err != nil {
		return err.Error()
	}
	assert.Equal(w.t, w.manager.live[status.Key], status)
	return status.Host
}

func TestTheHostWithTheFewestGamesGetsTheLobby(t *testing.T) {
	w := newWorld(t, t.TempDir(), "eu1", "eu2", "sa1")
	w.hosts["eu1"].Changed(link.Status{Key: "old", Number: 1, Phase: link.Playing})
	for _, want := range []string{"eu2", "eu1", "eu2", "eu1", "eu2", link.ErrFull.Error()} {
		assert.Equal(t, want, w.pub(""))
	}
	numbers := map[int]bool{}
	for _, game := range w.manager.live {
		numbers[game.Number] = true
	}
	assert.Len(t, numbers, 6, "no two games share a number")
}

func TestOnlyARegionWithAFallbackLeavesHome(t *testing.T) {
	w := newWorld(t, t.TempDir(), "eu1", "sa1", "as1")
	assert.Equal(t, "sa1", w.pub("sa"))
	w.hosts["sa1"].load.Pools[0].Free, w.hosts["as1"].load.Pools[0].Free = 0, 0
	assert.Equal(t, "eu1", w.pub("sa"))
	assert.Equal(t, link.ErrBusy.Error(), w.pub("as"))
	w.hosts["as1"].Down()
	assert.Equal(t, link.ErrOffline.Error(), w.pub("as"))
	assert.Contains(t, w.pub("mars"), "no region is called")
}

func TestAHostMustBeOnTheOwnersRealmAndVersion(t *testing.T) {
	w := newWorld(t, t.TempDir(), "eu1", "eu2", "eu3")
	w.hosts["eu1"].load.Pools[0].Realm = "other"
	w.hosts["eu2"].load.Pools[0].Version.Minor++
	assert.Equal(t, []string{"eu3", "eu3"}, []string{w.pub(""), w.pub("")})
}

func TestARefusalMovesOnUnlessEveryHostWouldGiveIt(t *testing.T) {
	w := newWorld(t, t.TempDir(), "eu1", "eu2", "eu3")
	w.hosts["eu1"].refusal, w.hosts["eu2"].refusal = link.ErrUnreachable, link.ErrBusy
	assert.Equal(t, "eu3", w.pub(""))
	w.hosts["eu1"].refusal = link.ErrNameTaken
	assert.Equal(t, link.ErrNameTaken.Error(), w.pub(""))
}

func TestADrainedHostKeepsItsGamesAndStaysDrained(t *testing.T) {
	dir := t.TempDir()
	w := newWorld(t, dir, "eu1")
	w.pub("")
	require.NoError(t, w.Drain("eu1", true))
	assert.Equal(t, []link.HostState{{Name: "eu1", Region: "eu", Up: true, Drained: true, Games: 1, MaxGames: 3, FreeAccounts: 1}}, w.Hosts())
	assert.ErrorIs(t, w.Drain("../x", true), link.ErrNoHost)

	w = newWorld(t, dir, "eu1")
	assert.Equal(t, link.ErrOffline.Error(), w.pub(""))
	require.NoError(t, w.Drain("eu1", false))
	assert.Equal(t, "eu1", w.pub(""))
}

func TestOrdersFindTheirHost(t *testing.T) {
	w := newWorld(t, t.TempDir(), "eu1", "eu2")
	require.NoError(t, w.Order(t.Context(), "eu2.g1", link.Order{Say: "one"}))
	require.NoError(t, w.Order(t.Context(), "", link.Order{Say: "all"}))
	require.NoError(t, w.Unhost(t.Context(), "eu1.g1"))
	assert.ErrorIs(t, w.Order(t.Context(), "eu1.", link.Order{End: true}), link.ErrNoGame, "an empty key would mean all of its games")
	assert.Equal(t, []string{"all ", "unhost g1"}, w.hosts["eu1"].got)
	assert.Equal(t, []string{"one g1", "all "}, w.hosts["eu2"].got)
}

func TestABareProofNeverVouchesForANameOnTwoHosts(t *testing.T) {
	w := newWorld(t, t.TempDir(), "eu1", "eu2", "eu3")
	withAnn := link.Status{Key: "g", Phase: link.Lobby, Players: []stats.Identity{{Realm: ann.Realm, Name: "ANN"}}}
	w.hosts["eu1"].Changed(withAnn)
	require.NoError(t, w.Prove(t.Context(), link.Proof{From: ann}))
	w.hosts["eu2"].Changed(withAnn)
	require.NoError(t, w.Prove(t.Context(), link.Proof{From: ann}))
	require.NoError(t, w.Prove(t.Context(), link.Proof{From: ann, Code: "1234"}))
	assert.Equal(t, []string{"sc ", "sc 1234"}, w.hosts["eu1"].got)
	assert.Equal(t, []string{"sc 1234"}, w.hosts["eu2"].got)
	assert.Empty(t, w.hosts["eu3"].got)
}

func TestTheManagerHearsOfAHostThatReturns(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, dir, "eu1")
		w.hosts["eu1"].Down()
		go w.Run(t.Context())
		time.Sleep(time.Minute)
		assert.Empty(t, w.manager.rooms)
		w.hosts["eu1"].Sync(nil)
		time.Sleep(time.Minute)
		assert.Len(t, w.manager.rooms, 1)
	})
}
