package replay

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"time"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zlib"

	"wisp/w3gs"
	"wisp/w3gs/wire"
)

// Replays and saved games share a container: a header, then a stream in deflated blocks.
const (
	magic      = "Warcraft III recorded game\x1a\x00"
	headerSize = 68
	blockSize  = 8192

	zlibHeaderSize = 2

	multiplayer = 0x8000 // header flag

	// MaxStream is the largest unpacked stream that is read. An hour of DotA has 3 MiB.
	MaxStream = 256 << 20
	maxBlock  = 1 << 20
)

// Errors of reading.
var (
	ErrFormat  = errors.New("not a Warcraft III replay or saved game")
	ErrDamaged = errors.New("the file is damaged")
	ErrCutOff  = errors.New("the file is cut off; copy it again")
)

// Stamp is what a file's header says of the game that wrote it.
type Stamp struct {
	Product  w3gs.Product
	Number   uint32 // of the version: 26, 30, 10031, ...
	Build    uint16
	Duration time.Duration // a client leaves out pauses, a host does not
}

func stampOf(v w3gs.Version) Stamp {
	s := Stamp{Product: v.Product(), Number: v.Number()}
	switch {
	case v.Minor <= 28:
		s.Build = 6059
	case v.Minor == 29:
		s.Build = 6060
	case v.Minor == 30:
		s.Build = 6061
	case v.Minor == 31:
		s.Build = 6072
	default:
		s.Build = 6105
	}
	return s
}

// version gives the first patch that writes such a stamp.
func (s Stamp) version() w3gs.Version {
	v := w3gs.Version{Minor: uint8(s.Number % 10000), ReignOfChaos: s.Product == w3gs.ReignOfChaos}
	if s.Number == 10030 {
		v.Patch = 2
	}
	return v
}

// wide tells whether a block's sizes have 32 bits.
func (s Stamp) wide() bool { return s.Number >= 10032 }

// blockCheck covers a block's sizes and its packed bytes.
func blockCheck(sizes, packed []byte) uint32 {
	fold := func(sum uint32) uint32 { return (sum ^ sum>>16) & 0xFFFF }
	return fold(sumWithZeroCheck(sizes)) | fold(crc32.ChecksumIEEE(packed))<<16
}

var zeroCheck [4]byte

func sumWithZeroCheck(fields []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(fields), crc32.IEEETable, zeroCheck[:])
}

// unpacker gives the stream through a window that moves along it.
type unpacker struct {
	Stamp
	flags uint16

	source   io.Reader
	left     int // bytes of the stream still packed
	buffer   []byte
	window   []byte // the unread end of buffer
	packed   []byte
	feed     bytes.Reader
	inflater io.ReadCloser
}

func newUnpacker(source io.Reader) (*unpacker, error) {
	head := make([]byte, headerSize)
	_, err := io.ReadFull(source, head)
	if err = cutOff(err); err != nil && !errors.Is(err, ErrCutOff) {
		return nil, err
	}
	r := wire.NewReader(head)
	if string(r.Bytes(len(magic))) != magic {
		return nil, ErrFormat
	} else if err != nil {
		return nil, err
	}
	if r.Uint32() != headerSize {
		return nil, errors.New("its header is of a kind that is not read, such as that of a version before 1.07")
	}
	r.Skip(8) // the file's size, which some platforms append to, and the header's version
	size, _ := r.Uint32(), r.Uint32()
	u := &unpacker{source: source, left: int(size), inflater: flate.NewReader(nil)}
	u.Product, u.Number, u.Build, u.flags = w3gs.Product(r.Uint32()), r.Uint32(), r.Uint16(), r.Uint16()
	u.Duration = time.Duration(r.Uint32()) * time.Millisecond
	if r.Uint32() != sumWithZeroCheck(head[:headerSize-4]) {
		return nil, fmt.Errorf("%w: its header has a wrong checksum", ErrDamaged)
	}
	if size > MaxStream {
		return nil, fmt.Errorf("it unpacks to %d MiB, and the limit is %d", size>>20, MaxStream>>20)
	}
	return u, nil
}

func cutOff(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrCutOff
	}
	return err
}

// fill makes the window hold n bytes, or all that are left.
func (u *unpacker) fill(n int) error {
	if len(u.window) >= n || u.left == 0 {
		return nil
	}
	u.buffer = append(slices.Grow(u.buffer[:0], 2*n+blockSize), u.window...)
	for len(u.buffer) < 2*n && u.left > 0 { // twice as much, so that the copy above is rare
		if err := u.inflateBlock(); err != nil {
			return err
		}
	}
	u.window = u.buffer
	return nil
}

