// Package journal codes the append-only record of one game, from which its
// result and replay are derived.
//
// A journal is a header and then batches. A batch is its length, its CRC-32C
// and the records of one step of the game, so a step is there whole or not at all.
package journal

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"hash/crc32"
	"time"

	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/replay"
	"wisp/w3gs/wire"
)

const (
	magic         = "wisp journal\x00"
	formatVersion = 1

	batchHeaderSize = 8
	maxBatch        = 64 << 20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Header is what a journal starts with.
func Header() []byte { return wire.AppendUint16([]byte(magic), formatVersion) }

// Kind names a record's type.
type Kind uint8

// Record kinds. The numbers are stored.
const (
	KindSnapshot Kind = 1
	KindSent     Kind = 2
	KindLoaded   Kind = 3
	KindLeft     Kind = 4
	KindDispute  Kind = 5
	KindState    Kind = 6
	KindQueued   Kind = 7
	KindProgress Kind = 8
	KindHurried  Kind = 9
	KindVote     Kind = 10
	KindEnded    Kind = 11
)

// Audience is a set of players: bit n stands for player id n.
type Audience uint32

// Replay in an audience marks a frame that belongs to the game's history.
const Replay Audience = 1

// Only is the audience of one player.
func Only(id w3gs.PlayerID) Audience { return 1 << id }

// Has tells whether id is in the audience.
func (a Audience) Has(id w3gs.PlayerID) bool { return a&Only(id) != 0 }

// Snapshot is the game as loading begins. It is the first record.
type Snapshot struct {
	Game    stats.Game // with the players and the lobby's chat
	Version w3gs.Version
	Stat    w3gs.StatString
	Type    w3gs.GameType
	Table   w3gs.SlotTable
	Fakes   []replay.Player // hold a slot, but are no people
}

// Batch gathers the records of one step. Its zero value is empty, and it allocates nothing once warm.
type Batch struct {
	buf     []byte
	outsize bool // it holds a rare record, many times the size of a tick
}

// Reset empties the batch.
func (b *Batch) Reset() {
	if b.buf = b.buf[:0]; b.outsize {
		*b = Batch{}
	}
}

// Seal returns the bytes to append to the journal; none if there are no records.
func (b *Batch) Seal() []byte {
	if len(b.buf) > 0 {
		body := b.buf[batchHeaderSize:]
		binary.LittleEndian.PutUint32(b.buf, uint32(len(body)))
		binary.LittleEndian.PutUint32(b.buf[4:], crc32.Checksum(body, castagnoli))
	}
	return b.buf
}

// add appends a record. All kinds share one layout: kind, a number, and sized data.
func (b *Batch) add(kind Kind, number uint64, data []byte) {
	if len(b.buf) == 0 {
		b.buf = append(b.buf, make([]byte, batchHeaderSize)...)
	}
	b.outsize = b.outsize || kind == KindSnapshot || kind == KindState
	b.buf = binary.AppendUvarint(append(b.buf, byte(kind)), number)
	b.buf = append(binary.AppendUvarint(b.buf, uint64(len(data))), data...)
}

// Snapshot records the start.
func (b *Batch) Snapshot(s Snapshot) {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(s); err != nil {
		panic(err) // only a field of a type that gob cannot hold does this
	}
	b.add(KindSnapshot, 0, data.Bytes())
}

// Sent records a frame and who got it.
func (b *Batch) Sent(to Audience, frame wire.Frame) { b.add(KindSent, uint64(to), frame) }

// Loaded records how long a player took to load.
func (b *Batch) Loaded(id w3gs.PlayerID, took time.Duration) {
	b.add(KindLoaded, uint64(id), wire.AppendUint32(nil, uint32(took.Milliseconds())))
}

// Ended records how long the game took in real time, waits included.
func (b *Batch) Ended(took time.Duration) {
	b.add(KindEnded, 0, wire.AppendUint32(nil, uint32(took.Milliseconds())))
}

// Left records why a player went.
func (b *Batch) Left(id w3gs.PlayerID, why stats.LeaveReason) {
	b.add(KindLeft, uint64(id), []byte(why))
}

// Dispute records a reason to doubt the result that only the host could see.
func (b *Batch) Dispute(why string) { b.add(KindDispute, 0, []byte(why)) }

// State records the game's own settings, in a form that only the game reads.
func (b *Batch) State(data []byte) { b.add(KindState, 0, data) }

// Queued records actions that were accepted and let so many ticks pass before they go out.
func (b *Batch) Queued(delay int, actions w3gs.Blocks) { b.add(KindQueued, uint64(delay), actions) }

// Hurried records that all queued actions go out with the next tick after all.
func (b *Batch) Hurried() { b.add(KindHurried, 0, nil) }

// Vote records the vote that decided the game.
func (b *Batch) Vote(kind stats.VoteKind, team uint8) { b.add(KindVote, uint64(team), []byte(kind)) }

// Progress is where a player's two streams stand.
type Progress struct {
	Received uint32 // frames from the player
	Acked    uint32 // frames to the player that need no resending
	Answered uint32 // keepalives
	Behind   uint32 // ticks that lack one
}

// Progress records a player's counts.
func (b *Batch) Progress(id w3gs.PlayerID, p Progress) {
	var data [16]byte
	b.add(KindProgress, uint64(id), wire.AppendUint32(data[:0], p.Received, p.Acked, p.Answered, p.Behind))
}
