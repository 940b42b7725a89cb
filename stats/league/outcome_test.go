package league

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wisp/stats"
)

// creeps is the game time at which they spawn. The tests give play time, in seconds.
const creeps = 2 * time.Minute

func at(played int) time.Duration { return creeps + time.Duration(played)*time.Second }

func rules(kind Kind) *Rules {
	r := Rules{Name: "ladder", Kind: kind, Maps: []string{"dota*"}}.WithDefaults()
	return &r
}

type fact func(*stats.Game)

// play makes an hour's game of teams of one size, with an observer behind them.
func play(teams, size int, facts ...fact) *stats.Game {
	g := &stats.Game{League: "ladder", Mode: "ap", Duration: time.Hour, DotA: &stats.DotA{}, W3MMD: &stats.W3MMD{}}
	for i := range teams*size + 1 {
		g.Players = append(g.Players, stats.Player{
			Identity: stats.Identity{Realm: "r", Name: fmt.Sprint("p", i)},
			PID:      uint8(i + 1), Team: uint8(i / size), Verified: true, Observer: i == teams*size,
		})
	}
	event(0, stats.EventStart, "", "")(g)
	for _, f := range facts {
		f(g)
	}
	return g
}

func leave(why stats.LeaveReason, played int, who ...int) fact {
	return func(g *stats.Game) {
		for _, i := range who {
			g.Players[i].Left, g.Players[i].LeftAt = why, at(played)
		}
	}
}

func quit(played int, who ...int) fact { return leave(stats.LeftQuit, played, who...) }

func event(played int, kind stats.EventKind, target, detail string) fact {
	return func(g *stats.Game) {
		g.Events = append(g.Events, stats.Event{At: at(played), Kind: kind, Target: target, Detail: detail})
	}
}

func ancient(played int, side stats.Side, health string) fact {
	return event(played, stats.EventAncient, string(side), health)
}

func won(played int, side stats.Side) fact {
	return func(g *stats.Game) { g.DotA.Winner = side; event(played, stats.EventWinner, "", "")(g) }
}

func vote(played int, kind stats.VoteKind, team uint8) fact {
	return func(g *stats.Game) { g.Vote = &stats.Vote{Kind: kind, Team: team, At: at(played)} }
}

func flag(f stats.Flag, who ...int) fact {
	return func(g *stats.Game) {
		for _, i := range who {
			g.W3MMD.Players = append(g.W3MMD.Players, stats.W3MMDPlayer{Name: fmt.Sprint("P", i), Flag: f})
		}
	}
}

type story struct {
	name              string
	facts             []fact
	winners           []uint8 // none is a draw
	banned, penalised []int
}

func facts(all ...fact) []fact { return all }

func tell(t *testing.T, r *Rules, teams, size int, stories []story) {
	t.Helper()
	for _, s := range stories {
		t.Run(s.name, func(t *testing.T) {
			o := r.Outcome(play(teams, size, s.facts...), Ruling{})
			var banned, penalised []int
			for i, part := range o.Parts {
				if part.Ban {
					banned = append(banned, i)
				}
				if part.Penalty {
					penalised = append(penalised, i)
				}
			}
			require.Equal(t, map[bool]Status{true: Drawn, false: Counted}[s.winners == nil], o.Status, o.Why)
			require.Equal(t, s.winners, o.Winners, o.Why)
			require.Equal(t, s.banned, banned, "banned")
			require.Equal(t, s.penalised, penalised, "penalised")
		})
	}
}

var (
	sentinel, scourge = []uint8{0}, []uint8{1}
	end               = won(3000, stats.Sentinel)
	first, firstTwo   = []int{0}, []int{0, 1}
	everybody         = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}
)

