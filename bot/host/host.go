// Package host puts sockets, a clock and a disk around games.
package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"wisp/bot/game"
	"wisp/bot/link"
	"wisp/bot/realm"
	"wisp/maps/catalog"
	"wisp/w3gs"
	"wisp/w3gs/lan"
)

// Options is the [host] table of the config.
type Options struct {
	Listen   string `toml:"listen"`    // the one TCP port of all games
	MaxGames int    `toml:"max_games"` // lobbies included
	game.Options
}

// DefaultOptions leave port 6112 to a PvPGN server or a game client on the same machine.
func DefaultOptions() Options {
	return Options{Listen: ":6113", MaxGames: 500, Options: game.DefaultOptions()}
}

// Validate names each setting that is out of range.
func (o Options) Validate() error {
	var games error
	if o.MaxGames < 1 {
		games = fmt.Errorf("max_games is %d; set it to 1 or more", o.MaxGames)
	}
	return errors.Join(games, o.Options.Validate())
}

// Maps gives a host the maps that requests name.
type Maps interface {
	Load(name string, version w3gs.Version) (*catalog.Map, error)
}

// Config is what a host is made of.
type Config struct {
	Options  Options
	DataDir  string
	Listener net.Listener
	LAN      *lan.Server // nil for none
	Realms   []*realm.Realm
	Maps     Maps
	Log      *slog.Logger
	// Metrics gets the host's own, unless it is nil.
	Metrics prometheus.Registerer
	// Inherited are the games that the process before this one handed over.
	Inherited Handover
}

// Host runs lobbies and games. It implements link.Host.
type Host struct {
	Config
	port         uint16
	outbox       *outbox
	door         *door
	metrics      metrics
	newTransport func() (transport, error)

	ready   chan struct{} // closed once Run has set the two below
	ctx     context.Context
	manager link.Manager

	mu       sync.Mutex         // also guards Options
	runners  map[uint32]*runner // by lobby id
	tickets  map[game.Ticket]*runner
	numbered int
	mode     mode
	emptied  chan struct{} // gets a signal whenever the last runner goes
	running  sync.WaitGroup
	opening  sync.WaitGroup // lobbies that are admitted and do not run yet
}

// mode says how much a host still takes on.
type mode uint8

const (
	serving   mode = iota
	draining       // no new lobbies
	suspended      // its games are another process's now, so an unknown ticket is not turned down either
)

// New prepares a host and its folders.
func New(config Config) (*Host, error) {
	if len(config.Realms) > maxRealms {
		return nil, fmt.Errorf("%d realms are configured, and a host counter can name only %d; run a second bot for the rest", len(config.Realms), maxRealms)
	}
	address, err := netip.ParseAddrPort(config.Listener.Addr().String())
	if err != nil {
		return nil, fmt.Errorf("game listener: %w", err)
	}
	box, err := openOutbox(config.DataDir, config.Log)
	if err != nil {
		return nil, err
	}
	return &Host{
		Config: config, port: address.Port(), outbox: box, door: newDoor(), newTransport: newPlatformTransport,
		ready: make(chan struct{}), runners: map[uint32]*runner{}, tickets: map[game.Ticket]*runner{},
		emptied: make(chan struct{}, 1), metrics: newMetrics(config.Metrics),
	}, nil
}

// lastDelivery is how long a host that stops tries to hand in its results. What is left waits on disk.
const lastDelivery = 10 * time.Second

// Run resumes the games that it finds, and serves until ctx ends. Games that
// players can reconnect to are then left for the next start; the rest end and are reported.
func (h *Host) Run(ctx context.Context, manager link.Manager) error {
	h.ctx, h.manager = ctx, manager
	// Before accepting, or an early proxy would be told that its game is gone.
	if err := h.Resume(h.Inherited); err != nil {
		return err
	}
	close(h.ready)

	var services sync.WaitGroup
	services.Go(func() { h.outbox.deliverUntil(ctx, manager) })
	services.Go(func() { h.syncJournals(ctx) })
	services.Go(h.accept)
	<-ctx.Done()

	_ = h.Listener.Close() // only ends accept
	h.suspend(false)
	services.Wait()

	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastDelivery)
	defer cancel()
	h.outbox.deliverAll(last, manager)
	return nil
}

// Drain closes the lobbies, opens no more, and returns when the last game has ended or ctx does.
func (h *Host) Drain(ctx context.Context) {
	h.setMode(draining)
	for _, r := range h.allRunners() {
		r.post(mail{event: game.Unhosted{}})
	}
	for len(h.allRunners()) > 0 && ctx.Err() == nil {
		select {
		case <-h.emptied:
		case <-ctx.Done():
		}
	}
}

func (h *Host) setMode(m mode) (before mode) {
	h.mu.Lock()
	defer h.mu.Unlock()
	before, h.mode = h.mode, m
	return before
}

// Reconfigure gives later lobbies new options. The listener, and lobbies and games that exist, stay as they are.
func (h *Host) Reconfigure(o Options) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.Options = o
}

func (h *Host) gameOptions() game.Options {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.Options.Options
}

// Unhost implements link.Host.
func (h *Host) Unhost(ctx context.Context, key string) error {
	for _, r := range h.allRunners() {
		if r.key != key {
			continue
		}
		before := make(chan link.Phase, 1)
		if !r.post(mail{event: game.Unhosted{}, before: before}) {
			break
		}
		select {
		case phase := <-before:
			if phase == link.Lobby {
				return nil
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return link.ErrNoLobby
}

// Order implements link.Host.
func (h *Host) Order(_ context.Context, key string, o link.Order) error {
	err := link.ErrNoGame
	if key == "" {
		err = nil
		h.mu.Lock()
		h.Options.Downloads = cmp.Or(o.Downloads, h.Options.Downloads)
		h.mu.Unlock()
	}
	for _, r := range h.allRunners() {
		if (key == "" || r.key == key) && r.post(mail{event: game.Ordered(o)}) {
			err = nil
		}
	}
	return err
}

func (h *Host) allRunners() []*runner {
	h.mu.Lock()
	defer h.mu.Unlock()
	all := make([]*runner, 0, len(h.runners))
	for _, r := range h.runners {
		all = append(all, r)
	}
	return all
}

func (h *Host) runnerOf(lobbyID uint32) *runner {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.runners[lobbyID]
}

// syncInterval bounds what a power cut takes from a journal. A flush makes other
// journals' writes wait for a moment, so flushes are rare and spread out.
const syncInterval = time.Minute

func (h *Host) syncJournals(ctx context.Context) {
	for ctx.Err() == nil {
		runners := h.allRunners()
		pause := syncInterval / time.Duration(len(runners)+1)
		for i := 0; i <= len(runners); i++ {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
			if i < len(runners) {
				runners[i].recorder.sync()
			}
		}
	}
}
