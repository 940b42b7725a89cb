package polite

import (
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestWorkRestsOnlyOnALoneProcessor(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for processors, rest := range map[int]time.Duration{1: 4 * stretch, 2: 0} {
		runtime.GOMAXPROCS(processors)
		synctest.Test(t, func(t *testing.T) {
			var pace Pace
			began := time.Now()
			for range 10 {
				pace.Step()
				time.Sleep(stretch / 2)
			}
			assert.Equal(t, 5*stretch+rest, time.Since(began))
		})
	}
}
