package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/store/ledger"
	"wisp/stats/store/query"
)

// Booking is what a game means for its league.
type Booking struct {
	GameID  int64         `json:"game_id"`
	League  string        `json:"league"`
	Season  int           `json:"season"`
	Status  league.Status `json:"status"`
	Why     string        `json:"why"`
	Winners []uint8       `json:"-"`       // teams
	Players []Booked      `json:"players"` // without observers; none outside a league
	Bans    []Ban         `json:"bans"`    // the automatic ones, even if lifted
	// Stale means that the league is being re-rated, so these ratings may yet change.
	Stale bool `json:"stale"`
	// Late means that SaveResult changed the ratings of later games too.
	Late bool `json:"-"`
	// Repeated means that SaveResult had stored the game before.
	Repeated bool `json:"-"`
}

// Booked is one player's part of a Booking.
type Booked struct {
	stats.Identity
	Team   uint8        `json:"team"`
	Result stats.Flag   `json:"result"` // empty if nothing is booked
	Before int          `json:"rating_before"`
	Change int          `json:"rating_change"`
	Leaver bool         `json:"leaver"`
	Cause  league.Cause `json:"cause,omitzero"` // empty unless they left before the result
}

// ruling is an admin's standing decision on a game.
type ruling struct {
	league.Ruling
	AuditID int64
}

// judged is a league game with its outcome.
type judged struct {
	book   *book
	ruling ruling
	entry  ledger.Entry
}

// ended is when a game ended, as far as its record tells.
func ended(g *stats.Game) int64 {
	if g.Elapsed >= time.Millisecond {
		return g.StartedAt.UnixMilli() + g.Elapsed.Milliseconds()
	}
	var loading time.Duration
	for _, p := range g.Players {
		loading = max(loading, p.LoadTime)
	}
	return g.StartedAt.UnixMilli() + max(loading.Milliseconds()+g.Duration.Milliseconds(), 1)
}

// judgeNew gives nil for a game of no known league.
func (t *tx) judgeNew(id int64, g *stats.Game, accounts []int64) (*judged, error) {
	if g.League == "" {
		return nil, nil
	}
	b, err := t.book(g.League)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return t.judge(b, id, g, accounts, ruling{})
}

// judge stores a game's outcome, and prepares its entry.
func (t *tx) judge(b *book, id int64, g *stats.Game, accounts []int64, r ruling) (*judged, error) {
	j := &judged{book: b, ruling: r, entry: ledger.Entry{
		Key: g.Key, Started: g.StartedAt.UnixMilli(), Ended: ended(g), Lobby: g.Lobby.Milliseconds(),
		Marks: each(accounts, func(account int64) ledger.Mark { return ledger.Mark{Account: account} }),
	}}
	o := b.RulesAt(j.entry.Opened()).Outcome(g, r.Ruling)
	j.entry.Mode, j.entry.Parts = o.Mode, o.Parts
	causes := each(o.Parts, func(p league.Part) string {
		if p.Cause == league.AfterResult {
			return ""
		}
		return string(p.Cause)
	})
	var text []byte
	if r.AuditID != 0 {
		text, _ = json.Marshal(r) // plain data
	}
	return j, t.PutOutcome(t.ctx, query.PutOutcomeParams{
		GameID: id, LeagueID: b.ID, EndedAt: j.entry.Ended, Status: string(o.Status), Why: o.Why, Winners: o.Winners,
		Causes: strings.Join(causes, "\n"), Ruling: string(text),
	})
}

func (t *tx) bookNew(g *stats.Game, j *judged) error {
	for i, part := range j.entry.Parts {
		if !part.Ban {
			continue
		}
		if err := t.banLeaver(g, j, i); err != nil {
			return err
		}
	}
	return t.enter(j.book, j.entry)
}

func (t *tx) banLeaver(g *stats.Game, j *judged, i int) error {
	account, at := j.entry.Marks[i].Account, instant(j.entry.Ended)
	played, err := gamesPlayed(t.ctx, t.Queries, j.book.ID, account)
	if err != nil {
		return err
	}
	ban := Ban{
		Target: Target{Player: g.Players[i].Identity}, Reason: j.entry.Parts[i].Cause.BanReason(),
		At: at, Until: at, GameKey: g.Key, GameName: g.Name, League: j.book.Name,
	}
	if _, err := t.addBan(ban, sql.NullInt64{Int64: int64(played), Valid: true}); err != nil {
		return err
	}
	return t.fitBans(ban.Player)
}

