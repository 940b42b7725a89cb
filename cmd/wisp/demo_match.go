package main

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"wisp/stats/dota"
	"wisp/w3gs"
	"wisp/w3gs/action"
	"wisp/w3gs/wire"
)

const demoPerSide = 5

// demoHero is one player's part in an invented match.
type demoHero struct {
	name                   string
	color                  int
	kills, deaths, assists int
}

// demoMatch invents a match that the Sentinel win, as the records that a DotA
// map would send for it. Each scene adds records and returns its narration.
type demoMatch struct {
	sentinel, scourge []*demoHero // in order of colour
	random            *rand.Rand
	payloads          [][]byte
}

func newDemoMatch(heroes []*demoHero) *demoMatch {
	return &demoMatch{sentinel: heroes[:demoPerSide], scourge: heroes[demoPerSide:], random: rand.New(rand.NewPCG(6, 59))}
}

func (m *demoMatch) scenes() []func() string {
	push := func(level int) func() string {
		return func() string { return m.destroy(fmt.Sprintf("Tower1%d1", level), fmt.Sprintf("mid tower %d", level)) }
	}
	attack := func() string { return m.fight(m.sentinel, m.scourge) }
	defend := func() string { return m.fight(m.scourge, m.sentinel) }
	barracks := func() string { return m.destroy("Rax110", "mid melee barracks") }
	return []func() string{m.begin, defend, attack, push(1), defend, attack, push(2), attack, push(3), barracks, m.siege}
}

func (m *demoMatch) heroes() []*demoHero {
	return append(m.sentinel[:demoPerSide:demoPerSide], m.scourge...)
}

func (m *demoMatch) begin() string {
	picks := []string{"Edem", "Hjai", "Otch", "Nbrn", "Hvwd", "U00F", "Ulic", "Ucrl", "Ntin", "UC42"}
	m.record("Data", "Modeap", 0)
	for i, h := range m.heroes() {
		m.record(strconv.Itoa(h.color), "id", i+1)
		m.record(strconv.Itoa(h.color), "9", objectNumber(picks[i]))
	}
	m.record("Data", "GameStart", 1)
	return "Mode -ap. Heroes are picked and the creeps march."
}

// fight has one side win a skirmish, and tells of its first kill.
func (m *demoMatch) fight(winners, losers []*demoHero) string {
	var first string
	victims := m.random.Perm(demoPerSide)[:2+m.random.IntN(3)]
	for i, loser := range victims {
		order := m.random.Perm(demoPerSide)
		killer, helper, victim := winners[order[0]], winners[order[1]], losers[loser]
		killer.kills++
		helper.assists++
		victim.deaths++
		m.record("Data", fmt.Sprint("Hero", victim.color), killer.color)
		m.record("Data", fmt.Sprint("Assist", helper.color), victim.color)
		if i == 0 {
			first = fmt.Sprintf("%s catches %s, helped by %s", killer.name, victim.name, helper.name)
		}
	}
	return fmt.Sprintf("%s; %d heroes fall.", first, len(victims))
}

func (m *demoMatch) destroy(key, building string) string {
	h := m.sentinel[m.random.IntN(demoPerSide)]
	m.record("Data", key, h.color)
	return fmt.Sprintf("%s destroys the Scourge's %s.", h.name, building)
}

func (m *demoMatch) siege() string {
	for _, health := range []int{75, 50, 25, 10} {
		m.record("Data", "Throne", health)
	}
	return "The Frozen Throne is down to 10%."
}

func (m *demoMatch) end(played time.Duration) string {
	items := []string{"I02S", "I04G", "I05C", "I061", "I08P", "I090", "I0A3", "I0BC"}
	for _, h := range m.heroes() {
		group, creeps := strconv.Itoa(h.color), 40+m.random.IntN(120)
		m.record("Data", fmt.Sprint("Level", 11+h.kills+h.assists), h.color)
		// Keys 1 to 7 are kills, deaths, creeps, denies, assists, gold and neutrals.
		for i, total := range []int{h.kills, h.deaths, creeps, m.random.IntN(20), h.assists, 8*creeps + 250*h.kills, m.random.IntN(40)} {
			m.record(group, strconv.Itoa(i+1), total)
		}
		for slot := range 3 {
			m.record(group, fmt.Sprint("8_", slot), objectNumber(items[m.random.IntN(len(items))]))
		}
	}
	m.record("Global", "Winner", 1)
	m.record("Global", "m", int(played.Minutes()))
	m.record("Global", "s", int(played.Seconds())%60)
	return "The Sentinel win."
}

func (m *demoMatch) record(group, key string, value int) {
	record := action.AppendSync(nil, dota.File, group, key, int32(value))
	if last := len(m.payloads) - 1; last >= 0 && len(m.payloads[last])+len(record) <= w3gs.MaxAction {
		m.payloads[last] = append(m.payloads[last], record...)
	} else {
		m.payloads = append(m.payloads, record)
	}
}

// takePayloads hands over the records of the scenes so far.
func (m *demoMatch) takePayloads() [][]byte {
	payloads := m.payloads
	m.payloads = nil
	return payloads
}

// objectNumber is the id of a hero or an item as it travels.
func objectNumber(id string) int { return int(binary.BigEndian.Uint32([]byte(id))) }

// moveOrder is a right click on the middle of the map.
func moveOrder() []byte {
	const orderAtPoint, smart, nobody = 0x11, 0xD0003, 0xFFFFFFFF
	return wire.AppendUint32([]byte{orderAtPoint, 0, 0}, smart, nobody, nobody, 0, 0)
}
