package w3gs

import (
	"hash/crc32"

	"wisp/w3gs/wire"
)

// MaxMapPart is the most map data in one packet.
const MaxMapPart = 1442

// mapFile is the only file number that any host uses.
const mapFile = 1

// MapCheck (host to client) names the map, to be answered with a MapSize.
type MapCheck struct {
	Path     string
	Size     uint32
	CRC32    uint32
	Checksum uint32 // the "xoro"
	SHA1     [sha1Size]byte
}

func (MapCheck) ID() ID { return IDMapCheck }

func (p MapCheck) Append(b []byte) []byte {
	b = wire.AppendText(wire.AppendUint32(b, mapFile), p.Path)
	return append(wire.AppendUint32(b, p.Size, p.CRC32, p.Checksum), p.SHA1[:]...)
}

func (p *MapCheck) Decode(r *wire.Reader) error {
	r.Skip(4)
	p.Path, p.Size, p.CRC32, p.Checksum = r.Text(), r.Uint32(), r.Uint32(), r.Uint32()
	r.Fill(p.SHA1[:])
	return r.Finish()
}

// MapState says what the size in a MapSize means.
type MapState uint8

// Map states.
const (
	MapSettled   MapState = 1 // this is all that the client has
	MapReceiving MapState = 3 // acknowledges a download so far
)

// MapSize (client to host) says how much of the map the client holds.
type MapSize struct {
	State MapState
	Size  uint32
}

func (MapSize) ID() ID { return IDMapSize }

func (p MapSize) Append(b []byte) []byte {
	return wire.AppendUint32(append(wire.AppendUint32(b, mapFile), byte(p.State)), p.Size)
}

func (p *MapSize) Decode(r *wire.Reader) error {
	r.Skip(4)
	p.State, p.Size = MapState(r.Uint8()), r.Uint32()
	return r.Finish()
}

// StartDownload (host to client) announces MapParts.
type StartDownload struct {
	From PlayerID
}

func (StartDownload) ID() ID { return IDStartDownload }

func (p StartDownload) Append(b []byte) []byte {
	return append(wire.AppendUint32(b, mapFile), byte(p.From))
}

func (p *StartDownload) Decode(r *wire.Reader) error {
	r.Skip(4)
	p.From = PlayerID(r.Uint8())
	return r.Finish()
}

// MapPart (host to client) carries a piece of the map.
type MapPart struct {
	To, From PlayerID
	Offset   uint32
	Data     []byte
}

func (MapPart) ID() ID { return IDMapPart }

func (p MapPart) Append(b []byte) []byte {
	b = append(b, byte(p.To), byte(p.From))
	return append(wire.AppendUint32(b, mapFile, p.Offset, crc32.ChecksumIEEE(p.Data)), p.Data...)
}

func (p *MapPart) Decode(r *wire.Reader) error {
	p.To, p.From = PlayerID(r.Uint8()), PlayerID(r.Uint8())
	r.Skip(4)
	p.Offset = r.Uint32()
	sum := r.Uint32()
	if p.Data = r.Rest(); sum != crc32.ChecksumIEEE(p.Data) {
		r.Fail(ErrChecksum)
	}
	return r.Finish()
}

// MapPartOK (client to host) repeats what a MapSize says, and can be ignored.
type MapPartOK struct {
	From, To PlayerID
	Offset   uint32
}

func (MapPartOK) ID() ID { return IDMapPartOK }

func (p MapPartOK) Append(b []byte) []byte {
	return wire.AppendUint32(append(b, byte(p.From), byte(p.To)), mapFile, p.Offset)
}

func (p *MapPartOK) Decode(r *wire.Reader) error {
	p.From, p.To = PlayerID(r.Uint8()), PlayerID(r.Uint8())
	r.Skip(4)
	p.Offset = r.Uint32()
	return r.Finish()
}
