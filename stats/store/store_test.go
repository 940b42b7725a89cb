package store

import (
	"context"
	"database/sql"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/stats"
)

var (
	start = time.Date(2020, 5, 1, 20, 0, 0, 0, time.UTC)
	ann   = stats.Identity{Realm: "euro", Name: "Ann"}
	bob   = stats.Identity{Realm: "euro", Name: "b\xf6b'); --"}
)

func openAt(tb testing.TB, path string) *Store {
	tb.Helper()
	s, err := Open(tb.Context(), path)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, s.Close()) })
	return s
}

func openNew(tb testing.TB) *Store { return openAt(tb, filepath.Join(tb.TempDir(), "wisp.db")) }

func save(tb testing.TB, s *Store, g *stats.Game) int64 {
	tb.Helper()
	id, err := s.SaveGame(tb.Context(), g)
	require.NoError(tb, err)
	return id
}

var figures = stats.DotAFigures{
	Kills: 1, Deaths: 2, Assists: 3, CreepKills: 4, CreepDenies: 5, NeutralKills: 6, TowerKills: 7, RaxKills: 8, CourierKills: 9,
}

func saveBatch(s *Store, batch Batch) (Added, error) {
	return s.SaveBatches(context.Background(), slices.Values([]Batch{batch}))
}

// game is won by ann, after bob has left half way.
func game(key string) *stats.Game {
	return &stats.Game{
		Key: key, Name: "dota " + key, Map: "DotA", MapPath: `Maps\DotA.w3x`, Version: "1.26a", Owner: ann, Private: true,
		StartedAt: start, Duration: time.Hour, Seed: 0xFFFFFFFE,
		Players: []stats.Player{
			{
				Identity: ann, PID: 3, Color: 1, Verified: true, Address: netip.MustParseAddr("192.0.2.1"),
				LoadTime: 4 * time.Second, LeftAt: time.Hour, Left: stats.LeftQuit,
			},
			{Identity: bob, PID: 2, Color: 7, Team: 1, Verified: true, LeftAt: 30 * time.Minute, Left: stats.LeftLagged},
			{Identity: stats.Identity{Realm: "euro", Name: "eye"}, PID: 4, Color: 12, Team: 12, Observer: true, Verified: true},
		},
		DotA: &stats.DotA{Winner: stats.Sentinel, Mode: "ap", Clock: 55 * time.Minute, Reporter: "Ann", Players: []stats.DotAPlayer{
			{
				PID: 3, Name: ann.Name, Color: 1, Side: stats.Sentinel, Hero: "H00V", Level: 25, Gold: 900, DotAFigures: figures,
				Items: [6]string{"a", "b", "c", "d", "e", "f"},
			},
			{PID: 2, Name: bob.Name, Color: 7, Side: stats.Scourge},
		}},
		W3MMD: &stats.W3MMD{Players: []stats.W3MMDPlayer{
			{Number: 1, Name: "Ann", Flag: stats.Winner, Reporter: "Ann", Practicing: true, Vars: stats.Vars{
				{Name: "hero", IsText: true, Text: "007"}, {Name: "speed", Number: 1.25},
			}},
			{Number: 7, Name: bob.Name, Leaver: true},
		}},
		Events: []stats.Event{{At: time.Minute, Kind: stats.EventKill, Actor: "a", Target: "b", Detail: "c", Sender: "d"}},
		Chat:   []stats.ChatLine{{At: time.Second, Name: bob.Name, Scope: stats.ChatAllies, Text: "\xff\x1b[2J"}},
	}
}

