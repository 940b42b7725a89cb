package legacy

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/stats/store"
)

// The schemas are cut down, and their columns are in another order than the bots' own.
const ghostSchema = `
CREATE TABLE admins (id INTEGER PRIMARY KEY, server VARCHAR(100), name VARCHAR(15));
CREATE TABLE bans (id INTEGER PRIMARY KEY, name VARCHAR(15), server VARCHAR(100), ip VARCHAR(15), date DATETIME, admin VARCHAR(15), reason VARCHAR(99));
CREATE TABLE scores (id INTEGER PRIMARY KEY, score REAL, category VARCHAR(25), name VARCHAR(15), server VARCHAR(100));
CREATE TABLE games (id INTEGER PRIMARY KEY, gamename VARCHAR(31), datetime TEXT, duration INT, map VARCHAR(100), server VARCHAR(100),
	ownername VARCHAR(15), gamestate INT);
CREATE TABLE gameplayers (id INTEGER PRIMARY KEY, gameid INT, name VARCHAR(15), colour INT, team INT, spoofed INT, spoofedrealm VARCHAR(100),
	ip VARCHAR(15), loadingtime INT, ` + "`left`" + ` INT, leftreason VARCHAR(100));
CREATE INDEX players_by_game ON gameplayers (gameid);
CREATE TABLE dotagames (id INTEGER PRIMARY KEY, gameid INT, winner INT, min INT, sec INT);
CREATE TABLE dotaplayers (id INTEGER PRIMARY KEY, gameid INT, colour INT, newcolour INT, hero CHAR(4), item1 CHAR(4), item2 CHAR(4),
	item3 CHAR(4), item4 CHAR(4), item5 CHAR(4), item6 CHAR(4), kills INT, deaths INT, assists INT, creepkills INT, creepdenies INT,
	neutralkills INT, towerkills INT, raxkills INT, courierkills INT, gold INT);
CREATE INDEX dota_by_game ON dotaplayers (gameid, colour);
CREATE TABLE w3mmdplayers (id INTEGER PRIMARY KEY, gameid INT, pid INT, name VARCHAR(15), flag VARCHAR(32), leaver INT, practicing INT);
CREATE TABLE w3mmdvars (id INTEGER PRIMARY KEY, gameid INT, pid INT, varname VARCHAR(25), value_int INT, value_real REAL, value_string VARCHAR(100));
`

const ghostRows = `
ALTER TABLE games ADD COLUMN season INT;
CREATE TABLE downloads (id INTEGER PRIMARY KEY);
INSERT INTO downloads VALUES (1), (2);
INSERT INTO admins VALUES (1, 'Old.Example', 'ann'), (2, '', 'anybody');
INSERT INTO bans VALUES (1, 'eve', 'old.example', '192.0.2.7', '2011-03-04', 'Ann', 'left early'), (2, '', 'old.example', '', '2011-03-04', '', '');
INSERT INTO scores VALUES (1, 1034.6, 'dota_elo', 'ann', 'old.example');
INSERT INTO games VALUES (1, 'Игра', '2011-03-04 12:00:00', 3600, 'Maps/Download/dota.w3x', 'old.example', 'Ann', 17, 1),
	(2, 'undated', '', 5, '', '', '', 16, 1), (4, 'towers', '2011-03-05 12:00:00', 60, 'td.w3x', '', '', 16, 1);
INSERT INTO gameplayers VALUES (1, 4, 'lanny', 0, 0, 1, '', '', 0, 60, 'hat das Spiel verlassen'),
	(2, 1, 'bob', 7, 1, 0, '', '192.0.2.2', 2500, 1800, 'has lost the connection (timed out)'),
	(3, 1, 'ann', 1, 0, 1, 'OLD.example', '192.0.2.1', 1500, 3600, 'has left the game voluntarily'),
	(4, 1, 'watcher', 12, 12, 1, 'old.example', '', 0, 3600, ''), (5, 3, 'orphan', 1, 0, 1, '', '', 0, 0, ''), (6, 9, 'late', 1, 0, 1, '', '', 0, 0, '');
INSERT INTO dotagames VALUES (1, 1, 2, 58, 7), (2, 1, 1, 0, 0);
INSERT INTO dotaplayers VALUES (1, 1, 1, 7, 'H001', 'I001', x'00000000', '', '', '', 'I006', 1, 2, 3, 4, 5, 6, 7, 8, 9, 10),
	(2, 1, 7, 1, 'H002', '', '', '', '', '', '', 2, 1, 0, 0, 0, 0, 0, 0, 0, 0), (3, 1, 2, 2, 'H003', '', '', '', '', '', '', 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
INSERT INTO w3mmdplayers VALUES (1, 4, 0, 'Lanny', 'winner', 0, 1);
INSERT INTO w3mmdvars VALUES (1, 4, 0, 'race', NULL, NULL, 'orc'), (2, 4, 0, 'lives', 0, NULL, NULL), (3, 4, 0, 'pace', NULL, 1.5, NULL),
	(4, 4, 5, 'lives', 1, NULL, NULL);
`

