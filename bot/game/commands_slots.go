package game

import (
	"cmp"

	"wisp/bot/command"
	"wisp/w3gs"
)

func slotArg(name string) command.Arg { return command.Number(name, 1, w3gs.MaxSlots) }

var slotCommands = []spec{
	{
		Name: "open", Args: args{slotArg("slot").Many()},
		Role: command.Owner, Where: command.Lobby, Example: "open 4 5",
		Summary: "Open slots, removing whoever is in them.",
		Run:     func(g *Game, c *command.Call) error { return g.setSlots(c, w3gs.SlotOpen) },
	},
	{
		Name: "close", Args: args{slotArg("slot").Many()},
		Role: command.Owner, Where: command.Lobby, Example: "close 5 10",
		Summary: "Close slots, removing whoever is in them.",
		Run:     func(g *Game, c *command.Call) error { return g.setSlots(c, w3gs.SlotClosed) },
	},
	{
		Name: "openall", Role: command.Owner, Where: command.Lobby, Example: "openall",
		Summary: "Open every closed slot.",
		Run:     func(g *Game, _ *command.Call) error { return g.setEmptySlots(w3gs.SlotOpen) },
	},
	{
		Name: "closeall", Role: command.Owner, Where: command.Lobby, Example: "closeall",
		Summary: "Close every open slot.",
		Run:     func(g *Game, _ *command.Call) error { return g.setEmptySlots(w3gs.SlotClosed) },
	},
	{
		Name: "swap", Args: args{slotArg("slot"), slotArg("other")},
		Role: command.Owner, Where: command.Lobby, Example: "swap 1 6", Run: (*Game).swapCommand,
		Summary: "Exchange two slots.",
	},
	{
		Name: "sp", Role: command.Owner, Where: command.Lobby, Example: "sp", Run: (*Game).shuffleCommand,
		Summary: "Shuffle the players among their slots. Observers and computers stay.",
	},
	{
		Name: "ffa", Role: command.Owner, Where: command.Lobby, Example: "ffa", Run: (*Game).ffaCommand,
		Summary: "Put every player and computer on a team of their own, if the map allows.",
	},
}

// slotsNamed turns slot arguments into indexes, if slots may be changed now.
func (g *Game) slotsNamed(c *command.Call, names ...string) ([]int, error) {
	var indexes []int
	for _, arg := range names {
		for _, number := range c.Numbers(arg) {
			if number > len(g.table.Slots) {
				return nil, command.Refuse("This lobby has slots 1 to %d.", len(g.table.Slots))
			}
			indexes = append(indexes, number-1)
		}
	}
	return indexes, g.mayRearrange()
}

func (g *Game) setSlots(c *command.Call, status w3gs.SlotStatus) error {
	indexes, err := g.slotsNamed(c, "slot")
	if err != nil {
		return err
	}
	for _, i := range indexes {
		if g.table.Slots[i].Computer && g.fixedSettings() && g.setup.Map.Table.Slots[i].Computer {
			return command.Refuse("The map needs the computer in slot %d.", i+1)
		}
	}
	for _, i := range indexes {
		g.evict(c, i, status)
	}
	return nil
}

func (g *Game) evict(c *command.Call, index int, status w3gs.SlotStatus) {
	if s := g.table.Slots[index]; s.Human() && s.Player == g.kept.Fake {
		g.unseatFake()
	} else if p := g.playerWithID(s.Player); p != nil {
		g.kick(p, "%s removed %s.", c.Name, p.Name)
	}
	g.vacate(index, status)
}

func (g *Game) setEmptySlots(status w3gs.SlotStatus) error {
	if err := g.mayRearrange(); err != nil {
		return err
	}
	for i, s := range g.table.Slots {
		if s.Status != w3gs.SlotTaken {
			g.vacate(i, status)
		}
	}
	return nil
}

func (g *Game) swapCommand(c *command.Call) error {
	indexes, err := g.slotsNamed(c, "slot", "other")
	if err != nil {
		return err
	}
	a, b := g.table.Slots[indexes[0]], g.table.Slots[indexes[1]]
	switch {
	case indexes[0] == indexes[1]:
		return command.Refuse("Name two different slots.")
	case g.customForces() && (a.Computer && b.Team == g.observerTeam() || b.Computer && a.Team == g.observerTeam()):
		return command.Refuse("A computer cannot observe.")
	}
	g.swapSlots(indexes[0], indexes[1])
	return nil
}

func (g *Game) shuffleCommand(c *command.Call) error {
	if err := g.mayRedoTeams(); err != nil {
		return err
	}
	var indexes []int
	for _, p := range g.members(g.contestants()) {
		indexes = append(indexes, g.slotIndex(p))
	}
	g.random.Shuffle(len(indexes), func(i, j int) {
		a, b := &g.table.Slots[indexes[i]], &g.table.Slots[indexes[j]]
		teamA, teamB := a.Team, b.Team
		g.swapSlots(indexes[i], indexes[j])
		a.Team, b.Team = teamA, teamB // or on a melee map everybody would take their team along
	})
	g.announce("%s shuffled the players.", c.Name)
	return nil
}

func (g *Game) ffaCommand(*command.Call) error {
	if err := cmp.Or(g.mayRedoTeams(), g.needFreeTeams()); err != nil {
		return err
	}
	var team uint8
	for i, s := range g.table.Slots {
		if g.plays(s) {
			g.table.Slots[i].Team = team
			team++
		}
	}
	g.slotsChange()
	return nil
}

func (g *Game) needFreeTeams() error {
	if g.customForces() {
		return command.Refuse("This map ties teams to slots. Use !swap.")
	}
	return nil
}
