package game_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/command"
	"wisp/bot/game"
	"wisp/bot/link"
	"wisp/maps/catalog"
	"wisp/w3gs"
)

func teamsOf(players ...*seat) (teams []uint8) {
	for _, p := range players {
		teams = append(teams, p.slot().Team)
	}
	return teams
}

func TestComputersTakeSkillColourRaceHandicapAndTeam(t *testing.T) {
	s := newSim(t, onMap(meleeMap, catalog.Config{Observers: "full"}))
	ann, bob := s.join("ann"), s.join("bob")
	for _, line := range []string{"!comp 2 0", "!compcolour 2 7", "!comprace 2 Night Elf", "!comphandicap 2 80", "!compteam 2 1"} {
		ann.say(line)
	}
	assert.True(t, bob.closed)
	for line, reply := range map[string]string{
		"!compcolour 2 0": "nobody has", "!compcolour 2 12": "0 to 11", "!comprace 2 naga": "Choose", "!comphandicap 2 85": "A handicap",
		"!compteam 2 5": "teams 1 to 4", "!compteam 1 2": "no computer",
	} {
		assert.Contains(t, ann.say(line), reply, line)
	}
	want := w3gs.Slot{Download: 100, Status: w3gs.SlotTaken, Computer: true, Color: 7, Race: w3gs.RaceNightElf | w3gs.RaceSelectable, Handicap: 80}
	assert.Equal(t, want, ann.Table().Slots[1])

	ann.say("!fill insane")
	ann.say("!ffa")
	slots := ann.Table().Slots
	assert.Equal(t, []uint8{0, 1, 2, 3}, []uint8{slots[0].Team, slots[1].Team, slots[2].Team, slots[3].Team})
	assert.Equal(t, w3gs.SkillInsane, slots[3].Skill)
	assert.Equal(t, w3gs.SlotOpen, slots[4].Status)
	assert.Contains(t, ann.say("!comp 5"), "cannot observe")
	s.start()
}

func TestShuffleLeavesObserversComputersAndSlotSettings(t *testing.T) {
	s := newSim(t, onMap(dotaMap, catalog.Config{Observers: "full", Slots: []catalog.SlotConfig{{Slot: 6, Status: "computer", Skill: "insane"}}}))
	ann := s.fill(11)[0]
	before := ann.Table().Slots
	ann.say("!sp")
	after := ann.Table().Slots
	assert.NotEqual(t, before, after)
	assert.Equal(t, []w3gs.Slot{before[5], before[10], before[11]}, []w3gs.Slot{after[5], after[10], after[11]})
	for i := range after {
		assert.Equal(t, []uint8{before[i].Team, before[i].Color}, []uint8{after[i].Team, after[i].Color})
	}
}

func TestModeComesFromTheRequestAndOnlyTheOwnerChangesIt(t *testing.T) {
	s := newSim(t, onMap(dotaMap, catalog.Config{HCL: "ar"}), func(s *game.Setup) { s.Request.Mode = "sd" })
	ann, bob := s.join("ann"), s.join("bob")
	assert.Equal(t, "The mode is sd.", bob.say("!mode"))
	assert.Contains(t, bob.say("!mode ap"), "Only the owner")
	assert.Equal(t, "No mode is set.", ann.say("!clearhcl"))
	ann.say("!hcl CD")
	s.start()
	assert.Equal(t, []uint8{18, 24}, []uint8{ann.slot().Handicap, bob.slot().Handicap})
	assert.Equal(t, "cd", s.result().Mode)
}

func TestRehostNumbersTheNameWithin31BytesAndKeepsItOnFailure(t *testing.T) {
	s := newSim(t)
	ann, bob := s.join("ann"), s.join("bob")
	answer := func(problem error) {
		asked := effectsOf[game.Rehost](s)
		s.step(game.Rehosted{Rehost: asked[len(asked)-1], Problem: problem})
		s.run(5 * time.Second)
	}
	ann.say("!pub")
	assert.Contains(t, ann.say("!pub"), "only just")
	answer(nil)
	assert.Contains(t, bob.heard(), "listed as: test game #1")
	long := strings.Repeat("x", 31)
	ann.say("!gopub " + long)
	answer(link.ErrNameTaken)
	assert.Contains(t, bob.say("!gn"), "test game #1")
	ann.say("!refresh off")
	ann.say("!priv")
	answer(nil)
	assert.Contains(t, ann.heard(), "now private")
	assert.NotContains(t, bob.heard(), "now private")
	s.start()
	result := s.result()
	assert.Equal(t, long[:28]+" #1", result.Name)
	assert.True(t, result.Private)
}

