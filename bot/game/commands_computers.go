package game

import (
	"cmp"
	"slices"
	"strings"

	"wisp/bot/command"
	"wisp/maps/w3map"
	"wisp/stats"
	"wisp/w3gs"
)

var skillArg = command.Choice("0", "1", "2", "easy", "normal", "insane").Optional()

func skillIn(c *command.Call) w3gs.Skill {
	switch stats.Fold(c.Text("0|1|2|easy|normal|insane")) {
	case "0", "easy":
		return w3gs.SkillEasy
	case "2", "insane":
		return w3gs.SkillInsane
	}
	return w3gs.SkillNormal
}

var computerCommands = []spec{
	{
		Name: "comp", Args: args{slotArg("slot"), skillArg},
		Role: command.Owner, Where: command.Lobby, Example: "comp 4 2", Run: (*Game).computerCommand,
		Summary: "Put a computer into a slot, removing whoever is in it.",
	},
	{
		Name: "fill", Args: args{skillArg},
		Role: command.Owner, Where: command.Lobby, Example: "fill insane", Run: (*Game).fillCommand,
		Summary: "Put computers into all open playing slots.",
	},
	{
		Name: "compcolour", Aliases: []string{"compcolor"}, Args: args{slotArg("slot"), command.Number("colour", 0, w3gs.MaxSlots-1)},
		Role: command.Owner, Where: command.Lobby, Example: "compcolour 4 7", Run: onComputer((*Game).setComputerColor),
		Summary: "Give a computer a free colour, counted from 0.",
	},
	{
		Name: "comphandicap", Args: args{slotArg("slot"), command.Number("handicap", 50, 100)},
		Role: command.Owner, Where: command.Lobby, Example: "comphandicap 4 80", Run: onComputer((*Game).setComputerHandicap),
		Summary: "Set a computer's handicap, 50 to 100 in tens.",
	},
	{
		Name: "comprace", Args: args{slotArg("slot"), command.Text("race")},
		Role: command.Owner, Where: command.Lobby, Example: "comprace 4 night elf", Run: onComputer((*Game).setComputerRace),
		Summary: "Make a computer human, orc, night elf, undead or random.",
	},
	{
		Name: "compteam", Args: args{slotArg("slot"), command.Number("team", 1, w3gs.MaxSlots)},
		Role: command.Owner, Where: command.Lobby, Example: "compteam 4 2", Run: onComputer((*Game).setComputerTeam),
		Summary: "Put a computer on a team, counted from 1.",
	},
}

// suitsComputer tells whether a computer could play in a slot once its occupant is gone.
func (g *Game) suitsComputer(s w3gs.Slot) bool {
	if g.customForces() {
		return s.Team != g.observerTeam()
	}
	return g.plays(s) || g.roomToPlay()
}

func (g *Game) seatComputer(index int, skill w3gs.Skill) {
	s := g.occupy(index, 0)
	s.Skill, s.Download = skill, 100
}

func (g *Game) computerCommand(c *command.Call) error {
	indexes, err := g.slotsNamed(c, "slot")
	if err = cmp.Or(g.needUnrated(), err); err != nil {
		return err
	}
	switch s := &g.table.Slots[indexes[0]]; {
	case s.Computer:
		s.Skill = skillIn(c)
		g.slotsChange()
	case !g.suitsComputer(*s):
		return command.Refuse("A computer cannot observe.")
	default:
		g.evict(c, indexes[0], w3gs.SlotOpen)
		g.seatComputer(indexes[0], skillIn(c))
	}
	return nil
}

func (g *Game) fillCommand(c *command.Call) error {
	if err := cmp.Or(g.needUnrated(), g.mayRearrange()); err != nil {
		return err
	}
	next := func() int {
		return slices.IndexFunc(g.table.Slots, func(s w3gs.Slot) bool { return isOpen(s) && g.suitsComputer(s) })
	}
	if next() < 0 {
		return command.Refuse("No playing slot is open.")
	}
	for i := next(); i >= 0; i = next() {
		g.seatComputer(i, skillIn(c))
	}
	return nil
}

// onComputer runs change on the slot of a computer whose settings the map leaves free.
func onComputer(change func(g *Game, c *command.Call, index int) error) func(*Game, *command.Call) error {
	return func(g *Game, c *command.Call) error {
		indexes, err := g.slotsNamed(c, "slot")
		switch err = cmp.Or(g.needUnrated(), err); {
		case err != nil:
			return err
		case g.fixedSettings():
			return command.Refuse("This map fixes the settings of its slots.")
		case !g.table.Slots[indexes[0]].Computer:
			return command.Refuse("Slot %d holds no computer.", indexes[0]+1)
		}
		if err = change(g, c, indexes[0]); err == nil {
			g.slotsChange()
		}
		return err
	}
}

func (g *Game) setComputerColor(c *command.Call, index int) error {
	color := uint8(c.Number("colour"))
	if g.changeColor(index, color); g.table.Slots[index].Color != color {
		return command.Refuse("Choose a colour from 0 to %d that nobody has.", g.observerTeam()-1)
	}
	return nil
}

func (g *Game) setComputerHandicap(c *command.Call, index int) error {
	if !w3map.ValidHandicap(c.Number("handicap")) {
		return command.Refuse("A handicap is 50, 60, 70, 80, 90 or 100.")
	}
	g.table.Slots[index].Handicap = uint8(c.Number("handicap"))
	return nil
}

var races = map[string]w3gs.Race{
	"human": w3gs.RaceHuman, "orc": w3gs.RaceOrc, "nightelf": w3gs.RaceNightElf, "undead": w3gs.RaceUndead, "random": w3gs.RaceRandom,
}

func (g *Game) setComputerRace(c *command.Call, index int) error {
	race, known := races[strings.ReplaceAll(stats.Fold(c.Text("race")), " ", "")]
	switch {
	case !known:
		return command.Refuse("Choose human, orc, night elf, undead or random.")
	case g.setup.Map.Stat.Settings&w3gs.RandomRaces != 0:
		return command.Refuse("All races are random in this game.")
	}
	s := &g.table.Slots[index]
	s.Race = race | s.Race&w3gs.RaceSelectable
	return nil
}

func (g *Game) setComputerTeam(c *command.Call, index int) error {
	if err := g.needFreeTeams(); err != nil {
		return err
	}
	if c.Number("team") > int(g.table.Playable) {
		return command.Refuse("This map has teams 1 to %d.", g.table.Playable)
	}
	g.table.Slots[index].Team = uint8(c.Number("team") - 1)
	return nil
}
