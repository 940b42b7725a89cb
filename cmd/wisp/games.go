package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"wisp/bot/config"
	"wisp/stats"
	"wisp/stats/archive"
	"wisp/stats/browse"
	"wisp/stats/store"
)

type gamesCmd struct {
	List gamesListCmd `cmd:"" help:"List stored games, newest first."`
	Show gamesShowCmd `cmd:"" help:"Show a stored game."`
}

type gamesListCmd struct {
	configFlag
	Limit  int   `default:"50" placeholder:"N" help:"How many games to list (default: 50)."`
	Before int64 `placeholder:"ID" help:"List the games that are older than this one."`
	JSON   bool  `help:"Print JSON."`
}

type gamesShowCmd struct {
	configFlag
	ID int64 `arg:"" help:"The game's number, as in the list."`
	gameView
}

const timeLayout = "2006-01-02 15:04"

// openExisting gives fs.ErrNotExist where store.Open would create a database,
// which a command that only looks should not leave behind.
func openExisting(ctx context.Context, cfg *config.Config) (*store.Store, error) {
	if _, err := os.Stat(cfg.DatabasePath()); err != nil {
		return nil, err
	}
	return store.Open(ctx, cfg.DatabasePath())
}

func (c *gamesListCmd) Run(ctx context.Context, out *console) error {
	if c.Limit < 1 {
		return errors.New("--limit must be 1 or more")
	}
	cfg, err := c.load()
	if err != nil {
		return err
	}
	games := []browse.Listing{}
	db, err := openExisting(ctx, cfg)
	if err == nil {
		defer db.Close()
		games, err = browse.New(db).Listings(ctx, "", store.Page{Before: c.Before, Size: c.Limit})
	}
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case c.JSON:
		return out.json(games)
	case len(games) == 0:
		out.line("No games to list in %s.", cfg.DatabasePath())
		return nil
	}
	rows := [][]string{{"id", "started", "length", "players", "winner", "name", "map"}}
	for _, g := range games {
		winner := cmp.Or(string(g.Winner), "-")
		if g.Disputed {
			winner += " (disputed)"
		}
		rows = append(rows, cells(g.ID, g.StartedAt.Local().Format(timeLayout), gameTime(time.Duration(g.Duration)*time.Millisecond), g.Players, winner, g.Name, g.Map))
	}
	return out.table(rows)
}

func (c *gamesShowCmd) Run(ctx context.Context, out *console) error {
	cfg, err := c.load()
	if err != nil {
		return err
	}
	var game *stats.Game
	db, err := openExisting(ctx, cfg)
	if err == nil {
		defer db.Close()
		game, err = db.Game(ctx, c.ID)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("there is no game %d in %s; see wisp games list", c.ID, cfg.DatabasePath())
	} else if err != nil {
		return err
	}
	return c.show(out, game, archive.New(cfg.ReplayDir(), archive.Options{}).Path(game.ID))
}
