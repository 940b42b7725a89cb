// Package pack writes MPQ archives, for generated maps. Its tables are open so
// that tests can spoil them as protectors do.
package pack

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"slices"

	"wisp/mpq/internal/format"
)

// Member is a file to add.
type Member struct {
	Name   string
	Data   []byte
	Flags  uint32 // block flags; none stores the data as it is
	Locale uint16
	// Squeeze packs one sector, method byte included. The default is zlib.
	Squeeze func(sector []byte) []byte
}

// Flags of a Member.
const (
	Compressed = format.Compressed
	Encrypted  = format.Encrypted
)

// Archive is an archive under construction.
type Archive struct {
	Hashes []format.Hash
	Blocks []format.Block

	sectorShift uint8
	body        []byte
	deflater    *zlib.Writer
}

// New starts an archive with sectors of 512 << sectorShift bytes and room for
// slots members, which must be a power of two.
func New(sectorShift uint8, slots int) *Archive {
	return &Archive{
		Hashes:      slices.Repeat([]format.Hash{{Block: format.Free}}, slots),
		sectorShift: sectorShift,
		deflater:    zlib.NewWriter(nil),
	}
}

// Add adds a member, even under a name that is there already, and returns its
// hash entry. It panics if the archive is full.
func (a *Archive) Add(m Member) *format.Hash {
	block := format.Block{Offset: uint32(format.HeaderSize + len(a.body)), Size: uint32(len(m.Data)), Flags: m.Flags | format.Exists}
	stored := a.store(m, block)
	block.PackedSize = uint32(len(stored))
	a.body, a.Blocks = append(a.body, stored...), append(a.Blocks, block)

	slot, nameA, nameB := format.HashName(m.Name)
	for i := range uint32(len(a.Hashes)) {
		if h := &a.Hashes[(slot+i)%uint32(len(a.Hashes))]; h.Block == format.Free {
			*h = format.Hash{NameA: nameA, NameB: nameB, Locale: m.Locale, Block: uint32(len(a.Blocks) - 1)}
			return h
		}
	}
	panic("pack: the hash table is full")
}

func (a *Archive) store(m Member, block format.Block) []byte {
	if m.Squeeze == nil {
		m.Squeeze = a.deflate
	}
	seal := func(data []byte, sector int) []byte {
		if m.Flags&Encrypted != 0 {
			format.Encrypt(data, block.Key(m.Name)+uint32(sector))
		}
		return data
	}
	sectors := slices.Collect(slices.Chunk(m.Data, format.Unit<<a.sectorShift))
	offsets := []uint32{uint32(4 * (len(sectors) + 1))}
	var body []byte
	for i, sector := range sectors {
		if block.Packed() {
			if squeezed := m.Squeeze(sector); len(squeezed) < len(sector) {
				sector = squeezed
			}
		}
		body = append(body, seal(slices.Clone(sector), i)...)
		offsets = append(offsets, offsets[0]+uint32(len(body)))
	}
	if !block.Packed() {
		return body
	}
	return append(seal(encode(offsets), -1), body...)
}

func (a *Archive) deflate(sector []byte) []byte {
	out := bytes.NewBuffer([]byte{format.MethodZlib})
	a.deflater.Reset(out)
	_, _ = a.deflater.Write(sector) // a Buffer takes everything
	_ = a.deflater.Close()
	return out.Bytes()
}

// Bytes gives the header, the members, the hash table and the block table.
func (a *Archive) Bytes() []byte {
	hashes, blocks := encode(a.Hashes), encode(a.Blocks)
	format.Encrypt(hashes, format.HashTableKey)
	format.Encrypt(blocks, format.BlockTableKey)
	h := format.Header{
		Magic: [4]byte([]byte(format.Magic)), Size: format.HeaderSize, SectorShift: a.sectorShift,
		HashOffset: uint32(format.HeaderSize + len(a.body)), HashCount: uint32(len(a.Hashes)), BlockCount: uint32(len(a.Blocks)),
	}
	h.BlockOffset = h.HashOffset + uint32(len(hashes))
	h.ArchiveSize = h.BlockOffset + uint32(len(blocks))
	return slices.Concat(encode([]format.Header{h}), a.body, hashes, blocks)
}

func encode[T uint32 | format.Header | format.Hash | format.Block](records []T) []byte {
	b, _ := binary.Append(nil, binary.LittleEndian, records) // each T has a fixed size
	return b
}
