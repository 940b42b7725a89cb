package realm

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"time"

	"wisp/bnet"
	"wisp/bnet/bncs"
)

const (
	// confirmEvery is short because any member of a lobby can take it off the
	// list, and because it is how a lobby's dead link is noticed.
	confirmEvery = 3 * time.Second
	farewell     = time.Second // for delisting on the way out
)

// account keeps one account logged on, and the realm in step with its listing.
type account struct {
	realm   *Realm
	name    string
	cfg     bnet.Config
	log     *slog.Logger
	changed signal // the listing has changed
	retry   signal // another account has got through

	// Guarded by the realm's mutex.
	link      *link // nil while offline
	listing   *Listing
	lastLobby string
	err       error

	// turn is held while the account's game is being changed, and guards shown.
	turn chan struct{}
	// shown is what the realm may be listing. It outlives a session, as the realm's game does.
	shown bnet.Advert
}

// link is one session of an account, with what the realm remembers per connection.
type link struct {
	*bnet.Session
	log *slog.Logger

	// Guarded by the realm's mutex.
	meter           meter
	inChannel       bool
	commands        []*line // of the bot's own, which only this link can send
	askedForEnglish bool
	blamedPatterns  bool
}

func newAccount(r *Realm, cfg bnet.Config) *account {
	a := &account{
		realm: r, name: cfg.Account, cfg: cfg, log: r.log.With("account", cfg.Account),
		changed: newSignal(), retry: newSignal(), turn: make(chan struct{}, 1),
	}
	a.cfg.GamePort = r.gamePort
	a.cfg.OnEvent = func(event bncs.ChatEvent) { r.hear(a, event) }
	return a
}

func (a *account) run(ctx context.Context) {
	pacer := newPacer()
	for {
		var wait time.Duration
		var retry signal
		session, err := bnet.Connect(ctx, a.cfg)
		if err == nil {
			start := time.Now()
			err = a.serve(ctx, session)
			if wait = pacer.afterSession(time.Since(start)); wait > time.Second {
				err = fmt.Errorf("%w: %w", errEvicted, err)
			}
		} else if _, refused := cureFor(err); refused {
			wait = pacer.afterRefusal()
		} else {
			wait, retry = pacer.afterOutage(a.needed()), a.retry
		}
		if ctx.Err() != nil {
			return
		}
		a.fail("account is offline", Explain(err), "retry_in", wait.Round(time.Millisecond))
		select {
		case <-time.After(wait):
		case <-retry:
		case <-ctx.Done():
			return
		}
	}
}

// needed tells whether players miss this account while it is offline.
func (a *account) needed() bool {
	a.realm.mu.Lock()
	defer a.realm.mu.Unlock()
	return a == a.realm.chatAccount() || a.listing != nil
}

// fail records err, and logs it unless it is the same as last time.
func (a *account) fail(what string, err error, attrs ...any) {
	level := slog.LevelWarn
	if last := a.setErr(err); last != nil && last.Error() == err.Error() {
		level = slog.LevelDebug
	}
	a.log.Log(context.Background(), level, what, append([]any{"err", err}, attrs...)...)
}

func (a *account) setErr(err error) (last error) {
	a.realm.mu.Lock()
	defer a.realm.mu.Unlock()
	last, a.err = a.err, err
	return last
}

// serve runs one session until it or ctx ends.
func (a *account) serve(ctx context.Context, session *bnet.Session) error {
	defer session.Close()
	// No caller gets to use the session before the last one's game is cleared away.
	a.turn <- struct{}{}
	link := a.goOnline(session)
	if a.shown.Name != "" && session.Withdraw(ctx, a.shown) == nil {
		a.shown = bnet.Advert{}
	}
	<-a.turn
	defer a.goOffline()
	if a == a.realm.chatAccount() {
		_, _, _ = a.realm.RefreshFriends(ctx) // fails only with the session, which the loop sees
	}
	for {
		var confirm <-chan time.Time
		if a.sync(ctx, link) {
			confirm = time.After(confirmEvery)
		}
		select {
		case <-a.changed:
		case <-confirm:
		case <-session.Done():
			return session.Err()
		case <-ctx.Done():
			leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewell)
			defer cancel()
			return session.Unlist(leaving)
		}
	}
}

