package store

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/store/ledger"
)

const ladderName = "Main"

func dotaRules() league.Rules {
	return league.Rules{Name: ladderName, Maps: []string{"*"}, Season: league.Season{KeepPercent: 50}}.WithDefaults()
}

func player(n int) stats.Identity { return stats.Identity{Realm: "euro", Name: fmt.Sprint("p", n)} }

// match is a league game in which the first half of the players meets the second, and all stay to the end.
func match(key string, from, length time.Duration, winner int, players ...int) *stats.Game {
	g := &stats.Game{
		Key: key, Name: key, League: ladderName, Mode: "ap", StartedAt: start.Add(from), Duration: length,
		DotA:   &stats.DotA{Winner: []stats.Side{stats.Sentinel, stats.Scourge, ""}[winner]},
		Events: []stats.Event{{Kind: stats.EventStart}, {At: length, Kind: stats.EventWinner}},
	}
	for i, n := range players {
		g.Players = append(g.Players, stats.Player{Identity: player(n), PID: uint8(i), Team: uint8(2 * i / len(players)), Verified: true})
		g.DotA.Players = append(g.DotA.Players, stats.DotAPlayer{PID: uint8(i), Color: uint8(i), DotAFigures: figures})
	}
	return g
}

func quit(g *stats.Game, seat int, at time.Duration) *stats.Game {
	g.Players[seat].Left, g.Players[seat].LeftAt = stats.LeftQuit, at
	return g
}

// emptyDatabase spares the property tests hundreds of migrations.
var emptyDatabase []byte

func openLeague(t *testing.T) *Store {
	path := filepath.Join(t.TempDir(), "wisp.db")
	if emptyDatabase == nil {
		require.NoError(t, must(Open(t.Context(), path)).Close())
		emptyDatabase = must(os.ReadFile(path))
	}
	require.NoError(t, os.WriteFile(path, emptyDatabase, 0o600))
	s := openAt(t, path)
	must(s.writer.Exec("PRAGMA synchronous = OFF"))
	require.NoError(t, s.SetLeagues(t.Context(), []league.Rules{dotaRules()}))
	return s
}

func newSeasonAt(t *testing.T, s *Store, at time.Duration) {
	require.NoError(t, s.write(t.Context(), func(tx *tx) error {
		tx.now = start.Add(at)
		return failure(tx.newSeason(Terminal, ladderName, ""))
	}))
}

// history is a small league whose games overlap, tie, and straddle seasons.
type history struct {
	games   []*stats.Game
	seasons []time.Duration
	start   Tally // of player 0
}

const crowd = 6

func drawHistory(t *rapid.T) (h history) {
	step := func(low, high int) time.Duration {
		return time.Duration(rapid.IntRange(low, high).Draw(t, "time")) * 20 * time.Minute
	}
	for i := range rapid.IntRange(1, 12).Draw(t, "games") {
		players := rapid.Permutation([]int{0, 1, 2, 3, 4, 5}).Draw(t, "players")[:4]
		g := match(fmt.Sprint(i), step(0, 10), step(1, 4), rapid.IntRange(0, 2).Draw(t, "winner"), players...)
		switch rapid.IntRange(0, 6).Draw(t, "mishap") {
		case 4:
			g.Disputes = []string{"forged"}
		case 5:
			quit(g, 0, time.Minute)
		case 6:
			quit(g, 3, 19*time.Minute)
		}
		h.games = append(h.games, g)
	}
	for range rapid.IntRange(0, 2).Draw(t, "seasons") {
		h.seasons = append(h.seasons, step(1, 12))
	}
	slices.Sort(h.seasons)
	h.start = Tally{Rating: rapid.IntRange(1400, 1700).Draw(t, "rating"), Highest: 1700, Games: rapid.IntRange(0, 1).Draw(t, "played")}
	return h
}

