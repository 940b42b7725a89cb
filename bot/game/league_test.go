package game_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wisp/bot/game"
	"wisp/bot/link"
	"wisp/maps/catalog"
	"wisp/stats"
	"wisp/stats/dota"
	"wisp/stats/league"
	"wisp/stats/w3mmd"
	"wisp/w3gs"
	"wisp/w3gs/action"
)

func ratedIn(rules league.Rules) option {
	return func(s *game.Setup) {
		rules.Name = "ladder"
		rules = rules.WithDefaults()
		s.Request.League, s.Request.Mode = &rules, "-AP"
		s.Options.IdleTimeout, s.Options.LobbyTimeout = 0, 0
	}
}

func rating(r int) trait {
	return func(v *visitor) {
		v.Profile.Standing.Rating, v.Profile.Games, v.Profile.LeaveBan = r, r/100, 36*time.Hour
	}
}

var exampleRatings = []int{1720, 1610, 1540, 1480, 1400, 1650, 1600, 1560, 1500, 1440}

func ratedLobby(t tester, rules league.Rules, ratings ...int) (*sim, []*seat) {
	if ratings == nil {
		ratings = exampleRatings
	}
	s := newSim(t, ratedIn(rules))
	players := []*seat{s.join("ann", rating(ratings[0]))}
	for i, r := range ratings[1:] {
		players = append(players, s.join(fmt.Sprint("p", i+2), rating(r)))
	}
	return s, players
}

// report sends a DotA record.
func (p *seat) report(group, key string, value int32) {
	p.Act(action.AppendSync(nil, dota.File, group, key, value))
	p.sim.run(time.Second)
}

// ratedGame has had its creeps for a while. Its league's times are cut to seconds.
func ratedGame(t tester, played time.Duration) (*sim, []*seat) {
	s, players := ratedLobby(t, league.Rules{
		Votes:   league.Votes{ForfeitAfter: league.Span(25 * time.Second), RemakeWindow: league.Span(30 * time.Second)},
		Leavers: league.Leavers{DrawBefore: league.Span(6 * time.Second), CountAfter: league.Span(15 * time.Second)},
	})
	s.start()
	players[0].report("Data", "GameStart", 1)
	s.run(played)
	return s, players
}

func (s *sim) outcome() (stats.Game, league.Outcome) {
	result := s.result()
	return result, s.setup.Request.League.Outcome(&result, league.Ruling{})
}

func TestRatedStartNeedsProofModeFullTeamsAndFairnessWhateverIsForced(t *testing.T) {
	s, p := ratedLobby(t, league.Rules{Start: league.Limits{MaxChanceGap: 60}}, 1900, 1700, 1650, 1600, 1550, 1550, 1500, 1500, 1450)
	ann := p[0]
	assert.Equal(t, "ladder", s.game.Status().League)
	assert.Contains(t, ann.say("!start force"), "plays 5v5")
	last := s.knock("last", rating(1400))
	ann.say("!start force")
	s.run(time.Minute)
	assert.Contains(t, ann.say("!status"), "proof of name: last")
	s.step(game.Vouched{Conn: last.conn})
	assert.Contains(t, ann.say("!checkbalance"), "94.3 points apart (limit 60)")
	assert.Contains(t, ann.say("!mode wtf"), "made of")
	assert.Contains(t, ann.say("!clearhcl"), "needs a mode")
	assert.Contains(t, ann.say("!mode -cd em"), "balance the teams")
	for _, line := range []string{"!comp 3", "!fill", "!fakeplayer"} {
		assert.Equal(t, "Not in a rated game.", ann.say(line))
	}
	assert.Contains(t, ann.say("!balance"), "Starting in")
	s.run(6 * time.Second)
	result := s.result()
	assert.Equal(t, []string{"ladder", "cdem"}, []string{result.League, result.Mode})
}

func TestADoubtedNameStopsARatedCountdown(t *testing.T) {
	s, p := ratedLobby(t, league.Rules{})
	s.run(time.Minute)
	p[0].say("!start")
	s.knock("p2")
	s.run(time.Minute)
	assert.Equal(t, link.Lobby, s.game.Phase())
}

func TestTheStakesPromisedAreThoseBooked(t *testing.T) {
	_, p := ratedLobby(t, league.Rules{})
	assert.Contains(t, p[2].say("!psr"), "p3 has 1540 (+13/-15)")
	assert.Contains(t, p[2].say("!rall"), "ann 1720, p6 1650, p2 1610")
	assert.Contains(t, p[2].say("!rs"), "Team 1: mean rating 1550, win chance 54.7%")

	s, p := ratedGame(t, 30*time.Second)
	p[9].quit()
	s.upgrade()
	assert.Contains(t, p[2].say("!r p7"), "(+11/-9)", "a leave changes no stake")
	for _, voter := range p[5:9] {
		voter.say("!ff")
	}
	_, outcome := s.outcome()
	assert.Equal(t, []int{1, 8, 13, 16, 19, -3, -9, -11, -14, -18}, s.setup.Request.League.Changes(outcome, exampleRatings))
}

