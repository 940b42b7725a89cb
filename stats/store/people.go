package store

import (
	"context"
	"database/sql"
	"errors"
	"net/netip"
	"slices"
	"time"

	"wisp/stats"
	"wisp/stats/store/query"
)

// Admin is a player with an admin's rights on their own realm.
type Admin struct {
	stats.Identity
	AddedBy stats.Identity `json:"added_by"`
	AddedAt time.Time      `json:"added_at"`
}

// AddAdmin makes a player an admin, or gives ErrExists.
func (s *Store) AddAdmin(ctx context.Context, by, who stats.Identity) error {
	return s.write(ctx, func(t *tx) error {
		if err := t.addAdmin(Admin{Identity: who, AddedBy: by, AddedAt: t.now}); err != nil {
			return err
		}
		_, err := t.log(by, query.AddAuditParams{Deed: string(ActionAddAdmin), Subject: label(who)})
		return err
	})
}

func (t *tx) addAdmin(a Admin) error {
	if a.Realm == "" || a.Name == "" {
		return refuse("an admin needs a name and a realm")
	}
	added, err := t.AddAdmin(t.ctx, query.AddAdminParams{
		Realm: a.Realm, Name: a.Name, ByRealm: a.AddedBy.Realm, ByName: a.AddedBy.Name, AddedAt: a.AddedAt.UnixMilli(),
	})
	if err == nil && added == 0 {
		return ErrExists
	}
	return err
}

// RemoveAdmin takes an admin's rights away, or gives ErrNotFound.
func (s *Store) RemoveAdmin(ctx context.Context, by, who stats.Identity) error {
	return s.write(ctx, func(t *tx) error {
		removed, err := t.RemoveAdmin(t.ctx, query.RemoveAdminParams(who))
		if err != nil {
			return err
		} else if removed == 0 {
			return ErrNotFound
		}
		_, err = t.log(by, query.AddAuditParams{Deed: string(ActionRemoveAdmin), Subject: label(who)})
		return err
	})
}

// Admins lists a realm's admins by name, or every realm's if realm is empty.
func (s *Store) Admins(ctx context.Context, realm string) ([]Admin, error) {
	rows, err := s.read.Admins(ctx)
	rows = slices.DeleteFunc(rows, func(a query.Admin) bool { return realm != "" && stats.Fold(a.Realm) != stats.Fold(realm) })
	return each(rows, func(a query.Admin) Admin {
		return Admin{stats.Identity{Realm: a.Realm, Name: a.Name}, stats.Identity{Realm: a.ByRealm, Name: a.ByName}, instant(a.AddedAt)}
	}), err
}

// SetLanguage keeps a player's own choice, which is not audited. "" means none.
func (s *Store) SetLanguage(ctx context.Context, who stats.Identity, language string) error {
	return s.write(ctx, func(t *tx) error {
		return t.SetLanguage(t.ctx, query.SetLanguageParams{Realm: who.Realm, Name: who.Name, Language: language})
	})
}

// Language gives the language that a player chose, or "".
func (s *Store) Language(ctx context.Context, who stats.Identity) (string, error) {
	language, err := s.read.Language(ctx, query.LanguageParams(who))
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return language, err
}

// Alt is an account that has played from one of another's addresses.
type Alt struct {
	stats.Identity
	Address netip.Addr `json:"-"` // one that they share
	Games   int        `json:"games"`
	Last    time.Time  `json:"last"`
}

// MaxAlts is the most accounts that Alts lists.
const MaxAlts = 100

// Alts lists the accounts that share an address with a player, the last to have played first.
func (s *Store) Alts(ctx context.Context, who stats.Identity) ([]Alt, error) {
	rows, err := s.read.Alts(ctx, query.AltsParams{Realm: who.Realm, Name: who.Name, Limit: MaxAlts})
	return each(rows, func(a query.AltsRow) Alt {
		address, _ := netip.ParseAddr(a.Address) // stored from a valid one
		return Alt{stats.Identity{Realm: a.Realm, Name: a.Name}, address, a.Games, instant(a.LastAt)}
	}), err
}
