package main

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	memoryLook = 5 * time.Second
	// calmAllocation is what may be allocated between two looks when no burst of work is under way.
	calmAllocation = 256 << 10
	// Less garbage than this, or than a quarter of the live heap, is not worth a collection.
	leastGarbage = 2 << 20
)

// afterBursts calls release whenever a burst of allocation is over, until ctx ends.
func afterBursts(ctx context.Context, heap func() (allocated, live uint64), release func()) {
	var atLook, atRelease uint64
	for looks := time.Tick(memoryLook); ; {
		select {
		case <-looks:
		case <-ctx.Done():
			return
		}
		allocated, live := heap()
		if allocated-atLook <= calmAllocation && allocated-atRelease >= max(leastGarbage, live/4) {
			release()
			atRelease = allocated
		}
		atLook = allocated
	}
}

// giveBackMemory returns to the system what lobbies, maps and pages have left behind. Running
// games allocate nothing, so the runtime would keep twice the live heap for as long as they last.
func giveBackMemory(ctx context.Context) {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	afterBursts(ctx, func() (allocated, live uint64) {
		metrics.Read(samples)
		return samples[0].Value.Uint64(), samples[1].Value.Uint64()
	}, debug.FreeOSMemory)
}
