package main

import (
	"bytes"
	"io"
	"log/slog"
	"sync/atomic"
	"time"
)

const (
	logBacklog   = 4096 // lines
	logFlushWait = 2 * time.Second
)

// newLogger gives a logger that never waits for w: when w falls logBacklog
// lines behind, lines are dropped and counted. Call flush once, before exit.
func newLogger(w io.Writer, level slog.Level) (log *slog.Logger, flush func()) {
	q := &logQueue{lines: make(chan []byte, logBacklog), stop: make(chan struct{}), done: make(chan struct{})}
	go q.copyTo(w)
	return slog.New(slog.NewTextHandler(q, &slog.HandlerOptions{Level: level})), q.flush
}

type logQueue struct {
	lines      chan []byte
	dropped    atomic.Int64
	stop, done chan struct{}
}

func (q *logQueue) Write(line []byte) (int, error) {
	select {
	case q.lines <- bytes.Clone(line):
	default:
		q.dropped.Add(1)
	}
	return len(line), nil
}

func (q *logQueue) copyTo(w io.Writer) {
	defer close(q.done)
	direct := slog.New(slog.NewTextHandler(w, nil))
	for stopping := false; !stopping || len(q.lines) > 0; {
		select {
		case line := <-q.lines:
			_, _ = w.Write(line) // a broken log has nowhere to complain
			if n := q.dropped.Swap(0); n > 0 {
				direct.Warn("the log was blocked, and lines were dropped", "lines", n)
			}
		case <-q.stop:
			stopping = true
		}
	}
}

func (q *logQueue) flush() {
	close(q.stop)
	select {
	case <-q.done:
	case <-time.After(logFlushWait):
	}
}
