package host

import (
	"context"
	"errors"
	"log/slog"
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
	lan     *lan.Server // nil if the lobby is not offered there
	lanGame lan.Game
	stop    context.CancelFunc

	mu       sync.Mutex
	listings map[string]*realm.Listing // by realm name; nil once closed
	full     bool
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
	req, m := setup.Request, setup.Map
	if setup.Options.ReconnectWait > 0 {
		m.Stat.Width, m.Stat.Height = gproxy.MapSide, gproxy.MapSide
	}
	later, stop := context.WithCancel(h.ctx)
	a := &adverts{log: h.Log.With("game", req.Name), stop: stop, listings: map[string]*realm.Listing{}}
	if !req.Private {
		a.lan = h.LAN
		a.lanGame = lan.Game{
			Version: req.Version, HostCounter: lobbyID, EntryKey: setup.EntryKey,
			Name: req.Name, Stat: m.Stat, Type: m.Type, Port: h.port,
		}
	}
	advertOn := func(number uint32) realm.Advert {
		return realm.Advert{Name: req.Name, Private: req.Private, HostCounter: number<<lobbyIDBits | lobbyID, Type: m.Type, Stat: m.Stat}
	}
	realms, ownerless := h.realmsFor(req.Version), req.Owner.Name == ""
	err := link.ErrOffline
	if a.lan != nil && (ownerless || req.Owner.Realm == stats.LAN) {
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
	a.full = s.OpenSlots == 0
	for _, listing := range a.listings {
		listing.SetFull(a.full)
	}
	if a.lan != nil {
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
	if a.lan != nil {
		a.lan.Withdraw(a.lanGame.HostCounter)
	}
}
