// Package polite keeps long work from delaying games. On one processor, the
// runtime looks for games that are due only when nothing else can run.
package polite

import (
	"runtime"
	"time"
)

const stretch = 300 * time.Microsecond

// Pace belongs to one goroutine. Its zero value is ready, and a nil one never rests.
type Pace struct{ wokeAt time.Time }

// Step goes between short pieces of work. On a lone processor it sleeps after each stretch of them.
func (p *Pace) Step() {
	if p == nil || time.Since(p.wokeAt) < stretch {
		return
	}
	if !p.wokeAt.IsZero() && runtime.GOMAXPROCS(0) == 1 {
		time.Sleep(stretch)
	}
	p.wokeAt = time.Now()
}
