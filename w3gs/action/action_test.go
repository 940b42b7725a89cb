package action_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wisp/w3gs/action"
)

func padded(id byte, size int) []byte { return append([]byte{id}, make([]byte, size-1)...) }

func record(key string, value int32) []byte {
	return action.AppendSync(nil, "dr.x", "Data", key, value)
}

func found(payload []byte) []string {
	var records []string
	for s := range action.Syncs(payload, "dr.x") {
		records = append(records, fmt.Sprintf("%s=%d", s.Key, s.Value))
	}
	return records
}

var samples = [][]byte{
	{0x01}, {0x02}, padded(0x10, 15), padded(0x12, 31), padded(0x19, 13), padded(0x7A, 21),
	[]byte("\x06name.w3z\x00"),
	append([]byte{0x16, 1, 2, 0}, make([]byte, 16)...),
	append(padded(0x60, 9), "-ap\x00"...),
	append(padded(0x77, 9), 3, 0, 0, 0, 'a', 'b', 'c'),
	[]byte("\x78a\x00b\x00\x01\x02\x03\x04"),
	[]byte("\x70dr.x\x00Data\x00Hero1\x00"),
	record("Hero1", 7),
}

func TestWalkGivesBackWholeActionsOnly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		actions := rapid.SliceOfN(rapid.SampledFrom(samples), 1, 20).Draw(t, "actions")
		payload := slices.Concat(actions...)
		cut := rapid.IntRange(0, len(actions[len(actions)-1])-1).Draw(t, "cut")
		if cut > 0 {
			actions = actions[:len(actions)-1]
		}
		walked := [][]byte{}
		for a := range action.All(payload[:len(payload)-cut]) {
			require.Equal(t, action.ID(a[0]), a.ID())
			walked = append(walked, a)
		}
		require.Equal(t, actions, walked)
	})
}

func TestRecordIsFoundBehindAnUnknownActionAndACutOffOneIsNot(t *testing.T) {
	cutOff := record("Hero2", 8)
	payload := slices.Concat(record("Hero0", 6), []byte{0x92, 1, 2, 3}, record("Hero1", -7), cutOff[:len(cutOff)-1])
	original := slices.Clone(payload)
	require.Equal(t, []string{"Hero0=6", "Hero1=-7"}, found(payload))
	require.Equal(t, original, payload)
}

func TestRecordIsFoundBehindAnActionOfAnotherLength(t *testing.T) {
	for size := 1; size < 12; size++ {
		require.Equal(t, []string{"Hero1=7"}, found(append(padded(0x50, size), record("Hero1", 7)...)), "size %d", size)
	}
}

func TestRecordInsideAnotherActionIsNone(t *testing.T) {
	order := padded(0x14, 44)
	copy(order[3:], record("Hero1", 7))
	require.Empty(t, found(order))
}

func TestRecordsOfOtherFilesArePassedOver(t *testing.T) {
	require.Empty(t, found(action.AppendSync(nil, "dr.x2", "dr.x", "Hero1", 7)))
}

func TestStrippedRecordDoesNotTakeTheNextBytesForItsValue(t *testing.T) {
	records := slices.Collect(action.Syncs([]byte("\x70dr.x\x00Global\x00Winner\x00\x01\x02\x01\x02"), "dr.x"))
	require.Equal(t, []action.Sync{{Group: []byte("Global"), Key: []byte("Winner")}}, records)
}

func TestWalkingDoesNotAllocate(t *testing.T) {
	payload, seen := append(slices.Concat(samples...), 0x92), 0
	require.Zero(t, testing.AllocsPerRun(10, func() {
		seen = 0
		for range action.All(payload) {
			seen++
		}
		for range action.Syncs(payload, "dr.x") {
			seen++
		}
	}))
	require.Equal(t, len(samples)+2, seen)
}

func FuzzActions(f *testing.F) {
	f.Add(slices.Concat(samples...))
	for _, sample := range samples {
		f.Add(sample)
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		require.True(t, bytes.HasPrefix(payload, slices.Concat(slices.Collect(action.All(payload))...)))
		for s := range action.Syncs(payload, "dr.x") {
			if s.HasValue {
				require.True(t, bytes.Contains(payload, action.AppendSync(nil, "dr.x", string(s.Group), string(s.Key), s.Value)))
			}
		}
	})
}

func BenchmarkWalk(b *testing.B) {
	payload := slices.Concat(samples...)
	b.SetBytes(int64(len(payload)))
	for b.Loop() {
		for a := range action.All(payload) {
			_ = a
		}
	}
}
