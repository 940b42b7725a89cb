package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"wisp/stats"
	"wisp/stats/store/query"
)

// Complaint is what one player says of another.
type Complaint struct {
	GameKey  string         `json:"-"` // of a game that need not be stored yet
	GameName string         `json:"game_name"`
	GameTime time.Duration  `json:"-"`
	By       stats.Identity `json:"by"`
	Player   stats.Identity `json:"player"`
	Reason   string         `json:"reason"`
}

// Report is a complaint on file.
type Report struct {
	ID int64 `json:"id"`
	Complaint
	At         time.Time      `json:"at"`
	GameID     int64          `json:"game_id,omitzero"` // 0 until the game is stored
	ResolvedBy stats.Identity `json:"resolved_by,omitzero"`
	ResolvedAt time.Time      `json:"resolved_at,omitzero"` // zero while it is open
	Resolution string         `json:"resolution,omitzero"`
}

// FileReport files a complaint. A player may report another once in a game; the second time is ErrExists.
func (s *Store) FileReport(ctx context.Context, c Complaint) (id int64, err error) {
	if c.GameKey == "" || c.Player.Name == "" {
		return 0, refuse("a report needs a game and a player")
	}
	err = s.write(ctx, func(t *tx) error {
		id, err = t.AddReport(t.ctx, query.AddReportParams{
			GameKey: c.GameKey, GameName: c.GameName, GameMs: c.GameTime.Milliseconds(), MadeAt: t.now.UnixMilli(),
			ByRealm: c.By.Realm, ByName: c.By.Name, Realm: c.Player.Realm, Name: c.Player.Name, Reason: c.Reason,
		})
		return err
	})
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrExists
	}
	return id, err
}

// OpenReports lists those that are not resolved, newest first.
func (s *Store) OpenReports(ctx context.Context, page Page) ([]Report, error) {
	rows, err := s.read.OpenReportsBefore(ctx, query.OpenReportsBeforeParams{ID: page.before(), Limit: page.size()})
	return each(rows, reportOf), err
}

// GameReports lists all reports from one game, oldest first.
func (s *Store) GameReports(ctx context.Context, gameKey string) ([]Report, error) {
	rows, err := s.read.ReportsOfGame(ctx, gameKey)
	return each(rows, reportOf), err
}

// ResolveReport closes a report with a note of what was done.
func (s *Store) ResolveReport(ctx context.Context, by stats.Identity, id int64, note string) (auditID int64, err error) {
	err = s.write(ctx, func(t *tx) error {
		report, err := t.Report(t.ctx, id)
		if err != nil {
			return fmt.Errorf("report %d: %w", id, notFound(err))
		} else if report.ResolvedIn != 0 {
			return refuse("report %d is resolved already", id)
		}
		auditID, err = t.log(by, query.AddAuditParams{Deed: string(ActionResolve), Subject: fmt.Sprint("report ", id), Detail: note, Target: id})
		if err != nil {
			return err
		}
		return t.SetResolved(t.ctx, query.SetResolvedParams{ResolvedIn: auditID, ID: id})
	})
	return auditID, err
}

func reportOf(row query.ReportDetail) Report {
	r := Report{
		ID: row.ID, At: instant(row.MadeAt), GameID: row.GameID.Int64, Resolution: row.Resolution.String,
		ResolvedBy: stats.Identity{Realm: row.ResolverRealm.String, Name: row.ResolverName.String},
		Complaint: Complaint{
			GameKey: row.GameKey, GameName: row.GameName, GameTime: millis(row.GameMs), Reason: row.Reason,
			By: stats.Identity{Realm: row.ByRealm, Name: row.ByName}, Player: stats.Identity{Realm: row.Realm, Name: row.Name},
		},
	}
	if row.ResolvedAt.Valid {
		r.ResolvedAt = instant(row.ResolvedAt.Int64)
	}
	return r
}
