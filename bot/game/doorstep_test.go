package game_test

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/command"
	"wisp/bot/game"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/client"
	"wisp/w3gs/wire"
)

func reserved(v *visitor) { v.Profile.Reserved = true }
func admin(v *visitor)    { v.Profile.Role = command.Admin }

func from(address string) trait {
	return func(v *visitor) { v.Address = netip.MustParseAddrPort(address) }
}

func onRealm(name string) stats.Identity { return stats.Identity{Realm: testRealm, Name: name} }

func TestReservedPlayerDisplacesOnlyOnceVouchedForAndTheLeaveComesFirst(t *testing.T) {
	s := newSim(t, func(s *game.Setup) { s.Request.Held = []stats.Identity{onRealm("VIP")} })
	players := s.fill(10)
	require.True(t, s.game.Status().Expects, "a full lobby stays listed for them")
	before := len(players[0].received)
	vip := s.knock("vip")
	require.Equal(t, client.Joining, vip.Phase())
	require.Len(t, players[0].received, before)

	s.step(game.Vouched{Conn: vip.conn})
	assert.True(t, players[9].closed)
	assert.Equal(t, 10, vip.slotNumber())
	assert.Contains(t, vip.say("!checkme"), "name proved, reserved")
	var order []w3gs.ID
	for _, frame := range slices.DeleteFunc(slices.Clone(players[0].received[before:]), func(f wire.Frame) bool { return w3gs.ID(f.ID()) == w3gs.IDChat }) {
		order = append(order, w3gs.ID(frame.ID()))
	}
	assert.Equal(t, []w3gs.ID{w3gs.IDPlayerLeft, w3gs.IDPlayerInfo, w3gs.IDSlotInfo}, order[:3])
	assert.Len(t, got[w3gs.PlayerLeft](players[0]), 1)
}

func TestAReservedNameAloneDisplacesNobody(t *testing.T) {
	for name, outcome := range map[string]func(*sim, *seat){
		"silence":   func(s *sim, _ *seat) { s.run(10 * time.Second) },
		"elsewhere": func(s *sim, p *seat) { s.step(game.FoundElsewhere{Conn: p.conn}) },
		"hung up":   func(s *sim, p *seat) { s.step(game.Disconnected{Conn: p.conn}) },
		"a rival":   func(s *sim, p *seat) { s.knock("VIP", reserved); s.step(game.Vouched{Conn: p.conn}) },
		"the start": func(s *sim, _ *seat) { s.start() },
	} {
		s := newSim(t)
		s.fill(10)
		vip := s.knock("vip", reserved)
		outcome(s, vip)
		assert.True(t, vip.closed, name)
		assert.Len(t, s.present(), 10, name)
	}
}

func TestHeldPlayerTakesAClosedSlotUntilUnheld(t *testing.T) {
	s := newSim(t)
	ann := s.join("ann")
	ann.say("!closeall")
	assert.Equal(t, "Slots are held for: bob, cy, di.", ann.say("!hold bob cy di BOB"))
	assert.Equal(t, 2, s.join("bob").slotNumber())
	assert.Equal(t, "Slots are held for: bob, di.", ann.say("!unhold CY"))
	assert.Equal(t, w3gs.RejectFull, s.knock("cy").Rejection())
	assert.Equal(t, w3gs.RejectFull, s.knock("di", fromLAN).Rejection(), "a LAN name is another identity")
	ann.say("!unhold")
	assert.Equal(t, w3gs.RejectFull, s.knock("di").Rejection())
	ann.say("!openall")
	assert.Equal(t, 8, s.game.Status().OpenSlots)
}

func TestBannedPlayerSeesWhyAndARetryLoopIsAnnouncedOnce(t *testing.T) {
	s := newSim(t)
	ann := s.fill(2)[0]
	banned := []trait{withProfile(bannedFor("leaver, 2 days left")), from("198.51.100.1:1")}
	first := s.knock("rage", banned...)
	assert.Equal(t, "rage is banned: Ban #1, for good. Reason: leaver, 2 days left", first.heard())
	assert.Len(t, first.Roster(), 2, "nothing of the real lobby is shown")
	for range 50 {
		assert.Equal(t, w3gs.RejectFull, s.knock("rage", banned...).Rejection())
	}
	s.run(time.Minute)
	assert.True(t, first.closed)
	assert.NotEmpty(t, s.knock("rage", banned...).heard())
	assert.Equal(t, 1, strings.Count(ann.heard(), "rage"))
	assert.Len(t, got[w3gs.PlayerInfo](ann), 2)
}

