package mpq

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wisp/mpq/internal/format"
	"wisp/mpq/pack"
)

const script = `Scripts\war3map.j`

var (
	content = []byte(strings.Repeat("call DoNothing()\r\n", 100) + "x") // four sectors, the last not of whole words
	decoy   = pack.Member{Name: script, Data: []byte("decoy")}
	genuine = pack.Member{Name: script, Data: content, Flags: pack.Compressed | pack.Encrypted}
)

func holding(members ...pack.Member) *pack.Archive {
	a := pack.New(0, 8)
	for _, m := range members {
		a.Add(m)
	}
	return a
}

func with(m pack.Member, change func(*pack.Member)) pack.Member {
	change(&m)
	return m
}

func headerOf(data []byte) (h format.Header) {
	_, _ = binary.Decode(data, binary.LittleEndian, &h)
	return h
}

func rewrite(data []byte, change func(*format.Header)) []byte {
	h := headerOf(data)
	change(&h)
	_, _ = binary.Encode(data, binary.LittleEndian, h)
	return data
}

func plainWith(change func(*format.Header)) []byte { return rewrite(holding(genuine).Bytes(), change) }

func spoiled(change func(a *pack.Archive, entry *format.Hash)) []byte {
	a := holding()
	change(a, a.Add(genuine))
	return a.Bytes()
}

func padded(data []byte) []byte { return append(data, make([]byte, -len(data)&(format.Unit-1))...) }

func read(data []byte, name string) ([]byte, error) {
	a, err := Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	return fs.ReadFile(a, name)
}

// tricks gives archives in each of which the game finds content under the name script.
var tricks = map[string]func() []byte{
	"stored": func() []byte { return holding(pack.Member{Name: script, Data: content}).Bytes() },
	"stored encrypted": func() []byte {
		return holding(with(genuine, func(m *pack.Member) { m.Flags = pack.Encrypted })).Bytes()
	},
	"adjusted key": func() []byte {
		return holding(decoy, with(genuine, func(m *pack.Member) { m.Flags |= format.AdjustedKey })).Bytes()
	},
	"raw sectors": func() []byte {
		return holding(with(genuine, func(m *pack.Member) { m.Squeeze = slices.Clone })).Bytes()
	},
	"unknown block flags": func() []byte { return holding(with(genuine, func(m *pack.Member) { m.Flags |= 0x05000011 })).Bytes() },
	"junk header size":    func() []byte { return plainWith(func(h *format.Header) { h.Size = 0x504F7856 }) },
	"junk archive size":   func() []byte { return plainWith(func(h *format.Header) { h.ArchiveSize = 0xDEADBEEF }) },
	"junk format":         func() []byte { return plainWith(func(h *format.Header) { h.Format = 0xBAD1 }) },
	"too many blocks":     func() []byte { return plainWith(func(h *format.Header) { h.BlockCount = 0x0FFFFFFF }) },
	"high bits in counts": func() []byte {
		return plainWith(func(h *format.Header) { h.HashCount |= 1 << 31; h.BlockCount |= 1 << 28 })
	},
	"high bits in an index": func() []byte { return spoiled(func(_ *pack.Archive, e *format.Hash) { e.Block |= 0xA << 28 }) },
	"junk packed size":      func() []byte { return spoiled(func(a *pack.Archive, _ *format.Hash) { a.Blocks[0].PackedSize = 1 }) },
	"junk in the shift's high byte": func() []byte {
		data := holding(genuine).Bytes()
		data[15] = 0xAB
		return data
	},
	"sectors of 16 MiB": func() []byte {
		a := pack.New(15, 8)
		a.Add(genuine)
		return a.Bytes()
	},
	"header megabytes in": func() []byte { return append(make([]byte, 3<<20), holding(genuine).Bytes()...) },
	"user data first":     func() []byte { return append(padded([]byte("MPQ\x1B\xff\xff\xff\xff")), holding(genuine).Bytes()...) },
	"decoy headers": func() []byte {
		small := rewrite(holding(decoy).Bytes(), func(h *format.Header) { h.Size = 31 })
		beyond := rewrite(holding(decoy).Bytes(), func(h *format.Header) { h.HashOffset = 1 << 30 })
		return slices.Concat(padded(small), padded(beyond), holding(genuine).Bytes())
	},
	"everything before the header": func() []byte {
		const back = 4096
		data := spoiled(func(a *pack.Archive, _ *format.Hash) { a.Blocks[0].Offset -= back })
		header := rewrite(slices.Clone(data[:format.HeaderSize]), func(h *format.Header) { h.HashOffset -= back; h.BlockOffset -= back })
		clear(data[:format.HeaderSize])
		return slices.Concat(data, make([]byte, back-len(data)), header)
	},
	"sector offsets after the sectors": func() []byte {
		size := uint32(len(content))
		stored, _ := binary.Append(slices.Clone(content), binary.LittleEndian, []uint32{-size, 0})
		a := pack.New(3, 8)
		a.Add(pack.Member{Name: script, Data: stored})
		a.Blocks[0] = format.Block{Offset: format.HeaderSize + size, Size: size, Flags: format.Exists | format.Compressed}
		return a.Bytes()
	},
	"hash table cut short and overlapping the blocks": func() []byte {
		a := pack.New(0, 1)
		a.Add(genuine)
		return rewrite(a.Bytes(), func(h *format.Header) { h.HashCount = 1 << 27 })
	},
	"deleted slots in the chain": func() []byte {
		a := holding()
		a.Add(decoy).Block = format.Deleted
		a.Add(genuine)
		return a.Bytes()
	},
	"thousands of fakes and no free slot": func() []byte {
		a := pack.New(0, 2048)
		a.Add(pack.Member{Name: "(attributes)", Data: []byte("junk")})
		for i := range 2046 {
			a.Add(pack.Member{Name: fmt.Sprint(i)})
			a.Blocks[i].Size = 0xFFFFFFF0
		}
		a.Add(genuine)
		return a.Bytes()
	},
	"block index out of range": func() []byte { return spoiled(func(a *pack.Archive, _ *format.Hash) { a.Add(decoy).Block = 77 }) },
	"last neutral entry wins":  func() []byte { return holding(decoy, decoy, genuine).Bytes() },
	"neutral beats a locale": func() []byte {
		german := with(decoy, func(m *pack.Member) { m.Locale = 0x407 })
		return holding(german, genuine, german).Bytes()
	},
	"only a locale":            func() []byte { return spoiled(func(_ *pack.Archive, e *format.Hash) { e.Locale = 0x407 }) },
	"neutral beats a platform": func() []byte { return spoiled(func(a *pack.Archive, _ *format.Hash) { a.Add(decoy).Platform = 1 }) },
	"junk after the platform": func() []byte {
		a := holding(decoy)
		a.Add(genuine).Unused = 0xFF
		return a.Bytes()
	},
}

