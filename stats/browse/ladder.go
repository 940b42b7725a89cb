package browse

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"

	"wisp/stats/store"
)

// A season's standings are held in memory in every order, so that neither a
// deep page nor a search touches the database, and the writer keeps no index for them.
const (
	laddersKept = 8
	// patience is how long a request waits for newer standings before it takes the old ones.
	patience = 25 * time.Millisecond
	// restFactor keeps the reading of a huge ladder to a tenth of the time.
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

var sortKeys = map[string]func(*Rung) float64{
	"rating":   func(r *Rung) float64 { return float64(r.Rating) },
	"games":    func(r *Rung) float64 { return float64(r.Games) },
	"wins":     func(r *Rung) float64 { return float64(r.Wins) },
	"losses":   func(r *Rung) float64 { return float64(r.Losses) },
	"win_rate": func(r *Rung) float64 { return float64(r.Wins) / float64(max(r.Wins+r.Losses, 1)) },
	"streak":   func(r *Rung) float64 { return float64(r.Streak) },
	"leaves":   func(r *Rung) float64 { return float64(r.Leaves) },
	"kda":      func(r *Rung) float64 { return float64((r.Kills + r.Assists) / max(r.Deaths, 1)) },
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

// Rungs gives a run of a ladder, and how many players match. A ladder that
// takes long to read is given as it was a few seconds ago.
func (db *DB) Rungs(ctx context.Context, q LadderQuery) (rungs []Rung, total int, err error) {
	if sortKeys[q.Sort] == nil {
		return nil, 0, ErrSort
	}
	l, err := db.ladder(ctx, ladderKey{q.League, q.Season})
	if err != nil {
		return nil, 0, err
	}
	matches := l.matching(q.Search)
	order, rungs := l.orders[q.Sort], []Rung{}
	for i := range order {
		if q.Ascending {
			i = len(order) - 1 - i
		}
		if matches != nil && !matches[order[i]] {
			continue
		}
		if total++; total > q.Offset && len(rungs) < q.Size {
			rungs = append(rungs, l.rungs[order[i]])
		}
	}
	return rungs, total, nil
}

type ladder struct {
	version string
	rungs   []Rung   // by rank
	names   []string // theirs, in lower case
	orders  map[string][]int32
}

// matching marks the rungs whose names hold part, or gives nil if all do.
func (l *ladder) matching(part string) []bool {
	if part == "" {
		return nil
	}
	part = strings.ToLower(part)
	matches := make([]bool, len(l.names))
	for i, name := range l.names {
		matches[i] = strings.Contains(name, part)
	}
	return matches
}

type ladderKey struct {
	league string
	season int
}

// ladderCache is guarded by DB.mu.
type ladderCache struct {
	latest    *ladder
	err       error
	reading   chan struct{} // closed when the read under way is done; nil if none is
	restUntil time.Time
}

func (db *DB) ladder(ctx context.Context, key ladderKey) (*ladder, error) {
	var version string // changes with anything that can move a rating
	err := db.sql.QueryRowContext(ctx, `SELECT format('%d %d %d %d', epoch, stale, (SELECT max(id) FROM games), (SELECT max(id) FROM audit))
		FROM leagues WHERE name = ?`, key.league).Scan(&version)
	if err != nil {
		return nil, err
	}
	db.mu.Lock()
	db.ladders.ContainsOrAdd(key, &ladderCache{})
	c, _ := db.ladders.Get(key)
	old := c.latest
	var giveUp <-chan time.Time
	if c.reading == nil && (old == nil || old.version != version && time.Now().After(c.restUntil)) {
		c.reading = make(chan struct{})
		go db.refresh(context.WithoutCancel(ctx), c, key, version)
		if old != nil {
			giveUp = time.After(patience)
		}
	} else if old != nil {
		db.mu.Unlock()
		return old, nil
	}
	reading := c.reading
	db.mu.Unlock()
	select { // not on ctx: a visitor who hangs up must not free their place at the site to begin another read
	case <-giveUp:
		return old, nil
	case <-reading:
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	return c.latest, c.err
}

func (db *DB) refresh(ctx context.Context, c *ladderCache, key ladderKey, version string) {
	db.turn <- struct{}{}
	defer func() { <-db.turn }()
	began := time.Now()
	l, err := db.readLadder(ctx, key)
	db.mu.Lock()
	defer db.mu.Unlock()
	if c.err = err; err == nil {
		l.version, c.latest = version, l
	}
	if took := time.Since(began); took > patience {
		c.restUntil = time.Now().Add(restFactor * took)
	}
	close(c.reading)
	c.reading = nil
}

func (db *DB) readLadder(ctx context.Context, key ladderKey) (*ladder, error) {
	rungs, err := list(ctx, db, func(rows *sql.Rows, r *Rung) error {
		var games int
		var kda KDA
		err := rows.Scan(&r.Realm, &r.Name, &r.Rating, &r.Highest, &r.Games, &r.Wins, &r.Losses, &r.Draws, &r.Leaves, &r.Streak,
			&games, &kda.Kills, &kda.Deaths, &kda.Assists)
		n := float32(max(games, 1))
		r.Kills, r.Deaths, r.Assists = float32(kda.Kills)/n, float32(kda.Deaths)/n, float32(kda.Assists)/n
		return err
	}, `SELECT a.realm, a.name, s.rating, s.highest, s.games, s.wins, s.losses, s.draws, s.leaves, s.streak,
			coalesce(d.games, 0), coalesce(d.kills, 0), coalesce(d.deaths, 0), coalesce(d.assists, 0)
		FROM standings s JOIN accounts a ON a.id = s.account_id LEFT JOIN dota_totals d ON d.account_id = a.id
		WHERE s.league_id = (SELECT id FROM leagues WHERE name = ?) AND s.season = ? AND +s.games > 0
		ORDER BY s.account_id`, key.league, key.season)
	if err != nil {
		return nil, err
	}
	// In the order of the accounts each table is read straight through, where by rating it would be leapt about in.
	byRating := orderBy(rungs, sortKeys["rating"])
	unranked := slices.Clone(rungs)
	for i, from := range byRating {
		rungs[i] = unranked[from]
	}
	l := &ladder{rungs: rungs, names: make([]string, len(rungs)), orders: map[string][]int32{}}
	for i := range rungs {
		l.names[i], rungs[i].Rank = strings.ToLower(rungs[i].Name), i+1
		if i > 0 && rungs[i].Rating == rungs[i-1].Rating {
			rungs[i].Rank = rungs[i-1].Rank
		}
	}
	for name, key := range sortKeys {
		l.orders[name] = orderBy(rungs, key)
	}
	return l, nil
}

// orderBy lists the places of the rungs, the highest key first. Equals keep their order.
func orderBy(rungs []Rung, key func(*Rung) float64) []int32 {
	order, values := make([]int32, len(rungs)), make([]float64, len(rungs))
	for i := range rungs {
		order[i], values[i] = int32(i), key(&rungs[i])
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(values[b], values[a]), int(a-b)) })
	return order
}
