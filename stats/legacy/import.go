package legacy

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding"

	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/rating"
	"wisp/stats/store"
)

// batchSize is the records that are read while as many are stored.
const batchSize = 500

// Skip is a key, row, column, table or file that was left out.
type Skip struct {
	Where string `json:"where"` // a file or table
	What  string `json:"what"`
	Why   string `json:"why"`
}

// Options says how to read an old database.
type Options struct {
	Bot Bot
	// Realms gives wisp's name for each address or id of a realm, in any letter case.
	Realms map[string]string
	// Leagues renames sets of ratings: GHost++'s categories, or pd-manager's Ladder.
	Leagues map[string]string
	// Encoding is the code page of all text. With nil, the bytes are kept.
	Encoding encoding.Encoding
	// OnlyVerified credits a GHost++ game only to names that passed its spoof check.
	OnlyVerified bool
	// BanAddresses makes GHost++'s bans hold for the address as well as the name.
	BanAddresses bool

	Skipped  func(Skip)
	Progress func(done, total int) // in rows of the games table
}

// Counts says how many records of each kind were read, and how many of them were new to the store.
type Counts struct {
	Games   int `json:"games"`
	Bans    int `json:"bans"`
	Admins  int `json:"admins"`
	Ratings int `json:"ratings"`

	NewGames  int `json:"new_games"`
	NewBans   int `json:"new_bans"`
	NewAdmins int `json:"new_admins"`

	Leagues []string `json:"leagues"` // that got ratings
}

// layout is what differs between the bots' databases.
type layout struct {
	games string
	// needs lists the columns without which a table, if it is there, would be misread.
	needs        map[string]string
	realmColumns map[string][]string
	read         func(*run)
}

var layouts = map[Bot]layout{Ghost: ghostLayout, PDManager: pdLayout}

// Importer reads one database, once.
type Importer struct{ run *run }

// run is the state of the reading side.
type run struct {
	Options
	source  *Source
	decoder *encoding.Decoder
	realms  map[string]string

	queries context.Context
	cancel  context.CancelFunc
	open    []*sql.Rows
	err     error // the first failure, after which every cursor is at its end

	batch       store.Batch
	send        func(store.Batch) error
	counts      Counts
	done, total int
}

// Prepare checks a database's tables and realms, so that what can be
// foreseen fails before anything is written. Close the Importer before the Source.
func Prepare(ctx context.Context, source *Source, opts Options) (*Importer, error) {
	r := &run{Options: opts, source: source, counts: Counts{Leagues: []string{}}}
	if r.queries, r.cancel = context.WithCancel(ctx); source.local {
		r.queries = context.WithoutCancel(ctx) // or the driver starts a goroutine for each row
	}
	if opts.Encoding != nil {
		r.decoder = opts.Encoding.NewDecoder()
	}
	im, l := &Importer{r}, layouts[opts.Bot]
	err := r.checkTables(l)
	if err == nil {
		err = r.findRealms(l.realmColumns)
	}
	if err != nil {
		im.Close()
		return nil, err
	}
	r.total = r.count(source.table(l.games))
	return im, nil
}

// Close ends the queries that are open.
func (im *Importer) Close() {
	im.run.cancel() // first, or MySQL sends the rest of each table
	for _, rows := range im.run.open {
		_ = rows.Close() // nothing was written
	}
}

// Run stores what is not in db yet, so that it can be interrupted and repeated. With a nil db it only reads and counts.
func (im *Importer) Run(ctx context.Context, db *store.Store) (Counts, error) {
	r := im.run
	var err error
	if db == nil {
		r.readAll(func(store.Batch) error { return ctx.Err() })
	} else {
		err = r.readInto(ctx, db)
	}
	if err == nil && r.err == nil {
		r.reportUnread()
	}
	return r.counts, cmp.Or(err, r.err)
}

func (r *run) readAll(send func(store.Batch) error) {
	r.send = send
	layouts[r.Bot].read(r)
	r.flush()
}

func (r *run) readInto(ctx context.Context, db *store.Store) error {
	lasting := context.WithoutCancel(ctx) // an interruption ends the reading, and what has been read is still stored
	batches := make(chan store.Batch)
	var added store.Added
	saving, ctx := errgroup.WithContext(ctx)
	saving.Go(func() (err error) {
		added, err = db.SaveBatches(lasting, func(yield func(store.Batch) bool) {
			for batch := range batches {
				if !yield(batch) {
					return
				}
			}
		})
		return err
	})
	r.readAll(func(batch store.Batch) error {
		select {
		case batches <- batch:
		case <-ctx.Done():
		}
		return ctx.Err()
	})
	close(batches)
	err := saving.Wait()
	r.counts.NewGames, r.counts.NewBans, r.counts.NewAdmins = added.Games, added.Bans, added.Admins
	return cmp.Or(err, db.Settle(lasting)) // even after a failure, since a stale league would wait for the next import
}

