package store

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"strings"
	"time"

	"wisp/stats"
	"wisp/stats/store/query"
)

const (
	forever = math.MaxInt64 // as the end of a ban
	all     = -1            // as a LIMIT
)

// Target is whom a ban keeps out: a name on its realm, addresses on every realm, or both.
type Target struct {
	Player stats.Identity `json:"player,omitzero"`
	Range  netip.Prefix   `json:"-"`
}

// ParseRange reads an address, or a range such as 192.0.2.0/24.
func ParseRange(text string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		return Only(address), nil
	}
	network, err := netip.ParsePrefix(text)
	if err != nil {
		return netip.Prefix{}, refuse("%q is no address or range; write one as 192.0.2.7 or 192.0.2.0/24", text)
	}
	return network.Masked(), nil
}

// Only is the range that holds one address.
func Only(address netip.Addr) netip.Prefix {
	return netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen())
}

// TargetInGame adds the player's address, unless a whole local network may
// share it. An unproved name may be somebody else's, so then the address goes alone.
func TargetInGame(p stats.Player) Target {
	switch {
	case !p.Address.IsGlobalUnicast() || p.Address.IsPrivate():
		return Target{Player: p.Identity}
	case !p.Verified && p.Realm != stats.LAN:
		return Target{Range: Only(p.Address)}
	}
	return Target{Player: p.Identity, Range: Only(p.Address)}
}

// Covers tells whether a ban on t would keep out a player who comes from an address.
func (t Target) Covers(who stats.Identity, from netip.Addr) bool {
	return t.Player.Is(who) || t.Range.Contains(from.Unmap())
}

// String gives name@realm, the range, or both.
func (t Target) String() string {
	if t.Player.Name == "" {
		return t.network()
	}
	return strings.TrimSuffix(label(t.Player)+" "+t.network(), " ")
}

func (t Target) network() string {
	if !t.Range.IsValid() {
		return ""
	}
	return t.Range.Masked().String()
}

func (t Target) validate() error {
	switch {
	case t.Player.Name == "" && !t.Range.IsValid():
		return refuse("a ban needs a name, an address or a range")
	case t.Player.Name != "" && t.Player.Realm == "":
		return refuse("a ban on a name needs its realm")
	case t.Range.Bits() == 0:
		return refuse("that range would ban everybody; name a smaller one")
	case t.Range.Addr().Is4In6():
		return refuse("write an IPv4 range in its plain form, as 192.0.2.0/24")
	}
	return nil
}

// Ban is one ban, running or past.
type Ban struct {
	ID  int64  `json:"id"`
	Key string `json:"-"` // if set, the ban is stored once per key
	Target
	Reason    string         `json:"reason"`
	By        stats.Identity `json:"by,omitzero"` // empty if Automatic
	At        time.Time      `json:"at"`
	Until     time.Time      `json:"until,omitzero"` // zero if for ever
	GameKey   string         `json:"-"`
	GameName  string         `json:"game_name,omitzero"`
	GameID    int64          `json:"game_id,omitzero"` // 0 until that game is stored
	Automatic bool           `json:"automatic"`
	League    string         `json:"league,omitzero"` // whose rules made an automatic ban
	LiftedBy  stats.Identity `json:"lifted_by,omitzero"`
	LiftedAt  time.Time      `json:"lifted_at,omitzero"`
}

// Active tells whether the ban is neither lifted nor over.
func (b Ban) Active(now time.Time) bool {
	return b.LiftedAt.IsZero() && (b.Until.IsZero() || b.Until.After(now))
}

// BanOrder asks for a ban.
type BanOrder struct {
	Target
	Length            time.Duration // 0 is for ever
	Reason            string
	GameKey, GameName string // of the game that gave cause, which need not be stored yet
}

// AddBan bans from now on, beside any ban that is running. It also gives the id of the audit entry.
func (s *Store) AddBan(ctx context.Context, by stats.Identity, order BanOrder) (ban Ban, auditID int64, err error) {
	if order.Length < 0 {
		return Ban{}, 0, refuse("a ban's length cannot be negative")
	}
	err = s.write(ctx, func(t *tx) error {
		ban = Ban{Target: order.Target, Reason: order.Reason, By: by, At: t.now, GameKey: order.GameKey, GameName: order.GameName}
		if order.Length > 0 {
			ban.Until = t.now.Add(order.Length)
		}
		id, err := t.addBan(ban, sql.NullInt64{})
		if err != nil {
			return err
		}
		auditID, err = t.log(by, query.AddAuditParams{Deed: string(ActionBan), Subject: ban.String(), Detail: ban.Reason, Target: id})
		if err != nil {
			return err
		}
		ban, err = loadBan(t.ctx, t.Queries, id)
		return err
	})
	return ban, auditID, err
}

