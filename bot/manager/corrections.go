package manager

import (
	"context"
	"errors"

	"wisp/bot/command"
	"wisp/stats"
	"wisp/stats/store"
)

// Void takes a game out of the ratings and lifts its automatic bans.
func (m *Manager) Void(ctx context.Context, by stats.Identity, gameID int64, reason string) (store.Correction, error) {
	return m.correct(by, command.Admin, noGame(gameID), func() (store.Correction, error) {
		return m.cfg.Store.Void(ctx, by, gameID, reason)
	})
}

// SetWinner decides a game. Teams count from 0.
func (m *Manager) SetWinner(ctx context.Context, by stats.Identity, gameID int64, team uint8, reason string) (store.Correction, error) {
	return m.correct(by, command.Admin, noGame(gameID), func() (store.Correction, error) {
		return m.cfg.Store.SetWinner(ctx, by, gameID, team, reason)
	})
}

// NewSeason archives a league's standings and begins a season, whose name may be empty. It is for root.
func (m *Manager) NewSeason(ctx context.Context, by stats.Identity, league, name string) (store.Correction, error) {
	return m.correct(by, command.Root, noLeague(league), func() (store.Correction, error) {
		return m.cfg.Store.NewSeason(ctx, by, league, name)
	})
}

// Rerate rates a league's present season afresh by its present rules. It is for root.
func (m *Manager) Rerate(ctx context.Context, by stats.Identity, league string) (store.Correction, error) {
	return m.correct(by, command.Root, noLeague(league), func() (store.Correction, error) {
		return m.cfg.Store.Rerate(ctx, by, league)
	})
}

// Undo takes back an entry of the audit log, for those who could have made it.
func (m *Manager) Undo(ctx context.Context, by stats.Identity, auditID int64) (store.Correction, error) {
	return m.correct(by, command.Admin, command.Refuse("The audit log has no entry %d.", auditID), func() (store.Correction, error) {
		entry, err := m.cfg.Store.AuditEntry(ctx, auditID)
		switch entry.Action {
		case store.ActionNewSeason:
			err = m.require(by, command.Root)
		case store.ActionBan, store.ActionLift:
			_, err = m.changeableBan(ctx, by, entry.Target)
		}
		if err != nil {
			return store.Correction{}, err
		}
		return m.cfg.Store.Undo(ctx, by, auditID)
	})
}

// correct makes a change that ratings depend on. It gives absent if what is to be changed does not exist.
func (m *Manager) correct(by stats.Identity, role command.Role, absent error, change func() (store.Correction, error)) (store.Correction, error) {
	if err := m.require(by, role); err != nil {
		return store.Correction{}, err
	}
	correction, err := change()
	if errors.Is(err, store.ErrNotFound) {
		return correction, absent
	} else if err == nil {
		m.stale.raise()
	}
	if correction.Stale {
		m.unsettled.raise()
	}
	return correction, worded(err)
}

// ResolveReport closes a player's report with a note of what was done.
func (m *Manager) ResolveReport(ctx context.Context, by stats.Identity, id int64, note string) (auditID int64, err error) {
	if err := m.require(by, command.Admin); err != nil {
		return 0, err
	}
	auditID, err = m.cfg.Store.ResolveReport(ctx, by, id, note)
	if errors.Is(err, store.ErrNotFound) {
		return 0, command.Refuse("There is no report %d.", id)
	}
	return auditID, worded(err)
}

func noGame(id int64) error { return command.Refuse("There is no stored game %d.", id) }

func noLeague(name string) error { return command.Refuse("There is no league %s.", name) }
