package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"slices"

	"wisp/stats"
	"wisp/stats/store/query"
)

// Game gives all that is stored of a game, or ErrNotFound.
func (s *Store) Game(ctx context.Context, id int64) (g *stats.Game, err error) {
	err = inTransaction(ctx, s.reader, func(q *query.Queries) error {
		g, err = wholeGame(ctx, q, id)
		return err
	})
	return g, err
}

func wholeGame(ctx context.Context, q *query.Queries, id int64) (*stats.Game, error) {
	g := &stats.Game{ID: id}
	for _, load := range []func(context.Context, *query.Queries, *stats.Game) error{
		loadGame, loadPlayers, loadDota, loadW3MMD, loadHistory,
	} {
		if err := load(ctx, q, g); err != nil {
			return nil, fmt.Errorf("game %d: %w", id, err)
		}
	}
	return g, nil
}

func loadGame(ctx context.Context, q *query.Queries, g *stats.Game) error {
	row, err := q.Game(ctx, g.ID)
	*g = stats.Game{
		ID: row.ID, Key: row.HostKey, Name: row.Name, Map: row.Map, MapPath: row.MapPath, Version: row.Version,
		Owner: stats.Identity{Realm: row.OwnerRealm, Name: row.OwnerName}, Private: row.Private, Seed: row.Seed,
		StartedAt: instant(row.StartedAt), Duration: millis(row.DurationMs), League: row.League, Mode: row.Mode,
	}
	if row.Vote != "" {
		g.Vote = &stats.Vote{Kind: stats.VoteKind(row.Vote), Team: row.VoteTeam, At: millis(row.VoteMs)}
	}
	if row.HasW3MMD {
		g.W3MMD = &stats.W3MMD{}
	}
	return notFound(err)
}

func loadPlayers(ctx context.Context, q *query.Queries, g *stats.Game) error {
	rows, err := q.Players(ctx, g.ID)
	for _, p := range rows {
		address, _ := netip.ParseAddr(p.Address) // an unknown address is stored empty, and is the zero Addr
		g.Players = append(g.Players, stats.Player{
			Identity: stats.Identity{Realm: p.Realm, Name: p.Name}, PID: p.PID, Color: p.Color, Team: p.Team,
			Observer: p.Observer, Verified: p.Verified, Address: address,
			LoadTime: millis(p.LoadMs), LeftAt: millis(p.LeftMs), Left: stats.LeaveReason(p.Reason),
		})
	}
	return err
}

func loadDota(ctx context.Context, q *query.Queries, g *stats.Game) error {
	row, err := q.DotaGame(ctx, g.ID)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	g.DotA = &stats.DotA{Winner: stats.Side(row.Winner), Mode: row.Mode, Clock: millis(row.ClockMs), Reporter: row.Reporter}
	rows, err := q.DotaPlayers(ctx, g.ID)
	for _, p := range rows {
		g.DotA.Players = append(g.DotA.Players, stats.DotAPlayer{
			PID: p.PID, Name: p.Name, Color: p.Color, Side: stats.Side(p.Side), Hero: p.Hero, Level: p.Level, Gold: p.Gold,
			DotAFigures: stats.DotAFigures{
				Kills: p.Kills, Deaths: p.Deaths, Assists: p.Assists,
				CreepKills: p.CreepKills, CreepDenies: p.CreepDenies, NeutralKills: p.NeutralKills,
				TowerKills: p.TowerKills, RaxKills: p.RaxKills, CourierKills: p.CourierKills,
			},
			Items: [...]string{p.Item1, p.Item2, p.Item3, p.Item4, p.Item5, p.Item6},
		})
	}
	return err
}

func loadW3MMD(ctx context.Context, q *query.Queries, g *stats.Game) error {
	if g.W3MMD == nil {
		return nil
	}
	rows, err := q.MMDPlayers(ctx, g.ID)
	for _, row := range rows {
		p := stats.W3MMDPlayer{
			Number: row.Number, Name: row.Name, Flag: stats.Flag(row.Flag), Reporter: row.Reporter, Leaver: row.Leaver, Practicing: row.Practicing,
		}
		vars, err := q.MMDVars(ctx, query.MMDVarsParams{GameID: g.ID, Number: p.Number})
		if err != nil {
			return err
		}
		for _, v := range vars {
			p.Vars = append(p.Vars, stats.Var{Name: v.Name, IsText: v.IsText, Number: v.NumberValue, Text: v.TextValue})
		}
		g.W3MMD.Players = append(g.W3MMD.Players, p)
	}
	return err
}

func loadHistory(ctx context.Context, q *query.Queries, g *stats.Game) (err error) {
	if g.Disputes, err = q.Disputes(ctx, g.ID); err != nil {
		return err
	}
	events, err := q.Events(ctx, g.ID)
	if err != nil {
		return err
	}
	for _, e := range events {
		g.Events = append(g.Events, stats.Event{
			At: millis(e.AtMs), Kind: stats.EventKind(e.Kind), Actor: e.Actor, Target: e.Target, Detail: e.Detail, Sender: e.Sender,
		})
	}
	lines, err := q.ChatLines(ctx, g.ID)
	for _, c := range lines {
		g.Chat = append(g.Chat, stats.ChatLine{At: millis(c.AtMs), Name: c.Name, Scope: stats.ChatScope(c.Scope), Text: c.Line})
	}
	return err
}

// Page picks a run of a list that has the newest first.
type Page struct {
	Before int64 // the id of the previous page's last entry; 0 starts at the newest
	Size   int   // 0 means DefaultPageSize
}

func (p Page) before() int64 { return cmp.Or(p.Before, math.MaxInt64) }

func (p Page) size() int64 { return int64(cmp.Or(max(p.Size, 0), DefaultPageSize)) }

// DefaultPageSize is the number of entries on a Page that names none.
const DefaultPageSize = 50

// LatestGame gives the id of the game that was stored last, or 0. Ids count from 1.
func (s *Store) LatestGame(ctx context.Context) (int64, error) { return s.read.LatestGame(ctx) }

// SameGame finds the stored game of which g is another record, such as a
// player's own replay: one with its random seed and one of its players. It
// gives ErrNotFound if there is none.
func (s *Store) SameGame(ctx context.Context, g *stats.Game) (id int64, err error) {
	rows, err := s.read.NamesBySeed(ctx, g.Seed)
	if err != nil {
		return 0, fmt.Errorf("looking for game %q: %w", g.Name, err)
	}
	for _, row := range rows {
		if slices.ContainsFunc(g.Players, func(p stats.Player) bool { return stats.Fold(p.Name) == stats.Fold(row.Name) }) {
			return row.ID, nil
		}
	}
	return 0, ErrNotFound
}
