package catalog

import (
	"hash/maphash"
	"io/fs"
	"sync"
	"unsafe"
	"weak"

	"wisp/maps/w3map"
	"wisp/w3gs"
)

// cached is what is known of one file. It refers to the bytes weakly, so they
// live exactly as long as some lobby holds them, in whatever struct.
type cached struct {
	mu     sync.Mutex
	stat   fs.FileInfo
	first  weak.Pointer[byte]
	sum    uint64
	parsed map[w3gs.Version]w3map.Map // without Data
}

var sumSeed = maphash.MakeSeed()

// bytes gives the content of the file at path, whose state is now.
func (c *cached) bytes(path string, now fs.FileInfo, scriptsDir string) ([]byte, error) {
	if first := c.first.Value(); first != nil && sameFile(c.stat, now) {
		return unsafe.Slice(first, c.stat.Size()), nil
	}
	data, stat, err := readFile(path)
	if err != nil {
		return nil, err
	}
	// A file can be rewritten with its size and time kept, and so can the scripts that its checksums begin with.
	sum := maphash.Bytes(sumSeed, data)
	if sum != c.sum || scriptsDir != "" {
		c.parsed = map[w3gs.Version]w3map.Map{}
	}
	c.stat, c.first, c.sum = stat, weak.Make(unsafe.SliceData(data)), sum
	return data, nil
}

// load reports whether the map had to be parsed.
func (c *cached) load(path string, now fs.FileInfo, version w3gs.Version, scriptsDir string) (m *w3map.Map, fresh bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	data, err := c.bytes(path, now, scriptsDir)
	if err != nil {
		return nil, false, err
	}
	if known, ok := c.parsed[version]; ok {
		known.Data = data
		return &known, false, nil
	}
	if m, err = parse(data, version, scriptsDir); err != nil {
		return nil, false, err
	}
	known := *m
	known.Data = nil
	c.parsed[version] = known
	return m, true, nil
}
