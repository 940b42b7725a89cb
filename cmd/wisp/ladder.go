package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"

	"wisp/bot/config"
	"wisp/stats"
	"wisp/stats/store"
	"wisp/stats/web"
)

type ladderCmd struct {
	configFlag
	League string `placeholder:"NAME" help:"The league (default: the first)."`
	Season int    `placeholder:"N" help:"The season's number, from 1 (default: the present one)."`
	Top    int    `placeholder:"N" help:"Print only the best N players."`
	JSON   bool   `xor:"format" help:"Print JSON."`
	CSV    bool   `xor:"format" help:"Print CSV."`
}

func (c *ladderCmd) Run(ctx context.Context, out *console) error {
	if c.Season < 0 || c.Top < 0 {
		return errors.New("--season and --top must be 1 or more")
	}
	cfg, err := c.load()
	if err != nil {
		return err
	}
	ladder, err := c.find(ctx, cfg)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return out.json(ladder)
	case c.CSV:
		return csv.NewWriter(out.stdout).WriteAll(ladderRows(ladder, func(text string) string { return web.TextCell(printable(text)) }))
	}
	out.line("%s", strings.TrimSpace(fmt.Sprintf("League %s, season %d %s", ladder.League, ladder.Season.Number, ladder.Season.Name)))
	if ladder.Stale {
		out.line("This league is being rated again, so ratings may yet change.")
	}
	if ladder.Players == 0 {
		out.line("Nobody has a rated game in it.")
		return nil
	}
	return out.table(ladderRows(ladder, func(text string) string { return text }))
}

// find gives an empty first season for a configured league that the bot has not stored yet.
func (c *ladderCmd) find(ctx context.Context, cfg *config.Config) (store.Ladder, error) {
	var names, stored []string
	for _, l := range cfg.Leagues {
		names = append(names, l.Name)
	}
	db, err := openExisting(ctx, cfg)
	if err == nil {
		defer db.Close()
		stored, err = db.Leagues(ctx)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return store.Ladder{}, err
	}
	for _, name := range stored {
		if !slices.ContainsFunc(names, sameName(name)) {
			names = append(names, name)
		}
	}
	name, err := c.pickLeague(names)
	if err != nil {
		return store.Ladder{}, err
	}
	seasons := []store.Season{{Number: 1}}
	isStored := slices.ContainsFunc(stored, sameName(name))
	if isStored {
		seasons, err = db.Seasons(ctx, name)
	}
	switch {
	case err != nil:
		return store.Ladder{}, err
	case c.Season > len(seasons):
		return store.Ladder{}, fmt.Errorf("league %q has no season %d; its present one is %d", name, c.Season, len(seasons))
	case !isStored:
		return store.Ladder{League: name, Season: seasons[0], Standings: []store.Standing{}}, nil
	}
	pick := store.LadderQuery{League: name, Season: c.Season, Size: c.Top}
	if c.Top == 0 {
		pick.Size = math.MaxInt
	}
	return db.Ladder(ctx, pick)
}

func (c *ladderCmd) pickLeague(names []string) (string, error) {
	if len(names) == 0 {
		return "", errors.New("there is no league; add a [[league]] to the config")
	} else if c.League == "" {
		return names[0], nil
	}
	i := slices.IndexFunc(names, sameName(c.League))
	if i < 0 {
		return "", fmt.Errorf("there is no league %q; name one of: %s", c.League, strings.Join(names, ", "))
	}
	return names[i], nil
}

func sameName(name string) func(string) bool {
	return func(other string) bool { return stats.SameName(name, other) }
}

func ladderRows(ladder store.Ladder, text func(string) string) [][]string {
	rows := [][]string{{"rank", "player", "realm", "rating", "highest", "games", "wins", "losses", "draws", "leaves", "streak"}}
	for _, s := range ladder.Standings {
		rows = append(rows, cells(s.Rank, text(s.Name), text(s.Realm), s.Rating, s.Highest, s.Games, s.Wins, s.Losses, s.Draws, s.Leaves, s.Streak))
	}
	return rows
}
