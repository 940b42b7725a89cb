package realm

import (
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"wisp/bnet"
)

const (
	firstRetry    = 250 * time.Millisecond
	neededRetry   = 2500 * time.Millisecond // at most, for an account that players are waiting for
	spareRetry    = time.Minute             // at most, for the others, which follow as soon as one gets through
	firstRefusal  = time.Minute
	lastRefusal   = 15 * time.Minute
	lastEviction  = 5 * time.Minute
	steadySession = 30 * time.Second
)

var errEvicted = errors.New("dropped again soon after logging on")

// cures holds the next step for each failure. A refusal is one that trying again will not mend.
var cures = []struct {
	err     error
	refusal bool
	cure    string
}{
	{bnet.ErrWrongPassword, true, `correct the account's password in the config; if it is right, try the other logon ("pvpgn" or "nls")`},
	{bnet.ErrUnknownAccount, true, "check the account's name, register it, or set create_accounts = true"},
	{bnet.ErrCannotCreate, true, "register the account yourself, or choose another name or password"},
	{bnet.ErrAccountRefused, true, "ask the realm's staff to activate or unlock the account"},
	{bnet.ErrVersionRefused, true, "set game_version to the realm's; if it is right, set exe_version and exe_checksum, or game_dir"},
	{bnet.ErrKeyRefused, true, "set cd_keys to keys that nobody else is using"},
	{bnet.ErrFalseRealm, true, "check the realm's address"},
	{errEvicted, false, "make sure that no other program uses this account, and that quota is within the realm's limits"},
	{bnet.ErrUnreachable, false, "check the realm's address, and that the realm is up"},
	{bnet.ErrSilent, false, "check the network, that the address is a PvPGN's game port, and that game_version is the realm's"},
	{bnet.ErrDisconnected, false, "if this lasts, check that the realm is up, admits this game and has not banned this machine"},
}

func cureFor(err error) (cure string, refusal bool) {
	for _, c := range cures {
		if errors.Is(err, c.err) {
			return c.cure, c.refusal
		}
	}
	return "", false
}

// Explain adds the cure, in terms of the config, to an error of a logon or a session.
func Explain(err error) error {
	if cure, _ := cureFor(err); cure != "" {
		return fmt.Errorf("%w; %s", err, cure)
	}
	return err
}

// pacer spaces one account's attempts to log on.
type pacer struct{ outage, refusal, eviction backoff.ExponentialBackOff }

func newPacer() *pacer {
	return &pacer{
		outage:   backoff.ExponentialBackOff{InitialInterval: firstRetry, Multiplier: 2, MaxInterval: spareRetry, RandomizationFactor: 0.2},
		refusal:  backoff.ExponentialBackOff{InitialInterval: firstRefusal, Multiplier: 2, MaxInterval: lastRefusal},
		eviction: backoff.ExponentialBackOff{InitialInterval: firstRetry, Multiplier: 4, MaxInterval: lastEviction},
	}
}

func (p *pacer) afterRefusal() time.Duration { return p.refusal.NextBackOff() }

func (p *pacer) afterOutage(needed bool) time.Duration {
	p.eviction.Reset() // it was the realm that ended the last session
	wait := p.outage.NextBackOff()
	if needed {
		return min(wait, neededRetry)
	}
	return wait
}

// afterSession slows down when sessions keep ending early. The latest logon
// wins on a PvPGN, so two bots on one account would evict each other for ever.
func (p *pacer) afterSession(lasted time.Duration) time.Duration {
	p.outage.Reset()
	p.refusal.Reset()
	if lasted >= steadySession {
		p.eviction.Reset()
	}
	return p.eviction.NextBackOff()
}