// fitBans works out the ends of a player's automatic bans, each from the points and the running ban that the earlier bans leave.
func (t *tx) fitBans(who stats.Identity) error {
	if who.Name == "" {
		return nil
	}
	bans, err := t.BansOfName(t.ctx, query.BansOfNameParams{Realm: who.Realm, Name: who.Name, ID: forever, Size: all})
	if err != nil {
		return err
	}
	bans = slices.DeleteFunc(bans, func(b query.BanDetail) bool { return b.LiftedIn != 0 || b.EndsAt == forever })
	slices.SortFunc(bans, func(a, b query.BanDetail) int {
		return cmp.Or(cmp.Compare(a.MadeAt, b.MadeAt), cmp.Compare(a.GameKey, b.GameKey))
	})
	var running int64
	earlier := map[string][]time.Time{} // by folded league
	for _, ban := range bans {
		at, end, name := instant(ban.MadeAt), ban.EndsAt, stats.Fold(ban.League)
		if ban.Played.Valid {
			b, err := t.book(name)
			if err != nil {
				return err
			}
			rules := &b.RulesAt(ban.MadeAt).Bans
			end = league.BanEnd(at, instant(running), rules.Length(rules.Held(earlier[name], at), int(ban.Played.Int64))).UnixMilli()
		}
		if end != ban.EndsAt {
			if err := t.SetBanEnd(t.ctx, query.SetBanEndParams{EndsAt: end, ID: ban.ID}); err != nil {
				return err
			}
		}
		running, earlier[name] = max(running, end), append(earlier[name], at)
	}
	return nil
}

// Booking says how a stored game is booked, or gives ErrNotFound.
func (s *Store) Booking(ctx context.Context, gameID int64) (b Booking, err error) {
	err = inTransaction(ctx, s.reader, func(q *query.Queries) error {
		b, err = loadBooking(ctx, q, gameID)
		return err
	})
	return b, err
}

func loadBooking(ctx context.Context, q *query.Queries, id int64) (Booking, error) {
	g := &stats.Game{ID: id}
	if err := loadGame(ctx, q, g); err != nil {
		return Booking{}, fmt.Errorf("game %d: %w", id, err)
	}
	j, o, err := loadJudged(ctx, q, g)
	if errors.Is(err, sql.ErrNoRows) {
		b := Booking{GameID: id, League: g.League, Status: league.Unrated, Why: "it was no league game", Players: []Booked{}, Bans: []Ban{}}
		if g.League != "" {
			b.Why = "its league was not configured when it was stored"
		}
		return b, nil
	}
	if err := cmp.Or(err, loadPlayers(ctx, q, g)); err != nil {
		return Booking{}, err
	}
	b := Booking{
		GameID: id, League: j.book.Name, Season: j.book.SeasonAt(o.EndedAt), Status: league.Status(o.Status), Why: o.Why,
		Winners: o.Winners, Stale: j.book.Stale,
	}
	causes := strings.Split(o.Causes, "\n")
	for i, part := range j.entry.Parts {
		if m := j.entry.Marks[i]; part.Playing {
			b.Players = append(b.Players, Booked{
				Identity: g.Players[i].Identity, Team: part.Team, Result: part.Result, Before: m.Before, Change: m.Change,
				Leaver: part.Ban || part.Penalty, Cause: league.Cause(causes[i]),
			})
		}
	}
	bans, err := automaticBans(ctx, q, g.Key)
	b.Bans = each(bans, banOf)
	return b, err
}

// loadJudged gives sql.ErrNoRows for a game that is in no league.
func loadJudged(ctx context.Context, q *query.Queries, g *stats.Game) (*judged, query.Outcome, error) {
	o, err := q.Outcome(ctx, g.ID)
	if err != nil {
		return nil, o, err
	}
	j := &judged{}
	if j.book, err = loadBook(ctx, q, g.League); err != nil {
		return nil, o, err
	}
	entries, err := j.book.entriesFrom(ctx, q, ledger.Entry{Ended: o.EndedAt, Key: g.Key}, 1)
	if err != nil || len(entries) == 0 || entries[0].Key != g.Key {
		return nil, o, cmp.Or(err, fmt.Errorf("the ratings of game %d are missing; restore a backup", g.ID))
	}
	j.entry = entries[0]
	j.ruling, err = parseRuling(o.Ruling)
	return j, o, err
}

func parseRuling(text string) (r ruling, err error) {
	if text != "" {
		err = json.Unmarshal([]byte(text), &r)
	}
	return r, err
}

func automaticBans(ctx context.Context, q *query.Queries, gameKey string) ([]query.BanDetail, error) {
	bans, err := q.BansOfGame(ctx, gameKey)
	return slices.DeleteFunc(bans, func(b query.BanDetail) bool { return b.League == "" }), err
}

// PendingGame is a game that waits for an admin's ruling.
type PendingGame struct {
	ID        int64     `json:"id"`
	Name      string    `json:"name"`
	League    string    `json:"league"`
	StartedAt time.Time `json:"started_at"`
	Why       string    `json:"why"`
}

// Pending lists the games that wait for a ruling, newest first.
func (s *Store) Pending(ctx context.Context, page Page) ([]PendingGame, error) {
	rows, err := s.read.PendingBefore(ctx, query.PendingBeforeParams{GameID: page.before(), Limit: page.size()})
	return each(rows, func(g query.PendingBeforeRow) PendingGame {
		return PendingGame{g.ID, g.Name, g.League, instant(g.StartedAt), g.Why}
	}), err
}
