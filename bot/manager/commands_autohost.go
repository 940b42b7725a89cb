package manager

import (
	"strconv"

	"wisp/bot/command"
	"wisp/stats"
	"wisp/w3gs"
)

// autohostRows belong to the hosting lane, which keeps the caller's map.
var autohostRows = []row{{
	Name: "autohost", Args: []command.Arg{command.Word("games|off").Optional(), startCount.Optional(), command.Text("name").Optional()},
	Role: command.Root, Where: command.OnRealm,
	Summary: "Keep a lobby open on your map, or stop all autohosting.", Example: "autohost 5 10 DotA",
	Run: audited(request.autohostCommand),
}, {
	Name: "autohostmm",
	Args: []command.Arg{command.Number("games", 1, 10_000), startCount, command.Number("low", 0, 1_000_000), command.Number("high", 0, 1_000_000), command.Text("name")},
	Role: command.Root, Where: command.OnRealm,
	Summary: "Autohost rated games for a range of ratings, with balanced teams.", Example: "autohostmm 5 10 1400 1700 DotA",
	Run: audited(request.matchmakingCommand),
}}

var startCount = command.Number("players", 1, w3gs.MaxSlots)

func (r request) autohostCommand(c *command.Call) error {
	if c.Rest == "" || stats.Fold(c.Rest) == "off" {
		r.autohosts.stop()
		c.Reply("Autohosting is off.")
		return nil
	}
	games, err := strconv.Atoi(c.Text("games|off"))
	if err != nil || games < 1 || !c.Has("name") {
		return command.Refuse("Give the most games at once, the players to start at and a name, as in !autohost 5 10 DotA")
	}
	return r.startAutohost(c, Autohost{MaxGames: games})
}

func (r request) matchmakingCommand(c *command.Call) error {
	entry := Autohost{MaxGames: c.Number("games"), MinRating: c.Number("low"), MaxRating: c.Number("high")}
	name, err := r.currentMap(c.Identity)
	switch {
	case err != nil:
		return err
	case entry.MaxRating < entry.MinRating:
		return command.Refuse("Give the lower rating first.")
	case c.Trigger == '.' || r.settings.Load().leagueOfMap(name) == nil:
		return command.Refuse("That needs a rated game: use ! and a league's map.")
	}
	return r.startAutohost(c, entry)
}

func (r request) startAutohost(c *command.Call, entry Autohost) error {
	entry.Name, entry.StartAt, entry.Unrated = c.Text("name"), c.Number("players"), c.Trigger == '.'
	entry.GameVersion = r.settings.Load().versionFor(c.Identity)
	if err := checkName(entry.Name); err != nil {
		return err
	}
	name, err := r.currentMap(c.Identity)
	if err != nil {
		return err
	}
	entry.Maps = []string{name}
	r.autohosts.order(entry)
	c.Reply(`Autohosting "%s" on %s.`, entry.Name, name)
	return nil
}
