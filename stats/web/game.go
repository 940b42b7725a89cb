package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"wisp/stats"
	"wisp/stats/browse"
	"wisp/stats/store"
)

// gameData is a game without its addresses.
type gameData struct {
	browse.Heading
	Version  string           `json:"version"`
	Mode     string           `json:"mode"`
	Owner    stats.Identity   `json:"owner,omitzero"`
	Season   int              `json:"season,omitzero"`
	Stale    bool             `json:"stale,omitzero"`
	Why      string           `json:"why"`
	Disputes []string         `json:"disputes"`
	Teams    []team           `json:"teams"`
	Watchers []stats.Identity `json:"observers"`
	Events   []stats.Event    `json:"events"`
	Chat     []stats.ChatLine `json:"chat,omitempty"`
	Replay   string           `json:"replay,omitzero"` // its address
	IsDotA   bool             `json:"-"`

	key string
}

type team struct {
	Number  int        `json:"number"` // from 1
	Side    stats.Side `json:"side,omitzero"`
	Won     bool       `json:"won"`
	Kills   int        `json:"-"`
	Players []seat     `json:"players"`
}

// Title names the team.
func (t team) Title() string {
	return cmp.Or(map[stats.Side]string{stats.Sentinel: "Sentinel", stats.Scourge: "Scourge"}[t.Side], fmt.Sprint("Team ", t.Number))
}

type seat struct {
	stats.Identity
	Color    uint8             `json:"color"`
	Credited bool              `json:"credited"`
	LeftAt   int64             `json:"left_ms"`
	Left     stats.LeaveReason `json:"left"`
	Leaver   bool              `json:"leaver"`
	Result   stats.Flag        `json:"result"`
	Rated    bool              `json:"rated"`
	Before   int               `json:"rating_before"`
	Change   int               `json:"rating_change"`
	DotA     *heroLine         `json:"dota,omitempty"`
	Vars     stats.Vars        `json:"vars,omitempty"`
	Early    bool              `json:"-"` // left well before the end
}

type heroLine struct {
	Hero  browse.Object `json:"hero,omitzero"`
	Level int           `json:"level"`
	stats.DotAFigures
	Gold  int             `json:"gold"`
	Items []browse.Object `json:"items"`
}

func (s *Site) game(r *request) (gameData, error) {
	g, err := s.db.Game(r.Context(), r.id())
	if err != nil {
		return gameData{}, err
	}
	booking, err := s.db.Booking(r.Context(), g.ID)
	data := gameData{
		Heading: browse.Heading{
			ID: g.ID, Name: g.Name, Map: g.Map, League: g.League, StartedAt: g.StartedAt, Duration: g.Duration.Milliseconds(),
			Status: booking.Status, Disputed: g.Disputed(),
		},
		Version: g.Version, Mode: g.Mode, Owner: g.Owner, Season: booking.Season, Stale: booking.Stale, Why: booking.Why,
		IsDotA: g.DotA != nil, key: g.Key,
		Disputes: append([]string{}, g.Disputes...), Events: append([]stats.Event{}, g.Events...), Teams: []team{}, Watchers: []stats.Identity{},
	}
	if g.DotA != nil {
		data.Mode = cmp.Or(g.DotA.Mode, g.Mode)
	}
	for i, e := range data.Events {
		if e.Kind == stats.EventPick || e.Kind == stats.EventBan {
			data.Events[i].Detail = s.object(g.Map, e.Target).Name
		}
	}
	if r.session != nil || s.cfg.Options.PublishChat {
		data.Chat = g.Chat
	}
	if s.cfg.Replays.Path(g.ID) != "" {
		data.Replay = fmt.Sprintf("%s/games/%d/replay", s.base.Path, g.ID)
	}
	for _, p := range g.Players {
		if p.Observer {
			data.Watchers = append(data.Watchers, p.Identity)
		} else {
			data.place(s.seat(g, booking, p))
		}
	}
	slices.SortFunc(data.Teams, func(a, b team) int { return a.Number - b.Number })
	return data, err
}

var sides = []stats.Side{stats.Sentinel, stats.Scourge}

