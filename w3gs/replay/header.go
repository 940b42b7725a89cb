// Package replay reads and writes replays (.w3g) and the lobby part of saved
// games (.w3z). Replays stream in both directions, in constant memory.
package replay

import (
	"fmt"

	"wisp/w3gs"
	"wisp/w3gs/wire"
)

// Header is the lobby as it stood when loading began.
type Header struct {
	Version  w3gs.Version
	GameName string
	Stat     w3gs.StatString
	Type     w3gs.GameType
	Table    w3gs.SlotTable
	// Players starts with the one who is taken to have recorded the game. A
	// host should put the last to leave there.
	Players []Player
}

// Player is a connection in the game, observers included.
type Player struct {
	ID   w3gs.PlayerID
	Name string
}

// Record ids.
const (
	idEnd         = 0x00
	idPlayer      = 0x16
	idLeave       = 0x17
	idSlots       = 0x19
	idCountdown   = 0x1A
	idLoading     = 0x1B
	idLoaded      = 0x1C
	idOverflow    = 0x1E
	idTick        = 0x1F
	idChat        = 0x20
	idChecksum    = 0x22
	idDesync      = 0x23
	idForcedEnd   = 0x2F
	idProfilesOld = 0x38
	idProfiles    = 0x39
)

const (
	streamStart = 0x110
	language    = 0x0012F8B0
	// maxHeader bounds a Header with the profiles that 1.32 adds. Real ones have 2 KiB.
	maxHeader = 128 << 10
)

func (p Player) append(b []byte) []byte {
	return append(wire.AppendText(append(b, byte(p.ID)), p.Name), 1, 0)
}

func decodePlayer(r *wire.Reader) Player {
	p := Player{ID: w3gs.PlayerID(r.Uint8()), Name: r.Text()}
	r.Skip(int(r.Uint8()))
	return p
}

func (h *Header) append(b []byte) []byte {
	b = h.Players[0].append(append(wire.AppendUint32(b, streamStart), 0))
	b = wire.AppendText(b, h.GameName, "", h.Stat.Encode())
	b = wire.AppendUint32(b, uint32(len(h.Table.Slots)), uint32(h.Type), language)
	for _, p := range h.Players[1:] {
		b = wire.AppendUint32(p.append(append(b, idPlayer)), 0)
	}
	return h.Table.AppendSized(append(b, idSlots))
}

func (h *Header) decode(r *wire.Reader) {
	r.Skip(5)
	h.Players = []Player{decodePlayer(r)}
	h.GameName = r.Text()
	r.TextBytes() // password
	h.Stat = decodeStat(r)
	r.Skip(4) // slot count
	h.Type = w3gs.GameType(r.Uint32())
	r.Skip(4) // language
	for r.Err() == nil {
		switch id := r.Uint8(); id {
		case idPlayer:
			h.Players = append(h.Players, decodePlayer(r))
			r.Skip(4)
		case idProfilesOld, idProfiles:
			r.Skip(1)
			r.Skip(int(r.Uint32()))
		case idSlots:
			h.Table.DecodeSized(r)
			return
		default:
			r.Fail(fmt.Errorf("unknown record %#02x", id))
		}
	}
}

func decodeStat(r *wire.Reader) w3gs.StatString {
	stat, err := w3gs.ParseStatString(r.Text())
	if err != nil {
		r.Fail(err)
	}
	return stat
}