func TestBalanceSeatsTheBestSplitWithPinsAndParties(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ratings := rapid.SliceOfN(rapid.IntRange(1200, 2000), 10, 10).Draw(t, "ratings")
		s, p := ratedLobby(t, league.Rules{}, ratings...)
		p[0].say("!lock p7")
		p[2].say("!party p9")
		p[8].say("!party p3")
		p[0].say("!balance")
		require.Equal(t, []int{1, 7}, []int{p[0].slotNumber(), p[6].slotNumber()})
		require.Equal(t, p[2].slot().Team, p[8].slot().Team)

		gap := func(teamOf func(int) uint8) float64 {
			teams := make([][]league.Standing, 2)
			for i, r := range ratings {
				teams[teamOf(i)] = append(teams[teamOf(i)], league.Standing{Rating: r})
			}
			if len(teams[0]) != 5 || teamOf(0) != 0 || teamOf(6) != 1 || teamOf(2) != teamOf(8) {
				return 101
			}
			return s.setup.Request.League.Forecast(teams, "ap").ChanceGap
		}
		best := 101.0
		for split := range 1 << 10 {
			best = min(best, gap(func(i int) uint8 { return uint8(split >> i & 1) }))
		}
		require.InDelta(t, best, gap(func(i int) uint8 { return p[i].slot().Team }), 1e-6)
	})
}

func TestAPartyNeedsConsentAndPinsAreListed(t *testing.T) {
	_, p := ratedLobby(t, league.Rules{})
	p[1].say("!party p3")
	p[3].say("!party p2")
	assert.Equal(t, "There are no parties.", p[1].say("!party"))
	assert.Equal(t, "A party: p2, p3.", p[2].say("!party p2"))
	assert.Contains(t, p[3].say("!unparty p2"), "Only the owner")
	assert.Equal(t, "p2 left the party.", p[0].say("!unparty p2"))
	assert.Equal(t, "Pinned: ann.", p[1].say("!locked"))
	for _, line := range []string{"!lock p3", "!lock p4", "!unlock ann", "!lock p6"} {
		p[0].say(line)
	}
	assert.Equal(t, "Pinned: p3, p4, p6.", p[1].say("!locked"))
	p[5].say("!party p4")
	p[3].say("!party p6")
	before := p[0].Table()
	assert.Contains(t, p[0].say("!balance"), "The teams stay as they are")
	assert.Equal(t, before, p[0].Table())
}

func TestOwnerlessRatedLobbyBalancesItselfAndAcceptsLANPlayers(t *testing.T) {
	s := newSim(t, ratedIn(league.Rules{Start: league.Limits{MaxChanceGap: 20}}), startsAt(10), func(s *game.Setup) { s.Request.Owner = stats.Identity{} })
	for i := range 10 {
		s.knock(fmt.Sprint("p", i), fromLAN, rating(2000-50*i))
	}
	s.run(6 * time.Second)
	assert.Equal(t, link.Playing, s.game.Phase())
}

func TestLimitsRemoveTheUnreservedAndKeepThemOut(t *testing.T) {
	s, p := ratedLobby(t, league.Rules{})
	p[0].say("!hold p5")
	p[0].say("!min 1450")
	p[0].say("!maxpsr 1620")
	assert.Contains(t, p[0].say("!minpsr 1700"), "above the highest")
	p[0].say("!games 15")
	gone := slices.DeleteFunc(slices.Clone(p), func(p *seat) bool { return !p.closed })
	assert.Equal(t, []*seat{p[3], p[5], p[9]}, gone)
	assert.Contains(t, s.knock("low", rating(1000)).heard(), "1000 is below 1450")
	assert.Len(t, s.game.Status().Players, 7)
	p[0].say("!minpsr 0")
	p[0].say("!mingames 0")
	s.join("low", rating(1000))
	assert.Len(t, s.game.Status().Players, 8)
}

func TestOwnerCannotDecideARatedGame(t *testing.T) {
	s, p := ratedGame(t, 0)
	p[1].say("!votekick p9")
	for _, line := range []string{"!kick p9", "!mute p9", "!end", "!votecancel", "!equalizer on"} {
		assert.Contains(t, p[0].say(line), "Only admins", line)
	}
	assert.Contains(t, p[0].say("!lock"), "cannot be shut out")
	p[8].Stall()
	s.run(10 * time.Second)
	assert.Contains(t, p[0].say("!drop"), "has 45 s")
	assert.Len(t, s.present(), 10)
}

