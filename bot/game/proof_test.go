package game_test

import (
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/game"
	"wisp/bot/link"
	"wisp/stats"
)

func shownCode(t *testing.T, p *seat) string {
	t.Helper()
	match := regexp.MustCompile(`/w bot sc (\d+)`).FindStringSubmatch(p.heard())
	require.NotNil(t, match, p.heard())
	return match[1]
}

func TestANameAloneGivesNoRight(t *testing.T) {
	s := newSim(t)
	ann := s.knock("ann")
	assert.Equal(t, []game.Verify{{Conn: ann.conn, Who: stats.Identity{Realm: testRealm, Name: "ann"}}}, effectsOf[game.Verify](s))
	assert.Contains(t, ann.say("!unhost"), "/w bot sc")
	require.Equal(t, link.Lobby, s.game.Phase())

	s.step(game.Vouched{Conn: ann.conn})
	ann.say("!unhost")
	assert.Equal(t, link.Over, s.game.Phase())
}

func TestImpostorIsRemovedButASlowCheckRemovesNobody(t *testing.T) {
	s := newSim(t)
	ann, honest, impostor := s.join("ann"), s.knock("bob"), s.knock("admin")
	s.step(game.FoundElsewhere{Conn: impostor.conn, Where: "in a channel"})
	s.run(5 * time.Minute)
	assert.True(t, impostor.closed)
	assert.False(t, honest.closed)
	assert.Contains(t, ann.heard(), "Removed admin")
	assert.Contains(t, honest.heard(), "/w bot sc")
	assert.NotContains(t, ann.heard(), "/w bot sc")
}

func TestTwoClaimsToOneNameNeedTheCode(t *testing.T) {
	s := newSim(t)
	first := s.join("ann")
	s.knock("ANN")
	s.step(game.Vouched{Conn: first.conn})
	s.step(game.CodeWhispered{Conn: first.conn, Code: "wrong"})
	first.say("!unhost")
	require.Equal(t, link.Lobby, s.game.Phase())

	s.step(game.CodeWhispered{Conn: first.conn, Code: shownCode(t, first)})
	s.knock("ann")
	first.say("!unhost")
	assert.Equal(t, link.Over, s.game.Phase())
}

func TestImpostorWhoGotInFirstMakesWayForTheOwner(t *testing.T) {
	s := newSim(t)
	impostor := s.join("ann") // vouched for by the real one's attempt to join
	s.knock("ann")
	s.run(time.Minute)
	assert.True(t, impostor.closed)
	s.join("ann")
}

func TestAClaimCannotRemoveALongProvedPlayer(t *testing.T) {
	s := newSim(t, patient)
	ann := s.join("ann")
	s.run(time.Minute)
	s.knock("ann")
	s.run(time.Hour)
	assert.False(t, ann.closed)
	assert.NotEmpty(t, shownCode(t, ann))
}

func TestStartWaitsAWhileForProof(t *testing.T) {
	s := newSim(t)
	ann := s.join("ann")
	s.knock("bob")
	assert.Contains(t, ann.say("!start"), "Waiting for proof of name: bob")
	s.run(30 * time.Second)
	players := s.result().Players
	assert.Equal(t, []bool{true, false}, []bool{players[0].Verified, players[1].Verified})
}

func TestRequiredProofCannotBeForced(t *testing.T) {
	s := newSim(t, func(s *game.Setup) { s.Options.RequireVerified = true })
	ann, bob := s.join("ann"), s.knock("bob")
	ann.say("!start force")
	s.run(5 * time.Minute)
	require.Equal(t, link.Lobby, s.game.Phase())
	s.step(game.Vouched{Conn: bob.conn})
	s.run(6 * time.Second)
	assert.Equal(t, link.Playing, s.game.Phase())
}