func TestAutostartAndVotestart(t *testing.T) {
	s := newSim(t)
	players := s.fill(4)
	players[0].say("!autostart 5")
	assert.Contains(t, players[1].say("!status"), "starts by itself with 5")
	players[0].say("!autostart off")
	players[1].say("!votestart")
	players = append(players, s.join("p5"))
	assert.Contains(t, players[1].say("!votestart"), "(1 of 4)", "a join clears the votes")
	assert.Contains(t, players[1].say("!votestart"), "already")
	players[2].say("!votestart")
	players[3].say("!votestart")
	s.run(time.Minute)
	require.Equal(t, link.Lobby, s.game.Phase())
	assert.Contains(t, players[4].say("!votestart"), "Starting in")
	players[0].say("!abort")
	assert.Contains(t, players[0].say("!autostart 5"), "Starting in")
}

func TestStartWaitsForTheReadyButNotForEver(t *testing.T) {
	s := newSim(t)
	ann, bob, cy := s.join("ann"), s.join("bob"), s.join("cy")
	assert.Contains(t, bob.say("!checkready ask"), "Only the owner")
	ann.say("!start")
	assert.Contains(t, bob.say("!afk"), "Waiting for !ready from: bob.")
	ann.say("!checkready ask")
	assert.Equal(t, "Not ready: bob, cy.", cy.say("!checkready"))
	bob.say("!ready")
	s.run(time.Minute)
	assert.Contains(t, cy.say("!ready"), "Starting in")
	cy.say("!afk")
	s.run(55 * time.Second)
	require.Equal(t, link.Lobby, s.game.Phase())
	s.run(11 * time.Second)
	assert.Equal(t, link.Playing, s.game.Phase())
}

func TestCaptainsPickInTurn(t *testing.T) {
	for _, onThisMap := range []option{onMap(dotaMap, catalog.Config{}), onMap(meleeMap, catalog.Config{})} {
		s := newSim(t, onThisMap)
		p := s.fill(4)
		assert.Contains(t, p[0].say("!draft p2, p3"), "p2, type !pick and one of: ann, p4.")
		assert.Contains(t, p[2].say("!pick ann"), "turn of p2")
		assert.Contains(t, p[1].say("!pick p3"), "Pick one of")
		assert.Contains(t, p[0].say("!start"), "Waiting for p2 to pick")
		assert.Contains(t, p[0].say("!sp"), "!draft off")
		p[1].say("!pick p4")
		p[3].request(w3gs.TeamRequest, 1)
		assert.Contains(t, p[2].say("!pick ann"), "The teams are picked.\nStarting in")
		assert.Equal(t, []uint8{1, 0, 1, 0}, teamsOf(p...))
		p[1].quit()
		assert.Contains(t, p[0].heard(), "captain p2 left")
	}
}

func TestDownloadPolicies(t *testing.T) {
	s := newSim(t, func(s *game.Setup) { s.Options.Downloads = link.DownloadsOnRequest })
	ann := s.join("ann")
	ann.say("!url https://example.org/m")
	bob, cy := s.join("bob", lacksMap), s.join("cy", lacksMap)
	assert.Contains(t, bob.heard(), "Get the map at https://example.org/m")
	s.run(90 * time.Second)
	require.Empty(t, got[w3gs.MapPart](bob))
	ann.say("!dl bob")
	assert.Equal(t, []bool{true, false}, []bool{bob.HasMap(), cy.HasMap()})
	s.step(game.Ordered{Downloads: link.DownloadsOn})
	assert.True(t, cy.HasMap())

	s.step(game.Ordered{Downloads: link.DownloadsOff})
	di := s.join("di", lacksMap)
	assert.Contains(t, ann.say("!dl di"), "sends no maps")
	s.run(10 * time.Second)
	assert.True(t, di.closed)
	assert.Empty(t, got[w3gs.MapPart](di))
}

func TestAutomaticPingKickNeedsSeveralSamplesAndSparesTheReserved(t *testing.T) {
	s := newSim(t, func(s *game.Setup) { s.Options.MaxPing = 400 * time.Millisecond })
	slow := func(v *visitor) { v.trip = 900 * time.Millisecond }
	vip, bob, quick := s.join("vip", slow, reserved), s.join("bob", slow), s.join("cy")
	s.run(3 * time.Second)
	require.False(t, bob.closed)
	s.run(time.Second)
	assert.Equal(t, []bool{false, true, false}, []bool{vip.closed, bob.closed, quick.closed})
}

func TestIdleAndOldLobbiesClose(t *testing.T) {
	s := newSim(t)
	ann := s.join("ann")
	s.run(29 * time.Minute)
	assert.Contains(t, ann.heard(), "closes in a minute")
	ann.say("here")
	s.run(29 * time.Minute)
	require.Equal(t, link.Lobby, s.game.Phase())
	s.run(time.Minute)
	assert.Equal(t, link.Over, s.game.Phase())

	s = newSim(t, func(s *game.Setup) { s.Options.LobbyTimeout = time.Minute })
	ann = s.join("ann")
	s.run(time.Minute)
	assert.Contains(t, ann.heard(), "open too long")
}

