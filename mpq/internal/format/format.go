// Package format holds what reading and writing an archive share: the records,
// the name hash and the cipher.
package format

import (
	"encoding/binary"
	"strings"
)

// Magic starts a header.
const Magic = "MPQ\x1A"

// Sizes in bytes.
const (
	HeaderSize = 32
	EntrySize  = 16  // of a Hash and of a Block
	Unit       = 512 // the alignment of headers, and the smallest sector
)

// Header is the start of an archive. Offsets count from it.
type Header struct {
	Magic                   [4]byte
	Size, ArchiveSize       uint32
	Format                  uint16
	SectorShift, _          uint8
	HashOffset, BlockOffset uint32
	HashCount, BlockCount   uint32
}

// Hash leads from a name to a block.
type Hash struct {
	NameA, NameB     uint32
	Locale           uint16
	Platform, Unused uint8
	Block            uint32
}

// Values of Hash.Block that name no block.
const (
	Free    = 0xFFFFFFFF
	Deleted = 0xFFFFFFFE
)

// Block says where a member lies and how it is packed.
type Block struct{ Offset, PackedSize, Size, Flags uint32 }

// Block flags.
const (
	Imploded    = 0x100
	Compressed  = 0x200
	Encrypted   = 0x10000
	AdjustedKey = 0x20000
	Exists      = 0x80000000
)

// Packed tells whether the member starts with a table of sector offsets.
func (b Block) Packed() bool { return b.Flags&(Imploded|Compressed) != 0 }

// Key is the key of the first sector of the member called name.
func (b Block) Key(name string) uint32 {
	key := hashName(name[strings.LastIndexAny(name, `\/`)+1:], rowKey)
	if b.Flags&AdjustedKey != 0 {
		key = (key + b.Offset) ^ b.Size
	}
	return key
}

// The first byte of a sector of a Compressed member.
const (
	MethodZlib   = 0x02
	MethodPKWARE = 0x08
	MethodBzip2  = 0x10
)

// The keys of the two tables.
var (
	HashTableKey  = hashName("(hash table)", rowKey)
	BlockTableKey = hashName("(block table)", rowKey)
)

const (
	rowSlot = iota
	rowNameA
	rowNameB
	rowKey
	rowCipher
	rows
)

var noise = func() (table [rows][256]uint32) {
	seed := uint32(0x100001)
	next := func() uint32 {
		seed = (seed*125 + 3) % 0x2AAAAB
		return seed & 0xFFFF
	}
	for column := range 256 {
		for row := range rows {
			high := next()
			table[row][column] = high<<16 | next()
		}
	}
	return table
}()

// HashName gives the slot at which probing for name starts, before masking,
// and the two hashes that identify it.
func HashName(name string) (slot, a, b uint32) {
	return hashName(name, rowSlot), hashName(name, rowNameA), hashName(name, rowNameB)
}

func hashName(name string, row int) uint32 {
	sum, mix := uint32(0x7FED7FED), uint32(0xEEEEEEEE)
	for _, c := range []byte(name) {
		if c == '/' {
			c = '\\'
		} else if 'a' <= c && c <= 'z' {
			c -= 'a' - 'A'
		}
		sum = noise[row][c] ^ (sum + mix)
		mix = uint32(c) + sum + mix*33 + 3
	}
	return sum
}

// Decrypt works in place. The last bytes that fill no word are plain.
func Decrypt(data []byte, key uint32) { cipher(data, key, true) }

// Encrypt is the inverse of Decrypt.
func Encrypt(data []byte, key uint32) { cipher(data, key, false) }

func cipher(data []byte, key uint32, decrypt bool) {
	for mix := uint32(0xEEEEEEEE); len(data) >= 4; data = data[4:] {
		mix += noise[rowCipher][byte(key)]
		plain := binary.LittleEndian.Uint32(data)
		out := plain ^ (key + mix)
		binary.LittleEndian.PutUint32(data, out)
		if decrypt {
			plain = out
		}
		key = (^key<<21 + 0x11111111) | key>>11
		mix = plain + mix*33 + 3
	}
}
