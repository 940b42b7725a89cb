package natslink

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"wisp/bot/link"
	"wisp/bot/link/fleet"
)

// maxAbandoned bounds the openings that wait to be called off.
const maxAbandoned = 256

// replayPrefix begins the name of the file that holds a replay while its result is being stored.
const replayPrefix = "replay-"

// remote stands for one host at the manager. It implements fleet.Host.
type remote struct {
	member
	hub     *Hub
	log     *slog.Logger
	peer    *peer
	seat    *fleet.Seat
	stop    func()
	load    atomic.Pointer[link.Load]
	deeds   sync.Mutex
	contact contact

	mu        sync.Mutex // also keeps announcements in order
	run       string
	sequence  uint64
	heard     time.Time
	abandoned []string
}

func (h *Hub) seat(ctx context.Context, m member) (r *remote, err error) {
	r = &remote{member: m, hub: h, log: h.Log.With("host", m.Name)}
	way := route{conn: h.conn, in: upSubject(m.Name), out: downSubject(m.Name), tamper: h.tamper}
	box := &bucket{conn: h.conn, open: func(ctx context.Context) (jetstream.ObjectStore, error) { return h.openBucket(ctx, m.Name) }}
	r.peer = newPeer(m.Secret, way, box, r.log)
	r.load.Store(&link.Load{})
	r.seat = h.Fleet.Add(m.Name, m.Region, r)
	if h.Roster.opts.regionIndex(m.Region) < 0 {
		r.log.Warn("a host gets no games, since its region is not in the config", "region", m.Region)
	}

	announceCall.handle(r.peer, r.announced)
	lookupCall.handle(r.peer, r.seat.Lookup)
	askCall.handle(r.peer, r.seat.Ask)
	deedCall.handle(r.peer, r.take)
	reportCall.handle(r.peer, r.reported)
	mapCall.handle(r.peer, h.library.content)
	accessCall.handle(r.peer, h.access.serve)
	ratingsCall.handle(r.peer, h.ratings.serve)
	bucketCall.handle(r.peer, func(ctx context.Context, _ none) (none, error) {
		_, err := box.open(ctx)
		return false, err
	})
	stop, err := r.peer.listen(ctx, way)
	r.stop = func() {
		stop()
		r.contact.lose()
	}
	return r, err
}

func (r *remote) announced(_ context.Context, a announcement) (receipt, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	answer := receipt{Access: r.hub.access.latest().digest, Ratings: r.hub.ratings.latest().digest}
	stale := a.Run == r.run && a.Sequence <= r.sequence
	follows := a.Run == r.run && a.Sequence == r.sequence+1 && r.contact.held()
	if answer.WantWhole = stale || !a.Whole && !follows; answer.WantWhole {
		return answer, nil
	}
	r.run, r.sequence, r.heard = a.Run, a.Sequence, time.Now()
	answer.Abandoned, r.abandoned = r.abandoned, nil
	r.load.Store(&a.Load) // first, since the manager may ask for the next lobby at once
	if a.Whole {
		if r.contact.gain() {
			r.log.Info("host is up", "region", r.Region, "games", len(a.Games))
		}
		r.seat.Sync(a.Games)
		return answer, nil
	}
	for _, status := range a.Games {
		r.seat.Changed(status)
	}
	return answer, nil
}

func (r *remote) checkPulse() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.heard) > silentBeats*r.hub.beat && r.contact.lose() {
		r.log.Warn("host is down; its games are off the lists until it returns")
		r.seat.Down()
	}
}

func (r *remote) reported(ctx context.Context, rep report) (none, error) {
	result := link.Result{Game: rep.Game}
	if len(rep.replay) > 0 {
		result.Replay = filepath.Join(r.hub.Roster.dir, replayPrefix+rand.Text())
		defer os.Remove(result.Replay)
		if err := os.WriteFile(result.Replay, rep.replay, 0o600); err != nil {
			return false, err
		}
	}
	return false, r.seat.Report(ctx, result)
}

// Load implements fleet.Host.
func (r *remote) Load() link.Load { return *r.load.Load() }

// Open implements link.Host.
func (r *remote) Open(ctx context.Context, req link.Request) (link.Status, error) {
	card, err := r.hub.library.card(req.Map, req.Version)
	if err != nil {
		return link.Status{}, err
	}
	o := opening{ID: rand.Text(), Request: req, Map: card}
	status, err := during(ctx, &r.contact, r.peer, openCall, o)
	if errors.Is(err, link.ErrUnreachable) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.abandoned = append(r.abandoned[max(0, len(r.abandoned)-maxAbandoned):], o.ID)
	}
	return status, err
}

// Unhost implements link.Host.
func (r *remote) Unhost(ctx context.Context, key string) error {
	_, err := during(ctx, &r.contact, r.peer, unhostCall, key)
	return err
}

// Order implements link.Host.
func (r *remote) Order(ctx context.Context, key string, o link.Order) error {
	_, err := during(ctx, &r.contact, r.peer, orderCall, ordering{key, o})
	return err
}

// Prove implements fleet.Host.
func (r *remote) Prove(ctx context.Context, p link.Proof) error {
	_, err := during(ctx, &r.contact, r.peer, proveCall, p)
	return err
}
