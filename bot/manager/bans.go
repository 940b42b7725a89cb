package manager

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"
	"time"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/phrase"
	"wisp/stats/store"
)

// Ban bans a player, an address or both, and removes them from open lobbies. It gives the id of the audit entry.
func (m *Manager) Ban(ctx context.Context, by stats.Identity, order store.BanOrder) (ban store.Ban, auditID int64, err error) {
	if err := m.mayActOn(by, order.Player); err != nil {
		return ban, 0, err
	}
	if m.Role(order.Player) >= m.Role(by) {
		return ban, 0, command.Refuse("You cannot ban %s, whose rights are no lower than yours.", order.Player.Name)
	}
	if m.isOnNoRealm(ctx, order.Player) {
		return ban, 0, command.Refuse("There is no realm %s.", order.Player.Realm)
	}
	ban, auditID, err = m.cfg.Store.AddBan(ctx, by, order)
	return ban, auditID, m.bansChanged(ctx, err, ban)
}

// isOnNoRealm catches a mistyped realm. One that only the records know, as after an import, is no slip.
func (m *Manager) isOnNoRealm(ctx context.Context, who stats.Identity) bool {
	if _, configured := m.settings.Load().realm(who.Realm); configured || who.Realm == "" || who.Realm == stats.LAN {
		return false
	}
	_, err := m.cfg.Store.PlayerSummary(ctx, who)
	return errors.Is(err, store.ErrNotFound)
}

// Unban lifts every running ban on a name, or on exactly a range. They stay in the history.
func (m *Manager) Unban(ctx context.Context, by stats.Identity, target store.Target, reason string) (auditID int64, err error) {
	if err := m.mayActOn(by, target.Player); err != nil {
		return 0, err
	}
	bans, err := m.cfg.Store.RunningBans(ctx, target)
	for _, ban := range bans { // one on an address may be on a name too
		err = cmp.Or(err, m.mayChangeBanOn(by, ban.Player))
	}
	if err != nil {
		return 0, err
	}
	bans, auditID, err = m.cfg.Store.Unban(ctx, by, target, reason)
	if errors.Is(err, store.ErrNotFound) {
		return 0, command.Refuse("There is no ban on %s.", target)
	}
	return auditID, m.bansChanged(ctx, err, bans...)
}

// LiftBan lifts one ban, even a past one, and with an automatic ban its points.
func (m *Manager) LiftBan(ctx context.Context, by stats.Identity, id int64, reason string) (auditID int64, err error) {
	ban, err := m.changeableBan(ctx, by, id)
	if err != nil {
		return 0, err
	}
	auditID, err = m.cfg.Store.LiftBan(ctx, by, id, reason)
	return auditID, m.bansChanged(ctx, err, ban)
}

// changeableBan gives a ban if by may change it.
func (m *Manager) changeableBan(ctx context.Context, by stats.Identity, id int64) (store.Ban, error) {
	if err := m.require(by, command.Admin); err != nil {
		return store.Ban{}, err
	}
	ban, err := m.cfg.Store.Ban(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return ban, command.Refuse("There is no ban %d.", id)
	}
	return ban, cmp.Or(err, m.mayChangeBanOn(by, ban.Player))
}

// mayChangeBanOn leaves an admin's bans to root, who alone can make them.
func (m *Manager) mayChangeBanOn(by, whom stats.Identity) error {
	if m.Role(whom) >= command.Admin {
		return m.require(by, command.Root)
	}
	return m.mayActOn(by, whom)
}

// bansChanged takes the outcome of a change to bans, and brings their players in open lobbies up to date.
func (m *Manager) bansChanged(ctx context.Context, err error, bans ...store.Ban) error {
	if err == nil {
		m.refreshSome(ctx, inLobbies, func(j link.Joiner) bool {
			return slices.ContainsFunc(bans, func(b store.Ban) bool { return b.Covers(j.Identity, j.Address) })
		})
	}
	return worded(err)
}

// banOn spares admins the automatic bans. It never spares an address, since the name may be unproved.
func (m *Manager) banOn(ctx context.Context, who stats.Identity, from netip.Addr) (store.Ban, bool, error) {
	if m.Role(who) >= command.Admin {
		return m.cfg.Store.CheckManualBan(ctx, who, from)
	}
	return m.cfg.Store.CheckBan(ctx, who, from)
}

func (m *Manager) checkUnbanned(ctx context.Context, who stats.Identity) error {
	ban, banned, err := m.banOn(ctx, who, netip.Addr{})
	if err == nil && banned {
		return command.Refuse("%s", describeBan(who.Name, ban))
	}
	if m.awaitsBan(who) {
		return command.Refuse("%s", link.Ban{Kind: link.LeaverBan}.Phrase())
	}
	return err
}

// awaitsBan keeps a leaver out until their game ends, which is when the ban is booked.
func (m *Manager) awaitsBan(who stats.Identity) bool {
	return m.games.hasLeaver(who) && m.Role(who) < command.Admin
}

func describeBan(whom string, ban store.Ban) *phrase.Phrase {
	if ban.Until.IsZero() {
		return phrase.New("Ban #%d keeps %s out for good. Reason: %s", ban.ID, whom, reasonOf(ban))
	}
	return phrase.New("Ban #%d keeps %s out for another %s. Reason: %s", ban.ID, whom, brief(time.Until(ban.Until)), reasonOf(ban))
}

func reasonOf(ban store.Ban) *phrase.Phrase { return league.BanReason(ban.Reason) }
