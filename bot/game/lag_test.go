package game_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/game"
	"wisp/stats"
	"wisp/w3gs"
)

func TestLagToleranceIsATimeWhateverTheLatency(t *testing.T) {
	for _, latency := range []time.Duration{30 * time.Millisecond, 100 * time.Millisecond} {
		s, players := playing(t, 3, func(s *game.Setup) { s.Options.Latency = latency })
		players[2].Stall()
		s.run(4800 * time.Millisecond)
		require.Empty(t, players[0].Laggers())
		s.run(500 * time.Millisecond)
		assert.Equal(t, []w3gs.PlayerID{players[2].ID()}, players[0].Laggers())
	}
}

func TestGameWaitsIdlyForALaggerAndKeepsActions(t *testing.T) {
	s, players := playing(t, 3)
	players[2].Stall()
	s.run(6 * time.Second)
	paused, wakes := players[0].GameTime(), s.wakes
	players[0].Act(escapes(1))
	s.run(57 * time.Second)
	assert.Equal(t, paused, players[0].GameTime())
	assert.Less(t, s.wakes-wakes, 30)
	assert.Len(t, got[w3gs.StartLag](players[0]), 2, "the screen is refreshed before clients give up")

	players[2].CatchUp()
	s.run(time.Minute)
	requireSameGame(t, players...)
	assert.Equal(t, [][]byte{escapes(1)}, players[2].payloads())
	assert.InDelta(t, 60, (players[0].GameTime() - paused).Seconds(), 0.2)
}

func TestLaggerIsDroppedAfterAMinuteAndTheNextGetsANewScreen(t *testing.T) {
	s, players := playing(t, 4)
	players[2].Stall()
	s.run(2 * time.Second)
	players[3].Stall()
	s.run(70 * time.Second)
	assert.True(t, players[2].closed)
	assert.Equal(t, []w3gs.PlayerID{players[3].ID()}, players[0].Laggers())
	result := s.result()
	assert.Equal(t, stats.LeftLagged, result.Players[2].Left)
	assert.Equal(t, 73*time.Second, result.Elapsed, "waiting counts")
}

func TestEveryoneLaggingShowsNoScreen(t *testing.T) {
	s, players := playing(t, 2)
	players[0].Stall()
	players[1].Stall()
	s.run(30 * time.Second)
	assert.Empty(t, got[w3gs.StartLag](players[0]))
	assert.Less(t, players[0].GameTime(), 7*time.Second)

	players[0].CatchUp()
	s.run(0)
	assert.Equal(t, []w3gs.PlayerID{players[1].ID()}, players[0].Laggers())
}

func TestDropVotesCountOnceEachAndOnlyAfter45Seconds(t *testing.T) {
	s, players := playing(t, 4)
	lagger := players[3]
	lagger.Stall()
	s.run(6 * time.Second)
	for _, p := range players {
		p.Send(w3gs.DropVote{})
	}
	s.run(45 * time.Second)
	players[0].VoteDrop()
	players[0].VoteDrop()
	s.run(0)
	require.False(t, lagger.closed)

	players[1].VoteDrop()
	s.run(time.Second)
	assert.True(t, lagger.closed)
	assert.Empty(t, players[0].Laggers())
	requireSameGame(t, players[:3]...)
}
