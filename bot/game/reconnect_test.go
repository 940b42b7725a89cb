package game_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wisp/bot/game"
	"wisp/bot/journal"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/client"
	"wisp/w3gs/gproxy"
)

// cut loses whatever is on its way. The host does not notice.
func (p *seat) cut() {
	p.Cut()
	p.conn, p.sending = 0, nil
}

// cutNoticed is a cut that the host sees at once.
func (p *seat) cutNoticed() {
	conn := p.conn
	p.cut()
	p.sim.step(game.Disconnected{Conn: conn})
}

func (p *seat) reconnect(tamper ...func(*gproxy.Reconnect)) {
	p.sim.t.Helper()
	p.cut()
	p.Reconnect()
	packet, err := gproxy.ParseFromClient(p.TakeOutput())
	require.NoError(p.sim.t, err)
	request := packet.(gproxy.Reconnect)
	for _, change := range tamper {
		change(&request)
	}
	p.sim.conns++
	p.conn, p.closed = p.sim.conns, false
	p.sim.step(game.Reconnecting{Conn: p.conn, Request: request})
}

// restore replaces the game with one that knows only the journal.
func (s *sim) restore(conns map[w3gs.PlayerID]game.ConnID) error {
	s.t.Helper()
	reader, err := journal.Open(bytes.NewReader(s.journal))
	require.NoError(s.t, err)
	s.setup.Created = s.setup.Created.Add(s.now)
	restored, err := game.Restore(reader, game.Revival{Created: s.setup.Created, Conns: conns})
	if err != nil {
		return err
	}
	for _, p := range s.seats {
		for i := range p.sending {
			p.sending[i].at -= s.now
		}
	}
	s.game, s.now, s.journal = restored, 0, s.journal[:reader.Size()]
	s.advance()
	return nil
}

// crash kills the host and starts it again.
func (s *sim) crash() {
	s.t.Helper()
	for _, p := range s.seats {
		p.cut()
	}
	require.NoError(s.t, s.restore(nil))
}

// upgrade hands the game and its connections to a new process.
func (s *sim) upgrade() {
	s.t.Helper()
	s.game.Step(s.now, game.Suspended{KeepsConnections: true})
	s.advance()
	conns := map[w3gs.PlayerID]game.ConnID{}
	for _, p := range s.seats {
		if id := s.game.PlayerOn(p.conn); p.conn != 0 && id != 0 {
			conns[id] = p.conn
		}
	}
	require.NoError(s.t, s.restore(conns))
}

// mixedGame is running, with ann and bob behind GProxy and cy without.
func mixedGame(t tester) (s *sim, ann, bob, cy *seat) {
	s = newSim(t)
	ann, bob, cy = s.join("ann", proxied), s.join("bob", proxied), s.join("cy")
	s.start()
	return s, ann, bob, cy
}

func TestProtectedAndPlainPlayersSeeTheSameTicksThroughALongOutage(t *testing.T) {
	s, ann, bob, cy := mixedGame(t)
	bob.cutNoticed()
	bob.Act(escapes(5))
	cy.Act(escapes(1000))
	ann.Act(escapes(1001))
	s.run(150 * time.Second)
	assert.Equal(t, []w3gs.PlayerID{bob.ID()}, cy.Laggers())
	ann.VoteDrop()
	cy.VoteDrop()
	s.run(0)

	bob.reconnect()
	s.run(time.Second)
	assert.Empty(t, cy.Laggers())
	requireSameGame(t, ann, bob, cy)
	assert.ElementsMatch(t, [][]byte{escapes(5), escapes(1000), escapes(1001)}, cy.payloads())
	assert.Contains(t, cy.heard(), "No vote can drop bob")
}

func TestReconnectReplacesAConnectionThatLooksAlive(t *testing.T) {
	s, ann, bob, _ := mixedGame(t)
	old := bob.conn
	s.step(game.Answered{Conn: bob.conn, Lines: []string{"one", "two", "three"}})
	bob.cut()
	s.run(2 * time.Second)
	bob.reconnect()
	s.run(time.Second)
	assert.Contains(t, effectsOf[game.Close](s), game.Close{Conn: old})
	requireSameGame(t, ann, bob)
}

func TestWrongOrLateReconnectIsRefusedWithoutDisturbingTheGame(t *testing.T) {
	s, ann, bob, cy := mixedGame(t)
	ticket, _ := ann.Ticket()
	s.step(game.Reconnecting{Conn: 99, Request: gproxy.Reconnect{Player: ann.ID(), Key: ticket.Key + 1}})
	s.step(game.Reconnecting{Conn: 98, Request: gproxy.Reconnect{Player: cy.ID()}})
	assert.Equal(t, []game.Close{{Conn: 99}, {Conn: 98}}, effectsOf[game.Close](s))

	bob.cutNoticed()
	s.run(190 * time.Second)
	bob.reconnect()
	assert.Equal(t, client.Gone, bob.Phase())
	requireSameGame(t, ann, cy)
	assert.Equal(t, stats.LeftDisconnected, s.result().Players[1].Left)
}

