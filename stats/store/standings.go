package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"

	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/store/ledger"
	"wisp/stats/store/query"
)

// Tally is a player's record in one season: Rating, Highest, Games, Wins, Losses, Draws, Leaves and Streak.
type Tally = ledger.Tally

// Standing is a player's place in a season.
type Standing struct {
	Rank int `json:"rank"` // equal ratings share one; 0 without a game in the season
	stats.Identity
	Tally
}

// ForLobby gives what a lobby knows of the player.
func (s Standing) ForLobby() league.Standing {
	return league.Standing{Rating: s.Rating, Wins: s.Wins, Losses: s.Losses}
}

// Standing gives a player's place in the present season. For one who has not played
// in it, that is the rating with which they would start. An unknown league is ErrNotFound.
func (s *Store) Standing(ctx context.Context, leagueName string, who stats.Identity) (Standing, error) {
	standing := Standing{Identity: who}
	err := inTransaction(ctx, s.reader, func(q *query.Queries) error {
		ctx := context.WithoutCancel(ctx) // see tx
		b, err := loadBook(ctx, q, leagueName)
		if err != nil {
			return err
		}
		account, err := q.Account(ctx, query.AccountParams(who))
		if err == nil {
			standing.Identity = stats.Identity{Realm: account.Realm, Name: account.Name}
		} else if !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		rows, err := b.rowsBetween(ctx, q, account.ID, account.ID)
		if standing.Tally = b.Tally(rows[account.ID], len(b.seasons)); err != nil || standing.Games == 0 {
			return err
		}
		above, err := q.HoldersAbove(ctx, query.HoldersAboveParams{LeagueID: b.ID, Season: len(b.seasons), Rating: standing.Rating})
		standing.Rank = int(above) + 1
		return err
	})
	return standing, err
}

// GamesPlayed counts a player's games in all seasons of a league. An unknown league is ErrNotFound.
func (s *Store) GamesPlayed(ctx context.Context, leagueName string, who stats.Identity) (int, error) {
	row, err := s.read.League(ctx, leagueName)
	if err != nil {
		return 0, notFound(err)
	}
	account, err := s.read.Account(ctx, query.AccountParams(who))
	if errors.Is(err, sql.ErrNoRows) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	return gamesPlayed(ctx, s.read, row.ID, account.ID)
}

func gamesPlayed(ctx context.Context, q *query.Queries, leagueID, account int64) (games int, err error) {
	seasons, err := q.StandingsOf(ctx, query.StandingsOfParams{LeagueID: leagueID, Low: account, High: account})
	for _, season := range seasons {
		games += season.Games
	}
	return games, err
}

// LadderQuery picks the top of a ladder. The top ten are LadderQuery{League: name, Size: 10}.
type LadderQuery struct {
	League string
	Season int // 0 is the present one
	Size   int // 0 means DefaultPageSize
}

// Ladder is the top of a season's standings, the best first.
type Ladder struct {
	League    string     `json:"league"`
	Season    Season     `json:"season"`
	Players   int        `json:"players"` // with a game in the season
	Standings []Standing `json:"standings"`
	// Stale means that the league is being re-rated, so the standings are a mix of old and new.
	Stale bool `json:"stale,omitzero"`
}

// Ladder gives standings, or ErrNotFound if there is no such league or season.
func (s *Store) Ladder(ctx context.Context, pick LadderQuery) (ladder Ladder, err error) {
	err = inTransaction(ctx, s.reader, func(q *query.Queries) error {
		ctx := context.WithoutCancel(ctx) // see tx
		b, err := loadBook(ctx, q, pick.League)
		if err != nil {
			return err
		}
		if pick.Season == 0 {
			pick.Season = len(b.seasons)
		} else if pick.Season < 0 || pick.Season > len(b.seasons) {
			return fmt.Errorf("season %d of league %q: %w", pick.Season, b.Name, ErrNotFound)
		}
		players, err := q.HoldersAbove(ctx, query.HoldersAboveParams{LeagueID: b.ID, Season: pick.Season, Rating: math.MinInt})
		if err != nil {
			return err
		}
		ladder = Ladder{League: b.Name, Season: b.season(pick.Season), Players: int(players), Stale: b.Stale}
		ladder.Standings, err = b.ranked(ctx, q, pick)
		return err
	})
	return ladder, err
}