func (r *run) fail(t *table, err error) {
	if err != nil && r.err == nil {
		r.err = fmt.Errorf("old database %s, table %s: %w", r.source, t.name, err)
	}
}

func (r *run) checkTables(l layout) error {
	if !r.source.table(l.games).exists() {
		return fmt.Errorf("old database %s has no table %s, so it is not that of %s; check which database the old config names", r.source, l.games, r.Bot)
	}
	for _, name := range slices.Sorted(maps.Keys(l.needs)) {
		for column := range strings.FieldsSeq(l.needs[name]) {
			if t := r.source.table(name); t.exists() && !t.has(column) {
				return fmt.Errorf("old database %s: table %s has no column %s; in a copy, give its stand-in that name", r.source, name, column)
			}
		}
	}
	return nil
}

func (r *run) count(t *table) (rows int) {
	r.fail(t, r.source.db.QueryRowContext(r.queries, "SELECT count(*) FROM "+t.String()).Scan(&rows))
	return rows
}

// reportUnread reports the tables and columns that no query asked for.
func (r *run) reportUnread() {
	const why = "wisp has no use for it"
	for _, name := range slices.Sorted(maps.Keys(r.source.schema)) {
		t := r.source.schema[name]
		unread := slices.DeleteFunc(slices.Sorted(maps.Keys(t.read)), func(column string) bool { return t.read[column] })
		if len(unread) == 0 {
			continue
		}
		switch rows := r.count(t); {
		case rows == 0:
		case len(unread) == len(t.read):
			r.Skipped(Skip{"tables", fmt.Sprintf("%s (%d rows)", t.name, rows), why})
		default:
			for _, column := range unread {
				r.Skipped(Skip{"columns", t.name + "." + column, why})
			}
		}
	}
}

func (r *run) addGame(g *stats.Game) {
	r.counts.Games++
	r.batch.Games = append(r.batch.Games, g)
	r.flushIfFull()
}

func (r *run) addBan(b store.Ban) {
	r.counts.Bans++
	r.batch.Bans = append(r.batch.Bans, b)
	r.flushIfFull()
}

func (r *run) addAdmin(c *cursor, who stats.Identity) {
	if who.Name == "" || who.Realm == stats.LAN {
		c.skip("an admin needs a name and a realm")
		return
	}
	r.counts.Admins++
	r.batch.Admins = append(r.batch.Admins, store.Admin{Identity: who})
	r.flushIfFull()
}

func (r *run) addRating(c *cursor, set string, who stats.Identity, tally store.Tally) {
	if set = cmp.Or(r.Leagues[set], strings.TrimSpace(set)); set == "" || who.Name == "" {
		c.skip("a rating needs a name and a category")
		return
	}
	if r.counts.Ratings++; !slices.Contains(r.counts.Leagues, set) {
		r.counts.Leagues = append(r.counts.Leagues, set)
		// No game is played in a new league, so it only holds the ratings until the config gives it rules.
		holder := league.Rules{Name: set, Maps: []string{set}, Rating: rating.Options{System: rating.Elo}}
		r.batch.Leagues = append(r.batch.Leagues, holder.WithDefaults())
	}
	r.batch.Starts = append(r.batch.Starts, store.StartingPoint{League: set, Player: who, Tally: tally})
	r.flushIfFull()
}

// nextGame moves the cursor of the games table, and shows how far it is.
func (r *run) nextGame(c *cursor) bool {
	if !c.next() {
		return false
	}
	r.done++
	r.Progress(r.done, max(r.done, r.total))
	return true
}

func (r *run) flushIfFull() {
	if b := r.batch; len(b.Games)+len(b.Bans)+len(b.Admins)+len(b.Starts) >= batchSize {
		r.flush()
	}
}

// flush drops the batch after a failure, since its last game may lack rows.
func (r *run) flush() {
	if r.err == nil {
		r.err = r.source.unchanged()
	}
	if r.err == nil {
		r.err = r.send(r.batch)
	}
	r.batch = store.Batch{}
}