const pdDatabase = `
CREATE TABLE new_server (id INT, address VARCHAR(50));
CREATE TABLE new_player (id INTEGER PRIMARY KEY, name VARCHAR(15), server_id INT, access_level INT, ban_group_id INT, div1_stats_dota_id INT);
CREATE TABLE new_ban_group (id INTEGER PRIMARY KEY, datetime INT, duration INT);
CREATE TABLE new_log (id INTEGER PRIMARY KEY, ban_group_id INT, type INT, public_description TEXT);
CREATE TABLE new_div1_stats_dota (id INTEGER PRIMARY KEY, rating DOUBLE, highest_rating DOUBLE, games INT, wins INT, loses INT, draws INT, games_left INT);
CREATE TABLE new_game (id INTEGER PRIMARY KEY, gamename VARCHAR(31), datetime INT, duration INT, creator_player_id INT, rmk INT, game_in_progress INT);
CREATE TABLE new_gameplayer (id INTEGER PRIMARY KEY, game_id INT, player_id INT, team INT, color INT);
CREATE TABLE new_div1dotagame (id INTEGER PRIMARY KEY, game_id INT, winner INT, mode1 VARCHAR(50), ff INT);
CREATE TABLE new_div1dotaplayer (id INTEGER PRIMARY KEY, game_id INT, color INT, newcolor INT, level INT, kills INT);
CREATE TABLE new_customdotagame (id INTEGER PRIMARY KEY, game_id INT, winner INT);
INSERT INTO new_server VALUES (1, 'old.example');
INSERT INTO new_player VALUES (1, 'ann', 1, 1001, 1, 1), (2, 'bob', 2, 1000, 1, 0), (3, 'cid', 1, 1, 2, 0), (4, 'dee', 1, 1, 3, 0);
INSERT INTO new_ban_group VALUES (1, 1300000000, 0), (2, 1300000000, 86400), (3, 0, 0);
INSERT INTO new_log VALUES (1, 1, 5, 'first'), (2, 1, 5, 'second'), (3, 1, 6, 'a warning');
INSERT INTO new_div1_stats_dota VALUES (1, 1612, 1700, 10, 6, 3, 1, 2), (2, 1500, 1500, 0, 0, 0, 0, 0);
INSERT INTO new_game VALUES (1, 'rated', 1300000000, 2000, 1, 0, 0), (2, '', 0, 0, 0, 0, 1), (3, 'remade', 1300009000, 100, 2, 1, 0);
INSERT INTO new_gameplayer VALUES (1, 1, 1, 0, 1), (2, 1, 2, 1, 7), (3, 1, 99, 1, 8), (4, 3, 2, 0, 1);
INSERT INTO new_div1dotagame VALUES (1, 1, 1, 'cm', 1);
INSERT INTO new_div1dotaplayer VALUES (1, 1, 1, 7, 25, 11), (2, 1, 7, 1, 20, 4);
INSERT INTO new_customdotagame VALUES (1, 3, 0);
`

func sqliteFile(t testing.TB, script string) string {
	path := filepath.Join(t.TempDir(), "ghost.dbs")
	db, err := sql.Open("sqlite3", path)
	require.NoError(t, err)
	_, err = db.Exec(script)
	require.NoError(t, err)
	require.NoError(t, db.Close())
	return path
}

