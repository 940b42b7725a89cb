package manager_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/bot/manager"
	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/store"
)

const (
	creepsAt   = 2 * time.Minute
	gameLength = 40 * time.Minute
	loadTime   = 7300 * time.Millisecond
)

var tenPlayers = strings.Fields("Ann Bob Cat Dan Eve grubby Hal Ivy Jon Kim")

func withLeague() manager.Settings {
	return manager.Settings{
		DefaultMap: "6.83", Options: manager.DefaultOptions(),
		Leagues: []league.Rules{league.Rules{Name: "ladder", Maps: []string{"dota-6.83*"}}.WithDefaults()},
	}
}

func leagueStory(t *testing.T, test func(t *testing.T, w *world)) {
	synctest.Test(t, func(t *testing.T) { test(t, newWorld(t).start(withLeague())) })
}

// dotaGame is a league game that has just ended, with a win for a team.
func dotaGame(key string, names []string, winner int) *stats.Game {
	sides := []stats.Side{stats.Sentinel, stats.Scourge}
	g := &stats.Game{
		Key: key, Name: "game " + key, Map: "dota-6.83d.w3x", League: "ladder", Mode: "ap", StartedAt: time.Now().Add(-gameLength - loadTime), Duration: gameLength,
		DotA:   &stats.DotA{Mode: "ap", Winner: sides[winner]},
		Events: []stats.Event{{At: creepsAt, Kind: stats.EventStart}, {At: gameLength, Kind: stats.EventWinner, Actor: string(sides[winner])}},
	}
	for i, name := range names {
		p := stats.Player{
			Identity: east(name), PID: uint8(i + 2), Team: uint8(i / 5), Color: uint8(i + 1 + i/5), Verified: true,
			LoadTime: loadTime, Left: stats.LeftQuit, LeftAt: gameLength,
		}
		figures := stats.DotAFigures{Kills: 3, Deaths: 1, Assists: 2, CreepKills: 40, CreepDenies: 4}
		g.Players = append(g.Players, p)
		g.DotA.Players = append(g.DotA.Players, stats.DotAPlayer{PID: p.PID, Name: name, Color: p.Color, Side: sides[p.Team], DotAFigures: figures})
	}
	return g
}

func (w *world) play(g *stats.Game) {
	require.NoError(w.t, w.Report(w.t.Context(), link.Result{Game: *g}))
}

func TestPubIsRatedOnALeaguesMapAndDotPubNever(t *testing.T) {
	leagueStory(t, func(t *testing.T, w *world) {
		assert.Equal(t, []string{`Ann: Hosted "a", rated. Join it now.`}, w.east.whisper("Ann", "!pub a"))
		w.east.whisper("Bob", ".pub b")
		w.east.whisper("Cat", "!host legion, c, too")
		w.east.whisper("Dan", "!map legion", ".dotaobs d")
		w.east.whisper("Boss", "!privby Eve e")
		asked := w.asked()
		require.Equal(t, []string{"a", "b", "c, too", "d", "e"}, w.askedNames())
		for i, rated := range []bool{true, false, false, false, true} {
			assert.Equal(t, rated, asked[i].League != nil, asked[i].Name)
		}
		assert.Equal(t, "dota-6.83d.w3x", asked[3].Map)
		assert.NotZero(t, asked[3].Observers)
		assert.Equal(t, east("Eve"), asked[4].Owner)
	})
}

func TestResultsAndCorrectionsReachOpenLobbies(t *testing.T) {
	leagueStory(t, func(t *testing.T, w *world) {
		w.east.whisper("Ann", "!pub next")
		assert.Equal(t, link.Profile{Standing: league.Standing{Rating: 1500}, LeaveBan: 24 * time.Hour}, w.lookup(east("Ann"), "192.0.2.1", "ladder"))
		w.advance("next", link.Lobby, east("Ann"))
		time.Sleep(time.Hour)
		rating := func() int {
			orders := w.ordered()
			require.Len(t, orders, 1)
			return orders[0].Update.Profile.Standing.Rating
		}
		w.play(dotaGame("1", tenPlayers, 0))
		assert.Equal(t, 1517, rating())
		assert.Equal(t, []string{"Boss: Done. To take it back: !undo 1"}, w.east.whisper("Boss", "!setwinner 1 Scourge"))
		assert.Equal(t, 1484, rating())
		w.root("undo 1")
		assert.Equal(t, 1517, rating())
		time.Sleep(time.Minute)
		w.root("newseason ladder")
		assert.Equal(t, 1500, rating())
		assert.Equal(t, []string{"Boss: There is no stored game 7.", "Boss: The audit log has no entry 99.", "Boss: There is no league cup."},
			w.east.whisper("Boss", "!void 7", "!undo 99", "!newseason cup"))
	})
}

