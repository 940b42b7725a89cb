package main

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestMemoryIsGivenBackOnceAfterABurstAndNeverDuringOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var allocated, live, releases atomic.Uint64
		go afterBursts(t.Context(), func() (uint64, uint64) { return allocated.Load(), live.Load() }, func() { releases.Add(1) })
		time.Sleep(memoryLook / 2)
		pass := func(looks int, bytesEach uint64) uint64 {
			for range looks {
				allocated.Add(bytesEach)
				time.Sleep(memoryLook)
			}
			return releases.Load()
		}
		assert.Zero(t, pass(10, 0), "nothing to give back")
		assert.Zero(t, pass(10, 1<<20), "still busy")
		assert.EqualValues(t, 1, pass(10, 0))

		live.Store(100 << 20)
		pass(10, 1<<20)
		assert.EqualValues(t, 1, pass(10, 0), "a large heap is not collected for little")
	})
}