func TestNoticeRepeatsUnderTheBotsNewName(t *testing.T) {
	s := newSim(t)
	ann, bob := s.join("ann"), s.join("bob")
	ann.say("!virtualhost referee")
	ann.say("!announce 10 no leavers")
	s.run(25 * time.Second)
	ann.say("!announce off")
	s.run(time.Minute)
	said := 0
	for _, line := range bob.Heard() {
		if line.Name == "referee" && line.Text == "no leavers" {
			said++
		}
	}
	assert.Equal(t, 3, said)
}

func TestOwnershipIsPassedOnLockedAndClaimed(t *testing.T) {
	s := newSim(t)
	ann, bob, boss := s.join("ann"), s.join("bob"), s.join("boss", admin)
	s.knock("ghost")
	assert.Equal(t, "The owner is Ann.", bob.say("!owner"))
	assert.Contains(t, bob.say("!owner bob"), "Only the owner")
	assert.Contains(t, ann.say("!owner ghost"), "without proof")
	assert.Contains(t, boss.say("!lock"), "Only the owner and root")
	ann.say("!lock")
	assert.Contains(t, boss.say("!kick ghost"), "locked")
	assert.Contains(t, boss.say("!hcl ap"), "locked")
	ann.say("!unlock")
	boss.say("!KICK gho")
	did := effectsOf[game.Did](s)
	require.Len(t, did, 1, "only what an admin really did is reported")
	assert.Equal(t, "!kick gho", did[0].Question.Line)

	s.start()
	ann.say("!owner bob")
	assert.Contains(t, ann.say("!end"), "Only the owner")
	bob.quit()
	assert.Contains(t, ann.say("!owner"), "ann now owns")
	assert.Contains(t, ann.say("!latency 90"), "is 90 ms")
	assert.Contains(t, ann.say("!end"), "first owner has left", "a claim must not let one player end the game")
	boss.say("!end")
	assert.Equal(t, link.Over, s.game.Phase())
}

func TestQuestionsAreAnswered(t *testing.T) {
	s := newSim(t)
	ann, bob := s.join("ann", proxied, withProfile(link.Profile{Country: "SE", Role: command.Admin})), s.knock("bob")
	s.run(65 * time.Second)
	for line, reply := range map[string]string{
		"!f":         "ann SE, bob ??",
		"!check ann": "ann: ping 0 ms, country SE, realm test, name proved, owner, admin, reserved, can reconnect.",
		"!checkme":   "bob: ping 0 ms, country ??, realm test, name not proved.",
		"!gproxy":    "Can reconnect: ann. Cannot: bob.",
		"!time":      "This lobby has been open for 00:01:05.",
		"!gameinfo":  "Game 1: test game. Map: test.w3x. League: -. Owner: Ann. Host: bot.",
		"!status":    "Players: 2. Open slots: 8. Mode: -.\nThe game is ready for !start.",
		"!spoof":     "To prove your name, type: /w bot sc",
		"?TRIGGER":   "Commands start with ! or a full stop. Try !help.",
	} {
		assert.Equal(t, reply, bob.say(line))
	}
	assert.Regexp(t, `^ann rolls ([2-9]|1[0-2]) \(2d6\)\.$`, ann.say("!roll 2d6"))
	assert.Regexp(t, `^ann flips (heads|tails)\.$`, ann.say("!flip"))

	bob.slowLoad = true
	ann.say("!start")
	s.run(12 * time.Second)
	bob.FinishLoading()
	s.run(time.Minute)
	assert.Contains(t, ann.say("!load"), "Fastest: ann, 0.0 s. Slowest: bob, 7.0 s. You: 0.0 s.")
	assert.Contains(t, ann.say("!status"), "Game time 00:01:00, 2 of 2 players")
}

func TestRepeatedPublicCommandsAreRationed(t *testing.T) {
	s := newSim(t)
	bob := s.join("bob")
	for range 20 {
		bob.say("!stats")
	}
	assert.Len(t, effectsOf[game.Ask](s), 6)
	assert.Contains(t, bob.say("!roll"), "Not so fast")
}

func TestSayAndWhisperLinesReachOnlyTheManager(t *testing.T) {
	s := newSim(t)
	ann, bob := s.join("ann"), s.join("bob")
	ann.say("!w cy secret")
	ann.say(".SAY secret")
	assert.Len(t, effectsOf[game.Ask](s), 2)
	assert.Empty(t, bob.heard())
}
