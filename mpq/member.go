package mpq

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"wisp/mpq/internal/format"
)

// member is an open file. It holds one sector at a time.
type member struct {
	archive  *Archive
	name     string
	block    format.Block
	key      uint32
	offsets  []byte    // of the sectors, if the member is packed
	unpacker *unpacker // nil once closed

	next   uint32    // sector
	unread uint32    // bytes of the member
	left   uint32    // bytes of the current sector
	sector io.Reader // nil when only zeros are left of it
}

func (a *Archive) open(name string) (*member, error) {
	if !fs.ValidPath(name) {
		return nil, fs.ErrInvalid
	}
	block, err := a.find(name)
	if err != nil {
		return nil, err
	}
	if block.Size > MaxMemberSize {
		return nil, ErrTooLarge
	}
	m := &member{archive: a, name: name, block: block, key: block.Key(name), unread: block.Size}
	if block.Packed() && block.Size > 0 {
		sectors := (block.Size-1)/a.sectorSize + 1
		if m.offsets, err = m.fetch(nil, 0, 4*(sectors+1), m.key-1); err != nil {
			return nil, err
		}
	}
	m.unpacker = unpackers.Get().(*unpacker)
	return m, nil
}

// fetch reads and decrypts n of the member's bytes as they are stored.
func (m *member) fetch(buf []byte, offset, n, key uint32) ([]byte, error) {
	buf, err := m.archive.read(buf, m.block.Offset+offset, int64(n))
	if m.block.Flags&format.Encrypted != 0 {
		format.Decrypt(buf, key)
	}
	return buf, err
}

func (m *member) startSector() (err error) {
	i, size := m.next, min(m.unread, m.archive.sectorSize)
	offset, stored := i*m.archive.sectorSize, size
	if m.block.Packed() {
		offset = binary.LittleEndian.Uint32(m.offsets[4*i:])
		stored = binary.LittleEndian.Uint32(m.offsets[4*i+4:]) - offset
		if stored > m.archive.sectorSize {
			return fmt.Errorf("%w: sector %d is longer than a sector can be", ErrDamaged, i)
		}
	}
	u := m.unpacker
	if u.stored, err = m.fetch(u.stored, offset, stored, m.key+i); err != nil {
		return err
	}
	if m.sector, err = u.open(m.block.Flags, int(size)); err != nil {
		return err
	}
	m.next, m.left = i+1, size
	return nil
}

// Read implements io.Reader.
func (m *member) Read(p []byte) (int, error) {
	if m.unread == 0 {
		return 0, io.EOF
	}
	n, err := m.read(p)
	if err != nil {
		return 0, &fs.PathError{Op: "read", Path: m.name, Err: err}
	}
	return n, nil
}

func (m *member) read(p []byte) (n int, err error) {
	if m.unpacker == nil {
		return 0, fs.ErrClosed
	}
	if m.left == 0 {
		if err = m.startSector(); err != nil {
			return 0, err
		}
	}
	p = p[:min(len(p), int(m.left))]
	if m.sector == nil {
		clear(p) // a sector that unpacks short is filled with zeros
		n = len(p)
	} else if n, err = m.sector.Read(p); err == nil && n == int(m.left) {
		err = m.finishSector()
	}
	if errors.Is(err, io.EOF) {
		m.sector = nil
	} else if err != nil {
		return 0, fmt.Errorf("%w: sector %d: %w", ErrDamaged, m.next-1, err)
	}
	m.left -= uint32(n)
	m.unread -= uint32(n)
	return n, nil
}

// finishSector reads on to the end of the stream, where a decoder verifies its checksum.
func (m *member) finishSector() error {
	if n, err := m.sector.Read(m.unpacker.spare[:]); n == 0 {
		return err
	}
	return errors.New("unpacks to more than its size")
}

// Close implements io.Closer.
func (m *member) Close() error {
	if m.unpacker != nil {
		unpackers.Put(m.unpacker)
		m.unpacker, m.sector = nil, nil
	}
	return nil
}

// Stat implements fs.File. The size is the one that the archive declares.
func (m *member) Stat() (fs.FileInfo, error) {
	return info{m.name[strings.LastIndexAny(m.name, `\/`)+1:], int64(m.block.Size)}, nil
}

type info struct {
	name string
	size int64
}

func (i info) Name() string     { return i.name }
func (i info) Size() int64      { return i.size }
func (info) Mode() fs.FileMode  { return 0o444 }
func (info) ModTime() time.Time { return time.Time{} }
func (info) IsDir() bool        { return false }
func (info) Sys() any           { return nil }
