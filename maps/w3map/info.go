package w3map

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"wisp/w3gs"
	"wisp/w3gs/wire"
)

// Versions of war3map.w3i, named by what they brought.
const (
	infoReignOfChaos = 18
	infoFrozenThrone = 25
	infoGameVersion  = 27
	infoLua          = 28
	infoReforged     = 31
	infoZoom         = 32
	infoNewest       = 33
)

const (
	flagMelee        = 0x04
	flagFixed        = 0x20
	flagCustomForces = 0x40

	playerUser     = 1
	playerComputer = 2

	maxInfoSize = 1 << 20 // of the part up to the forces; real ones take a few KiB
	maxRecords  = 32      // players or forces: a force's mask has no more bits
)

// info is war3map.w3i up to the forces. Protectors spoil what follows.
type info struct {
	version, editor      uint32
	name, author         string
	width, height, flags uint32
	lua                  bool
	players              []player
	forces               []uint32 // masks by player number
}

type player struct{ number, kind, race uint32 }

func readInfo(archive fs.FS) (info, error) {
	f, err := archive.Open("war3map.w3i")
	if errors.Is(err, fs.ErrNotExist) {
		return info{}, errors.New("the archive holds no war3map.w3i, so it is damaged or not a map")
	} else if err != nil {
		return info{}, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxInfoSize))
	if err != nil {
		return info{}, err
	}
	in, err := parseInfo(data)
	if err != nil {
		return info{}, fmt.Errorf("war3map.w3i: %w", err)
	}
	return in, nil
}

func parseInfo(data []byte) (info, error) {
	r := wire.NewReader(data)
	in := info{version: r.Uint32()}
	if in.version != infoReignOfChaos && (in.version < infoFrozenThrone || in.version > infoNewest) {
		r.Fail(fmt.Errorf("format %d is not one of %d and %d to %d", in.version, infoReignOfChaos, infoFrozenThrone, infoNewest))
	}
	r.Skip(4) // times saved
	in.editor = r.Uint32()
	in.skipFrom(r, infoGameVersion, 16, 0)
	in.name, in.author = r.Text(), r.Text()
	in.skipFrom(r, 0, 0, 2) // description, suggested players
	r.Skip(48)              // camera bounds
	in.width, in.height, in.flags = r.Uint32(), r.Uint32(), r.Uint32()
	r.Skip(1)     // tileset
	for range 2 { // loading screen, then prologue
		in.skipFrom(r, 0, 4, 3)
		in.skipFrom(r, infoFrozenThrone, 0, 1)
	}
	in.skipFrom(r, infoFrozenThrone, 24, 1) // fog, weather, sound
	in.skipFrom(r, infoFrozenThrone, 5, 0)  // light, water
	in.lua = in.version >= infoLua && r.Uint32() == 1
	in.skipFrom(r, infoReforged, 8, 0)
	in.skipFrom(r, infoZoom, 8, 0)
	in.skipFrom(r, infoNewest, 4, 0)

	for range count(r, "players") {
		in.players = append(in.players, player{number: r.Uint32(), kind: r.Uint32(), race: r.Uint32()})
		in.skipFrom(r, 0, 4, 1) // fixed start, name
		r.Skip(16)
		in.skipFrom(r, infoReforged, 8, 0)
	}
	for range count(r, "forces") {
		r.Skip(4)
		in.forces = append(in.forces, r.Uint32())
		r.TextBytes()
	}
	return in, r.Err()
}

// skipFrom passes over n bytes and then some strings, which exist from a version on.
func (in *info) skipFrom(r *wire.Reader, version uint32, n, texts int) {
	if in.version < version {
		return
	}
	r.Skip(n)
	for range texts {
		r.TextBytes()
	}
}

func count(r *wire.Reader, what string) uint32 {
	n := r.Uint32()
	if n > maxRecords {
		r.Fail(fmt.Errorf("%d %s are more than a map can have", n, what))
		return 0
	}
	return n
}

// fixedRaces is by the w3i's number. Undead and night elf swap order on the wire.
var fixedRaces = map[uint32]w3gs.Race{1: w3gs.RaceHuman, 2: w3gs.RaceOrc, 3: w3gs.RaceUndead, 4: w3gs.RaceNightElf}

// OpenSlot is an empty slot whose player may choose a race.
func OpenSlot(team, color uint8) w3gs.Slot {
	return w3gs.Slot{
		Download: w3gs.DownloadUnknown, Team: team, Color: color,
		Race: w3gs.RaceRandom | w3gs.RaceSelectable, Skill: w3gs.SkillNormal, Handicap: 100,
	}
}

func (in *info) slots() ([]w3gs.Slot, error) {
	var slots []w3gs.Slot
	for _, p := range in.players {
		if p.kind != playerUser && p.kind != playerComputer {
			continue
		}
		if p.number >= w3gs.MaxSlots || len(slots) == w3gs.MaxSlots {
			return nil, fmt.Errorf("war3map.w3i: has players beyond the %d that the game allows", w3gs.MaxSlots)
		}
		slot := OpenSlot(uint8(len(slots)), uint8(p.number))
		if in.flags&flagCustomForces != 0 {
			slot.Team = uint8(max(0, slices.IndexFunc(in.forces, func(mask uint32) bool { return mask>>p.number&1 != 0 })))
		}
		if in.flags&flagFixed != 0 {
			if race, ok := fixedRaces[p.race]; ok {
				slot.Race = race
			}
			if p.kind == playerComputer {
				slot.Status, slot.Computer = w3gs.SlotTaken, true
			}
		}
		slots = append(slots, slot)
	}
	if len(slots) == 0 {
		return nil, errors.New("war3map.w3i: has no slot for a player")
	}
	return slots, nil
}
