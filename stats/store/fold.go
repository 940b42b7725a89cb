package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"wisp/stats/polite"
	"wisp/stats/store/ledger"
	"wisp/stats/store/query"
)

// Ratings follow a change in one of two ways. If at most reach games have ended
// since, the change's own transaction takes those back and books them again. If
// more have, it marks the league stale, and a full fold follows in many short
// transactions. That fold keeps clear of the last reach games until its final
// transaction, so games can be stored meanwhile. It reads no stored rating that it
// has not written itself, so after a crash it simply starts again.
const defaultReach = 1000

// errSpoilt means that a full fold was overtaken by a change behind it.
var errSpoilt = errors.New("the league changed while it was re-rated")

func (t *tx) spoil(b *book) error {
	b.Stale = true
	return t.SetStale(t.ctx, query.SetStaleParams{Stale: true, ID: b.ID})
}

// entriesFrom gives the entries from the place of first on.
func (b *book) entriesFrom(ctx context.Context, q *query.Queries, first ledger.Entry, size int) ([]ledger.Entry, error) {
	rows, err := q.EntriesFrom(ctx, query.EntriesFromParams{LeagueID: b.ID, EndedAt: first.Ended, GameKey: first.Key, Size: int64(size)})
	if err != nil {
		return nil, err
	}
	return decode(rows)
}

