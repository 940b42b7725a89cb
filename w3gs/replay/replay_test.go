package replay

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wisp/testdata/corpus"
	"wisp/w3gs"
	"wisp/w3gs/action"
	"wisp/w3gs/wire"
)

// memoryFile can seek only to its start, and fails when it would outgrow a room that is set.
type memoryFile struct {
	data     []byte
	at, room int
}

var errFull = errors.New("disk full")

func (f *memoryFile) Write(b []byte) (int, error) {
	if f.room > 0 && f.at+len(b) > f.room {
		return 0, errFull
	}
	f.data = append(f.data, b[copy(f.data[f.at:], b):]...)
	f.at += len(b)
	return len(b), nil
}

func (f *memoryFile) Seek(int64, int) (int64, error) { f.at = 0; return 0, nil }

func header(v w3gs.Version) Header {
	return Header{
		Version: v, GameName: "caf\xe9", Type: w3gs.TypeCustom,
		Stat: w3gs.StatString{Settings: w3gs.DefaultSettings, MapPath: `Maps\a.w3x`, HostName: "bot", MapSHA1: make([]byte, 20)},
		Table: w3gs.SlotTable{Seed: 7, Playable: 2, Slots: []w3gs.Slot{
			{Player: 2, Status: w3gs.SlotTaken}, {Player: 3, Status: w3gs.SlotTaken, Team: 1, Color: 1},
		}},
		Players: []Player{{3, "bob"}, {2, "ann"}},
	}
}

func write(t require.TestingT, h Header, records ...Record) []byte {
	file := &memoryFile{}
	w, err := NewWriter(file, h)
	require.NoError(t, err)
	for _, r := range records {
		switch r.Kind {
		case KindTick:
			w.Tick(r.Tick)
		case KindOverflow:
			w.Overflow(w3gs.TickOverflow{Blocks: r.Tick.Blocks})
		case KindChat:
			w.Chat(r.Chat)
		case KindLeft:
			w.Left(r.Left)
		}
	}
	require.NoError(t, w.Close())
	return file.data
}

func read(data []byte) (*Reader, []Record, error) {
	var records []Record
	r, err := NewReader(bytes.NewReader(data))
	for err == nil {
		var record *Record
		if record, err = r.Next(); err == nil {
			records = append(records, *record)
			records[len(records)-1].Tick.Blocks = append(w3gs.Blocks(nil), record.Tick.Blocks...)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return r, records, err
}

func unpack(t require.TestingT, data []byte) []byte {
	u, err := newUnpacker(bytes.NewReader(data))
	require.NoError(t, err)
	require.NoError(t, u.fill(MaxStream))
	return u.window
}

func pack(t require.TestingT, stream []byte) []byte {
	file := &memoryFile{}
	p := newPacker(file, stampOf(w3gs.DefaultVersion), 0)
	p.pending = slices.Clone(stream)
	require.NoError(t, p.close())
	return file.data
}

var (
	tick = Record{Kind: KindTick, Tick: w3gs.Tick{Millis: 100, Blocks: w3gs.Blocks{}.Add(2, []byte{1})}}
	chat = Record{Kind: KindChat, Chat: w3gs.Chat{From: 2, Kind: w3gs.GameChat, Scope: w3gs.ScopeAllies, Text: "gl \xff"}}
	left = Record{Kind: KindLeft, Left: w3gs.PlayerLeft{Player: 3, Reason: w3gs.LeftDisconnected}}
)

func TestWhatIsWrittenIsRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := header(rapid.SampledFrom([]w3gs.Version{
			{Minor: 26}, {Minor: 28, ReignOfChaos: true}, {Minor: 30}, {Minor: 30, Patch: 2}, {Minor: 32},
		}).Draw(t, "version"))
		records, at := []Record{{Kind: KindTick}}, time.Duration(0)
		for _, r := range rapid.SliceOfN(rapid.SampledFrom([]Record{tick, {Kind: KindOverflow}, chat, left}), 0, 40).Draw(t, "records") {
			if r.Kind == KindOverflow {
				size := rapid.SampledFrom([]int{1, 1400, 60_000}).Draw(t, "size")
				r.Tick.Blocks = w3gs.Blocks{}.Add(3, bytes.Repeat([]byte{byte(len(records))}, size))
			}
			at += time.Duration(r.Tick.Millis) * time.Millisecond
			r.At = at
			records = append(records, r)
		}
		r, got, err := read(write(t, h, records...))
		require.NoError(t, err)
		require.Equal(t, h, r.Header)
		require.Equal(t, at, r.Stamp.Duration)
		require.Equal(t, records, got)
	})
}

func TestLeaveWhileLoadingLandsBetweenItsMarks(t *testing.T) {
	stream := unpack(t, write(t, header(w3gs.DefaultVersion), chat, left, tick))
	const want = "\x1a\x01\x00\x00\x00\x1b\x01\x00\x00\x00" + "\x17\x01\x00\x00\x00\x03\x01\x00\x00\x00\x01\x00\x00\x00" + "\x1c\x01\x00\x00\x00" +
		"\x20\x02\x0a\x00\x20\x01\x00\x00\x00gl \xff\x00" + "\x1f\x06\x00\x64\x00\x02\x01\x00\x01"
	require.Equal(t, want, string(stream[len(stream)-len(want):]))
}

