package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/store/ledger"
	"wisp/stats/store/query"
)

const always = math.MinInt64 // as the start of an era

// book is a league as it is stored.
type book struct {
	query.League
	ledger.Calendar
	seasons []query.Season
	rules   string // the present ones, as stored
}

func loadBook(ctx context.Context, q *query.Queries, name string) (*book, error) {
	row, err := q.League(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("league %q: %w", name, notFound(err))
	}
	b := &book{League: row}
	history, err := q.LeagueRules(ctx, b.ID)
	if err != nil {
		return nil, err
	}
	if b.seasons, err = q.Seasons(ctx, b.ID); err != nil {
		return nil, err
	}
	era := func(since int64, rules string) ledger.Era {
		e := ledger.Era{Since: since}
		err = cmp.Or(err, json.Unmarshal([]byte(rules), &e.Rules))
		return e
	}
	b.Seasons = each(b.seasons, func(s query.Season) ledger.Era { return era(s.Since, s.Rules) })
	for _, r := range history {
		b.Rules, b.rules = append(b.Rules, era(r.Since, r.Rules)), r.Rules
	}
	return b, err
}

func (t *tx) book(name string) (b *book, err error) {
	if b = t.leagues[stats.Fold(name)]; b == nil {
		b, err = loadBook(t.ctx, t.Queries, name)
		t.leagues[stats.Fold(name)] = b
	}
	return b, err
}

// SetLeagues makes the configured leagues known, with their defaults filled in.
// Call it at the start and on a reload. Changed rules hold for the lobbies that
// open from now on. A league that is left out keeps its standings.
func (s *Store) SetLeagues(ctx context.Context, leagues []league.Rules) error {
	return s.write(ctx, func(t *tx) error {
		for _, rules := range leagues {
			if err := t.setLeague(rules); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t *tx) setLeague(rules league.Rules) error {
	text, err := json.Marshal(rules)
	if err := cmp.Or(rules.Validate(), err); err != nil {
		return err
	}
	if _, err := t.AddLeague(t.ctx, rules.Name); err != nil {
		return err
	}
	b, err := loadBook(t.ctx, t.Queries, rules.Name)
	if err != nil || b.rules == string(text) {
		return err
	}
	if b.rules = string(text); b.Stale {
		if err := t.spoil(b); err != nil {
			return err
		}
	}
	if _, err := t.EntryFromEnd(t.ctx, query.EntryFromEndParams{LeagueID: b.ID}); errors.Is(err, sql.ErrNoRows) {
		return t.backdateRules(b) // nothing has been played by the old ones
	} else if err != nil {
		return err
	}
	return t.PutRules(t.ctx, query.PutRulesParams{LeagueID: b.ID, Since: t.now.UnixMilli(), Rules: b.rules})
}

// backdateRules lets the present rules hold for the whole of the present season.
func (t *tx) backdateRules(b *book) error {
	season := query.Season{LeagueID: b.ID, Number: 1, Since: always}
	if len(b.seasons) > 0 {
		season = b.seasons[len(b.seasons)-1]
	}
	season.Rules = b.rules
	if err := t.PutSeason(t.ctx, query.PutSeasonParams(season)); err != nil {
		return err
	}
	if err := t.DropRulesSince(t.ctx, query.DropRulesSinceParams{LeagueID: b.ID, Since: season.Since}); err != nil {
		return err
	}
	return t.PutRules(t.ctx, query.PutRulesParams{LeagueID: b.ID, Since: season.Since, Rules: b.rules})
}

// Leagues names every league that was ever set, the oldest first.
func (s *Store) Leagues(ctx context.Context) ([]string, error) {
	rows, err := s.read.Leagues(ctx)
	return each(rows, func(l query.League) string { return l.Name }), err
}

// Season is one stretch of a league. It holds the games that ended in it.
type Season struct {
	Number int       `json:"number"` // from 1
	Name   string    `json:"name"`
	From   time.Time `json:"from,omitzero"`  // zero for the first
	Until  time.Time `json:"until,omitzero"` // zero for the present one
}

func (b *book) season(number int) Season {
	s := Season{Number: number, Name: b.seasons[number-1].Name}
	if number > 1 {
		s.From = instant(b.seasons[number-1].Since)
	}
	if number < len(b.seasons) {
		s.Until = instant(b.seasons[number].Since)
	}
	return s
}

// Seasons lists a league's seasons, the present one last.
func (s *Store) Seasons(ctx context.Context, leagueName string) ([]Season, error) {
	b, err := loadBook(ctx, s.read, leagueName)
	if err != nil {
		return nil, err
	}
	return each(b.seasons, func(s query.Season) Season { return b.season(s.Number) }), nil
}

// NewSeason archives the standings and begins a season, into which ratings are carried as the rules say. Its name may be empty.
func (s *Store) NewSeason(ctx context.Context, by stats.Identity, leagueName, name string) (Correction, error) {
	return s.correct(ctx, func(t *tx) (Correction, error) { return t.newSeason(by, leagueName, name) })
}

func (t *tx) newSeason(by stats.Identity, leagueName, name string) (c Correction, err error) {
	b, err := t.book(leagueName)
	if err != nil {
		return c, err
	}
	next := query.PutSeasonParams{LeagueID: b.ID, Number: len(b.seasons) + 1, Name: name, Rules: b.rules}
	next.Since = max(t.now.UnixMilli(), b.seasons[len(b.seasons)-1].Since)
	c.AuditID, err = t.log(by, query.AddAuditParams{Deed: string(ActionNewSeason), Subject: b.Name, Detail: name, Target: b.ID})
	if err != nil {
		return c, err
	}
	next.BeganIn = c.AuditID
	// A host whose clock is ahead may have ended a game in the new season already.
	ahead, err := b.entriesFrom(t.ctx, t.Queries, ledger.Entry{Ended: next.Since}, 1)
	if err == nil && (b.Stale || len(ahead) > 0) {
		err = t.spoil(b)
	}
	if err != nil {
		return c, err
	}
	return c, t.PutSeason(t.ctx, next)
}

// undoSeason joins the present season to the one before it.
func (t *tx) undoSeason(entry query.Audit) error {
	b, err := t.book(entry.Subject)
	if err != nil {
		return err
	}
	last := b.seasons[len(b.seasons)-1]
	if last.BeganIn != entry.ID {
		return refuse("another season has begun since; undo %d first", last.BeganIn)
	}
	if err := t.DropSeason(t.ctx, query.DropSeasonParams{LeagueID: b.ID, Number: last.Number}); err != nil {
		return err
	}
	if err := t.MoveStartingPoints(t.ctx, query.MoveStartingPointsParams{LeagueID: b.ID, Season: last.Number}); err != nil {
		return err
	}
	return t.spoil(b)
}

// Rerate folds all of a league's games afresh, those of the present season by the
// present rating rules. Who won and who left is not judged again. It cannot be undone.
func (s *Store) Rerate(ctx context.Context, by stats.Identity, leagueName string) (Correction, error) {
	return s.correct(ctx, func(t *tx) (c Correction, err error) {
		b, err := t.book(leagueName)
		if err != nil {
			return c, err
		}
		c.AuditID, err = t.log(by, query.AddAuditParams{Deed: string(ActionRerate), Subject: b.Name, Target: b.ID})
		if err != nil {
			return c, err
		}
		if err := t.backdateRules(b); err != nil {
			return c, err
		}
		return c, t.spoil(b)
	})
}