// seat gives a player's line and team. A league's booking overrules what the map said.
func (s *Site) seat(g *stats.Game, booking store.Booking, p stats.Player) (seat, int) {
	const stayed = 0.9
	st := seat{Identity: p.Identity, Color: p.Color, Credited: p.Credited(), LeftAt: p.LeftAt.Milliseconds(), Left: p.Left, Early: g.StayRate(p) < stayed}
	number := int(p.Team)
	if d, ok := find(cmp.Or(g.DotA, &stats.DotA{}).Players, func(d stats.DotAPlayer) bool { return d.PID == p.PID }); ok {
		st.DotA, number = s.heroLine(g.Map, d), max(slices.Index(sides, d.Side), 0)
		st.Result = map[stats.Side]stats.Flag{d.Side: stats.Winner, d.Side.Opponent(): stats.Loser}[g.DotA.Winner]
	}
	if m, ok := find(cmp.Or(g.W3MMD, &stats.W3MMD{}).Players, func(m stats.W3MMDPlayer) bool { return stats.Fold(m.Name) == stats.Fold(p.Name) }); ok {
		st.Vars, st.Leaver, st.Result = m.Vars, m.Leaver, cmp.Or(st.Result, m.Flag)
	}
	if g.Disputed() {
		st.Result = ""
	}
	if b, ok := find(booking.Players, func(b store.Booked) bool { return b.Identity == p.Identity }); ok {
		st.Result, st.Leaver, st.Early, number = b.Result, b.Leaver, b.Cause != "", int(b.Team)
		if st.Rated = b.Result != ""; st.Rated {
			st.Before, st.Change = b.Before, b.Change
		}
	}
	return st, number
}

func find[T any](list []T, match func(T) bool) (found T, ok bool) {
	if i := slices.IndexFunc(list, match); i >= 0 {
		return list[i], true
	}
	return found, false
}

func (s *Site) heroLine(mapName string, d stats.DotAPlayer) *heroLine {
	line := &heroLine{Hero: s.object(mapName, d.Hero), Level: d.Level, DotAFigures: d.DotAFigures, Gold: d.Gold, Items: []browse.Object{}}
	for _, code := range d.Items {
		if code != "" {
			line.Items = append(line.Items, s.object(mapName, code))
		}
	}
	return line
}

func (g *gameData) place(st seat, number int) {
	i := slices.IndexFunc(g.Teams, func(t team) bool { return t.Number == number+1 })
	if i < 0 {
		i, g.Teams = len(g.Teams), append(g.Teams, team{Number: number + 1})
	}
	t := &g.Teams[i]
	if g.IsDotA && number < len(sides) {
		t.Side = sides[number]
	}
	if st.DotA != nil {
		t.Kills += st.DotA.Kills
	}
	t.Players, t.Won = append(t.Players, st), t.Won || st.Result == stats.Winner
}

// maxLines is the most events, and the most lines of chat, on a page. The API gives all.
const maxLines = 1000

type gamePage struct {
	gameData
	HasKills, HasBuildings, Cut bool
	CanRule                     bool
	Reports                     []store.Report
}

func (s *Site) gamePage(r *request) (g gamePage, err error) {
	if g.gameData, err = s.game(r); err != nil {
		return g, err
	}
	g.HasKills, g.HasBuildings = slices.ContainsFunc(g.Events, isKill), slices.ContainsFunc(g.Events, isBuilding)
	g.Cut = max(len(g.Events), len(g.Chat)) > maxLines
	g.Events, g.Chat = g.Events[:min(len(g.Events), maxLines)], g.Chat[:min(len(g.Chat), maxLines)]
	if r.session != nil {
		g.CanRule = g.Season > 0
		g.Reports, err = s.db.GameReports(r.Context(), g.key)
	}
	return g, err
}

func (s *Site) replay(w http.ResponseWriter, r *http.Request) {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64) // no game is 0
	path := s.cfg.Replays.Path(id)
	if path == "" {
		http.Error(w, "That game has no replay, or it is no longer kept.", http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="game-%d.w3g"`, id))
	http.ServeFile(w, r, path)
}
