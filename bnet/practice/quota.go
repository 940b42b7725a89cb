package practice

import (
	"slices"
	"time"
)

// PvPGN's shipped flood quota.
const (
	quotaUnitBytes  = 40
	quotaLineBytes  = 200
	quotaSeconds    = 5
	quotaDrop       = 5
	quotaDisconnect = 10
)

// quota holds the whole second in which each recent unit was spent.
type quota []int64

// spend counts a line, delivered or not, and gives the units now in the window.
func (q *quota) spend(now time.Time, text string) int {
	second := now.Unix()
	*q = slices.DeleteFunc(*q, func(spent int64) bool { return second >= spent+quotaSeconds })
	for range max(1, (len(text)+quotaUnitBytes-1)/quotaUnitBytes) {
		*q = append(*q, second)
	}
	return len(*q)
}

// withinQuota charges for a line and tells the client if it is refused.
func (c *client) withinQuota(text string) bool {
	if c.server.options.NoQuota {
		return true
	}
	if len(text) > quotaLineBytes {
		c.fail("Your line length quota has been exceeded!")
		return false
	}
	units := c.quota.spend(time.Now(), text)
	if units >= quotaDrop {
		c.fail("Your message quota has been exceeded!")
	}
	if units >= quotaDisconnect {
		c.server.log.Warn("disconnected for flooding", "name", c.name)
		c.hangUp()
	}
	return units < quotaDrop
}
