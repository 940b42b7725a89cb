package game_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/game"
	"wisp/bot/link"
	"wisp/maps/catalog"
	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/client"
)

func TestCountdownCountsAndThenLoads(t *testing.T) {
	s := newSim(t)
	ann := s.fill(2)[0]
	ann.say("!start")
	s.run(5*time.Second - 1)
	require.Equal(t, link.Lobby, s.game.Phase())
	assert.Equal(t, "Starting in 5...\nStarting in 4...\nStarting in 3...\nStarting in 2...\nStarting in 1...", ann.heard())
	s.run(1)
	assert.Equal(t, client.Playing, ann.Phase())
	assert.Equal(t, w3gs.RejectStarted, s.knock("late").Rejection())
}

func TestCountdownStopsOnAbortJoinAndLeave(t *testing.T) {
	for name, interrupt := range map[string]func(*sim){
		"abort": func(s *sim) { s.seats[0].say("!a") },
		"join":  func(s *sim) { s.join("cy") },
		"leave": func(s *sim) { s.seats[1].quit() },
	} {
		s := newSim(t)
		ann := s.fill(2)[0]
		ann.say("!start")
		s.run(2 * time.Second)
		interrupt(s)
		s.run(time.Minute)
		assert.Equal(t, link.Lobby, s.game.Phase(), name)
		assert.Contains(t, ann.heard(), "Start cancelled", name)
	}
}

func TestSlotsAreFrozenDuringTheCountdown(t *testing.T) {
	s := newSim(t)
	ann := s.fill(2)[0]
	ann.say("!start")
	assert.EqualValues(t, 0, ann.request(w3gs.TeamRequest, 1).Team)
	assert.Contains(t, ann.say("!swap 1 6"), "Not during the countdown")
}

func TestLobbyStartsByItselfAtItsCountOrWhenFull(t *testing.T) {
	for startAt, needed := range map[int]int{3: 3, w3gs.MaxSlots: 10} {
		s := newSim(t, startsAt(startAt))
		s.fill(needed - 1)
		s.run(time.Minute)
		require.Equal(t, link.Lobby, s.game.Phase())
		s.join("last")
		s.run(6 * time.Second)
		assert.Equal(t, link.Playing, s.game.Phase())
	}
}

func TestAbortHoldsAnAutomaticStart(t *testing.T) {
	s := newSim(t, startsAt(2))
	s.fill(2)[0].say("!abort")
	s.run(time.Minute)
	assert.Equal(t, link.Lobby, s.game.Phase())
}

func TestModeNeedsASlotPerCharacterAndTravelsInHandicaps(t *testing.T) {
	s := newSim(t, onMap(dotaMap, catalog.Config{HCL: "cd"}))
	ann := s.join("ann")
	assert.Contains(t, ann.say("!start"), "Cannot start yet")
	bob := s.join("bob")
	s.start()
	assert.Equal(t, []uint8{18, 24}, []uint8{ann.slot().Handicap, bob.slot().Handicap})
}

func TestLoadingOutlastsADeadConnectionAndASlowMachine(t *testing.T) {
	s := newSim(t)
	players := s.fill(4)
	ann, slow, dead := players[0], players[2], players[3]
	slow.slowLoad, dead.slowLoad = true, true
	ann.say("!start")
	s.run(10 * time.Second)
	dead.frozen = true
	players[1].Send(w3gs.Loaded{})
	players[1].Send(w3gs.Say{To: []w3gs.PlayerID{ann.ID()}, From: players[1].ID(), Kind: w3gs.GameChat, Text: "too early"})
	s.run(3 * time.Minute)
	require.Equal(t, link.Loading, s.game.Phase())
	slow.FinishLoading()
	s.run(time.Second)

	assert.Equal(t, client.Playing, ann.Phase())
	assert.Len(t, got[w3gs.PlayerLoaded](ann), 3)
	assert.NotContains(t, ann.heard(), "too early")
	requireSameGame(t, players[:3]...)
	result := s.result()
	assert.Equal(t, 185*time.Second, result.Players[2].LoadTime)
	assert.Equal(t, stats.LeftTimedOut, result.Players[3].Left)
}

func TestUnhostClosesOnlyALobby(t *testing.T) {
	s := newSim(t)
	s.fill(2)
	s.start()
	s.step(game.Unhosted{})
	assert.Equal(t, link.Playing, s.game.Phase())
}
