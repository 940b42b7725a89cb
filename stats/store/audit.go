package store

import (
	"context"
	"time"

	"wisp/stats"
	"wisp/stats/store/query"
)

// Terminal is the identity of whoever acts from the command line. No realm is nameless, so no player can have it.
var Terminal = stats.Identity{Name: "terminal"}

// Action is the kind of an audit entry.
type Action string

// The actions that the store logs by itself. Log takes any other.
const (
	ActionAddAdmin    Action = "add admin"
	ActionRemoveAdmin Action = "remove admin"
	ActionBan         Action = "ban"
	ActionLift        Action = "lift ban"
	ActionVoid        Action = "void"
	ActionSetWinner   Action = "set winner"
	ActionResolve     Action = "resolve"
	ActionNewSeason   Action = "new season"
	ActionRerate      Action = "rerate"
	ActionUndo        Action = "undo"
)

// AuditEntry is one thing that an admin did.
type AuditEntry struct {
	ID       int64          `json:"id"`
	At       time.Time      `json:"at"`
	By       stats.Identity `json:"by"`
	Action   Action         `json:"action"`
	Subject  string         `json:"subject"`
	Detail   string         `json:"detail"`
	Target   int64          `json:"target,omitzero"`    // the id of the ban, game, report, league or entry that Action names
	UndoneBy int64          `json:"undone_by,omitzero"` // the id of the entry that undid this one
}

// Log records an admin's action that changes nothing in the database, such as a kick.
func (s *Store) Log(ctx context.Context, by stats.Identity, action Action, subject, detail string) error {
	return s.write(ctx, func(t *tx) error {
		_, err := t.log(by, query.AddAuditParams{Deed: string(action), Subject: subject, Detail: detail})
		return err
	})
}

// Audit lists the log, newest first.
func (s *Store) Audit(ctx context.Context, page Page) ([]AuditEntry, error) {
	rows, err := s.read.AuditBefore(ctx, query.AuditBeforeParams{ID: page.before(), Limit: page.size()})
	return each(rows, auditEntry), err
}

// AuditEntry gives one entry, or ErrNotFound.
func (s *Store) AuditEntry(ctx context.Context, id int64) (AuditEntry, error) {
	row, err := s.read.AuditEntry(ctx, id)
	return auditEntry(row), notFound(err)
}

func auditEntry(a query.Audit) AuditEntry {
	return AuditEntry{
		ID: a.ID, At: instant(a.MadeAt), By: stats.Identity{Realm: a.ByRealm, Name: a.ByName}, Action: Action(a.Deed),
		Subject: a.Subject, Detail: a.Detail, Target: a.Target, UndoneBy: a.UndoneBy,
	}
}

func (t *tx) log(by stats.Identity, entry query.AddAuditParams) (int64, error) {
	entry.MadeAt, entry.ByRealm, entry.ByName = t.now.UnixMilli(), by.Realm, by.Name
	return t.AddAudit(t.ctx, entry)
}

func label(who stats.Identity) string { return who.Name + "@" + who.Realm }
