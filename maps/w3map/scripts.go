package w3map

import (
	"bytes"
	"crypto/sha1"
	"encoding"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash"
	"io/fs"
	"slices"

	"wisp/w3gs"
)

// Scripts are the game's own common.j and blizzard.j, with which the checksums
// start up to 1.31. For one that is nil, sums continue from a saved state.
type Scripts struct{ Common, Blizzard []byte }

// ErrNeedsScripts is the one case in which saved states are not enough.
var ErrNeedsScripts = errors.New("common.j is replaced, so the checksum needs the game's own blizzard.j")

// savedScript is all that the checksums need of one of the game's scripts.
type savedScript struct {
	sum uint32
	// The state of SHA-1 after this script and the one before it: the five
	// words and the unfinished block in hex, and the number of bytes so far.
	words, tail string
	length      uint64
}

// release is a run of patches that share their scripts.
type release struct {
	first, last      w3gs.Version
	common, blizzard savedScript
}

func order(v w3gs.Version) int { return int(v.Minor)<<8 | int(v.Patch) }

// releaseOf gives the release of v, or else the next one.
func releaseOf(v w3gs.Version) (r release, exact bool) {
	for _, r = range releases {
		if order(v) <= order(r.last) {
			return r, order(v) >= order(r.first)
		}
	}
	return r, false
}

func (s savedScript) resume(h hash.Hash) error {
	state, err := hex.AppendDecode([]byte("sha\x01"), []byte(s.words+s.tail))
	if err != nil {
		return err
	}
	state = append(state, make([]byte, sha1.BlockSize-len(s.tail)/2)...)
	return h.(encoding.BinaryUnmarshaler).UnmarshalBinary(binary.BigEndian.AppendUint64(state, s.length))
}

// sumGameScripts starts the content SHA-1 and returns the seed of the xoro. Each
// script is the map's own copy, else the one given, else the saved one.
func (m *Map) sumGameScripts(s *summer, given Scripts) (uint32, error) {
	r, exact := releaseOf(m.Version)
	if !exact && (given.Common == nil || given.Blizzard == nil) {
		m.warn("the scripts of %s are not built in, so those of %s are used; if clients refuse the map, set scripts_dir", m.Version, r.first)
	}
	var seed uint32
	resumable := true // while what was hashed is what the saved states hashed
	for _, script := range []struct {
		name  string
		given []byte
		saved savedScript
	}{{"common.j", given.Common, r.common}, {"blizzard.j", given.Blizzard, r.blizzard}} {
		var sum uint32
		own, err := s.start(`scripts\` + script.name)
		if err == nil {
			sum, _, err = s.add(own, nil)
		} else if errors.Is(err, fs.ErrNotExist) {
			sum, err = s.gameScript(script.given, script.saved, resumable)
			if exact && sum != script.saved.sum {
				m.warnAboutScript(script.name, script.given)
			}
		}
		if err != nil {
			return 0, err
		}
		seed, resumable = seed^sum, sum == script.saved.sum
	}
	if s.content != nil {
		s.content.Write(binary.LittleEndian.AppendUint32(nil, separator))
	}
	return step(step(seed, 0), separator), nil
}

func (s *summer) gameScript(given []byte, saved savedScript, resumable bool) (uint32, error) {
	switch {
	case given != nil:
		if s.content != nil {
			s.content.Write(given)
		}
		return xorRotate(0, given), nil
	case s.content == nil:
		return saved.sum, nil
	case resumable:
		return saved.sum, saved.resume(s.content)
	}
	return saved.sum, ErrNeedsScripts
}

// warnAboutScript explains a given script that is not the one of m.Version.
func (m *Map) warnAboutScript(name string, script []byte) {
	sum := xorRotate(0, script)
	other := slices.IndexFunc(releases, func(r release) bool { return r.common.sum == sum || r.blizzard.sum == sum })
	switch {
	case bytes.Contains(script, []byte("\n")) && !bytes.Contains(script, []byte("\r\n")):
		m.warn("%s has LF line ends where the game's has CRLF, so no client will accept the checksums; copy it again unconverted, or unset scripts_dir", name)
	case other >= 0:
		m.warn("%s is from %s, so %s clients will not accept the checksums; correct game_version, or unset scripts_dir", name, releases[other].last, m.Version)
	default:
		m.warn("%s is not the one of %s, so only clients with the same changed script will accept the checksums", name, m.Version)
	}
}
