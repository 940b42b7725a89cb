package realm

import (
	"maps"
	"slices"
	"strings"
	"time"

	"wisp/bnet"
	"wisp/bnet/auth"
	"wisp/bnet/bncs"
)

const (
	firstAskAfter = 500 * time.Millisecond // time for a proof that costs no quota
	askAgainAfter = 4 * time.Second
	askRarely     = time.Minute // the longest pause while answers settle nothing
	missesToFail  = 3           // a client may tell the realm of its game late

	evidenceLifetime = 10 * time.Second
	maxEvidence      = 4096
	maxVerdicts      = 4096 // past this, whispered codes are ignored
)

var proofWords = []string{"s", "sc", "spoof", "check", "spoofcheck"}

// VerdictKind is the kind of a Verdict.
type VerdictKind int

// Kinds of Verdict. A check gets Verified and Elsewhere at most once each, and Coded any number of times.
const (
	Verified  VerdictKind = iota + 1 // the account is in this lobby
	Elsewhere                        // it is not, and Detail completes "the account is ..."
	Coded                            // it whispered "sc CODE", and Detail is the code
)

// Verdict is news about a player who claims an account's name.
type Verdict struct {
	Kind   VerdictKind
	Detail string
}

// check is one player's claim to a name. All of it is guarded by the realm's mutex.
type check struct {
	listing *Listing
	player  string
	report  func(Verdict)
	joined  time.Time

	settled   VerdictKind // Verified or Elsewhere, after which the realm is not asked again
	cancelled bool
	asking    bool
	nextAsk   time.Time
	misses    int
	pause     time.Duration
}

// evidence came for a name before any check that it proves.
type evidence struct {
	game string // from a watch notice; empty for a whisper, which names none
	at   time.Time
}

type delivery struct {
	check   *check
	verdict Verdict
}

// Check finds out whether the account called player is in this lobby, and goes
// on listening to it until cancel. Neither Check nor cancel blocks or calls
// report, which must not block either. A report that is already under way may
// still arrive after cancel.
func (l *Listing) Check(player string, report func(Verdict)) (cancel func()) {
	r, key, now := l.account.realm, auth.Lower(player), time.Now()
	c := &check{listing: l, player: player, report: report, joined: now, nextAsk: now.Add(firstAskAfter)}
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.work.raise()
	l.joins++
	r.checks[key] = append(r.checks[key], c)
	switch early, ok := r.evidence[key]; {
	case r.isOwn(player): // the realm would place the hosting account in this very game
		r.settle(c, Verdict{Elsewhere, "one of the bot's own"})
	case !bnet.IsAccountName(player):
		r.settle(c, Verdict{Elsewhere, bnet.Location{Place: bnet.NoAccount}.String()})
	case ok && now.Sub(early.at) < evidenceLifetime && r.weigh(key, early):
		delete(r.evidence, key)
	}
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		c.cancelled = true
		if r.checks[key] = slices.DeleteFunc(r.checks[key], func(other *check) bool { return other == c }); len(r.checks[key]) == 0 {
			delete(r.checks, key)
		}
	}
}

func (r *Realm) settle(c *check, verdict Verdict) {
	if c.settled == Verified || c.settled == verdict.Kind {
		return
	}
	c.settled = verdict.Kind
	r.verdicts = append(r.verdicts, delivery{c, verdict})
}

// deliverVerdicts reports outside the mutex, so that a report may call back.
func (r *Realm) deliverVerdicts() {
	r.mu.Lock()
	due := slices.DeleteFunc(r.verdicts, func(d delivery) bool { return d.check.cancelled })
	r.verdicts = nil
	r.mu.Unlock()
	for _, d := range due {
		d.check.report(d.verdict)
	}
}

// takeEvidence tells whether a whisper belongs to the spoof check, and acts on it if so.
func (r *Realm) takeEvidence(sender, text string) bool {
	if notice, ok := r.replies.Notice(text); ok {
		if notice.SentBy(sender, r.opts.ServerName) {
			r.takeNotice(notice)
		}
		return true
	}
	words := strings.Fields(text)
	if len(words) == 0 || len(words) > 2 || !slices.Contains(proofWords, auth.Lower(words[0])) {
		return false
	}
	prove := r.Prove
	if r.opts.Relay != nil {
		prove = r.opts.Relay
	}
	prove(sender, strings.Join(words[1:], ""))
	return true
}

