package dota

import (
	"time"

	"wisp/stats"
	"wisp/w3gs"
)

// The map numbers players by colour. 0 and 6 are the armies.
const (
	perSide      = 5
	sentinelArmy = 0
	scourgeArmy  = 6
	colors       = 12
)

// member is a person in the game. Observers have no seat, and Color 0.
type member struct {
	stats.DotAPlayer // as far as the events show

	totals   map[string]int // reported with the result, by key
	position int            // 1 to 10; in the order of the colours until the map says otherwise

	left         bool
	leftAt       time.Duration
	leftAsSender bool
	reported     bool // has been the sender of a record
	foreign      int  // records sent while not the sender
}

// sideOf gives the side of a player's or an army's colour, or "".
func sideOf(color int) stats.Side {
	const sentinelArmy132, scourgeArmy132 = 25, 26
	switch {
	case sentinelArmy <= color && color < scourgeArmy, color == sentinelArmy132:
		return stats.Sentinel
	case scourgeArmy <= color && color < colors, color == scourgeArmy132:
		return stats.Scourge
	}
	return ""
}

func playable(color uint8) bool {
	return color != sentinelArmy && color != scourgeArmy && color < colors
}

func (f *Fold) seat(players []stats.Player) {
	trusted := colorsFit(players)
	next := [...]uint8{sentinelArmy + 1, scourgeArmy + 1}
	for _, p := range players {
		m := &member{DotAPlayer: stats.DotAPlayer{PID: p.PID, Name: p.Name}, totals: map[string]int{}}
		f.members = append(f.members, m)
		color := p.Color
		if !trusted && !p.Observer && int(p.Team) < len(next) {
			if color = next[p.Team]; playable(color) {
				next[p.Team]++
			}
		}
		if !p.Observer && playable(color) && f.seats[color] == nil {
			m.Color, m.Side, f.seats[color] = color, sideOf(int(color)), m
			m.position = int(color - color/scourgeArmy)
		}
	}
}

// colorsFit tells whether the slots' colours are the map's numbers. From 1.32
// they need not be, and players are then counted off within their teams.
func colorsFit(players []stats.Player) bool {
	var taken [colors]bool
	for _, p := range players {
		if p.Observer {
			continue
		}
		if !playable(p.Color) || taken[p.Color] {
			return false
		}
		taken[p.Color] = true
	}
	return true
}

func (f *Fold) member(pid w3gs.PlayerID) *member {
	for _, m := range f.members {
		if m.PID == uint8(pid) {
			return m
		}
	}
	return nil
}

// player gives who has a colour, or nil.
func (f *Fold) player(color int) *member {
	if color < 0 || color >= colors {
		return nil
	}
	return f.seats[color]
}

// name gives that of a player, or else of the side whose army or computer has the colour.
func (f *Fold) name(color int) string {
	if m := f.player(color); m != nil {
		return m.Name
	}
	return string(sideOf(color))
}

func (f *Fold) side(color int) stats.Side {
	if m := f.player(color); m != nil {
		return m.Side
	}
	return sideOf(color)
}

// firstSeat is the player in the lowest position who is still there, or nil.
func (f *Fold) firstSeat() (first *member) {
	for _, m := range f.seats {
		if m != nil && !m.left && (first == nil || m.position < first.position) {
			first = m
		}
	}
	return first
}

// maySend tells whether the map can have made a player's client report. It picks
// the first seat at the start, when the sender leaves, and for the result. So
// after -sp has shuffled the seats, the result comes from another client than the events.
func (f *Fold) maySend(m *member) bool { return m == f.sender || m == f.firstSeat() }

// The keys of a player's totals.
const (
	keyKills    = "1"
	keyDeaths   = "2"
	keyCreeps   = "3"
	keyDenies   = "4"
	keyAssists  = "5"
	keyGold     = "6"
	keyNeutrals = "7"
)

// result prefers reported totals to what the events add up to.
func (m *member) result() stats.DotAPlayer {
	p := m.DotAPlayer
	for key, field := range map[string]*int{
		keyKills: &p.Kills, keyDeaths: &p.Deaths, keyCreeps: &p.CreepKills, keyDenies: &p.CreepDenies,
		keyAssists: &p.Assists, keyGold: &p.Gold, keyNeutrals: &p.NeutralKills,
	} {
		if total, ok := m.totals[key]; ok {
			*field = total
		}
	}
	return p
}
