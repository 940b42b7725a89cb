// Package store keeps games in SQLite. One connection writes; any number of
// readers, in this process or another, never wait for it.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	_ "github.com/mattn/go-sqlite3" // the driver
	"github.com/pressly/goose/v3"

	"wisp/stats/store/query"
)

var (
	// ErrNotFound means that there is no such game, player, ban or other record.
	ErrNotFound = errors.New("not found")
	// ErrExists means that what was to be added is there already.
	ErrExists = errors.New("it exists already")
)

// Refusal is an error in what was asked, in words for the person who asked. Nothing has changed.
type Refusal string

func (r Refusal) Error() string { return string(r) }

//go:embed migrations/*.sql
var migrations embed.FS

const (
	commonOptions = "_busy_timeout=10000&_stmt_cache_size=64"
	// In WAL mode only FULL syncs each commit. Immediate transactions wait for
	// another process's write, where deferred ones would fail.
	writerOptions = commonOptions + "&_synchronous=FULL&_foreign_keys=on&_txlock=immediate"
	readerOptions = commonOptions + "&mode=ro"
	readers       = 4
)

// Store is an open database. It is safe for concurrent use.
type Store struct {
	writer, reader *sql.DB
	read           *query.Queries
}

// Open opens the database at path, and creates it or brings its schema up to date if need be.
func Open(ctx context.Context, path string) (*Store, error) {
	s, err := open(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("database %s: %w", path, err)
	}
	return s, nil
}

func open(ctx context.Context, path string) (*Store, error) {
	if err := create(path); err != nil {
		return nil, err
	}
	uri := "file:" + (&url.URL{Path: filepath.ToSlash(filepath.Clean(path))}).EscapedPath() + "?"
	writer, err := sql.Open("sqlite3", uri+writerOptions)
	if err != nil {
		return nil, err
	}
	writer.SetMaxOpenConns(1)
	if err := migrate(ctx, writer); err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	reader, err := sql.Open("sqlite3", uri+readerOptions)
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	reader.SetMaxOpenConns(readers)
	reader.SetMaxIdleConns(readers)
	return &Store{writer: writer, reader: reader, read: query.New(reader)}, nil
}

// create makes the file private, since it holds addresses; SQLite gives its
// side files the same mode. An existing file is not opened, because closing it
// would drop the locks that SQLite holds on it in this process.
func create(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

func migrate(ctx context.Context, db *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	if err != nil {
		return err
	}
	var foreign bool
	const isForeign = `SELECT count(*) > 0 AND NOT max(name = 'goose_db_version') FROM sqlite_schema`
	if err := db.QueryRowContext(ctx, isForeign).Scan(&foreign); err != nil {
		return err
	}
	if foreign {
		return errors.New("it belongs to another program; give wisp a file of its own")
	}
	// Only now, since the mode is written into the file.
	if _, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	current, latest, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > latest {
		return fmt.Errorf("a newer wisp has changed it (schema %d, this one knows %d); upgrade wisp", current, latest)
	}
	_, err = provider.Up(ctx)
	return err
}

// Close closes the database. The writer goes last, which folds the log into the main file.
func (s *Store) Close() error { return errors.Join(s.reader.Close(), s.writer.Close()) }

// inTransaction commits what work does on db, unless it fails.
func inTransaction(ctx context.Context, db *sql.DB, work func(*query.Queries) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := work(query.New(tx)); err != nil {
		_ = tx.Rollback() // the first error says more
		return err
	}
	return tx.Commit()
}

// tx is one write transaction.
type tx struct {
	*query.Queries
	// ctx is never cancelled, so the driver needs no goroutine for each
	// statement. Cancelling the caller's still ends the transaction.
	ctx context.Context
	now time.Time
}

func (s *Store) write(ctx context.Context, work func(*tx) error) error {
	return inTransaction(ctx, s.writer, func(q *query.Queries) error {
		return work(&tx{Queries: q, ctx: context.WithoutCancel(ctx), now: instant(time.Now().UnixMilli())})
	})
}

func each[Row, T any](rows []Row, convert func(Row) T) []T {
	list := make([]T, len(rows))
	for i, row := range rows {
		list[i] = convert(row)
	}
	return list
}

func notFound(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return ErrNotFound
	}
	return err
}

func millis(ms int64) time.Duration { return time.Duration(ms) * time.Millisecond }

func instant(ms int64) time.Time { return time.UnixMilli(ms).UTC() }