// addBan gives sql.ErrNoRows if the key is taken.
func (t *tx) addBan(b Ban, played sql.NullInt64) (int64, error) {
	if err := b.validate(); err != nil {
		return 0, err
	}
	if b.Player.Name == "" {
		b.Player.Realm = ""
	}
	return t.AddBan(t.ctx, query.AddBanParams{
		BanKey: sql.NullString{String: b.Key, Valid: b.Key != ""}, Realm: b.Player.Realm, Name: b.Player.Name, Network: b.network(),
		Reason: b.Reason, ByRealm: b.By.Realm, ByName: b.By.Name, MadeAt: b.At.UnixMilli(), EndsAt: b.end(),
		GameKey: b.GameKey, GameName: b.GameName, League: b.League, Played: played,
	})
}

func (b Ban) end() int64 {
	if b.Until.IsZero() {
		return forever
	}
	return b.Until.UnixMilli()
}

// CheckBan gives the ban that keeps a player out for longest, if any does. Either
// who or from may be zero. It reads the database each time, and waits for no writer.
func (s *Store) CheckBan(ctx context.Context, who stats.Identity, from netip.Addr) (ban Ban, banned bool, err error) {
	return s.longestBan(ctx, who, from, true)
}

// CheckManualBan is CheckBan for somebody whom automatic bans do not bind.
func (s *Store) CheckManualBan(ctx context.Context, who stats.Identity, from netip.Addr) (ban Ban, banned bool, err error) {
	return s.longestBan(ctx, who, from, false)
}

func (s *Store) longestBan(ctx context.Context, who stats.Identity, from netip.Addr, automaticToo bool) (ban Ban, banned bool, err error) {
	var networks []string
	for from, bits := from.Unmap(), 1; bits <= from.BitLen(); bits++ {
		networks = append(networks, netip.PrefixFrom(from, bits).Masked().String())
	}
	bans, err := activeBans(ctx, s.read, who, networks)
	for _, b := range bans {
		if (automaticToo || !b.Automatic) && (!banned || b.end() > ban.end()) {
			ban, banned = b, true
		}
	}
	return ban, banned, err
}

func activeBans(ctx context.Context, q *query.Queries, who stats.Identity, networks []string) (bans []Ban, err error) {
	var named, ranged []query.BanDetail
	if who.Name != "" {
		if named, err = q.BansOfName(ctx, query.BansOfNameParams{Realm: who.Realm, Name: who.Name, ID: forever, Size: all}); err != nil {
			return nil, err
		}
	}
	if len(networks) > 0 {
		if ranged, err = q.BansOfNetworks(ctx, networks); err != nil {
			return nil, err
		}
	}
	now := time.Now()
	for _, row := range append(named, ranged...) {
		if b := banOf(row); b.Active(now) && !slices.ContainsFunc(bans, func(seen Ban) bool { return seen.ID == b.ID }) {
			bans = append(bans, b)
		}
	}
	return bans, nil
}

// RunningBans lists those on a name or on exactly a range.
func (s *Store) RunningBans(ctx context.Context, target Target) ([]Ban, error) {
	return runningBans(ctx, s.read, target)
}

func runningBans(ctx context.Context, q *query.Queries, target Target) ([]Ban, error) {
	var networks []string
	if target.Range.IsValid() {
		networks = []string{target.network()}
	}
	return activeBans(ctx, q, target.Player, networks)
}

// Unban lifts all RunningBans, or gives ErrNotFound.
func (s *Store) Unban(ctx context.Context, by stats.Identity, target Target, reason string) (lifted []Ban, auditID int64, err error) {
	err = s.write(ctx, func(t *tx) (err error) {
		if lifted, err = runningBans(t.ctx, t.Queries, target); err != nil {
			return err
		} else if len(lifted) == 0 {
			return ErrNotFound
		}
		auditID, err = t.lift(by, target, reason, lifted...)
		return err
	})
	return lifted, auditID, err
}

