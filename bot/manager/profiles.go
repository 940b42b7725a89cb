package manager

import (
	"context"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/stats/store"
)

const (
	joinersKept = 20_000
	// joinTime is how long a player who was looked up may be missing from their lobby's status.
	joinTime = 10 * time.Second
)

// Lookup implements link.Manager. It reads the database, which waits for no writer.
func (m *Manager) Lookup(ctx context.Context, j link.Joiner) (link.Profile, error) {
	for {
		before := m.joiners.refreshCount()
		profile, err := m.profile(ctx, j)
		if err != nil || m.joiners.remember(j, profile, before) {
			return profile, err
		}
	}
}

func (m *Manager) profile(ctx context.Context, j link.Joiner) (link.Profile, error) {
	s := m.settings.Load()
	p := link.Profile{Role: m.Role(j.Identity), Country: s.countries.Of(j.Address), Language: m.languageOf(ctx, j.Identity)}
	chat := m.realm(j.Realm)
	p.Reserved = s.Options.ReserveAdmins && p.Role >= command.Admin || s.Options.ReserveFriends && chat != nil && chat.IsFriend(j.Name)
	if s.blocklist.Blocks(j.Address) {
		p.Ban.Kind = link.BlocklistBan
		return p, nil
	}
	switch ban, banned, err := m.banOn(ctx, j.Identity, j.Address); {
	case err != nil:
		return p, err
	case banned:
		p.Ban = banNotice(ban)
	case m.awaitsBan(j.Identity):
		p.Ban.Kind = link.LeaverBan
	}
	if j.League == "" {
		return p, nil
	}
	err := m.addStanding(ctx, j, &p)
	return p, err
}

func banNotice(ban store.Ban) link.Ban {
	return link.Ban{Kind: link.StoredBan, ID: ban.ID, Until: ban.Until, Reason: ban.Reason}
}

// joiners remembers what hosts were told, so that they can be told of a change.
type joiners struct {
	refreshing turn

	mu        sync.Mutex
	told      *simplelru.LRU[link.Joiner, toldProfile]
	countries *simplelru.LRU[stats.Identity, string]
	refreshes int
}

type toldProfile struct {
	link.Update
	at time.Time
}

func newJoiners() *joiners {
	return &joiners{refreshing: newTurn(), told: newLRU[link.Joiner, toldProfile](joinersKept), countries: newLRU[stats.Identity, string](joinersKept)}
}

func (js *joiners) refreshCount() int {
	js.mu.Lock()
	defer js.mu.Unlock()
	return js.refreshes
}

// remember is false if a refresh has begun since the profile was read: it would miss this joiner.
func (js *joiners) remember(j link.Joiner, p link.Profile, refreshCount int) bool {
	js.mu.Lock()
	defer js.mu.Unlock()
	if js.refreshes != refreshCount {
		return false
	}
	js.told.Add(j, toldProfile{link.Update{Joiner: j, Profile: p}, time.Now()})
	js.countries.Add(j.Folded(), p.Country)
	return true
}

// country is that of the player's latest join.
func (js *joiners) country(who stats.Identity) string {
	js.mu.Lock()
	defer js.mu.Unlock()
	country, _ := js.countries.Get(who.Folded())
	return country
}

// beginRefresh gives all that was told, and forgets it for players who are gone.
func (js *joiners) beginRefresh(present map[stats.Identity]bool) (kept []toldProfile, refreshCount int) {
	js.mu.Lock()
	defer js.mu.Unlock()
	js.refreshes++
	for _, told := range js.told.Values() {
		if _, here := present[told.Joiner.Folded()]; here || time.Since(told.at) < joinTime {
			kept = append(kept, told)
		} else {
			js.told.Remove(told.Joiner)
		}
	}
	return kept, js.refreshes
}

// reach says whose profiles a change matters to.
type reach bool

const (
	inLobbies  reach = false
	everywhere reach = true // rights count in running games too
)

// refreshProfiles sends the host each profile that is no longer what it was told.
func (m *Manager) refreshProfiles(ctx context.Context, where reach) {
	m.refreshSome(ctx, where, func(link.Joiner) bool { return true })
}

// keepProfilesFresh waits for no re-rating, which may take minutes.
func (m *Manager) keepProfilesFresh(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-m.stale:
			m.refreshProfiles(ctx, inLobbies)
			if m.cfg.Cluster != nil {
				time.Sleep(clusterRefreshPause)
			}
		}
	}
}

func only(who stats.Identity) func(link.Joiner) bool {
	return func(j link.Joiner) bool { return j.Is(who) }
}

func (m *Manager) refreshSome(ctx context.Context, where reach, meant func(link.Joiner) bool) {
	ctx = context.WithoutCancel(ctx) // the change stands, whether or not its author still waits
	defer m.joiners.refreshing.take()()
	inLobby := map[stats.Identity]bool{}
	for _, game := range m.Games() {
		for _, p := range game.Players {
			inLobby[p.Folded()] = inLobby[p.Folded()] || isLobby(game)
		}
	}
	kept, count := m.joiners.beginRefresh(inLobby)
	for _, told := range kept {
		if waiting, seen := inLobby[told.Joiner.Folded()]; seen && !waiting && where == inLobbies || !meant(told.Joiner) {
			continue
		}
		profile, err := m.profile(ctx, told.Joiner)
		if err == nil && profile != told.Profile {
			m.joiners.remember(told.Joiner, profile, count)
			err = m.cfg.Host.Order(ctx, "", link.Order{Update: &link.Update{Joiner: told.Joiner, Profile: profile}})
		}
		if err != nil {
			m.cfg.Log.Warn("cannot bring a player's profile up to date", "player", told.Joiner.Name, "error", err)
		}
	}
}
