package game_test

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/command"
	"wisp/bot/game"
	"wisp/bot/link"
	"wisp/maps/catalog"
	"wisp/maps/mapgen"
	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/client"
)

func onVersion(minor uint8) option {
	return func(s *game.Setup) { s.Request.Version = w3gs.Version{Minor: minor} }
}

func startsAt(players int) option { return func(s *game.Setup) { s.Request.StartAt = players } }

func patient(s *game.Setup) { s.Options.IdleTimeout = 0 }

func ownerlessLAN(s *game.Setup) { s.Request.Owner, s.LANOnly = stats.Identity{}, true }

func TestJoinersTakeTheMapsSlotsAndSeeNoAddresses(t *testing.T) {
	s := newSim(t)
	players := s.fill(10)

	var colors []uint8
	for _, p := range players {
		colors = append(colors, p.slot().Color)
		assert.Equal(t, players[0].Table(), p.Table())
		assert.Len(t, p.Roster(), 11, "ten players and the virtual host")
		for _, info := range got[w3gs.PlayerInfo](p) {
			assert.False(t, info.External.IsValid() || info.Internal.IsValid())
		}
	}
	assert.Equal(t, []uint8{1, 2, 3, 4, 5, 7, 8, 9, 10, 11}, colors)
	assert.Zero(t, s.game.Status().OpenSlots)
	assert.Equal(t, w3gs.RejectFull, s.knock("late").Rejection())
}

func TestOddNamesAreRefused(t *testing.T) {
	s := newSim(t)
	ann := s.join("ann")
	for _, name := range []string{"", "sixteen-bytes-16", "WISP", "a\nb", "a\x1b[2J", "|cFFFF0000red", "a b", "ANN"} {
		p := s.knock(name)
		assert.Equal(t, client.Refused, p.Phase(), "%q", name)
		assert.True(t, p.closed)
	}
	assert.Len(t, ann.Roster(), 2)
}

func TestNamesAndChatKeepBytesThatAreNotUTF8(t *testing.T) {
	s := newSim(t)
	ann, first, second := s.join("ann"), s.join("\xff\xfe"), s.join("\xfe\xff")
	first.say("caf\xe9")
	assert.Equal(t, "\xfe\xff", ann.Roster()[second.ID()])
	assert.Equal(t, client.Line{From: first.ID(), Name: "\xff\xfe", Text: "caf\xe9"}, ann.Heard()[0])
}

func TestLANJoinNeedsTheEntryKeyAndGetsNoRealmRights(t *testing.T) {
	s := newSim(t)
	assert.Equal(t, w3gs.RejectWrongKey, s.knock("ann", fromLAN, func(v *visitor) { v.EntryKey = 1 }).Rejection())

	namesake := s.join("ann", fromLAN)
	assert.Contains(t, namesake.say("!start"), "Only the owner")
	assert.Empty(t, effectsOf[game.Verify](s))
}

func TestOneAddressCannotTakeEverySeat(t *testing.T) {
	s := newSim(t, func(s *game.Setup) { s.Options.MaxPerAddress = 2 })
	s.fill(2, from("198.51.100.1:1"))
	assert.Equal(t, w3gs.RejectFull, s.knock("third", from("198.51.100.1:2")).Rejection())
	for _, name := range []string{"a", "b", "c"} {
		s.join(name, from("192.168.0.1:1"))
	}
}

func TestVirtualHostMakesRoomForTheLastPlayerAndReturns(t *testing.T) {
	for minor, slots := range map[uint8]int{26: 12, 29: 24} {
		s := newSim(t, onVersion(minor), onMap(mapgen.Spec{Teams: []int{slots / 2, slots / 2}}, catalog.Config{}))
		players := s.fill(slots)
		assert.Len(t, players[0].Roster(), slots)
		assert.Contains(t, players[1].say("!swap 1 2"), "[wisp] Only the owner")

		players[slots-1].quit()
		assert.Len(t, players[0].Roster(), slots)
		assert.Equal(t, "wisp", players[0].Roster()[players[slots-1].ID()])
	}
}

func TestFirstJoinerOwnsALANLobbyAndPassesItOn(t *testing.T) {
	s := newSim(t, ownerlessLAN)
	first, second := s.join("first", fromLAN), s.join("second", fromLAN)
	assert.Contains(t, second.say("!close 10"), "Only the owner")
	first.quit()
	second.say("!close 10")
	assert.Equal(t, w3gs.SlotClosed, second.Table().Slots[9].Status)
	assert.Equal(t, "second", s.game.Status().Owner.Name)
}

func TestLobbyClosesWhenItsOwnerStaysAway(t *testing.T) {
	s := newSim(t, patient)
	ann, bob := s.join("ann"), s.join("bob")
	s.run(time.Hour)
	ann.quit()
	s.run(9 * time.Minute)
	require.Equal(t, link.Lobby, s.game.Phase())
	s.run(time.Minute)
	assert.Equal(t, link.Over, s.game.Phase())
	assert.Contains(t, bob.heard(), "owner is away")
}

func TestEmptyAutohostedLobbyNeverWakes(t *testing.T) {
	s := newSim(t, ownerlessLAN, startsAt(10))
	assert.Equal(t, game.Never, s.wakeAt)
}

func TestSilentPlayerLosesTheSlot(t *testing.T) {
	s := newSim(t)
	ann, bob := s.join("ann"), s.join("bob")
	bob.frozen = true
	s.run(31 * time.Second)
	assert.True(t, bob.closed)
	assert.Equal(t, w3gs.SlotOpen, ann.Table().Slots[1].Status)
}

