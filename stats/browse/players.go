package browse

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"math"
	"slices"
	"time"

	"wisp/stats"
	"wisp/stats/store"
	"wisp/stats/store/ledger"
)

// Account is a player as a search finds them.
type Account struct {
	stats.Identity
	Games int       `json:"games"`
	Last  time.Time `json:"last_started_at"`
}

// Find lists the players whose names begin with prefix, in any ASCII case, by name.
func (db *DB) Find(ctx context.Context, prefix string, offset, size int) ([]Account, error) {
	return list(ctx, db.sql, func(rows *sql.Rows, a *Account) error {
		return rows.Scan(&a.Realm, &a.Name, &a.Games, (*instant)(&a.Last))
	}, `
		SELECT realm, name, games, max(last_at, 0) FROM accounts
		WHERE id IN (SELECT id FROM accounts WHERE name BETWEEN ? AND ? ORDER BY name, id LIMIT ? OFFSET ?) ORDER BY name, id`,
		prefix, prefix+"\xff\xff", size, offset)
}

// Part is one player's share in a game.
type Part struct {
	Heading
	Hero Object `json:"hero,omitzero"`
	KDA
	Result stats.Flag `json:"result"`
	Rated  bool       `json:"rated"`
	Before int        `json:"rating_before"`
	Change int        `json:"rating_change"`
	Leaver bool       `json:"leaver"` // by a league's rules

	allies []int64
}

// History lists a player's games, the one that was stored last first.
func (db *DB) History(ctx context.Context, who stats.Identity, page store.Page) ([]Part, error) {
	return list(ctx, db.sql, scanPart, `
		SELECT `+headingColumns+`, p.position, e.parts, coalesce(d.hero, ''), coalesce(d.kills, 0), coalesce(d.deaths, 0), coalesce(d.assists, 0),
			CASE WHEN e.parts IS NULL THEN coalesce(
				(SELECT CASE winner WHEN d.side THEN 'winner' ELSE 'loser' END FROM dota_games WHERE game_id = g.id AND winner <> '' AND d.side <> ''),
				(SELECT flag FROM mmd_players WHERE game_id = g.id AND name = p.name COLLATE NOCASE), '') ELSE '' END,
			CASE WHEN e.parts IS NULL THEN (SELECT json_group_array(account_id) FROM players
				WHERE game_id = g.id AND team = p.team AND account_id <> p.account_id) END
		FROM plays JOIN players p USING (game_id, position) JOIN games g ON g.id = p.game_id
		LEFT JOIN dota_players d ON d.game_id = g.id AND d.pid = p.pid
		LEFT JOIN outcomes o ON o.game_id = g.id
		LEFT JOIN entries e ON e.league_id = o.league_id AND e.ended_at = o.ended_at AND e.game_key = g.host_key
		WHERE plays.account_id = (SELECT id FROM accounts WHERE realm = ? AND name = ?) AND plays.game_id < ?
		ORDER BY plays.game_id DESC LIMIT ?`, who.Realm, who.Name, cmp.Or(page.Before, math.MaxInt64), page.Size)
}

// scanPart takes result and allies from the league's entry, and outside a league from what the map and the lobby said.
func scanPart(rows *sql.Rows, p *Part) error {
	var position int
	var packed, allies sql.RawBytes
	if err := rows.Scan(p.fields(&position, &packed, &p.Hero.Code, &p.Kills, &p.Deaths, &p.Assists, &p.Result, &allies)...); err != nil {
		return err
	}
	if packed == nil {
		if p.Disputed {
			p.Result = ""
		}
		return json.Unmarshal(allies, &p.allies)
	}
	var entry ledger.Entry
	if err := entry.Decode(packed); err != nil || position >= len(entry.Parts) {
		return err
	}
	own, mark := entry.Parts[position], entry.Marks[position]
	if p.Result, p.Leaver = own.Result, own.Ban || own.Penalty; own.Result != "" {
		p.Rated, p.Before, p.Change = true, mark.Before, mark.Change
	}
	for i, other := range entry.Parts {
		if account := entry.Marks[i].Account; i != position && other.Team == own.Team && account != 0 {
			p.allies = append(p.allies, account)
		}
	}
	return nil
}

// Ally is somebody who played on a player's team.
type Ally struct {
	stats.Identity
	Record
	account int64
}

// Form sums up a run of a player's games.
type Form struct {
	Record
	LongestWins   int    `json:"longest_win_streak"`
	LongestLosses int    `json:"longest_loss_streak"`
	Heroes        []Hero `json:"heroes"` // the most played
	Allies        []Ally `json:"allies"` // the most frequent
}

const favourites = 6

// Form sums up what History gave.
func (db *DB) Form(ctx context.Context, history []Part) (Form, error) {
	var f Form
	var wins, losses int
	heroes, allies := map[string]Hero{}, map[int64]Ally{}
	for _, p := range history {
		f.add(p.Result)
		switch p.Result {
		case stats.Winner:
			wins, losses = wins+1, 0
		case stats.Loser:
			wins, losses = 0, losses+1
		}
		f.LongestWins, f.LongestLosses = max(f.LongestWins, wins), max(f.LongestLosses, losses)
		if h := heroes[p.Hero.Code]; p.Hero.Code != "" {
			h.Object, h.Map, h.KDA = p.Hero, cmp.Or(h.Map, p.Map), KDA{h.Kills + p.Kills, h.Deaths + p.Deaths, h.Assists + p.Assists}
			h.add(p.Result)
			heroes[h.Code] = h
		}
		for _, account := range p.allies {
			a := allies[account]
			a.account = account
			a.add(p.Result)
			allies[account] = a
		}
	}
	f.Heroes = first(heroes, func(a, b Hero) int { return cmp.Or(b.Games-a.Games, b.Wins-a.Wins, cmp.Compare(a.Code, b.Code)) })
	f.Allies = first(allies, func(a, b Ally) int { return cmp.Or(b.Games-a.Games, b.Wins-a.Wins, cmp.Compare(a.account, b.account)) })
	for i := range f.Allies {
		a := &f.Allies[i]
		if err := db.sql.QueryRowContext(ctx, `SELECT realm, name FROM accounts WHERE id = ?`, a.account).Scan(&a.Realm, &a.Name); err != nil {
			return Form{}, err
		}
	}
	return f, nil
}

func first[K comparable, V any](all map[K]V, compare func(a, b V) int) []V {
	values := make([]V, 0, len(all))
	for _, v := range all {
		values = append(values, v)
	}
	slices.SortFunc(values, compare)
	return values[:min(len(values), favourites)]
}
