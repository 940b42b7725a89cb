// Package wire holds what the game and realm protocols share: a little-endian
// cursor, zero-ended strings, socket addresses and four-byte frame headers.
package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"net/netip"
)

// Errors that a Reader reports.
var (
	ErrShort    = errors.New("data ends early")
	ErrLeftover = errors.New("bytes left over")
)

// Reader is a cursor that remembers its first error. After one, every read
// gives a zero value, so callers check once, at the end.
type Reader struct {
	rest []byte
	err  error
}

// NewReader reads from b. The slices that it returns point into b.
func NewReader(b []byte) *Reader { return &Reader{rest: b} }

// Reset starts afresh on b, which lets a hot path keep one Reader.
func (r *Reader) Reset(b []byte) { *r = Reader{rest: b} }

// Len is the number of unread bytes.
func (r *Reader) Len() int { return len(r.rest) }

// Err is the first error.
func (r *Reader) Err() error { return r.err }

// Fail records err, unless an error came first, and ends the input.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.rest, r.err = nil, err
	}
}

// Finish reports the first error, or bytes left over.
func (r *Reader) Finish() error {
	if len(r.rest) > 0 {
		return ErrLeftover
	}
	return r.err
}

// Bytes takes n bytes, or gives nil if there are fewer.
func (r *Reader) Bytes(n int) []byte {
	if n < 0 || n > len(r.rest) {
		r.Fail(ErrShort)
		return nil
	}
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

// Skip passes over n bytes.
func (r *Reader) Skip(n int) { r.Bytes(n) }

// Fill copies the next len(dst) bytes, for fields of a fixed size.
func (r *Reader) Fill(dst []byte) { copy(dst, r.Bytes(len(dst))) }

// Rest takes all that is left.
func (r *Reader) Rest() []byte { return r.Bytes(len(r.rest)) }

// Uint8 takes one byte.
func (r *Reader) Uint8() uint8 {
	if b := r.Bytes(1); b != nil {
		return b[0]
	}
	return 0
}

// Uint16 takes two bytes.
func (r *Reader) Uint16() uint16 {
	if b := r.Bytes(2); b != nil {
		return binary.LittleEndian.Uint16(b)
	}
	return 0
}

// Uint32 takes four bytes.
func (r *Reader) Uint32() uint32 {
	if b := r.Bytes(4); b != nil {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

// Uint64 takes eight bytes.
func (r *Reader) Uint64() uint64 {
	if b := r.Bytes(8); b != nil {
		return binary.LittleEndian.Uint64(b)
	}
	return 0
}

// TextBytes takes a zero-ended string without copying it, and drops the zero.
func (r *Reader) TextBytes() []byte {
	b := r.Bytes(bytes.IndexByte(r.rest, 0))
	r.Skip(1)
	return b
}

// Text takes a zero-ended string. Its bytes are kept, valid UTF-8 or not.
func (r *Reader) Text() string { return string(r.TextBytes()) }

const (
	addrSize   = 16
	familyIPv4 = 2
)

// Addr takes a 16-byte socket address. Any family but IPv4 gives the zero value.
func (r *Reader) Addr() netip.AddrPort {
	b := r.Bytes(addrSize)
	if b == nil || binary.LittleEndian.Uint16(b) != familyIPv4 {
		return netip.AddrPort{}
	}
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte(b[4:8])), binary.BigEndian.Uint16(b[2:]))
}
