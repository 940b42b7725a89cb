package legacy

import (
	"context"
	"flag"
	"net/netip"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"

	"wisp/stats"
	"wisp/stats/store"
)

var (
	ghost = Options{Bot: Ghost, Realms: map[string]string{"old.example": "home"}}
	ann   = stats.Identity{Realm: "home", Name: "ann"}
	bob   = stats.Identity{Realm: "home", Name: "bob"}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestGhostFromSQLite(t *testing.T) { checkGhost(t, opener(sqliteFile(t, ghostSchema+ghostRows))) }

func TestPDManagersTables(t *testing.T) { checkPDManager(t, opener(sqliteFile(t, pdDatabase))) }

func TestBothFromMariaDB(t *testing.T) {
	database := mariaDB(t)
	checkGhost(t, database("ghost", ghostSchema+ghostRows))
	checkPDManager(t, database("pd", pdDatabase))
}

func checkGhost(t *testing.T, open func(context.Context) (*Source, error)) {
	ctx, db := t.Context(), newStore(t)
	counts, skips, err := importInto(ctx, db, open, ghost)
	require.NoError(t, err)
	assert.Equal(t, Counts{Games: 2, Bans: 1, Admins: 1, Ratings: 1, NewGames: 2, NewBans: 1, NewAdmins: 1, Leagues: []string{"dota_elo"}}, counts)
	assert.ElementsMatch(t, []string{
		"admins id 2: an admin needs a name and a realm", "bans id 2: it names no player", "games id 2: it has no valid date",
		"gameplayers id 5: its game is missing or was skipped", "gameplayers id 6: its game is missing or was skipped",
		"dotagames id 2: its game has a result already", "dotaplayers id 3: nobody played that colour",
		"w3mmdvars id 4: its game has no such player", "tables downloads (2 rows): wisp has no use for it",
		"columns games.season: wisp has no use for it", "columns bans.ip: wisp has no use for it",
	}, skips)

	g := must(db.Game(ctx, 1))
	assert.Equal(t, []any{"Игра", "dota.w3x", true, time.Date(2011, 3, 4, 11, 0, 0, 0, time.UTC), time.Hour},
		[]any{g.Name, g.Map, g.Private, g.StartedAt, g.Duration})
	assert.Equal(t, stats.Player{
		Identity: bob, PID: g.Players[1].PID, Color: 7, Team: 1, Verified: true, Address: netip.MustParseAddr("192.0.2.2"),
		LoadTime: 2500 * time.Millisecond, LeftAt: 30 * time.Minute, Left: stats.LeftTimedOut,
	}, g.Players[1])
	assert.True(t, g.Players[2].Observer)
	assert.Equal(t, 58*time.Minute+7*time.Second, g.DotA.Clock)
	figures := stats.DotAFigures{Kills: 1, Deaths: 2, Assists: 3, CreepKills: 4, CreepDenies: 5, NeutralKills: 6, TowerKills: 7, RaxKills: 8, CourierKills: 9}
	assert.Equal(t, stats.DotAPlayer{
		PID: g.Players[0].PID, Name: "ann", Color: 1, Side: stats.Scourge, Hero: "H001", Gold: 10, DotAFigures: figures, Items: [6]string{0: "I001", 5: "I006"},
	}, g.DotA.Players[0])

	g = must(db.Game(ctx, 2))
	assert.Equal(t, []any{stats.LAN, stats.LeaveReason("hat das Spiel verlassen")}, []any{g.Players[0].Realm, g.Players[0].Left})
	assert.Equal(t, []stats.W3MMDPlayer{{Name: "Lanny", Flag: stats.Winner, Practicing: true, Vars: stats.Vars{
		{Name: "lives"}, {Name: "pace", Number: 1.5}, {Name: "race", IsText: true, Text: "orc"},
	}}}, g.W3MMD.Players)

	counts, _, err = importInto(ctx, db, open, ghost)
	require.NoError(t, err)
	assert.Zero(t, counts.NewGames+counts.NewBans+counts.NewAdmins, "a second import adds nothing")
	assert.Equal(t, store.DotaSummary{Identity: ann, Games: 1, Wins: 1, DotAFigures: figures}, must(db.DotaSummary(ctx, ann)))
	assert.Equal(t, 1035, must(db.Standing(ctx, "dota_elo", ann)).Rating)
	assert.Equal(t, ann, must(db.Admins(ctx, "home"))[0].Identity)
	bans := must(db.Bans(ctx, store.BanFilter{}, store.Page{}))
	require.Len(t, bans, 1)
	assert.Equal(t, []any{"eve@home", "left early", "Ann", time.Date(2011, 3, 4, 0, 0, 0, 0, time.UTC)},
		[]any{bans[0].String(), bans[0].Reason, bans[0].By.Name, bans[0].At})
}

func checkPDManager(t *testing.T, open func(context.Context) (*Source, error)) {
	ctx, db, opts := t.Context(), newStore(t), Options{Bot: PDManager, Realms: map[string]string{"old.example": "home"}}
	_, _, err := importInto(ctx, db, open, opts)
	require.Equal(t, UnknownRealmsError{"2"}, err, "id 1 is known from the table of servers")
	opts.Realms["2"] = "home"
	counts, skips, err := importInto(ctx, db, open, opts)
	require.NoError(t, err)
	assert.Equal(t, Counts{Games: 2, Bans: 2, Admins: 1, Ratings: 1, NewGames: 2, NewBans: 2, NewAdmins: 1, Leagues: []string{Ladder}}, counts)
	assert.Subset(t, skips, []string{
		"new_game id 2: the game never ended", "new_gameplayer id 3: it names no player",
		"new_player id 1: its ban did not hold, since admins were exempt", "new_div1_stats_dota id 2: no player has this rating",
	})

	want := store.Tally{Rating: 1612, Highest: 1700, Games: 10, Wins: 6, Losses: 3, Draws: 1, Leaves: 2}
	assert.Equal(t, want, must(db.Standing(ctx, Ladder, ann)).Tally)
	must(db.Rerate(ctx, ann, Ladder))
	require.NoError(t, db.Settle(ctx))
	assert.Equal(t, want, must(db.Standing(ctx, Ladder, ann)).Tally, "re-rating starts from the imported figures")

	g := must(db.Game(ctx, 1))
	assert.Equal(t, []any{ann, "cm", stats.Sentinel, 25, stats.VoteForfeit, uint8(1)},
		[]any{g.Owner, g.DotA.Mode, g.DotA.Players[0].Side, g.DotA.Players[0].Level, g.Vote.Kind, g.Vote.Team})
	assert.Equal(t, stats.VoteRemake, must(db.Game(ctx, 2)).Vote.Kind)
	running := must(db.Bans(ctx, store.BanFilter{}, store.Page{}))
	require.Len(t, running, 1, "cid's ban is over")
	assert.Equal(t, []any{bob, "second"}, []any{running[0].Player, running[0].Reason})
}

func TestOptions(t *testing.T) {
	ctx, db, opts := t.Context(), newStore(t), ghost
	opts.OnlyVerified, opts.BanAddresses, opts.Encoding, opts.Leagues = true, true, charmap.Windows1251, map[string]string{"dota_elo": "cup"}
	_, _, err := importInto(ctx, db, opener(sqliteFile(t, ghostSchema+ghostRows+`UPDATE games SET gamename = x'c4eef2e0';`)), opts)
	require.NoError(t, err)
	assert.Equal(t, "Дота", must(db.Game(ctx, 1)).Name)
	assert.Equal(t, 1035, must(db.Standing(ctx, "cup", ann)).Rating)
	_, err = db.PlayerSummary(ctx, bob)
	assert.ErrorIs(t, err, store.ErrNotFound)
	_, banned, err := db.CheckBan(ctx, stats.Identity{}, netip.MustParseAddr("192.0.2.7"))
	require.NoError(t, err)
	assert.True(t, banned)
}

func TestRowWithoutANumberIsReported(t *testing.T) {
	_, skips, err := importInto(t.Context(), nil, opener(sqliteFile(t, ghostSchema+ghostRows+`UPDATE dotaplayers SET kills = 'many' WHERE id = 2;`)), ghost)
	require.NoError(t, err)
	assert.Contains(t, skips, "dotaplayers id 2: "+errNoNumber.Error())
}

func TestSourceIsLeftAsItWas(t *testing.T) {
	path := sqliteFile(t, "PRAGMA journal_mode = WAL;"+ghostSchema+ghostRows)
	before, opts := must(os.ReadFile(path)), ghost
	opts.Progress = func(int, int) { assert.Len(t, must(os.ReadDir(filepath.Dir(path))), 1) }
	counts, _, err := importInto(t.Context(), newStore(t), opener(path), opts)
	require.NoError(t, err)
	assert.Equal(t, 2, counts.NewGames)
	assert.Equal(t, before, must(os.ReadFile(path)))
}

func TestRefusesWhatItWouldMisread(t *testing.T) {
	for want, script := range map[string]string{
		"has no table games":                "CREATE TABLE other (id INT)",
		"gameplayers has no column colour":  ghostSchema + "ALTER TABLE gameplayers RENAME colour TO color",
		`--realm "elsewhere.example=NAME",`: ghostSchema + "INSERT INTO admins VALUES (1, 'Elsewhere.Example', 'x')",
	} {
		_, _, err := importInto(t.Context(), nil, opener(sqliteFile(t, script)), ghost)
		assert.ErrorContains(t, err, want)
	}
	path, opts, db := sqliteFile(t, ghostSchema+ghostRows), ghost, newStore(t)
	opts.Progress = func(int, int) { require.NoError(t, os.Chtimes(path, time.Time{}, time.Unix(1, 0))) }
	counts, _, err := importInto(t.Context(), db, opener(path), opts)
	assert.ErrorContains(t, err, "changed while it was read")
	assert.Zero(t, counts.NewGames)

	require.NoError(t, os.WriteFile(path+"-journal", []byte("x"), 0o600))
	_, err = OpenSQLite(t.Context(), path)
	assert.ErrorContains(t, err, "unfinished changes")
}

func TestOnlyASCIICaseMakesTwoNamesOnePlayer(t *testing.T) {
	ctx, db := t.Context(), newStore(t)
	path := sqliteFile(t, manyGames(1)+`
		UPDATE gameplayers SET name = CASE colour WHEN 1 THEN CAST(x'c6f3ea' AS TEXT) WHEN 2 THEN CAST(x'caeef2' AS TEXT)
			WHEN 3 THEN 'Жук' WHEN 4 THEN 'жук' WHEN 5 THEN 'Ann' WHEN 7 THEN 'ANN' ELSE name END`)
	_, _, err := importInto(ctx, db, opener(path), ghost)
	require.NoError(t, err)
	assert.Len(t, must(db.Game(ctx, 1)).Players, 9)
}

func TestInterruptedImportResumes(t *testing.T) {
	const games = 3*batchSize + 1
	db, open, opts := newStore(t), opener(sqliteFile(t, manyGames(games)+"DELETE FROM gameplayers WHERE colour > 1; DELETE FROM dotaplayers;")), ghost
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	opts.Progress = func(done, total int) {
		if done == total {
			cancel()
		}
	}
	first, _, err := importInto(ctx, db, open, opts)
	require.Error(t, err)
	require.True(t, first.NewGames > 0 && first.NewGames < games, first.NewGames)
	second, _, err := importInto(t.Context(), db, open, ghost)
	require.NoError(t, err)
	assert.Equal(t, games, first.NewGames+second.NewGames)
	_, err = db.Game(t.Context(), games+1)
	assert.ErrorIs(t, err, store.ErrNotFound)
}

var benchGames = flag.Int("games", 10_000, "games that BenchmarkImport imports")

func BenchmarkImport(b *testing.B) {
	path := sqliteFile(b, manyGames(*benchGames))
	for b.Loop() {
		counts, skips, err := importInto(b.Context(), newStore(b), opener(path), ghost)
		require.NoError(b, err)
		require.Equal(b, *benchGames, counts.NewGames, skips)
	}
	b.ReportMetric(float64(b.N**benchGames)/b.Elapsed().Seconds(), "games/s")
}
