package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"

	"wisp/stats"
	"wisp/stats/store/query"
)

// SaveResult stores a game whole or not at all, books it in its league, bans its
// leavers, and says what was booked. If a game with the same Key is there already,
// it changes nothing and gives that one's booking. Times are kept to the millisecond.
func (s *Store) SaveResult(ctx context.Context, g *stats.Game) (b Booking, err error) {
	a := &arrival{game: g, settled: make(chan bool, 1)}
	if !s.saveInCompany(ctx, a) {
		if err := s.saveAll(ctx, a); err != nil {
			return Booking{}, fmt.Errorf("storing game %q: %w", g.Name, err)
		}
	}
	return a.booking, nil
}

func (t *tx) saveResult(g *stats.Game) (Booking, error) {
	id, booked, err := t.addGame(g)
	repeated := errors.Is(err, ErrExists)
	if err != nil && !repeated {
		return Booking{}, err
	}
	if booked != nil {
		if err := t.bookNew(g, booked); err != nil {
			return Booking{}, err
		}
	}
	b, err := loadBooking(t.ctx, t.Queries, id)
	b.Repeated, b.Late = repeated, t.changedLater
	return b, err
}

// SaveGame is SaveResult for those who need only the game's id.
func (s *Store) SaveGame(ctx context.Context, g *stats.Game) (id int64, err error) {
	b, err := s.SaveResult(ctx, g)
	return b.GameID, err
}

// addGame stores a game and its outcome, and leaves the entry of a league game to
// the caller. If the key is taken it gives that game's id and ErrExists.
func (t *tx) addGame(g *stats.Game) (id int64, j *judged, err error) {
	if g.Key == "" {
		return 0, nil, errors.New("it has no key")
	}
	ctx, q := t.ctx, t.Queries
	if id, err = q.GameIDByKey(ctx, g.Key); !errors.Is(err, sql.ErrNoRows) {
		return id, nil, cmp.Or(err, ErrExists)
	}
	vote := cmp.Or(g.Vote, &stats.Vote{})
	id, err = q.AddGame(ctx, query.AddGameParams{
		HostKey: g.Key, Name: g.Name, Map: g.Map, MapPath: g.MapPath, Version: g.Version,
		OwnerRealm: g.Owner.Realm, OwnerName: g.Owner.Name, Private: g.Private, Seed: g.Seed,
		StartedAt: g.StartedAt.UnixMilli(), DurationMs: g.Duration.Milliseconds(), HasW3MMD: g.W3MMD != nil,
		League: g.League, Mode: g.Mode, Vote: string(vote.Kind), VoteTeam: vote.Team, VoteMs: vote.At.Milliseconds(),
	})
	if err != nil {
		return 0, nil, err
	}
	t.firstGame = cmp.Or(t.firstGame, id)
	accounts, err := t.addPlayers(id, g)
	if err != nil {
		return 0, nil, err
	}
	if j, err = t.judgeNew(id, g, accounts); err != nil {
		return 0, nil, err
	}
	for _, add := range []func(context.Context, *query.Queries, int64, *stats.Game) error{addDota, addW3MMD, addHistory} {
		if err := add(ctx, q, id, g); err != nil {
			return 0, nil, err
		}
	}
	t.creditDota(g, accounts, j, 1)
	return id, j, t.countActivity(g)
}

// addPlayers gives each player's account, or 0 for those who are not credited with the game.
func (t *tx) addPlayers(id int64, g *stats.Game) ([]int64, error) {
	accounts := make([]int64, len(g.Players))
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
			account, err := t.openAccount(p.Identity)
			if err != nil {
				return nil, err
			}
			t.creditOf(account).addGame(g, p)
			accounts[i], row.AccountID = account, sql.NullInt64{Int64: account, Valid: true}
		}
		if err := t.AddPlayer(t.ctx, row); err != nil {
			return nil, err
		}
	}
	return accounts, nil
}

func addDota(ctx context.Context, q *query.Queries, id int64, g *stats.Game) error {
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
		if err != nil {
			return err
		}
	}
	return nil
}

func addW3MMD(ctx context.Context, q *query.Queries, id int64, g *stats.Game) error {
	if g.W3MMD == nil {
		return nil
	}
	for _, p := range g.W3MMD.Players {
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
