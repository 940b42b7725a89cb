package browse

import (
	"context"
	"database/sql"
	"math"
	"time"

	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/store"
)

// Heading is what every list says of a game.
type Heading struct {
	ID        int64         `json:"id"`
	Name      string        `json:"name"`
	Map       string        `json:"map"`
	League    string        `json:"league"`
	StartedAt time.Time     `json:"started_at"`
	Duration  int64         `json:"duration_ms"`
	Status    league.Status `json:"status"`
	Disputed  bool          `json:"disputed"`
}

const headingColumns = `g.id, g.name, g.map, g.league, g.started_at, g.duration_ms, coalesce(o.status, 'unrated'),
	EXISTS (SELECT 1 FROM disputes WHERE game_id = g.id)`

func (h *Heading) fields(more ...any) []any {
	return append([]any{&h.ID, &h.Name, &h.Map, &h.League, (*instant)(&h.StartedAt), &h.Duration, &h.Status, &h.Disputed}, more...)
}

// Listing is one line of a list of games.
type Listing struct {
	Heading
	Players int        `json:"player_count"`
	Winner  stats.Side `json:"winner"` // of a DotA game; in a league, as it is booked
}

// Listings lists the games on a map, or all if it is "". The one that started last is first.
func (db *DB) Listings(ctx context.Context, onMap string, page store.Page) ([]Listing, error) {
	filter := "?4 = ''"
	if onMap != "" {
		filter = "g.map = ?4"
	}
	return list(ctx, db.sql, func(rows *sql.Rows, l *Listing) error { return rows.Scan(l.fields(&l.Players, &l.Winner)...) }, `
		SELECT `+headingColumns+`, (SELECT count(*) FROM players WHERE game_id = g.id AND NOT observer),
			CASE WHEN d.game_id IS NULL THEN '' WHEN o.game_id IS NULL THEN d.winner
				WHEN o.winners = x'00' THEN 'sentinel' WHEN o.winners = x'01' THEN 'scourge' ELSE '' END
		FROM games g LEFT JOIN outcomes o ON o.game_id = g.id LEFT JOIN dota_games d ON d.game_id = g.id
		WHERE `+filter+` AND (g.started_at, g.id) < (CASE ?1 WHEN 0 THEN ?2 ELSE (SELECT started_at FROM games WHERE id = ?1) END, ?1)
		ORDER BY g.started_at DESC, g.id DESC LIMIT ?3`, page.Before, int64(math.MaxInt64), page.Size, onMap)
}

// Record counts results. Games that were drawn or left undecided are neither wins nor losses.
type Record struct {
	Games  int `json:"games"`
	Wins   int `json:"wins"`
	Losses int `json:"losses"`
}

func (r *Record) add(result stats.Flag) {
	r.Games++
	switch result {
	case stats.Winner:
		r.Wins++
	case stats.Loser:
		r.Losses++
	}
}

// KDA is kills, deaths and assists.
type KDA struct {
	Kills   int `json:"kills"`
	Deaths  int `json:"deaths"`
	Assists int `json:"assists"`
}

// Object is a hero or an item. This package leaves the name to those who can read the map.
type Object struct {
	Code string `json:"code"`
	Name string `json:"name"`
}

// Hero sums up the games played with one hero.
type Hero struct {
	Object
	Map string `json:"-"` // one on which it was played of late
	Record
	KDA
}

// MaxRows is the most heroes, maps or months that are listed. A map can report any number of heroes.
const MaxRows = 500

// Heroes lists heroes, the most played first.
func (db *DB) Heroes(ctx context.Context) ([]Hero, error) {
	return list(ctx, db.sql, func(rows *sql.Rows, h *Hero) error {
		return rows.Scan(&h.Code, &h.Map, &h.Games, &h.Wins, &h.Losses, &h.Kills, &h.Deaths, &h.Assists)
	}, `SELECT hero, map, games, wins, losses, kills, deaths, assists FROM hero_totals WHERE games > 0 ORDER BY games DESC, hero LIMIT ?`, MaxRows)
}

// Activity sums up the games of a map, or of a month such as "2026-05".
type Activity struct {
	Name     string    `json:"name"`
	Games    int       `json:"games"`
	Duration int64     `json:"duration_ms"`
	Last     time.Time `json:"last_started_at"`
}

func scanActivity(rows *sql.Rows, a *Activity) error {
	return rows.Scan(&a.Name, &a.Games, &a.Duration, (*instant)(&a.Last))
}

// Maps lists maps, the most played first.
func (db *DB) Maps(ctx context.Context) ([]Activity, error) {
	return list(ctx, db.sql, scanActivity, `SELECT name, games, duration_ms, last_at FROM activity WHERE kind = 'map' ORDER BY games DESC, name LIMIT ?`, MaxRows)
}

// Months lists the months, in UTC, that had games. The latest is first.
func (db *DB) Months(ctx context.Context) ([]Activity, error) {
	return list(ctx, db.sql, scanActivity, `SELECT name, games, duration_ms, last_at FROM activity WHERE kind = 'month' ORDER BY name DESC LIMIT ?`, MaxRows)
}