func TestReadsWhatTheGameReads(t *testing.T) {
	for name, build := range tricks {
		t.Run(name, func(t *testing.T) {
			got, err := read(build(), "SCRIPTS/War3Map.J")
			require.NoError(t, err)
			assert.Equal(t, content, got)
			_, err = read(build(), "absent")
			assert.ErrorIs(t, err, fs.ErrNotExist)
		})
	}
}

// oneSector gives an archive whose member has one sector of size bytes, stored as given.
func oneSector(flags uint32, size int, stored []byte) []byte {
	a := pack.New(15, 8)
	a.Add(pack.Member{Name: script, Data: make([]byte, size), Flags: flags | pack.Encrypted, Squeeze: func([]byte) []byte { return stored }})
	return a.Bytes()
}

func deflated(text string) []byte {
	out := bytes.NewBuffer([]byte{format.MethodZlib})
	w := zlib.NewWriter(out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.Bytes()
}

// bzipped is a sector that holds "wisp" 128 times.
var bzipped, _ = hex.DecodeString("10425a68393141592653595d216b7b0000ff818000204880200030cd340aa1ea40201c0201e2ee48a70a120ba42d6f60")

func TestMethods(t *testing.T) {
	for name, c := range map[string]struct {
		flags  uint32
		stored []byte
		want   string
	}{
		"implode flag":  {format.Imploded, implodedAI, "AIAIAIAIAIAIA"},
		"PKWARE":        {format.Compressed, append([]byte{format.MethodPKWARE}, implodedAI...), "AIAIAIAIAIAIA"},
		"bzip2":         {format.Compressed, bzipped, strings.Repeat("wisp", 128)},
		"unpacks short": {format.Compressed, deflated("abc"), "abc" + strings.Repeat("\x00", 97)},
		"empty sector":  {format.Compressed, nil, "\x00\x00\x00"},
	} {
		got, err := read(oneSector(c.flags, len(c.want), c.stored), script)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, string(got), name)
	}
}

