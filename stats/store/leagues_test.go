package store

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/rating"
)

var ten = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}

func ratingOf(t *testing.T, s *Store, n int) int {
	return must(s.Standing(t.Context(), ladderName, player(n))).Rating
}

func TestSavingBooksOnceAndSaysWhat(t *testing.T) {
	ctx, s := t.Context(), openLeague(t)
	g := quit(match("a", 0, time.Hour, 0, ten...), 1, 20*time.Minute)
	b := must(s.SaveResult(ctx, g))
	require.Equal(t, league.Counted, b.Status)
	require.Equal(t, []int{17, -16, 17, 17, 17, -16, -16, -16, -16, -16}, each(b.Players, func(p Booked) int { return p.Change }))
	require.Equal(t, Booked{player(1), 0, stats.Winner, 1500, -16, true, league.Midgame}, b.Players[1])
	require.Equal(t, []Ban{{
		ID: 1, Target: Target{Player: player(1)}, Reason: "left during the game", At: start.Add(time.Hour), Until: start.Add(time.Hour + day),
		GameKey: "a", GameName: "a", GameID: b.GameID, Automatic: true, League: ladderName,
	}}, b.Bans)

	b.Repeated = true
	require.Equal(t, b, must(s.SaveResult(ctx, g)))
	require.Equal(t, Standing{5, player(1), Tally{Rating: 1484, Highest: 1500, Games: 1, Wins: 1, Leaves: 1, Streak: 1}},
		must(s.Standing(ctx, ladderName, player(1))))
}

func TestGameOfAnUnknownLeagueIsStoredUnrated(t *testing.T) {
	ctx, s := t.Context(), openNew(t)
	b := must(s.SaveResult(ctx, match("a", 0, time.Hour, 0, 1, 2)))
	require.Equal(t, league.Unrated, b.Status)
	require.ErrorAs(t, failure(s.Void(ctx, ann, b.GameID, "")), new(Refusal))
	require.ErrorIs(t, failure(s.Void(ctx, ann, 99, "")), ErrNotFound)
	require.ErrorIs(t, failure(s.Standing(ctx, ladderName, ann)), ErrNotFound)
}

func TestLobbysPromiseIsBookedWhenGamesOverlap(t *testing.T) {
	ctx, s, rules := t.Context(), openLeague(t), dotaRules()
	save(t, s, match("earlier", 0, time.Hour, 0, 1, 2))
	standing := func(n int) []league.Standing {
		return []league.Standing{must(s.Standing(ctx, ladderName, player(n))).ForLobby()}
	}
	promise := rules.Forecast([][]league.Standing{standing(1), standing(3)}, "ap").Teams

	save(t, s, match("overlapping", time.Hour, 2*time.Hour, 0, 1, 4))
	meanwhile := ratingOf(t, s, 1)
	b := must(s.SaveResult(ctx, match("promised", 2*time.Hour, 2*time.Hour, 0, 1, 3)))
	require.Equal(t, []int{1517, promise[0].Stakes[0].Gain, -promise[1].Stakes[0].Loss}, []int{b.Players[0].Before, b.Players[0].Change, b.Players[1].Change})
	require.Equal(t, meanwhile+b.Players[0].Change, ratingOf(t, s, 1))
}

func TestDisputedResultWaitsForARulingThatCanBeUndone(t *testing.T) {
	ctx, s, g := t.Context(), openLeague(t), match("a", 0, time.Hour, 0, 1, 2)
	g.Disputes = []string{"forged"}
	id := save(t, s, g)
	state := func() []int {
		dota, _ := s.DotaSummary(ctx, player(2))
		return []int{len(must(s.Pending(ctx, Page{}))), ratingOf(t, s, 2), dota.Games, dota.Wins, dota.Kills}
	}
	require.Equal(t, []int{1, 1500, 1, 0, 1}, state())
	require.ErrorContains(t, failure(s.SetWinner(ctx, ann, id, 2, "")), "team 3")

	winner := must(s.SetWinner(ctx, ann, id, 1, "seen"))
	require.Equal(t, []int{0, 1517, 1, 1, 1}, state())
	require.ErrorContains(t, failure(s.SetWinner(ctx, ann, id, 1, "")), "already")
	void := must(s.Void(ctx, ann, id, ""))
	require.Equal(t, []int{0, 1500, 0, 0, 0}, state())

	require.ErrorContains(t, failure(s.Undo(ctx, ann, winner.AuditID)), fmt.Sprint("undo ", void.AuditID))
	must(s.Undo(ctx, ann, void.AuditID))
	require.Equal(t, []int{0, 1517, 1, 1, 1}, state())
	undo := must(s.Undo(ctx, bob, winner.AuditID))
	require.Equal(t, []int{1, 1500, 1, 0, 1}, state())
	entry := must(s.AuditEntry(ctx, winner.AuditID))
	require.Equal(t, AuditEntry{winner.AuditID, entry.At, ann, ActionSetWinner, "game 1", "team 2: seen", id, undo.AuditID}, entry)
}

