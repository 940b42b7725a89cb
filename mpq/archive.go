// Package mpq reads the archives that Warcraft III maps are.
//
// The game opens members by name and checks almost nothing, and map protectors
// spoil whatever it does not look at. This reader looks at no more than the
// game does, and trusts no count or size beyond the bytes that are there.
package mpq

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"wisp/mpq/internal/format"
)

// MaxMemberSize is the largest member that can be opened.
const MaxMemberSize = 128 << 20

// Errors of Open and of reading a member.
var (
	ErrNotArchive  = errors.New("no MPQ archive found")
	ErrTruncated   = errors.New("the file is cut short")
	ErrDamaged     = errors.New("damaged")
	ErrUnsupported = errors.New("unsupported compression")
	ErrTooLarge    = fmt.Errorf("unpacks to more than the limit of %d MiB", MaxMemberSize>>20)
)

// indexMask drops the bits that the game loses when it multiplies by the entry size.
const indexMask = 0x0FFFFFFF

// Archive is an fs.FS whose names ignore ASCII case and take either slash. It
// cannot be listed, as it holds only hashes of names. It is safe for concurrent use.
type Archive struct {
	r              io.ReaderAt
	size           int64
	base           uint32 // of the header; offsets are added to it modulo 2^32
	sectorSize     uint32
	hashMask       uint32
	blockCount     uint32 // as declared
	hashes, blocks []byte // decrypted; only the entries that the file holds
}

// Open finds the archive within the size bytes of r.
func Open(r io.ReaderAt, size int64) (*Archive, error) {
	a := &Archive{r: r, size: size}
	h, err := a.findHeader()
	if err != nil {
		return nil, err
	}
	a.sectorSize = format.Unit << (h.SectorShift % 32)
	a.hashMask, a.blockCount = h.HashCount&indexMask-1, h.BlockCount&indexMask
	if a.sectorSize == 0 {
		return nil, fmt.Errorf("%w header: sector shift %d", ErrDamaged, h.SectorShift)
	}
	// A protector's junk never adds up; a header that does means what it says.
	end := int64(h.BlockOffset) + int64(h.BlockCount)*format.EntrySize
	if end == int64(h.ArchiveSize) && int64(a.base)+end > size {
		return nil, fmt.Errorf("%w: it has %d of %d bytes", ErrTruncated, size, int64(a.base)+end)
	}
	if a.hashes, err = a.readTable(h.HashOffset, h.HashCount, format.HashTableKey); err != nil {
		return nil, err
	}
	if a.blocks, err = a.readTable(h.BlockOffset, h.BlockCount, format.BlockTableKey); err != nil {
		return nil, err
	}
	return a, nil
}

// findHeader passes over decoys, and sets base.
func (a *Archive) findHeader() (format.Header, error) {
	var h format.Header
	raw, failure := make([]byte, format.HeaderSize), ErrNotArchive
	for at := int64(0); at+format.HeaderSize <= min(a.size, 1<<32); at += format.Unit {
		if n, err := a.r.ReadAt(raw, at); n < len(raw) {
			return h, err
		}
		if !bytes.HasPrefix(raw, []byte(format.Magic)) {
			continue
		}
		if _, err := binary.Decode(raw, binary.LittleEndian, &h); err != nil {
			return h, err
		}
		a.base = uint32(at)
		if h.Size < format.HeaderSize {
			continue
		}
		if a.available(h.HashOffset) > 0 && a.available(h.BlockOffset) > 0 {
			return h, nil
		}
		failure = fmt.Errorf("%w: the archive's tables lie past its end", ErrTruncated)
	}
	return h, failure
}

// available counts the bytes from offset to the end of the file.
func (a *Archive) available(offset uint32) int64 { return max(0, a.size-int64(a.base+offset)) }

// read fills buf, or a larger buffer, with n bytes from offset.
func (a *Archive) read(buf []byte, offset uint32, n int64) ([]byte, error) {
	if n > a.available(offset) {
		return nil, ErrTruncated
	}
	if int64(cap(buf)) < n {
		buf = make([]byte, n)
	}
	if got, err := a.r.ReadAt(buf[:n], int64(a.base+offset)); int64(got) < n {
		return nil, err
	}
	return buf[:n], nil
}

func (a *Archive) readTable(offset, count, key uint32) ([]byte, error) {
	entries := min(int64(count&indexMask), a.available(offset)/format.EntrySize)
	table, err := a.read(nil, offset, entries*format.EntrySize)
	format.Decrypt(table, key)
	return table, err
}

func entryAt(table []byte, i uint32) (words [4]uint32) {
	for w := range words {
		words[w] = binary.LittleEndian.Uint32(table[int(i)*format.EntrySize+4*w:])
	}
	return words
}

// find takes the last neutral entry for name in probe order, or else the last of any locale.
func (a *Archive) find(name string) (format.Block, error) {
	const localeAndPlatform = 0xFFFFFF
	var (
		found   format.Block
		neutral bool
		missing = fs.ErrNotExist
	)
	slot, nameA, nameB := format.HashName(name)
	present := uint32(len(a.hashes) / format.EntrySize)
	for range present {
		if slot &= a.hashMask; slot >= present {
			slot = 0 // the part that was cut off matches nothing
		}
		e := entryAt(a.hashes, slot)
		slot++
		locale, index := e[2]&localeAndPlatform, e[3]&indexMask
		if e[3] == format.Free {
			break
		}
		if e[0] != nameA || e[1] != nameB || index >= a.blockCount || neutral && locale != 0 {
			continue
		}
		if int(index) >= len(a.blocks)/format.EntrySize {
			missing = ErrTruncated // to call it absent would give a wrong checksum
			continue
		}
		b := entryAt(a.blocks, index)
		found, neutral = format.Block{Offset: b[0], PackedSize: b[1], Size: b[2], Flags: b[3]}, locale == 0
	}
	if found.Flags&format.Exists == 0 {
		return found, missing
	}
	return found, nil
}

// Open implements fs.FS. The member is unpacked as it is read.
func (a *Archive) Open(name string) (fs.File, error) {
	m, err := a.open(name)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return m, nil
}

// ReadFile implements fs.ReadFileFS, so that fs.ReadFile does not allocate the declared size.
func (a *Archive) ReadFile(name string) ([]byte, error) {
	f, err := a.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(f)
}
