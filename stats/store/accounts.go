package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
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
// disputed are neither wins nor losses. A league game counts as it is booked, and a void one not at all.
type DotaSummary struct {
	stats.Identity
	Games, Wins, Losses int
	stats.DotAFigures
}

// PlayerSummary gives a player's record, or ErrNotFound if they have no game.
func (s *Store) PlayerSummary(ctx context.Context, who stats.Identity) (PlayerSummary, error) {
	a, err := s.read.Account(ctx, query.AccountParams(who))
	if err == nil && a.Games == 0 {
		err = ErrNotFound
	}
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

// openAccount finds or adds an account, and respells it unless it has played after at.
func openAccount(ctx context.Context, q *query.Queries, who stats.Identity, at int64) (int64, error) {
	// An upsert that returns the id takes several times as long.
	account, err := q.AccountID(ctx, query.AccountIDParams(who))
	if errors.Is(err, sql.ErrNoRows) {
		return q.AddAccount(ctx, query.AddAccountParams(who))
	} else if err == nil && account.Name != who.Name {
		err = q.RespellAccount(ctx, query.RespellAccountParams{Name: who.Name, ID: account.ID, LastAt: at})
	}
	return account.ID, err
}

func creditAccount(ctx context.Context, q *query.Queries, g *stats.Game, p stats.Player) (int64, error) {
	account, err := openAccount(ctx, q, p.Identity, g.StartedAt.UnixMilli())
	if err != nil {
		return 0, err
	}
	credit := query.CreditAccountParams{ID: account, At: g.StartedAt.UnixMilli(), LoadMs: p.LoadTime.Milliseconds(), Stayed: g.StayRate(p)}
	if p.LoadTime > 0 {
		credit.Loads = 1
	}
	if err := q.CreditAccount(ctx, credit); err != nil || !p.Address.IsValid() {
		return account, err
	}
	return account, q.AddAddress(ctx, query.AddAddressParams{AccountID: account, Address: p.Address.Unmap().String()})
}

// creditDota adds a game to its players' DotA totals, or takes it out again if n is -1.
// The wins and losses of a league game are those that j books.
func (t *tx) creditDota(g *stats.Game, accounts []int64, j *judged, n int) error {
	if g.DotA == nil || j != nil && j.ruling.Void {
		return nil
	}
	for _, p := range g.DotA.Players {
		i := slices.IndexFunc(g.Players, func(player stats.Player) bool { return player.PID == p.PID })
		if i < 0 || accounts[i] == 0 {
			continue
		}
		credit := query.CreditDotaParams{
			AccountID: accounts[i], Games: n, Kills: n * p.Kills, Deaths: n * p.Deaths, Assists: n * p.Assists,
			CreepKills: n * p.CreepKills, CreepDenies: n * p.CreepDenies, NeutralKills: n * p.NeutralKills,
			TowerKills: n * p.TowerKills, RaxKills: n * p.RaxKills, CourierKills: n * p.CourierKills,
		}
		decided, won := !g.Disputed() && g.DotA.Winner != "", g.DotA.Winner == p.Side
		if j != nil {
			result := j.entry.Parts[i].Result
			decided, won = result == stats.Winner || result == stats.Loser, result == stats.Winner
		}
		if decided && won {
			credit.Wins = n
		} else if decided {
			credit.Losses = n
		}
		if err := t.CreditDota(t.ctx, credit); err != nil {
			return err
		}
	}
	return nil
}
