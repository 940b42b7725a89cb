package wire

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// HeaderSize is the size of a frame's header: magic, id and total length.
const HeaderSize = 4

// ErrFrameLength means that a length field is below the header's size or above the limit.
var ErrFrameLength = errors.New("impossible frame length")

// Frame is one whole packet, header included.
type Frame []byte

// Magic names the protocol.
func (f Frame) Magic() byte { return f[0] }

// ID names the packet within its protocol.
func (f Frame) ID() byte { return f[1] }

// Body is what follows the header.
func (f Frame) Body() []byte { return f[HeaderSize:] }

// AppendFrame appends a header and the bytes that body appends.
func AppendFrame(b []byte, magic, id byte, body func([]byte) []byte) []byte {
	start := len(b)
	b = body(append(b, magic, id, 0, 0))
	binary.LittleEndian.PutUint16(b[start+2:], uint16(len(b)-start))
	return b
}

// NextFrame returns the frame that b starts with, or nil if it is not whole yet.
func NextFrame(b []byte, limit int) (Frame, error) {
	if len(b) < HeaderSize {
		return nil, nil
	}
	size, err := frameSize(b, limit)
	if err != nil || size > len(b) {
		return nil, err
	}
	return b[:size:size], nil
}

// ReadFrame reads exactly one frame of at most limit bytes, reusing buf if it is large enough.
func ReadFrame(r io.Reader, buf []byte, limit int) (Frame, error) {
	buf = slices.Grow(buf[:0], HeaderSize)[:HeaderSize]
	if _, err := io.ReadFull(r, buf); err != nil {
		return nil, err
	}
	size, err := frameSize(buf, limit)
	if err != nil {
		return nil, err
	}
	buf = slices.Grow(buf, size-HeaderSize)[:size]
	if _, err := io.ReadFull(r, buf[HeaderSize:]); err != nil {
		return nil, err
	}
	return buf, nil
}

func frameSize(header []byte, limit int) (int, error) {
	size := int(binary.LittleEndian.Uint16(header[2:]))
	if size < HeaderSize || size > limit {
		return 0, ErrFrameLength
	}
	return size, nil
}