func (b *book) ranked(ctx context.Context, q *query.Queries, pick LadderQuery) ([]Standing, error) {
	rows, err := q.LadderTop(ctx, query.LadderTopParams{LeagueID: b.ID, Season: pick.Season, Limit: Page{Size: pick.Size}.size()})
	standings, rank := make([]Standing, len(rows)), 1
	for i, row := range rows {
		if i > 0 && row.Standing.Rating != rows[i-1].Standing.Rating {
			rank = i + 1
		}
		standings[i] = Standing{rank, stats.Identity{Realm: row.Realm, Name: row.Name}, rowOf(row.Standing).Tally}
	}
	return standings, err
}

func rowOf(s query.Standing) ledger.Row {
	return ledger.Row{Season: s.Season, Imported: s.Imported, Tally: Tally{
		Rating: s.Rating, Highest: s.Highest, Games: s.Games, Wins: s.Wins, Losses: s.Losses, Draws: s.Draws, Leaves: s.Leaves, Streak: s.Streak,
	}}
}

// rowsByAccount holds players' rows in order of season.
type rowsByAccount = map[int64][]ledger.Row

func (b *book) rowsBetween(ctx context.Context, q *query.Queries, low, high int64) (rowsByAccount, error) {
	stored, err := q.StandingsOf(ctx, query.StandingsOfParams{LeagueID: b.ID, Low: low, High: high})
	rows := rowsByAccount{}
	for _, s := range stored {
		rows[s.AccountID] = append(rows[s.AccountID], rowOf(s))
	}
	return rows, err
}

// rowsOf has a key for everybody who is credited in the entries, even if they have no rows.
func (t *tx) rowsOf(b *book, entries []ledger.Entry) (rowsByAccount, error) {
	rows := playersOf(entries)
	for account := range rows {
		t.pace.Step()
		own, err := b.rowsBetween(t.ctx, t.Queries, account, account)
		if err != nil {
			return nil, err
		}
		rows[account] = own[account]
	}
	return rows, nil
}

func playersOf(entries []ledger.Entry) rowsByAccount {
	players := rowsByAccount{}
	for _, e := range entries {
		for _, m := range e.Marks {
			players[m.Account] = nil
		}
	}
	delete(players, 0)
	return players
}

// putRows gives each account in stored the rows that it has in wanted, and keeps the counts of ratings in step.
func (t *tx) putRows(b *book, stored, wanted rowsByAccount) (err error) {
	type place struct{ season, rating int }
	holders := map[place]int{}
	for account, old := range stored {
		t.pace.Step()
		for _, r := range old {
			holders[place{r.Season, r.Rating}] -= min(max(r.Games, 0), 1)
			if err == nil && !slices.ContainsFunc(wanted[account], func(w ledger.Row) bool { return w.Season == r.Season }) {
				err = t.DropStanding(t.ctx, query.DropStandingParams{LeagueID: b.ID, AccountID: account, Season: r.Season})
			}
		}
		for _, r := range wanted[account] {
			holders[place{r.Season, r.Rating}] += min(max(r.Games, 0), 1)
			if err == nil && !slices.Contains(old, r) {
				err = t.PutStanding(t.ctx, query.PutStandingParams{
					LeagueID: b.ID, AccountID: account, Season: r.Season, Imported: r.Imported, Rating: r.Rating, Highest: r.Highest,
					Games: r.Games, Wins: r.Wins, Losses: r.Losses, Draws: r.Draws, Leaves: r.Leaves, Streak: r.Streak,
				})
			}
		}
	}
	for p, n := range holders {
		if err == nil && n != 0 {
			err = t.AddHolders(t.ctx, query.AddHoldersParams{LeagueID: b.ID, Season: p.season, Rating: p.rating, Holders: n})
		}
	}
	return err
}
