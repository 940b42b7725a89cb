package game_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/command"
	"wisp/bot/game"
	"wisp/bot/journal"
	"wisp/bot/link"
	"wisp/maps/catalog"
	"wisp/stats"
	"wisp/stats/league"
	"wisp/w3gs"
)

// inPlace gives a lobby or running game with a root admin, a plain player and gruff.
func inPlace(t *testing.T, place command.Place, options ...option) (s *sim, root, plain *seat) {
	s = newSim(t, options...)
	root, plain = s.join("ann", withProfile(link.Profile{Role: command.Root})), s.join("bob")
	s.join("gruff")
	if place == command.InGame {
		root.say("!start test")
		s.run(6 * time.Second)
	}
	return s, root, plain
}

func TestEveryExampleIsAcceptedAndRightsAreKept(t *testing.T) {
	for _, row := range game.Commands() {
		for _, place := range []command.Place{command.Lobby, command.InGame} {
			if row.Where&place == 0 {
				continue
			}
			for _, options := range [][]option{nil, {ratedIn(league.Rules{})}} {
				s, root, plain := inPlace(t, place, options...)
				if row.Role > command.Everyone {
					assert.Contains(t, plain.say("!"+row.Example), "Only ", row.Name)
				}
				assert.NotContains(t, root.say("!"+row.Example), "Usage", row.Name)
				assert.Zero(t, s.logged("failed"), row.Name)
				assert.False(t, slices.ContainsFunc(effectsOf[game.Ask](s), func(a game.Ask) bool { return a.Question.Caller.Place == place }), row.Name)
			}
		}
	}
}

func TestWhatACommandChangesIsJournalledAtOnce(t *testing.T) {
	s, players := ratedGame(t, 30*time.Second)
	states := func() (count int) {
		r, err := journal.Open(bytes.NewReader(s.journal))
		require.NoError(t, err)
		require.NoError(t, r.Each(func(record journal.Record) error {
			if record.Kind == journal.KindState {
				count++
			}
			return nil
		}))
		return count
	}
	for _, row := range game.Commands() {
		if row.Where&command.InGame == 0 || row.Role > command.Everyone {
			continue
		}
		line := "!" + strings.Replace(row.Example, "gru", "p9", 1)
		if row.Name == "owner" {
			line += " ann"
			players[0].say("!owner p2")
		}
		players[1].say(line)
		before := states()
		require.Contains(t, players[0].say("!latency"), "100 ms", "an owner's command journals whatever has changed")
		assert.Equal(t, before, states(), line)
		s.run(2 * time.Second)
	}
}

func TestBadArgumentsChangeNothing(t *testing.T) {
	s := newSim(t)
	ann := s.join("ann")
	s.join("Bob")
	s.join("Bobby")
	before := ann.Table()
	for line, reply := range map[string]string{
		"!kick bo":                               "Which one: Bob, Bobby?",
		"!kick zed":                              "Nobody here",
		"!kick":                                  "Usage: !kick <player>",
		"!ping abc":                              "must be a number",
		"!close 2 11":                            "slots 1 to 10",
		"!open 0":                                "must be a number",
		"!swap 1":                                "Usage",
		"!swap 2 2":                              "different",
		"!start now":                             "Usage",
		"!abort":                                 "not starting",
		"!comp 3 9":                              "Usage",
		"!comp 11":                               "slots 1 to 10",
		"!compteam 4 1":                          "fixes the settings",
		"!ffa":                                   "ties teams to slots",
		"!hcl ap!":                               "cannot hold",
		"!hcl aaaaaaaaaaa":                       "needs 11 players",
		"!autostart 11":                          "from 1 to 10",
		"!announce 1 x":                          "Give 5 to",
		"!announce 10":                           "Give 5 to",
		"!latency 5":                             "20 to 500 ms",
		"!synclimit 2":                           "10 to 600 ticks",
		"!hold ok |cFF":                          "No player can be called",
		"!unhold zed":                            "No slot is held",
		"!virtualhost bob":                       "nobody here has",
		"!url ftp://x":                           "A link starts with",
		"!roll 0":                                "Roll up to",
		"!roll 99d6":                             "Roll up to",
		"!draft ann":                             "two or more captains",
		"!draft ann ann":                         "different players",
		"!pick Bob":                              "No draft",
		"!owner zed":                             "Nobody here",
		"!ban ann":                               "yourself",
		"!banlast":                               "Nobody has left",
		"!download Bob":                          "not waiting",
		"!balance":                               "not rated",
		"!autosave":                              "Usage",
		"!start test":                            "Only root",
		"!pub thirty-two-bytes-are-one-too-many": "at most 31 bytes",
	} {
		assert.Contains(t, ann.say(line), reply, line)
	}
	assert.Equal(t, before, ann.Table())
	assert.Empty(t, effectsOf[game.Rehost](s))
	assert.Contains(t, ann.say("!hold"), "No slots are held")
	assert.Contains(t, ann.say("!hcl"), "No mode")
}

func TestKickPrefersTheExactName(t *testing.T) {
	s := newSim(t)
	ann, bobby, bob := s.join("ann"), s.join("Bobby"), s.join("Bob")
	s.start()
	ann.say(".KICK bob")
	assert.Equal(t, []bool{true, false}, []bool{bob.closed, bobby.closed})
	assert.Equal(t, stats.LeftKicked, s.result().Players[2].Left)
}

func TestOpenAndCloseRemoveTheOccupant(t *testing.T) {
	s := newSim(t)
	players := s.fill(3)
	players[0].say("!close 2 4")
	players[0].say("!open 3 4")
	slots := players[0].Table().Slots
	assert.Equal(t, []w3gs.SlotStatus{w3gs.SlotClosed, w3gs.SlotOpen, w3gs.SlotOpen}, []w3gs.SlotStatus{slots[1].Status, slots[2].Status, slots[3].Status})
	assert.True(t, players[1].closed && players[2].closed)
	assert.Equal(t, 3, s.join("next").slotNumber())
}

func TestSwapOnAFixedMapMovesOnlyOccupantsAndTheirSkill(t *testing.T) {
	s := newSim(t, onMap(dotaMap, catalog.Config{Observers: "full", Slots: []catalog.SlotConfig{{Slot: 6, Status: "computer", Skill: "insane"}}}))
	ann := s.join("ann")
	before := ann.Table().Slots
	assert.Contains(t, ann.say("!swap 6 11"), "cannot observe")
	ann.say("!swap 1 6")
	for i, slot := range ann.Table().Slots {
		assert.Equal(t, []uint8{before[i].Team, before[i].Color, uint8(before[i].Race)}, []uint8{slot.Team, slot.Color, uint8(slot.Race)})
	}
	assert.Equal(t, 6, ann.slotNumber())
	assert.Equal(t, w3gs.SkillInsane, ann.Table().Slots[0].Skill)
}

func TestPingLimitRemovesOnlyThoseAboveIt(t *testing.T) {
	s := newSim(t)
	players := s.fill(3)
	players[0].trip, players[2].trip = 300*time.Millisecond, 300*time.Millisecond
	s.run(10 * time.Second)
	assert.Contains(t, players[1].say("!ping 200"), "Only the owner")
	players[0].say("!ping 200")
	assert.Equal(t, []bool{false, false, true}, []bool{players[0].closed, players[1].closed, players[2].closed})
}
