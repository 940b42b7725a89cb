package store

import (
	"cmp"
	"database/sql"
	"errors"
	"maps"
	"net/netip"
	"slices"

	"wisp/stats"
	"wisp/stats/store/query"
)

// credit is what a transaction adds to an account. It is written once, at the end,
// since a batch holds many games of the same people.
type credit struct {
	query.CreditAccountParams
	dota           query.CreditDotaParams
	heroes         []query.CreditHeroParams
	addresses      []netip.Addr
	stored, latest string // spellings of the name
}

// openAccount finds or adds an account.
func (t *tx) openAccount(who stats.Identity) (int64, error) {
	folded := who.Folded()
	if id, open := t.accounts[folded]; open {
		return id, nil
	}
	// An upsert that returns the id takes several times as long.
	account, err := t.AccountID(t.ctx, query.AccountIDParams(who))
	if errors.Is(err, sql.ErrNoRows) {
		account.Name = who.Name
		account.ID, err = t.AddAccount(t.ctx, query.AddAccountParams(who))
	}
	t.accounts[folded] = account.ID
	t.creditOf(account.ID).stored = account.Name
	return account.ID, err
}

func (t *tx) creditOf(account int64) *credit {
	c := t.credits[account]
	if c == nil {
		c = &credit{CreditAccountParams: query.CreditAccountParams{ID: account, FirstAt: forever, LastAt: always}}
		c.dota.AccountID, t.credits[account] = account, c
	}
	return c
}

func (c *credit) addGame(g *stats.Game, p stats.Player) {
	at := g.StartedAt.UnixMilli()
	if c.FirstAt = min(c.FirstAt, at); at >= c.LastAt {
		c.LastAt, c.latest = at, p.Name
	}
	c.Games++
	c.Stayed += g.StayRate(p)
	if p.LoadTime > 0 {
		c.Loads, c.LoadMs = c.Loads+1, c.LoadMs+p.LoadTime.Milliseconds()
	}
	if address := p.Address.Unmap(); address.IsValid() && !slices.Contains(c.addresses, address) {
		c.addresses = append(c.addresses, address)
	}
}

// creditDota adds a game to its players' DotA totals, or takes it out again if n is -1.
// The wins and losses of a league game are those that j books.
func (t *tx) creditDota(g *stats.Game, accounts []int64, j *judged, n int) {
	if g.DotA == nil || j != nil && j.ruling.Void {
		return
	}
	for _, p := range g.DotA.Players {
		i := slices.IndexFunc(g.Players, func(player stats.Player) bool { return player.PID == p.PID })
		if i < 0 || accounts[i] == 0 {
			continue
		}
		c := t.creditOf(accounts[i])
		d := &c.dota
		d.Games += n
		d.Kills += n * p.Kills
		d.Deaths += n * p.Deaths
		d.Assists += n * p.Assists
		d.CreepKills += n * p.CreepKills
		d.CreepDenies += n * p.CreepDenies
		d.NeutralKills += n * p.NeutralKills
		d.TowerKills += n * p.TowerKills
		d.RaxKills += n * p.RaxKills
		d.CourierKills += n * p.CourierKills
		decided, won := !g.Disputed() && g.DotA.Winner != "", g.DotA.Winner == p.Side
		if j != nil {
			result := j.entry.Parts[i].Result
			decided, won = result == stats.Winner || result == stats.Loser, result == stats.Winner
		}
		if decided && won {
			d.Wins += n
		} else if decided {
			d.Losses += n
		}
		c.heroes = append(c.heroes, heroCredit(g.Map, p, decided, won, n))
	}
}

func (t *tx) putCredits() error {
	err := t.putHeroes()
	for _, c := range slices.SortedFunc(maps.Values(t.credits), func(a, b *credit) int { return cmp.Compare(a.ID, b.ID) }) {
		if err == nil && c.Games > 0 && c.latest != c.stored {
			err = t.RespellAccount(t.ctx, query.RespellAccountParams{Name: c.latest, ID: c.ID, LastAt: c.LastAt})
		}
		if err == nil && c.Games > 0 {
			err = t.CreditAccount(t.ctx, c.CreditAccountParams)
		}
		if err == nil && c.dota != (query.CreditDotaParams{AccountID: c.ID}) {
			err = t.CreditDota(t.ctx, c.dota)
		}
		for _, address := range c.addresses {
			if err == nil {
				err = t.AddAddress(t.ctx, query.AddAddressParams{AccountID: c.ID, Address: address.String()})
			}
		}
	}
	return err
}
