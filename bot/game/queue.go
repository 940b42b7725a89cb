package game

import (
	"errors"
	"time"

	"wisp/bot/link"
	"wisp/w3gs"
)

// batch is the actions of one coming tick.
type batch struct {
	actions  w3gs.Blocks
	recorded int // bytes of them that the journal holds
}

// The equaliser adds no more than this to anybody, in ticks and in time.
const maxDelay, longestDelay = 8, 300 * time.Millisecond

// enqueue never lets an action overtake an earlier one of its player's, however the delay changes.
func (g *Game) enqueue(p *player, payload []byte) {
	if len(payload) > 0 {
		p.queuedFor = max(p.queuedFor, p.kept.Delay)
		b := &g.play.queue[p.queuedFor]
		b.actions = b.actions.Add(p.id, payload)
	}
}

// inject puts an action of the host's own into the next tick.
func (g *Game) inject(as w3gs.PlayerID, payload []byte) {
	g.play.queue[0].actions = g.play.queue[0].actions.Add(as, payload)
}

// shiftQueue drops the batch that went out. Its bytes stay as they are until the next action comes.
func (g *Game) shiftQueue() {
	q := &g.play.queue
	spent := q[0].actions[:0]
	copy(q[:], q[1:])
	last := maxDelay
	for last > 0 && len(q[last-1].actions) == 0 { // without delays, one buffer serves every tick
		q[last] = q[last-1]
		last--
	}
	q[last] = batch{actions: spent}
	for _, p := range g.players {
		p.queuedFor = max(p.queuedFor-1, 0)
	}
}

// hurry moves all delayed actions into the next tick.
func (g *Game) hurry() {
	if g.those(func(p *player) bool { return p.queuedFor > 0 }) != 0 {
		g.recordQueue()
		g.out.Journal.Hurried()
		g.mergeQueue()
	}
}

func (g *Game) mergeQueue() {
	q := &g.play.queue
	for i := 1; i < len(q); i++ {
		q[0].actions = append(q[0].actions, q[i].actions...)
		q[i] = batch{actions: q[i].actions[:0]}
	}
	q[0].recorded = len(q[0].actions)
	for _, p := range g.players {
		p.queuedFor = 0
	}
}

func (g *Game) recordQueue() {
	for delay := range g.play.queue {
		if b := &g.play.queue[delay]; b.recorded < len(b.actions) {
			g.out.Journal.Queued(delay, b.actions[b.recorded:])
			b.recorded = len(b.actions)
		}
	}
}

// requeue takes back what recordQueue wrote.
func (g *Game) requeue(delay int, actions w3gs.Blocks) error {
	if delay > maxDelay {
		return errors.New("actions wait for longer than any can")
	}
	b := &g.play.queue[delay]
	b.actions = append(b.actions, actions...)
	b.recorded = len(b.actions)
	for from := range actions.All() {
		if p := g.playerWithID(from); p != nil {
			p.queuedFor = max(p.queuedFor, delay)
		}
	}
	return nil
}

// equalize delays each player's actions by what their line is quicker than the slowest contestant's.
func (g *Game) equalize() {
	if g.phase != link.Playing {
		return
	}
	var slowest time.Duration
	if g.setup.Options.Equalizer {
		for _, p := range g.members(g.contestants()) {
			trip, _ := p.pings.roundTrip()
			slowest = max(slowest, trip)
		}
	}
	latency := g.setup.Options.Latency
	for _, p := range g.players {
		trip, known := p.pings.roundTrip()
		delay := int(min((max(slowest-trip, 0)+latency/2)/latency, longestDelay/latency, maxDelay))
		if delay != p.kept.Delay && (known || !g.setup.Options.Equalizer) {
			p.kept.Delay = delay
			g.keep()
		}
	}
}