func TestForfeitNeedsItsTimeAndTheWholeTeamAndSurvivesAnUpgrade(t *testing.T) {
	s, p := ratedGame(t, 10*time.Second)
	assert.Contains(t, p[5].say("!ff"), "you can forfeit in 15s")
	s.upgrade()
	s.run(15 * time.Second)
	p[5].say("!ff")
	p[4].quit()
	assert.Contains(t, p[5].say("!ff"), "(1 of 5)", "a leave clears the votes")
	assert.Contains(t, p[5].say("!ff"), "already")
	p[0].say("!ff")
	s.upgrade()
	assert.Contains(t, p[1].say("!ffcount"), "Team 1: 1 of 4 votes to forfeit.\n[wisp] Team 2: 1 of 5")
	for _, voter := range p[6:] {
		voter.say("!forfeit")
	}
	s.upgrade()
	assert.Contains(t, p[0].say("!rmk"), "already decided")
	assert.Contains(t, p[6].say("!canileave"), "no ban and costs no")
	s.run(2 * time.Minute)
	require.Len(t, s.present(), 9, "play may go on")
	result, outcome := s.outcome()
	assert.Equal(t, stats.VoteForfeit, result.Vote.Kind)
	assert.Equal(t, []uint8{0}, outcome.Winners)
}

func TestRemakeLapsesThenDrawsARatedGame(t *testing.T) {
	s, p := ratedGame(t, 0)
	p[9].say("!rmk")
	s.run(31 * time.Second)
	for _, voter := range p[:7] {
		voter.say("!rmk")
	}
	assert.Contains(t, p[0].say("!rmkcount"), "7 of 8")
	assert.Contains(t, p[7].say("!rmk"), "is a draw")
	s.run(2 * time.Minute)
	require.Equal(t, link.Playing, s.game.Phase())
	_, outcome := s.outcome()
	assert.Equal(t, "the players voted for a remake", outcome.Why)
}

func TestRemakeEndsAnUnratedGameAMinuteLaterAndNeverOnOneVote(t *testing.T) {
	s, p := playing(t, 2)
	p[0].say("!rmk")
	s.run(2 * time.Minute)
	p[1].say("!rmk")
	s.run(59 * time.Second)
	require.Equal(t, link.Playing, s.game.Phase())
	s.run(2 * time.Second)
	assert.Equal(t, link.Over, s.game.Phase())
}

func TestVotekickHasACoolDownAndReachesTheResult(t *testing.T) {
	s, p := playing(t, 4)
	assert.Contains(t, p[1].say("!yes"), "No vote")
	assert.Contains(t, p[1].say("!votekick ann"), "reserved")
	p[1].say("!votekick p4")
	assert.Contains(t, p[2].say("!votekick p2"), "is open")
	s.run(61 * time.Second)
	assert.Contains(t, p[1].say("!votekick p4"), "another vote to kick in")
	p[0].say("!votekick p4")
	p[0].say("!votecancel")
	p[2].say("!votekick p4")
	s.upgrade()
	assert.Contains(t, p[3].say("!yes"), "yourself")
	p[1].say("!yes")
	assert.Contains(t, p[1].say("!yes"), "already")
	assert.Contains(t, p[3].say("!yescount"), "2 of 3 votes to kick p4")
	p[0].say("!yes")
	p[2].quit()
	assert.Contains(t, p[0].say("!votekick p2"), "at least three")
	assert.Equal(t, stats.LeftVoteKicked, s.result().Players[3].Left)
}

func TestCanILeaveStatesBanAndRatingAsTheyAreBooked(t *testing.T) {
	s, p := ratedGame(t, 20*time.Second)
	assert.Contains(t, p[8].say("!canileave"), "a ban of 36 hours, and costs 14 rating")
	p[8].quit()
	p[9].quit()
	assert.Contains(t, p[7].say("!autoban"), "no ban, but costs 11 rating")
	p[7].quit()
	p[0].report("Data", "Throne", 50)
	assert.Contains(t, p[6].say("!canileave"), "no ban and costs no")
	p[6].quit()
	assert.NotContains(t, p[0].heard(), "draw")
	assert.Equal(t, []stats.Identity{{Realm: testRealm, Name: "p9"}, {Realm: testRealm, Name: "p10"}}, s.game.Status().Leavers)

	_, outcome := s.outcome()
	var costs [][2]bool
	for _, part := range outcome.Parts[6:9] {
		costs = append(costs, [2]bool{part.Ban, part.Penalty})
	}
	assert.Equal(t, [][2]bool{{false, false}, {false, true}, {true, true}}, costs)
}