// model works out, slowly and straight from the definition, what the games give.
func (h history) model() (seasons []map[string]Tally, booked map[string][][2]int) {
	rules, booked := dotaRules(), map[string][][2]int{}
	end := func(g *stats.Game) time.Time { return g.StartedAt.Add(g.Duration) }
	games := slices.SortedFunc(slices.Values(h.games), func(a, b *stats.Game) int { return cmp.Or(end(a).Compare(end(b)), cmp.Compare(a.Key, b.Key)) })
	asOf := func(who stats.Identity, now time.Time) []Tally {
		past, t := []Tally{}, Tally{Rating: 1500, Highest: 1500}
		if who == player(0) {
			t = h.start
		}
		turn := func(at time.Time) {
			for len(past) < len(h.seasons) && !start.Add(h.seasons[len(past)]).After(at) {
				carried := 1500 + (t.Rating-1500)/2
				past, t = append(past, t), Tally{Rating: carried, Highest: carried}
			}
		}
		for _, g := range games {
			if seat := slices.IndexFunc(g.Players, func(p stats.Player) bool { return p.Identity == who }); seat >= 0 && !end(g).After(now) {
				turn(end(g))
				t = after(t, rules.Outcome(g, league.Ruling{}).Parts[seat], booked[g.Key][seat][1])
			}
		}
		turn(now)
		return append(past, t)
	}
	for _, g := range games {
		before := each(g.Players, func(p stats.Player) int { all := asOf(p.Identity, g.StartedAt); return all[len(all)-1].Rating })
		for i, change := range rules.Changes(rules.Outcome(g, league.Ruling{}), before) {
			booked[g.Key] = append(booked[g.Key], [2]int{before[i], change})
		}
	}
	seasons = each(make([]int, len(h.seasons)+1), func(int) map[string]Tally { return map[string]Tally{} })
	for n := range crowd {
		for season, t := range asOf(player(n), start.Add(day)) {
			seasons[season][player(n).Name] = t
		}
	}
	return seasons, booked
}

func after(t Tally, part league.Part, change int) Tally {
	switch part.Result {
	case "":
		return t
	case stats.Winner:
		t.Wins, t.Streak = t.Wins+1, max(t.Streak+1, 1)
	case stats.Loser:
		t.Losses, t.Streak = t.Losses+1, min(t.Streak-1, -1)
	default:
		t.Draws++
	}
	if part.Penalty {
		t.Leaves++
	}
	t.Games, t.Rating, t.Highest = t.Games+1, t.Rating+change, max(t.Highest, t.Rating+change)
	return t
}

func (h history) check(t *rapid.T, s *Store) {
	ctx := context.Background()
	seasons, booked := h.model()
	for _, g := range h.games {
		b := must(s.SaveResult(ctx, g))
		require.True(t, b.Repeated)
		require.Equal(t, booked[g.Key], each(b.Players, func(p Booked) [2]int { return [2]int{p.Before, p.Change} }), "game %s", g.Key)
	}
	for i, tallies := range seasons {
		var want []Standing
		for name, tally := range tallies {
			standing := Standing{Identity: stats.Identity{Realm: "euro", Name: name}, Tally: tally}
			if tally.Games > 0 {
				standing.Rank = 1
				for _, other := range tallies {
					if other.Games > 0 && other.Rating > tally.Rating {
						standing.Rank++
					}
				}
				want = append(want, standing)
			}
			if i == len(seasons)-1 {
				require.Equal(t, standing, must(s.Standing(ctx, "main", standing.Identity)))
			}
		}
		ladder := must(s.Ladder(ctx, LadderQuery{League: "main", Season: i + 1}))
		require.ElementsMatch(t, want, ladder.Standings)
		require.Equal(t, len(want), ladder.Players)
		require.Equal(t, ladder.Standings[:min(2, len(want))], must(s.Ladder(ctx, LadderQuery{League: "main", Season: i + 1, Size: 2})).Standings)
	}
}

