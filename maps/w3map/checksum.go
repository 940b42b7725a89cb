package w3map

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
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
	blockSize = 32 * chunkSize
)

// hashedParts follow the script, in this order.
var hashedParts = []string{
	"war3map.w3e", "war3map.wpm", "war3map.doo", "war3map.w3u", "war3map.w3b", "war3map.w3d", "war3map.w3a", "war3map.w3q",
}

func step(sum, x uint32) uint32 { return bits.RotateLeft32(sum^x, 3) }

// xorRotate continues sum over the words of data, then over the bytes that fill no word.
func xorRotate(sum uint32, data []byte) uint32 {
	for ; len(data) >= 4; data = data[4:] {
		sum = step(sum, binary.LittleEndian.Uint32(data))
	}
	for _, b := range data {
		sum = step(sum, uint32(b))
	}
	return sum
}

// summer streams members through one buffer, whatever their size.
type summer struct {
	archive fs.FS
	buffer  []byte
	content hash.Hash // nil if the version has no content SHA-1
}

// member adds a member to the content SHA-1, shows its blocks to visit, and
// returns its own sum and its size. Only the last block is short.
func (s *summer) member(name string, visit func(block []byte)) (sum uint32, size int, err error) {
	f, err := s.archive.Open(name)
	if err != nil {
		return 0, 0, err
	}
	defer f.Close()
	for err == nil {
		block := s.buffer[:0]
		for n := 0; len(block) < blockSize && err == nil; block = block[:len(block)+n] {
			n, err = f.Read(s.buffer[len(block):])
		}
		if s.content != nil {
			s.content.Write(block)
		}
		if visit != nil {
			visit(block)
		}
		sum, size = xorRotate(sum, block), size+len(block)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return sum, size, err
}

// checksum sets Xoro, SHA1, Script and Stats.
func (m *Map) checksum(archive fs.FS, lua bool, scripts Scripts) error {
	s := &summer{archive: archive, buffer: make([]byte, blockSize)}
	if m.Version.Minor < firstFileSHA1 {
		s.content = sha1.New()
	}
	classic := m.Version.Minor < firstScriptFree
	var err error
	if classic {
		if m.Xoro, err = m.sumGameScripts(s, scripts); err != nil {
			return err
		}
	}
	sum, err := m.sumScript(s, lua)
	if err != nil {
		return err
	}
	if classic {
		sum = step(m.Xoro, sum)
	}
	m.Xoro = sum
	for _, name := range hashedParts {
		if err := m.sumPart(s, name); err != nil && !errors.Is(err, fs.ErrNotExist) {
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

func (m *Map) sumScript(s *summer, lua bool) (uint32, error) {
	base := "war3map.j"
	if lua {
		base = "war3map.lua"
	}
	for _, name := range []string{base, `scripts\` + base} {
		var finder statsFinder
		if sum, _, err := s.member(name, finder.scan); !errors.Is(err, fs.ErrNotExist) {
			m.Script, m.Stats = name, finder.kind
			return sum, err
		}
	}
	return 0, fmt.Errorf(`the archive holds neither %s nor scripts\%[1]s`, base)
}

func (m *Map) sumPart(s *summer, name string) error {
	if m.Version.Minor == firstScriptFree {
		_, _, err := s.member(name, func(block []byte) {
			for ; len(block) >= chunkSize; block = block[chunkSize:] {
				m.Xoro = step(m.Xoro, xorRotate(0, block[:chunkSize]))
			}
		})
		return err
	}
	sum, size, err := s.member(name, nil)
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