// Prove takes an "sc" that sender whispered, with its code if it had one.
func (r *Realm) Prove(sender, code string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.work.raise()
	key := auth.Lower(sender)
	if code == "" {
		r.consider(key, evidence{at: time.Now()})
		return
	}
	for _, c := range r.checks[key] {
		if len(r.verdicts) < maxVerdicts {
			r.verdicts = append(r.verdicts, delivery{c, Verdict{Coded, code}})
		}
	}
}

func (r *Realm) takeNotice(notice bnet.Notice) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := auth.Lower(notice.User)
	delete(r.evidence, key) // the user has moved on
	if notice.Game != "" {
		r.consider(key, evidence{notice.Game, time.Now()})
	}
}

// consider applies e, or keeps it for a player who is about to join.
func (r *Realm) consider(key string, e evidence) {
	if r.weigh(key, e) {
		r.work.raise()
		return
	}
	old, known := r.evidence[key]
	// A whisper adds nothing to a notice, which says where the account went.
	if e.game == "" && (len(r.checks[key]) > 0 || old.game != "" && e.at.Sub(old.at) < evidenceLifetime) {
		return
	}
	if len(r.evidence) == maxEvidence {
		maps.DeleteFunc(r.evidence, func(_ string, old evidence) bool { return e.at.Sub(old.at) >= evidenceLifetime })
	}
	if known || len(r.evidence) < maxEvidence {
		r.evidence[key] = e
	}
}

// weigh verifies the checks that e proves, and tells whether there were any.
func (r *Realm) weigh(key string, e evidence) (proved bool) {
	checks := r.checks[key]
	if e.game == "" && slices.ContainsFunc(checks, func(c *check) bool { return c.listing != checks[0].listing }) {
		return false // claimed in two lobbies, so the location decides
	}
	for _, c := range checks {
		if (e.game == "" || c.listing.wasCalled(e.game, c.joined)) && !r.isOwn(c.player) {
			r.settle(c, Verdict{Kind: Verified})
			proved = true
		}
	}
	return proved
}

// checkJobs asks where the players are who have given no proof.
func (r *Realm) checkJobs(now time.Time, wake *alarm, links []*link) []job {
	var jobs []job
	for _, checks := range r.checks {
		for _, c := range checks {
			switch {
			case c.settled != 0 || c.asking:
			case c.nextAsk.After(now):
				wake.set(c.nextAsk)
			default:
				jobs = append(jobs, job{
					text: "/where " + c.player, rank: c.nextAsk, links: links,
					begin:  func() { c.asking = true },
					finish: func(o outcome) { r.judge(c, o) },
				})
			}
		}
	}
	return jobs
}

// judge takes the outcome of a /where. Only an answer that was understood counts against a player.
func (r *Realm) judge(c *check, o outcome) {
	c.asking = false
	if !o.delivered {
		return
	}
	location, understood := r.replies.Where(c.player, o.answer)
	here := location.Place == bnet.InGame && c.listing.wasCalled(location.Name, c.joined)
	switch {
	case !understood:
		o.link.misunderstood(c.player, o.answer)
		c.askLater()
	case here && r.isInNamesake(c, location.Name):
		c.askLater()
	case here:
		r.settle(c, Verdict{Kind: Verified})
	default:
		c.nextAsk = time.Now().Add(askAgainAfter)
		if c.misses++; c.misses == missesToFail {
			r.settle(c, Verdict{Elsewhere, location.String()})
		}
	}
}

func (c *check) askLater() {
	c.pause = min(max(2*c.pause, time.Second), askRarely)
	c.nextAsk = time.Now().Add(c.pause)
}

// isInNamesake tells whether the account is known to be in another of our
// games of that name. A game that starts frees its name, but keeps its players.
func (r *Realm) isInNamesake(c *check, game string) bool {
	return slices.ContainsFunc(r.checks[auth.Lower(c.player)], func(other *check) bool {
		return other.listing != c.listing && other.settled == Verified && other.listing.wasCalled(game, other.joined)
	})
}

// misunderstood first blames the language that the account has saved, and then the patterns.
func (l *link) misunderstood(player string, answer []bncs.ChatEvent) {
	if !l.askedForEnglish {
		l.askedForEnglish = true
		l.commands = append(l.commands, &line{text: "/lang enUS"})
		return
	}
	if l.blamedPatterns || len(l.commands) > 0 {
		return
	}
	l.blamedPatterns = true
	texts := make([]string, len(answer))
	for i, event := range answer {
		texts[i] = event.Text
	}
	l.log.Warn("cannot read the realm's answer to /where, so the player must whisper sc; set patterns to the realm's wording",
		"player", player, "answer", texts)
}
