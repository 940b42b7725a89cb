package legacy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wisp/stats"
)

// dotaRows streams a pair of DotA tables.
type dotaRows struct {
	games, players          *children
	winner, min, sec, ff    int
	mode                    string
	player                  stats.DotAPlayer
	lobbyColor, sideByColor int
}

// dota takes each player's side from the colour in sideColumn.
func (r *run) dota(gamesName, playersName, gameColumn, colorColumn, sideColumn string) *dotaRows {
	d := &dotaRows{}
	g, t, p := r.source.table(gamesName), r.source.table(playersName), &d.player
	d.games = r.children(g, gameColumn, "",
		g.number("winner", &d.winner), g.number("min", &d.min), g.number("sec", &d.sec), g.number("ff", &d.ff), r.text(g, "mode1", &d.mode))
	fields := []field{
		t.number(colorColumn, &d.lobbyColor), t.number(sideColumn, &d.sideByColor), r.text(t, "hero", &p.Hero),
		t.number("level", &p.Level), t.number("gold", &p.Gold),
		t.number("kills", &p.Kills), t.number("deaths", &p.Deaths), t.number("assists", &p.Assists),
		t.number("creepkills", &p.CreepKills), t.number("creepdenies", &p.CreepDenies), t.number("neutralkills", &p.NeutralKills),
		t.number("towerkills", &p.TowerKills), t.number("raxkills", &p.RaxKills), t.number("courierkills", &p.CourierKills),
	}
	for i := range p.Items {
		fields = append(fields, r.text(t, fmt.Sprint("item", i+1), &p.Items[i]))
	}
	d.players = r.children(t, gameColumn, "", fields...)
	return d
}

var winners = map[int]stats.Side{1: stats.Sentinel, 2: stats.Scourge}

func (d *dotaRows) addTo(g *stats.Game, id int) {
	for d.games.of(id) {
		if g.DotA != nil {
			d.games.skip("its game has a result already")
			continue
		}
		g.DotA = &stats.DotA{Winner: winners[d.winner], Mode: strings.TrimLeft(d.mode, "-"), Clock: seconds(60*d.min + d.sec)}
		if d.ff != 0 && g.DotA.Winner != "" {
			g.Vote = &stats.Vote{Kind: stats.VoteForfeit, Team: uint8(2 - d.winner), At: g.Duration}
		}
	}
	for d.players.of(id) {
		if why := d.addPlayer(g); why != "" {
			d.players.skip(why)
		}
	}
	if g.DotA != nil {
		slices.SortFunc(g.DotA.Players, func(a, b stats.DotAPlayer) int { return cmp.Compare(a.Color, b.Color) })
	}
}

func (d *dotaRows) addPlayer(g *stats.Game) (whyNot string) {
	seat := slices.IndexFunc(g.Players, func(p stats.Player) bool { return int(p.Color) == d.lobbyColor })
	switch {
	case g.DotA == nil:
		return "its game has no DotA result"
	case seat < 0 || sideOf(d.lobbyColor) == "":
		return "nobody played that colour"
	case slices.ContainsFunc(g.DotA.Players, func(p stats.DotAPlayer) bool { return int(p.Color) == d.lobbyColor }):
		return "its game has that colour already"
	}
	p := d.player
	p.PID, p.Name, p.Color = g.Players[seat].PID, g.Players[seat].Name, g.Players[seat].Color
	p.Side, p.Hero = cmp.Or(sideOf(d.sideByColor), sideOf(d.lobbyColor)), objectID(p.Hero)
	for i, item := range p.Items {
		p.Items[i] = objectID(item)
	}
	g.DotA.Players = append(slices.Grow(g.DotA.Players, len(g.Players)-len(g.DotA.Players)), p)
	return ""
}

func sideOf(color int) stats.Side {
	switch {
	case color >= 1 && color <= 5:
		return stats.Sentinel
	case color >= 7 && color <= 11:
		return stats.Scourge
	}
	return ""
}

// objectID drops the zero bytes that stand for no item.
func objectID(code string) string { return strings.Trim(code, "\x00 ") }

// mmdRows streams GHost++'s W3MMD tables.
type mmdRows struct {
	players, vars                  *children
	name, flag, variable, text     string
	pid, leaver, practicing, owner int
	whole, fraction                decimal
}

func (r *run) mmd() *mmdRows {
	m := &mmdRows{}
	p, v := r.source.table("w3mmdplayers"), r.source.table("w3mmdvars")
	m.players = r.children(p, "gameid", "", p.number("pid", &m.pid), r.text(p, "name", &m.name), r.text(p, "flag", &m.flag),
		p.number("leaver", &m.leaver), p.number("practicing", &m.practicing))
	m.vars = r.children(v, "gameid", "", v.number("pid", &m.owner), r.text(v, "varname", &m.variable),
		field{v.column("value_int"), &m.whole}, field{v.column("value_real"), &m.fraction}, r.text(v, "value_string", &m.text))
	return m
}

func (m *mmdRows) addTo(g *stats.Game, id int) {
	var players []stats.W3MMDPlayer
	find := func(number int) int {
		return slices.IndexFunc(players, func(p stats.W3MMDPlayer) bool { return p.Number == number })
	}
	for m.players.of(id) {
		if find(m.pid) >= 0 {
			m.players.skip("its game has that player already")
			continue
		}
		players = append(players, stats.W3MMDPlayer{
			Number: m.pid, Name: m.name, Flag: stats.Flag(m.flag), Leaver: m.leaver != 0, Practicing: m.practicing != 0,
		})
	}
	for m.vars.of(id) {
		i := find(m.owner)
		if i < 0 {
			m.vars.skip("its game has no such player")
			continue
		}
		at, taken := slices.BinarySearchFunc(players[i].Vars, m.variable, func(v stats.Var, name string) int { return cmp.Compare(v.Name, name) })
		if taken {
			m.vars.skip("its player has that variable already")
			continue
		}
		players[i].Vars = slices.Insert(players[i].Vars, at, stats.Var{
			Name: m.variable, IsText: !m.whole.valid && !m.fraction.valid, Number: cmp.Or(m.whole.value, m.fraction.value), Text: m.text,
		})
	}
	if players != nil {
		slices.SortFunc(players, func(a, b stats.W3MMDPlayer) int { return cmp.Compare(a.Number, b.Number) })
		g.W3MMD = &stats.W3MMD{Players: players}
	}
}
