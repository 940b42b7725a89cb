package practice

import (
	"cmp"
	"slices"
	"strings"

	"wisp/bnet/auth"
	"wisp/bnet/bncs"
)

type slashCommand struct {
	names   []string
	usage   string
	minArgs int
	watch   bool // Options.NoWatch deactivates it
	run     func(c *client, args []string)
}

var slashCommands = []slashCommand{
	{names: []string{"/w", "/whisper", "/m", "/msg"}, usage: "<player> <message>", minArgs: 2,
		run: func(c *client, args []string) { c.whisper(args[0], phrase(args[1:])) }},
	{names: []string{"/whois", "/where", "/whereis"}, usage: "<player>", minArgs: 1,
		run: func(c *client, args []string) { c.where(args[0]) }},
	{names: []string{"/join", "/j", "/channel"}, usage: "<channel>", minArgs: 1,
		run: func(c *client, args []string) {
			c.joinChannel(bncs.JoinChannel{Flags: bncs.JoinCreate, Name: phrase(args)})
		}},
	{names: []string{"/watch"}, usage: "<player>", minArgs: 1, watch: true,
		run: func(c *client, args []string) { c.watch(args[0], true) }},
	{names: []string{"/unwatch"}, usage: "<player>", minArgs: 1, watch: true,
		run: func(c *client, args []string) { c.watch(args[0], false) }},
	{names: []string{"/watchall"}, watch: true, run: func(c *client, _ []string) { c.watchAll(true) }},
	{names: []string{"/unwatchall"}, watch: true, run: func(c *client, _ []string) { c.watchAll(false) }},
	{names: []string{"/friends", "/f"}, usage: "add|del <player>", minArgs: 2,
		run: func(c *client, args []string) { c.editFriends(args[0], args[1]) }},
	{names: []string{"/lang", "/language"}, usage: "enUS|deDE|esES", minArgs: 1,
		run: func(c *client, args []string) { c.setLanguage(args[0]) }},
	{names: []string{"/away"}, run: func(c *client, args []string) { c.setAway(phrase(args)) }},
	{names: []string{"/dnd"}, run: func(c *client, args []string) { c.setDND(phrase(args)) }},
}

// phrase rejoins words, which collapses runs of spaces as PvPGN does.
func phrase(words []string) string { return strings.Join(words, " ") }

func (c *client) command(line string) {
	if !c.withinQuota(line) {
		c.fail("You are sending commands to " + ServerName +
			" too quickly and risk being disconnected for flooding. Please slow down.")
		return
	}
	words := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' })
	name, args := auth.Lower(words[0]), words[1:]
	i := slices.IndexFunc(slashCommands, func(cmd slashCommand) bool { return slices.Contains(cmd.names, name) })
	switch {
	case i < 0:
		c.fail("Unknown command.")
	case slashCommands[i].watch && c.server.options.NoWatch:
		c.fail("This command has been deactivated")
	case len(args) < slashCommands[i].minArgs:
		c.inform("usage: " + name + " " + slashCommands[i].usage)
	default:
		slashCommands[i].run(c, args)
	}
}

func (c *client) setAway(text string) {
	if text == "" && c.away != "" {
		c.away = ""
		c.inform("You are no longer marked as away.")
		return
	}
	c.away = cmp.Or(text, "Currently not available")
	c.inform("You are now marked as being away.")
}

func (c *client) setDND(text string) {
	if text == "" && c.dnd != "" {
		c.dnd = ""
		c.inform("Do Not Disturb mode canceled.")
		return
	}
	c.dnd = cmp.Or(text, "Not available")
	c.inform("Do Not Disturb mode engaged.")
}
