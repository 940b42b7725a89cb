package game

import (
	"wisp/bot/command"
	"wisp/w3gs"
)

func slotArg(name string) command.Arg { return command.Number(name, 1, w3gs.MaxSlots) }

var slotCommands = []spec{
	{
		Name: "open", Args: []command.Arg{slotArg("slot").Many()},
		Role: command.Owner, Where: command.Lobby, Example: "open 4 5",
		Summary: "Open slots, removing whoever is in them.",
		Run:     func(g *Game, c *command.Call) error { return g.setSlots(c, w3gs.SlotOpen) },
	},
	{
		Name: "close", Args: []command.Arg{slotArg("slot").Many()},
		Role: command.Owner, Where: command.Lobby, Example: "close 5 10",
		Summary: "Close slots, removing whoever is in them.",
		Run:     func(g *Game, c *command.Call) error { return g.setSlots(c, w3gs.SlotClosed) },
	},
	{
		Name: "swap", Args: []command.Arg{slotArg("slot"), slotArg("other")},
		Role: command.Owner, Where: command.Lobby, Example: "swap 1 6",
		Summary: "Exchange two slots.",
		Run:     (*Game).swapCommand,
	},
}

// slotsNamed turns slot arguments into indexes, if slots may be changed now.
func (g *Game) slotsNamed(c *command.Call, args ...string) ([]int, error) {
	var indexes []int
	for _, arg := range args {
		for _, number := range c.Numbers(arg) {
			if number > len(g.table.Slots) {
				return nil, command.Refuse("This lobby has slots 1 to %d.", len(g.table.Slots))
			}
			indexes = append(indexes, number-1)
		}
	}
	return indexes, g.refuseDuringCountdown()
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
		if p := g.playerWithID(g.table.Slots[i].Player); p != nil {
			g.kick(p, "%s removed %s.", c.Name, p.Name)
		}
		g.vacate(i, status)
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