// store saves the games in a random order, with a reach that makes some changes quick and others full folds.
func (h history) store(outer *testing.T, t *rapid.T) (s *Store, ids map[string]int64) {
	ctx, s, ids := outer.Context(), openLeague(outer), map[string]int64{}
	t.Cleanup(func() { _ = s.Close() })
	s.reach = rapid.SampledFrom([]int{defaultReach, 1, 3}).Draw(t, "reach")
	must(saveBatch(s, Batch{Starts: []StartingPoint{{ladderName, player(0), h.start}}}))
	require.NoError(t, s.Settle(ctx))
	turn := rapid.IntRange(0, len(h.games)-1).Draw(t, "turn")
	for i, g := range rapid.Permutation(h.games).Draw(t, "arrival") {
		for _, at := range h.seasons {
			if i == turn {
				newSeasonAt(outer, s, at)
			}
		}
		ids[g.Key] = save(outer, s, g)
	}
	require.NoError(t, s.Settle(ctx))
	return s, ids
}

func TestRatingsAreThoseOfTheModelInAnyOrderOfArrival(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		h := drawHistory(t)
		s, _ := h.store(outer, t)
		h.check(t, s)
	})
}

func TestVoidGivesTheHistoryWithoutThatGameAndUndoBringsItBack(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		h := drawHistory(t)
		s, ids := h.store(outer, t)
		without, i := h, rapid.IntRange(0, len(h.games)-1).Draw(t, "void")
		without.games = slices.Delete(slices.Clone(h.games), i, i+1)
		void := must(s.Void(outer.Context(), ann, ids[h.games[i].Key], ""))
		settle := func(c Correction) {
			if c.Stale {
				require.NoError(t, s.Settle(outer.Context()))
			}
		}
		settle(void)
		without.check(t, s)
		settle(must(s.Undo(outer.Context(), ann, void.AuditID)))
		h.check(t, s)
	})
}

// Results arrive between the steps of a full fold, as they would from another process.
func TestFullFoldTakesInGamesThatArriveMeanwhile(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		ctx, h, extra := outer.Context(), drawHistory(t), drawHistory(t).games
		s, _ := h.store(outer, t)
		for _, damage := range []string{"UPDATE leagues SET stale = 1", "DELETE FROM standings", "DELETE FROM rating_counts"} {
			must(s.writer.Exec(damage))
		}
		b := must(loadBook(ctx, s.read, ladderName))
		f := &fold{Store: s, book: b, ledger: &ledger.Ledger{Calendar: &b.Calendar, Rows: rowsByAccount{}}, next: ledger.Entry{Ended: always}}
		for i, step := range []func(context.Context) error{f.start, f.bookOlder, f.putResting, f.finish} {
			if i < len(extra) {
				extra[i].Key += "x"
				extra[i].StartedAt = extra[i].StartedAt.Add(2 * time.Hour)
				save(outer, s, extra[i])
				h.games = append(h.games, extra[i])
			}
			if err := step(ctx); err != nil {
				require.ErrorIs(t, err, errSpoilt)
				require.NoError(t, s.Settle(ctx))
				break
			}
		}
		h.check(t, s)
	})
}

func TestGamesAreStoredDuringARerating(t *testing.T) {
	ctx, busy, calm := t.Context(), openLeague(t), openLeague(t)
	busy.reach = 4
	games := make([]*stats.Game, 120)
	for i := range games {
		games[i] = match(fmt.Sprint(i), time.Duration(i)*time.Hour, 90*time.Minute, i*i%7%2, i%5, 5+i%3, 8+i%7, 15+i%4)
		save(t, calm, games[i])
	}
	must(saveBatch(busy, Batch{Games: games[:80]}))
	var folding sync.WaitGroup
	folding.Go(func() { assert.NoError(t, busy.Settle(ctx)) })
	for _, g := range games[80:] {
		save(t, busy, g)
	}
	folding.Wait()
	require.Equal(t, must(calm.Ladder(ctx, LadderQuery{League: ladderName})), must(busy.Ladder(ctx, LadderQuery{League: ladderName})))
}
