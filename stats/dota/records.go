package dota

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"wisp/stats"
	"wisp/w3gs/action"
)

// Decisive tells whether a record bears on the start of play, a building, the winner or the seats.
func Decisive(record action.Sync) bool {
	switch string(bytes.TrimRight(record.Key, "0123456789")) {
	case "GameStart", "Tower", "Rax", "Tree", "Throne", "Winner", "id":
		return record.HasValue
	}
	return false
}

// global takes the three records that end a game.
func (f *Fold) global(r record) {
	const longest = 1_000_000 // keeps the clock within a Duration
	switch r.key {
	case "Winner":
		side := numberedSide(r.value - 1)
		if f.winner == "" && side != "" {
			f.winner, f.wonAt, f.reporter = side, r.at, r.from.Name
			f.note(r, stats.Event{Kind: stats.EventWinner, Actor: string(side)})
		}
		f.changed = f.changed || side != f.winner
	case "m":
		f.minutes = min(max(r.value, 0), longest)
	case "s":
		f.seconds = min(max(r.value, 0), longest)
	}
}

func numberedSide(n int) stats.Side {
	switch n {
	case 0:
		return stats.Sentinel
	case 1:
		return stats.Scourge
	}
	return ""
}

// figure takes a record whose group is a player's colour.
func (f *Fold) figure(r record) {
	m := f.player(number(r.group))
	if m == nil {
		return
	}
	switch r.key {
	case keyKills, keyDeaths, keyCreeps, keyDenies, keyAssists, keyGold, keyNeutrals:
		if total, ok := m.totals[r.key]; ok && f.winner != "" {
			f.changed = f.changed || total != r.value
			return
		}
		m.totals[r.key] = r.value
	case "8_0", "8_1", "8_2", "8_3", "8_4", "8_5":
		m.Items[r.key[2]-'0'] = objectID(r.value)
	case "9":
		m.Hero = objectID(r.value)
	case "id":
		if side := numberedSide((r.value - 1) / perSide); r.value > 0 && side != "" {
			f.changed = f.changed || f.winner != "" && side != m.Side
			if f.winner == "" {
				m.position, m.Side = r.value, side
			}
		}
	}
}

// data takes an event. Its key is a word, often with a number behind it.
func (f *Fold) data(r record) {
	if mode, ok := strings.CutPrefix(r.key, "Mode"); ok {
		f.mode = mode
		return
	}
	word := strings.TrimRight(r.key, "0123456789")
	digits := r.key[len(word):]
	switch n := number(digits); word {
	case "Hero":
		f.kill(r, r.value, n)
	case "Assist":
		f.assist(n, r.value)
	case "Courier":
		if m := f.player(r.value); m != nil {
			m.CourierKills++
		}
		f.note(r, stats.Event{Kind: stats.EventCourier, Actor: f.name(r.value), Target: f.name(n)})
	case "Tower", "Rax":
		f.building(r, word, digits)
	case "Tree":
		f.ancient(r, stats.Sentinel)
	case "Throne":
		f.ancient(r, stats.Scourge)
	case "GameStart":
		if !f.started {
			f.started, f.startAt = true, r.at
			f.note(r, stats.Event{Kind: stats.EventStart})
		}
	case "Ban":
		f.note(r, stats.Event{Kind: stats.EventBan, Actor: f.name(n), Target: objectID(r.value)})
	case "Pick":
		f.note(r, stats.Event{Kind: stats.EventPick, Actor: f.name(n), Target: objectID(r.value)})
	case "Roshan":
		f.note(r, stats.Event{Kind: stats.EventRoshan, Actor: string(numberedSide(r.value))})
	case "AegisOn":
		f.note(r, stats.Event{Kind: stats.EventAegis, Actor: f.name(r.value)})
	default:
		f.progress(r, word, n)
	}
}

// progress takes the running counts, which are all that an unfinished game has.
func (f *Fold) progress(r record, word string, n int) {
	byKey, byValue := f.player(n), f.player(r.value)
	switch {
	case word == "CSK" && byKey != nil:
		byKey.CreepKills = r.value
	case word == "CSD" && byKey != nil:
		byKey.CreepDenies = r.value
	case word == "NK" && byKey != nil:
		byKey.NeutralKills = r.value
	case word == "Level" && byValue != nil:
		byValue.Level = max(byValue.Level, n)
	case strings.HasPrefix(word, "CK") && byValue != nil:
		var kills, denies, neutrals int32
		if _, err := fmt.Sscanf(r.key, "CK%dD%dN%d", &kills, &denies, &neutrals); err == nil {
			byValue.CreepKills, byValue.CreepDenies, byValue.NeutralKills = int(kills), int(denies), int(neutrals)
		}
	}
}

func (f *Fold) kill(r record, killer, victim int) {
	if m := f.player(victim); m != nil {
		m.Deaths++
	}
	if m := f.player(killer); m != nil && m.Side != f.side(victim) {
		m.Kills++
	}
	f.note(r, stats.Event{Kind: stats.EventKill, Actor: f.name(killer), Target: f.name(victim)})
}

// assist counts one, and names the helper in the kill that it follows.
func (f *Fold) assist(helper, victim int) {
	m := f.player(helper)
	if m == nil {
		return
	}
	m.Assists++
	f.assists = true
	if len(f.events) == 0 {
		return
	}
	last := &f.events[len(f.events)-1]
	if last.Kind == stats.EventKill && last.Target == f.name(victim) && strings.Count(last.Detail, ",") < perSide {
		last.Detail = strings.TrimPrefix(last.Detail+", "+m.Name, ", ")
	}
}

// building takes Tower<side><level><lane> or Rax<side><lane><kind>.
func (f *Fold) building(r record, word, digits string) {
	if len(digits) != 3 {
		return
	}
	owner := numberedSide(int(digits[0] - '0'))
	if owner == "" {
		return
	}
	event := stats.Event{Kind: stats.EventTower, Actor: f.name(r.value), Target: string(owner)}
	if word == "Tower" {
		event.Detail = fmt.Sprintf("%s tower %c", pick(digits[2], "top", "mid", "bottom"), digits[1])
	} else {
		event.Kind = stats.EventRax
		event.Detail = pick(digits[1], "top", "mid", "bottom") + " " + pick(digits[2], "melee", "ranged") + " barracks"
	}
	switch m := f.player(r.value); {
	case f.side(r.value) == owner:
		event.Kind = stats.EventDeny
	case m != nil && event.Kind == stats.EventTower:
		m.TowerKills++
	case m != nil:
		m.RaxKills++
	}
	f.note(r, event)
}

func (f *Fold) ancient(r record, side stats.Side) {
	f.ancients[side] = min(f.ancients[side], r.value)
	f.note(r, stats.Event{Kind: stats.EventAncient, Target: string(side), Detail: fmt.Sprintf("%d%%", r.value)})
}

func (f *Fold) note(r record, event stats.Event) {
	if len(f.events) < stats.MaxEvents {
		event.At, event.Sender = r.at, r.from.Name
		f.events = append(f.events, event)
	}
}

func pick(digit byte, names ...string) string {
	if i := int(digit - '0'); i < len(names) {
		return names[i]
	}
	return "unknown"
}

// number reads a small number, or gives -1.
func number(digits string) int {
	n, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return -1
	}
	return int(n)
}

// objectID spells a hero's or item's id. 0 is none.
func objectID(value int) string {
	return strings.ReplaceAll(string(binary.BigEndian.AppendUint32(nil, uint32(value))), "\x00", "")
}
