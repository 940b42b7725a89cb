package journal

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"time"

	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/wire"
)

// Errors about a journal's content.
var (
	ErrEmpty   = errors.New("the journal holds no game")
	ErrDamaged = errors.New("the journal is damaged")
)

// Record is one entry. Which accessors apply depends on its Kind, and what
// they return is valid only during the visit.
type Record struct {
	Kind   Kind
	number uint64
	data   []byte
}

// Audience is who got the frame of a KindSent.
func (r Record) Audience() Audience { return Audience(r.number) }

// Frame is the packet of a KindSent.
func (r Record) Frame() wire.Frame { return r.data }

// history takes the packets that make up a game's course.
type history interface {
	Tick(w3gs.Tick)
	Overflow(w3gs.TickOverflow)
	Chat(w3gs.Chat)
	Left(w3gs.PlayerLeft)
}

// tell passes on the record's packet, if that belongs to the game's history.
func (r Record) tell(h history) error {
	if r.Kind != KindSent || r.Audience()&Replay == 0 {
		return nil
	}
	// Ticks are decoded in place, or each game's end would bring the running ones several garbage collections.
	var tick w3gs.Tick
	if w3gs.ID(r.Frame().ID()) == w3gs.IDTick && tick.Decode(wire.NewReader(r.Frame().Body())) == nil {
		h.Tick(tick)
		return nil
	}
	packet, err := w3gs.Parse(r.Frame())
	if err != nil {
		return errors.Join(ErrDamaged, err)
	}
	switch p := packet.(type) {
	case w3gs.TickOverflow:
		h.Overflow(p)
	case w3gs.Chat:
		h.Chat(p)
	case w3gs.PlayerLeft:
		h.Left(p)
	}
	return nil
}

// Player is who a KindLoaded, KindLeft or KindProgress is about.
func (r Record) Player() w3gs.PlayerID { return w3gs.PlayerID(r.number) }

// Duration is the time in a KindLoaded or KindEnded.
func (r Record) Duration() time.Duration {
	return time.Duration(wire.NewReader(r.data).Uint32()) * time.Millisecond
}

// LeaveReason is the cause in a KindLeft.
func (r Record) LeaveReason() stats.LeaveReason { return stats.LeaveReason(r.data) }

// Text is the wording of a KindDispute.
func (r Record) Text() string { return string(r.data) }

// State is the content of a KindState.
func (r Record) State() []byte { return r.data }

// Blocks are the actions of a KindQueued.
func (r Record) Blocks() w3gs.Blocks { return r.data }

// Delay is how many ticks the actions of a KindQueued let pass.
func (r Record) Delay() int { return int(uint8(r.number)) }

// Progress is the content of a KindProgress.
func (r Record) Progress() Progress {
	data := wire.NewReader(r.data)
	return Progress{Received: data.Uint32(), Acked: data.Uint32(), Answered: data.Uint32(), Behind: data.Uint32()}
}

// Reader reads a journal as far as its checksums hold.
type Reader struct {
	Snapshot Snapshot

	src   *bufio.Reader
	batch bytes.Buffer
	rest  []byte
	size  int64
}

// Open reads the header and the snapshot.
func Open(src io.Reader) (*Reader, error) {
	r := &Reader{src: bufio.NewReaderSize(src, 64<<10), size: int64(len(Header()))}
	header := make([]byte, r.size)
	if _, err := io.ReadFull(r.src, header); err != nil {
		return nil, endAs(ErrEmpty, err)
	}
	if !bytes.HasPrefix(header, []byte(magic)) {
		return nil, ErrDamaged
	}
	if !bytes.Equal(header, Header()) {
		return nil, fmt.Errorf("the journal has format %d, and this wisp reads format %d; upgrade wisp",
			binary.LittleEndian.Uint16(header[len(magic):]), formatVersion)
	}
	first, err := r.next()
	if err != nil {
		return nil, endAs(ErrEmpty, err)
	}
	if first.Kind != KindSnapshot || gob.NewDecoder(bytes.NewReader(first.data)).Decode(&r.Snapshot) != nil {
		return nil, ErrDamaged
	}
	return r, nil
}

// Size is the length of the whole batches read so far. At the end, whatever lies behind it is a torn tail.
func (r *Reader) Size() int64 { return r.size }

// Each visits the remaining records, and stops at the first error.
func (r *Reader) Each(visit func(Record) error) error {
	for {
		record, err := r.next()
		if err != nil {
			return endAs(nil, err)
		}
		if err := visit(record); err != nil {
			return err
		}
	}
}

// next returns the next record, or io.EOF at the end or at a torn tail.
func (r *Reader) next() (Record, error) {
	if len(r.rest) == 0 {
		if err := r.readBatch(); err != nil {
			return Record{}, endAs(io.EOF, err)
		}
	}
	record := Record{Kind: Kind(r.rest[0])}
	r.rest = r.rest[1:]
	number, numberOK := r.uvarint()
	size, sizeOK := r.uvarint()
	if !numberOK || !sizeOK || size > uint64(len(r.rest)) || record.Kind == KindSent && size < wire.HeaderSize {
		return Record{}, ErrDamaged
	}
	record.number, record.data, r.rest = number, r.rest[:size], r.rest[size:]
	return record, nil
}

func (r *Reader) uvarint() (uint64, bool) {
	value, size := binary.Uvarint(r.rest)
	r.rest = r.rest[max(size, 0):]
	return value, size > 0
}

func (r *Reader) readBatch() error {
	header, err := r.src.Peek(batchHeaderSize)
	if err != nil {
		return err
	}
	size, sum := int(binary.LittleEndian.Uint32(header)), binary.LittleEndian.Uint32(header[4:])
	if size <= 0 || size > maxBatch {
		return io.EOF // a file system may leave zeros or old bytes behind a crash
	}
	whole, err := r.take(batchHeaderSize + size)
	if err != nil {
		return err
	}
	if crc32.Checksum(whole[batchHeaderSize:], castagnoli) != sum {
		return io.EOF
	}
	r.rest, r.size = whole[batchHeaderSize:], r.size+int64(len(whole))
	return nil
}

// take copies only the rare batch that is larger than the read buffer.
func (r *Reader) take(size int) ([]byte, error) {
	if size > r.src.Size() {
		r.batch.Reset()
		_, err := io.CopyN(&r.batch, r.src, int64(size))
		return r.batch.Bytes(), err
	}
	whole, err := r.src.Peek(size)
	if err == nil {
		_, err = r.src.Discard(size)
	}
	return whole, err
}

// endAs names running out of input, and lets a real read error through.
func endAs(end, err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return end
	}
	return err
}
