package game

import "time"

// pacer decides how many map parts may be on their way to one player. The window
// grows while the round trip holds, and shrinks as a queue builds up. When the
// host's own line is full, running games wait in that same queue.
type pacer struct {
	sent, acked int // bytes
	flying      []part
	window      float64 // parts
	bestTrip    time.Duration

	crowded  bool // a queue has been seen
	unsure   bool // bestTrip has fallen by much since the last hush
	hushed   bool
	sounded  bool // in this hush
	draining bool // first windows make queues that outlast a hush, so an unsure download waits for one part to come through alone
}

// part is a map part on its way.
type part struct {
	end    int
	sentAt time.Duration
	window float64 // as it was then
	alone  bool
}

const (
	firstWindow, minWindow, maxWindow = 100, 2, 1600
	// Each download may keep queuedParts waiting for longer than queueTarget. So all in one queue get the same rate.
	queueTarget = 12 * time.Millisecond
	queuedParts = 5
	// A download that begins behind others takes their queue for its own round trip, and would crowd them out.
	// So all downloads, in every lobby, fall silent at each full second and then send one part through the empty queue.
	hushInterval, hushSounding, hushEnd = time.Second, 40 * time.Millisecond, 50 * time.Millisecond
)

func newPacer() pacer { return pacer{window: firstWindow, bestTrip: Never} }

// room gives how many parts may go now, and how long until that grows without an acknowledgement; 0 for never.
func (p *pacer) room(now time.Time) (parts int, pause time.Duration) {
	parts = int(p.window) - len(p.flying)
	phase := now.Sub(now.Truncate(hushInterval))
	hush := phase < hushEnd && p.bestTrip != Never
	if hush && !p.hushed {
		p.draining, p.unsure, p.sounded = p.unsure, false, false
	}
	switch p.hushed = hush; {
	case hush && phase < hushSounding:
		return 0, hushSounding - phase
	case p.draining:
		return 1 - len(p.flying), 0
	case !hush:
		return parts, 0
	case !p.sounded && parts > 0:
		p.sounded = true
		return 1, hushEnd - phase
	default:
		return 0, hushEnd - phase
	}
}

// note records that the bytes up to end have been sent.
func (p *pacer) note(now time.Duration, end int) {
	p.sent, p.flying = end, append(p.flying, part{end: end, sentAt: now, window: p.window, alone: len(p.flying) == 0})
}

func (p *pacer) acknowledge(now time.Duration, held int) {
	for p.acked = held; len(p.flying) > 0 && p.flying[0].end <= held; p.flying = p.flying[1:] {
		p.adjust(now, p.flying[0])
	}
}

// adjust moves the window by one part's share of what a whole round trip should change.
func (p *pacer) adjust(now time.Duration, arrived part) {
	trip := max(now-arrived.sentAt, 1)
	p.draining = p.draining && !arrived.alone
	if trip < p.bestTrip {
		if p.bestTrip != Never {
			p.window *= float64(trip+queueTarget) / float64(p.bestTrip+queueTarget)
		}
		p.unsure, p.bestTrip = p.unsure || trip < p.bestTrip-queueTarget/3, trip
	}
	slack := float64(p.bestTrip+queueTarget) / float64(trip)
	p.crowded = p.crowded || slack < 1
	switch {
	case !p.crowded:
		p.window++
	case slack >= 1:
		p.window += min(slack-1+queuedParts/p.window, 1)
	default:
		p.window += (arrived.window*slack + queuedParts - p.window) / p.window
	}
	p.window = min(max(p.window, minWindow), maxWindow)
}