func TestProxyWhoseClientVanishedIsNotWaitedFor(t *testing.T) {
	s, ann, bob, _ := mixedGame(t)
	bob.Leave(gproxy.LeftForGood)
	s.run(10 * time.Second)
	assert.Empty(t, got[w3gs.StartLag](ann))
	assert.Equal(t, stats.LeftDisconnected, s.result().Players[1].Left)
}

func TestProxyThatNeverConfirmsCannotGrowTheHost(t *testing.T) {
	s, ann, bob, _ := mixedGame(t)
	first := uint32(len(bob.received))
	bob.unconfirming = true
	for range 2500 {
		ann.Act(escapes(1000))
		ann.Act(escapes(1000))
		s.run(100 * time.Millisecond)
	}
	bob.reconnect(func(r *gproxy.Reconnect) { r.Received = first })
	assert.Equal(t, client.Gone, bob.Phase(), "those frames should be forgotten")
	assert.Equal(t, link.Playing, s.game.Phase())
	assert.Len(t, s.game.Status().Players, 3)
}

func TestGProxyCanBeTurnedOff(t *testing.T) {
	s := newSim(t, func(s *game.Setup) { s.Options.ReconnectWait = 0 })
	_, granted := s.join("ann", proxied).Ticket()
	assert.False(t, granted)
}

func TestLobbyCanDemandOnePatch(t *testing.T) {
	var patch game.Patch
	require.Error(t, patch.UnmarshalText([]byte("1.26")))
	require.NoError(t, patch.UnmarshalText([]byte("1.26.0.6401")))
	s := newSim(t, func(s *game.Setup) { s.Options.RequirePatch = patch })
	for build, stays := range map[uint16]bool{6401: true, 6397: false} {
		p := s.join(fmt.Sprint("b", build))
		p.frozen = true
		p.sendRaw(gproxy.Append(nil, gproxy.ClientInit{Version: 14}))
		assert.Equal(t, gproxy.Append(nil, gproxy.GameVersion(patch)), []byte(p.received[len(p.received)-1]))
		p.sendRaw(gproxy.Append(nil, gproxy.GameVersion{Major: 1, Minor: 26, Build: build}))
		assert.Equal(t, stays, !p.closed)
	}
	assert.Len(t, effectsOf[game.Grant](s), 1)
}

func TestGameResumesAfterACrashAndBlamesNobody(t *testing.T) {
	s, ann, bob, _ := mixedGame(t)
	s.run(time.Minute)
	ann.Act(escapes(7))
	s.crash()
	ann.reconnect()
	s.run(20 * time.Second)
	assert.Equal(t, []w3gs.PlayerID{bob.ID()}, ann.Laggers())
	s.run(4 * time.Minute)
	assert.Equal(t, [][]byte{escapes(7)}, ann.payloads())
	assert.Contains(t, ann.say("!kick zed"), "Nobody here", "the owner is still the owner")
	ann.quit()

	result := s.result()
	assert.Equal(t, []stats.LeaveReason{stats.LeftQuit, stats.LeftWithHost, stats.LeftWithHost},
		[]stats.LeaveReason{result.Players[0].Left, result.Players[1].Left, result.Players[2].Left})
	assert.InDelta(t, ann.GameTime().Seconds(), result.Duration.Seconds(), 0.2)
}

func TestGameEndsCleanlyIfAPlayerSawMoreThanTheJournalHolds(t *testing.T) {
	s, ann, _, _ := mixedGame(t)
	s.run(time.Minute)
	s.journal = s.journal[:len(s.journal)-500]
	s.crash()
	ann.reconnect()
	require.Equal(t, link.Over, s.game.Phase())
	result := s.result()
	assert.Greater(t, result.Duration, 50*time.Second)
	assert.Equal(t, stats.LeftWithHost, result.Players[0].Left)
}

func TestGameOfPlainPlayersIsNotResumed(t *testing.T) {
	s, _ := playing(t, 2)
	require.ErrorIs(t, s.restore(nil), game.ErrNobodyCanReturn)
	s.step(game.Suspended{})
	assert.Equal(t, link.Over, s.game.Phase())
}

func TestUpgradeWhileLoadingKeepsPlainPlayers(t *testing.T) {
	s := newSim(t)
	players := s.fill(2)
	players[1].slowLoad = true
	players[0].say("!start")
	s.run(20 * time.Second)
	s.upgrade()
	players[1].FinishLoading()
	s.run(time.Second)
	assert.Equal(t, client.Playing, players[0].Phase())
	assert.Equal(t, 15*time.Second, s.result().Players[1].LoadTime)
}

func TestDesyncIsStillFoundAfterARestart(t *testing.T) {
	s := newSim(t)
	players := s.fill(3, proxied)
	players[1].trip = time.Second
	s.start()
	s.run(time.Minute)
	s.upgrade()
	s.run(time.Minute)
	players[2].Desync(1)
	s.run(5 * time.Second)
	assert.Equal(t, []bool{false, false, true}, []bool{players[0].closed, players[1].closed, players[2].closed})
}

