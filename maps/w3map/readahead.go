package w3map

import (
	"errors"
	"io"
	"io/fs"
	"sync"
)

const (
	blockSize   = 32 * chunkSize
	blocksAhead = 32 // for each member
)

var blockPool = sync.Pool{New: func() any { return new([blockSize]byte) }}

// readAhead unpacks members side by side, since that takes most of the time,
// while the sums take them one after the other.
type readAhead struct {
	archive fs.FS
	done    chan struct{}
	readers sync.WaitGroup
}

// stream is a member on its way. Only its last block is short.
type stream struct {
	blocks chan []byte
	err    error // valid once blocks is closed
}

func (r *readAhead) start(name string) (*stream, error) {
	f, err := r.archive.Open(name)
	if err != nil {
		return nil, err
	}
	s := &stream{blocks: make(chan []byte, blocksAhead)}
	r.readers.Go(func() {
		defer close(s.blocks)
		defer f.Close()
		for s.err == nil {
			block := blockPool.Get().(*[blockSize]byte)[:0]
			for len(block) < blockSize && s.err == nil { // io.ReadFull would hide a decoder's ErrUnexpectedEOF
				n, err := f.Read(block[len(block):blockSize])
				block, s.err = block[:len(block)+n], err
			}
			select {
			case s.blocks <- block:
			case <-r.done:
				return
			}
		}
	})
	return s, nil
}

// stop abandons the streams that were not read to their end.
func (r *readAhead) stop() {
	close(r.done)
	r.readers.Wait()
}

// each shows visit every block, which it must not keep.
func (s *stream) each(visit func(block []byte)) error {
	for block := range s.blocks {
		visit(block)
		blockPool.Put((*[blockSize]byte)(block[:blockSize]))
	}
	if errors.Is(s.err, io.EOF) {
		return nil
	}
	return s.err
}
