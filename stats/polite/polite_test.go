package polite

import (
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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

func TestStreamsRestAndPassEverythingOn(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	synctest.Test(t, func(t *testing.T) {
		text, began := strings.Repeat("x", 3*chunk), time.Now()
		var copied strings.Builder
		src, dst, buf := Reader(strings.NewReader(text)), Writer(&copied), make([]byte, len(text))
		for range 3 {
			n, err := src.Read(buf)
			require.NoError(t, err)
			time.Sleep(stretch) // the work
			_, err = dst.Write(buf[:n])
			require.NoError(t, err)
		}
		assert.Equal(t, text, copied.String())
		assert.Equal(t, (3+2+2)*stretch, time.Since(began), "each rests at every call but its first")
	})
}
