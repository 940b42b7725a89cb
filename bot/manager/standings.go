package manager

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/store"
)

const topSize = 5

var optionalLeague = command.Text("league").Optional()

var standingRows = []row{{
	Name: "psr", Aliases: []string{"r", "rating", "rank"}, Args: []command.Arg{optionalPlayer, optionalLeague}, Where: command.OnRealm,
	Summary: "Show a player's rating, rank and record in this season.", Example: "psr grubby",
	Run: withStanding(func(r request, c *command.Call, s store.Standing) {
		r.show(c, "[%s] rating %d, rank %d, W/L/D %d/%d/%d, left %d", s.Name, s.Rating, s.Rank, s.Wins, s.Losses, s.Draws, s.Leaves)
	}),
}, {
	Name: "highscore", Aliases: []string{"hs"}, Args: []command.Arg{optionalPlayer, optionalLeague}, Where: command.Anywhere,
	Summary: "Show a player's highest rating of this season.", Example: "highscore grubby",
	Run: withStanding(func(r request, c *command.Call, s store.Standing) {
		r.show(c, "[%s] highest rating %d, now %d", s.Name, s.Highest, s.Rating)
	}),
}, {
	Name: "top", Aliases: []string{"top10"}, Args: []command.Arg{optionalLeague}, Where: command.Anywhere,
	Summary: "List a league's best players.", Example: "top",
	Run: request.top,
}}

// leagueFor is the league that the call names, or else that of the caller's game, or else the first.
func (r request) leagueFor(c *command.Call) (*league.Rules, error) {
	s := r.settings.Load()
	if c.Has("league") {
		if rules := s.league(c.Text("league")); rules != nil {
			return rules, nil
		}
		return nil, noLeague(c.Text("league"))
	}
	game, _ := r.games.status(r.asked.Game)
	if rules := s.league(game.League); rules != nil {
		return rules, nil
	} else if len(s.Leagues) == 0 {
		return nil, command.Refuse("This bot runs no league.")
	}
	return &s.Leagues[0], nil
}

// leadingLeague splits text after the longest name of a league, which may hold spaces, or else after its first word.
func (r request) leadingLeague(text string) (name, rest string) {
	name, rest, _ = strings.Cut(text, " ")
	for _, rules := range r.settings.Load().Leagues {
		if len(rules.Name) > len(name) && strings.HasPrefix(stats.Fold(text)+" ", stats.Fold(rules.Name)+" ") {
			name, rest = rules.Name, text[len(rules.Name):]
		}
	}
	return name, strings.TrimSpace(rest)
}

func withStanding(show func(request, *command.Call, store.Standing)) func(request, *command.Call) error {
	return func(r request, c *command.Call) error {
		rules, err := r.leagueFor(c)
		if err != nil {
			return err
		}
		standing, err := r.cfg.Store.Standing(r.ctx, rules.Name, r.subject(c))
		if err == nil && standing.Games == 0 {
			r.show(c, "[%s] rating %d, with no game in this season", standing.Name, standing.Rating)
		} else if err == nil {
			show(r, c, standing)
		}
		return err
	}
}

// dotaStanding has no games if there is no DotA league.
func (r request) dotaStanding(c *command.Call, who stats.Identity) (store.Standing, error) {
	rules, _ := r.leagueFor(c) // nil if there is none
	if rules == nil || rules.Kind != league.DotA {
		rules = r.settings.Load().leagueWhere(func(r *league.Rules) bool { return r.Kind == league.DotA })
	}
	if rules == nil {
		return store.Standing{}, nil
	}
	return r.cfg.Store.Standing(r.ctx, rules.Name, who)
}

func (r request) top(c *command.Call) error {
	rules, err := r.leagueFor(c)
	if err != nil {
		return err
	}
	size := topSize
	if c.Command == "top10" {
		size = 10
	}
	ladder, err := r.cfg.Store.Ladder(r.ctx, store.LadderQuery{League: rules.Name, Size: size})
	if err != nil {
		return err
	} else if len(ladder.Standings) == 0 {
		return command.Refuse("Nobody has played in this season yet.")
	}
	places := each(ladder.Standings, func(s store.Standing) string { return fmt.Sprintf("%d. %s %d", s.Rank, s.Name, s.Rating) })
	r.show(c, "Top of %s: %s", ladder.League, strings.Join(places, ", "))
	return nil
}

// bansCounted is more automatic bans than hold points under any sensible rules.
const bansCounted = 1000

// addStanding fills in the league's part of a profile.
func (m *Manager) addStanding(ctx context.Context, j link.Joiner, p *link.Profile) error {
	standing, err := m.cfg.Store.Standing(ctx, j.League, j.Identity)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	p.Standing = standing.ForLobby()
	if p.Games, err = m.cfg.Store.GamesPlayed(ctx, j.League, j.Identity); err != nil {
		return err
	}
	rules := m.settings.Load().league(j.League)
	if rules == nil || p.Role >= command.Admin {
		return nil
	}
	history, err := m.cfg.Store.BanHistory(ctx, j.Identity, store.Page{Size: bansCounted})
	var banned []time.Time
	for _, ban := range history {
		if ban.LiftedAt.IsZero() && stats.Fold(ban.League) == stats.Fold(j.League) {
			banned = append(banned, ban.At)
		}
	}
	p.LeaveBan = rules.Bans.Length(rules.Bans.Held(banned, time.Now()), p.Games)
	return err
}
