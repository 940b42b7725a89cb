package natslink

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"wisp/bot/link"
)

// board is the latest state of a host's games, and which of it the manager has yet to hear.
// Its size follows the number of games, however long the manager is away.
type board struct {
	wake chan struct{}

	mu      sync.Mutex
	games   map[string]link.Status
	changed map[string]link.Status
	heard   chan struct{} // closed once the manager knows all that is noted by now
}

func newBoard() *board {
	return &board{wake: make(chan struct{}, 1), games: map[string]link.Status{}, changed: map[string]link.Status{}, heard: make(chan struct{})}
}

func (b *board) note(s link.Status) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.changed[s.Key], b.games[s.Key] = s, s
	if s.Phase == link.Over {
		delete(b.games, s.Key)
	}
	b.hurry()
}

func (b *board) hurry() {
	select {
	case b.wake <- struct{}{}:
	default:
	}
}

func (b *board) awaitHeard(ctx context.Context) bool {
	b.mu.Lock()
	heard := b.heard
	b.mu.Unlock()
	b.hurry()
	select {
	case <-heard:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

// take gives the next announcement's games, and what to close once that has arrived.
func (b *board) take(whole bool) (games []link.Status, heard chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if whole {
		maps.Copy(b.changed, b.games)
	}
	games, heard = slices.Collect(maps.Values(b.changed)), b.heard
	b.changed, b.heard = map[string]link.Status{}, make(chan struct{})
	return games, heard
}

// announce tells the manager of each change at once, and of the load at every beat. One
// announcement is under way at a time, and after one that may be lost the next holds everything.
func (a *Agent) announce(ctx context.Context) {
	news := announcement{Run: a.peer.run, Whole: true}
	tick := time.Tick(a.cfg.beat)
	for ctx.Err() == nil {
		var heard chan struct{}
		news.Games, heard = a.board.take(news.Whole)
		news.Sequence, news.Load = news.Sequence+1, a.host.Load()
		if news.Whole = !a.tell(ctx, news); news.Whole {
			continue // whoever waits on heard gives up, since the manager may have missed a lobby's whole life
		}
		close(heard)
		select {
		case <-ctx.Done():
		case <-a.board.wake:
		case <-tick:
		}
	}
}

// tell gives false if the manager must be told everything.
func (a *Agent) tell(ctx context.Context, news announcement) bool {
	limited, cancel := context.WithTimeout(ctx, silentBeats*a.cfg.beat)
	defer cancel()
	answer, err := announceCall.call(limited, a.peer, news)
	if err != nil {
		if a.contact.lose() && ctx.Err() == nil {
			a.log.Warn("the manager is away; games go on, and results wait here", "cause", err)
		}
		if !errors.Is(err, link.ErrUnreachable) {
			a.log.Error("the manager refuses this host", "error", err)
			<-limited.Done()
		}
		return false
	}
	if answer.WantWhole {
		return false
	}
	if a.contact.gain() {
		a.log.Info("linked to the manager")
	}
	for _, opening := range answer.Abandoned {
		a.callOff(ctx, opening)
	}
	a.access.offer(answer.Access)
	a.ratings.offer(answer.Ratings)
	return true
}