func TestALateResultReachesTheLobbiesOfThoseWhoPlayedAfterIt(t *testing.T) {
	leagueStory(t, func(t *testing.T, w *world) {
		late := dotaGame("late", tenPlayers, 0)
		time.Sleep(2 * gameLength)
		w.play(dotaGame("next", append(slices.Clone(tenPlayers[:9]), "Zed"), 0))
		before := w.lookup(east("Zed"), "192.0.2.1", "ladder").Standing.Rating
		w.play(late)
		orders := w.ordered()
		require.Len(t, orders, 1)
		assert.Greater(t, orders[0].Update.Profile.Standing.Rating, before, "he lost to a stronger team than was known")
	})
}

// importRating leaves the league to be rated again, as an import does that is killed.
func (w *world) importRating(name string, rating int) {
	start := store.StartingPoint{League: "ladder", Player: east(name), Tally: store.Tally{Rating: rating}}
	_, err := w.db.SaveBatches(w.t.Context(), slices.Values([]store.Batch{{Starts: []store.StartingPoint{start}}}))
	require.NoError(w.t, err)
}

func TestAReratingThatTheLastRunLeftIsFinishedAndReachesLobbies(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		require.NoError(t, w.build(withLeague()))
		w.importRating("Ann", 1800)
		require.Equal(t, 1500, w.lookup(east("Ann"), "192.0.2.1", "ladder").Standing.Rating)
		var running sync.WaitGroup
		running.Go(func() { w.Run(t.Context()) })
		t.Cleanup(running.Wait)
		orders := w.ordered()
		require.Len(t, orders, 1)
		assert.Equal(t, 1800, orders[0].Update.Profile.Standing.Rating)
	})
}

func TestAReratingThatFailsHoldsUpNoBanAndIsTriedAgain(t *testing.T) {
	leagueStory(t, func(t *testing.T, w *world) {
		w.root("ban Ann")
		w.root("unban Ann")
		w.east.whisper("Bob", "!pub next")
		w.lookup(east("Ann"), "192.0.2.1", "ladder")
		w.advance("next", link.Lobby, east("Ann"))
		w.importRating("Ann", 1800)
		db, err := sql.Open("sqlite3", filepath.Join(w.dir, "wisp.db"))
		require.NoError(t, err)
		defer db.Close()
		update := func(statement string) {
			_, err := db.Exec(statement)
			require.NoError(t, err)
		}

		update(`UPDATE starting_points SET tally = 'x' || tally`)
		w.root("undo 2")
		orders := w.ordered()
		require.Len(t, orders, 1)
		assert.True(t, orders[0].Update.Profile.Ban.Bars())

		update(`UPDATE starting_points SET tally = substr(tally, 2)`)
		time.Sleep(time.Hour)
		orders = w.ordered()
		require.Len(t, orders, 1)
		assert.Equal(t, 1800, orders[0].Update.Profile.Standing.Rating)
	})
}

func TestAQueuedRequestGetsTheRulesOfTheTimeThatItsLobbyOpens(t *testing.T) {
	leagueStory(t, func(t *testing.T, w *world) {
		w.root("ds")
		w.east.whisper("Ann", "!pub a")
		changed := withLeague()
		changed.Leagues[0].Rating.Start = 1200
		require.NoError(t, w.Reconfigure(t.Context(), w.settings(changed)))
		w.root("es")
		assert.Equal(t, 1200, w.asked()[0].League.Rating.Start)
	})
}

func TestALeaverIsToldOnceAndCannotHostUntilTheGameIsVoid(t *testing.T) {
	leagueStory(t, func(t *testing.T, w *world) {
		g := dotaGame("1", tenPlayers, 0)
		g.Players[1].LeftAt = 20 * time.Minute
		w.play(g)
		w.play(g)
		assert.Equal(t, []string{"Bob: You left game 1, and are banned for 1d. See !checkban."}, w.east.hear())
		assert.Equal(t, []string{"Bob: Ban #1 keeps Bob out for another 1d. Reason: left during the game"}, w.east.whisper("Bob", ".pub x"))
		assert.Equal(t, 48*time.Hour, w.lookup(east("Bob"), "192.0.2.1", "ladder").LeaveBan)
		w.root("addadmin bob")
		assert.Empty(t, w.lookup(east("Bob"), "192.0.2.1", "").Ban, "admins are exempt")
		w.root("deladmin bob")
		w.root("void 1")
		assert.Regexp(t, `: void game 1$`, w.root("audit")[0])
		assert.Equal(t, []string{`Bob: Hosted "x". Join it now.`}, w.east.whisper("Bob", ".pub x"))
	})
}