func decode[Row query.EntriesFromRow | query.EntriesBetweenRow](rows []Row) ([]ledger.Entry, error) {
	entries := make([]ledger.Entry, len(rows))
	for i := range rows {
		row := query.EntriesFromRow(rows[i])
		entries[i] = ledger.Entry{Key: row.GameKey, Started: row.StartedAt, Ended: row.EndedAt, Lobby: row.LobbyMs, Mode: row.Mode}
		if err := entries[i].Decode(row.Parts); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// replay books a run of entries in l, and gives those whose marks have changed.
func (b *book) replay(ctx context.Context, q *query.Queries, l *ledger.Ledger, next []ledger.Entry) ([]ledger.Entry, error) {
	if len(next) == 0 {
		return nil, nil
	}
	earliest := slices.MinFunc(next, func(a, b ledger.Entry) int { return cmp.Compare(a.Started, b.Started) })
	rows, err := q.EntriesBetween(ctx, query.EntriesBetweenParams{LeagueID: b.ID, After: earliest.Started, EndedAt: next[0].Ended, GameKey: next[0].Key})
	if err != nil {
		return nil, err
	}
	past, err := decode(rows)
	if err != nil {
		return nil, err
	}
	return l.Replay(past, next), nil
}

func (t *tx) putEntries(b *book, entries ...ledger.Entry) error {
	for _, e := range entries {
		t.pace.Step()
		err := t.PutEntry(t.ctx, query.PutEntryParams{
			LeagueID: b.ID, EndedAt: e.Ended, GameKey: e.Key, StartedAt: e.Started, LobbyMs: e.Lobby, Mode: e.Mode, Parts: e.Encode(),
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// enter adds or replaces an entry, and lets the later ratings follow.
func (t *tx) enter(b *book, e ledger.Entry) error {
	old, err := b.entriesFrom(t.ctx, t.Queries, e, t.reach+1)
	if err != nil {
		return err
	} else if len(old) > t.reach {
		if err := t.putEntries(b, e); err != nil {
			return err
		}
		return t.spoil(b)
	}
	next := append([]ledger.Entry{e}, old...)
	if len(old) > 0 && old[0].Key == e.Key {
		next = slices.Delete(next, 1, 2)
	}
	stored, err := t.rowsOf(b, next)
	if err != nil {
		return err
	}
	l := &ledger.Ledger{Calendar: &b.Calendar, Rows: rowsByAccount{}}
	for account, rows := range stored {
		l.Rows[account] = slices.Clone(rows)
	}
	l.Rewind(old)
	changed, err := b.replay(t.ctx, t.Queries, l, next)
	if err != nil {
		return err
	}
	if len(changed) == 0 || changed[0].Key != e.Key {
		changed = append(changed, e)
	}
	t.changedLater = len(changed) > 1
	if err := t.putEntries(b, changed...); err != nil {
		return err
	}
	return t.putRows(b, stored, l.Rows)
}

// Settle brings every stale league's ratings up to date. Games may be stored meanwhile, by any process.
func (s *Store) Settle(ctx context.Context) error {
	for {
		if err := s.trySettle(ctx); !errors.Is(err, errSpoilt) {
			return err
		}
	}
}

func (s *Store) trySettle(ctx context.Context) error {
	leagues, err := s.read.Leagues(ctx)
	if err != nil {
		return err
	}
	for _, l := range leagues {
		if !l.Stale {
			continue
		}
		if err := s.refold(ctx, l.Name); err != nil {
			return fmt.Errorf("re-rating league %q: %w", l.Name, err)
		}
	}
	return nil
}

// fold is a full fold under way.
type fold struct {
	*Store
	book   *book
	ledger *ledger.Ledger
	next   ledger.Entry // the place from which nothing is booked yet
}

func (s *Store) refold(ctx context.Context, name string) error {
	if err := s.folding.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.folding.Release(1)
	// The epoch is read first, so whatever changes after it is noticed.
	b, err := loadBook(ctx, s.read, name)
	if err != nil || !b.Stale {
		return err
	}
	f := &fold{Store: s, book: b, ledger: &ledger.Ledger{Calendar: &b.Calendar, Rows: rowsByAccount{}, Pace: &polite.Pace{}}, next: ledger.Entry{Ended: always}}
	for _, step := range []func(context.Context) error{f.start, f.bookOlder, f.putResting, f.finish} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// commit writes, unless the fold is spoilt.
func (f *fold) commit(ctx context.Context, work func(*tx) error) error {
	return f.write(ctx, func(t *tx) error {
		if now, err := t.League(t.ctx, f.book.Name); err != nil || now.Epoch != f.book.Epoch {
			return cmp.Or(err, errSpoilt)
		}
		t.pace = f.ledger.Pace
		return work(t)
	})
}

func (f *fold) start(ctx context.Context) error {
	points, err := f.read.StartingPoints(ctx, f.book.ID)
	for _, p := range points {
		f.ledger.Pace.Step()
		row := ledger.Row{Season: p.Season, Imported: true}
		err = cmp.Or(err, json.Unmarshal([]byte(p.Tally), &row.Tally))
		f.ledger.Rows[p.AccountID] = []ledger.Row{row}
	}
	return err
}

// bookOlder books the games that are out of a quick change's reach.
func (f *fold) bookOlder(ctx context.Context) error {
	horizon, err := f.read.EntryFromEnd(ctx, query.EntryFromEndParams{LeagueID: f.book.ID, Offset: int64(f.reach)})
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	quiet := context.WithoutCancel(ctx) // see tx
	for {
		entries, err := f.book.entriesFrom(quiet, f.read, f.next, f.reach)
		entries = slices.DeleteFunc(entries, func(e ledger.Entry) bool { return e.Ended >= horizon })
		if err != nil || len(entries) == 0 {
			return err
		}
		changed, err := f.book.replay(quiet, f.read, f.ledger, entries)
		if err != nil {
			return err
		}
		if err := f.commit(ctx, func(t *tx) error { return t.putEntries(f.book, changed...) }); err != nil {
			return err
		}
		last := entries[len(entries)-1]
		f.next = ledger.Entry{Ended: last.Ended, Key: last.Key + "\x00"}
	}
}

// putResting writes the standings of those who have none of the remaining games.
func (f *fold) putResting(ctx context.Context) error {
	last, err := f.read.LastAccount(ctx)
	for low, size := int64(1), 2*int64(f.reach); err == nil && low <= last; low += size {
		err = f.commit(ctx, func(t *tx) error {
			remaining, err := f.book.entriesFrom(t.ctx, t.Queries, f.next, all)
			if err != nil {
				return err
			}
			rows, err := f.book.rowsBetween(t.ctx, t.Queries, low, low+size-1)
			if err != nil {
				return err
			}
			stored, active := rowsByAccount{}, playersOf(remaining)
			for account := low; account < low+size; account++ {
				if _, plays := active[account]; !plays {
					stored[account] = rows[account]
				}
			}
			return t.putRows(f.book, stored, f.ledger.Rows)
		})
	}
	return err
}

func (f *fold) finish(ctx context.Context) error {
	return f.commit(ctx, func(t *tx) error {
		remaining, err := f.book.entriesFrom(t.ctx, t.Queries, f.next, all)
		if err != nil {
			return err
		}
		changed, err := f.book.replay(t.ctx, t.Queries, f.ledger, remaining)
		if err != nil {
			return err
		}
		stored, err := t.rowsOf(f.book, remaining)
		if err != nil {
			return err
		}
		if err := t.putEntries(f.book, changed...); err != nil {
			return err
		}
		if err := t.putRows(f.book, stored, f.ledger.Rows); err != nil {
			return err
		}
		return t.SetStale(t.ctx, query.SetStaleParams{ID: f.book.ID})
	})
}
