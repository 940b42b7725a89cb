package doctor

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"wisp/bnet"
	"wisp/bot/realm"
)

// The latest logon wins on a PvPGN, and only a logged-on account may ask who is
// online. So the doctor logs on as one of the bot's accounts only after a scout
// has heard that it is offline, and takes for its first scout an account that no
// bot uses, if there is one.

const (
	scoutSuffix  = "-doc"
	maxScoutName = 15 // of an account on a stock PvPGN
	// comebackTime is how long an evicted wisp takes to log on again, with room to spare.
	comebackTime = 1500 * time.Millisecond

	askAsCure = "give an account that no bot uses with --ask-as NAME"
)

// visit is the examination of one realm.
type visit struct {
	*examination
	opts    realm.Options
	replies *bnet.Replies

	scout *bnet.Session
	pace  *rate.Limiter // of the scout's questions
}

func (e *examination) checkRealms(ctx context.Context) {
	if e.Running == nil { // a running bot has an environment of its own
		if err := e.cfg.ExpandPasswords(); err != nil {
			e.report(Failure("realm", err, "correct the password in the config"))
			return
		}
	}
	for _, options := range e.cfg.Realms {
		r, err := realm.New(options, e.gamePort, slog.New(slog.DiscardHandler))
		replies, patternsErr := options.Patterns.Compile()
		if err := errors.Join(err, patternsErr); err != nil {
			e.report(Failure("realm", err, "correct its [[realm]] in the config"))
			continue
		}
		(&visit{examination: e, opts: r.Options(), replies: replies}).run(ctx)
	}
}

func (v *visit) run(ctx context.Context) {
	defer v.dismissScout()
	if v.AskAs.Name != "" {
		if slices.ContainsFunc(v.accounts(), func(a realm.Account) bool { return bnet.SameName(a.Name, v.AskAs.Name) }) {
			v.report(Finding{"realm", Problem, v.label(v.AskAs.Name) + " is one of the bot's accounts", askAsCure})
			return
		}
		if err := v.logOn(ctx, v.AskAs, false); err != nil {
			v.report(Finding{"realm", Problem, fmt.Sprintf("%s: %v", v.label(v.AskAs.Name), err), "check the realm's address, --ask-as and its password"})
			return
		}
	}
	if v.Running != nil {
		v.relayStatus(ctx)
	} else {
		v.checkAccounts(ctx)
	}
}

func (v *visit) accounts() []realm.Account {
	if !v.cfg.Cluster.Role.Manages() {
		return v.opts.HostAccounts
	}
	return append([]realm.Account{v.opts.Account}, v.opts.HostAccounts...)
}

func (v *visit) label(account string) string { return account + " on " + v.opts.Name }

func (v *visit) fail(check string, err error) {
	v.report(Failure(check, realm.Explain(err), "run the doctor again; if this lasts, ask the realm's staff"))
}

// logOn makes account the scout, which thus starts with a fresh flood quota.
func (v *visit) logOn(ctx context.Context, account realm.Account, create bool) error {
	cfg, err := v.opts.Session(account)
	if err != nil {
		return err
	}
	cfg.Create, cfg.GamePort = create, v.gamePort
	session, err := bnet.Connect(ctx, cfg)
	if err != nil {
		return err
	}
	v.dismissScout()
	// A fifth slower than the quota, which the realm counts in whole seconds.
	v.scout, v.pace = session, rate.NewLimiter(rate.Every(v.opts.Quota.Window*6/5/time.Duration(v.opts.Quota.Lines)), 1)
	return nil
}

func (v *visit) dismissScout() {
	if v.scout != nil {
		v.scout.Close()
	}
}

// concernsRealm tells whether every other account would fail alike.
func concernsRealm(err error) bool {
	own := []error{bnet.ErrWrongPassword, bnet.ErrUnknownAccount, bnet.ErrCannotCreate, bnet.ErrAccountRefused}
	return err != nil && !slices.ContainsFunc(own, func(kind error) bool { return errors.Is(err, kind) })
}

// findScout tries for an account of the doctor's own where the config lets wisp register accounts.
func (v *visit) findScout(ctx context.Context) error {
	if v.scout != nil || !v.opts.CreateAccounts {
		return nil
	}
	scout := v.accounts()[0]
	scout.Name = scout.Name[:min(len(scout.Name), maxScoutName-len(scoutSuffix))] + scoutSuffix
	if slices.ContainsFunc(v.accounts(), func(a realm.Account) bool { return bnet.SameName(a.Name, scout.Name) }) {
		return nil
	}
	err := v.logOn(ctx, scout, true)
	if concernsRealm(err) {
		return err
	}
	if err == nil {
		v.ok("realm", "%s answers at %s; asking who is online as %s, the doctor's own account", v.opts.Name, v.opts.Address, scout.Name)
	}
	return nil
}

