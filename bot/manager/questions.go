package manager

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"wisp/bot/command"
	"wisp/stats"
	"wisp/stats/store"
)

// questions change nothing, and may wait for the database.
var questions = command.NewTable(
	command.Spec[request]{
		Name:    "stats",
		Args:    []command.Arg{command.Word("player").Optional()},
		Where:   command.Anywhere,
		Summary: "Show games played, share stayed and loading time.",
		Example: "stats grubby",
		Run:     request.stats,
	},
	command.Spec[request]{
		Name:    "statsdota",
		Aliases: []string{"sd"},
		Args:    []command.Arg{command.Word("player").Optional()},
		Where:   command.Anywhere,
		Summary: "Show DotA wins, losses and means per game.",
		Example: "sd grubby",
		Run:     request.dotaStats,
	},
	command.Spec[request]{
		Name:    "help",
		Args:    []command.Arg{command.Word("command").Optional()},
		Where:   command.Anywhere,
		Summary: "List the commands that you can use here, or explain one.",
		Example: "help pub",
		Run:     request.help,
	},
)

func (r request) help(c *command.Call) error {
	if c.Has("command") {
		c.Reply("%s", r.guide.Describe(stats.Fold(strings.TrimLeft(c.Text("command"), "!.")), c.Caller))
	} else {
		c.Reply("%s", r.guide.Overview(c.Caller))
	}
	return nil
}

func (r request) stats(c *command.Call) error {
	who := r.subject(c)
	s, err := r.cfg.Store.PlayerSummary(r.ctx, who)
	if errors.Is(err, store.ErrNotFound) {
		return command.Refuse("No games are recorded for %s.", who.Name)
	}
	if err != nil {
		return err
	}
	text := fmt.Sprintf("[%s] %s since %s, last %s, stay %.0f%%",
		s.Name, gameCount(s.Games), s.First.Format(time.DateOnly), s.Last.Format(time.DateOnly), 100*s.StayRate)
	if s.MeanLoad > 0 {
		text += fmt.Sprintf(", load %.1fs", s.MeanLoad.Seconds())
	}
	r.show(c, text)
	return nil
}

func (r request) dotaStats(c *command.Call) error {
	who := r.subject(c)
	s, err := r.cfg.Store.DotaSummary(r.ctx, who)
	if errors.Is(err, store.ErrNotFound) {
		return command.Refuse("No DotA games are recorded for %s.", who.Name)
	}
	if err != nil {
		return err
	}
	mean := func(total int) float64 { return float64(total) / float64(s.Games) }
	r.show(c, fmt.Sprintf("[%s] %s, W/L %d/%d, K/D/A %.1f/%.1f/%.1f, creeps %.0f/%.0f/%.0f",
		s.Name, gameCount(s.Games), s.Wins, s.Losses, mean(s.Kills), mean(s.Deaths), mean(s.Assists),
		mean(s.CreepKills), mean(s.CreepDenies), mean(s.NeutralKills)))
	return nil
}

func gameCount(n int) string {
	if n == 1 {
		return "1 game"
	}
	return fmt.Sprintf("%d games", n)
}

// subject is the caller, or the player present whom the argument names wholly
// or alone in part, or else that name on the caller's realm.
func (r request) subject(c *command.Call) stats.Identity {
	if !c.Has("player") {
		return c.Identity
	}
	typed := stats.Fold(c.Text("player"))
	game, _ := r.games.status(r.game)
	var partly []stats.Identity
	for _, p := range game.Players {
		if name := stats.Fold(p.Name); name == typed {
			return p
		} else if strings.Contains(name, typed) {
			partly = append(partly, p)
		}
	}
	if len(partly) == 1 {
		return partly[0]
	}
	return stats.Identity{Realm: c.Realm, Name: c.Text("player")}
}

// show lets the channel see what was asked for in the channel. Other replies are whispered.
func (r request) show(c *command.Call, text string) {
	if c.Place == command.Channel {
		r.realm.Say(text)
	} else {
		c.Reply("%s", text)
	}
}
