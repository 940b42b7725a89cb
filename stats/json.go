package stats

import (
	"encoding/json"
	"time"
)

// The JSON forms are for people and their tools: times are milliseconds, lists
// are never null, and addresses are left out. They are not read back.

// MarshalJSON implements json.Marshaler.
func (p Player) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Identity
		Color    uint8       `json:"color"`
		Team     uint8       `json:"team"`
		Observer bool        `json:"observer"`
		Verified bool        `json:"verified"`
		LoadTime int64       `json:"load_ms"`
		LeftAt   int64       `json:"left_ms"`
		Left     LeaveReason `json:"left"`
	}{p.Identity, p.Color, p.Team, p.Observer, p.Verified, p.LoadTime.Milliseconds(), p.LeftAt.Milliseconds(), p.Left})
}

// MarshalJSON implements json.Marshaler.
func (c ChatLine) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		At    int64     `json:"ms"`
		Name  string    `json:"name"`
		Scope ChatScope `json:"scope"`
		Text  string    `json:"text"`
	}{c.At.Milliseconds(), c.Name, c.Scope, c.Text})
}

// MarshalJSON implements json.Marshaler.
func (e Event) MarshalJSON() ([]byte, error) {
	type fields Event
	return json.Marshal(struct {
		At int64 `json:"ms"`
		fields
	}{e.At.Milliseconds(), fields(e)})
}

// MarshalJSON implements json.Marshaler.
func (d DotA) MarshalJSON() ([]byte, error) {
	type fields DotA
	d.Players = orEmpty(d.Players)
	return json.Marshal(struct {
		Clock int64 `json:"clock_ms"`
		fields
	}{d.Clock.Milliseconds(), fields(d)})
}

// MarshalJSON implements json.Marshaler.
func (w W3MMD) MarshalJSON() ([]byte, error) {
	type fields W3MMD
	w.Players = orEmpty(w.Players)
	return json.Marshal(fields(w))
}

// MarshalJSON gives an object with a key for each variable.
func (vars Vars) MarshalJSON() ([]byte, error) {
	values := make(map[string]any, len(vars))
	for _, v := range vars {
		values[v.Name] = v.Number
		if v.IsText {
			values[v.Name] = v.Text
		}
	}
	return json.Marshal(values)
}

// Report is the part of a game's JSON form that a replay gives too.
type Report struct {
	Name     string     `json:"name"`
	MapPath  string     `json:"map_path"`
	Players  []Player   `json:"players"`
	DotA     *DotA      `json:"dota,omitempty"`
	W3MMD    *W3MMD     `json:"w3mmd,omitempty"`
	Disputed bool       `json:"disputed"`
	Disputes []string   `json:"disputes"`
	Events   []Event    `json:"events"`
	Chat     []ChatLine `json:"chat"`
}

// Report gives what happened in the game.
func (g *Game) Report() Report {
	return Report{
		Name: g.Name, MapPath: g.MapPath, Players: orEmpty(g.Players), DotA: g.DotA, W3MMD: g.W3MMD,
		Disputed: g.Disputed(), Disputes: orEmpty(g.Disputes), Events: orEmpty(g.Events), Chat: orEmpty(g.Chat),
	}
}

// Details is the JSON form of a stored game.
type Details struct {
	ID int64 `json:"id"`
	Report
	Map       string    `json:"map"`
	Version   string    `json:"version"`
	Owner     Identity  `json:"owner,omitzero"`
	Private   bool      `json:"private"`
	StartedAt time.Time `json:"started_at"`
	Duration  int64     `json:"duration_ms"`
	Replay    string    `json:"replay"`
}

// Details gives the game with the place of its replay, which is "" if there is none.
func (g *Game) Details(replay string) Details {
	return Details{
		ID: g.ID, Report: g.Report(), Map: g.Map, Version: g.Version, Owner: g.Owner, Private: g.Private,
		StartedAt: g.StartedAt, Duration: g.Duration.Milliseconds(), Replay: replay,
	}
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
