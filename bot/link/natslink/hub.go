package natslink

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"wisp/bot/link/fleet"
)

// HubConfig is what the manager's end is made of.
type HubConfig struct {
	Roster   *Roster
	Fleet    *fleet.Fleet
	Maps     Maps
	Register Register
	Log      *slog.Logger

	// For tests.
	beat   time.Duration
	tamper func(send func())
}

// Hub is the manager's end of every link. It gives each invited host a seat in the fleet.
type Hub struct {
	HubConfig
	own             invitation
	library         *library
	access, ratings original

	// Run's own.
	server  *server.Server // nil with an outside cluster
	conn    *nats.Conn
	js      jetstream.JetStream
	members []member
	remotes map[string]*remote
}

// NewHub checks what can be checked without a word to anybody.
func NewHub(cfg HubConfig) (*Hub, error) {
	cfg.beat = cmp.Or(cfg.beat, defaultBeat)
	h := &Hub{HubConfig: cfg, library: newLibrary(cfg.Maps), remotes: map[string]*remote{}}
	var err error
	if h.own, err = cfg.Roster.invitation(cfg.Roster.own.Secret); err != nil {
		return nil, err
	}
	h.own.Name = "_manager" // no host can be called so
	if opts := cfg.Roster.opts; opts.embedded() {
		port, err := net.Listen("tcp", opts.Listen)
		if err != nil {
			return nil, fmt.Errorf("cannot open the cluster's port: %w; stop the program that holds it, or change cluster.listen", err)
		}
		port.Close() // the server opens its own
	}
	return h, nil
}

// Run serves the hosts, and follows the roster, until ctx ends.
func (h *Hub) Run(ctx context.Context) (err error) {
	if h.members, err = h.Roster.members(); err != nil {
		return err
	}
	h.removeLeftReplays()
	var inProcess []nats.Option
	if h.Roster.opts.embedded() {
		if h.server, err = h.Roster.startServer(h.members, h.Log); err != nil {
			return err
		}
		defer h.server.Shutdown()
		h.own.Servers = nil
		inProcess = append(inProcess, nats.InProcessServer(h.server), func(o *nats.Options) error {
			o.Secure, o.TLSConfig = false, nil
			return nil
		})
	}
	if h.conn, err = h.own.connect(h.Log, inProcess...); err != nil {
		return err
	}
	defer h.conn.Close()
	if h.js, err = jetstream.New(h.conn); err != nil {
		return err
	}
	var readers sync.WaitGroup
	defer readers.Wait()
	readers.Go(func() { keepFresh(ctx, &h.access, accessBeats*h.beat, h.Register.Access, h.Log) })
	readers.Go(func() { keepFresh(ctx, &h.ratings, ratingsBeats*h.beat, h.Register.Ratings, h.Log) })
	h.watch(ctx)
	for _, r := range h.remotes {
		r.stop()
	}
	return nil
}

// removeLeftReplays clears up after a manager that was killed. Their hosts got no answer, and send them again.
func (h *Hub) removeLeftReplays() {
	entries, err := os.ReadDir(h.Roster.dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), replayPrefix) {
			err = cmp.Or(os.Remove(filepath.Join(h.Roster.dir, entry.Name())), err)
		}
	}
	if err != nil {
		h.Log.Warn("cannot remove the replays that an earlier run left", "error", err)
	}
}

func (h *Hub) watch(ctx context.Context) {
	var complaint string
	for tick := time.Tick(h.beat); ctx.Err() == nil; {
		if err := h.followRoster(ctx); err == nil {
			complaint = ""
		} else if err.Error() != complaint {
			complaint = err.Error()
			h.Log.Error("cannot follow the list of invited hosts", "error", err)
		}
		for _, r := range h.remotes {
			r.checkPulse()
		}
		select {
		case <-ctx.Done():
		case <-tick:
		}
	}
}

func sameMember(a, b member) bool {
	return a.Name == b.Name && a.Region == b.Region && bytes.Equal(a.Secret, b.Secret)
}

func (h *Hub) followRoster(ctx context.Context) error {
	members, err := h.Roster.members()
	if err != nil {
		return err
	}
	for name, r := range h.remotes {
		if !slices.ContainsFunc(members, func(m member) bool { return sameMember(m, r.member) }) {
			r.stop()
			r.seat.Remove()
			delete(h.remotes, name)
			h.dropBucket(ctx, name)
			h.Log.Info("host revoked", "host", name)
		}
	}
	for _, m := range members {
		if h.remotes[m.Name] == nil {
			r, err := h.seat(ctx, m)
			if err != nil {
				return err
			}
			h.remotes[m.Name] = r
		}
	}
	if h.server == nil || slices.EqualFunc(members, h.members, sameMember) {
		return nil
	}
	opts, err := h.Roster.serverOptions(members)
	if err == nil {
		err = h.server.ReloadOptions(opts) // which also disconnects the revoked
	}
	if err == nil {
		h.members = members
	}
	return err
}

func (h *Hub) dropBucket(ctx context.Context, host string) {
	ctx, cancel := context.WithTimeout(ctx, h.beat)
	defer cancel()
	_ = h.js.DeleteObjectStore(ctx, bucketName(host)) // or its objects expire
}

// maxReplicas outlast the loss of one node.
const maxReplicas = 3

func (h *Hub) openBucket(ctx context.Context, host string) (jetstream.ObjectStore, error) {
	if store, err := h.js.ObjectStore(ctx, bucketName(host)); err == nil {
		return store, nil
	}
	replicas := 1
	if len(h.Roster.opts.Servers) >= maxReplicas {
		replicas = maxReplicas
	}
	return h.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: bucketName(host), TTL: objectLife, MaxBytes: bucketSize, Replicas: replicas})
}