func opener(path string) func(context.Context) (*Source, error) {
	return func(ctx context.Context) (*Source, error) { return OpenSQLite(ctx, path) }
}

// mariaDB starts a server that listens only on a socket of its own, and gives a function that makes a database on it.
func mariaDB(t *testing.T) func(name, script string) func(context.Context) (*Source, error) {
	if _, err := exec.LookPath("mariadbd"); err != nil {
		t.Skip("mariadbd is not on PATH")
	}
	me, err := user.Current()
	require.NoError(t, err)
	dir := t.TempDir()
	socket := filepath.Join(dir, "s")
	common := []string{"--no-defaults", "--user=" + me.Username, "--datadir=" + filepath.Join(dir, "data"), "--innodb-log-file-size=4M"}
	out, err := exec.Command("mariadb-install-db", append(common, "--auth-root-authentication-method=normal", "--skip-test-db")...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	server := exec.Command("mariadbd", append(common, "--skip-networking", "--socket="+socket, "--default-time-zone=+00:00")...)
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Signal(os.Kill)
		_ = server.Wait()
	})
	// Like GHost++, it sends UTF-8 over a Latin-1 connection.
	root, err := sql.Open("mysql", "root@unix("+socket+")/?multiStatements=true&charset=latin1")
	require.NoError(t, err)
	t.Cleanup(func() { _ = root.Close() })
	require.Eventually(t, func() bool { return root.Ping() == nil }, time.Minute, 50*time.Millisecond)
	return func(name, script string) func(context.Context) (*Source, error) {
		_, err := root.Exec(fmt.Sprintf(`CREATE DATABASE %[1]s CHARACTER SET utf8; USE %[1]s; %[2]s
			CREATE USER %[1]s@localhost IDENTIFIED BY 'p@ss/word'; GRANT SELECT ON %[1]s.* TO %[1]s@localhost`, name, script))
		require.NoError(t, err)
		return func(ctx context.Context) (*Source, error) {
			return OpenMySQL(ctx, MySQL{Server: socket, Database: name, User: name, Password: "p@ss/word", Charset: "latin1"})
		}
	}
}

func newStore(t testing.TB) *store.Store {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "wisp.db"))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func importInto(ctx context.Context, db *store.Store, open func(context.Context) (*Source, error), opts Options) (counts Counts, skips []string, err error) {
	source, err := open(ctx)
	if err != nil {
		return counts, nil, err
	}
	defer source.Close()
	opts.Skipped = func(s Skip) { skips = append(skips, s.Where+" "+s.What+": "+s.Why) }
	if opts.Progress == nil {
		opts.Progress = func(int, int) {}
	}
	im, err := Prepare(ctx, source, opts)
	if err != nil {
		return counts, nil, err
	}
	defer im.Close()
	counts, err = im.Run(ctx, db)
	return counts, skips, err
}

// manyGames fills a ghost.dbs with full DotA games, among one name for every five games.
func manyGames(games int) string {
	return ghostSchema + fmt.Sprintf(`
PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
CREATE TEMP TABLE seats (n INT, colour INT);
INSERT INTO seats VALUES (0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 7), (6, 8), (7, 9), (8, 10), (9, 11);
WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
INSERT INTO games SELECT i, 'dota #' || i, datetime(1300000000 + 100 * i, 'unixepoch'), 2400, 'Maps\Download\dota.w3x', 'old.example', 'ann', 16 FROM n;
INSERT INTO dotagames SELECT id, id, 1 + id %% 2, 38, 0 FROM games;
INSERT INTO gameplayers SELECT NULL, id, 'player' || who, colour, n / 5, 1, 'old.example',
	'10.' || (who >> 16) || '.' || (who >> 8 & 255) || '.' || (who & 255), 9000, 2400, 'has left the game voluntarily'
FROM (SELECT id, n, colour, 10 * ((id * 2654435761 + n * 7919) %% %d) + n AS who FROM games CROSS JOIN seats);
INSERT INTO dotaplayers SELECT NULL, id, colour, colour, 'H00' || n, 'I001', 'I002', 'I003', 'I004', '', '', n, 5, 9, 120, 12, 30, 1, 0, 0, 1500
FROM games CROSS JOIN seats;`, games, games/50+1)
}