func TestNoActionIsLostDoubledOrReorderedByCutsCrashesAndUpgrades(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newSim(t, func(s *game.Setup) {
			s.Options.ReconnectWait, s.Options.LoadInGame = 10*time.Minute, rapid.Bool().Draw(t, "load in game")
			s.Options.Equalizer = rapid.Bool().Draw(t, "equalizer")
		})
		players := s.fill(3, proxied)
		if rapid.Bool().Draw(t, "fake") {
			players[0].say("!fakeplayer")
		}
		players[2].trip, players[1].slowLoad = 250*time.Millisecond, true
		players[0].say("!start")
		s.run(40 * time.Second)
		if rapid.Bool().Draw(t, "upgrade while loading") {
			s.upgrade()
		}
		players[1].FinishLoading()
		s.run(time.Second)
		sent := map[w3gs.PlayerID][]string{}
		somebody := func(t *rapid.T) *seat { return players[rapid.IntRange(0, 2).Draw(t, "who")] }
		steps := map[string]func(){
			"wait":      func() { s.run(time.Duration(rapid.IntRange(0, 8000).Draw(t, "ms")) * time.Millisecond) },
			"slow":      func() { somebody(t).trip += 150 * time.Millisecond },
			"cut":       func() { somebody(t).cut() },
			"reconnect": func() { somebody(t).reconnect() },
			"chat":      func() { somebody(t).Say("hello") },
			"equalize":  func() { players[0].Say("!equalizer " + rapid.SampledFrom([]string{"on", "off"}).Draw(t, "switch")) },
			"crash":     s.crash,
			"upgrade":   s.upgrade,
			"act": func() {
				p := somebody(t)
				payload := fmt.Sprintf("%*d", rapid.IntRange(1, 1000).Draw(t, "size"), len(sent[p.ID()]))
				p.Act([]byte(payload))
				sent[p.ID()] = append(sent[p.ID()], payload)
			},
		}
		names := []string{"wait", "wait", "act", "act", "slow", "cut", "reconnect", "chat", "equalize", "crash", "upgrade"}
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 1, 30).Draw(t, "steps") {
			steps[name]()
		}
		for _, p := range players {
			p.reconnect()
		}
		s.run(20 * time.Second)

		require.False(t, slices.ContainsFunc(players, func(p *seat) bool { return p.closed }))
		requireSameGame(t, players...)
		relayed := map[w3gs.PlayerID][]string{}
		for _, step := range players[0].Stream() {
			for from, payload := range step.Blocks.All() {
				relayed[from] = append(relayed[from], string(payload))
			}
		}
		require.Equal(t, sent, relayed)
		require.Equal(t, players[0].GameTime(), s.result().Duration)
	})
}

func TestUpgradeUnderTheLagScreenDoesNotLetClientsGiveUp(t *testing.T) {
	s, ann, bob, cy := mixedGame(t)
	bob.cutNoticed()
	s.run(50 * time.Second)
	s.upgrade()
	s.run(time.Minute)
	bob.reconnect()
	s.run(time.Second)
	requireSameGame(t, ann, bob, cy)
}

func TestActionsCannotPileUpWhileTheGameWaits(t *testing.T) {
	s, ann, bob, cy := mixedGame(t)
	bob.cutNoticed()
	s.run(10 * time.Second)
	for range 150 {
		for range 30 {
			cy.Act(escapes(1000))
		}
		s.run(time.Second)
	}
	bob.reconnect()
	s.run(time.Second)
	assert.Less(t, len(ann.payloads()), 300, "a tick of megabytes would disconnect everyone")
	assert.Equal(t, stats.LeftMalformed, s.result().Players[2].Left)
}

func TestOneLostTickIsNoticedThoughTheRestartHasSentFramesSince(t *testing.T) {
	s, ann, _, _ := mixedGame(t)
	s.run(time.Second)
	written := len(s.journal)
	ann.Act(escapes(3))
	s.run(100 * time.Millisecond)
	require.NotEmpty(t, ann.payloads())
	s.journal = s.journal[:written]
	s.crash()
	s.run(10 * time.Second)
	s.crash()
	ann.reconnect()
	assert.Equal(t, link.Over, s.game.Phase())
}

func TestUpgradeNeitherExcusesAPlayerWhoWasCutOffNorLetsThemEndTheGame(t *testing.T) {
	s, _, bob, _ := mixedGame(t)
	bob.cutNoticed()
	s.run(10 * time.Second)
	s.upgrade()
	bob.reconnect(func(r *gproxy.Reconnect) { r.Received += 1000 })
	require.Equal(t, link.Playing, s.game.Phase())
	s.run(4 * time.Minute)
	assert.Equal(t, stats.LeftDisconnected, s.result().Players[1].Left)
}

func TestPlayerWhomACrashCutOffStaysExcusedThroughAnUpgrade(t *testing.T) {
	s, ann, _, _ := mixedGame(t)
	s.crash()
	ann.reconnect()
	s.run(10 * time.Second)
	s.upgrade()
	s.run(4 * time.Minute)
	ann.quit()
	assert.Equal(t, stats.LeftWithHost, s.result().Players[1].Left)
}