func TestGameComesBackAsItWasSaved(t *testing.T) {
	s, disputed := openNew(t), game("b")
	disputed.Disputes = []string{"z", "a"}
	for _, want := range []*stats.Game{
		game("a"), disputed, {Key: "bare", StartedAt: start}, {Key: "empty", StartedAt: start, DotA: &stats.DotA{}, W3MMD: &stats.W3MMD{}},
	} {
		want.ID = save(t, s, want)
		got, err := s.Game(t.Context(), want.ID)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	_, err := s.Game(t.Context(), 99)
	require.ErrorIs(t, err, ErrNotFound)
}

func TestRepeatedKeyChangesNothing(t *testing.T) {
	s, other := openNew(t), game("a")
	other.Name = "other"
	require.Equal(t, []int64{1, 1, 2}, []int64{save(t, s, game("a")), save(t, s, other), save(t, s, game("b"))})
	got, err := s.Game(t.Context(), 1)
	require.NoError(t, err)
	require.Equal(t, "dota a", got.Name)
	summary, err := s.PlayerSummary(t.Context(), ann)
	require.NoError(t, err)
	require.Equal(t, 2, summary.Games)
}

func TestFailedSaveLeavesNothing(t *testing.T) {
	s, broken := openNew(t), game("a")
	broken.W3MMD.Players[1].Number = 1
	_, err := s.SaveGame(t.Context(), broken)
	require.Error(t, err)
	_, err = s.PlayerSummary(t.Context(), ann)
	require.ErrorIs(t, err, ErrNotFound)
	require.EqualValues(t, 1, save(t, s, game("a")))

	_, err = s.SaveGame(t.Context(), game(""))
	require.ErrorContains(t, err, "no key")
}

func TestSummaries(t *testing.T) {
	s := openNew(t)
	won, disputed, unfinished, impostor, lan, melee := game("1"), game("2"), game("3"), game("4"), game("5"), game("6")
	disputed.Disputes, disputed.StartedAt = []string{"why"}, start.Add(time.Hour)
	disputed.Players[0].Name, disputed.Players[0].LoadTime = "ANN", 8*time.Second
	unfinished.DotA.Winner, unfinished.StartedAt, unfinished.Players[0].LoadTime = "", start.Add(-time.Hour), 0
	impostor.Players[0].Verified = false
	lan.Players[0].Verified, lan.Players[0].Realm = false, stats.LAN
	melee.DotA, melee.Players[0].LoadTime, melee.Players[0].LeftAt = nil, 0, 0
	for _, g := range []*stats.Game{won, disputed, unfinished, impostor, lan, melee} {
		save(t, s, g)
	}

	latest := stats.Identity{Realm: "euro", Name: "ANN"}
	summary, err := s.PlayerSummary(t.Context(), stats.Identity{Realm: "EURO", Name: "ann"})
	require.NoError(t, err)
	require.Equal(t, PlayerSummary{
		Identity: latest, Games: 4, First: unfinished.StartedAt, Last: disputed.StartedAt, MeanLoad: 6 * time.Second, StayRate: 0.75,
	}, summary)
	for who, want := range map[stats.Identity]DotaSummary{
		latest: {Games: 3, Wins: 1, DotAFigures: stats.DotAFigures{
			Kills: 3, Deaths: 6, Assists: 9, CreepKills: 12, CreepDenies: 15, NeutralKills: 18, TowerKills: 21, RaxKills: 24, CourierKills: 27,
		}},
		bob:                             {Games: 5, Losses: 3},
		{Realm: stats.LAN, Name: "Ann"}: {Games: 1, Wins: 1, DotAFigures: figures},
	} {
		got, err := s.DotaSummary(t.Context(), who)
		require.NoError(t, err)
		want.Identity = who
		require.Equal(t, want, got)
	}
	_, err = s.PlayerSummary(t.Context(), stats.Identity{Realm: "euro", Name: "eye"})
	require.ErrorIs(t, err, ErrNotFound)
	_, err = s.DotaSummary(t.Context(), stats.Identity{Realm: "asia", Name: "Ann"})
	require.ErrorIs(t, err, ErrNotFound)
}

func TestSameGameNeedsTheSeedAndAPlayer(t *testing.T) {
	s := openNew(t)
	id := save(t, s, game("a"))
	other := &stats.Game{Seed: game("").Seed, Players: []stats.Player{{Identity: stats.Identity{Name: "cid"}}}}
	_, err := s.SameGame(t.Context(), other)
	require.ErrorIs(t, err, ErrNotFound)
	other.Players[0].Name = "ann"
	got, err := s.SameGame(t.Context(), other)
	require.NoError(t, err)
	require.Equal(t, id, got)
	other.Seed--
	_, err = s.SameGame(t.Context(), other)
	require.ErrorIs(t, err, ErrNotFound)
}

func TestAnotherOpenerReadsWhileAWriteIsUnderWay(t *testing.T) {
	path := filepath.Join(t.TempDir(), "wisp.db")
	bot := openAt(t, path)
	save(t, bot, game("a"))
	tx, err := bot.writer.BeginTx(t.Context(), nil)
	require.NoError(t, err)
	_, err = tx.Exec("DELETE FROM games")
	require.NoError(t, err)

	require.Equal(t, int64(1), must(openAt(t, path).LatestGame(t.Context())))
	require.NoError(t, tx.Rollback())
}

func TestFilesArePrivateAndCommitsAreSynced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "100% #1 é.db")
	s := openAt(t, path)
	save(t, s, game("a"))
	for _, suffix := range []string{"", "-wal", "-shm"} {
		info, err := os.Stat(path + suffix)
		require.NoError(t, err)
		if runtime.GOOS != "windows" {
			require.Equal(t, os.FileMode(0o600), info.Mode())
		}
	}
	var synchronous int
	require.NoError(t, s.writer.QueryRow("PRAGMA synchronous").Scan(&synchronous))
	require.Equal(t, 2, synchronous, "FULL")
	_, err := s.reader.Exec("DELETE FROM games")
	require.ErrorContains(t, err, "readonly")
}

