package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"iter"

	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/store/query"
)

const (
	// defaultBulk games fill one transaction. Each transaction rewrites most accounts and most of plays, so there must be few.
	defaultBulk = 100_000
	// bulkCache holds the accounts of a very large league, in KiB. usualCache is SQLite's default.
	bulkCache, usualCache = 48 << 10, 2000
)

// Batch is a part of another bot's history.
type Batch struct {
	// Leagues are added unless their names are known.
	Leagues []league.Rules
	// Games are stored once per Key, and ban nobody. Leave League empty in those
	// that a starting point sums up already, or they count twice.
	Games []*stats.Game
	// Bans are stored once per Key, as running until Until. One with a League is automatic, and gives points.
	Bans   []Ban
	Admins []Admin
	Starts []StartingPoint
}

// StartingPoint is a player's record as it stood elsewhere. It replaces what they would have
// begun the present season with. A second one for the same player and league replaces the first.
type StartingPoint struct {
	League string
	Player stats.Identity
	Tally
}

// Added counts what was new in batches.
type Added struct {
	Games, Bans, Admins int
}

// SaveBatches stores each batch whole or not at all, many to a transaction, and keeps other writers
// waiting. After a failure it still counts what is stored. Ratings do not follow until Settle.
func (s *Store) SaveBatches(ctx context.Context, batches iter.Seq[Batch]) (added Added, err error) {
	next, stop := iter.Pull(batches)
	defer stop()
	s.setCache(bulkCache)
	defer s.setCache(usualCache)
	for batch, more := next(); more; {
		sum := added
		err := s.write(ctx, func(t *tx) error {
			for ; more && sum.Games-added.Games < s.bulk; batch, more = next() {
				if err := t.saveBatch(batch, &sum); err != nil {
					return err
				}
			}
			return t.spoilAll()
		})
		if err != nil {
			return added, err
		}
		added = sum
	}
	return added, nil
}

func (s *Store) setCache(kib int) {
	_, _ = s.writer.Exec(fmt.Sprint("PRAGMA cache_size = ", -kib)) // only speed depends on it
}

func (t *tx) saveBatch(batch Batch, added *Added) error {
	var uncounted int
	for _, save := range []func() error{
		func() error { return countNew(&uncounted, batch.Leagues, t.importLeague) },
		func() error { return countNew(&added.Games, batch.Games, t.importGame) },
		func() error { return countNew(&added.Bans, batch.Bans, t.importBan) },
		func() error { return countNew(&added.Admins, batch.Admins, t.addAdmin) },
		func() error { return countNew(&uncounted, batch.Starts, t.putStart) },
	} {
		if err := save(); err != nil {
			return err
		}
	}
	return nil
}

// spoilAll marks the leagues that the transaction has touched.
func (t *tx) spoilAll() (err error) {
	for _, b := range t.leagues {
		if b != nil && err == nil {
			err = t.spoil(b)
		}
	}
	return err
}

func (t *tx) importLeague(rules league.Rules) error {
	if _, err := t.book(rules.Name); !errors.Is(err, ErrNotFound) {
		return err
	}
	return t.setLeague(rules)
}

func countNew[T any](n *int, records []T, add func(T) error) error {
	for _, record := range records {
		if err := add(record); err == nil {
			*n++
		} else if !errors.Is(err, ErrExists) {
			return err
		}
	}
	return nil
}

func (t *tx) importGame(g *stats.Game) error {
	_, j, err := t.addGame(g)
	if err != nil {
		return fmt.Errorf("storing game %q: %w", g.Name, err)
	} else if j == nil {
		return nil
	}
	return t.putEntries(j.book, j.entry)
}

func (t *tx) importBan(b Ban) error {
	if b.Key == "" {
		return fmt.Errorf("storing the ban on %q: it has no key", b.Target)
	}
	if _, err := t.addBan(b, sql.NullInt64{}); errors.Is(err, sql.ErrNoRows) {
		return ErrExists
	} else if err != nil {
		return fmt.Errorf("storing ban %q: %w", b.Key, err)
	}
	return nil
}

func (t *tx) putStart(p StartingPoint) error {
	b, err := t.book(p.League)
	if err != nil {
		return err
	}
	account, err := t.openAccount(p.Player)
	if err != nil {
		return err
	}
	p.Highest = max(p.Highest, p.Rating)
	tally, _ := json.Marshal(p.Tally) // plain data
	return t.PutStartingPoint(t.ctx, query.PutStartingPointParams{LeagueID: b.ID, AccountID: account, Season: len(b.seasons), Tally: string(tally)})
}