func TestFixedMapAllowsOnlyTeamChanges(t *testing.T) {
	s := newSim(t)
	ann := s.join("ann")
	before := ann.slot()
	ann.request(w3gs.ColorRequest, 9)
	ann.request(w3gs.RaceRequest, uint8(w3gs.RaceOrc))
	assert.Equal(t, before, ann.request(w3gs.HandicapRequest, 50))

	moved := ann.request(w3gs.TeamRequest, 1)
	assert.Equal(t, []uint8{1, 7}, []uint8{moved.Team, moved.Color})
	assert.Equal(t, w3gs.Slot{Download: w3gs.DownloadUnknown, Color: 1, Race: before.Race, Skill: w3gs.SkillNormal, Handicap: 100}, ann.Table().Slots[0])
}

func TestMeleeSlotRequests(t *testing.T) {
	s := newSim(t, onMap(meleeMap, catalog.Config{Observers: "full"}))
	ann, bob := s.join("ann"), s.join("bob")

	assert.EqualValues(t, 0, ann.request(w3gs.ColorRequest, bob.slot().Color).Color, "a taken colour is refused")
	assert.EqualValues(t, 3, ann.request(w3gs.ColorRequest, 3).Color)
	assert.EqualValues(t, 0, ann.Table().Slots[3].Color, "an empty slot's colour is exchanged")
	assert.Equal(t, w3gs.RaceOrc|w3gs.RaceSelectable, ann.request(w3gs.RaceRequest, uint8(w3gs.RaceOrc)).Race)
	assert.Equal(t, w3gs.RaceOrc|w3gs.RaceSelectable, ann.request(w3gs.RaceRequest, 3).Race)
	assert.EqualValues(t, 70, ann.request(w3gs.HandicapRequest, 70).Handicap)
	assert.EqualValues(t, 70, ann.request(w3gs.HandicapRequest, 75).Handicap)
	assert.EqualValues(t, 1, ann.request(w3gs.TeamRequest, 1).Team)
	assert.EqualValues(t, 1, ann.request(w3gs.TeamRequest, 4).Team, "the map has four teams at most")

	s.join("cy")
	s.join("di")
	watcher := s.join("ed")
	assert.EqualValues(t, 12, watcher.slot().Team)
	assert.EqualValues(t, 12, watcher.request(w3gs.TeamRequest, 0).Team, "all playing slots are taken")
	assert.EqualValues(t, 12, bob.request(w3gs.TeamRequest, 12).Color)
	assert.EqualValues(t, 0, watcher.request(w3gs.TeamRequest, 0).Team)
}

func TestChatGoesOnlyToItsRecipientsAndCannotBeForged(t *testing.T) {
	s := newSim(t)
	ann, bob, cy := s.join("ann"), s.join("bob"), s.join("cy")
	ann.SayTo(w3gs.ScopeAll, "psst", bob.ID())
	cy.Send(w3gs.Say{To: []w3gs.PlayerID{bob.ID()}, From: ann.ID(), Kind: w3gs.LobbyChat, Text: "!unhost"})
	s.run(0)
	assert.Equal(t, []string{"", "psst", ""}, []string{ann.heard(), bob.heard(), cy.heard()})
	assert.Equal(t, link.Lobby, s.game.Phase())
}

func TestChatFloodIsCutShort(t *testing.T) {
	s := newSim(t)
	ann, bob := s.join("ann"), s.join("bob")
	for range 300 {
		bob.Say("spam")
	}
	s.run(0)
	assert.Len(t, ann.Heard(), 40)
	assert.False(t, bob.closed)
	for range 2000 {
		bob.Say("spam")
	}
	s.run(0)
	assert.True(t, bob.closed)
}

func TestLongRepliesAreSplitBetweenCharacters(t *testing.T) {
	s := newSim(t)
	ann := s.fill(2)[0]
	s.start()
	text := strings.Repeat("ж", 100) + "|cFF00FF00" + strings.Repeat("ж", 50)
	s.step(game.Answered{Conn: ann.conn, Lines: []string{text}})

	var joined string
	for _, line := range ann.Heard() {
		if part, ok := strings.CutPrefix(line.Text, "[wisp] "); ok {
			assert.Equal(t, part, strings.ToValidUTF8(part, ""))
			joined += part
		}
	}
	assert.Equal(t, text, joined)
}

func TestOtherCommandsGoToTheManager(t *testing.T) {
	s := newSim(t)
	bob := s.join("bob", withProfile(link.Profile{Role: command.Admin}))
	bob.say("!stats ann")
	caller := command.Caller{Identity: stats.Identity{Realm: testRealm, Name: "bob"}, Place: command.Lobby, Role: command.Admin, Verified: true}
	present := stats.Player{Identity: caller.Identity, PID: 2, Color: 1, Verified: true, Address: netip.MustParseAddr("203.0.113.1")}
	question := link.Question{Game: "key", Caller: caller, Line: "!stats ann", Players: []stats.Player{present}}
	assert.Equal(t, []game.Ask{{Conn: bob.conn, Question: question}}, effectsOf[game.Ask](s))
}

func TestPacketsOfAnotherPhaseReachNobody(t *testing.T) {
	s := newSim(t)
	ann, bob := s.join("ann"), s.join("bob")
	bob.Send(w3gs.Say{To: []w3gs.PlayerID{ann.ID()}, From: bob.ID(), Kind: w3gs.GameChat, Text: "early"})
	bob.Send(w3gs.Loaded{})
	bob.Send(w3gs.Keepalive{})
	bob.Send(w3gs.DropVote{})
	bob.sendRaw([]byte{w3gs.Magic, 0x3B, 6, 0, 1, 0})
	assert.False(t, bob.closed)
	assert.Empty(t, ann.heard())

	bob.Send(w3gs.Action{Payload: []byte{1}})
	s.run(0)
	assert.True(t, bob.closed)
	assert.False(t, ann.closed)
}
