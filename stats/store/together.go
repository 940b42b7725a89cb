package store

import (
	"cmp"
	"context"
	"slices"

	"wisp/stats"
	"wisp/stats/store/query"
)

// maxTogether bounds the results of one transaction, and so the wait of other writers.
const maxTogether = 64

// arrivals are results that wait for the writer. Storing them together saves a sync
// for each, and storing them in order of their ends saves re-rating the later ones.
type arrivals struct {
	waiting chan *arrival
	turn    chan struct{}
}

type arrival struct {
	game    *stats.Game
	booking Booking
	settled chan bool // whether another's turn has stored it
}

func newArrivals() arrivals {
	return arrivals{waiting: make(chan *arrival, maxTogether), turn: make(chan struct{}, 1)}
}

// saveInCompany gives false if a is not stored. Whose fault that was shows when each is then stored alone.
func (s *Store) saveInCompany(ctx context.Context, a *arrival) bool {
	select {
	case s.arrivals.waiting <- a:
	case <-ctx.Done():
		return false
	}
	for len(a.settled) == 0 {
		select {
		case stored := <-a.settled:
			return stored
		case s.arrivals.turn <- struct{}{}:
			s.takeTurn(ctx, a)
		}
	}
	return <-a.settled
}

func (s *Store) takeTurn(ctx context.Context, own *arrival) {
	var batch []*arrival
	stored := false
	defer func() {
		for _, a := range batch {
			a.settled <- stored
		}
		<-s.arrivals.turn
	}()
	if len(own.settled) > 0 {
		return
	}
	for range len(s.arrivals.waiting) {
		batch = append(batch, <-s.arrivals.waiting)
	}
	slices.SortFunc(batch, func(a, b *arrival) int {
		return cmp.Or(cmp.Compare(ended(a.game), ended(b.game)), cmp.Compare(a.game.Key, b.game.Key))
	})
	stored = s.saveAll(ctx, batch...) == nil
}

func (s *Store) saveAll(ctx context.Context, batch ...*arrival) error {
	return inTransaction(ctx, s.writer, func(q *query.Queries) error {
		for _, a := range batch {
			err := s.writeWith(ctx, q, func(t *tx) (err error) {
				a.booking, err = t.saveResult(a.game)
				return err
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}
