package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Info describes a database file.
type Info struct {
	Schema int64 `json:"schema"` // 0 if the file is empty
	Latest int64 `json:"latest"` // the schema to which Open would bring it
	Games  int   `json:"games"`
	Bans   int   `json:"bans"` // running or not
	Bytes  int64 `json:"bytes"`
}

// Inspect tells quickly whether Open would accept the database at path, and changes
// nothing. A bot may be running on it. A missing file gives fs.ErrNotExist.
func Inspect(ctx context.Context, path string) (Info, error) {
	return look(ctx, path, func(*sql.DB) error { return nil })
}

// Check is Inspect, and also reads the whole file in search of damage. It does not
// compare indexes with their tables, which takes many times as long.
func Check(ctx context.Context, path string) (Info, error) {
	return look(ctx, path, func(db *sql.DB) error {
		var verdict string
		if err := db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil {
			return err
		} else if verdict != "ok" {
			return fmt.Errorf("it is damaged (%s); restore a backup", verdict)
		}
		return nil
	})
}

// look opens a file for reading only, and does work on it if it is wisp's.
func look(ctx context.Context, path string, work func(*sql.DB) error) (info Info, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("database %s: %w", path, err)
		}
	}()
	file, err := os.Stat(path)
	if err != nil {
		return info, errors.Unwrap(err)
	}
	db, err := sql.Open("sqlite3", uri(path)+readerOptions)
	if err != nil {
		return info, err
	}
	defer db.Close()
	if info, err = schemaOf(ctx, db, migrations); err != nil {
		return info, err
	}
	if info.Bytes = file.Size(); info.Schema > 0 {
		const counts = `SELECT (SELECT count(*) FROM games), (SELECT count(*) FROM bans)`
		if err := db.QueryRowContext(ctx, counts).Scan(&info.Games, &info.Bans); err != nil {
			return info, err
		}
	}
	return info, work(db)
}

// schemaOf refuses a database that is not wisp's or is too new. It only reads, which goose's own calls do not.
func schemaOf(ctx context.Context, db *sql.DB, steps fs.FS) (info Info, err error) {
	files, err := fs.ReadDir(steps, migrationDir)
	if err != nil {
		return info, err
	}
	info.Latest = int64(len(files))
	var tables, versioned int
	const count = `SELECT count(*), count(*) FILTER (WHERE name = 'goose_db_version') FROM sqlite_schema`
	if err := db.QueryRowContext(ctx, count).Scan(&tables, &versioned); err != nil || tables == 0 {
		return info, err
	} else if versioned == 0 {
		return info, errors.New("it belongs to another program; give wisp a file of its own")
	}
	if err := db.QueryRowContext(ctx, `SELECT coalesce(max(version_id), 0) FROM goose_db_version`).Scan(&info.Schema); err != nil {
		return info, err
	} else if info.Schema > info.Latest {
		return info, fmt.Errorf("a newer wisp has changed it (schema %d, this one knows %d); upgrade wisp", info.Schema, info.Latest)
	}
	return info, nil
}