func TestHeaderNamesProductVersionAndBuild(t *testing.T) {
	for text, want := range map[string]string{
		"1.24": "PX3W\x18\x00\x00\x00\xab\x17", "1.28 roc": "3RAW\x1c\x00\x00\x00\xab\x17", "1.29": "PX3W\x1d\x00\x00\x00\xac\x17",
		"1.30": "PX3W\x2e\x27\x00\x00\xad\x17", "1.31": "PX3W\x2f\x27\x00\x00\xb8\x17",
	} {
		v, err := w3gs.ParseVersion(text)
		require.NoError(t, err)
		data := write(t, header(v), tick)
		require.Equal(t, want+"\x00\x80", string(data[48:60]), text)
		require.Equal(t, wire.AppendUint32(nil, uint32(len(data))), data[32:36])
	}
}

func TestEveryCutAndEveryFlippedByteIsNoticed(t *testing.T) {
	data := write(t, header(w3gs.DefaultVersion), tick, chat, left)
	for i := range data {
		damaged := slices.Clone(data)
		damaged[i] ^= 0x10
		_, _, err := read(damaged)
		require.Error(t, err, "byte %d", i)

		want := ErrCutOff
		if i < len(magic)-1 {
			want = ErrFormat
		}
		_, _, err = read(data[:i])
		require.ErrorIs(t, err, want, "cut at %d", i)
	}
}

func TestHugeStreamIsRefusedAtOnce(t *testing.T) {
	file := &memoryFile{}
	p := newPacker(file, stampOf(w3gs.DefaultVersion), multiplayer)
	p.stream = 1 << 30
	require.NoError(t, p.close())
	_, _, err := read(file.data)
	require.ErrorContains(t, err, "the limit is 256")
}

func TestCloseReportsAFailedWrite(t *testing.T) {
	w, err := NewWriter(&memoryFile{room: 100}, header(w3gs.DefaultVersion))
	require.NoError(t, err)
	for range 5000 {
		w.Tick(tick.Tick)
	}
	require.ErrorIs(t, w.Close(), errFull)
}

func TestSavedGame(t *testing.T) {
	h, file := header(w3gs.DefaultVersion), &memoryFile{}
	want := &Save{Version: h.Version, MapPath: h.Stat.MapPath, GameName: "first half", Stat: h.Stat, Table: h.Table, Checksum: 0xFEEDBEEF}
	require.NoError(t, WriteSave(file, want))
	got, err := ReadSave(bytes.NewReader(file.data))
	require.NoError(t, err)
	require.Equal(t, want, got)

	_, _, err = read(file.data)
	require.ErrorContains(t, err, "saved game")
	_, err = ReadSave(bytes.NewReader(write(t, h)))
	require.ErrorContains(t, err, "this is a replay")
}

func TestRealReplaysSurviveRewritingAndTheirActionsCanBeWalked(t *testing.T) {
	files, err := filepath.Glob(corpus.Path(t, "replays/*.w3g"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	unwalked := map[string]int{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		r, records, err := read(data)
		require.NoError(t, err, file)
		again, rewritten, err := read(write(t, r.Header, records...))
		require.NoError(t, err, file)
		require.Equal(t, r.Header, again.Header, file)
		require.True(t, slices.EqualFunc(records, rewritten, func(a, b Record) bool {
			return a.Kind == b.Kind && a.At == b.At && a.Left == b.Left && a.Chat.Text == b.Chat.Text && bytes.Equal(a.Tick.Blocks, b.Tick.Blocks)
		}), file)
		for _, record := range records {
			for _, payload := range record.Tick.Blocks.All() {
				if len(slices.Concat(slices.Collect(action.All(payload))...)) != len(payload) {
					unwalked[filepath.Base(file)]++
				}
			}
		}
	}
	require.Equal(t, map[string]int{"dota-126-novalues-aborted.w3g": 10, "other-126-unknown-actions.w3g": 2}, unwalked)
}

// FuzzRead tries its input as a file and, to get past the checksums, as a stream.
func FuzzRead(f *testing.F) {
	h := header(w3gs.DefaultVersion)
	data, save := write(f, h, left, tick, chat), &memoryFile{}
	require.NoError(f, WriteSave(save, &Save{Stat: h.Stat, Table: h.Table}))
	f.Add(data)
	f.Add(slices.Clone(unpack(f, data)))
	f.Add(slices.Clone(unpack(f, save.data)))
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, data := range [][]byte{input, pack(t, input)} {
			_, _ = ReadSave(bytes.NewReader(data))
			if r, _, err := read(data); err == nil {
				again, _, err := read(write(t, r.Header))
				require.NoError(t, err)
				require.Equal(t, r.Header.Players, again.Header.Players)
			}
		}
	})
}

func BenchmarkWriteHour(b *testing.B) {
	r, records, err := read(corpus.Read(b, "replays/dota-130-full.w3g"))
	require.NoError(b, err)
	for b.Loop() {
		write(b, r.Header, records...)
	}
}
