// Package action walks the payloads that players send in a running game.
// Nothing here allocates, and all that it yields points into the payload.
package action

import (
	"bytes"
	"encoding/binary"
	"iter"
)

// ID is an action's first byte.
type ID uint8

// The actions that a host cares about.
const (
	Pause      ID = 0x01
	Resume     ID = 0x02
	Save       ID = 0x06
	SyncInt    ID = 0x6B
	SyncNoInt  ID = 0x70 // as SyncInt, without the value
	selectUnit ID = 0x16
	assign     ID = 0x17
	syncData   ID = 0x77
)

// Action is one whole action, with its id.
type Action []byte

// ID is the action's kind.
func (a Action) ID() ID { return ID(a[0]) }

// shape is a layout: fixed bytes with the id, zero-ended strings, more fixed bytes.
type shape struct{ head, texts, tail uint8 }

// shapes lacks 0x6D and 0x6E, whose sizes the sources disagree on or do not give.
var shapes = func() (table [256]shape) {
	for s, ids := range map[shape][]ID{
		{head: 1}: {
			Pause, Resume, 0x04, 0x05, 0x1A, 0x61, 0x66, 0x67,
			0x20, 0x22, 0x23, 0x24, 0x25, 0x26, 0x29, 0x2A, 0x2B, 0x2C, 0x2F, 0x30, 0x31, 0x32,
		},
		{head: 2}:  {0x03, 0x75},
		{head: 3}:  {0x18},
		{head: 4}:  {selectUnit, assign},
		{head: 5}:  {0x07, 0x2E},
		{head: 6}:  {0x1E, 0x50, 0x27, 0x28, 0x2D},
		{head: 9}:  {0x1D, 0x21, 0x63, 0x64, 0x65},
		{head: 10}: {0x1B, 0x1C, 0x51},
		{head: 11}: {0x76},
		{head: 13}: {0x19, 0x62, 0x68, syncData},
		{head: 15}: {0x10},
		{head: 17}: {0x69, 0x6A, 0x7B},
		{head: 21}: {0x7A},
		{head: 23}: {0x11},
		{head: 31}: {0x12},
		{head: 39}: {0x13},
		{head: 44}: {0x14},
		{head: 52}: {0x15},

		{head: 1, texts: 1}:          {Save},
		{head: 9, texts: 1}:          {0x60},
		{head: 17, texts: 1}:         {0x79},
		{head: 1, texts: 2, tail: 4}: {0x78},
		{head: 1, texts: 3}:          {SyncNoInt, 0x71, 0x72, 0x73, 0x74},
		{head: 1, texts: 3, tail: 4}: {SyncInt, 0x6C},
		{head: 1, texts: 4}:          {0x6F},
	} {
		for _, id := range ids {
			table[id] = s
		}
	}
	return table
}()

const objectSize = 8

// size is that of the action at the start of b, or 0 if it is unknown or cut off.
func size(b []byte) int {
	if len(b) == 0 {
		return 0
	}
	s := shapes[b[0]]
	n := int64(s.head)
	if n == 0 || n > int64(len(b)) {
		return 0
	}
	switch ID(b[0]) {
	case selectUnit, assign:
		n += objectSize * int64(binary.LittleEndian.Uint16(b[2:]))
	case syncData:
		n += int64(binary.LittleEndian.Uint32(b[9:]))
	default:
		for range s.texts {
			end := bytes.IndexByte(b[n:], 0)
			if end < 0 {
				return 0
			}
			n += int64(end) + 1
		}
	}
	if n += int64(s.tail); n > int64(len(b)) {
		return 0
	}
	return int(n)
}

// All yields a payload's actions, and stops at one that is unknown or cut off.
func All(payload []byte) iter.Seq[Action] {
	return func(yield func(Action) bool) {
		for rest := payload; ; {
			n := size(rest)
			if n == 0 || !yield(Action(rest[:n:n])) {
				return
			}
			rest = rest[n:]
		}
	}
}
