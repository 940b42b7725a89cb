// Package mapgen makes small maps for the demo and for tests. A host and the
// simulated players take them for real ones; they hold no terrain to play on.
package mapgen

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"math/rand/v2"
	"slices"

	"wisp/mpq/pack"
	"wisp/w3gs/wire"
)

// Spec describes a map. The zero value is a map for one against one.
type Spec struct {
	Name    string
	Teams   []int // players per team; five and five for DotA
	DotA    bool  // colours 1-5 and 7-11, and a script that is recognised as DotA
	W3MMD   bool  // a script that is recognised as sending W3MMD
	Melee   bool  // players choose team and colour; otherwise the map fixes them
	Padding int   // bytes that do not compress, to make the file larger
	// Editor is the build of the editor. The default is the newest for 12
	// slots, or the first for 24 if the map has more than 12 players.
	Editor uint32
	// Files adds or replaces members; nil data removes one.
	Files map[string][]byte
}

const (
	headerSize   = 512
	sectorShift  = 3
	side         = 64
	classicSlots = 12
	lastEditor12 = 6059
	dotaTeamSpan = 6 // each side has a computer's colour before its five players

	flagMelee       = 0x04
	flagFixedForces = 0x60
)

// Generate gives the same bytes for the same spec.
func Generate(spec Spec) []byte {
	spec.Name = cmp.Or(spec.Name, "Practice")
	if len(spec.Teams) == 0 && spec.DotA {
		spec.Teams = []int{5, 5}
	} else if len(spec.Teams) == 0 {
		spec.Teams = []int{1, 1}
	}
	files := map[string][]byte{
		"war3map.w3i": spec.info(),
		"war3map.wts": fmt.Appendf(nil, "STRING 1\r\n{\r\n%s\r\n}\r\n", spec.Name),
		"war3map.j":   spec.script(),
		"war3map.w3e": append([]byte("W3E!"), make([]byte, side*side)...),
	}
	maps.Copy(files, spec.Files)

	archive := pack.New(sectorShift, 2<<bits.Len(uint(len(files))))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if files[name] != nil {
			archive.Add(pack.Member{Name: name, Data: files[name], Flags: pack.Compressed | pack.Encrypted})
		}
	}
	padding := make([]byte, spec.Padding)
	_, _ = rand.NewChaCha8([32]byte{}).Read(padding) // never fails
	archive.Add(pack.Member{Name: "padding.bin", Data: padding})

	header := make([]byte, headerSize)
	copy(header, wire.AppendUint32(wire.AppendText([]byte("HM3W\x00\x00\x00\x00"), spec.Name), spec.flags(), uint32(spec.players())))
	return slices.Concat(header, archive.Bytes())
}

func (s Spec) players() (n int) {
	for _, size := range s.Teams {
		n += size
	}
	return n
}

func (s Spec) flags() uint32 {
	if s.Melee {
		return flagMelee
	}
	return flagFixedForces
}

func (s Spec) script() []byte {
	var body string
	if s.DotA {
		body += "\tcall InitGameCache(\"dr.x\")\r\n"
	}
	if s.W3MMD {
		body += "\tcall InitGameCache(\"MMD.Dat\")\r\n"
	}
	return fmt.Appendf(nil, "function main takes nothing returns nothing\r\n%s\tcall SetMapName(%q)\r\nendfunction\r\n", body, s.Name)
}

// info writes a war3map.w3i of version 25.
func (s Spec) info() []byte {
	editor := uint32(lastEditor12)
	if s.players() > classicSlots {
		editor++
	}
	b := wire.AppendUint32(nil, 25, 1, cmp.Or(s.Editor, editor))
	b = wire.AppendText(b, "TRIGSTR_001", "wisp", "A generated map.", "Any")
	b = append(b, make([]byte, 48)...) // camera bounds
	b = append(wire.AppendUint32(b, side, side, s.flags()), 'L')
	b = append(b, make([]byte, 8+8+30)...) // loading screen, prologue and environment, all empty

	b = wire.AppendUint32(b, uint32(s.players()))
	forces := wire.AppendUint32(nil, uint32(len(s.Teams)))
	var number uint32
	for team, size := range s.Teams {
		var race, mask uint32
		if s.DotA {
			number = max(number, uint32(team*dotaTeamSpan+1))
			race = []uint32{4, 3}[team%2] // night elves against the undead
		}
		for range size {
			b = wire.AppendText(wire.AppendUint32(b, number, 1, race, 0), fmt.Sprint("Player ", number+1))
			b = append(b, make([]byte, 16)...) // start position and priorities
			mask |= 1 << number
			number++
		}
		forces = wire.AppendText(wire.AppendUint32(forces, 0, mask), fmt.Sprint("Team ", team+1))
	}
	return wire.AppendUint32(append(b, forces...), 0, 0, 0, 0) // four empty tables
}
