package realm

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"wisp/bnet"
	"wisp/bnet/bncs"
	"wisp/w3gs"
)

// Reasons for which a lobby is not listed.
var (
	ErrNoAccount = errors.New("every account already holds a lobby")
	ErrOffline   = errors.New("not logged on to the realm")
	ErrNameTaken = bnet.ErrNameTaken
	ErrClosed    = errors.New("the lobby is closed")
)

const (
	renameGrace    = 30 * time.Second // players may still arrive under the old name
	maxFormerNames = 16
)

// Advert describes a lobby to the realm.
type Advert struct {
	Name        string
	Private     bool
	HostCounter uint32
	Type        w3gs.GameType
	Stat        w3gs.StatString // its HostName is replaced by the hosting account
}

// Listing is a lobby in the realm's game list. It holds an account until Close.
type Listing struct {
	account *account

	// Guarded by the realm's mutex.
	advert bnet.Advert
	opened bool // it has been listed once
	addr   netip.AddrPort
	former []formerName
	joins  int
}

type formerName struct {
	name  string
	until time.Time
}

// Advertise lists a lobby under a free account, and returns once the game index shows it.
func (r *Realm) Advertise(ctx context.Context, ad Advert) (*Listing, error) {
	l, err := r.reserve(ad)
	if err != nil {
		return nil, err
	}
	err = l.change(ctx, func(link *link, advert bnet.Advert) error { return l.account.host(ctx, link, l, advert) })
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// advertOf names the account as host, since GProxy whispers its proof to that
// name. Only a map path of extreme length makes it give way.
func (r *Realm) advertOf(ad Advert, account string) bnet.Advert {
	info := bncs.GameInfo{FreeSlots: uint8(r.opts.GameVersion.Slots() - 1), HostCounter: ad.HostCounter, Stat: ad.Stat}
	info.Stat.HostName = account
	for host := &info.Stat.HostName; *host != "" && len(info.Encode()) > bncs.MaxGameInfo; {
		*host = (*host)[:len(*host)-1]
	}
	return bnet.Advert{Name: ad.Name, Private: ad.Private, Type: ad.Type, Info: info.Encode()}
}

func (r *Realm) reserve(advert Advert) (*Listing, error) {
	if err := r.advertOf(advert, "").Validate(); err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	var chosen *account
	err := ErrNoAccount
	for _, a := range r.hostAccounts() {
		switch {
		case a.listing != nil:
		case a.link == nil:
			err = ErrOffline
		// The account that last had this name may not have delisted it yet.
		case chosen == nil || bnet.SameName(a.lastLobby, advert.Name) && !bnet.SameName(chosen.lastLobby, advert.Name):
			chosen = a
		}
	}
	if chosen == nil {
		return nil, err
	}
	chosen.listing = &Listing{account: chosen, advert: r.advertOf(advert, chosen.name)}
	return chosen.listing, nil
}

// change runs act in the account's turn. Whatever a failure leaves behind, the account then mends.
func (l *Listing) change(ctx context.Context, act func(*link, bnet.Advert) error) error {
	a := l.account
	select {
	case a.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer a.changed.raise()
	defer func() { <-a.turn }()
	a.realm.mu.Lock()
	link, advert, closed := a.link, l.advert, a.listing != l
	a.realm.mu.Unlock()
	if closed {
		return ErrClosed
	}
	if link == nil {
		return ErrOffline
	}
	err := act(link, advert)
	if err != nil && link.Err() != nil {
		return fmt.Errorf("%w: %w", ErrOffline, err)
	}
	return err
}

// markListed records that the game index has shown advert.
func (l *Listing) markListed(advert bnet.Advert, addr netip.AddrPort) {
	if !bnet.SameName(advert.Name, l.advert.Name) {
		l.former = append(l.former, formerName{l.advert.Name, time.Now().Add(renameGrace)})
		l.former = l.former[max(0, len(l.former)-maxFormerNames):]
	}
	l.advert.Name, l.advert.Private, l.opened = advert.Name, advert.Private, true
	if addr.IsValid() {
		l.addr = addr
	}
}

// wasCalled tells whether a player who joined at that time may know the lobby
// by name. Later on, a former name may be somebody else's game.
func (l *Listing) wasCalled(name string, joined time.Time) bool {
	return bnet.SameName(name, l.advert.Name) ||
		slices.ContainsFunc(l.former, func(f formerName) bool { return bnet.SameName(name, f.name) && joined.Before(f.until) })
}

// Account is the name of the account that hosts the lobby.
func (l *Listing) Account() string { return l.account.name }

// SetFull hides a full lobby from the list, or shows it again. It never blocks.
func (l *Listing) SetFull(full bool) {
	a := l.account
	a.realm.mu.Lock()
	defer a.realm.mu.Unlock()
	if l.advert.Full != full {
		l.advert.Full = full
		a.changed.raise()
	}
}

// Rename lists the lobby anew, at the top of the list. If that fails, it keeps its old name.
func (l *Listing) Rename(ctx context.Context, name string, private bool) error {
	return l.change(ctx, func(link *link, old bnet.Advert) error {
		advert := old
		advert.Name, advert.Private = name, private
		// Asking first spares the old game, which must end before another can be made.
		if !bnet.SameName(name, old.Name) {
			switch _, err := link.FindGame(ctx, name); {
			case err == nil, errors.Is(err, bnet.ErrGameFull):
				return ErrNameTaken
			case !errors.Is(err, bnet.ErrNotListed) && !errors.Is(err, bnet.ErrGameStarted):
				return err
			}
		}
		return l.account.host(ctx, link, l, advert)
	})
}

// Close delists the lobby and frees its account at once. It never blocks.
// Checks go on until they are cancelled.
func (l *Listing) Close() {
	a := l.account
	a.realm.mu.Lock()
	defer a.realm.mu.Unlock()
	if a.listing == l {
		a.listing = nil
		a.changed.raise()
	}
}
