package host

import (
	"bytes"
	"context"
	"log/slog"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"wisp/bot/journal"
)

// disk is a file that can be slow or run out of room.
type disk struct {
	mu     sync.Mutex
	data   bytes.Buffer
	room   int
	delay  time.Duration
	health diskHealth
}

func (d *disk) Sync() error  { return nil }
func (d *disk) Close() error { return nil }

func (d *disk) Write(p []byte) (int, error) {
	time.Sleep(d.delay)
	d.mu.Lock()
	defer d.mu.Unlock()
	n, _ := d.data.Write(p[:min(len(p), d.room-d.data.Len())])
	if n < len(p) {
		return n, syscall.ENOSPC
	}
	return n, nil
}

func recorderOn(d *disk) (r *recorder, handedIn *bool) {
	handedIn = new(bool)
	return &recorder{file: d, quick: d, disk: &d.health, patience: 100 * time.Millisecond, log: slog.New(slog.DiscardHandler), handIn: func(played bool) { *handedIn = played }}, handedIn
}

// record writes a batch every tick, and gives the time that the game lost to it.
func record(r *recorder, batches string) (lost time.Duration) {
	for _, c := range []byte(batches) {
		start := time.Now()
		r.append([]byte{c, c})
		lost += time.Since(start)
		time.Sleep(r.patience)
	}
	return lost
}

func TestFullDiskDelaysNoTickAndLosesNothingOnceThereIsRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := &disk{room: len(journal.Header()) + 3}
		r, handedIn := recorderOn(d)
		assert.Zero(t, record(r, "abcd"))
		time.AfterFunc(time.Hour, func() {
			d.mu.Lock()
			defer d.mu.Unlock()
			d.room = 1000
		})
		r.finish(t.Context())
		assert.Equal(t, string(journal.Header())+"aabbccdd", d.data.String())
		assert.True(t, *handedIn)
	})
}

func TestSlowDiskDelaysOneTickOnly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := &disk{room: 1000, delay: 2 * time.Second}
		r, handedIn := recorderOn(d)
		assert.Equal(t, d.delay, record(r, "abcd"))
		assert.True(t, r.leave(t.Context()))
		assert.Equal(t, string(journal.Header())+"aabbccdd", d.data.String())
		assert.False(t, *handedIn)
	})
}

func TestJournalWithAMissingEndIsNotLeftForResuming(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, handedIn := recorderOn(&disk{room: len(journal.Header())})
		record(r, "ab")
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		assert.False(t, r.leave(ctx))
		assert.True(t, *handedIn)
	})
}

func TestOneSlowWriteSparesOtherGamesUntilTheDiskIsWellAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, second := &disk{room: 1000, delay: time.Second}, &disk{room: 1000, delay: 50 * time.Millisecond}
		discoverer, _ := recorderOn(first)
		other, _ := recorderOn(second)
		other.disk = discoverer.disk
		record(discoverer, "a")
		assert.Zero(t, record(other, "bc"))
		time.Sleep(diskDoubt)
		assert.Equal(t, second.delay, record(other, "d"), "it writes before it sends again")
		assert.Equal(t, string(journal.Header())+"bbccdd", second.data.String())
		discoverer.finish(t.Context())
	})
}
