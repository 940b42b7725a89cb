package web

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPagesLeaveGamesHalfOfALoneProcessor(t *testing.T) {
	const page = 3 * time.Millisecond
	for processors, want := range map[int]time.Duration{1: 19 * page, 2: 10 * page} {
		synctest.Test(t, func(t *testing.T) {
			g, began := newGate(processors), time.Now()
			for range 10 {
				require.True(t, g.enter(t.Context()))
				entered := time.Now()
				time.Sleep(page)
				g.leave(entered)
			}
			assert.Equal(t, want, time.Since(began))
		})
	}
}
