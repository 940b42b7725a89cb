package natslink

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/nats-io/nats.go/jetstream"

	"wisp/bot/link"
	"wisp/bot/link/fleet"
)

// lookupPatience is how long a joining player waits for the manager before the host's copies decide.
const lookupPatience = 1500 * time.Millisecond

// AgentConfig is what a host's end is made of.
type AgentConfig struct {
	Invitation string
	// SpoolDir keeps what admins do until the manager has it.
	SpoolDir string
	Log      *slog.Logger

	// For tests.
	beat   time.Duration
	tamper func(send func())
}

// Agent is a host's end of the link. It implements link.Manager and host.Maps.
type Agent struct {
	cfg     AgentConfig
	inv     invitation
	log     *slog.Logger
	contact contact
	board   *board
	shelf   *shelf
	spool   spool
	opened  *lru.Cache[string, string] // keys of lobbies, by opening
	access  *replica[link.Access, accessIndex]
	ratings *replica[[]link.Ratings, ratingsIndex]

	// Set by Run before there is contact.
	host fleet.Host
	peer *peer
}

// NewAgent checks the invitation. Nothing connects before Run.
func NewAgent(cfg AgentConfig) (*Agent, error) {
	inv, err := parseInvitation(cfg.Invitation)
	if err != nil {
		return nil, err
	}
	cfg.beat = cmp.Or(cfg.beat, defaultBeat)
	return &Agent{
		cfg: cfg, inv: inv, log: cfg.Log.With("host", inv.Name), board: newBoard(), shelf: newShelf(), spool: spool{dir: cfg.SpoolDir},
		opened: newLRU[string, string](maxAbandoned), access: newReplica(accessCall, indexAccess), ratings: newReplica(ratingsCall, indexRatings),
	}, nil
}

// Run serves the manager's calls until ctx ends, which should be after the host has handed in its last results.
func (a *Agent) Run(ctx context.Context, host fleet.Host) error {
	conn, err := a.inv.connect(a.log)
	if err != nil {
		return err
	}
	defer conn.Close()
	// A connection of their own keeps maps and replays from holding up heartbeats.
	bulk, err := a.inv.connect(slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer bulk.Close()
	js, err := jetstream.New(bulk)
	if err != nil {
		return err
	}
	box := &bucket{conn: bulk, open: func(ctx context.Context) (jetstream.ObjectStore, error) {
		if _, err := bucketCall.call(ctx, a.peer, false); err != nil {
			return nil, err
		}
		return js.ObjectStore(ctx, bucketName(a.inv.Name))
	}}
	way := route{conn: conn, in: downSubject(a.inv.Name), out: upSubject(a.inv.Name), tamper: a.cfg.tamper}
	a.host, a.peer = host, newPeer(a.inv.Secret, way, box, a.log)
	a.handleCalls(ctx)
	stop, err := a.peer.listen(ctx, way)
	if err != nil {
		return err
	}
	defer stop()

	var parts sync.WaitGroup
	parts.Go(func() { a.access.follow(ctx, a) })
	parts.Go(func() { a.ratings.follow(ctx, a) })
	parts.Go(func() { a.deliverDeeds(ctx) })
	a.announce(ctx)
	a.contact.lose()
	parts.Wait()
	return nil
}

func (a *Agent) handleCalls(alive context.Context) {
	openCall.handle(a.peer, func(ctx context.Context, o opening) (link.Status, error) { return a.open(alive, ctx, o) })
	unhostCall.handle(a.peer, func(ctx context.Context, key string) (none, error) { return false, a.host.Unhost(ctx, key) })
	orderCall.handle(a.peer, func(ctx context.Context, o ordering) (none, error) { return false, a.host.Order(ctx, o.Key, o.Order) })
	proveCall.handle(a.peer, func(ctx context.Context, p link.Proof) (none, error) { return false, a.host.Prove(ctx, p) })
}

// open leaves no lobby behind that the manager has not heard of before the request expired.
func (a *Agent) open(alive, ctx context.Context, o opening) (link.Status, error) {
	download := func() ([]byte, error) { return during(alive, &a.contact, a.peer, mapCall, o.Map.Content) }
	if err := cmp.Or(a.shelf.stock(ctx, shelfMark{o.Request.Map, o.Request.Version}, o.Map, download), ctx.Err()); err != nil {
		return link.Status{}, err
	}
	status, err := a.host.Open(ctx, o.Request)
	if err != nil {
		return link.Status{}, err
	}
	known, _ := a.opened.ContainsOrAdd(o.ID, status.Key) // if it is, the manager has called it off
	if known || !a.board.awaitHeard(ctx) {
		a.withdraw(alive, status.Key)
		return link.Status{}, errSilent
	}
	return status, nil
}

func (a *Agent) callOff(ctx context.Context, opening string) {
	if key, known, _ := a.opened.PeekOrAdd(opening, ""); known && key != "" {
		go a.withdraw(ctx, key)
	}
}

func (a *Agent) withdraw(ctx context.Context, key string) {
	if a.host.Unhost(ctx, key) == nil {
		a.log.Info("closed a lobby whose request had expired", "game", key)
	}
}

// Changed implements link.Manager.
func (a *Agent) Changed(s link.Status) { a.board.note(s) }

// Lookup implements link.Manager. If the manager gives no answer, the host's copies do.
func (a *Agent) Lookup(ctx context.Context, j link.Joiner) (link.Profile, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupPatience)
	defer cancel()
	if profile, err := callManager(ctx, a, lookupCall, j); err == nil {
		return profile, nil
	}
	return a.recall(j), nil
}

// callManager reads a.peer only once there is contact, and so after Run has set it.
func callManager[Q, A any](ctx context.Context, a *Agent, call procedure[Q, A], question Q) (answer A, err error) {
	if !a.contact.held() {
		return answer, errSilent
	}
	return during(ctx, &a.contact, a.peer, call, question)
}

// Ask implements link.Manager. An admin's ban waits on disk until the manager has it.
func (a *Agent) Ask(ctx context.Context, q link.Question) ([]string, error) {
	if isBan(q) {
		return a.submit(ctx, deed{Question: q, Undone: true})
	}
	return callManager(ctx, a, askCall, q)
}

// Did implements link.Manager. The entry waits on disk until the manager has it.
func (a *Agent) Did(ctx context.Context, q link.Question) error {
	_, err := a.submit(ctx, deed{Question: q})
	return err
}

// Report implements link.Manager. It waits for a manager that is away, and returns nil only once that has stored the result.
func (a *Agent) Report(ctx context.Context, r link.Result) (err error) {
	a.contact.await(ctx)
	rep := report{Game: r.Game}
	if r.Replay != "" {
		if rep.replay, err = os.ReadFile(r.Replay); err != nil {
			return err
		}
	}
	_, err = callManager(ctx, a, reportCall, rep)
	return err
}