func TestLeaverTable(t *testing.T) {
	rax := func(kind stats.EventKind, place string) fact { return event(700, kind, "scourge", place+" barracks") }
	short := func(more ...fact) []fact { return append(more, quit(400, 0), quit(900, 1), end) }
	tell(t, rules(DotA), 2, 5, []story{
		{"while loading", facts(quit(-120, 0), quit(10, 1), end), nil, nil, nil},
		{"after the result", facts(end, quit(3000, everybody...)), sentinel, nil, nil},
		{"after a forfeit", facts(vote(1600, stats.VoteForfeit, 0), quit(1601, 0), end), scourge, nil, nil},
		{"after a remake", facts(vote(100, stats.VoteRemake, 0), quit(101, 0), end), nil, nil, nil},
		{"after a draw", facts(quit(100, 0), quit(101, 1)), nil, first, first},
		{"ancient at half", facts(ancient(2000, stats.Sentinel, "50%"), quit(2001, 0, 5)), scourge, nil, nil},
		{"ancient above half", facts(ancient(2000, stats.Sentinel, "75%"), quit(2001, 0)), nil, first, first},
		{"the last low ancient loses", facts(ancient(2000, stats.Sentinel, "25%"), ancient(2100, stats.Scourge, "50%")), sentinel, nil, nil},
		{"the map's winner beats the ancient", facts(ancient(2000, stats.Sentinel, "25%"), end), sentinel, nil, nil},
		{"after bans ended", facts(quit(400, 0), quit(901, 1), quit(902, 7), end), sentinel, firstTwo, []int{0, 1, 7}},
		{"before creeps", facts(quit(-10, 0), end), nil, first, first},
		{"under six minutes", facts(quit(359, 0), end), nil, first, first},
		{"leaving four", facts(quit(360, 0), end), sentinel, first, first},
		{"leaving four on each team", facts(quit(400, 0), quit(500, 5), end), sentinel, []int{0, 5}, []int{0, 5}},
		{"leaving three too soon", short(quit(901, 2)), nil, firstTwo, firstTwo},
		{"leaving three with a lane lost", short(rax(stats.EventRax, "top melee"), rax(stats.EventDeny, "top ranged")), sentinel, firstTwo, firstTwo},
		{"leaving three with two half lanes", short(rax(stats.EventRax, "top melee"), rax(stats.EventRax, "mid ranged")), nil, firstTwo, firstTwo},
		{"vote kick", facts(leave(stats.LeftVoteKicked, 400, 0), quit(500, 1), end), nil, []int{1}, firstTwo},
		{"observer", facts(quit(10, 10), end), sentinel, nil, nil},
		{"a whole team without a winner", facts(quit(1000, 0), quit(1001, 1), quit(1002, 2, 3, 4), leave(stats.LeftWithHost, 1100, 5, 6)), nil, firstTwo, everybody[:5]},
	})
}

func TestPlayStartsWithTheFirstTowerIfTheMapDoesNotReportCreeps(t *testing.T) {
	noCreeps := func(g *stats.Game) { g.Events = nil }
	tower := event(600, stats.EventTower, string(stats.Scourge), "mid 1")
	tell(t, rules(DotA), 2, 5, []story{
		{"a late leave draws nothing", facts(noCreeps, tower, quit(2400, 7), won(3000, stats.Sentinel)), []uint8{0}, []int{7}, []int{7}},
	})
	require.NoError(t, rules(DotA).CheckForfeit(play(2, 5, noCreeps, tower)))
}

func TestFaultsPunishNobody(t *testing.T) {
	drop := func(played int, who ...int) fact { return leave(stats.LeftDisconnected, played, who...) }
	low := ancient(2000, stats.Sentinel, "25%")
	tell(t, rules(DotA), 2, 5, []story{
		{"desync", facts(leave(stats.LeftDesynced, 1000, 0, 2), quit(1001, 1), end), nil, nil, nil},
		{"one wrong checksum draws nothing", facts(leave(stats.LeftDesynced, 1000, 5), end), sentinel, nil, nil},
		{"a lone desync as early as any leave would draw", facts(leave(stats.LeftDesynced, 10, 5), end), nil, nil, nil},
		{"host crash", facts(leave(stats.LeftWithHost, 1000, everybody...)), nil, nil, nil},
		{"host crash with a low ancient", facts(low, leave(stats.LeftWithHost, 2100, everybody...)), nil, nil, nil},
		{"host closes a finished game", facts(end, leave(stats.LeftWithHost, 3060, everybody...)), sentinel, nil, nil},
		{"host closes after the losers went", facts(low, quit(2001, 0, 1, 2, 3, 4), leave(stats.LeftWithHost, 2060, 5, 6)), scourge, nil, nil},
		{"mass drop", facts(drop(1000, 0), leave(stats.LeftTimedOut, 1010, 5), leave(stats.LeftLagged, 1030, 6), end), nil, nil, nil},
		{"an earlier quit stays one", facts(quit(500, 0), drop(1000, 1, 5, 6)), nil, first, first},
		{"a quit at the instant of a fault", facts(quit(1000, 0), drop(1000, 1, 5, 6)), nil, nil, nil},
		{"one drop is a quit", facts(drop(1000, 0), end), sentinel, first, first},
		{"drops far apart", facts(drop(1000, 0), drop(1020, 1), drop(1031, 2), end), sentinel, firstTwo, everybody[:3]},
		{"quits together", facts(quit(1000, 0, 1, 2), end), sentinel, everybody[:3], everybody[:3]},
		{"drops after the result do not excuse one before", facts(drop(2990, 0), end, drop(3001, 1, 2)), sentinel, first, first},
		{"losers pull their plugs", facts(low, drop(2001, 0, 1, 2)), scourge, nil, nil},
	})
}

