package game

import (
	"math/bits"
	"slices"

	"wisp/bot/journal"
	"wisp/maps/w3map"
	"wisp/w3gs"
)

func (g *Game) observerTeam() uint8 { return g.setup.Request.Version.ObserverTeam() }
func (g *Game) customForces() bool  { return g.table.Layout&w3gs.LayoutCustomForces != 0 }
func (g *Game) fixedSettings() bool { return g.table.Layout&w3gs.LayoutFixedSettings != 0 }

func (g *Game) slotIndex(p *player) int {
	return slices.IndexFunc(g.table.Slots, func(s w3gs.Slot) bool { return s.Human() && s.Player == p.id })
}

func (g *Game) slotOf(p *player) *w3gs.Slot { return &g.table.Slots[g.slotIndex(p)] }

func (g *Game) observes(p *player) bool { return g.slotOf(p).Team == g.observerTeam() }

func (g *Game) countSlots(ok func(w3gs.Slot) bool) int {
	count := 0
	for _, s := range g.table.Slots {
		if ok(s) {
			count++
		}
	}
	return count
}

func isOpen(s w3gs.Slot) bool { return s.Status == w3gs.SlotOpen }

func (g *Game) openSlots() int { return g.countSlots(isOpen) }

func (g *Game) plays(s w3gs.Slot) bool {
	return s.Status == w3gs.SlotTaken && s.Team != g.observerTeam()
}

func (g *Game) roomToPlay() bool { return g.countSlots(g.plays) < int(g.table.Playable) }

// contestants are the players who do not observe.
func (g *Game) contestants() journal.Audience {
	return g.those(func(p *player) bool { return !g.observes(p) })
}

// seatsOn counts the slots of a team that people hold or could take. It suits custom forces only.
func (g *Game) seatsOn(team uint8) int {
	return g.countSlots(func(s w3gs.Slot) bool { return s.Team == team && (isOpen(s) || g.playerWithID(s.Player) != nil) })
}

// teams lists those on which people can play.
func (g *Game) teams() []uint8 {
	var teams []uint8
	for team := range g.observerTeam() {
		if g.customForces() && g.seatsOn(team) > 0 || !g.customForces() && team < g.table.Playable {
			teams = append(teams, team)
		}
	}
	return teams
}

// moveToTeam puts a contestant on a team: in an open slot, else in that of a player who does not stay.
func (g *Game) moveToTeam(p *player, team uint8, stays func(*player) bool) {
	if s := g.slotOf(p); s.Team == team || !g.customForces() {
		s.Team = team
		g.slotsChange()
	} else if index := g.roomOn(team, stays); index >= 0 {
		g.swapSlots(g.slotIndex(p), index)
	}
}

func (g *Game) roomOn(team uint8, stays func(*player) bool) int {
	if open := slices.IndexFunc(g.table.Slots, func(s w3gs.Slot) bool { return s.Team == team && isOpen(s) }); open >= 0 {
		return open
	}
	return slices.IndexFunc(g.table.Slots, func(s w3gs.Slot) bool {
		holder := g.playerWithID(s.Player)
		return s.Team == team && holder != nil && !stays(holder)
	})
}

// seatForJoiner is the first open slot, or -1.
func (g *Game) seatForJoiner() int { return slices.IndexFunc(g.table.Slots, isOpen) }

// occupy gives an empty slot to a player id, or with 0 to a computer.
func (g *Game) occupy(index int, id w3gs.PlayerID) *w3gs.Slot {
	s := &g.table.Slots[index]
	if g.resumesSave() {
		*s = g.setup.Request.Save.Table.Slots[index]
	} else if !g.customForces() { // slots belong to no team, so a joiner plays while there is room
		s.Team, s.Color = g.observerTeam(), g.observerTeam()
		if g.roomToPlay() {
			s.Team, s.Color = g.emptiestTeam(), g.freeColor()
		}
	}
	s.Player, s.Computer, s.Status, s.Download = id, id == 0, w3gs.SlotTaken, w3gs.DownloadUnknown
	g.slotsChange()
	return s
}

func (g *Game) emptiestTeam() uint8 {
	size := func(team uint8) int {
		return g.countSlots(func(s w3gs.Slot) bool { return g.plays(s) && s.Team == team })
	}
	var best uint8
	for team := range g.table.Playable {
		if size(team) < size(best) {
			best = team
		}
	}
	return best
}

