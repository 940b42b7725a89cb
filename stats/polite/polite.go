// Package polite keeps long work from delaying games. On one processor, the
// runtime looks for games that are due only when nothing else can run.
package polite

import (
	"io"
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

const chunk = 8 << 10

// Reader paces whoever works through src.
func Reader(src io.Reader) io.Reader { return &reader{src: src} }

type reader struct {
	src  io.Reader
	pace Pace
}

func (r *reader) Read(p []byte) (int, error) {
	r.pace.Step()
	return r.src.Read(p[:min(len(p), chunk)])
}

// Writer paces whoever fills dst in small pieces.
func Writer(dst io.Writer) io.Writer { return &writer{dst: dst} }

type writer struct {
	dst  io.Writer
	pace Pace
}

func (w *writer) Write(p []byte) (int, error) {
	w.pace.Step()
	return w.dst.Write(p)
}