func TestAReportIsTiedToItsGameAndTime(t *testing.T) {
	leagueStory(t, func(t *testing.T, w *world) {
		events := w.Subscribe(t.Context())
		w.east.whisper("Ann", "!pub 1")
		g := dotaGame("1", tenPlayers, 0)
		report := func(verified bool) []string {
			caller := command.Caller{Identity: east("Ann"), Place: command.InGame, Verified: verified}
			replies, err := w.Ask(t.Context(), link.Question{Game: "1", Caller: caller, Line: "!report grub feeds", Players: g.Players, At: 754 * time.Second})
			require.NoError(t, err)
			return replies
		}
		assert.Equal(t, []string{"Prove your name first. Type !sc to see how."}, report(false))
		assert.Equal(t, []string{"Report 1 on grubby is filed."}, report(true))
		assert.Equal(t, []string{"You have reported grubby already."}, report(true))
		w.play(g)
		assert.Equal(t, []string{"#1 Ann on grubby, game 1 at 12m34s: feeds"}, w.root("reports"))
		w.root("resolve 1 warned")
		assert.Equal(t, []string{"There are none."}, w.root("reports"))

		require.Len(t, events, 3)
		assert.Equal(t, "1", (<-events).Lobby.Name)
		assert.Equal(t, "feeds", (<-events).Report.Reason)
		assert.Equal(t, league.Counted, (<-events).Booking.Status)
	})
}

func TestReportSucceedsOnlyOnceResultAndReplayAreStored(t *testing.T) {
	leagueStory(t, func(t *testing.T, w *world) {
		result := link.Result{Game: *dotaGame("1", tenPlayers, 0), Replay: filepath.Join(w.dir, "game.w3g")}
		require.ErrorContains(t, w.Report(t.Context(), result), "replay of game 1")
		require.NoError(t, os.WriteFile(result.Replay, []byte("replay"), 0o600))
		require.NoError(t, w.Report(t.Context(), result))
		latest, err := w.db.LatestGame(t.Context())
		require.NoError(t, err)
		assert.EqualValues(t, 1, latest)
		require.NoError(t, w.db.Close())
		require.Error(t, w.Report(t.Context(), link.Result{Game: *dotaGame("2", tenPlayers, 0)}))
	})
}

func TestALeaverIsKeptOutWhileTheirGameRuns(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		game := link.Status{Key: "left", Phase: link.Playing, Leavers: []stats.Identity{east("Quitter")}}
		w.Changed(game)
		assert.Contains(t, w.lookup(east("quitter"), "203.0.113.1", "").Ban.Phrase().String(), "still running")
		assert.Empty(t, w.lookup(east("Stayer"), "203.0.113.1", "").Ban)
		assert.Equal(t, []string{"Quitter: You left a rated game that is still running."}, w.east.whisper("Quitter", "!pub next"))

		game.Leavers = nil // as when others drop too, and it turns out to be a fault
		w.Changed(game)
		assert.Empty(t, w.lookup(east("Quitter"), "203.0.113.1", "").Ban)
	})
}

func TestMatchmakingAutohostPassesOnItsRange(t *testing.T) {
	leagueStory(t, func(t *testing.T, w *world) {
		assert.Contains(t, w.east.whisper("Boss", "!autohostmm 5 10 1700 1400 MM")[0], "lower rating first")
		assert.Contains(t, w.east.whisper("Boss", ".autohostmm 5 10 1400 1700 MM")[0], "needs a rated game")
		w.east.whisper("Boss", "!autohostmm 5 10 1400 1700 MM")
		require.Len(t, w.asked(), 1)
		assert.Equal(t, []int{1400, 1700}, []int{w.asked()[0].MinRating, w.asked()[0].MaxRating})
	})
}

func TestTheBanThatALobbyNamesIsBookedInALaterSeasonToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := withLeague()
		s.Leagues[0].Bans.Discounts = []league.Discount{{Games: 1, Percent: 50}}
		w := newWorld(t).start(s)
		w.play(dotaGame("1", tenPlayers, 0))
		time.Sleep(time.Minute)
		w.root("newseason ladder")
		time.Sleep(time.Hour)
		profile := w.lookup(east("Bob"), "192.0.2.1", "ladder")
		assert.Equal(t, 1, profile.Games)
		assert.Equal(t, 12*time.Hour, profile.LeaveBan)

		g := dotaGame("2", tenPlayers, 0)
		g.Players[1].LeftAt = 20 * time.Minute
		w.play(g)
		assert.Equal(t, []string{"Bob: You left game 2, and are banned for 12h. See !checkban."}, w.east.hear())
	})
}
