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
