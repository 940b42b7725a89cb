package host

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"wisp/bot/journal"
	"wisp/bot/link"
)

// outbox keeps journals: in one folder while their games run, and in another
// until the manager has stored what they say.
type outbox struct {
	running, finished string
	arrived           chan struct{}
	log               *slog.Logger
	disk              diskHealth
}

const (
	journalSuffix = ".journal"
	damagedSuffix = ".damaged"
	// Journals hold addresses and reconnect keys.
	privateDir, privateFile = 0o700, 0o600
	longestDeliveryPause    = 30 * time.Second
)

func openOutbox(dataDir string, log *slog.Logger) (*outbox, error) {
	o := &outbox{
		running: filepath.Join(dataDir, "journals"), finished: filepath.Join(dataDir, "outbox"),
		arrived: make(chan struct{}, 1), log: log,
	}
	if err := errors.Join(os.MkdirAll(o.running, privateDir), os.MkdirAll(o.finished, privateDir)); err != nil {
		return nil, fmt.Errorf("%w; set data_dir to a folder that the bot may write to", err)
	}
	return o, nil
}

func (o *outbox) pathOf(key string) string { return filepath.Join(o.running, key+journalSuffix) }

// record creates or reopens a journal before the game exists, so that a game's only disk call is a write.
func (o *outbox) record(key string, patience time.Duration, log *slog.Logger) (*recorder, error) {
	path := o.pathOf(key)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, privateFile)
	if err != nil {
		return nil, fmt.Errorf("cannot record another game; check the disk of data_dir: %w", err)
	}
	return &recorder{file: file, quick: quickWriter(file), disk: &o.disk, patience: patience, log: log, handIn: func(played bool) { o.handIn(path, played) }}, nil
}

func (o *outbox) handIn(path string, played bool) {
	var err error
	if played {
		err = os.Rename(path, filepath.Join(o.finished, filepath.Base(path)))
		signal(o.arrived)
	} else {
		err = os.Remove(path)
	}
	if err != nil {
		o.log.Error("cannot put away a journal; the next start will", "error", err)
	}
}

func journalsIn(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), journalSuffix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, err
}

func (o *outbox) deliverUntil(ctx context.Context, manager link.Manager) {
	pauses := backoff.NewExponentialBackOff()
	pauses.MaxInterval = longestDeliveryPause
	for {
		var retry <-chan time.Time
		if o.deliverAll(ctx, manager) {
			pauses.Reset()
		} else {
			retry = time.After(pauses.NextBackOff())
		}
		select {
		case <-ctx.Done():
			return
		case <-o.arrived:
		case <-retry:
		}
	}
}

// deliverAll tells whether the outbox is empty. One result that fails holds up no other.
func (o *outbox) deliverAll(ctx context.Context, manager link.Manager) bool {
	paths, err := journalsIn(o.finished)
	for _, path := range paths {
		if ctx.Err() != nil {
			return false
		}
		err = errors.Join(err, o.deliver(ctx, path, manager))
	}
	if err != nil && ctx.Err() == nil {
		o.log.Warn("results wait in the outbox and will be tried again", "error", err)
	}
	return err == nil
}

func (o *outbox) deliver(ctx context.Context, path string, manager link.Manager) error {
	result, err := derive(path)
	defer os.Remove(result.Replay)
	switch {
	case errors.Is(err, journal.ErrEmpty): // a lobby that never started
		return os.Remove(path)
	case errors.Is(err, journal.ErrDamaged):
		o.log.Error("a journal gives no result and is set aside", "file", path+damagedSuffix, "error", err)
		return os.Rename(path, path+damagedSuffix)
	case err != nil:
		return err
	}
	if err := manager.Report(ctx, result); err != nil {
		return err
	}
	return os.Remove(path)
}