func TestPlayersAreToldOnceThatAnEarlyLeaveDrewTheGame(t *testing.T) {
	s, p := ratedGame(t, 0)
	p[9].quit()
	s.upgrade()
	p[8].quit()
	assert.Equal(t, 1, strings.Count(p[0].heard(), "This game is a draw: p10 left early."))
}

func TestW3MMDLeagueBalancesAMeleeMapAndFollowsItsFlags(t *testing.T) {
	s := newSim(t, ratedIn(league.Rules{Kind: league.W3MMD, TeamSizes: []int{2, 2}}), onMap(meleeMap, catalog.Config{}))
	p := []*seat{s.join("ann", rating(1200)), s.join("p2", rating(1190)), s.join("p3", rating(1000)), s.join("p4", rating(990))}
	p[0].say("!balance")
	assert.Equal(t, []uint8{0, 1, 1, 0}, teamsOf(p...))
	s.start()
	assert.Contains(t, p[1].say("!canileave"), "a ban of 36 hours")
	for id, message := range []string{"init version 0 1", "init pid 0 ann", "FlagP 0 winner"} {
		p[0].Act(action.AppendSync(nil, w3mmd.File, fmt.Sprint("val:", id), message, 0))
	}
	s.run(time.Second)
	assert.Contains(t, p[1].say("!rmk"), "already decided")
}

func TestClaimingTheGameGivesNoShelterFromAVotekick(t *testing.T) {
	_, p := playing(t, 4)
	p[0].quit()
	require.Contains(t, p[3].say("!owner"), "now owns")
	p[1].say("!votekick p4")
	p[2].say("!yes")
	assert.True(t, p[3].closed)
}

func TestOwnerlessRatedLobbyBalancesAgainAfterAChangeOfTeam(t *testing.T) {
	s := newSim(t, ratedIn(league.Rules{Kind: league.W3MMD, TeamSizes: []int{2, 2}}), onMap(meleeMap, catalog.Config{}), startsAt(4),
		func(s *game.Setup) { s.Request.Owner = stats.Identity{} })
	p := []*seat{s.join("p1", rating(1200)), s.join("p2", rating(1190)), s.join("p3", rating(1000)), s.knock("p4", rating(990))}
	first, second := p[1].slot().Team, p[3].slot().Team
	require.NotEqual(t, first, second)
	p[1].request(w3gs.TeamRequest, second)
	p[3].request(w3gs.TeamRequest, first)
	s.step(game.Vouched{Conn: p[3].conn})
	s.run(6 * time.Second)
	require.Equal(t, link.Playing, s.game.Phase())
	assert.NotEqual(t, p[0].slot().Team, p[1].slot().Team, "the two best play against each other")
}

func TestOwnerWhoKeepsTheGameWaitingCanBeVotedOut(t *testing.T) {
	for name, vote := range map[string]func(bob, cy *seat){
		"drop": func(bob, cy *seat) { bob.VoteDrop(); cy.VoteDrop() },
		"kick": func(bob, cy *seat) { bob.say("!votekick ann"); cy.say("!yes") },
	} {
		s, ann, bob, cy := mixedGame(t)
		for range 2 {
			ann.cutNoticed()
			s.run(170 * time.Second)
			vote(bob, cy)
			s.run(time.Second)
			require.Len(t, s.game.Status().Players, 3, name)
			ann.reconnect()
			s.run(time.Second)
		}
		ann.cutNoticed()
		s.run(52 * time.Second)
		vote(bob, cy)
		s.run(time.Second)
		assert.Len(t, s.game.Status().Players, 2, name)
	}
}

func TestOnePlayerCannotHoldBackTheResultOfADecidedGame(t *testing.T) {
	for _, decided := range []bool{false, true} {
		s, p := ratedGame(t, 30*time.Second)
		if decided {
			for _, voter := range p[5:] {
				voter.say("!ff")
			}
		}
		for _, leaver := range p[:9] {
			leaver.quit()
		}
		s.run(59 * time.Second)
		require.Equal(t, link.Playing, s.game.Phase())
		s.run(2 * time.Minute)
		require.Equal(t, decided, s.game.Phase() == link.Over)
		if _, outcome := s.outcome(); decided {
			assert.Equal(t, []uint8{0}, outcome.Winners)
		}
	}
}

func TestRequestCanSetARangeOfRatings(t *testing.T) {
	s := newSim(t, ratedIn(league.Rules{}), func(s *game.Setup) { s.Request.MinRating, s.Request.MaxRating = 1400, 1600 })
	s.knock("low", rating(1399))
	s.knock("high", rating(1601))
	s.join("fit", rating(1600))
	assert.Equal(t, []stats.Identity{{Realm: testRealm, Name: "fit"}}, s.game.Status().Players)
}
