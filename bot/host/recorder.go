package host

import (
	"cmp"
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
// long as the disk keeps up. After a failed or slow write, every recorder keeps
// its batches in memory for a while and lets a goroutine wait for the disk.
type recorder struct {
	file     journalFile
	quick    io.Writer // the same file, for the game's own goroutine
	disk     *diskHealth
	patience time.Duration
	log      *slog.Logger
	handIn   func(played bool) // moves the file to the outbox, or removes it

	begun    bool // the file has its header
	unsynced atomic.Bool
	once     sync.Once
	behind   *writeBehind // nil while the disk keeps up
}

// diskHealth is shared, so that one game's slow write spares all the others theirs.
type diskHealth struct{ doubtedUntil atomic.Pointer[time.Time] }

func (d *diskHealth) doubted(now time.Time) bool {
	until := d.doubtedUntil.Load()
	return until != nil && now.Before(*until)
}

const (
	// maxUnwritten is many hours of a busy game.
	maxUnwritten = 64 << 20
	diskRetry    = time.Second
	diskDoubt    = time.Minute
)

func (d *diskHealth) doubt() { d.doubtedUntil.Store(new(time.Now().Add(diskDoubt))) }

var errSlowDisk = errors.New("a write took longer than a tick")

func (r *recorder) append(batch []byte) {
	if len(batch) == 0 {
		return
	}
	if !r.begun {
		r.begun, batch = true, append(journal.Header(), batch...)
	}
	r.unsynced.Store(true)
	start := time.Now()
	doubted := r.disk.doubted(start)
	if r.behind != nil && !doubted && r.behind.stopIfIdle() {
		r.behind = nil
	}
	if r.behind == nil && !doubted {
		n, err := r.quick.Write(batch)
		if err == nil && time.Since(start) <= r.patience {
			return
		}
		r.log.Warn("journals are written in the background for now; check the disk of data_dir", "cause", cmp.Or(err, errSlowDisk))
		r.disk.doubt()
		batch = batch[n:]
	}
	if r.behind == nil {
		r.behind = startWriteBehind(r)
	}
	r.behind.add(batch)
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
	owner         *recorder
	work, stopped chan struct{}
	stop          chan context.Context

	mu         sync.Mutex
	queued     []byte
	overflowed bool // later batches are dropped too: a journal may end early, but has no gaps
}

func startWriteBehind(owner *recorder) *writeBehind {
	w := &writeBehind{owner: owner, work: make(chan struct{}, 1), stopped: make(chan struct{}), stop: make(chan context.Context, 1)}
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
	if len(chunk) == 0 {
		return true
	}
	start := time.Now()
	n, err := w.owner.file.Write(chunk)
	if err != nil || time.Since(start) > w.owner.patience {
		w.owner.disk.doubt()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queued = w.queued[n:]
	return err == nil
}

// stopIfIdle ends the goroutine if the file has everything.
func (w *writeBehind) stopIfIdle() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.queued) > 0 || w.overflowed {
		return false
	}
	w.stop <- context.Background()
	return true
}

// drain tells whether everything was written.
func (w *writeBehind) drain(ctx context.Context) bool {
	w.stop <- ctx
	<-w.stopped
	return len(w.queued) == 0 && !w.overflowed
}