func TestW3MMDResults(t *testing.T) {
	dated := func(played int) fact { return event(played, stats.EventFlag, "p0", "") }
	tell(t, rules(W3MMD), 3, 2, []story{
		{"winner", facts(flag(stats.Winner, 2), flag(stats.Loser, 0, 1), quit(900, 0, 1, 2)), scourge, nil, nil},
		{"shared win", facts(flag(stats.Winner, 0, 4)), []uint8{0, 2}, nil, nil},
		{"only losers named", facts(flag(stats.Loser, 2, 3, 4, 5)), sentinel, nil, nil},
		{"all drew", facts(flag(stats.Drawer, 0, 1, 2, 3, 4, 5), quit(900, 0)), nil, nil, nil},
		{"all called winners at the start", facts(flag(stats.Winner, 0, 1, 2, 3, 4, 5), quit(900, 0)), nil, first, first},
		{"leaver", facts(quit(900, 0), flag(stats.Winner, 2)), scourge, first, first},
		{"flagged for leaving", facts(quit(900, 0), flag(stats.Loser, 0), dated(901), flag(stats.Winner, 2)), scourge, first, first},
		{"left when beaten", facts(quit(900, 0), flag(stats.Loser, 0), dated(899), flag(stats.Winner, 2)), scourge, nil, nil},
	})
	tell(t, rules(W3MMD), 2, 1, []story{{"resignation", facts(quit(900, 0), quit(901, 1)), scourge, nil, first}})
}

var fresh = slices.Repeat([]int{1500}, 11)

func TestChanges(t *testing.T) {
	r := rules(DotA)
	changes := func(all ...fact) []int { return r.Changes(r.Outcome(play(2, 5, all...), Ruling{}), fresh) }
	require.Equal(t, []int{-16, 17, 17, 17, 17, -16, -16, -16, -16, -16, 0}, changes(quit(400, 0), quit(500, 5), end))
	require.Equal(t, []int{-16, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}, changes(quit(10, 0)), "a draw keeps its penalty")
	require.Equal(t, stats.Winner, r.Outcome(play(2, 5, quit(400, 0), end), Ruling{}).Parts[0].Result, "counters follow the team")
	r.Leavers.PenaltyPercent = 200
	require.Equal(t, -32, changes(quit(400, 0), end)[0])
	r.Leavers.PenaltyPercent = 50
	require.Equal(t, -16, changes(quit(400, 5), end)[5], "leaving is never cheaper than losing")
	r.Leavers.PenaltyPercent, r.Bans.First = Off, Off
	require.Equal(t, Verdict{Cause: Midgame}, r.IfLeft(play(2, 5), 1))
}

func TestDoubtfulGamesWaitForAnAdmin(t *testing.T) {
	r, none := rules(DotA), make([]int, 11)
	for why, doubt := range map[string]fact{
		"forged":              func(g *stats.Game) { g.Disputes = []string{"forged"} },
		"p1 was not verified": func(g *stats.Game) { g.Players[1].Verified = false },
	} {
		g := play(2, 5, doubt, quit(400, 0), end)
		o := r.Outcome(g, Ruling{})
		require.Equal(t, Pending, o.Status)
		require.Contains(t, o.Why, why)
		require.Equal(t, none, r.Changes(o, fresh))
		require.True(t, o.Parts[0].Ban)

		changes := r.Changes(r.Outcome(g, Ruling{Winners: scourge}), fresh)
		require.Equal(t, 17, changes[5])
		require.Equal(t, g.Players[1].Verified, changes[1] != 0, "a claimed name is never booked")

		o = r.Outcome(g, Ruling{Void: true})
		require.Equal(t, Unrated, o.Status)
		require.Equal(t, none, r.Changes(o, fresh))
		require.False(t, o.Parts[0].Ban)
	}
	require.Equal(t, Unrated, r.Outcome(play(2, 5, end, func(g *stats.Game) { g.League = "" }), Ruling{}).Status)
	require.ErrorContains(t, r.CheckRuling(play(2, 5), Ruling{Winners: []uint8{2}}), "team 3")
	require.NoError(t, r.CheckRuling(play(2, 5), Ruling{Winners: scourge}))
}

