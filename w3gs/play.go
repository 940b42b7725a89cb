package w3gs

import (
	"errors"
	"hash/crc32"
	"iter"

	"wisp/w3gs/wire"
)

// Limits on actions, in bytes.
const (
	MaxAction     = 1024 // of one payload
	MaxBlocks     = 1452 // in one Tick or TickOverflow
	BlockOverhead = 3
)

// ErrChecksum means that a packet's data and its checksum disagree.
var ErrChecksum = errors.New("wrong checksum")

// Action (client to host) holds one or more of a player's actions.
type Action struct {
	Payload []byte
}

func (Action) ID() ID { return IDAction }

func (p Action) Append(b []byte) []byte {
	return append(wire.AppendUint32(b, crc32.ChecksumIEEE(p.Payload)), p.Payload...)
}

func (p *Action) Decode(r *wire.Reader) error {
	r.Skip(4) // TCP has checked the bytes, and the tick gets a checksum of its own
	p.Payload = r.Rest()
	return r.Finish()
}

// Blocks is a run of payloads, each behind its sender and size.
type Blocks []byte

// Add appends a payload.
func (b Blocks) Add(from PlayerID, payload []byte) Blocks {
	return append(wire.AppendUint16(append(b, byte(from)), uint16(len(payload))), payload...)
}

// All yields each sender and payload, and stops at one that is cut off.
func (b Blocks) All() iter.Seq2[PlayerID, []byte] {
	return func(yield func(PlayerID, []byte) bool) {
		for r := wire.NewReader(b); r.Len() > 0; {
			from, payload := PlayerID(r.Uint8()), r.Bytes(int(r.Uint16()))
			if r.Err() != nil || !yield(from, payload) {
				return
			}
		}
	}
}

// Cut splits off as many whole blocks as one packet holds.
func (b Blocks) Cut() (head, rest Blocks) {
	if len(b) <= MaxBlocks {
		return b, nil
	}
	size := 0
	for _, payload := range b.All() {
		if size+BlockOverhead+len(payload) > MaxBlocks {
			break
		}
		size += BlockOverhead + len(payload)
	}
	return b[:size], b[size:]
}

// Tick (host to client) advances the game and carries everybody's actions.
type Tick struct {
	Millis uint16
	Blocks Blocks
}

func (Tick) ID() ID { return IDTick }

func (p Tick) Append(b []byte) []byte {
	b = wire.AppendUint16(b, p.Millis)
	if len(p.Blocks) == 0 {
		return b
	}
	return append(wire.AppendUint16(b, uint16(crc32.ChecksumIEEE(p.Blocks))), p.Blocks...)
}

func (p *Tick) Decode(r *wire.Reader) error {
	p.Millis, p.Blocks = r.Uint16(), nil
	if r.Len() > 0 {
		sum := r.Uint16()
		if p.Blocks = r.Rest(); sum != uint16(crc32.ChecksumIEEE(p.Blocks)) {
			r.Fail(ErrChecksum)
		}
	}
	return r.Finish()
}

// TickOverflow (host to client) goes before a Tick whose actions do not fit one packet.
type TickOverflow struct {
	Blocks Blocks
}

func (TickOverflow) ID() ID { return IDTickOverflow }

func (p TickOverflow) Append(b []byte) []byte {
	return Tick{Blocks: p.Blocks}.Append(b)
}

func (p *TickOverflow) Decode(r *wire.Reader) error {
	var tick Tick
	err := tick.Decode(r)
	p.Blocks = tick.Blocks
	return err
}

// Keepalive (client to host) answers each Tick that has time in it.
type Keepalive struct {
	Unknown  uint8
	Checksum uint32 // of the client's game state
}

func (Keepalive) ID() ID { return IDKeepalive }

func (p Keepalive) Append(b []byte) []byte {
	return wire.AppendUint32(append(b, p.Unknown), p.Checksum)
}

func (p *Keepalive) Decode(r *wire.Reader) error {
	p.Unknown, p.Checksum = r.Uint8(), r.Uint32()
	return r.Finish()
}

// Lagger is one row of the lag screen.
type Lagger struct {
	Player PlayerID
	Millis uint32 // waited so far
}

// StartLag (host to client) opens the lag screen.
type StartLag struct {
	Laggers []Lagger
}

func (StartLag) ID() ID { return IDStartLag }

func (p StartLag) Append(b []byte) []byte {
	b = append(b, byte(len(p.Laggers)))
	for _, l := range p.Laggers {
		b = StopLag(l).Append(b)
	}
	return b
}

func (p *StartLag) Decode(r *wire.Reader) error {
	p.Laggers = nil
	for count := r.Uint8(); count > 0 && r.Err() == nil; count-- {
		p.Laggers = append(p.Laggers, Lagger{Player: PlayerID(r.Uint8()), Millis: r.Uint32()})
	}
	return r.Finish()
}

// StopLag (host to client) takes one player off the lag screen.
type StopLag Lagger

func (StopLag) ID() ID { return IDStopLag }

func (p StopLag) Append(b []byte) []byte {
	return wire.AppendUint32(append(b, byte(p.Player)), p.Millis)
}

func (p *StopLag) Decode(r *wire.Reader) error {
	p.Player, p.Millis = PlayerID(r.Uint8()), r.Uint32()
	return r.Finish()
}

// DropVote (client to host) is the lag screen's button.
type DropVote struct{ empty }

func (DropVote) ID() ID { return IDDropVote }