// LiftBan lifts one ban, even a past one: an automatic ban's points go with it.
func (s *Store) LiftBan(ctx context.Context, by stats.Identity, id int64, reason string) (auditID int64, err error) {
	err = s.write(ctx, func(t *tx) error {
		ban, err := loadBan(t.ctx, t.Queries, id)
		if err != nil {
			return err
		} else if !ban.LiftedAt.IsZero() {
			return refuse("ban %d is lifted already", id)
		}
		auditID, err = t.lift(by, ban.Target, reason, ban)
		return err
	})
	return auditID, err
}

func (t *tx) lift(by stats.Identity, target Target, reason string, bans ...Ban) (int64, error) {
	id, err := t.log(by, query.AddAuditParams{Deed: string(ActionLift), Subject: target.String(), Detail: reason, Target: bans[0].ID})
	if err != nil {
		return 0, err
	}
	return id, t.setLifted(id, bans...)
}

// setLifted lifts bans in the name of an audit entry, or puts them back if that is 0.
func (t *tx) setLifted(auditID int64, bans ...Ban) error {
	for _, b := range bans {
		if err := t.SetLifted(t.ctx, query.SetLiftedParams{LiftedIn: auditID, ID: b.ID}); err != nil {
			return err
		}
	}
	for _, b := range bans {
		if err := t.fitBans(b.Player); err != nil {
			return err
		}
	}
	return nil
}

// Ban gives one ban, or ErrNotFound.
func (s *Store) Ban(ctx context.Context, id int64) (Ban, error) { return loadBan(ctx, s.read, id) }

func loadBan(ctx context.Context, q *query.Queries, id int64) (Ban, error) {
	row, err := q.Ban(ctx, id)
	if err != nil {
		return Ban{}, fmt.Errorf("ban %d: %w", id, notFound(err))
	}
	return banOf(row), nil
}

// BanFilter picks bans. The zero value picks the running ones of every realm.
type BanFilter struct {
	Realm string // bans on addresses alone belong to every realm
	Past  bool   // also those that are lifted or over
}

// Bans lists bans, newest first.
func (s *Store) Bans(ctx context.Context, filter BanFilter, page Page) ([]Ban, error) {
	params := query.BansBeforeParams{Before: page.before(), Size: page.size(), Realm: filter.Realm, EndsAfter: time.Now().UnixMilli()}
	if filter.Past {
		params.EndsAfter, params.LastLift = math.MinInt64, math.MaxInt64
	}
	rows, err := s.read.BansBefore(ctx, params)
	return each(rows, banOf), err
}

// BanHistory lists all bans on a name, newest first.
func (s *Store) BanHistory(ctx context.Context, who stats.Identity, page Page) ([]Ban, error) {
	rows, err := s.read.BansOfName(ctx, query.BansOfNameParams{Realm: who.Realm, Name: who.Name, ID: page.before(), Size: page.size()})
	return each(rows, banOf), err
}

// CountBans counts the running bans of a realm, or of every realm if it is empty.
func (s *Store) CountBans(ctx context.Context, realm string) (int, error) {
	n, err := s.read.CountBans(ctx, query.CountBansParams{Now: time.Now().UnixMilli(), Realm: realm})
	return int(n), err
}

func banOf(row query.BanDetail) Ban {
	b := Ban{
		ID: row.ID, Key: row.BanKey, Reason: row.Reason, By: stats.Identity{Realm: row.ByRealm, Name: row.ByName}, At: instant(row.MadeAt),
		GameKey: row.GameKey, GameName: row.GameName, GameID: row.GameID.Int64, Automatic: row.League != "", League: row.League,
		LiftedBy: stats.Identity{Realm: row.LifterRealm.String, Name: row.LifterName.String},
	}
	b.Player = stats.Identity{Realm: row.Realm, Name: row.Name}
	b.Range, _ = netip.ParsePrefix(row.Network) // none is stored empty, and is the zero Prefix
	if row.EndsAt != forever {
		b.Until = instant(row.EndsAt)
	}
	if row.LiftedAt.Valid {
		b.LiftedAt = instant(row.LiftedAt.Int64)
	}
	return b
}
