package main

import (
	"strings"

	"wisp/bot/game"
	"wisp/bot/manager"
)

type commandsCmd struct {
	JSON bool `help:"Print JSON."`
}

// commandEntry is a chat command as `wisp commands` shows it.
type commandEntry struct {
	Name    string   `json:"name"`
	Aliases []string `json:"aliases"`
	Where   []string `json:"where"`
	Role    string   `json:"role"`
	Summary string   `json:"summary"`
	Usage   string   `json:"usage"`
	Example string   `json:"example"`
}

func commandEntries() []commandEntry {
	var entries []commandEntry
	for _, info := range manager.Commands(game.Commands()) {
		entries = append(entries, commandEntry{
			Name: info.Name, Aliases: append([]string{}, info.Aliases...), Where: info.Where.Names(),
			Role: info.Role.String(), Summary: info.Summary, Usage: info.Usage(), Example: "!" + info.Example,
		})
	}
	return entries
}

func (c *commandsCmd) Run(out *console) error {
	if c.JSON {
		return out.json(commandEntries())
	}
	rows := [][]string{{"COMMAND", "ALSO", "WHERE", "WHO", "EFFECT"}}
	for _, e := range commandEntries() {
		rows = append(rows, []string{e.Usage, strings.Join(e.Aliases, ", "), strings.Join(e.Where, ", "), e.Role, e.Summary})
	}
	return out.table(rows)
}
