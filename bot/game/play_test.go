package game_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/game"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/client"
)

// playing starts a game of count players.
func playing(t tester, count int, options ...option) (*sim, []*seat) {
	s := newSim(t, options...)
	players := s.fill(count)
	s.start()
	return s, players
}

func escapes(count int) []byte { return bytes.Repeat([]byte{0x61}, count) }

func TestEveryoneGetsEveryActionOnceOnAFixedSchedule(t *testing.T) {
	s, players := playing(t, 3)
	players[1].Act(escapes(1))
	players[1].Act(escapes(2))
	before := players[0].GameTime()
	s.run(time.Minute)
	requireSameGame(t, players...)
	assert.Equal(t, [][]byte{escapes(1), escapes(2)}, players[1].payloads())
	assert.Equal(t, time.Minute, players[0].GameTime()-before)
}

func TestRunningGameWakesOncePerTick(t *testing.T) {
	s, players := playing(t, 10)
	before := s.wakes
	for range 200 {
		players[3].Act(escapes(1))
		s.run(50 * time.Millisecond)
	}
	assert.Equal(t, 100, s.wakes-before)
}

func TestGamesThatStartApartTickOnSharedBeats(t *testing.T) {
	for _, offset := range []time.Duration{time.Microsecond, 1234 * time.Microsecond, 7 * time.Millisecond} {
		s, _ := playing(t, 2, func(setup *game.Setup) { setup.Created = setup.Created.Add(offset) })
		s.run(time.Second)
		assert.Zero(t, s.setup.Created.Add(s.wakeAt).UnixNano()%int64(5*time.Millisecond), "created at +%v", offset)
	}
}

func TestOverfullTickIsSplitBetweenActions(t *testing.T) {
	s, players := playing(t, 4)
	for _, p := range players {
		p.Act(escapes(1000))
	}
	before := len(players[0].Stream())
	s.run(100 * time.Millisecond)

	var kinds []client.StepKind
	for _, step := range players[0].Stream()[before:] {
		kinds = append(kinds, step.Kind)
	}
	assert.Equal(t, []client.StepKind{client.OverflowStep, client.OverflowStep, client.OverflowStep, client.TickStep}, kinds)
	assert.Len(t, players[0].payloads(), 4)
}

func TestMalformedPacketDropsOnlyItsSender(t *testing.T) {
	for name, bad := range map[string][]byte{
		"oversized action": w3gs.Append(nil, w3gs.Action{Payload: escapes(1500)}),
		"short keepalive":  {w3gs.Magic, byte(w3gs.IDKeepalive), 5, 0, 1},
		"unended chat":     {w3gs.Magic, byte(w3gs.IDSay), 8, 0, 0, 1, 0x10, 'a'},
		"another protocol": {0x47, 1, 4, 0},
		"action flood":     bytes.Repeat(w3gs.Append(nil, w3gs.Action{Payload: escapes(1000)}), 300),
	} {
		s, players := playing(t, 3)
		players[2].sendRaw(bad)
		s.run(time.Second)
		assert.Equal(t, []bool{false, false, true}, []bool{players[0].closed, players[1].closed, players[2].closed}, name)
		assert.NotContains(t, players[0].payloads(), escapes(1500), name)
		assert.Equal(t, stats.LeftMalformed, s.result().Players[2].Left, name)
	}
}

func TestStalledHostMakesUpOneTickAtMost(t *testing.T) {
	s, players := playing(t, 2)
	for range 2 {
		before := players[0].GameTime()
		s.now += 2 * time.Second
		s.run(0)
		assert.Equal(t, 200*time.Millisecond, players[0].GameTime()-before)
	}
	assert.Equal(t, 1, s.logged("late"))
}

func TestLeaveFollowsTheLeaversLastActionAndKeepsItsCode(t *testing.T) {
	s, players := playing(t, 3)
	players[2].Act(escapes(3))
	players[2].Leave(w3gs.LeftWon)
	s.run(time.Second)

	requireSameGame(t, players[:2]...)
	stream := players[0].Stream()
	leave := slices.IndexFunc(stream, func(step client.Step) bool { return step.Kind == client.LeaveStep })
	assert.Equal(t, w3gs.LeftWon, stream[leave].Reason)
	assert.Equal(t, w3gs.Blocks{}.Add(players[2].ID(), escapes(3)), stream[leave-1].Blocks)
	assert.Len(t, got[w3gs.LeaveAck](players[2]), 1)
}

func TestLastPlayerMayStayAndTheResultTellsWhoLeftWhen(t *testing.T) {
	s := newSim(t)
	players := s.fill(3)
	players[1].say("gl")
	s.start()
	players[0].SayTo(w3gs.ScopeAllies, "push", players[1].ID())
	s.run(9 * time.Second)
	players[0].quit()
	s.step(game.Disconnected{Conn: players[1].conn})
	s.run(time.Hour)
	require.False(t, players[2].closed)
	assert.Contains(t, players[2].heard(), "p2 is out: disconnected", "the bot speaks through whoever is left")
	players[2].quit()
	require.Equal(t, link.Over, s.game.Phase())

	result := s.result()
	assert.Equal(t, []stats.LeaveReason{stats.LeftQuit, stats.LeftDisconnected, stats.LeftQuit},
		[]stats.LeaveReason{result.Players[0].Left, result.Players[1].Left, result.Players[2].Left})
	assert.InDelta(t, 10, result.Players[0].LeftAt.Seconds(), 0.3)
	assert.Equal(t, result.Duration, result.Players[2].LeftAt)
	assert.Contains(t, result.Chat, stats.ChatLine{Name: "p2", Scope: stats.ChatLobby, Text: "gl"})
	assert.Contains(t, result.Chat, stats.ChatLine{At: 1100 * time.Millisecond, Name: "ann", Scope: stats.ChatAllies, Text: "push"})
}

func TestPingInGameLeavesOutTheWaitForTheTick(t *testing.T) {
	s, players := playing(t, 2)
	players[1].trip = 30 * time.Millisecond
	s.run(3 * time.Minute)
	assert.Equal(t, "[wisp] p2 30 ms, ann 0 ms", players[0].say("!ping"))
}

func TestPingSurvivesWeeksOfUptime(t *testing.T) {
	s := newSim(t, ownerlessLAN)
	s.run(1<<32*time.Millisecond - 2*time.Second)
	ann := s.join("ann", fromLAN, func(v *visitor) { v.trip = 40 * time.Millisecond })
	s.run(10 * time.Second)
	assert.Equal(t, "ann 40 ms", ann.say("!ping"))
}

func TestDesyncDropsTheMinorityWhileAnotherPlayerIsBehind(t *testing.T) {
	s, players := playing(t, 10)
	players[4].trip = 2 * time.Second
	s.run(50 * time.Second)
	players[7].Desync(1)
	s.run(5 * time.Second)
	for i, p := range players {
		assert.Equal(t, i == 7, p.closed, p.Name())
	}
	assert.Equal(t, 1, s.logged("desync"))
	assert.Equal(t, stats.LeftDesynced, s.result().Players[7].Left)
}

func TestDesyncWithoutMajorityEndsTheGameDisputed(t *testing.T) {
	s, players := playing(t, 2)
	players[1].Desync(1)
	s.run(time.Second)
	assert.Equal(t, link.Over, s.game.Phase())
	assert.Equal(t, []string{"the game desynced with no majority"}, s.result().Disputes)
}