func (u *unpacker) inflateBlock() error {
	size, err := u.readBlock()
	if err != nil {
		return cutOff(err)
	}
	size = min(size, u.left) // the rest is padding
	// Clients never end a block's zlib stream, so read what is due and no further. Its own checksum is then of no use.
	u.feed.Reset(u.packed[min(zlibHeaderSize, len(u.packed)):])
	start := len(u.buffer)
	u.buffer = slices.Grow(u.buffer, size)[:start+size]
	if err = u.inflater.(flate.Resetter).Reset(&u.feed, nil); err == nil {
		_, err = io.ReadFull(u.inflater, u.buffer[start:])
	}
	if err != nil {
		return fmt.Errorf("%w: a block does not unpack (%s)", ErrDamaged, err.Error())
	}
	u.left -= size
	return nil
}

// readBlock reads the next block into packed and gives its unpacked size.
func (u *unpacker) readBlock() (int, error) {
	head := make([]byte, 8, 12)
	if u.wide() {
		head = head[:12]
	}
	if _, err := io.ReadFull(u.source, head); err != nil {
		return 0, err
	}
	r := wire.NewReader(head)
	var packedSize, size uint32
	if u.wide() {
		packedSize, size = r.Uint32(), r.Uint32()
	} else {
		packedSize, size = uint32(r.Uint16()), uint32(r.Uint16())
	}
	if size == 0 || max(size, packedSize) > maxBlock {
		return 0, fmt.Errorf("%w: a block has an impossible size", ErrDamaged)
	}
	u.packed = slices.Grow(u.packed[:0], int(packedSize))[:packedSize]
	if _, err := io.ReadFull(u.source, u.packed); err != nil {
		return 0, err
	}
	if r.Uint32() != blockCheck(head[:len(head)-4], u.packed) {
		return 0, fmt.Errorf("%w: a block has a wrong checksum", ErrDamaged)
	}
	return int(size), nil
}

// packer writes a stream into the container. It remembers its first error.
type packer struct {
	Stamp
	flags uint16

	file                     io.WriteSeeker
	pending                  []byte // of the stream; less than a block after flush
	packed                   bytes.Buffer
	deflater                 *zlib.Writer
	fileSize, stream, blocks uint32
	err                      error
}

func newPacker(file io.WriteSeeker, stamp Stamp, flags uint16) *packer {
	p := &packer{Stamp: stamp, flags: flags, file: file, deflater: zlib.NewWriter(nil)}
	p.write(make([]byte, headerSize)) // until close fills it in, no reader takes the file for whole
	return p
}

func (p *packer) write(b []byte) {
	if p.err == nil {
		_, p.err = p.file.Write(b)
		p.fileSize += uint32(len(b))
	}
}

// flush writes the whole blocks that are pending.
func (p *packer) flush() {
	rest := p.pending
	for ; len(rest) >= blockSize; rest = rest[blockSize:] {
		p.writeBlock(rest[:blockSize])
		p.stream += blockSize
	}
	if len(rest) < len(p.pending) {
		p.pending = append(p.pending[:0], rest...)
	}
}

func (p *packer) writeBlock(block []byte) {
	p.packed.Reset()
	p.deflater.Reset(&p.packed)
	_, _ = p.deflater.Write(block) // writing to memory cannot fail
	_ = p.deflater.Close()
	sizes := wire.AppendUint16(wire.AppendUint16(nil, uint16(p.packed.Len())), blockSize)
	if p.wide() {
		sizes = wire.AppendUint32(nil, uint32(p.packed.Len()), blockSize)
	}
	p.write(append(wire.AppendUint32(sizes, blockCheck(sizes, p.packed.Bytes())), p.packed.Bytes()...))
	p.blocks++
}

func (p *packer) close() error {
	p.flush()
	if n := len(p.pending); n > 0 {
		p.writeBlock(append(p.pending, make([]byte, blockSize-n)...))
		p.stream, p.pending = p.stream+uint32(n), nil
	}
	head := wire.AppendUint32([]byte(magic), headerSize, p.fileSize, 1, p.stream, p.blocks, uint32(p.Product), p.Number)
	head = wire.AppendUint32(wire.AppendUint16(wire.AppendUint16(head, p.Build), p.flags), uint32(p.Duration.Milliseconds()))
	if p.err == nil {
		_, p.err = p.file.Seek(0, io.SeekStart)
	}
	if p.err == nil {
		_, p.err = p.file.Write(binary.LittleEndian.AppendUint32(head, sumWithZeroCheck(head)))
	}
	return p.err
}
