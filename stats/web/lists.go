package web

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"wisp/stats"
	"wisp/stats/browse"
	"wisp/stats/store"
)

type liveData struct {
	Games  []LiveGame  `json:"games"`
	Queued int         `json:"queued"`
	Hosts  []HostState `json:"hosts,omitempty"`
}

// live puts lobbies first. A private game's name is its password, and its players' whereabouts would give it away.
func (s *Site) live(*request) (liveData, error) {
	state := s.cfg.Bot.State()
	games := make([]LiveGame, len(state.Games))
	for i, g := range state.Games {
		if g.Private {
			g.Name, g.Owner, g.Players = "", stats.Identity{}, nil
		}
		g.Players = append([]stats.Identity{}, g.Players...)
		games[i] = g
	}
	slices.SortStableFunc(games, func(a, b LiveGame) int {
		if a.InLobby() == b.InLobby() {
			return b.Since.Compare(a.Since)
		} else if a.InLobby() {
			return -1
		}
		return 1
	})
	return liveData{games, state.Queued, state.Hosts}, nil
}

type homeData struct {
	liveData
	Latest []browse.Listing
	Top    store.Ladder
}

func (s *Site) home(r *request) (home homeData, err error) {
	const shown = 10
	home.liveData, _ = s.live(r) // cannot fail
	if home.Latest, err = s.db.Listings(r.Context(), "", store.Page{Size: shown}); err != nil {
		return home, err
	}
	leagues, err := s.db.Leagues(r.Context())
	if len(leagues) > 0 {
		home.Top, err = s.db.Ladder(r.Context(), store.LadderQuery{League: leagues[0], Size: shown})
	}
	return home, err
}

type ladderData struct {
	Leagues []string       `json:"leagues"`
	League  string         `json:"league"`
	Seasons []store.Season `json:"seasons"`
	Season  int            `json:"season"`
	Total   int            `json:"total"`
	Stale   bool           `json:"stale,omitzero"`
	paged[browse.Rung]
	Previous string `json:"previous,omitzero"`
	Sort     string `json:"-"`
}

func (s *Site) ladder(r *request) (ladderData, error) {
	return s.ladderOf(r, r.number("limit", pageSize, 1, maxPageSize))
}

func (s *Site) ladderOf(r *request, size int) (l ladderData, err error) {
	l = ladderData{Seasons: []store.Season{}, paged: paged[browse.Rung]{Items: []browse.Rung{}}, Sort: cmp.Or(r.query.Get("sort"), "rating")}
	wanted := stats.Fold(r.query.Get("league"))
	if l.Leagues, err = s.db.Leagues(r.Context()); err != nil || len(l.Leagues) == 0 && wanted == "" {
		return l, err
	}
	i := slices.IndexFunc(l.Leagues, func(name string) bool { return wanted == "" || stats.Fold(name) == wanted })
	if i < 0 {
		return l, store.ErrNotFound
	}
	l.League = l.Leagues[i]
	if l.Seasons, err = s.db.Seasons(r.Context(), l.League); err != nil {
		return l, err
	}
	l.Season = r.number("season", len(l.Seasons), 1, len(l.Seasons))
	offset := r.number("offset", 0, 0, math.MaxInt32)
	run, err := s.db.Rungs(r.Context(), browse.LadderQuery{
		League: l.League, Season: l.Season, Search: strings.TrimSpace(r.query.Get("q")),
		Sort: l.Sort, Ascending: r.query.Get("order") == "asc", Offset: offset, Size: size,
	})
	l.Items, l.Total, l.Stale = run.Rungs, run.Total, run.Stale
	if offset+size < l.Total {
		l.Next = r.here("offset", strconv.Itoa(offset+size))
	}
	if offset > 0 {
		l.Previous = r.here("offset", strconv.Itoa(max(offset-size, 0)))
	}
	return l, err
}

func (s *Site) games(r *request) (paged[browse.Listing], error) {
	return newestFirst(r, func(g browse.Listing) int64 { return g.ID }, func(page store.Page) ([]browse.Listing, error) {
		return s.db.Listings(r.Context(), r.query.Get("map"), page)
	})
}

func (s *Site) players(r *request) (found paged[browse.Account], err error) {
	offset, size := r.number("offset", 0, 0, math.MaxInt32), r.number("limit", pageSize, 1, maxPageSize)
	found.Items, err = s.db.Find(r.Context(), strings.TrimSpace(r.query.Get("q")), offset, size+1)
	if len(found.Items) > size {
		found.Items, found.Next = found.Items[:size], r.here("offset", strconv.Itoa(offset+size))
	}
	return found, err
}

func (s *Site) heroes(r *request) (paged[browse.Hero], error) {
	heroes, err := s.db.Heroes(r.Context())
	for i, h := range heroes {
		heroes[i].Object = s.object(h.Map, h.Code)
	}
	return paged[browse.Hero]{Items: heroes}, err
}

// object names a hero or an item as a map does, or else by its code.
func (s *Site) object(mapName, code string) browse.Object {
	if code == "" {
		return browse.Object{}
	}
	return browse.Object{Code: code, Name: cmp.Or(s.cfg.Bot.ObjectNames(mapName)[code], code)}
}

type activityData struct {
	Maps   []browse.Activity `json:"maps"`
	Months []browse.Activity `json:"months"`
}

func (s *Site) activity(r *request) (activityData, error) {
	maps, mapErr := s.db.Maps(r.Context())
	months, monthErr := s.db.Months(r.Context())
	return activityData{maps, months}, errors.Join(mapErr, monthErr)
}

// banData is a ban as the site shows it.
type banData struct {
	ID        int64          `json:"id"`
	Player    stats.Identity `json:"player,omitzero"` // empty if only addresses are banned
	Reason    string         `json:"reason"`
	By        stats.Identity `json:"by,omitzero"`
	Automatic bool           `json:"automatic"`
	At        time.Time      `json:"at"`
	Until     time.Time      `json:"until,omitzero"`
	GameID    int64          `json:"game_id,omitzero"` // not its name, which may be that of an open private game
	Active    bool           `json:"active"`
	Lifted    bool           `json:"lifted"`
	Range     string         `json:"-"` // for admins
}

func (r *request) showBans(bans ...store.Ban) []banData {
	shown := make([]banData, len(bans))
	for i, b := range bans {
		shown[i] = banData{
			ID: b.ID, Player: b.Player, Reason: b.Reason, By: b.By, Automatic: b.Automatic, At: b.At, Until: b.Until,
			GameID: b.GameID, Active: b.Active(time.Now()), Lifted: !b.LiftedAt.IsZero(),
		}
		if r.session != nil && b.Range.IsValid() {
			shown[i].Range = b.Range.String()
		}
	}
	return shown
}

func (s *Site) bans(r *request) (paged[banData], error) {
	return newestFirst(r, func(b banData) int64 { return b.ID }, func(page store.Page) ([]banData, error) {
		bans, err := s.db.Bans(r.Context(), store.BanFilter{Past: r.query.Get("past") == "true"}, page)
		return r.showBans(bans...), err
	})
}