func TestWrongFilesAreRefusedAndLeftAlone(t *testing.T) {
	dir := t.TempDir()
	text, foreign, newer := filepath.Join(dir, "text"), filepath.Join(dir, "foreign"), filepath.Join(dir, "newer")
	require.NoError(t, os.WriteFile(text, []byte("this is some text, and long enough to be looked at"), 0o600))
	db, err := sql.Open("sqlite3", foreign)
	require.NoError(t, err)
	_, err = db.Exec("CREATE TABLE bans (name TEXT)")
	require.NoError(t, err)
	require.NoError(t, db.Close())
	s, err := Open(t.Context(), newer)
	require.NoError(t, err)
	_, err = s.writer.Exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)")
	require.NoError(t, err)
	require.NoError(t, s.Close())

	for path, cause := range map[string]string{text: "not a database", foreign: "another program", newer: "upgrade wisp"} {
		before, err := os.ReadFile(path)
		require.NoError(t, err)
		_, err = Open(t.Context(), path)
		require.ErrorContains(t, err, cause)
		require.ErrorContains(t, err, path)
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, before, after)
	}
}

func TestBatchGivesTheSummariesOfSingleSaves(t *testing.T) {
	ctx, single, bulk := t.Context(), openNew(t), openNew(t)
	games := []*stats.Game{game("a"), game("b"), game("c")}
	games[1].StartedAt, games[1].Players[0].Name = start.Add(time.Hour), "ANN"
	games[2].StartedAt, games[2].Players[0].Name, games[2].DotA.Winner = start.Add(-time.Hour), "ann", stats.Scourge
	for _, g := range games {
		save(t, single, g)
	}
	must(saveBatch(bulk, Batch{Games: games}))
	require.Equal(t, must(single.PlayerSummary(ctx, ann)), must(bulk.PlayerSummary(ctx, ann)))
	require.Equal(t, must(single.DotaSummary(ctx, ann)), must(bulk.DotaSummary(ctx, ann)))
}
