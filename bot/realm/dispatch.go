package realm

import (
	"context"
	"slices"
	"sync"
	"time"

	"wisp/bnet/bncs"
)

// chatHandicap puts spoof checks ahead of chat, though not for ever.
const chatHandicap = 15 * time.Second

// job is a chat line that is ready to be sent. Its functions run under the realm's mutex.
type job struct {
	text   string
	rank   time.Time // the earliest goes first
	links  []*link   // those that may send it, the best first
	begin  func()
	finish func(outcome)
}

// outcome is what became of a job.
type outcome struct {
	link      *link
	delivered bool
	answer    []bncs.ChatEvent
}

// alarm keeps the earliest of several times.
type alarm struct{ at time.Time }

func (a *alarm) set(t time.Time) {
	if a.at.IsZero() || t.Before(a.at) {
		a.at = t
	}
}

// dispatch spends the accounts' quotas on the waiting lines, and hands out verdicts.
func (r *Realm) dispatch(ctx context.Context) {
	var sending sync.WaitGroup
	defer sending.Wait()
	for ctx.Err() == nil {
		var wake alarm
		r.mu.Lock()
		now := time.Now()
		assign(r.jobs(now, &wake), now, &wake, func(j job, link *link) {
			link.meter.sent(j.text)
			j.begin()
			sending.Go(func() { r.send(ctx, j, link) })
		})
		r.mu.Unlock()
		r.deliverVerdicts()

		var due <-chan time.Time
		if !wake.at.IsZero() {
			due = time.After(time.Until(wake.at))
		}
		select {
		case <-r.work:
		case <-due:
		case <-ctx.Done():
		}
	}
}

// assign starts the jobs that a quota has room for. A job that must wait
// claims the link that will be ready first, or short lines would starve it.
func assign(jobs []job, now time.Time, wake *alarm, start func(job, *link)) {
	slices.SortStableFunc(jobs, func(a, b job) int { return a.rank.Compare(b.rank) })
	claimed := map[*link]bool{}
	for _, j := range jobs {
		var best *link
		var soonest time.Time
		for _, link := range j.links {
			if claimed[link] {
				continue
			}
			if ready := link.meter.readyAt(now, j.text); best == nil || ready.Before(soonest) {
				best, soonest = link, ready
			}
		}
		switch {
		case best == nil:
		case soonest.After(now):
			claimed[best] = true
			wake.set(soonest)
		default:
			start(j, best)
		}
	}
}

func (r *Realm) send(ctx context.Context, j job, link *link) {
	answer, err := link.Chat(ctx, j.text)
	flooded := r.replies.Flooded(answer)
	if flooded {
		link.log.Warn("the realm dropped a line for flooding; set quota to the realm's limits")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	link.meter.answered(time.Now(), j.text, flooded)
	j.finish(outcome{link, err == nil && !flooded, answer})
	r.work.raise()
}

// jobs gathers all that could be sent now.
func (r *Realm) jobs(now time.Time, wake *alarm) []job {
	var jobs []job
	var all, whisperers, talkers []*link
	for _, a := range r.accounts {
		link := a.link
		if link == nil || link.Err() != nil {
			continue
		}
		all = append(all, link)
		// A pool account with a lobby saves its quota for spoof checks.
		if a == r.chatAccount() || a.listing == nil {
			whisperers = append(whisperers, link)
		}
		if link.inChannel && a.listing == nil {
			talkers = append(talkers, link)
		}
		if len(link.commands) > 0 && !link.commands[0].sending {
			jobs = append(jobs, link.commandJob())
		}
	}
	if len(whisperers) == 0 {
		whisperers = slices.Clone(all)
	}
	slices.Reverse(all) // the chat account is the last to spend its quota on checks
	jobs = append(jobs, r.checkJobs(now, wake, all)...)

	if dropped := r.outbox.expire(now); dropped > 0 {
		r.log.Warn("dropped chat that no account could send in time", "lines", dropped)
	}
	return append(jobs, r.chatJobs(now, talkers, whisperers)...)
}

// chatJobs puts urgent conversations first, at the rank of the foremost chat, so that they overtake no more spoof checks than it would.
func (r *Realm) chatJobs(now time.Time, talkers, whisperers []*link) []job {
	var urgent, others []job
	foremost := alarm{now.Add(chatHandicap)}
	for _, c := range r.outbox.conversations {
		foremost.set(c.served.Add(chatHandicap))
		switch {
		case c.lines[0].sending:
		case c.urgent:
			urgent = append(urgent, r.chatJob(c, whisperers))
		case c.to == "":
			others = append(others, r.chatJob(c, talkers))
		default:
			others = append(others, r.chatJob(c, whisperers))
		}
	}
	for i := range urgent {
		urgent[i].rank = foremost.at
	}
	return append(urgent, others...)
}

func (l *link) commandJob() job {
	command := l.commands[0]
	return job{
		text: command.text, links: []*link{l},
		begin: func() { command.sending = true },
		finish: func(o outcome) {
			if command.settle(o.delivered) {
				l.commands = l.commands[1:]
				if command.done != nil {
					command.done <- o
				}
			}
		},
	}
}

func (r *Realm) chatJob(c *conversation, links []*link) job {
	first := c.lines[0]
	return job{
		text: first.text, rank: c.served.Add(chatHandicap), links: links,
		begin: func() { first.sending = true },
		finish: func(o outcome) {
			if first.settle(o.delivered) {
				r.outbox.advance(c, time.Now())
			}
			if i := slices.IndexFunc(o.answer, func(e bncs.ChatEvent) bool { return e.Kind == bncs.EventError }); i >= 0 && o.delivered {
				o.link.log.Info("the realm did not pass on a line", "to", c.to, "reason", o.answer[i].Text)
			}
		},
	}
}
