// Package legacy reads the databases of GHost++ and pd-manager into the store.
// It goes by column name, streams, and never writes to what it reads.
package legacy

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	_ "github.com/mattn/go-sqlite3" // the driver
)

// Bot names the program whose data is read.
type Bot string

// The bots. Their names begin the keys of imported games and bans.
const (
	Ghost     Bot = "ghost"
	PDManager Bot = "pd-manager"
)

// Source is an old bot's database.
type Source struct {
	db     *sql.DB
	name   string
	local  bool // SQLite
	schema map[string]*table
	// unixTime is the SQL that turns a column with a date into Unix seconds.
	unixTime string
	// unchanged fails if reading on could mix two states of the database.
	unchanged func() error
}

// OpenSQLite opens a ghost.dbs. It takes no lock and makes no side file, so
// a file that is in use or half written is refused.
func OpenSQLite(ctx context.Context, path string) (*Source, error) {
	opened, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("old database: %w; correct db_sqlite3_file, or leave the database out with --no-database", err)
	}
	unchanged := func() error {
		for _, side := range []string{path + "-journal", path + "-wal"} {
			if stat, err := os.Stat(side); err == nil && stat.Size() > 0 {
				return fmt.Errorf("%s holds unfinished changes; stop the old bot, or if it crashed, start and stop it once", side)
			}
		}
		if now, err := os.Stat(path); err != nil || now.Size() != opened.Size() || !now.ModTime().Equal(opened.ModTime()) {
			return fmt.Errorf("%s changed while it was read; stop the old bot and import again", path)
		}
		return nil
	}
	if err := unchanged(); err != nil {
		return nil, err
	}
	uri := "file:" + (&url.URL{Path: filepath.ToSlash(filepath.Clean(path))}).EscapedPath() + "?mode=ro&immutable=1&_mutex=no"
	db, err := sql.Open("sqlite3", uri)
	if err != nil {
		return nil, err
	}
	s := &Source{db: db, name: path, local: true, unixTime: "unixepoch(%s)", unchanged: unchanged}
	err = s.readSchema(ctx, `SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite_%' ORDER BY t.name, c.cid`)
	if err != nil {
		return nil, fmt.Errorf("old database %s: %w", path, errors.Join(err, db.Close()))
	}
	return s, nil
}

// MySQL says how to reach a MySQL or MariaDB database.
type MySQL struct {
	Server                   string // a host, host:port, or the path of a socket
	Port                     string // for a Server without one
	Database, User, Password string
	Charset                  string // that of the old bot's connection, which gives back the bytes it sent
}

// OpenMySQL connects to a database, on which the user needs only SELECT.
func OpenMySQL(ctx context.Context, at MySQL) (*Source, error) {
	c := mysql.NewConfig()
	c.Net, c.Addr, c.DBName, c.User, c.Passwd = "tcp", at.Server, at.Database, at.User, at.Password
	if strings.HasPrefix(at.Server, "/") {
		c.Net = "unix"
	} else if _, _, err := net.SplitHostPort(at.Server); err != nil {
		c.Addr = net.JoinHostPort(at.Server, cmp.Or(at.Port, "3306"))
	}
	c.Timeout, c.Logger = 10*time.Second, &mysql.NopLogger{}
	// A table with few rows waits unread for as long as the others take.
	c.Params = map[string]string{"net_write_timeout": "86400"}
	if err := c.Apply(mysql.Charset(at.Charset, "")); err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(c)
	if err != nil {
		return nil, err
	}
	s := &Source{
		db: sql.OpenDB(connector), name: fmt.Sprintf("%s at %s", at.Database, c.Addr),
		unixTime: "UNIX_TIMESTAMP(%s)", unchanged: func() error { return nil },
	}
	err = s.readSchema(ctx, `SELECT table_name, column_name FROM information_schema.columns
		WHERE table_schema = DATABASE() ORDER BY table_name, ordinal_position`)
	if err != nil {
		return nil, fmt.Errorf("old database %s: %w; check the db_mysql_ keys, or name the server or its socket with --mysql-server",
			s.name, errors.Join(err, s.db.Close()))
	}
	return s, nil
}

func (s *Source) readSchema(ctx context.Context, query string) error {
	rows, err := s.db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	s.schema = map[string]*table{}
	for rows.Next() {
		var name, column string
		if err := rows.Scan(&name, &column); err != nil {
			return err
		}
		key := strings.ToLower(name)
		if s.schema[key] == nil {
			s.schema[key] = &table{name: name, read: map[string]bool{}}
		}
		s.schema[key].read[strings.ToLower(column)] = false
	}
	return rows.Err()
}

// String names the database, without its password.
func (s *Source) String() string { return s.name }

// Close closes the database.
func (s *Source) Close() error { return s.db.Close() }

// table is a table of the source. One that is not there has no columns.
type table struct {
	name string
	read map[string]bool // by column: whether a query has asked for it
}

func (s *Source) table(name string) *table { return cmp.Or(s.schema[name], &table{name: name}) }

func (t *table) exists() bool { return len(t.read) > 0 }

func (t *table) has(column string) bool {
	_, ok := t.read[column]
	return ok
}

// column gives the SQL for a column, which is NULL if this fork or version lacks it.
func (t *table) column(name string) string {
	if !t.has(name) {
		return "NULL"
	}
	t.read[name] = true
	return t.String() + "." + quote(name)
}

// String gives the table's name for SQL.
func (t *table) String() string { return quote(t.name) }

func quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