func TestJoinThroughARealmThatDoesNotListTheLobbyIsRefused(t *testing.T) {
	unlisted := func(v *visitor) { v.Account, v.EntryKey = "", entryKey }
	assert.Equal(t, w3gs.RejectWrongKey, newSim(t).knock("ann", unlisted).Rejection())
}

func TestOwnersBanCoversNameAndAddressInThatLobbyOnly(t *testing.T) {
	s := newSim(t)
	ann, bob, cy := s.join("ann"), s.join("bob", from("198.51.100.1:1")), s.join("cy")
	ann.say("!ban bo")
	assert.True(t, bob.closed)
	cy.quit()
	ann.say("!banlast")
	for _, p := range []*seat{s.knock("BOB"), s.knock("alt", from("198.51.100.1:2")), s.knock("cy")} {
		assert.Contains(t, p.heard(), "banned from this lobby")
	}
	s.join("di")
	s.start()
	assert.Contains(t, ann.say("!ban di"), "Only admins")
	assert.Empty(t, effectsOf[game.Ask](s))
}

func TestAdminsBanGoesToTheManagerWithTheExactNameAndThoseWhoLeft(t *testing.T) {
	s := newSim(t)
	ann, leaver := s.join("ann", admin), s.join("Gruff")
	s.start()
	leaver.quit()
	ann.say("!ban gru 2d flaming")
	ann.say("!banlast")
	asks := effectsOf[game.Ask](s)
	require.Len(t, asks, 2)
	q := asks[0].Question
	assert.Equal(t, []string{"!ban Gruff 2d flaming", "!ban Gruff"}, []string{q.Line, asks[1].Question.Line})
	assert.Equal(t, command.Whisper, q.Caller.Place)
	assert.Equal(t, stats.LeftQuit, q.Players[0].Left)
	assert.Equal(t, "203.0.113.2", q.Players[0].Address.String())
	assert.Greater(t, q.At, time.Second)
}

func TestABanOnANameWithASpaceHitsNobodyElse(t *testing.T) {
	s := newSim(t)
	ann := s.join("ann", admin)
	s.join("bob")
	s.join("bob 1m", fromLAN)
	ann.say("!ban 1m")
	asks := effectsOf[game.Ask](s)
	require.Len(t, asks, 1)
	q := asks[0].Question
	assert.Equal(t, "!ban bob", q.Line)
	require.Len(t, q.Players, 1)
	assert.Equal(t, stats.Identity{Realm: stats.LAN, Name: "bob 1m"}, q.Players[0].Identity)
}

func TestUpdateChangesRightsAndRemovesOnlyThatIdentityFromALobby(t *testing.T) {
	s := newSim(t)
	_, bob, cy := s.join("ann"), s.join("bob"), s.join("cy", fromLAN)
	update := func(name string, p link.Profile) {
		s.step(game.Ordered{Update: &link.Update{Joiner: link.Joiner{Identity: onRealm(name)}, Profile: p}})
	}
	update("BOB", link.Profile{Role: command.Admin})
	assert.Contains(t, bob.say("!hold"), "No slots")
	update("cy", bannedFor("x"))
	update("BOB", bannedFor("cheating"))
	assert.Equal(t, []bool{true, false}, []bool{bob.closed, cy.closed})
	assert.Contains(t, bob.heard(), "banned: Ban #1, for good. Reason: cheating")

	s.start()
	update("ann", bannedFor("x"))
	assert.Len(t, s.present(), 2, "a running game is not spoilt")
	s.step(game.Ordered{Say: "bye", End: true})
	assert.Contains(t, cy.heard(), "bye")
	assert.Equal(t, link.Over, s.game.Phase())
}

func bannedFor(reason string) link.Profile {
	return link.Profile{Ban: link.Ban{Kind: link.StoredBan, ID: 1, Reason: reason}}
}