func (g *Game) freeColor() uint8 {
	var used uint32
	for _, s := range g.table.Slots {
		if g.plays(s) {
			used |= 1 << s.Color
		}
	}
	return uint8(bits.TrailingZeros32(^used))
}

// vacate empties a slot, so that the next player inherits nothing.
func (g *Game) vacate(index int, status w3gs.SlotStatus) {
	s := &g.table.Slots[index]
	s.Player, s.Download, s.Status, s.Computer, s.Skill = 0, w3gs.DownloadUnknown, status, false, w3gs.SkillNormal
	if !g.fixedSettings() {
		s.Handicap = 100
		if s.Race&w3gs.RaceSelectable != 0 {
			s.Race = w3gs.RaceRandom | w3gs.RaceSelectable
		}
	}
	g.slotsChange()
}

// swapSlots moves two occupants. What the map ties to a slot stays with it.
func (g *Game) swapSlots(i, j int) {
	a, b := &g.table.Slots[i], &g.table.Slots[j]
	*a, *b = *b, *a
	observerInvolved := a.Team == g.observerTeam() || b.Team == g.observerTeam()
	if g.customForces() {
		a.Team, b.Team = b.Team, a.Team
	}
	if g.fixedSettings() || g.customForces() && observerInvolved {
		a.Color, b.Color = b.Color, a.Color
		a.Race, b.Race = b.Race, a.Race
		a.Handicap, b.Handicap = b.Handicap, a.Handicap
	}
	g.slotsChange()
}

// request applies a player's wish for their own slot, or silently leaves it as it is.
func (g *Game) request(p *player, kind w3gs.ChatKind, value uint8) {
	s := g.slotOf(p)
	race := w3gs.Race(value) &^ w3gs.RaceSelectable
	switch {
	case g.resumesSave():
	case kind == w3gs.TeamRequest && g.drafting():
		g.tell(p, "The captains choose the teams.")
	case kind == w3gs.TeamRequest:
		before := s.Team
		g.changeTeam(g.slotIndex(p), value)
		g.lobby.balanced = g.lobby.balanced && g.slotOf(p).Team == before
	case kind == w3gs.RaceRequest && s.Race&w3gs.RaceSelectable != 0 && validRace(race) && g.setup.Map.Stat.Settings&w3gs.RandomRaces == 0:
		s.Race = race | w3gs.RaceSelectable
		g.slotsChange()
	case g.fixedSettings():
	case kind == w3gs.ColorRequest && !g.observes(p):
		g.changeColor(g.slotIndex(p), value)
	case kind == w3gs.HandicapRequest && w3map.ValidHandicap(int(value)):
		s.Handicap = value
		g.slotsChange()
	}
}

func validRace(r w3gs.Race) bool {
	return slices.Contains([]w3gs.Race{w3gs.RaceHuman, w3gs.RaceOrc, w3gs.RaceNightElf, w3gs.RaceUndead, w3gs.RaceRandom}, r)
}

func (g *Game) changeTeam(index int, team uint8) {
	s := &g.table.Slots[index]
	switch {
	case g.customForces():
		// The search starts behind the player's own slot, so asking again walks down the team.
		for step := 1; step < len(g.table.Slots); step++ {
			next := (index + step) % len(g.table.Slots)
			if other := g.table.Slots[next]; isOpen(other) && other.Team == team {
				g.swapSlots(index, next)
				return
			}
		}
		return
	case team == g.observerTeam() && g.setup.Map.Stat.Settings.ObserverSlots():
		s.Color = team
	case team >= g.table.Playable || !g.plays(*s) && !g.roomToPlay():
		return
	case !g.plays(*s):
		s.Color = g.freeColor()
	}
	s.Team = team
	g.slotsChange()
}

func (g *Game) changeColor(index int, color uint8) {
	holds := func(s w3gs.Slot) bool { return s.Color == color }
	if color >= g.observerTeam() || g.countSlots(func(s w3gs.Slot) bool { return holds(s) && g.plays(s) }) > 0 {
		return
	}
	if empty := slices.IndexFunc(g.table.Slots, holds); empty >= 0 {
		g.table.Slots[empty].Color = g.table.Slots[index].Color
	}
	g.table.Slots[index].Color = color
	g.slotsChange()
}
