package host

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"sync"
	"time"

	"wisp/bot/game"
	"wisp/bot/link"
	"wisp/bot/realm"
	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/gproxy"
	"wisp/w3gs/lan"
)

// adverts are one lobby's listings, on realms and on the LAN. The zero value has none.
type adverts struct {
	log     *slog.Logger
	lan     *lan.Server // nil if the host does not use the LAN
	lanGame lan.Game
	stop    context.CancelFunc

	mu       sync.Mutex
	listings map[string]*realm.Listing // by realm name; nil once closed
	full     bool
	listedAs game.Rehost // for the realms that are still to come
	onLAN    bool
}

// relistInterval is how often a lobby tries a realm that could not list it.
const relistInterval = 2 * time.Second

// realmsFor gives the realms that play a version, by their number in host counters.
func (h *Host) realmsFor(version w3gs.Version) map[uint32]*realm.Realm {
	realms := map[uint32]*realm.Realm{}
	for i, r := range h.Realms {
		if r.Options().GameVersion == version {
			realms[uint32(i+1)] = r
		}
	}
	return realms
}

// advertise returns once the place that the request depends on lists the lobby. Other realms follow as they can.
func (h *Host) advertise(ctx context.Context, lobbyID uint32, setup game.Setup) (*adverts, error) {
	req, m := setup.Request, setup.Advertised()
	if setup.Options.ReconnectWait > 0 {
		m.Stat.Width, m.Stat.Height = gproxy.MapSide, gproxy.MapSide
	}
	later, stop := context.WithCancel(h.ctx)
	a := &adverts{log: h.Log.With("game", req.Name), stop: stop, listings: map[string]*realm.Listing{}}
	a.lan, a.listedAs = h.LAN, game.Rehost{Name: req.Name, Private: req.Private}
	a.lanGame = lan.Game{Version: req.Version, HostCounter: lobbyID, EntryKey: setup.EntryKey, Stat: m.Stat, Type: m.Type, Port: h.port}
	advertOn := func(number uint32) realm.Advert {
		return realm.Advert{HostCounter: number<<lobbyIDBits | lobbyID, Type: m.Type, Stat: m.Stat}
	}
	realms, ownerless := h.realmsFor(req.Version), req.Owner.Name == ""
	err := link.ErrOffline
	if a.lan != nil && !req.Private && (ownerless || req.Owner.Realm == stats.LAN) {
		err = nil
	}
	for number, r := range realms {
		if err != nil && (ownerless || r.Options().Name == req.Owner.Realm) {
			if err = a.list(ctx, r, advertOn(number)); err == nil {
				delete(realms, number)
			}
		}
	}
	if err != nil {
		stop()
		return nil, asLinkError(err)
	}
	for number, r := range realms {
		go a.listWhenPossible(later, r, advertOn(number), ownerless)
	}
	return a, nil
}

func asLinkError(err error) error {
	switch {
	case errors.Is(err, realm.ErrNoAccount):
		return link.ErrBusy
	case errors.Is(err, realm.ErrOffline):
		return link.ErrOffline
	case errors.Is(err, realm.ErrNameTaken):
		return link.ErrNameTaken
	}
	return err
}

func (a *adverts) list(ctx context.Context, r *realm.Realm, ad realm.Advert) error {
	a.mu.Lock()
	ad.Name, ad.Private = a.listedAs.Name, a.listedAs.Private
	a.mu.Unlock()
	listing, err := r.Advertise(ctx, ad)
	if err != nil {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.listings == nil {
		listing.Close()
		return nil
	}
	a.listings[r.Options().Name] = listing
	listing.SetFull(a.full)
	return nil
}

// listWhenPossible waits for a busy realm only if told to: its own players come before another realm's lobby.
func (a *adverts) listWhenPossible(ctx context.Context, r *realm.Realm, ad realm.Advert, waitForAccount bool) {
	for {
		err := a.list(ctx, r, ad)
		if err == nil || ctx.Err() != nil {
			return
		}
		if !errors.Is(err, realm.ErrOffline) && (!waitForAccount || !errors.Is(err, realm.ErrNoAccount)) {
			a.log.Info("lobby not listed on a further realm", "realm", r.Options().Name, "cause", err)
			return
		}
		select {
		case <-ctx.Done():
		case <-time.After(relistInterval):
		}
	}
}

// rename succeeds if any realm takes the new name, or if there is only the LAN. The others keep the old one.
func (a *adverts) rename(ctx context.Context, to game.Rehost) error {
	a.mu.Lock()
	listings := maps.Clone(a.listings)
	a.mu.Unlock()
	var problems []error
	for name, listing := range listings {
		if err := listing.Rename(ctx, to.Name, to.Private); err != nil {
			a.log.Info("lobby not renamed on a realm", "realm", name, "cause", err)
			problems = append(problems, err)
		}
	}
	if len(problems) > 0 && len(problems) == len(listings) {
		return problems[0]
	}
	return nil
}

// on gives the listing on a realm, or nil.
func (a *adverts) on(realmName string) *realm.Listing {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.listings[realmName]
}

// show brings the listings in line with the lobby, and ends them with it.
func (a *adverts) show(s link.Status) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.listings == nil {
		return
	}
	if s.Phase != link.Lobby {
		a.close()
		return
	}
	a.full, a.listedAs = s.OpenSlots == 0 && !s.Expects, game.Rehost{Name: s.Name, Private: s.Private}
	for _, listing := range a.listings {
		listing.SetFull(a.full)
	}
	if s.Private || s.Name != a.lanGame.Name {
		a.withdrawFromLAN()
	}
	if a.lan != nil && !s.Private {
		a.onLAN, a.lanGame.Name = true, s.Name
		a.lanGame.Players, a.lanGame.Seats = len(s.Players), len(s.Players)+s.OpenSlots
		a.lan.Publish(a.lanGame)
	}
}

func (a *adverts) close() {
	a.stop()
	for _, listing := range a.listings {
		listing.Close()
	}
	a.listings = nil
	a.withdrawFromLAN()
}

func (a *adverts) withdrawFromLAN() {
	if a.onLAN {
		a.onLAN = false
		a.lan.Withdraw(a.lanGame.HostCounter)
	}
}
