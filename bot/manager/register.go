package manager

import (
	"cmp"
	"context"
	"math"
	"slices"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/stats/store"
)

var wholeList = store.Page{Size: math.MaxInt32}

// Access gives what Lookup would say of bans and admins, for hosts to go by while the manager is away.
func (m *Manager) Access(ctx context.Context) (access link.Access, err error) {
	s := m.settings.Load()
	var staff []stats.Identity
	for who := range *m.admins.set.Load() {
		staff = append(staff, who)
	}
	for _, r := range s.RealmOptions {
		for _, name := range r.RootAdmins {
			staff = append(staff, stats.Identity{Realm: r.Name, Name: name})
		}
	}
	// In a fixed order, so that hosts do not take an unchanged list for a new one.
	slices.SortFunc(staff, func(a, b stats.Identity) int {
		return cmp.Or(cmp.Compare(a.Realm, b.Realm), cmp.Compare(a.Name, b.Name))
	})
	for _, who := range staff {
		access.Staff = append(access.Staff, link.Staff{Identity: who, Role: m.Role(who), Reserved: s.Options.ReserveAdmins})
	}
	bans, err := m.cfg.Store.Bans(ctx, store.BanFilter{}, wholeList)
	for _, ban := range bans {
		if !ban.Automatic || m.Role(ban.Player) < command.Admin {
			access.Bans = append(access.Bans, link.Banned{Player: ban.Player, Range: ban.Range, Ban: banNotice(ban)})
		}
	}
	return access, err
}

// Ratings is the like for each league's present season. It leaves out ban points, and the games of earlier seasons.
func (m *Manager) Ratings(ctx context.Context) (all []link.Ratings, err error) {
	for _, rules := range m.settings.Load().Leagues {
		profile := func(s store.Standing) link.Profile {
			return link.Profile{Standing: s.ForLobby(), Games: s.Games, LeaveBan: rules.Bans.Length(0, s.Games)}
		}
		newcomer, err := m.cfg.Store.Standing(ctx, rules.Name, stats.Identity{})
		if err != nil {
			return nil, err
		}
		ladder, err := m.cfg.Store.Ladder(ctx, store.LadderQuery{League: rules.Name, Size: wholeList.Size})
		if err != nil {
			return nil, err
		}
		ratings := link.Ratings{League: rules.Name, Newcomer: profile(newcomer)}
		for _, s := range ladder.Standings {
			ratings.Players = append(ratings.Players, link.Rated{Identity: s.Identity, Profile: profile(s)})
		}
		all = append(all, ratings)
	}
	return all, nil
}
