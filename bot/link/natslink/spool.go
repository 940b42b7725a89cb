package natslink

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"wisp/bot/command"
	"wisp/bot/link"
)

const (
	maxDeeds   = 10_000
	deedSuffix = ".deed"
)

// deed is an admin's command that must reach the manager once, however late.
type deed struct {
	ID       string
	Question link.Question
	Undone   bool // the manager must carry it out, and not only note it
}

func isBan(q link.Question) bool {
	line, ok := command.Parse(q.Line)
	return ok && line.Command == "ban" && q.Caller.Rights() >= command.Admin
}

// spool is a host's folder of deeds, whose names sort by age.
type spool struct {
	dir  string
	turn sync.Mutex // of whoever adds or drains
}

func (s *spool) add(d deed) error {
	if waiting, _ := os.ReadDir(s.dir); len(waiting) >= maxDeeds { // the folder comes with its first deed
		return fmt.Errorf("%d commands wait for the manager already", len(waiting))
	}
	data, err := encode(d)
	if err != nil {
		return err
	}
	return createFile(filepath.Join(s.dir, d.ID+deedSuffix), data)
}

// drain stops at the first deed that is not delivered, so only the latest can ever be repeated.
func (s *spool) drain(deliver func(deed) error) error {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(s.dir, entry.Name())
		if !strings.HasSuffix(path, deedSuffix) {
			continue
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		d, err := decode[deed](data)
		if err != nil {
			return errors.Join(fmt.Errorf("%s is damaged, and is set aside: %w", path, err), os.Rename(path, path+".damaged"))
		}
		if err := deliver(d); err != nil {
			return err
		}
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}

// submit gives the manager's replies, or else says that the deed waits.
func (a *Agent) submit(ctx context.Context, d deed) ([]string, error) {
	a.spool.turn.Lock()
	defer a.spool.turn.Unlock()
	d.ID = fmt.Sprintf("%020d-%s", time.Now().UnixNano(), rand.Text())
	if err := a.spool.add(d); err != nil {
		return nil, err
	}
	if replies, ok := a.handInDeeds(ctx)[d.ID]; ok {
		return replies, nil
	}
	return []string{d.Question.Caller.Language.Translate("The manager is away. It gets this ban when it is back.")}, nil
}

// handInDeeds gives the replies by deed. The caller has the spool's turn.
func (a *Agent) handInDeeds(ctx context.Context) map[string][]string {
	answered := map[string][]string{}
	err := a.spool.drain(func(d deed) error {
		replies, err := callManager(ctx, a, deedCall, d)
		if err == nil {
			answered[d.ID] = replies
		}
		return err
	})
	if err != nil && !errors.Is(err, link.ErrUnreachable) {
		a.log.Warn("admins' commands wait for the manager", "error", err)
	}
	return answered
}

func (a *Agent) deliverDeeds(ctx context.Context) {
	for tick := time.Tick(a.cfg.beat); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		a.contact.await(ctx)
		a.spool.turn.Lock()
		for _, replies := range a.handInDeeds(ctx) {
			a.log.Info("handed in an admin's command that had waited", "replies", replies)
		}
		a.spool.turn.Unlock()
	}
}

// take takes a deed once, by noting on disk which was the host's latest.
func (r *remote) take(ctx context.Context, d deed) (replies []string, err error) {
	r.deeds.Lock()
	defer r.deeds.Unlock()
	mark := filepath.Join(r.hub.Roster.dir, "hosts", r.Name+deedSuffix)
	if latest, err := os.ReadFile(mark); err == nil && string(latest) == d.ID {
		return nil, nil
	}
	if d.Undone {
		replies, err = r.seat.Ask(ctx, d.Question)
	} else {
		err = r.seat.Did(ctx, d.Question)
	}
	if err != nil {
		return nil, err
	}
	return replies, os.WriteFile(mark, []byte(d.ID), 0o600)
}
