package natslink

import (
	"context"
	"crypto/sha256"
	"log/slog"
	"net/netip"
	"sync/atomic"
	"time"

	"wisp/bot/link"
	"wisp/stats"
)

// How often the manager reads what hosts keep a copy of. Ratings are many, and age harmlessly.
const (
	accessBeats  = 3
	ratingsBeats = 120
)

// Register is where the manager reads what hosts go by while it is away.
type Register interface {
	Access(ctx context.Context) (link.Access, error)
	Ratings(ctx context.Context) ([]link.Ratings, error)
}

// edition is one state of a list, encoded once for all hosts.
type edition struct {
	body   []byte
	digest digest
}

// original is the manager's latest edition.
type original struct{ atomic.Pointer[edition] }

func (o *original) latest() edition {
	if e := o.Load(); e != nil {
		return *e
	}
	return edition{}
}

func (o *original) serve(context.Context, none) ([]byte, error) { return o.latest().body, nil }

func keepFresh[T any](ctx context.Context, o *original, every time.Duration, read func(context.Context) (T, error), log *slog.Logger) {
	for tick := time.Tick(every); ctx.Err() == nil; {
		var body []byte
		value, err := read(ctx)
		if err == nil {
			body, err = encode(value)
		}
		if err == nil {
			o.Store(&edition{body, sha256.Sum256(body)})
		} else if ctx.Err() == nil {
			log.Warn("the hosts' copy of bans, admins or ratings is getting old", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-tick:
		}
	}
}

// replica is a host's copy of a list of T, indexed as I.
type replica[T, I any] struct {
	fetch   procedure[none, []byte]
	indexer func(T) I
	offered chan digest
	index   atomic.Pointer[I]
}

func newReplica[T, I any](fetch procedure[none, []byte], indexer func(T) I) *replica[T, I] {
	r := &replica[T, I]{fetch: fetch, indexer: indexer, offered: make(chan digest, 1)}
	r.index.Store(new(I))
	return r
}

func (r *replica[T, I]) offer(d digest) {
	select {
	case r.offered <- d:
	default: // the next receipt offers it again
	}
}

func (r *replica[T, I]) follow(ctx context.Context, a *Agent) {
	var held digest
	for {
		select {
		case <-ctx.Done():
			return
		case offered := <-r.offered:
			if offered == held || offered == (digest{}) {
				continue
			}
		}
		var value T
		body, err := during(ctx, &a.contact, a.peer, r.fetch, false)
		if err == nil {
			value, err = decode[T](body)
		}
		if err != nil {
			a.log.Debug("cannot copy a list from the manager", "list", r.fetch.name, "error", err)
			continue
		}
		held = sha256.Sum256(body)
		r.index.Store(new(r.indexer(value)))
		a.log.Debug("copied a list from the manager", "list", r.fetch.name)
	}
}

type accessIndex struct {
	staff  map[stats.Identity]link.Staff
	named  map[stats.Identity][]link.Ban
	ranged map[netip.Prefix][]link.Ban
}

func indexAccess(access link.Access) accessIndex {
	x := accessIndex{map[stats.Identity]link.Staff{}, map[stats.Identity][]link.Ban{}, map[netip.Prefix][]link.Ban{}}
	for _, s := range access.Staff {
		x.staff[s.Folded()] = s
	}
	for _, b := range access.Bans {
		if who := b.Player.Folded(); who.Name != "" {
			x.named[who] = append(x.named[who], b.Ban)
		}
		if b.Range.IsValid() {
			x.ranged[b.Range.Masked()] = append(x.ranged[b.Range.Masked()], b.Ban)
		}
	}
	return x
}

func (x *accessIndex) ban(j link.Joiner) link.Ban {
	lists := [][]link.Ban{x.named[j.Folded()]}
	for from, bits := j.Address.Unmap(), 1; bits <= from.BitLen(); bits++ {
		lists = append(lists, x.ranged[netip.PrefixFrom(from, bits).Masked()])
	}
	for _, bans := range lists {
		for _, ban := range bans {
			if ban.Until.IsZero() || time.Now().Before(ban.Until) {
				return ban
			}
		}
	}
	return link.Ban{}
}

// ratingsIndex holds a league's newcomer under the empty identity.
type ratingsIndex map[string]map[stats.Identity]link.Profile

func indexRatings(leagues []link.Ratings) ratingsIndex {
	x := ratingsIndex{}
	for _, l := range leagues {
		x[l.League] = map[stats.Identity]link.Profile{{}: l.Newcomer}
		for _, p := range l.Players {
			x[l.League][p.Folded()] = p.Profile
		}
	}
	return x
}

// recall answers a Lookup from the copies.
func (a *Agent) recall(j link.Joiner) link.Profile {
	access, league := a.access.index.Load(), (*a.ratings.index.Load())[j.League]
	profile, rated := league[j.Folded()]
	if !rated {
		profile = league[stats.Identity{}]
	}
	staff := access.staff[j.Folded()]
	profile.Role, profile.Reserved, profile.Ban = staff.Role, staff.Reserved, access.ban(j)
	return profile
}
