package manager

import (
	"errors"
	"fmt"
	"time"

	"wisp/bot/command"
	"wisp/stats/store"
)

var statsRows = []row{{
	Name: "stats", Args: []command.Arg{optionalPlayer}, Where: command.Anywhere,
	Summary: "Show games played, share stayed and loading time.", Example: "stats grubby",
	Run: request.stats,
}, {
	Name: "statsdota", Aliases: []string{"sd"}, Args: []command.Arg{optionalPlayer}, Where: command.Anywhere,
	Summary: "Show rating, rank, DotA wins, losses and means per game.", Example: "sd grubby",
	Run: request.dotaStats,
}}

func (r request) stats(c *command.Call) error {
	who := r.subject(c)
	s, err := r.cfg.Store.PlayerSummary(r.ctx, who)
	if errors.Is(err, store.ErrNotFound) {
		return command.Refuse("No games are recorded for %s.", who.Name)
	}
	if err != nil {
		return err
	}
	first, last := s.First.Format(time.DateOnly), s.Last.Format(time.DateOnly)
	if s.MeanLoad > 0 {
		r.show(c, "[%s] games %d since %s, last %s, stay %.0f%%, load %.1fs", s.Name, s.Games, first, last, 100*s.StayRate, s.MeanLoad.Seconds())
	} else {
		r.show(c, "[%s] games %d since %s, last %s, stay %.0f%%", s.Name, s.Games, first, last, 100*s.StayRate)
	}
	return nil
}

func (r request) dotaStats(c *command.Call) error {
	who := r.subject(c)
	standing, err := r.dotaStanding(c, who)
	if err != nil {
		return err
	}
	s, err := r.cfg.Store.DotaSummary(r.ctx, who)
	switch {
	case errors.Is(err, store.ErrNotFound) && standing.Games > 0: // a record that was imported without its games
		r.show(c, "[%s] rating %d, rank %d, W/L %d/%d", standing.Name, standing.Rating, standing.Rank, standing.Wins, standing.Losses)
		return nil
	case errors.Is(err, store.ErrNotFound):
		return command.Refuse("No DotA games are recorded for %s.", who.Name)
	case err != nil:
		return err
	}
	mean := func(total int) float64 { return float64(total) / float64(max(s.Games, 1)) }
	hero := fmt.Sprintf("%.1f/%.1f/%.1f", mean(s.Kills), mean(s.Deaths), mean(s.Assists))
	creeps := fmt.Sprintf("%.0f/%.0f/%.0f", mean(s.CreepKills), mean(s.CreepDenies), mean(s.NeutralKills))
	if standing.Games > 0 {
		r.show(c, "[%s] rating %d, rank %d, games %d, W/L %d/%d, K/D/A %s, creeps %s", s.Name, standing.Rating, standing.Rank, s.Games, s.Wins, s.Losses, hero, creeps)
	} else {
		r.show(c, "[%s] games %d, W/L %d/%d, K/D/A %s, creeps %s", s.Name, s.Games, s.Wins, s.Losses, hero, creeps)
	}
	return nil
}
