package w3gs

import "wisp/w3gs/wire"

// PlayerID names a connection within a game, from 1 up. It is neither the slot nor the colour.
type PlayerID uint8

// SlotStatus says whether a slot can be joined.
type SlotStatus uint8

// Slot states.
const (
	SlotOpen SlotStatus = iota
	SlotClosed
	SlotTaken
)

// Race is one race bit, perhaps with RaceSelectable.
type Race uint8

// Race bits.
const (
	RaceHuman      Race = 0x01
	RaceOrc        Race = 0x02
	RaceNightElf   Race = 0x04
	RaceUndead     Race = 0x08
	RaceRandom     Race = 0x20
	RaceSelectable Race = 0x40
)

// Skill is a computer player's level.
type Skill uint8

// Computer levels.
const (
	SkillEasy Skill = iota
	SkillNormal
	SkillInsane
)

// DownloadUnknown is the percentage of a slot whose player has not said whether they have the map.
const DownloadUnknown = 255

// Slot is one row of the lobby.
type Slot struct {
	Player   PlayerID // 0 unless a person sits here
	Download uint8    // percent
	Status   SlotStatus
	Computer bool
	Team     uint8
	Color    uint8
	Race     Race
	Skill    Skill
	Handicap uint8
}

// Human tells whether a person sits in the slot.
func (s Slot) Human() bool { return s.Status == SlotTaken && !s.Computer }

// Layout says what players may change about their slots.
type Layout uint8

// Layout bits. Fixed settings come only with custom forces.
const (
	LayoutCustomForces  Layout = 1
	LayoutFixedSettings Layout = 2
)

// SlotTable is the lobby as clients draw it.
type SlotTable struct {
	Slots    []Slot
	Seed     uint32
	Layout   Layout
	Playable uint8 // slots that are not for observers
}

const (
	slotSize          = 9
	slotTableOverhead = 7
)

// Append appends the table without the size that packets put in front of it.
func (t SlotTable) Append(b []byte) []byte {
	b = append(b, byte(len(t.Slots)))
	for _, s := range t.Slots {
		var computer byte
		if s.Computer {
			computer = 1
		}
		b = append(b, byte(s.Player), s.Download, byte(s.Status), computer, s.Team, s.Color, byte(s.Race), byte(s.Skill), s.Handicap)
	}
	return append(wire.AppendUint32(b, t.Seed), byte(t.Layout), t.Playable)
}

// Decode reads what Append writes.
func (t *SlotTable) Decode(r *wire.Reader) {
	t.Slots = nil
	for count := r.Uint8(); count > 0 && r.Err() == nil; count-- {
		t.Slots = append(t.Slots, Slot{
			Player: PlayerID(r.Uint8()), Download: r.Uint8(), Status: SlotStatus(r.Uint8()), Computer: r.Uint8() != 0,
			Team: r.Uint8(), Color: r.Uint8(), Race: Race(r.Uint8()), Skill: Skill(r.Uint8()), Handicap: r.Uint8(),
		})
	}
	t.Seed, t.Layout, t.Playable = r.Uint32(), Layout(r.Uint8()), r.Uint8()
}

// AppendSized appends the table behind its size, as packets and replays hold it.
func (t SlotTable) AppendSized(b []byte) []byte {
	return t.Append(wire.AppendUint16(b, uint16(slotTableOverhead+slotSize*len(t.Slots))))
}

// DecodeSized reads what AppendSized writes.
func (t *SlotTable) DecodeSized(r *wire.Reader) {
	inner := wire.NewReader(r.Bytes(int(r.Uint16())))
	t.Decode(inner)
	if err := inner.Finish(); err != nil {
		r.Fail(err)
	}
}