func TestAutomaticBansGrowChainAndFollowCorrections(t *testing.T) {
	ctx, s := t.Context(), openLeague(t)
	must(saveBatch(s, Batch{Starts: []StartingPoint{{ladderName, player(0), Tally{Rating: 1500, Games: 1500}}}}))
	require.NoError(t, s.Settle(ctx))
	for _, i := range []int{2, 0, 1} {
		save(t, s, quit(match(fmt.Sprint(i), time.Duration(i-1)*time.Hour, time.Hour, 0, ten...), 0, 20*time.Minute))
	}
	const first, second, third = 2, 3, 1 // ids of games and bans
	lastEnd := func() time.Duration { return must(s.Ban(ctx, third)).Until.Sub(start) }
	const unit = day * 8 / 10 // after the discount
	require.Equal(t, (1+2+3)*unit, lastEnd())

	void := must(s.Void(ctx, ann, second, ""))
	require.Equal(t, ann, must(s.Ban(ctx, second)).LiftedBy)
	require.Equal(t, (1+2)*unit, lastEnd())
	must(s.Undo(ctx, ann, void.AuditID))
	require.Equal(t, (1+2+3)*unit, lastEnd())

	must(s.LiftBan(ctx, bob, first, ""))
	must(s.Void(ctx, ann, first, ""))
	must(s.SetWinner(ctx, ann, first, 1, ""))
	require.Equal(t, bob, must(s.Ban(ctx, first)).LiftedBy, "a pardon outlasts rulings")
	require.Equal(t, time.Hour+(1+2)*unit, lastEnd())
}

func TestChangedRulesHoldForLaterGamesUntilARerating(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(start.Add(day)))
		ctx, s, rules := t.Context(), openLeague(t), dotaRules()
		rules.Rating.System = rating.PSRNew
		save(t, s, match("a", 0, time.Hour, 0, 1, 2))
		require.NoError(t, s.SetLeagues(ctx, []league.Rules{rules}))
		save(t, s, match("running", day-time.Minute, time.Hour, 0, 3, 4))
		save(t, s, match("later", day, time.Hour, 0, 5, 6))
		require.Equal(t, []int{1484, 1484, 1483}, []int{ratingOf(t, s, 2), ratingOf(t, s, 4), ratingOf(t, s, 6)})
		require.True(t, must(s.Rerate(ctx, ann, ladderName)).Stale, "the admin does not wait for a full fold")
		require.NoError(t, s.Settle(ctx))
		require.Equal(t, []int{1483, 1483, 1483}, []int{ratingOf(t, s, 2), ratingOf(t, s, 4), ratingOf(t, s, 6)})
	})
}

func TestALobbyThatWasOpenWhenTheRulesChangedIsBookedByItsOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(start.Add(day)))
		ctx, s, rules := t.Context(), openLeague(t), dotaRules()
		rules.Rating.System, rules.Bans.First = rating.PSRNew, league.Off
		save(t, s, match("a", 0, time.Hour, 0, 1, 2))
		require.NoError(t, s.SetLeagues(ctx, []league.Rules{rules}))
		g := quit(match("promised", day+time.Minute, time.Hour, 0, 3, 4, 5, 6), 0, 20*time.Minute)
		g.Lobby = 2 * time.Minute
		b := must(s.SaveResult(ctx, g))
		require.Len(t, b.Bans, 1)
		require.Equal(t, 1484, ratingOf(t, s, 6))
		must(s.Undo(ctx, ann, must(s.Void(ctx, ann, b.GameID, "")).AuditID))
		require.Equal(t, 1484, ratingOf(t, s, 6))
	})
}

