package host

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"wisp/bot/journal"
)

// journalFile is the part of an os.File that a recorder uses.
type journalFile interface {
	io.WriteCloser
	Sync() error
}

// recorder writes one game's journal. It writes in the game's own step for as
// long as the disk keeps up; after one failed or slow write it keeps batches in
// memory and lets a goroutine wait for the disk.
type recorder struct {
	file     journalFile
	patience time.Duration
	log      *slog.Logger
	handIn   func(played bool) // moves the file to the outbox, or removes it

	begun    bool // the file has its header
	unsynced atomic.Bool
	once     sync.Once
	behind   *writeBehind // nil while the disk keeps up
}

const (
	// maxUnwritten is over ten hours of a busy game.
	maxUnwritten = 64 << 20
	diskRetry    = time.Second
)

var errSlowDisk = errors.New("a write took longer than a tick")

func (r *recorder) append(batch []byte) {
	if len(batch) == 0 {
		return
	}
	if !r.begun {
		r.begun, batch = true, append(journal.Header(), batch...)
	}
	r.unsynced.Store(true)
	if r.behind != nil {
		r.behind.add(batch)
		return
	}
	start := time.Now()
	n, err := r.file.Write(batch)
	if err == nil && time.Since(start) > r.patience {
		err = errSlowDisk
	}
	if err != nil {
		r.log.Warn("the journal is now written in the background; check the disk of data_dir", "cause", err)
		r.behind = startWriteBehind(r.file)
		r.behind.add(batch[n:])
	}
}

// sync may be called from any goroutine, also after finish.
func (r *recorder) sync() {
	if r.unsynced.Swap(false) {
		_ = r.file.Sync() // a disk in trouble shows in the next write
	}
}

// finish hands the journal in. It waits for a full disk until ctx ends. Of finish and leave, only the first call counts.
func (r *recorder) finish(ctx context.Context) {
	r.once.Do(func() {
		r.complete(ctx)
		r.sync()
		r.file.Close()
		r.handIn(r.begun)
	})
}

// leave keeps the journal where the next start looks for games to resume, and tells whether it is whole.
func (r *recorder) leave(ctx context.Context) (whole bool) {
	r.once.Do(func() {
		whole = r.complete(ctx)
		r.file.Close()
		if !whole {
			r.handIn(r.begun)
		}
	})
	return whole
}

func (r *recorder) complete(ctx context.Context) bool {
	whole := r.behind == nil || r.behind.drain(ctx)
	if !whole {
		r.log.Error("the end of a game could not be recorded; its result will be partial")
	}
	return whole
}

// writeBehind is a bounded queue in front of a file.
type writeBehind struct {
	file          io.Writer
	work, stopped chan struct{}
	stop          chan context.Context

	mu         sync.Mutex
	queued     []byte
	overflowed bool // later batches are dropped too: a journal may end early, but has no gaps
}

func startWriteBehind(file io.Writer) *writeBehind {
	w := &writeBehind{file: file, work: make(chan struct{}, 1), stopped: make(chan struct{}), stop: make(chan context.Context, 1)}
	go w.run()
	return w
}

func (w *writeBehind) add(batch []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.overflowed = w.overflowed || len(w.queued)+len(batch) > maxUnwritten; !w.overflowed {
		w.queued = append(w.queued, batch...)
		signal(w.work)
	}
}

func (w *writeBehind) run() {
	defer close(w.stopped)
	for {
		select {
		case <-w.work:
			if !w.write() {
				time.Sleep(diskRetry)
				signal(w.work)
			}
		case ctx := <-w.stop:
			for !w.write() && ctx.Err() == nil {
				time.Sleep(diskRetry)
			}
			return
		}
	}
}

// write tells whether the disk took all that was queued.
func (w *writeBehind) write() bool {
	w.mu.Lock()
	chunk := w.queued
	w.mu.Unlock()
	n, err := w.file.Write(chunk)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queued = w.queued[n:]
	return err == nil
}

// drain tells whether everything was written.
func (w *writeBehind) drain(ctx context.Context) bool {
	w.stop <- ctx
	<-w.stopped
	return len(w.queued) == 0 && !w.overflowed
}
