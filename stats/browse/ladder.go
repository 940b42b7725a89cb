package browse

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"wisp/stats/store"
)

// A ladder by rank comes from an index. For any other sort, and for a search, the order of its accounts is
// held in memory, so that the writer keeps no more indexes. The figures are always read afresh.
const (
	ordersKept = 16
	// An order that takes longer than quickRead is used for restFactor times as long, even if it is out of date.
	quickRead  = 25 * time.Millisecond
	restFactor = 9
)

// Rung is one line of a ladder.
type Rung struct {
	store.Standing
	// Means of all the player's DotA games, in any season.
	Kills   float32 `json:"mean_kills"`
	Deaths  float32 `json:"mean_deaths"`
	Assists float32 `json:"mean_assists"`
}

// ErrSort refuses an order that there is not.
var ErrSort = errors.New("sort must be rating, games, wins, losses, win_rate, streak, leaves or kda")

// sortKeys are SQL for a row of standings, named s.
var sortKeys = map[string]string{
	"rating": "rating", "games": "games", "wins": "wins", "losses": "losses", "streak": "streak", "leaves": "leaves",
	"win_rate": "1.0 * wins / max(wins + losses, 1)",
	"kda":      "coalesce((SELECT 1.0 * (kills + assists) / max(deaths, games, 1) FROM dota_totals WHERE account_id = s.account_id), 0)",
}

// LadderQuery picks a run of a season's standings.
type LadderQuery struct {
	League       string
	Season       int
	Search       string // a part of the name, in any case
	Sort         string
	Ascending    bool
	Offset, Size int
}

// Run is a part of a ladder.
type Run struct {
	Rungs []Rung
	Total int  // players who match
	Stale bool // the league is being re-rated, so the standings are a mix of old and new
}

// Rungs gives a run of a ladder.
func (db *DB) Rungs(ctx context.Context, q LadderQuery) (run Run, err error) {
	if sortKeys[q.Sort] == "" {
		return run, ErrSort
	}
	key, version := orderKey{season: q.Season, sort: q.Sort}, "" // the version changes with anything that can move a rating
	err = db.sql.QueryRowContext(ctx, `SELECT id, stale, format('%d %d %d', epoch, (SELECT max(id) FROM games), (SELECT max(id) FROM audit))
		FROM leagues WHERE name = ?`, q.League).Scan(&key.league, &run.Stale, &version)
	var accounts []int64
	indexed := q.Sort == "rating" && q.Search == ""
	if err == nil && !indexed {
		accounts, run.Total, err = db.byOrder(ctx, key, version, q)
	}
	if err != nil {
		return run, err
	}
	tx, err := db.sql.BeginTx(ctx, nil) // so that no result comes between the ranks and the ratings
	if err != nil {
		return run, err
	}
	defer tx.Rollback() //nolint:errcheck // it only reads
	ranks, ranked, err := ranksOf(ctx, tx, key)
	if err == nil && indexed {
		run.Total = ranked
		accounts, err = byRank(ctx, tx, key, q, ranked)
	}
	if err != nil {
		return run, err
	}
	if run.Rungs, err = rungsOf(ctx, tx, key, accounts, ranks); q.Ascending {
		slices.Reverse(run.Rungs)
	}
	return run, err
}

// span is where the run lies in a list of so many that has the highest first.
func (q LadderQuery) span(total int) (from, to int) {
	from, to = min(q.Offset, total), min(q.Offset+q.Size, total)
	if q.Ascending {
		return total - to, total - from
	}
	return from, to
}

func scanAccount(rows *sql.Rows, id *int64) error { return rows.Scan(id) }

func byRank(ctx context.Context, tx *sql.Tx, key orderKey, q LadderQuery, ranked int) ([]int64, error) {
	from, to := q.span(ranked)
	return list(ctx, tx, scanAccount, `SELECT account_id FROM standings WHERE league_id = ? AND season = ? AND games > 0
		ORDER BY rating DESC, account_id LIMIT ? OFFSET ?`, key.league, key.season, to-from, from)
}

func (db *DB) byOrder(ctx context.Context, key orderKey, version string, q LadderQuery) (accounts []int64, total int, err error) {
	if accounts, err = db.order(ctx, key, version); err == nil && q.Search != "" {
		accounts, err = db.named(ctx, accounts, q.Search)
	}
	from, to := q.span(len(accounts))
	return accounts[from:to], len(accounts), err
}

