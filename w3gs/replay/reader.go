package replay

import (
	"fmt"
	"io"
	"math"
	"time"

	"wisp/w3gs"
	"wisp/w3gs/wire"
)

// Kind says what a Record holds.
type Kind uint8

// Record kinds.
const (
	KindTick Kind = iota + 1
	KindOverflow
	KindChat
	KindLeft
)

// Record is one thing that clients were sent.
type Record struct {
	Kind Kind
	At   time.Duration   // game time: the sum of the ticks, this one included
	Tick w3gs.Tick       // of KindTick and KindOverflow
	Chat w3gs.Chat       // without recipients
	Left w3gs.PlayerLeft // of KindLeft
}

// maxRecord is the size of a chat record whose size field is at its largest.
const maxRecord = 4 + math.MaxUint16

// Reader reads a replay from start to end.
type Reader struct {
	Header Header
	Stamp  Stamp

	stream *unpacker
	record Record
}

// NewReader reads as far as the end of the header.
func NewReader(source io.Reader) (*Reader, error) {
	stream, err := newUnpacker(source)
	if err != nil {
		return nil, err
	}
	if err := stream.fill(maxHeader); err != nil {
		return nil, err
	}
	r := &Reader{Header: Header{Version: stream.version()}, Stamp: stream.Stamp, stream: stream}
	cursor := wire.NewReader(stream.window)
	if r.Header.decode(cursor); cursor.Err() != nil {
		return nil, fmt.Errorf("%w, or is a saved game: its lobby cannot be read: %w", ErrDamaged, cursor.Err())
	}
	stream.window = cursor.Rest()
	return r, nil
}

// Next gives the next record, or io.EOF after the last. The record and its
// bytes are good until the next call.
func (r *Reader) Next() (*Record, error) {
	for {
		if err := r.stream.fill(maxRecord); err != nil {
			return nil, err
		}
		if len(r.stream.window) == 0 || r.stream.window[0] == idEnd {
			return nil, io.EOF
		}
		r.record = Record{At: r.record.At}
		cursor := wire.NewReader(r.stream.window)
		if r.record.decode(cursor); cursor.Err() != nil {
			return nil, fmt.Errorf("%w after %s of play: %w", ErrDamaged, r.record.At.Round(time.Second), cursor.Err())
		}
		r.stream.window = cursor.Rest()
		if r.record.Kind != 0 {
			return &r.record, nil
		}
	}
}

// decode leaves Kind at 0 for a record that tells nothing of the game.
func (rec *Record) decode(r *wire.Reader) {
	switch id := r.Uint8(); id {
	case idTick, idOverflow:
		size := int(r.Uint16())
		rec.Kind, rec.Tick = KindTick, w3gs.Tick{Millis: r.Uint16(), Blocks: r.Bytes(size - 2)}
		rec.At += time.Duration(rec.Tick.Millis) * time.Millisecond
		if id == idOverflow {
			rec.Kind = KindOverflow
		}
	case idChat:
		rec.Kind, rec.Chat.From = KindChat, w3gs.PlayerID(r.Uint8())
		body := wire.NewReader(r.Bytes(int(r.Uint16())))
		if rec.Chat.Kind = w3gs.ChatKind(body.Uint8()); rec.Chat.Kind == w3gs.GameChat {
			rec.Chat.Scope = w3gs.Scope(body.Uint32())
		}
		rec.Chat.Text = body.Text()
	case idLeave:
		r.Skip(4)
		rec.Kind, rec.Left = KindLeft, w3gs.PlayerLeft{Player: w3gs.PlayerID(r.Uint8()), Reason: w3gs.LeaveReason(r.Uint32())}
		r.Skip(4)
	case idCountdown, idLoading, idLoaded:
		r.Skip(4)
	case idChecksum:
		r.Skip(int(r.Uint8()))
	case idDesync:
		r.Skip(10)
	case idForcedEnd:
		r.Skip(8)
	default:
		r.Fail(fmt.Errorf("unknown record %#02x", id))
	}
}
