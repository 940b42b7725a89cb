package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"wisp/stats"
	"wisp/stats/store/query"
)

// Batch is a part of another bot's history. A few thousand games make a good one.
type Batch struct {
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

// Added counts what was new in a Batch.
type Added struct {
	Games, Bans, Admins int
}

// SaveBatch stores a batch whole or not at all. Ratings do not follow until Settle, so call that after the last.
func (s *Store) SaveBatch(ctx context.Context, batch Batch) (added Added, err error) {
	err = s.write(ctx, func(t *tx) (err error) {
		if added.Games, err = countNew(batch.Games, t.importGame); err != nil {
			return err
		}
		if added.Bans, err = countNew(batch.Bans, t.importBan); err != nil {
			return err
		}
		if added.Admins, err = countNew(batch.Admins, t.addAdmin); err != nil {
			return err
		}
		if _, err = countNew(batch.Starts, t.putStart); err != nil {
			return err
		}
		for _, b := range t.leagues {
			if b != nil && err == nil {
				err = t.spoil(b)
			}
		}
		return err
	})
	if err != nil {
		return Added{}, err
	}
	return added, nil
}

func countNew[T any](records []T, add func(T) error) (n int, err error) {
	for _, record := range records {
		if err := add(record); err == nil {
			n++
		} else if !errors.Is(err, ErrExists) {
			return 0, err
		}
	}
	return n, nil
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