func TestAGameThatIsRuledOnShowsItsNewRatingsBeforeTheFullFold(t *testing.T) {
	ctx, s := t.Context(), openLeague(t)
	s.reach = 1
	for i := range 4 {
		save(t, s, match(fmt.Sprint(i), time.Duration(i)*time.Hour, time.Hour, 0, 1, 2))
	}
	require.True(t, must(s.SetWinner(ctx, ann, 2, 1, "")).Stale)
	meanwhile := must(s.Booking(ctx, 2))
	require.NoError(t, s.Settle(ctx))
	require.Equal(t, must(s.Booking(ctx, 2)).Players, meanwhile.Players)
}

func TestNewSeasonArchivesSoftensAndCanBeUndone(t *testing.T) {
	ctx, s := t.Context(), openLeague(t)
	save(t, s, match("a", 0, time.Hour, 0, 1, 2))
	before := must(s.Ladder(ctx, LadderQuery{League: ladderName}))
	began := must(s.NewSeason(ctx, ann, ladderName, "Spring"))
	require.Equal(t, Standing{Identity: player(1), Tally: Tally{Rating: 1508, Highest: 1508}}, must(s.Standing(ctx, ladderName, player(1))))
	require.Equal(t, before.Standings, must(s.Ladder(ctx, LadderQuery{League: ladderName, Season: 1})).Standings)
	require.ErrorIs(t, failure(s.Ladder(ctx, LadderQuery{League: ladderName, Season: 3})), ErrNotFound)
	must(s.Undo(ctx, ann, began.AuditID))
	require.NoError(t, s.Settle(ctx))
	require.Equal(t, before, must(s.Ladder(ctx, LadderQuery{League: ladderName})))
}

func TestAFailedImportKeepsItsEarlierTransactionsAndGoesOnFromThem(t *testing.T) {
	ctx, s, single := t.Context(), openLeague(t), openLeague(t)
	s.bulk = 2
	var batches []Batch
	for i := range 5 {
		g := match(fmt.Sprint(i), time.Duration(i)*time.Hour, time.Hour, i%2, 1, 2+i%3)
		batches = append(batches, Batch{Games: []*stats.Game{g}})
		save(t, single, g)
	}
	added, err := s.SaveBatches(ctx, slices.Values(slices.Concat(batches[:3], []Batch{{Bans: []Ban{{}}}})))
	require.ErrorContains(t, err, "no key")
	require.Equal(t, Added{Games: 2}, added)
	require.True(t, must(s.Ladder(ctx, LadderQuery{League: ladderName})).Stale)

	require.Equal(t, Added{Games: 3}, must(s.SaveBatches(ctx, slices.Values(batches))))
	require.NoError(t, s.Settle(ctx))
	require.Equal(t, must(single.Ladder(ctx, LadderQuery{League: ladderName})), must(s.Ladder(ctx, LadderQuery{League: ladderName})))
	require.Equal(t, must(single.DotaSummary(ctx, player(1))), must(s.DotaSummary(ctx, player(1))))
	var plays int
	require.NoError(t, s.reader.QueryRow(`SELECT count(*) FROM plays JOIN players USING (account_id, game_id, position)`).Scan(&plays))
	require.Equal(t, 10, plays)
}

func TestBatchIsStoredWholeAndOnce(t *testing.T) {
	ctx, s := t.Context(), openLeague(t)
	batch := Batch{
		Games: []*stats.Game{game("a"), game("a"), game("b")}, Admins: []Admin{{Identity: ann}},
		Bans:   []Ban{{Key: "1", Target: Target{Player: bob}}, {Target: Target{Player: ann}}},
		Starts: []StartingPoint{{ladderName, player(1), Tally{Rating: 1800, Games: 9, Wins: 9}}},
	}
	require.ErrorContains(t, failure(saveBatch(s, batch)), "no key")
	batch.Bans = batch.Bans[:1]
	require.Equal(t, Added{Games: 2, Bans: 1, Admins: 1}, must(saveBatch(s, batch)))
	require.Zero(t, must(saveBatch(s, batch)))
	require.NoError(t, s.Settle(ctx))
	require.Equal(t, Standing{1, player(1), Tally{Rating: 1800, Highest: 1800, Games: 9, Wins: 9}}, must(s.Standing(ctx, ladderName, player(1))))
	require.ErrorIs(t, failure(s.PlayerSummary(ctx, player(1))), ErrNotFound)
}

