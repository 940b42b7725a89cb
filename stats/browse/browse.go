// Package browse answers the site's questions of the database, each in a time
// that does not grow with the league's history. It only reads.
package browse

import (
	"context"
	"database/sql"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"wisp/stats/polite"
	"wisp/stats/store"
)

// DB is a store, with the lists and summaries that only the site needs.
type DB struct {
	*store.Store
	sql *sql.DB

	mu     sync.Mutex
	orders *simplelru.LRU[orderKey, order]
	names  []string // of the accounts, in lower case, once a ladder has been searched
}

// New reads through s, and needs no closing.
func New(s *store.Store) *DB {
	orders, _ := simplelru.NewLRU[orderKey, order](ordersKept, nil) // fails only on a size below 1
	return &DB{Store: s, sql: s.Reader(), orders: orders}
}

// querier is the pool, or a transaction where several queries must agree.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// list runs a query and scans each row into a new T. The result is never nil.
func list[T any](ctx context.Context, from querier, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	// These queries are short, and for a context that can end the driver starts a goroutine for each row.
	rows, err := from.QueryContext(context.WithoutCancel(ctx), query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for pace := new(polite.Pace); rows.Next(); pace.Step() {
		all = append(all, *new(T))
		if err := scan(rows, &all[len(all)-1]); err != nil {
			return nil, err
		}
	}
	return all, rows.Err()
}

// instant scans Unix milliseconds.
type instant time.Time

func (t *instant) Scan(value any) error {
	ms, _ := value.(int64)
	*t = instant(time.UnixMilli(ms).UTC())
	return nil
}
