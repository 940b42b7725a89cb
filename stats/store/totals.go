package store

import (
	"cmp"
	"database/sql"

	"wisp/stats"
	"wisp/stats/store/query"
)

// Reader gives the read-only connections, for the site's own queries.
func (s *Store) Reader() *sql.DB { return s.reader }

func (t *tx) countActivity(g *stats.Game) error {
	count := func(kind, name string) error {
		return t.CountActivity(t.ctx, query.CountActivityParams{
			Kind: kind, Name: name, DurationMs: g.Duration.Milliseconds(), LastAt: g.StartedAt.UnixMilli(),
		})
	}
	return cmp.Or(count("map", g.Map), count("month", g.StartedAt.UTC().Format("2006-01")))
}

// heroCredit is what a player's game adds to their hero's totals, or takes out again if n is -1.
func heroCredit(onMap string, p stats.DotAPlayer, decided, won bool, n int) query.CreditHeroParams {
	h := query.CreditHeroParams{Hero: p.Hero, Map: onMap, Games: n, Kills: n * p.Kills, Deaths: n * p.Deaths, Assists: n * p.Assists}
	if decided && won {
		h.Wins = n
	} else if decided {
		h.Losses = n
	}
	return h
}

// putHeroes writes each hero once.
func (t *tx) putHeroes() (err error) {
	sums := map[string]query.CreditHeroParams{}
	for _, c := range t.credits {
		for _, h := range c.heroes {
			s := sums[h.Hero]
			h.Games, h.Wins, h.Losses = h.Games+s.Games, h.Wins+s.Wins, h.Losses+s.Losses
			h.Kills, h.Deaths, h.Assists = h.Kills+s.Kills, h.Deaths+s.Deaths, h.Assists+s.Assists
			h.Map = max(h.Map, s.Map)
			sums[h.Hero] = h
		}
	}
	delete(sums, "")
	for _, h := range sums {
		err = cmp.Or(err, t.CreditHero(t.ctx, h))
	}
	return err
}
