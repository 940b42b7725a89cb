package journal_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wisp/bot/journal"
	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/replay"
)

var snapshot = journal.Snapshot{
	Version: w3gs.DefaultVersion,
	Stat:    w3gs.StatString{MapPath: `Maps\x.w3x`, HostName: "ann"},
	Game: stats.Game{Key: "key", Name: "duel \xff", Players: []stats.Player{
		{Identity: stats.Identity{Realm: "test", Name: "ann"}, PID: 1},
		{Identity: stats.Identity{Realm: "test", Name: "bob"}, PID: 2, Team: 1, Color: 1},
	}},
	Table: w3gs.SlotTable{Playable: 2, Slots: []w3gs.Slot{
		{Player: 1, Status: w3gs.SlotTaken, Race: w3gs.RaceOrc, Handicap: 100},
		{Player: 2, Status: w3gs.SlotTaken, Team: 1, Color: 1, Race: w3gs.RaceOrc, Handicap: 100},
	}},
}

// duel gives a journal in which ann leaves after the third tick, and where each batch ends.
func duel(ticks int) (data []byte, ends []int) {
	data = journal.Header()
	var batch journal.Batch
	seal := func() {
		data = append(data, batch.Seal()...)
		ends = append(ends, len(data))
		batch.Reset()
	}
	batch.Snapshot(snapshot)
	batch.Loaded(1, 7*time.Second)
	seal()
	for i := range ticks {
		batch.Sent(journal.Only(1), w3gs.Append(nil, w3gs.Ping{}))
		batch.Sent(journal.Replay, w3gs.Append(nil, w3gs.Tick{Millis: 100, Blocks: w3gs.Blocks{}.Add(2, []byte{0x61})}))
		if i == 2 {
			batch.Left(1, stats.LeftQuit)
			batch.Sent(journal.Replay, w3gs.Append(nil, w3gs.PlayerLeft{Player: 1, Reason: w3gs.LeftLost}))
		}
		seal()
	}
	return data, ends
}

func resultOf(t require.TestingT, data []byte) (stats.Game, *journal.Reader) {
	r, err := journal.Open(bytes.NewReader(data))
	require.NoError(t, err)
	game, err := r.Result()
	require.NoError(t, err)
	return game, r
}

func TestResultBlamesTheHostForThoseWhoNeverLeft(t *testing.T) {
	data, _ := duel(10)
	game, _ := resultOf(t, data)
	assert.Equal(t, "duel \xff", game.Name)
	ann, bob := game.Players[0], game.Players[1]
	assert.Equal(t, []time.Duration{7 * time.Second, 300 * time.Millisecond, time.Second}, []time.Duration{ann.LoadTime, ann.LeftAt, bob.LeftAt})
	assert.Equal(t, []stats.LeaveReason{stats.LeftQuit, stats.LeftWithHost}, []stats.LeaveReason{ann.Left, bob.Left})
}

func TestTornOrSpoiltTailCostsOnlyItsOwnBatches(t *testing.T) {
	whole, ends := duel(20)
	rapid.Check(t, func(t *rapid.T) {
		at := rapid.IntRange(ends[0], len(whole)-1).Draw(t, "at")
		data := slices.Clone(whole)
		switch rapid.SampledFrom([]string{"cut", "flipped", "zeros"}).Draw(t, "damage") {
		case "cut":
			data = data[:at]
		case "flipped":
			data[at] ^= 0x40
		default:
			data[at] ^= 1
			clear(data[at+1:])
		}
		sound, _ := slices.BinarySearch(ends, at+1)
		game, r := resultOf(t, data)
		require.Equal(t, time.Duration(sound-1)*100*time.Millisecond, game.Duration)
		require.EqualValues(t, ends[sound-1], r.Size())
	})
}

func TestBatchLargerThanTheReadBuffer(t *testing.T) {
	data, _ := duel(0)
	var batch journal.Batch
	for range 20000 {
		batch.Sent(journal.Replay, w3gs.Append(nil, w3gs.Tick{Millis: 1}))
	}
	game, _ := resultOf(t, append(data, batch.Seal()...))
	assert.Equal(t, 20*time.Second, game.Duration)
}

func TestOpenTellsEmptyForeignAndNewerFilesApart(t *testing.T) {
	open := func(data []byte) error {
		_, err := journal.Open(bytes.NewReader(data))
		return err
	}
	newer, _ := duel(1)
	newer[len(journal.Header())-2]++
	require.ErrorIs(t, open(nil), journal.ErrEmpty)
	require.ErrorIs(t, open(journal.Header()), journal.ErrEmpty)
	require.ErrorIs(t, open([]byte("some other kind of file")), journal.ErrDamaged)
	require.ErrorContains(t, open(newer), "upgrade wisp")
}

func TestReplayIsRecordedByWhoeverStayedLongest(t *testing.T) {
	data, _ := duel(10)
	game, _ := resultOf(t, data)
	r, err := journal.Open(bytes.NewReader(data))
	require.NoError(t, err)
	file, err := os.Create(filepath.Join(t.TempDir(), "duel.w3g"))
	require.NoError(t, err)
	defer file.Close()
	require.NoError(t, r.WriteReplay(file, game))

	written, err := os.ReadFile(file.Name())
	require.NoError(t, err)
	reader, err := replay.NewReader(bytes.NewReader(written))
	require.NoError(t, err)
	assert.Equal(t, []replay.Player{{ID: 2, Name: "bob"}, {ID: 1, Name: "ann"}}, reader.Header.Players)
}

func FuzzReader(f *testing.F) {
	data, _ := duel(4)
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		if r, err := journal.Open(bytes.NewReader(data)); err == nil {
			_, _ = r.Result() // it may fail, but not panic
			require.LessOrEqual(t, r.Size(), int64(len(data)))
		}
	})
}