func (a *account) goOnline(session *bnet.Session) *link {
	r := a.realm
	a.log.Info("logged on")
	r.advised.Do(func() { r.adviseOnAddress(session.LocalAddr().String()) })
	r.mu.Lock()
	defer r.mu.Unlock()
	a.link, a.err = &link{Session: session, log: a.log, meter: meter{quota: r.opts.Quota}}, nil
	if a == r.chatAccount() && !r.opts.NoWatch {
		a.link.commands = []*line{{text: "/watchall"}}
	}
	for _, other := range r.accounts {
		if other.link == nil {
			other.retry.raise()
		}
	}
	r.work.raise()
	return a.link
}

func (a *account) goOffline() {
	a.realm.mu.Lock()
	defer a.realm.mu.Unlock()
	a.link = nil
}

// adviseOnAddress warns of the commonest reason for which nobody can join a listed game.
func (r *Realm) adviseOnAddress(local string) {
	addr, err := netip.ParseAddrPort(local)
	if err != nil || r.gamePort == 0 {
		return
	}
	rule := fmt.Sprintf(`add "%s PUBLIC-IP:%d NONE ANY" to the realm's address_translation.conf`, netip.AddrPortFrom(addr.Addr(), r.gamePort), r.gamePort)
	switch {
	case addr.Addr().IsLoopback():
		r.log.Warn("the realm is reached over loopback, so only players on this machine can join",
			"cure", fmt.Sprintf("for others, open TCP port %d and %s", r.gamePort, rule))
	case addr.Addr().IsPrivate():
		r.log.Warn("the realm is reached from a private address, so players outside this network may be unable to join",
			"cure", fmt.Sprintf("forward TCP port %d to this machine; if the realm is on this network too, %s", r.gamePort, rule))
	}
}

// sync brings the realm in step with the account's listing, and tells whether there is one.
func (a *account) sync(ctx context.Context, link *link) bool {
	a.turn <- struct{}{}
	defer func() { <-a.turn }()
	r := a.realm
	r.mu.Lock()
	listing, inChannel := a.listing, link.inChannel
	var want bnet.Advert
	if listing != nil && listing.opened {
		want = listing.advert
	}
	r.mu.Unlock()

	var err error
	switch {
	case want.Name != "":
		err = a.keepListed(ctx, link, listing, want)
	case !inChannel:
		err = a.returnToChannel(ctx, link)
	}
	if err == nil {
		_ = a.setErr(nil)
	} else if ctx.Err() == nil && link.Err() == nil {
		a.fail("cannot list the lobby again; retrying", err, "game", want.Name)
	}
	return want.Name != ""
}

func (a *account) returnToChannel(ctx context.Context, link *link) error {
	if a.shown.Name != "" {
		if err := link.Unlist(ctx); err != nil {
			return err
		}
		a.shown = bnet.Advert{}
	}
	channel, _ := a.realm.Channel()
	if err := link.JoinChannel(ctx, channel); err != nil {
		return err
	}
	a.realm.mu.Lock()
	defer a.realm.mu.Unlock()
	link.inChannel = channel == a.realm.channel // unless the bot was moved meanwhile
	a.realm.work.raise()
	return nil
}

func (a *account) keepListed(ctx context.Context, link *link, listing *Listing, want bnet.Advert) error {
	toggled := a.shown
	toggled.Full = !toggled.Full
	if toggled == want {
		a.shown = want
		if err := link.SetFull(ctx, want); err != nil {
			return err
		}
	}
	if a.shown == want {
		if err := link.Confirm(ctx, want); !errors.Is(err, bnet.ErrNotListed) {
			return err
		}
	}
	if err := a.host(ctx, link, listing, want); err != nil {
		return err
	}
	a.log.Info("lobby is listed again", "game", want.Name)
	return nil
}

// host lists advert for listing. The caller holds the turn.
func (a *account) host(ctx context.Context, link *link, listing *Listing, advert bnet.Advert) error {
	r := a.realm
	r.mu.Lock()
	link.inChannel, a.lastLobby = false, advert.Name
	r.mu.Unlock()
	a.shown = advert
	game, err := link.Host(ctx, advert)
	if errors.Is(err, bnet.ErrNameTaken) {
		a.shown = bnet.Advert{}
	}
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	listing.markListed(advert, game.Addr)
	return nil
}
