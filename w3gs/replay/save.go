package replay

import (
	"errors"
	"fmt"
	"io"

	"wisp/w3gs"
	"wisp/w3gs/wire"
)

// Save is what a host needs to know of a saved game. It holds no player names.
type Save struct {
	Version  w3gs.Version // the first patch that writes such a file
	MapPath  string
	GameName string
	Stat     w3gs.StatString
	Table    w3gs.SlotTable
	Checksum uint32 // stands in for the map's in adverts
}

// saveGap is the size of three fields before the slot table that a host does not need.
const saveGap = 10

// ReadSave reads the start of a .w3z file.
func ReadSave(source io.Reader) (*Save, error) {
	stream, err := newUnpacker(source)
	if err != nil {
		return nil, err
	}
	if stream.flags != 0 {
		return nil, errors.New("this is a replay, not a saved game")
	}
	if err := stream.fill(blockSize); err != nil {
		return nil, err
	}
	r := wire.NewReader(stream.window)
	s := &Save{Version: stream.version(), MapPath: r.Text()}
	r.TextBytes()
	s.GameName = r.Text()
	r.TextBytes()
	s.Stat = decodeStat(r)
	r.Skip(saveGap)
	s.Table.Decode(r)
	if s.Checksum = r.Uint32(); r.Err() != nil {
		return nil, fmt.Errorf("%w, or is no saved game: its lobby cannot be read: %w", ErrDamaged, r.Err())
	}
	return s, nil
}

// WriteSave writes a file that ReadSave reads. It holds no game state, so it
// serves tests and no client can load it.
func WriteSave(file io.WriteSeeker, s *Save) error {
	stream := newPacker(file, stampOf(s.Version), 0)
	b := append(wire.AppendText(nil, s.MapPath, "", s.GameName, "", s.Stat.Encode()), make([]byte, saveGap)...)
	stream.pending = wire.AppendUint32(s.Table.Append(b), s.Checksum)
	return stream.close()
}
