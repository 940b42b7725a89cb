package manager

import (
	"context"
	"fmt"
	"slices"
	"time"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats/league"
	"wisp/stats/store"
)

// Report implements link.Manager.
func (m *Manager) Report(ctx context.Context, r link.Result) error {
	booking, err := m.cfg.Store.SaveResult(ctx, &r.Game)
	if err != nil {
		return fmt.Errorf("store game %q: %w", r.Game.Name, err)
	}
	r.Game.ID = booking.GameID
	if r.Replay != "" {
		err = m.cfg.Replays.Put(booking.GameID, r.Replay)
	}
	if !booking.Repeated {
		m.booked(ctx, r, booking)
	}
	if err != nil {
		return fmt.Errorf("file the replay of game %d: %w", booking.GameID, err)
	}
	return nil
}

func (m *Manager) booked(ctx context.Context, r link.Result, booking store.Booking) {
	m.cfg.Log.Info("result stored", "game", r.Game.Name, "id", booking.GameID)
	if booking.Status == league.Pending {
		m.cfg.Log.Warn("a result waits for an admin's !setwinner or !void", "id", booking.GameID, "why", booking.Why)
	}
	for _, ban := range booking.Bans {
		if ban.Active(time.Now()) && m.Role(ban.Player) < command.Admin {
			m.tell(ban.Player, "You left game %d, and are banned for %s. See !checkban.", booking.GameID, brief(time.Until(ban.Until)))
		}
	}
	if booking.League != "" && m.cfg.Cluster == nil { // no result waits for every host of a cluster
		m.refreshSome(ctx, inLobbies, func(j link.Joiner) bool {
			return slices.ContainsFunc(booking.Players, func(p store.Booked) bool { return p.Is(j.Identity) })
		})
	}
	if booking.Late || booking.League != "" && m.cfg.Cluster != nil {
		m.stale.raise()
	}
	if booking.Stale {
		m.unsettled.raise()
	}
	m.news.publish(Event{Kind: ResultStored, Game: &r.Game, Booking: booking})
}

// reratingRetry is the pause after a failure.
const reratingRetry = 5 * time.Minute

// finishReratings begins with any that the last run left undone.
func (m *Manager) finishReratings(ctx context.Context) {
	for ctx.Err() == nil {
		var retry <-chan time.Time
		if err := m.cfg.Store.Settle(ctx); err == nil {
			m.stale.raise()
		} else if ctx.Err() == nil {
			m.cfg.Log.Error("cannot bring the ratings up to date", "error", err, "retry_in", reratingRetry)
			retry = time.After(reratingRetry)
		}
		select {
		case <-ctx.Done():
		case <-m.unsettled:
		case <-retry:
		}
	}
}
