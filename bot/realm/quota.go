package realm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"wisp/bnet/bncs"
)

// Quota is how much one account may say. Zero values suit a stock PvPGN.
type Quota struct {
	Lines     int           `toml:"lines"`      // counted lines in a window: the realm's quota_lines less one
	Window    time.Duration `toml:"window"`     // the realm's quota_time
	LineBytes int           `toml:"line_bytes"` // each started run of these counts as a line: quota_wrapline
	MaxBytes  int           `toml:"max_bytes"`  // of one message: quota_maxline
}

const (
	maxQuotaLines = 200
	minMessage    = 32                     // holds a whisper's prefix and some text
	clockMargin   = 200 * time.Millisecond // the realm reads its clock once per round
	floodMargin   = time.Second
)

func (q Quota) withDefaults() Quota {
	return Quota{cmp.Or(q.Lines, 4), cmp.Or(q.Window, 5*time.Second), cmp.Or(q.LineBytes, 40), cmp.Or(q.MaxBytes, 200)}
}

func (q Quota) validate() error {
	switch {
	case q.Lines < 1 || q.Lines > maxQuotaLines:
		return fmt.Errorf("quota.lines must be from 1 to %d", maxQuotaLines)
	case q.Window < time.Millisecond || q.Window > time.Hour:
		return errors.New(`quota.window must be a duration of up to an hour, such as "5s"`)
	case q.LineBytes < 1 || q.LineBytes > bncs.MaxPacket || q.longest() < minMessage:
		return fmt.Errorf("quota leaves no room for a message of %d bytes; check line_bytes and max_bytes", minMessage)
	}
	return nil
}

// longest is the size of the longest message that the realm delivers.
func (q Quota) longest() int { return min(q.Lines*q.LineBytes, q.MaxBytes, bncs.MaxChat) }

func (q Quota) cost(text string) int { return (len(text) + q.LineBytes - 1) / q.LineBytes }

// meter counts one connection's lines as the realm does. A line's window
// starts with the realm's answer, so no delay on the way can bunch lines up.
type meter struct {
	quota      Quota
	unanswered int
	expiries   []time.Time // one per counted line, earliest first
	quietUntil time.Time
}

// readyAt is the earliest time, from now on, at which text may be sent.
func (m *meter) readyAt(now time.Time, text string) time.Time {
	m.expiries = slices.DeleteFunc(m.expiries, func(t time.Time) bool { return !t.After(now) })
	ready := now
	if excess := m.unanswered + len(m.expiries) + m.quota.cost(text) - m.quota.Lines; excess > len(m.expiries) {
		ready = m.expiry(now) // at the earliest
	} else if excess > 0 {
		ready = m.expiries[excess-1]
	}
	if ready.Before(m.quietUntil) {
		return m.quietUntil
	}
	return ready
}

func (m *meter) expiry(answered time.Time) time.Time {
	return answered.Add(m.quota.Window + clockMargin)
}

func (m *meter) sent(text string) { m.unanswered += m.quota.cost(text) }

func (m *meter) answered(now time.Time, text string, flooded bool) {
	for range m.quota.cost(text) {
		m.unanswered--
		m.expiries = append(m.expiries, m.expiry(now))
	}
	if flooded {
		m.quietUntil = now.Add(m.quota.Window + floodMargin)
	}
}