func (v *visit) checkAccounts(ctx context.Context) {
	if err := v.findScout(ctx); err != nil {
		v.fail("realm", fmt.Errorf("%s: %w", v.opts.Name, err))
		return
	}
	if v.scout == nil && v.gamePortTaken {
		v.report(Finding{"realm", Skipped, "no logon to " + v.opts.Name + " was tried: what holds the game port may be a bot with these accounts", "free the port, or " + askAsCure})
		return
	}
	// The pool's last account comes first, as a bot that runs elsewhere would miss it least.
	for _, account := range slices.Backward(v.accounts()) {
		if !v.checkAccount(ctx, account) {
			return
		}
	}
	if !v.cfg.Cluster.Role.Hosts() {
		return // it gives players no address
	}
	if v.scout != nil && v.gamePort != 0 {
		v.checkAddress(ctx)
	} else {
		v.report(Finding{"address", Skipped, "the address that " + v.opts.Name + " gives players is unknown", "mend the problems above"})
	}
}

// checkAccount tells whether to go on with the realm.
func (v *visit) checkAccount(ctx context.Context, account realm.Account) bool {
	label, unasked := v.label(account.Name), v.scout == nil
	if !unasked {
		switch place, err := v.where(ctx, account.Name); {
		case err != nil:
			v.fail("realm", fmt.Errorf("%s: %w", v.opts.Name, err))
			return false
		case place == 0:
			v.report(Finding{"account", Skipped, label + " was not tried: the realm's answer to /where is unreadable, so it may be in use", "set patterns for this realm; see docs/realms.md"})
			return true
		case place != bnet.Offline && place != bnet.NoAccount:
			v.report(Finding{"account", Warning, label + " is online from elsewhere, and was left alone", sharedCure})
			return true
		}
	}
	switch err := v.logOn(ctx, account, v.opts.CreateAccounts); {
	case concernsRealm(err):
		v.fail("realm", fmt.Errorf("%s: %w", v.opts.Name, err))
		return false
	case err != nil:
		v.fail("account", fmt.Errorf("%s: %w", label, err))
	case unasked:
		return v.awaitComeback(ctx, label)
	default:
		v.ok("account", "%s logs on", label)
	}
	return true
}

const sharedCure = "stop the other program before you start this bot, or give each its own accounts: they would evict each other"

// awaitComeback notices a bot that the scout has evicted, by being evicted in turn.
func (v *visit) awaitComeback(ctx context.Context, label string) bool {
	select {
	case <-ctx.Done():
		return false
	case <-v.scout.Done():
		v.report(Finding{"account", Warning, label + " logs on, but was taken back at once by a program that the doctor had evicted; nothing more was tried", sharedCure})
		return false
	case <-time.After(comebackTime):
		v.ok("account", "%s logs on", label)
		v.report(Finding{"account", Skipped, "there was no account to ask whether " + label + " was in use; a bot that had it elsewhere was logged off", "if one may, " + askAsCure})
		return true
	}
}

// where gives 0 for an answer that it cannot read.
func (v *visit) where(ctx context.Context, name string) (bnet.Place, error) {
	if err := v.pace.Wait(ctx); err != nil {
		return 0, err
	}
	answer, err := v.scout.Chat(ctx, "/where "+name)
	location, _ := v.replies.Where(name, answer)
	return location.Place, err
}

// relayStatus reports what the running bot knows.
func (v *visit) relayStatus(ctx context.Context) {
	known := v.Running.Realms[v.opts.Name]
	var lobby AccountStatus
	for _, account := range v.accounts() {
		label := v.label(account.Name)
		i := slices.IndexFunc(known, func(a AccountStatus) bool { return bnet.SameName(a.Name, account.Name) })
		switch {
		case i < 0:
			v.report(Finding{"account", Skipped, label + " is new since the bot started", "let the bot read the config anew with wisp upgrade, or restart it"})
		case known[i].Failure != "":
			v.report(Failure("account", fmt.Errorf("%s: %s", label, known[i].Failure), "see the bot's log"))
		case !known[i].Online:
			v.report(Finding{"account", Skipped, label + " is still logging on", "run the doctor again in a few seconds"})
		case known[i].Addr.IsValid():
			lobby = known[i]
			v.ok("account", "%s is online with a listed lobby; players who have reached it: %d", label, lobby.Joins)
		default:
			v.ok("account", "%s is online", label)
		}
	}
	switch {
	case lobby.Addr.IsValid():
		v.report(v.judgeAddress(lobby.Addr))
	case v.scout != nil:
		v.checkAddress(ctx)
	default:
		v.report(Finding{"address", Skipped, "the bot has no lobby on " + v.opts.Name + " to show its address", "host a game and run the doctor again, or " + askAsCure})
	}
}
