package client

import (
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"wisp/w3gs"
)

const oldMapSlots = 12

func (p *Player) joined(j w3gs.Joined) error {
	if err := errors.Join(p.checkNewID(j.Player), p.checkTable(j.Table)); err != nil {
		return err
	}
	p.phase, p.id, p.table, p.sincePing = Lobby, j.Player, j.Table, 0
	p.roster[p.id] = p.opts.Name
	return nil
}

// checkNewID also bounds the number of live ids, since a client's table has one row for each.
func (p *Player) checkNewID(id w3gs.PlayerID) error {
	if limit := p.opts.Version.Slots(); id == 0 || int(id) > limit {
		return fmt.Errorf("player id %d is not within 1 to %d", id, limit)
	}
	if p.present(id) {
		return fmt.Errorf("player id %d still belongs to %q", id, p.roster[id])
	}
	return nil
}

func (p *Player) introduce(info w3gs.PlayerInfo) error {
	if err := p.checkNewID(info.Player); err != nil {
		return err
	}
	if info.Name == "" || len(info.Name) > w3gs.MaxPlayerName {
		return fmt.Errorf("name %q does not have 1 to %d bytes", info.Name, w3gs.MaxPlayerName)
	}
	if want := len(p.opts.Version.PlayerExtra()); len(info.Extra) != want {
		return fmt.Errorf("%d bytes follow the name %q, and %s needs %d", len(info.Extra), info.Name, p.opts.Version, want)
	}
	p.roster[info.Player] = info.Name
	return nil
}

func (p *Player) replaceTable(table w3gs.SlotTable) error {
	if len(table.Slots) != len(p.table.Slots) {
		return fmt.Errorf("the table went from %d slots to %d", len(p.table.Slots), len(table.Slots))
	}
	p.table = table
	if p.slotOf(p.id) < 0 {
		return errors.New("the table has no slot for this player")
	}
	return errors.Join(p.checkTable(table), p.checkSeatedArePresent())
}

func (p *Player) checkTable(table w3gs.SlotTable) error {
	limit := p.opts.Version.Slots()
	if p.opts.OldMap {
		limit = oldMapSlots
	}
	if len(table.Slots) > limit {
		return fmt.Errorf("the table has %d slots, over the limit of %d", len(table.Slots), limit)
	}
	for i, slot := range table.Slots {
		if err := p.checkSlot(slot, table.Slots[:i]); err != nil {
			return fmt.Errorf("slot %d (%+v): %w", i, slot, err)
		}
	}
	return nil
}

func (p *Player) checkSlot(s w3gs.Slot, earlier []w3gs.Slot) error {
	observer := p.opts.Version.ObserverTeam()
	switch {
	case s.Status > w3gs.SlotTaken || s.Skill > w3gs.SkillInsane:
		return errors.New("unknown status or computer level")
	case s.Human() != (s.Player != 0):
		return errors.New("a player id belongs in a person's slot and in no other")
	case s.Status != w3gs.SlotTaken && s.Team <= observer && s.Color <= w3gs.MaxSlots:
		return nil // real hosts leave stale values in empty slots
	case s.Team > observer || s.Color > observer || (s.Team == observer) != (s.Color == observer):
		return fmt.Errorf("team and colour must both be below %d, or both equal it", observer)
	case bits.OnesCount8(uint8(s.Race&^w3gs.RaceSelectable)) != 1 || s.Handicap == 0:
		return errors.New("impossible race or handicap")
	case s.Download > 100 && s.Download != w3gs.DownloadUnknown:
		return errors.New("impossible download percentage")
	}
	for _, other := range earlier {
		if s.Human() && other.Player == s.Player {
			return errors.New("the player has two slots")
		}
		if other.Status == w3gs.SlotTaken && other.Color == s.Color && s.Color != observer {
			return errors.New("the colour is taken twice")
		}
	}
	return nil
}

func (p *Player) checkSeatedArePresent() error {
	for i, slot := range p.table.Slots {
		if slot.Human() && !p.present(slot.Player) {
			return fmt.Errorf("slot %d holds absent player %d", i, slot.Player)
		}
	}
	return nil
}

func (p *Player) startCountdown() error {
	if !p.HasMap() {
		return errors.New("the countdown starts before this player has the map")
	}
	for _, slot := range p.table.Slots {
		if slot.Human() && slot.Download != 100 {
			return fmt.Errorf("the countdown starts with player %d shown at %d%% of the map", slot.Player, slot.Download)
		}
	}
	p.phase = Countdown
	return p.checkSeatedArePresent()
}

func (p *Player) endCountdown() error {
	names := map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(p.roster)) {
		name := p.roster[id]
		if p.slotOf(id) < 0 {
			return fmt.Errorf("loading starts while %q, who has no slot, is present", name)
		}
		if names[name] {
			return fmt.Errorf("loading starts with two players named %q", name)
		}
		names[name] = true
	}
	p.phase = Loading
	p.sim.begin(p.table)
	return nil
}
