// Package store keeps games, leagues and bans in SQLite. One connection writes; any number of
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
	"golang.org/x/sync/semaphore"

	"wisp/stats"
	"wisp/stats/phrase"
	"wisp/stats/polite"
	"wisp/stats/store/query"
)

var (
	// ErrNotFound means that there is no such game, player, ban or other record.
	ErrNotFound = errors.New("not found")
	// ErrExists means that what was to be added is there already.
	ErrExists = errors.New("it exists already")
)

// Refusal is an error in what was asked, in words for the person who asked. Nothing has changed.
type Refusal struct{ *phrase.Phrase }

func refuse(format string, args ...any) error { return Refusal{phrase.New(format, args...)} }

// migrations are numbered from 1, without gaps.
//
//go:embed migrations/*.sql
var migrations embed.FS

const (
	migrationDir = "migrations"

	// database/sql never shares a connection, so SQLite need not lock it for each call.
	commonOptions = "_busy_timeout=10000&_mutex=no&_stmt_cache_size=128"
	// In WAL mode only FULL syncs each commit. Immediate transactions wait for
	// another process's write, where deferred ones would fail.
	writerOptions = commonOptions + "&_synchronous=FULL&_foreign_keys=on&_txlock=immediate"
	readerOptions = commonOptions + "&mode=ro"
	readers       = 4
)

// Store is an open database. It is safe for concurrent use.
type Store struct {
	path           string
	writer, reader *sql.DB
	arrivals       arrivals
	read           *query.Queries
	folding        *semaphore.Weighted // held during a full fold
	reach          int                 // see defaultReach
	bulk           int                 // see defaultBulk
}

// Open opens the database at path, and creates it if need be. An older schema is backed up and then brought up to date.
func Open(ctx context.Context, path string) (*Store, error) {
	s, err := open(ctx, path, migrations)
	if err != nil {
		return nil, fmt.Errorf("database %s: %w", path, err)
	}
	return s, nil
}

func open(ctx context.Context, path string, steps fs.FS) (*Store, error) {
	if err := create(path); err != nil {
		return nil, err
	}
	writer, err := sql.Open("sqlite3", uri(path)+writerOptions)
	if err != nil {
		return nil, err
	}
	writer.SetMaxOpenConns(1)
	if err := migrate(ctx, writer, path, steps); err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	reader, err := sql.Open("sqlite3", uri(path)+readerOptions)
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	reader.SetMaxOpenConns(readers)
	reader.SetMaxIdleConns(readers)
	return &Store{
		arrivals: newArrivals(), path: path, writer: writer, reader: reader, read: query.New(reader), folding: semaphore.NewWeighted(1),
		reach: defaultReach, bulk: defaultBulk,
	}, nil
}

func uri(path string) string {
	return "file:" + (&url.URL{Path: filepath.ToSlash(filepath.Clean(path))}).EscapedPath() + "?"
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

func migrate(ctx context.Context, db *sql.DB, path string, steps fs.FS) error {
	info, err := schemaOf(ctx, db, steps)
	if err != nil {
		return err
	}
	if 0 < info.Schema && info.Schema < info.Latest {
		if _, err := Backup(ctx, path, unused(fmt.Sprintf("%s.schema-%d-%s", path, info.Schema, stamp()))); err != nil {
			return fmt.Errorf("it needs an upgrade, and the backup before that failed: %w", err)
		}
	}
	// Only now, since the mode is written into the file.
	if _, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil || info.Schema == info.Latest {
		return err
	}
	files, err := fs.Sub(steps, migrationDir)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

// Reader gives the read-only connections, for the site's own queries.
func (s *Store) Reader() *sql.DB { return s.reader }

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
	ctx   context.Context
	now   time.Time
	reach int
	pace  *polite.Pace // nil unless it is part of a full fold
	// leagues holds those that were asked for, by folded name.
	leagues  map[string]*book
	accounts map[stats.Identity]int64 // by folded identity
	credits  map[int64]*credit
	heroes   map[string]*query.CreditHeroParams
	// firstGame is the id of the first that was added, or 0.
	firstGame int64
	// changedLater tells whether an entry changed the ratings of later ones.
	changedLater bool
}

func (s *Store) write(ctx context.Context, work func(*tx) error) error {
	return inTransaction(ctx, s.writer, func(q *query.Queries) error { return s.writeWith(ctx, q, work) })
}

func (s *Store) writeWith(ctx context.Context, q *query.Queries, work func(*tx) error) error {
	t := &tx{
		Queries: q, ctx: context.WithoutCancel(ctx), now: instant(time.Now().UnixMilli()), reach: s.reach,
		leagues: map[string]*book{}, accounts: map[stats.Identity]int64{}, credits: map[int64]*credit{},
		heroes: map[string]*query.CreditHeroParams{},
	}
	if err := work(t); err != nil {
		return err
	}
	return t.putCredits()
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
