package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"wisp/bot/link"
	"wisp/stats"
)

// refusals are the reasons for which another host is tried, from the least to the most hopeful for a player who waits.
var refusals = []error{link.ErrUnreachable, link.ErrClosing, link.ErrOffline, link.ErrFull, link.ErrBusy}

func hope(err error) int {
	return slices.IndexFunc(refusals, func(refusal error) bool { return errors.Is(err, refusal) })
}

// Open implements link.Host. It asks the fitting host with the fewest games,
// then the region's others, then those of each fallback.
func (f *Fleet) Open(ctx context.Context, req link.Request) (link.Status, error) {
	req.Region = cmp.Or(req.Region, f.regions[0].Name)
	home := slices.IndexFunc(f.regions, func(r Region) bool { return r.Name == req.Region })
	if home < 0 {
		return link.Status{}, fmt.Errorf("no region is called %q", req.Region)
	}
	c := choice{req: req, tried: map[*Seat]bool{}, refusal: link.ErrOffline}
	for _, region := range append([]string{req.Region}, f.regions[home].Fallback...) {
		for s := f.pick(&c, region); s != nil; s = f.pick(&c, region) {
			status, err := s.open(ctx, req)
			if hope(err) < 0 || ctx.Err() != nil {
				return status, err
			}
			c.refused(err)
		}
	}
	return link.Status{}, c.refusal
}

// choice is the search for one request's host.
type choice struct {
	req     link.Request
	tried   map[*Seat]bool
	refusal error // the most hopeful so far
}

func (c *choice) refused(err error) {
	if hope(err) > hope(c.refusal) {
		c.refusal = err
	}
}

// pick counts the request against the seat that it gives, until that seat's open returns.
func (f *Fleet) pick(c *choice, region string) (best *Seat) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, s := range f.seats {
		if s.region != region || !s.up || s.drained || c.tried[s] {
			continue
		}
		if err := s.fits(c.req); err != nil {
			c.refused(err)
		} else if best == nil || cmp.Or(cmp.Compare(s.burden(), best.burden()), cmp.Compare(s.name, best.name)) < 0 {
			best = s
		}
	}
	if best != nil {
		best.opening++
		c.tried[best] = true
	}
	return best
}

func (s *Seat) burden() int { return len(s.games) + s.opening }

// fits goes by the host's last announcement. The host itself has the last word.
func (s *Seat) fits(req link.Request) error {
	load, ownerless := s.host.Load(), req.Owner.Name == ""
	switch {
	case load.Closing:
		return link.ErrClosing
	case len(s.games) >= load.MaxGames:
		return link.ErrFull
	case load.LAN && !req.Private && (ownerless || req.Owner.Realm == stats.LAN):
		return nil
	}
	err := link.ErrOffline
	for _, pool := range load.Pools {
		switch {
		case pool.Version != req.Version || !ownerless && pool.Realm != req.Owner.Realm:
		case pool.Free > 0:
			return nil
		case pool.Online > 0:
			err = link.ErrBusy
		}
	}
	return err
}

func (s *Seat) open(ctx context.Context, req link.Request) (link.Status, error) {
	status, err := s.host.Open(ctx, req)
	s.fleet.mu.Lock()
	defer s.fleet.mu.Unlock()
	s.opening--
	if err != nil {
		return link.Status{}, err
	}
	return s.outward(status), nil
}
