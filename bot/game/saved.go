package game

import (
	"errors"
	"fmt"
	"slices"

	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/replay"
)

const saveFolder = `Save\Multiplayer\`

// Advertised is the map as adverts show it. Clients look for a saved game's file instead.
func (s Setup) Advertised() Map {
	m := s.Map
	if save := s.Request.Save; save != nil {
		m.Type, m.Stat.Width, m.Stat.Height = w3gs.TypeSavedGame, 0, 0
		m.Stat.MapPath, m.Stat.MapChecksum = saveFolder+save.File, save.Checksum
	}
	return m
}

// CheckSave says why the request's saved game cannot be hosted, or returns nil.
func (s Setup) CheckSave() error {
	save, limit := s.Request.Save, s.Request.Version.Slots()
	switch {
	case save == nil:
		return nil
	case s.Request.League != nil:
		return errors.New("a saved game cannot be rated; host it unrated")
	case len(save.Table.Slots) > limit || slices.ContainsFunc(save.Table.Slots, func(slot w3gs.Slot) bool { return int(slot.Player) > limit }):
		return fmt.Errorf("%s has more players than version %s allows; host it on the version that saved it", save.File, s.Request.Version)
	}
	for _, slot := range save.Table.Slots {
		if slot.Human() && (slot.Player == 0 || !slices.ContainsFunc(save.Players, func(p replay.Player) bool { return p.ID == slot.Player })) {
			return fmt.Errorf("the replay does not name player %d of %s; choose the replay of the game that was saved", slot.Player, save.File)
		}
	}
	return nil
}

func (g *Game) resumesSave() bool { return g.setup.Request.Save != nil }

// openSavedSlots opens the slots that people held, and no others.
func (g *Game) openSavedSlots() {
	g.table, g.kept.Mode = g.setup.Request.Save.Table, "" // the map has read its mode already
	g.table.Slots = slices.Clone(g.table.Slots)
	for i, s := range g.table.Slots {
		if s.Human() {
			g.vacate(i, w3gs.SlotOpen)
		} else if isOpen(s) {
			g.vacate(i, w3gs.SlotClosed)
		}
	}
	if g.savedSlotIsOpen(fakeName) {
		g.seatFake(g.savedID(fakeName), g.savedSlot(g.savedID(fakeName)))
	}
}

// savedID is the id that a name had in the saved game, or 0.
func (g *Game) savedID(name string) w3gs.PlayerID {
	if g.resumesSave() {
		for _, p := range g.setup.Request.Save.Players {
			if stats.Fold(p.Name) == stats.Fold(name) {
				return p.ID
			}
		}
	}
	return 0
}

// savedSlot is the slot that an id had in the saved game, or -1.
func (g *Game) savedSlot(id w3gs.PlayerID) int {
	if !g.resumesSave() {
		return -1
	}
	return slices.IndexFunc(g.setup.Request.Save.Table.Slots, func(s w3gs.Slot) bool { return s.Human() && s.Player == id })
}

func (g *Game) savedSlotIsOpen(name string) bool {
	slot := g.savedSlot(g.savedID(name))
	return slot >= 0 && isOpen(g.table.Slots[slot])
}

func (g *Game) missingFromSave() string {
	if !g.resumesSave() {
		return ""
	}
	missing := slices.DeleteFunc(slices.Clone(g.setup.Request.Save.Players), func(p replay.Player) bool { return !g.savedSlotIsOpen(p.Name) })
	return listed(missing, func(p replay.Player) string { return p.Name })
}
