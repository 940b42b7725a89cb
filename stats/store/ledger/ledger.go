// Package ledger folds a league's games into standings. It knows no database.
//
// A game is rated from the ratings at its start, by the rules in force when its lobby
// opened, and takes effect at its end, in the season then running. So a result depends on
// when games were played, and never on when they were stored.
package ledger

import (
	"slices"

	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/polite"
)

// Tally is a player's record in one season.
type Tally struct {
	Rating  int `json:"rating"`
	Highest int `json:"highest"`
	Games   int `json:"games"`
	Wins    int `json:"wins"`
	Losses  int `json:"losses"`
	Draws   int `json:"draws"`
	Leaves  int `json:"leaves"`
	Streak  int `json:"streak"` // wins in a row, or losses if negative; a draw leaves it
}

func (t *Tally) count(p league.Part, n int) {
	t.Games += n
	t.Wins += bit(p.Result == stats.Winner, n)
	t.Losses += bit(p.Result == stats.Loser, n)
	t.Draws += bit(p.Result == stats.Drawer, n)
	t.Leaves += bit(p.Ban || p.Penalty, n)
}

// Row is a tally that is stored. A season in which a player has no games has none, unless it was imported.
type Row struct {
	Season   int // from 1
	Imported bool
	Tally
}

// Era is the time from Since until the next era.
type Era struct {
	Since int64
	Rules league.Rules
}

// Calendar holds a league's eras in order. The first of each list reaches back for ever.
type Calendar struct {
	Seasons []Era // their rules give the ratings with which players enter
	Rules   []Era
}

func eraAt(eras []Era, at int64) int {
	i := len(eras) - 1
	for i > 0 && eras[i].Since > at {
		i--
	}
	return i
}

// SeasonAt gives the number of the season that runs at a time.
func (c *Calendar) SeasonAt(at int64) int { return eraAt(c.Seasons, at) + 1 }

// RulesAt gives the rules that are in force at a time.
func (c *Calendar) RulesAt(at int64) *league.Rules { return &c.Rules[eraAt(c.Rules, at)].Rules }

// Tally gives a player's tally in a season, from their rows in order of season.
func (c *Calendar) Tally(rows []Row, season int) Tally {
	rating := c.Seasons[season-1].Rules.Rating.Initial()
	for _, row := range slices.Backward(rows) {
		if row.Season == season {
			return row.Tally
		} else if row.Season < season {
			rating = row.Rating
			for later := row.Season; later < season; later++ {
				rating = c.Seasons[later].Rules.Carry(rating)
			}
			break
		}
	}
	return Tally{Rating: rating, Highest: rating}
}

// Ledger holds players' rows, by account, as they stand after some entry.
type Ledger struct {
	*Calendar
	Rows map[int64][]Row
	Pace *polite.Pace
}

// row finds a player's row, or opens it.
func (l *Ledger) row(account int64, season int) *Row {
	rows := l.Rows[account]
	i, found := slices.BinarySearchFunc(rows, season, func(r Row, season int) int { return r.Season - season })
	if !found {
		rows = slices.Insert(rows, i, Row{Season: season, Tally: l.Tally(rows, season)})
		l.Rows[account] = rows
	}
	return &rows[i]
}

// Rewind takes back the latest entries.
func (l *Ledger) Rewind(entries []Entry) {
	for _, e := range slices.Backward(entries) {
		for i, m := range slices.Backward(e.Marks) {
			if e.Parts[i].Result == "" {
				continue
			}
			row := l.row(m.Account, l.SeasonAt(e.Ended))
			row.count(e.Parts[i], -1)
			row.Rating, row.Highest, row.Streak = row.Rating-m.Change, m.highest, m.streak
			l.Rows[m.Account] = slices.DeleteFunc(l.Rows[m.Account], func(r Row) bool { return r.Games <= 0 && !r.Imported })
		}
	}
}

// step is a change of a player's rating.
type step struct {
	at     int64
	change int
}

// Replay books the next entries, fills in their marks, and gives those whose marks have changed.
// past holds the booked entries that ended after any of the next had started.
func (l *Ledger) Replay(past, next []Entry) (changed []Entry) {
	steps := make(map[int64][]step, len(next))
	for _, e := range next {
		for _, m := range e.Marks {
			steps[m.Account] = nil
		}
	}
	note := func(e *Entry) {
		for _, m := range e.Marks {
			if own, wanted := steps[m.Account]; wanted && m.Change != 0 {
				steps[m.Account] = append(own, step{e.Ended, m.Change})
			}
		}
	}
	for i := range past {
		note(&past[i])
	}
	for i := range next {
		if l.Pace.Step(); l.book(&next[i], steps) {
			changed = append(changed, next[i])
		}
		note(&next[i])
	}
	return changed
}

func (l *Ledger) book(e *Entry, steps map[int64][]step) (changed bool) {
	ratings := make([]int, len(e.Marks))
	for i, m := range e.Marks {
		ratings[i] = l.ratingAt(e.Started, l.Rows[m.Account], steps[m.Account])
	}
	for i, change := range e.changes(l.Calendar, ratings) {
		m := Mark{Account: e.Marks[i].Account, Before: ratings[i], Change: change}
		if p := e.Parts[i]; p.Result != "" {
			row := l.row(m.Account, l.SeasonAt(e.Ended))
			m.highest, m.streak = row.Highest, row.Streak
			row.count(p, 1)
			row.Rating += change
			row.Highest = max(row.Highest, row.Rating)
			switch p.Result {
			case stats.Winner:
				row.Streak = max(row.Streak, 0) + 1
			case stats.Loser:
				row.Streak = min(row.Streak, 0) - 1
			}
		}
		changed = changed || m != e.Marks[i]
		e.Marks[i] = m
	}
	return changed
}

func (e *Entry) changes(c *Calendar, ratings []int) []int {
	return c.RulesAt(e.Opened()).Changes(league.Outcome{Mode: e.Mode, Parts: e.Parts}, ratings)
}

// Estimate gives an entry that is judged anew the figures to show until it is booked again.
// A ruling does not change the ratings with which its game began, so they come from the old marks.
func (e *Entry) Estimate(c *Calendar, old []Mark) {
	ratings := make([]int, len(old))
	for i, m := range old {
		ratings[i] = m.Before
	}
	for i, change := range e.changes(c, ratings) {
		e.Marks[i].Before, e.Marks[i].Change = ratings[i], change
	}
}

// ratingAt leaves out the games that were still running at a time.
func (l *Ledger) ratingAt(at int64, rows []Row, steps []step) int {
	season := l.SeasonAt(at)
	rating := l.Tally(rows, season).Rating
	for i := len(steps) - 1; i >= 0 && steps[i].at > at; i-- {
		if l.SeasonAt(steps[i].at) == season {
			rating -= steps[i].change
		}
	}
	return rating
}
