package legacy

import (
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
)

// field is one column of a query and where its value goes.
type field struct {
	sql  string
	into sql.Scanner
}

func (t *table) number(column string, into *int) field {
	return field{t.column(column), (*integer)(into)}
}

func (r *run) text(t *table, column string, into *string) field {
	return field{t.column(column), text{into, r.decoder}}
}

func (r *run) date(t *table, column string, into *int) field {
	return field{fmt.Sprintf(r.source.unixTime, t.column(column)), (*integer)(into)}
}

var errNoNumber = errors.New("a column that should hold a number does not")

// integer scans a whole number. NULL is 0.
type integer int

func (n *integer) Scan(value any) error {
	if whole, ok := value.(int64); ok {
		*n = integer(whole)
		return nil
	}
	var d decimal
	err := d.Scan(value)
	*n = integer(math.Round(d.value))
	return err
}

// decimal scans any number.
type decimal struct {
	value float64
	valid bool // not NULL
}

func (d *decimal) Scan(value any) (err error) {
	*d = decimal{valid: value != nil}
	switch value := value.(type) {
	case nil:
	case int64:
		d.value = float64(value)
	case float64:
		d.value = value
	default:
		d.value, err = strconv.ParseFloat(strings.TrimSpace(asString(value)), 64)
	}
	if err != nil || math.IsInf(d.value, 0) || math.IsNaN(d.value) {
		return errNoNumber
	}
	return nil
}

// text scans a string through the legacy code page, if there is one. NULL is empty.
type text struct {
	into    *string
	decoder *encoding.Decoder
}

func (t text) Scan(value any) (err error) {
	if *t.into = asString(value); t.decoder != nil {
		*t.into, err = t.decoder.String(*t.into)
	}
	return err
}

func asString(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case []byte:
		return string(value)
	}
	return fmt.Sprint(value)
}

// cursor streams a table. Its fields point into a row that each step overwrites.
type cursor struct {
	*run
	table *table
	rows  *sql.Rows // nil if the table is not there
	into  []any
	id    int
}

// query selects fields from t. The rest is SQL that follows the table's name.
func (r *run) query(t *table, rest string, fields ...field) *cursor {
	c := &cursor{run: r, table: t}
	if !t.exists() || r.err != nil {
		return c
	}
	var columns []string
	for _, f := range append([]field{t.number("id", &c.id)}, fields...) {
		columns, c.into = append(columns, f.sql), append(c.into, f.into)
	}
	c.start(fmt.Sprintf("SELECT %s FROM %s %s", strings.Join(columns, ", "), t, rest))
	return c
}

func (c *cursor) start(query string) {
	rows, err := c.source.db.QueryContext(c.queries, query) //nolint:rowserrcheck // in next
	if c.fail(c.table, err); err == nil {
		c.rows, c.open = rows, append(c.open, rows)
	}
}

// next moves to the next row that can be read. A failure ends the whole run.
func (c *cursor) next() bool {
	if c.rows == nil {
		return false
	}
	for c.err == nil && c.rows.Next() {
		err := c.rows.Scan(c.into...)
		if !errors.Is(err, errNoNumber) {
			c.fail(c.table, err)
			return err == nil
		}
		c.skip(errNoNumber.Error())
	}
	c.fail(c.table, c.rows.Err())
	return false
}

// skip reports the present row.
func (c *cursor) skip(why string) {
	c.Skipped(Skip{c.table.name, "id " + strconv.Itoa(c.id), why})
}

// children streams the rows that belong to games, in the games' order. Merging
// such streams needs no index, which several of the old tables lack.
type children struct {
	*cursor
	game  int
	ahead bool // the present row is for a later game
	ended bool
}

func (r *run) children(t *table, gameColumn, join string, fields ...field) *children {
	c := &children{}
	order := fmt.Sprintf("%s ORDER BY %s", join, t.column(gameColumn))
	c.cursor = r.query(t, order, append(fields, t.number(gameColumn, &c.game))...)
	return c
}

// of moves to the next row of a game, past those of games that were not imported.
func (c *children) of(game int) bool {
	for !c.ended {
		if !c.ahead && !c.next() {
			c.ended = true
			break
		}
		if c.ahead = c.game > game; c.game >= game {
			return !c.ahead
		}
		c.skip("its game is missing or was skipped")
	}
	return false
}

// drain reports the rows that are left after the last game.
func drain(streams ...*children) {
	for _, c := range streams {
		c.of(math.MaxInt)
	}
}
