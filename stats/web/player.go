package web

import (
	"errors"
	"time"

	"wisp/stats"
	"wisp/stats/browse"
	"wisp/stats/store"
)

const (
	// formGames is how many of a player's latest games give their heroes, allies, streaks and chart.
	// One player's games are strewn over the database, so no request reads more of them.
	formGames   = 100
	historySize = 20
)

type playerData struct {
	stats.Identity
	Games     int              `json:"games"`
	First     time.Time        `json:"first_started_at,omitzero"`
	Last      time.Time        `json:"last_started_at,omitzero"`
	StayRate  float64          `json:"stay_rate"`
	MeanLoad  int64            `json:"mean_load_ms"`
	DotA      dotaTotals       `json:"dota,omitzero"`
	Standings []leagueStanding `json:"standings"`
	Form      browse.Form      `json:"form"`
	Bans      []banData        `json:"bans"`

	latest []browse.Part
}

type dotaTotals struct {
	browse.Record
	stats.DotAFigures
}

type leagueStanding struct {
	League string `json:"league"`
	Rank   int    `json:"rank"`
	store.Tally
}

// player knows anybody with a game, a rating or a ban.
func (s *Site) player(r *request) (p playerData, err error) {
	ctx, who := r.Context(), r.player()
	summary, summaryErr := s.db.PlayerSummary(ctx, who)
	if summaryErr == nil {
		who = summary.Identity
	}
	dota, dotaErr := s.db.DotaSummary(ctx, who)
	bans, banErr := s.db.BanHistory(ctx, who, store.Page{Size: historySize})
	p = playerData{
		Identity: who, Games: summary.Games, First: summary.First, Last: summary.Last, StayRate: summary.StayRate,
		MeanLoad: summary.MeanLoad.Milliseconds(), Bans: r.showBans(bans...),
		DotA: dotaTotals{browse.Record{Games: dota.Games, Wins: dota.Wins, Losses: dota.Losses}, dota.DotAFigures},
	}
	p.Standings, err = s.standings(r, who)
	if err := errors.Join(unlessAbsent(summaryErr), unlessAbsent(dotaErr), banErr, err); err != nil {
		return p, err
	} else if p.Games+len(p.Standings)+len(p.Bans) == 0 {
		return p, store.ErrNotFound
	}
	if p.latest, err = s.parts(r, store.Page{Size: formGames}); err != nil {
		return p, err
	}
	p.Form, err = s.db.Form(ctx, p.latest)
	return p, err
}

func unlessAbsent(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

func (s *Site) standings(r *request, who stats.Identity) ([]leagueStanding, error) {
	all := []leagueStanding{}
	leagues, err := s.db.Leagues(r.Context())
	for _, name := range leagues {
		standing, err := s.db.Standing(r.Context(), name, who)
		if err != nil {
			return nil, err
		} else if standing.Games > 0 {
			all = append(all, leagueStanding{name, standing.Rank, standing.Tally})
		}
	}
	return all, err
}

func (s *Site) parts(r *request, page store.Page) ([]browse.Part, error) {
	parts, err := s.db.History(r.Context(), r.player(), page)
	for i, p := range parts {
		parts[i].Hero = s.object(p.Map, p.Hero.Code)
	}
	return parts, err
}

func (s *Site) history(r *request) (paged[browse.Part], error) {
	return s.historyOf(r, r.number("limit", pageSize, 1, formGames), nil)
}

// historyOf takes the first page from the latest games, if they are at hand.
func (s *Site) historyOf(r *request, size int, latest []browse.Part) (paged[browse.Part], error) {
	return pageOf(r, size, func(p browse.Part) int64 { return p.ID }, func(page store.Page) ([]browse.Part, error) {
		if latest != nil && page.Before == 0 {
			return latest, nil
		}
		return s.parts(r, page)
	})
}

type playerPage struct {
	playerData
	History paged[browse.Part]
	Charted []string // the leagues in which the latest games make a line
	Alts    []store.Alt
}

func (s *Site) playerPage(r *request) (p playerPage, err error) {
	if p.playerData, err = s.player(r); err != nil {
		return p, err
	}
	rated := map[string]int{}
	for _, part := range p.latest {
		if part.Rated {
			if rated[part.League]++; rated[part.League] == 2 {
				p.Charted = append(p.Charted, part.League)
			}
		}
	}
	if p.History, err = s.historyOf(r, historySize, p.latest); err == nil && r.session != nil {
		p.Alts, err = s.db.Alts(r.Context(), p.Identity)
	}
	return p, err
}