func TestPromisedStakesAreBooked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rules(rapid.SampledFrom([]Kind{DotA, W3MMD}).Draw(t, "kind"))
		ratings, teams := rapid.SliceOfN(rapid.IntRange(1000, 2200), 11, 11).Draw(t, "ratings"), make([][]Standing, 2)
		for i, rating := range ratings[:10] {
			teams[i/5] = append(teams[i/5], Standing{Rating: rating})
		}
		f, changes := r.Forecast(teams, "ap"), r.Changes(r.Outcome(play(2, 5), Ruling{Winners: sentinel}), ratings)
		for i := range 5 {
			require.Equal(t, f.Teams[0].Stakes[i].Gain, changes[i])
			require.Equal(t, f.Teams[1].Stakes[i].Loss, -changes[5+i])
		}
	})
}

func TestCanILeaveIsWhatIsBooked(t *testing.T) {
	r := rules(DotA)
	rapid.Check(t, func(t *rapid.T) {
		g, now, told := play(2, 5), 1, map[int]Verdict{}
		for _, i := range rapid.Permutation(everybody).Draw(t, "order") {
			now += rapid.SampledFrom([]int{31, 400, 900}).Draw(t, "wait")
			g.Duration = at(now)
			switch rapid.IntRange(0, 20).Draw(t, "event") {
			case 5:
				ancient(now, stats.Scourge, "50%")(g)
			case 6:
				won(now, stats.Scourge)(g)
			case 7:
				if r.CheckRemake(g) == nil {
					vote(now, stats.VoteRemake, 0)(g)
				}
			}
			why := rapid.SampledFrom([]stats.LeaveReason{stats.LeftQuit, stats.LeftQuit, stats.LeftVoteKicked, stats.LeftLagged, stats.LeftDesynced}).Draw(t, "why")
			if why == stats.LeftQuit {
				told[i] = r.IfLeft(g, g.Players[i].PID)
			}
			leave(why, now, i)(g)
		}
		o := r.Outcome(g, Ruling{})
		for i, verdict := range told {
			require.Equal(t, verdict, o.Parts[i].Verdict)
		}
	})
}

func TestVotesAreAllowedInTheirTime(t *testing.T) {
	r := rules(DotA)
	now := func(played int, all ...fact) *stats.Game {
		return play(2, 5, append(all, func(g *stats.Game) { g.Duration = at(played) })...)
	}
	require.EqualError(t, r.CheckForfeit(now(1499)), "you can forfeit in 1s")
	require.ErrorContains(t, r.CheckForfeit(now(-5)), "creeps")
	require.NoError(t, r.CheckForfeit(now(1500)))
	require.ErrorIs(t, r.CheckForfeit(now(3001, end)), ErrDecided)
	require.ErrorContains(t, r.CheckForfeit(now(1600, quit(1000, everybody...))), "two people")
	require.ErrorContains(t, rules(W3MMD).CheckForfeit(play(3, 1)), "two teams")
	require.NoError(t, r.CheckRemake(now(-5)))
	require.ErrorIs(t, r.CheckRemake(now(20, quit(10, 0))), ErrDecided)
	require.EqualError(t, r.Draw(now(20, quit(10, 0))), "p0 left early")
	require.Nil(t, r.Draw(now(20)))
}

func BenchmarkOutcomeAndChanges(b *testing.B) {
	r, g := rules(DotA), play(2, 5, quit(3010, everybody...), quit(400, 0), ancient(2900, stats.Scourge, "50%"), end)
	for range 200 {
		event(500, stats.EventKill, "p1", "")(g)
	}
	for b.Loop() {
		r.Changes(r.Outcome(g, Ruling{}), fresh)
	}
}
