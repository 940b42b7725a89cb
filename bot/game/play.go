package game

import (
	"crypto/sha256"
	"log/slog"
	"slices"
	"time"

	"wisp/bot/journal"
	"wisp/bot/link"
	"wisp/w3gs"
)

// play is the state of a game from its loading screen on.
type play struct {
	clock      time.Duration // game time: the sum of all ticks
	nextTick   time.Duration
	tickedAt   time.Duration
	pingedAt   time.Duration
	warnedAt   time.Duration
	ackedAt    time.Duration
	queue      [maxDelay + 1]batch // of actions, from the next tick on
	departures []departure
	shown      journal.Audience // on the lag screen

	settled       bool          // at the last look
	nextLook      time.Duration // game time
	leavesToJudge bool
	recordedState [sha256.Size]byte
	stateTouched  bool
	suspending    bool
}

const (
	lateWarningInterval = time.Minute
	// beat is the grid of the wall clock on which games tick. Those on one beat share a wake,
	// which costs a fifth as much as a tick; on a coarser grid they would wait for each other.
	beat = 5 * time.Millisecond
)

// nextBeat is now, or the first beat after it.
func (g *Game) nextBeat() time.Duration {
	now := g.wallTime()
	return g.now + now.Add(beat-1).Truncate(beat).Sub(now)
}

func (g *Game) beginPlay() {
	g.enter(link.Playing)
	g.play.nextTick, g.play.tickedAt, g.play.pingedAt = g.nextBeat(), g.now, g.now
	g.play.warnedAt = g.now - lateWarningInterval
	g.out.Sends, g.out.frames = slices.Clone(g.out.Sends), nil // the lobby has made them larger than ticks need
}

func (g *Game) queueAction(p *player, payload []byte) error {
	switch {
	case !p.loaded:
		return errEarlyAction
	case len(payload) > w3gs.MaxAction:
		return errLargeAction
	case !p.actionLimit.AllowN(g.setup.Created.Add(g.play.clock), len(payload)+w3gs.BlockOverhead):
		return errFlood
	case len(payload) > 0:
		g.enqueue(p, g.rationSaves(p, payload))
	}
	return nil
}

func (g *Game) advancePlay() {
	g.compareChecksums()
	waiting := g.phase == link.Playing && g.advanceLag()
	if len(g.players) == 0 {
		g.finish()
		return
	}
	ticked := !waiting && g.due(g.play.nextTick)
	if ticked {
		g.tickOnSchedule()
	}
	// A leave waits for the tick that holds the leaver's last actions.
	if waiting || ticked || len(g.play.queue[0].actions) == 0 {
		g.announceDepartures()
	}
	g.tellOfDraw()
	g.advanceVotes()
	g.closeIfSettled()
	if waiting && g.due(g.play.pingedAt+pingInterval) || ticked && g.now >= g.play.pingedAt+playPingInterval {
		g.play.pingedAt = g.now
		g.wakeBy(g.now + pingInterval)
		for _, p := range g.players {
			g.ping(p)
		}
	}
	if (waiting || ticked) && g.now >= g.play.ackedAt+ackInterval {
		g.acknowledge()
	}
	// Reading pongs only at the next tick would add the wait for it to every ping.
	g.out.Eager = waiting || g.now < g.play.pingedAt+pongPatience && g.those(func(p *player) bool { return p.pings.awaited }) != 0
}

// tickOnSchedule keeps to a fixed grid, so that lateness does not add up, but
// makes up at most one tick, so that a stall is not followed by fast-forward.
func (g *Game) tickOnSchedule() {
	if late := g.now - g.play.nextTick; late > g.setup.Options.Latency && g.now >= g.play.warnedAt+lateWarningInterval {
		g.play.warnedAt = g.now
		g.log(slog.LevelWarn, "a tick was late; the machine is overloaded or was paused", slog.Duration("late", late))
	}
	g.tick()
	if g.play.nextTick += g.setup.Options.Latency; g.play.nextTick < g.now {
		g.play.nextTick = g.nextBeat()
	}
	g.wakeBy(g.play.nextTick)
}

func (g *Game) tick() {
	actions := g.play.queue[0].actions
	g.sendTick(g.setup.Options.Latency, actions)
	g.countTick(g.setup.Options.Latency)
	g.observe(actions)
	g.watchForEnd(actions)
}

func (g *Game) countTick(step time.Duration) {
	g.shiftQueue()
	g.play.clock += step
	for _, p := range g.players {
		p.sync.behind++
	}
}

// sendTick sends full packets first; only the last carries the time.
func (g *Game) sendTick(step time.Duration, actions w3gs.Blocks) {
	to := g.everyone() | journal.Replay
	if protected := g.those(isProtected); protected != 0 {
		for range g.emptyTicks() { // proxies make their own, and all must see the same
			send(g, to&^protected, w3gs.Tick{})
		}
	}
	blocks, rest := actions.Cut()
	for ; len(rest) > 0; blocks, rest = rest.Cut() {
		send(g, to, w3gs.TickOverflow{Blocks: blocks})
	}
	send(g, to, w3gs.Tick{Millis: uint16(step.Milliseconds()), Blocks: blocks})
	g.play.tickedAt = g.now
}
