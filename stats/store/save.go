package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"wisp/stats"
	"wisp/stats/store/query"
)

// SaveGame stores a game whole or not at all, and gives its id. If a game with
// the same Key is there already, it gives that one's id and changes nothing.
// Times are kept to the millisecond.
func (s *Store) SaveGame(ctx context.Context, g *stats.Game) (id int64, err error) {
	if g.Key == "" {
		return 0, fmt.Errorf("storing game %q: it has no key", g.Name)
	}
	err = inTransaction(ctx, s.writer, func(q *query.Queries) (err error) {
		if id, err = q.GameIDByKey(ctx, g.Key); errors.Is(err, sql.ErrNoRows) {
			// Cancelling ctx still ends the transaction, and so the driver needs no goroutine for each row.
			id, err = addGame(context.WithoutCancel(ctx), q, g)
		}
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("storing game %q: %w", g.Name, err)
	}
	return id, nil
}

func addGame(ctx context.Context, q *query.Queries, g *stats.Game) (int64, error) {
	id, err := q.AddGame(ctx, query.AddGameParams{
		HostKey: g.Key, Name: g.Name, Map: g.Map, MapPath: g.MapPath, Version: g.Version,
		OwnerRealm: g.Owner.Realm, OwnerName: g.Owner.Name, Private: g.Private, Seed: g.Seed,
		StartedAt: g.StartedAt.UnixMilli(), DurationMs: g.Duration.Milliseconds(), HasW3MMD: g.W3MMD != nil,
	})
	if err != nil {
		return 0, err
	}
	accounts, err := addPlayers(ctx, q, id, g)
	if err != nil {
		return 0, err
	}
	if err := addDota(ctx, q, id, g, accounts); err != nil {
		return 0, err
	}
	if err := addW3MMD(ctx, q, id, g.W3MMD); err != nil {
		return 0, err
	}
	return id, addHistory(ctx, q, id, g)
}

// addPlayers gives the accounts of those who are credited with the game, by PID.
func addPlayers(ctx context.Context, q *query.Queries, id int64, g *stats.Game) (map[uint8]int64, error) {
	accounts := map[uint8]int64{}
	for i, p := range g.Players {
		row := query.AddPlayerParams{
			GameID: id, Position: i, Realm: p.Realm, Name: p.Name, PID: p.PID, Color: p.Color, Team: p.Team,
			Observer: p.Observer, Verified: p.Verified,
			LoadMs: p.LoadTime.Milliseconds(), LeftMs: p.LeftAt.Milliseconds(), Reason: string(p.Left),
		}
		if p.Address.IsValid() {
			row.Address = p.Address.String()
		}
		if p.Credited() {
			account, err := creditAccount(ctx, q, g, p)
			if err != nil {
				return nil, err
			}
			accounts[p.PID], row.AccountID = account, sql.NullInt64{Int64: account, Valid: true}
		}
		if err := q.AddPlayer(ctx, row); err != nil {
			return nil, err
		}
	}
	return accounts, nil
}

func addDota(ctx context.Context, q *query.Queries, id int64, g *stats.Game, accounts map[uint8]int64) error {
	d := g.DotA
	if d == nil {
		return nil
	}
	err := q.AddDotaGame(ctx, query.AddDotaGameParams{
		GameID: id, Winner: string(d.Winner), Mode: d.Mode, ClockMs: d.Clock.Milliseconds(), Reporter: d.Reporter,
	})
	if err != nil {
		return err
	}
	for _, p := range d.Players {
		err := q.AddDotaPlayer(ctx, query.AddDotaPlayerParams{
			GameID: id, Color: p.Color, PID: p.PID, Name: p.Name, Side: string(p.Side), Hero: p.Hero, Level: p.Level, Gold: p.Gold,
			Kills: p.Kills, Deaths: p.Deaths, Assists: p.Assists,
			CreepKills: p.CreepKills, CreepDenies: p.CreepDenies, NeutralKills: p.NeutralKills,
			TowerKills: p.TowerKills, RaxKills: p.RaxKills, CourierKills: p.CourierKills,
			Item1: p.Items[0], Item2: p.Items[1], Item3: p.Items[2], Item4: p.Items[3], Item5: p.Items[4], Item6: p.Items[5],
		})
		if account, credited := accounts[p.PID]; err == nil && credited {
			err = creditDota(ctx, q, g, p, account)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func addW3MMD(ctx context.Context, q *query.Queries, id int64, result *stats.W3MMD) error {
	if result == nil {
		return nil
	}
	for _, p := range result.Players {
		err := q.AddMMDPlayer(ctx, query.AddMMDPlayerParams{
			GameID: id, Number: p.Number, Name: p.Name, Flag: string(p.Flag), Reporter: p.Reporter, Leaver: p.Leaver, Practicing: p.Practicing,
		})
		if err != nil {
			return err
		}
		for _, v := range p.Vars {
			err := q.AddMMDVar(ctx, query.AddMMDVarParams{
				GameID: id, Number: p.Number, Name: v.Name, IsText: v.IsText, NumberValue: v.Number, TextValue: v.Text,
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func addHistory(ctx context.Context, q *query.Queries, id int64, g *stats.Game) error {
	for i, reason := range g.Disputes {
		if err := q.AddDispute(ctx, query.AddDisputeParams{GameID: id, Position: i, Reason: reason}); err != nil {
			return err
		}
	}
	for i, e := range g.Events {
		err := q.AddEvent(ctx, query.AddEventParams{
			GameID: id, Position: i, AtMs: e.At.Milliseconds(), Kind: string(e.Kind),
			Actor: e.Actor, Target: e.Target, Detail: e.Detail, Sender: e.Sender,
		})
		if err != nil {
			return err
		}
	}
	for i, c := range g.Chat {
		err := q.AddChatLine(ctx, query.AddChatLineParams{
			GameID: id, Position: i, AtMs: c.At.Milliseconds(), Name: c.Name, Scope: string(c.Scope), Line: c.Text,
		})
		if err != nil {
			return err
		}
	}
	return nil
}