type orderKey struct {
	league int64
	season int
	sort   string
}

type order struct {
	accounts  []int64
	version   string
	restUntil time.Time
}

// order lists the ranked accounts, the highest first and equals by rank. The list must not be changed.
func (db *DB) order(ctx context.Context, key orderKey, version string) ([]int64, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if o, ok := db.orders.Get(key); ok && (o.version == version || time.Now().Before(o.restUntil)) {
		return o.accounts, nil
	}
	began := time.Now()
	// The plus keeps SQLite from the index, by which it would leap about in the table.
	accounts, err := list(ctx, db.sql, scanAccount, `SELECT account_id FROM standings s WHERE league_id = ? AND season = ? AND +games > 0
		ORDER BY `+sortKeys[key.sort]+` DESC, rating DESC, account_id`, key.league, key.season)
	if err != nil {
		return nil, err
	}
	o := order{accounts: accounts, version: version}
	if took := time.Since(began); took > quickRead {
		o.restUntil = time.Now().Add(restFactor * took)
	}
	db.orders.Add(key, o)
	return accounts, nil
}

// named picks the accounts whose names hold part. Accounts are numbered from 1 and never removed or renamed, so each name is read once.
func (db *DB) named(ctx context.Context, accounts []int64, part string) (found []int64, err error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	more, err := list(ctx, db.sql, func(rows *sql.Rows, name *string) error { return rows.Scan(name) },
		`SELECT name FROM accounts WHERE id > ? ORDER BY id`, len(db.names))
	if err != nil {
		return nil, err
	}
	for _, name := range more {
		db.names = append(db.names, strings.ToLower(name))
	}
	part = strings.ToLower(part)
	matches := make([]bool, len(db.names)) // the names are read in their own order, which is many times as fast
	for i, name := range db.names {
		matches[i] = strings.Contains(name, part)
	}
	for _, account := range accounts {
		if matches[account-1] {
			found = append(found, account)
		}
	}
	return found, nil
}

// ranksOf gives the rank of each rating, and how many players have one.
func ranksOf(ctx context.Context, tx *sql.Tx, key orderKey) (ranks map[int]int, ranked int, err error) {
	type count struct{ rating, holders int }
	counts, err := list(ctx, tx, func(rows *sql.Rows, c *count) error { return rows.Scan(&c.rating, &c.holders) },
		`SELECT rating, holders FROM rating_counts WHERE league_id = ? AND season = ? ORDER BY rating DESC`, key.league, key.season)
	ranks = make(map[int]int, len(counts))
	for _, c := range counts {
		ranks[c.rating], ranked = ranked+1, ranked+c.holders
	}
	return ranks, ranked, err
}

// rungsOf leaves out those of an old order who are no longer ranked.
func rungsOf(ctx context.Context, tx *sql.Tx, key orderKey, accounts []int64, ranks map[int]int) ([]Rung, error) {
	wanted, _ := json.Marshal(accounts) // plain data
	return list(ctx, tx, func(rows *sql.Rows, r *Rung) error {
		var games int
		var kda KDA
		err := rows.Scan(&r.Realm, &r.Name, &r.Rating, &r.Highest, &r.Games, &r.Wins, &r.Losses, &r.Draws, &r.Leaves, &r.Streak,
			&games, &kda.Kills, &kda.Deaths, &kda.Assists)
		n := float32(max(games, 1))
		r.Rank, r.Kills, r.Deaths, r.Assists = ranks[r.Rating], float32(kda.Kills)/n, float32(kda.Deaths)/n, float32(kda.Assists)/n
		return err
	}, `SELECT a.realm, a.name, s.rating, s.highest, s.games, s.wins, s.losses, s.draws, s.leaves, s.streak,
			coalesce(d.games, 0), coalesce(d.kills, 0), coalesce(d.deaths, 0), coalesce(d.assists, 0)
		FROM json_each(?) wanted CROSS JOIN standings s ON s.league_id = ? AND s.season = ? AND s.account_id = wanted.value
		JOIN accounts a ON a.id = s.account_id LEFT JOIN dota_totals d ON d.account_id = a.id
		WHERE +s.games > 0 ORDER BY wanted.key`, string(wanted), key.league, key.season)
}