// person is the simple model of a player in the simulated season, which takes nothing from the rules but the stakes.
type person struct {
	Tally
	points            int
	lastBan, freeFrom time.Time
}

func (p *person) play(won, drawn, left bool, stake rating.Stake, end time.Time) {
	if left {
		p.points = max(p.points-int(end.Sub(p.lastBan)/(30*day)), 0)
		length := time.Duration(min(7, 1+p.points/2)) * day
		if p.Games >= 100 {
			length -= length / 10
		}
		if p.freeFrom.Before(end) {
			p.freeFrom = end
		}
		p.points, p.lastBan, p.freeFrom, p.Leaves = p.points+2, end, p.freeFrom.Add(length), p.Leaves+1
	}
	change := 0
	switch p.Games++; {
	case drawn:
		p.Draws++
	case won:
		p.Wins, p.Streak, change = p.Wins+1, max(p.Streak+1, 1), stake.Gain
	default:
		p.Losses, p.Streak, change = p.Losses+1, min(p.Streak-1, -1), -stake.Loss
	}
	if left {
		change = -stake.Loss
	}
	p.Rating += change
	p.Highest = max(p.Highest, p.Rating)
}

func TestSeasonOf500GamesGivesTheModelsStandingsAndBans(t *testing.T) {
	ctx, s, random := t.Context(), openLeague(t), rand.New(rand.NewPCG(1, 2))
	people := each(make([]int, 30), func(int) *person { return &person{Tally: Tally{Rating: 1500, Highest: 1500}} })
	forged := map[int64]int{}
	for n := range 500 {
		seats, winner, leaver, drawn := random.Perm(len(people))[:10], random.IntN(2), -1, false
		g := match(fmt.Sprint(n), time.Duration(n)*12*time.Hour, time.Hour, winner, seats...)
		switch random.IntN(12) {
		case 0:
			leaver, drawn = random.IntN(10), true
			quit(g, leaver, 5*time.Minute)
		case 1, 2:
			leaver = random.IntN(10)
			quit(g, leaver, 20*time.Minute)
		case 3:
			g.Vote, drawn = &stats.Vote{Kind: stats.VoteRemake, At: 4 * time.Minute}, true
		case 4:
			g.Vote, winner = &stats.Vote{Kind: stats.VoteForfeit, Team: uint8(winner), At: 30 * time.Minute}, 1-winner
			quit(g, 0, 31*time.Minute)
		case 5:
			g.Disputes, winner = []string{"forged winner"}, 1-winner
			forged[int64(n+1)] = winner
		}
		ratings := each(seats, func(n int) int { return people[n].Rating })
		stakes := rating.Options{}.Stakes([][]int{ratings[:5], ratings[5:]}, "ap")
		for i, n := range seats {
			people[n].play(i/5 == winner, drawn, i == leaver, stakes[i/5][i%5], g.StartedAt.Add(time.Hour))
		}
		if id := save(t, s, g); n > 100 && g.Disputed() { // the earliest wait to the end
			must(s.SetWinner(ctx, ann, id, uint8(winner), ""))
		}
	}
	require.NotEmpty(t, must(s.Pending(ctx, Page{})))
	for _, g := range must(s.Pending(ctx, Page{})) {
		must(s.SetWinner(ctx, ann, g.ID, uint8(forged[g.ID]), ""))
	}
	for n, p := range people {
		require.Equal(t, p.Tally, must(s.Standing(ctx, ladderName, player(n))).Tally)
		bans := must(s.BanHistory(ctx, player(n), Page{}))
		if require.Len(t, bans, p.Leaves); p.Leaves > 0 {
			require.Equal(t, p.freeFrom, bans[0].Until)
		}
	}
}
