package mpq

import (
	"bytes"
	"compress/bzip2"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"

	"wisp/mpq/internal/format"
)

// unpacker holds the buffers and decoder state that sectors reuse. Most maps
// have thousands of 4 KiB sectors, each a stream of its own.
type unpacker struct {
	stored   []byte // the current sector, decrypted
	exploded []byte
	source   bytes.Reader
	zlib     io.ReadCloser
	spare    [1]byte
}

var unpackers = sync.Pool{New: func() any { return new(unpacker) }}

// open starts on u.stored, which should unpack to size bytes.
func (u *unpacker) open(flags uint32, size int) (io.Reader, error) {
	if len(u.stored) >= size || len(u.stored) == 0 {
		u.source.Reset(u.stored[:min(size, len(u.stored))])
		return &u.source, nil
	}
	method, packed := byte(format.MethodPKWARE), u.stored
	if flags&format.Compressed != 0 {
		method, packed = packed[0], packed[1:]
	}
	u.source.Reset(packed)
	var (
		plain io.Reader = &u.source
		err   error
	)
	switch method {
	case format.MethodZlib:
		plain, err = u.inflate()
	case format.MethodPKWARE:
		u.exploded, err = explode(u.exploded[:0], packed, size)
		u.source.Reset(u.exploded)
	case format.MethodBzip2:
		shrinkBzip2Blocks(packed, size)
		plain = bzip2.NewReader(&u.source)
	default:
		return nil, fmt.Errorf("%w %#02x", ErrUnsupported, method)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return plain, nil
}

func (u *unpacker) inflate() (_ io.Reader, err error) {
	if used, ok := u.zlib.(zlib.Resetter); ok {
		err = used.Reset(&u.source, nil)
	} else {
		u.zlib, err = zlib.NewReader(&u.source)
	}
	return u.zlib, err
}

// shrinkBzip2Blocks lowers the block size that a stream declares to what size
// bytes can need. The decoder allocates four times that, which is 3.6 MB for each 4 KiB sector.
func shrinkBzip2Blocks(stream []byte, size int) {
	const levelAt, levelBytes = len("BZh"), 100_000
	// The first stage of packing can turn four bytes into five.
	if level := (size+size/4)/levelBytes + 1; len(stream) > levelAt && int(stream[levelAt])-'0' > level {
		stream[levelAt] = byte('0' + level)
	}
}
