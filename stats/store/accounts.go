package store

import (
	"context"
	"fmt"
	"time"

	"wisp/stats"
	"wisp/stats/store/query"
)

// PlayerSummary sums up the games that a player is credited with.
type PlayerSummary struct {
	stats.Identity // spelt as in the latest game
	Games          int
	First, Last    time.Time
	MeanLoad       time.Duration // 0 if no load time is known
	StayRate       float64       // mean share of a game for which they stayed, from 0 to 1
}

// DotaSummary sums up a player's DotA games. Those that are unfinished or
// disputed are neither wins nor losses.
type DotaSummary struct {
	stats.Identity
	Games, Wins, Losses int
	stats.DotAFigures
}

// PlayerSummary gives a player's record, or ErrNotFound if they have no game.
func (s *Store) PlayerSummary(ctx context.Context, who stats.Identity) (PlayerSummary, error) {
	a, err := s.read.Account(ctx, query.AccountParams(who))
	if err != nil {
		return PlayerSummary{}, fmt.Errorf("games of %q: %w", who.Name, notFound(err))
	}
	return PlayerSummary{
		Identity: stats.Identity{Realm: a.Realm, Name: a.Name}, Games: a.Games, First: instant(a.FirstAt), Last: instant(a.LastAt),
		MeanLoad: millis(a.LoadMs / max(a.Loads, 1)), StayRate: a.Stayed / float64(a.Games),
	}, nil
}

// DotaSummary gives a player's DotA record, or ErrNotFound if they have no such game.
func (s *Store) DotaSummary(ctx context.Context, who stats.Identity) (DotaSummary, error) {
	t, err := s.read.DotaTotals(ctx, query.DotaTotalsParams(who))
	if err != nil {
		return DotaSummary{}, fmt.Errorf("DotA games of %q: %w", who.Name, notFound(err))
	}
	return DotaSummary{
		Identity: stats.Identity{Realm: t.Realm, Name: t.Name}, Games: t.Games, Wins: t.Wins, Losses: t.Losses,
		DotAFigures: stats.DotAFigures{
			Kills: t.Kills, Deaths: t.Deaths, Assists: t.Assists,
			CreepKills: t.CreepKills, CreepDenies: t.CreepDenies, NeutralKills: t.NeutralKills,
			TowerKills: t.TowerKills, RaxKills: t.RaxKills, CourierKills: t.CourierKills,
		},
	}, nil
}

func creditAccount(ctx context.Context, q *query.Queries, g *stats.Game, p stats.Player) (account int64, err error) {
	at := g.StartedAt.UnixMilli()
	credit := query.CreditAccountParams{
		Realm: p.Realm, Name: p.Name, FirstAt: at, LastAt: at, LoadMs: p.LoadTime.Milliseconds(), Stayed: g.StayRate(p),
	}
	if p.LoadTime > 0 {
		credit.Loads = 1
	}
	if account, err = q.CreditAccount(ctx, credit); err != nil || !p.Address.IsValid() {
		return account, err
	}
	return account, q.AddAddress(ctx, query.AddAddressParams{AccountID: account, Address: p.Address.Unmap().String()})
}

func creditDota(ctx context.Context, q *query.Queries, g *stats.Game, p stats.DotAPlayer, account int64) error {
	credit := query.CreditDotaParams{
		AccountID: account, Kills: p.Kills, Deaths: p.Deaths, Assists: p.Assists,
		CreepKills: p.CreepKills, CreepDenies: p.CreepDenies, NeutralKills: p.NeutralKills,
		TowerKills: p.TowerKills, RaxKills: p.RaxKills, CourierKills: p.CourierKills,
	}
	switch {
	case g.Disputed() || g.DotA.Winner == "":
	case g.DotA.Winner == p.Side:
		credit.Wins = 1
	default:
		credit.Losses = 1
	}
	return q.CreditDota(ctx, credit)
}
