package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"wisp/stats"
)

// gameView holds the flags of the commands that print a game.
type gameView struct {
	Events bool `help:"Print the timeline too."`
	Chat   bool `help:"Print the chat too."`
	JSON   bool `help:"Print JSON, which holds everything."`
}

// show prints a stored game and the path of its replay.
func (v gameView) show(out *console, g *stats.Game, replay string) error {
	if v.JSON {
		return out.json(g.Details(replay))
	}
	return v.print(out, g, [][]string{
		{"game", fmt.Sprintf("%d, %s", g.ID, g.Name)},
		{"map", g.Map},
		{"owner", cmp.Or(g.Owner.Name, "none")},
		{"started", g.StartedAt.Local().Format(timeLayout)},
		{"replay", cmp.Or(replay, "none")},
	})
}

// print prints facts about a game, and then a table for each part that it has.
func (v gameView) print(out *console, g *stats.Game, facts [][]string) error {
	facts = append(facts, []string{"length", gameTime(g.Duration)})
	if g.DotA != nil {
		facts = append(facts, []string{"mode", cmp.Or(g.DotA.Mode, "unknown")}, []string{"winner", cmp.Or(string(g.DotA.Winner), "none")})
	}
	for _, reason := range g.Disputes {
		facts = append(facts, []string{"disputed", reason})
	}
	tables := [][][]string{playerRows(g.Players), dotaRows(g.DotA), w3mmdRows(g.W3MMD)}
	if v.Events {
		tables = append(tables, eventRows(g.Events))
	}
	if v.Chat {
		tables = append(tables, chatRows(g.Chat))
	}
	for _, rows := range tables {
		if len(rows) > 1 {
			facts = append(append(facts, nil), rows...)
		}
	}
	return out.table(facts)
}

func playerRows(players []stats.Player) [][]string {
	rows := [][]string{{"player", "realm", "team", "loaded", "left", "reason"}}
	for _, p := range players {
		realm, team, loaded := cmp.Or(p.Realm, "-"), strconv.Itoa(int(p.Team)+1), "-"
		if p.Observer {
			team = "observer"
		} else if p.Realm != "" && !p.Credited() {
			realm += " (unverified)"
		}
		if p.LoadTime > 0 {
			loaded = fmt.Sprintf("%.1fs", p.LoadTime.Seconds())
		}
		rows = append(rows, cells(p.Name, realm, team, loaded, gameTime(p.LeftAt), cmp.Or(p.Left, "stayed")))
	}
	return rows
}

func dotaRows(result *stats.DotA) [][]string {
	if result == nil {
		return nil
	}
	rows := [][]string{{"side", "player", "hero", "level", "k/d/a", "creeps", "denies", "neutrals", "towers", "rax", "couriers", "gold", "items"}}
	for _, p := range result.Players {
		items := strings.Join(strings.Fields(strings.Join(p.Items[:], " ")), " ")
		rows = append(rows, cells(p.Side, p.Name, cmp.Or(p.Hero, "-"), p.Level, fmt.Sprintf("%d/%d/%d", p.Kills, p.Deaths, p.Assists),
			p.CreepKills, p.CreepDenies, p.NeutralKills, p.TowerKills, p.RaxKills, p.CourierKills, p.Gold, items))
	}
	return rows
}

func w3mmdRows(result *stats.W3MMD) [][]string {
	if result == nil {
		return nil
	}
	rows := [][]string{{"player", "result", "variables"}}
	for _, p := range result.Players {
		flags := cmp.Or(string(p.Flag), "-")
		if p.Leaver {
			flags += ", leaver"
		}
		if p.Practicing {
			flags += ", practicing"
		}
		var vars []string
		for _, v := range p.Vars {
			value := strconv.FormatFloat(v.Number, 'g', 12, 64)
			if v.IsText {
				value = `"` + v.Text + `"`
			}
			vars = append(vars, v.Name+"="+value)
		}
		rows = append(rows, cells(p.Name, flags, strings.Join(vars, " ")))
	}
	return rows
}

func eventRows(events []stats.Event) [][]string {
	rows := [][]string{{"time", "event", "by", "target", "detail"}}
	for _, e := range events {
		if e.Kind == stats.EventRejected {
			e.Actor = e.Sender
		}
		rows = append(rows, cells(gameTime(e.At), e.Kind, e.Actor, e.Target, e.Detail))
	}
	return rows
}

func chatRows(chat []stats.ChatLine) [][]string {
	rows := [][]string{{"time", "to", "from", "text"}}
	for _, line := range chat {
		rows = append(rows, cells(gameTime(line.At), line.Scope, line.Name, line.Text))
	}
	return rows
}

// gameTime writes minutes and seconds, as the game's own clock does.
func gameTime(d time.Duration) string {
	return fmt.Sprintf("%d:%02d", int(d.Minutes()), int(d.Seconds())%60)
}