func TestRefusals(t *testing.T) {
	whole, badSum := holding(genuine).Bytes(), deflated(strings.Repeat("a", 100))
	badSum[len(badSum)-1]++
	lostBlock := rewrite(holding(pack.Member{Name: "other"}, genuine).Bytes(), func(h *format.Header) { h.ArchiveSize = 0 })
	for name, c := range map[string]struct {
		data []byte
		want error
	}{
		"empty":                 {nil, ErrNotArchive},
		"text":                  {content, ErrNotArchive},
		"tables past the end":   {whole[:100], ErrTruncated},
		"last byte missing":     {whole[:len(whole)-1], ErrTruncated},
		"its block is cut off":  {lostBlock[:len(lostBlock)-1], ErrTruncated},
		"member past the end":   {spoiled(func(a *pack.Archive, _ *format.Hash) { a.Blocks[0].Offset = 1 << 20 }), ErrTruncated},
		"member too large":      {spoiled(func(a *pack.Archive, _ *format.Hash) { a.Blocks[0].Size = MaxMemberSize + 1 }), ErrTooLarge},
		"block does not exist":  {spoiled(func(a *pack.Archive, _ *format.Hash) { a.Blocks[0].Flags &^= format.Exists }), fs.ErrNotExist},
		"wrong key":             {spoiled(func(a *pack.Archive, _ *format.Hash) { a.Blocks[0].Flags |= format.AdjustedKey }), ErrDamaged},
		"no sector size":        {plainWith(func(h *format.Header) { h.SectorShift = 23 }), ErrDamaged},
		"audio compression":     {oneSector(format.Compressed, 100, []byte{0x41, 0}), ErrUnsupported},
		"wrong zlib checksum":   {oneSector(format.Compressed, 100, badSum), ErrDamaged},
		"zlib stream cut short": {oneSector(format.Compressed, 100, badSum[:6]), ErrDamaged},
		"unpacks long":          {oneSector(format.Compressed, 100, deflated(strings.Repeat("a", 101))), ErrDamaged},
	} {
		_, err := read(c.data, script)
		assert.ErrorIs(t, err, c.want, name)
	}
}

func TestMemoryIgnoresDeclaredSizes(t *testing.T) {
	a := pack.New(20, 1)
	a.Add(pack.Member{Name: script, Data: content, Flags: pack.Compressed})
	a.Blocks[0].Size = MaxMemberSize
	data := rewrite(a.Bytes(), func(h *format.Header) { h.HashCount, h.BlockCount = 1<<27, 1<<27 })

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	archive, err := Open(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	f, err := archive.Open(script)
	require.NoError(t, err)
	n, err := io.Copy(io.Discard, f)
	runtime.ReadMemStats(&after)

	require.NoError(t, err)
	assert.EqualValues(t, MaxMemberSize, n)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
}

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := pack.Member{
			Name:  rapid.StringMatching(`([a-z]+\\)?[a-zA-Z]+\.j`).Draw(t, "name"),
			Data:  bytes.Repeat(rapid.SliceOf(rapid.Byte()).Draw(t, "unit"), rapid.IntRange(0, 300).Draw(t, "times")),
			Flags: rapid.Uint32().Draw(t, "flags") &^ format.Imploded,
		}
		a := pack.New(rapid.Uint8Range(0, 15).Draw(t, "shift"), 4)
		a.Add(m)
		data := a.Bytes()
		archive, err := Open(bytes.NewReader(data), int64(len(data)))
		require.NoError(t, err)
		f, err := archive.Open(m.Name)
		require.NoError(t, err)
		require.NoError(t, iotest.TestReader(f, m.Data))
		stat, err := f.Stat()
		require.NoError(t, err)
		require.EqualValues(t, len(m.Data), stat.Size())
		require.NoError(t, f.Close())
	})
}

func FuzzArchive(f *testing.F) {
	for _, build := range tricks {
		if data := build(); len(data) < 8<<10 {
			f.Add(data)
		}
	}
	// Unencrypted members let a mutation reach the decoders whole.
	f.Add(holding(with(genuine, func(m *pack.Member) { m.Flags = pack.Compressed })).Bytes())
	f.Add(oneSector(format.Imploded, 13, implodedAI))
	f.Fuzz(func(t *testing.T, data []byte) {
		archive, err := Open(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return
		}
		member, err := archive.Open(script)
		if err != nil {
			return
		}
		defer member.Close()
		stat, err := member.Stat()
		require.NoError(t, err)
		if n, err := io.Copy(io.Discard, member); err == nil {
			require.Equal(t, stat.Size(), n)
		}
	})
}

// BenchmarkBzip2 reads 1,000 sectors, each of which starts a decoder.
func BenchmarkBzip2(b *testing.B) {
	want := strings.Repeat("wisp", 128*1000)
	data := holding(pack.Member{Name: script, Data: []byte(want), Flags: pack.Compressed, Squeeze: func([]byte) []byte { return bzipped }}).Bytes()
	for b.Loop() {
		got, err := read(data, script)
		require.NoError(b, err)
		require.Equal(b, want, string(got))
	}
}
