package w3map

import (
	"bytes"
	"crypto/sha1"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io/fs"
	"math/bits"
	"slices"
)

// The first game versions of each way to sum a map.
const (
	firstFileSHA1   = 30 // the SHA-1 is of the file, not of its content
	firstScriptFree = 32 // the game's scripts are left out; this version alone sums by chunks
)

const (
	separator = 0x03F1379E // between the game's scripts and the map's members
	chunkSize = 1024
)

// hashedParts follow the script, in this order.
var hashedParts = []string{
	"war3map.w3e", "war3map.wpm", "war3map.doo", "war3map.w3u", "war3map.w3b", "war3map.w3d", "war3map.w3a", "war3map.w3q",
}

func step(sum, x uint32) uint32 { return bits.RotateLeft32(sum^x, 3) }

// xorRotate continues sum over the words of data, then over the bytes that fill no word.
func xorRotate(sum uint32, data []byte) uint32 {
	if len(data) > chunkSize {
		// The rotations come full circle every 32 words, so whole chunks can be merged first.
		var merged [chunkSize]byte
		for ; len(data) >= chunkSize; data = data[chunkSize:] {
			subtle.XORBytes(merged[:], merged[:], data[:chunkSize])
		}
		sum = xorRotate(sum, merged[:])
	}
	for ; len(data) >= 4; data = data[4:] {
		sum = step(sum, binary.LittleEndian.Uint32(data))
	}
	for _, b := range data {
		sum = step(sum, uint32(b))
	}
	return sum
}

// summer is one run over a map's members.
type summer struct {
	readAhead
	content hash.Hash // nil if the version has no content SHA-1
}

// add adds a member to the content SHA-1, shows its blocks to visit, and returns its own sum and its size.
func (s *summer) add(member *stream, visit func(block []byte)) (sum uint32, size int, err error) {
	err = member.each(func(block []byte) {
		if s.content != nil {
			s.content.Write(block)
		}
		if visit != nil {
			visit(block)
		}
		sum, size = xorRotate(sum, block), size+len(block)
	})
	return sum, size, err
}

// checksum sets Xoro, SHA1, Script and Stats.
func (m *Map) checksum(archive fs.FS, lua bool, scripts Scripts) error {
	s := &summer{readAhead: readAhead{archive: archive, done: make(chan struct{})}}
	defer s.stop()
	if m.Version.Minor < firstFileSHA1 {
		s.content = sha1.New()
	}
	var parts []*stream
	for _, name := range hashedParts {
		if part, err := s.start(name); err == nil {
			parts = append(parts, part)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	script, err := m.startScript(s, lua)
	if err != nil {
		return err
	}
	if err := m.sumScripts(s, script, scripts); err != nil {
		return err
	}
	for _, part := range parts {
		if err := m.sumPart(s, part); err != nil {
			return err
		}
	}
	if s.content != nil {
		s.content.Sum(m.SHA1[:0])
	} else {
		m.SHA1 = sha1.Sum(m.Data)
	}
	return nil
}

func (m *Map) startScript(s *summer, lua bool) (*stream, error) {
	base := "war3map.j"
	if lua {
		base = "war3map.lua"
	}
	for _, m.Script = range []string{base, `scripts\` + base} {
		if script, err := s.start(m.Script); !errors.Is(err, fs.ErrNotExist) {
			return script, err
		}
	}
	return nil, fmt.Errorf(`the archive holds neither %s nor scripts\%[1]s`, base)
}

func (m *Map) sumScripts(s *summer, script *stream, scripts Scripts) (err error) {
	var seed uint32
	classic := m.Version.Minor < firstScriptFree
	if classic {
		if seed, err = m.sumGameScripts(s, scripts); err != nil {
			return err
		}
	}
	var finder statsFinder
	m.Xoro, _, err = s.add(script, finder.scan)
	m.Stats = finder.kind
	if classic {
		m.Xoro = step(seed, m.Xoro)
	}
	return err
}

func (m *Map) sumPart(s *summer, part *stream) error {
	if m.Version.Minor == firstScriptFree {
		return part.each(func(block []byte) {
			for ; len(block) >= chunkSize; block = block[chunkSize:] {
				m.Xoro = step(m.Xoro, xorRotate(0, block[:chunkSize]))
			}
		})
	}
	sum, size, err := s.add(part, nil)
	if size > 0 {
		m.Xoro = step(m.Xoro, sum)
	}
	return err
}

// statsFinder looks through a script for the game caches by which maps report to a host.
type statsFinder struct {
	kind string
	tail []byte // of the last block, as a name may straddle two
}

func (f *statsFinder) scan(block []byte) {
	const overlap = 8
	for _, text := range [][]byte{slices.Concat(f.tail, block[:min(overlap, len(block))]), block} {
		if f.kind != StatsDotA && bytes.Contains(text, []byte(`"dr.x"`)) {
			f.kind = StatsDotA
		} else if f.kind == "" && bytes.Contains(text, []byte("MMD.Dat")) {
			f.kind = StatsW3MMD
		}
	}
	f.tail = append(f.tail[:0], block[max(0, len(block)-overlap):]...)
}
