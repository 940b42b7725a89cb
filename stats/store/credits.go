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
		d := &t.creditOf(accounts[i]).dota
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
		var wins, losses int
		if decided && won {
			wins = n
		} else if decided {
			losses = n
		}
		d.Wins, d.Losses = d.Wins+wins, d.Losses+losses
		if p.Hero != "" {
			h := t.heroOf(p.Hero)
			h.Map, h.Games, h.Wins, h.Losses = g.Map, h.Games+n, h.Wins+wins, h.Losses+losses
			h.Kills, h.Deaths, h.Assists = h.Kills+n*p.Kills, h.Deaths+n*p.Deaths, h.Assists+n*p.Assists
		}
	}
}

func (t *tx) heroOf(code string) *query.CreditHeroParams {
	if t.heroes[code] == nil {
		t.heroes[code] = &query.CreditHeroParams{Hero: code}
	}
	return t.heroes[code]
}

func (t *tx) countActivity(g *stats.Game) error {
	count := func(kind, name string) error {
		return t.CountActivity(t.ctx, query.CountActivityParams{
			Kind: kind, Name: name, DurationMs: g.Duration.Milliseconds(), LastAt: g.StartedAt.UnixMilli(),
		})
	}
	return cmp.Or(count("map", g.Map), count("month", g.StartedAt.UTC().Format("2006-01")))
}

func (t *tx) putCredits() (err error) {
	if t.firstGame != 0 {
		err = t.AddPlaysFrom(t.ctx, t.firstGame)
	}
	for _, h := range t.heroes {
		if err == nil {
			err = t.CreditHero(t.ctx, *h)
		}
	}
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
