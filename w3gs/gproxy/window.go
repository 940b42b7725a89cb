package gproxy

import (
	"encoding/binary"
	"errors"

	"wisp/w3gs"
)

// Errors about a count that the other end gave.
var (
	ErrNeverSent = errors.New("the count includes frames that were never sent")
	ErrForgotten = errors.New("the count asks for frames that are no longer kept")
)

// Window counts the game frames that one end has sent and keeps those that the
// other has not acknowledged. The zero value counts from 0 and keeps nothing.
type Window struct {
	sent      uint32
	forgotten uint32 // frames before those in buf[start:]
	keeping   bool
	buf       []byte
	start     int
}

// KeepFrom forgets everything, takes count frames as sent, and keeps all later
// ones. KeepFrom(w.Sent()) starts keeping without changing the count.
func (w *Window) KeepFrom(count uint32) {
	*w = Window{sent: count, forgotten: count, keeping: true, buf: w.buf[:0]}
}

// Add records a run of whole, well-formed frames as sent. GPS frames among them do not count.
func (w *Window) Add(frames []byte) {
	for len(frames) > 0 {
		size := frameSize(frames)
		if frames[0] == w3gs.Magic {
			w.sent++
			if w.keeping {
				w.buf = append(w.buf, frames[:size]...)
			} else {
				w.forgotten++
			}
		}
		frames = frames[size:]
	}
}

// Sent is the number of game frames sent.
func (w *Window) Sent() uint32 { return w.sent }

// Size is the number of bytes kept, for the caller to cap.
func (w *Window) Size() int { return len(w.buf) - w.start }

// Ack forgets the first count frames. A count that is out of date does nothing.
func (w *Window) Ack(count uint32) error {
	if count <= w.forgotten {
		return nil
	}
	rest, err := w.Since(count)
	if err != nil {
		return err
	}
	w.forgotten, w.start = count, len(w.buf)-len(rest)
	if w.start >= len(rest) { // moving no more than was freed keeps small acknowledgements cheap
		w.buf, w.start = append(w.buf[:0], rest...), 0
	}
	return nil
}

// Since gives the frames after the first count, and goes on keeping them. The
// bytes are valid until the window next changes.
func (w *Window) Since(count uint32) ([]byte, error) {
	if count > w.sent {
		return nil, ErrNeverSent
	}
	if count < w.forgotten {
		return nil, ErrForgotten
	}
	rest := w.buf[w.start:len(w.buf):len(w.buf)]
	for range count - w.forgotten {
		rest = rest[frameSize(rest):]
	}
	return rest, nil
}

func frameSize(frames []byte) int { return int(binary.LittleEndian.Uint16(frames[2:])) }
