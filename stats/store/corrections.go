package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/store/ledger"
	"wisp/stats/store/query"
)

// Correction is a change that an admin has made.
type Correction struct {
	AuditID int64 // by which it can be undone
	// Stale means that the later ratings are too many to follow at once. Settle brings them up to date.
	Stale bool
}

func (s *Store) correct(ctx context.Context, work func(*tx) (Correction, error)) (c Correction, err error) {
	err = s.write(ctx, func(t *tx) (err error) {
		if c, err = work(t); err != nil {
			return err
		}
		leagues, err := t.Leagues(t.ctx)
		c.Stale = slices.ContainsFunc(leagues, func(l query.League) bool { return l.Stale })
		return err
	})
	if err != nil {
		return Correction{}, err
	}
	return c, nil
}

// Void takes a league game out of the ratings and DotA totals, and lifts its automatic bans.
func (s *Store) Void(ctx context.Context, by stats.Identity, gameID int64, reason string) (Correction, error) {
	return s.rule(ctx, by, gameID, league.Ruling{Void: true}, query.AddAuditParams{Deed: string(ActionVoid), Detail: reason})
}

// SetWinner decides a league game, whether it was pending, void, drawn or counted. Teams count from 0. Leavers stay leavers.
func (s *Store) SetWinner(ctx context.Context, by stats.Identity, gameID int64, team uint8, reason string) (Correction, error) {
	detail := fmt.Sprintf("team %d", int(team)+1)
	if reason != "" {
		detail += ": " + reason
	}
	return s.rule(ctx, by, gameID, league.Ruling{Winners: []uint8{team}}, query.AddAuditParams{Deed: string(ActionSetWinner), Detail: detail})
}

func (s *Store) rule(ctx context.Context, by stats.Identity, id int64, r league.Ruling, entry query.AddAuditParams) (Correction, error) {
	return s.correct(ctx, func(t *tx) (c Correction, err error) {
		g, old, previous, err := t.leagueGame(id)
		if err != nil {
			return c, err
		}
		if old.ruling.Void == r.Void && slices.Equal(old.ruling.Winners, r.Winners) {
			return c, refuse("game %d has that ruling already", id)
		}
		if err := old.book.RulesAt(old.entry.Opened()).CheckRuling(g, r); err != nil {
			return c, refuse("%v", err)
		}
		entry.Subject, entry.Target, entry.Previous = fmt.Sprint("game ", id), id, previous
		if c.AuditID, err = t.log(by, entry); err != nil {
			return c, err
		}
		return c, t.rejudge(g, old, ruling{r, c.AuditID}, c.AuditID)
	})
}

// leagueGame also gives the game's ruling as it is stored.
func (t *tx) leagueGame(id int64) (g *stats.Game, j *judged, ruling string, err error) {
	if g, err = wholeGame(t.ctx, t.Queries, id); err != nil {
		return nil, nil, "", err
	}
	j, o, err := loadJudged(t.ctx, t.Queries, g)
	if errors.Is(err, sql.ErrNoRows) {
		err = refuse("game %d was no league game", id)
	}
	return g, j, o.Ruling, err
}

// rejudge books a game under another ruling, in the name of an audit entry.
func (t *tx) rejudge(g *stats.Game, old *judged, r ruling, auditID int64) error {
	accounts := each(old.entry.Marks, func(m ledger.Mark) int64 { return m.Account })
	g.Elapsed, g.Lobby = millis(old.entry.Ended-old.entry.Started), millis(old.entry.Lobby) // only the entry holds them
	j, err := t.judge(old.book, g.ID, g, accounts, r)
	if err != nil {
		return err
	}
	j.entry.Estimate(&j.book.Calendar, old.entry.Marks)
	bans, err := automaticBans(t.ctx, t.Queries, g.Key)
	for _, ban := range bans {
		switch {
		case err != nil:
		case r.Void && ban.LiftedIn == 0:
			err = t.setLifted(auditID, banOf(ban))
		case !r.Void && ban.LiftedIn != 0 && Action(ban.LiftingDeed.String) != ActionLift: // a pardon outlasts rulings
			err = t.setLifted(0, banOf(ban))
		}
	}
	if err != nil {
		return err
	}
	t.creditDota(g, accounts, old, -1)
	t.creditDota(g, accounts, j, 1)
	return t.enter(j.book, j.entry)
}

// Undo takes back a ban, the lifting of one, a ruling, a new season or a report's resolution.
func (s *Store) Undo(ctx context.Context, by stats.Identity, auditID int64) (Correction, error) {
	return s.correct(ctx, func(t *tx) (c Correction, err error) {
		entry, err := t.AuditEntry(t.ctx, auditID)
		if err != nil {
			return c, fmt.Errorf("log entry %d: %w", auditID, notFound(err))
		} else if entry.UndoneBy != 0 {
			return c, refuse("entry %d is undone already", auditID)
		}
		c.AuditID, err = t.log(by, query.AddAuditParams{Deed: string(ActionUndo), Subject: entry.Subject, Detail: entry.Deed, Target: auditID})
		if err != nil {
			return c, err
		}
		if err := t.undo(entry, c.AuditID); err != nil {
			return c, err
		}
		return c, t.MarkUndone(t.ctx, query.MarkUndoneParams{UndoneBy: c.AuditID, ID: auditID})
	})
}

func (t *tx) undo(entry query.Audit, auditID int64) error {
	if entry.Target == 0 { // made by Log
		entry.Deed = ""
	}
	switch Action(entry.Deed) {
	case ActionBan:
		ban, err := loadBan(t.ctx, t.Queries, entry.Target)
		if err == nil && !ban.LiftedAt.IsZero() {
			err = refuse("ban %d is lifted already", ban.ID)
		}
		if err != nil {
			return err
		}
		return t.setLifted(auditID, ban)
	case ActionLift:
		bans, err := t.BansLiftedIn(t.ctx, entry.ID)
		if err != nil {
			return err
		}
		return t.setLifted(0, each(bans, banOf)...)
	case ActionVoid, ActionSetWinner:
		return t.undoRuling(entry, auditID)
	case ActionNewSeason:
		return t.undoSeason(entry)
	case ActionResolve:
		return t.SetResolved(t.ctx, query.SetResolvedParams{ID: entry.Target})
	}
	return refuse("entry %d is of a kind that cannot be undone", entry.ID)
}

func (t *tx) undoRuling(entry query.Audit, auditID int64) error {
	g, old, _, err := t.leagueGame(entry.Target)
	if err != nil {
		return err
	} else if old.ruling.AuditID != entry.ID {
		return refuse("game %d has been ruled on since; undo %d first", g.ID, old.ruling.AuditID)
	}
	previous, err := parseRuling(entry.Previous)
	if err != nil {
		return err
	}
	return t.rejudge(g, old, previous, auditID)
}
