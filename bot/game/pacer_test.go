package game

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"wisp/w3gs"
)

// flow is a download through a line that others share.
type flow struct {
	begins, trip, jitter time.Duration
	frame                time.Duration // its client reads the socket only this often

	pacer
	answers []answer
}

type answer struct {
	at   time.Duration
	held int
}

// share runs flows through one queue. It gives the bytes a second that each got from
// the third second to the eighth, and the median wait in that queue meanwhile.
func share(bytesPerSecond int, flows []flow) (rates []float64, wait time.Duration) {
	const settled, end, step = 3 * time.Second, 8 * time.Second, 250 * time.Microsecond
	random, partTime := rand.New(rand.NewPCG(1, 2)), w3gs.MaxMapPart*time.Second/time.Duration(bytesPerSecond)
	var busyUntil time.Duration
	var waits []time.Duration
	rates = make([]float64, len(flows))
	for now := time.Duration(0); now < end; now += step {
		for i := range flows {
			f := &flows[i]
			if now <= f.begins {
				f.pacer = newPacer()
				continue
			}
			for ; len(f.answers) > 0 && f.answers[0].at <= now; f.answers = f.answers[1:] {
				if f.acknowledge(now, f.answers[0].held); now >= settled {
					rates[i] += w3gs.MaxMapPart / (end - settled).Seconds()
				}
			}
			for parts, _ := f.room(time.Time{}.Add(now + time.Second/3)); parts > 0; parts-- {
				f.note(now, f.sent+w3gs.MaxMapPart)
				busyUntil = max(busyUntil, now) + partTime
				at := busyUntil + f.trip + time.Duration(random.Float64()*float64(f.jitter))
				f.answers = append(f.answers, answer{(at + f.frame).Truncate(f.frame), f.sent})
			}
		}
		if now >= settled {
			waits = append(waits, max(busyUntil-now, 0))
		}
	}
	slices.Sort(waits)
	return rates, waits[len(waits)/2]
}

func TestDownloadsShareAFullLineEvenlyAndKeepItsQueueShort(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		bytesPerSecond int
		flows          []flow
		spread         float64 // of the largest share over the smallest
		wait           time.Duration
	}{
		"alone":         {2e6, []flow{{trip: 50 * ms}}, 1, 20 * ms},
		"together":      {2e6, []flow{{}, {}, {}, {}, {}}, 1.3, 35 * ms},
		"latecomers":    {2e6, []flow{{trip: 30 * ms}, {begins: 700 * ms, trip: 30 * ms}, {begins: 1500 * ms, trip: 30 * ms}}, 1.5, 30 * ms},
		"a slow line":   {3e5, []flow{{trip: 40 * ms}, {begins: time.Second, trip: 60 * ms}}, 1.3, 70 * ms},
		"near and far":  {2e6, []flow{{trip: 10 * ms}, {trip: 50 * ms}, {trip: 150 * ms}}, 3, 30 * ms},
		"a shaky radio": {2e6, []flow{{trip: 40 * ms, jitter: 20 * ms}, {trip: 40 * ms, jitter: 20 * ms}}, 2, 20 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			rates, wait := share(c.bytesPerSecond, c.flows)
			total := 0.0
			for _, rate := range rates {
				total += rate
			}
			assert.Greater(t, total, 0.75*float64(c.bytesPerSecond), "the line is used")
			assert.LessOrEqual(t, slices.Max(rates), c.spread*slices.Min(rates), "shares: %.0f", rates)
			assert.Less(t, wait, c.wait)
		})
	}
}

func TestAClientThatAnswersOnceAFrameIsNotTakenForAQueue(t *testing.T) {
	const frame = time.Second / 60
	for begins := time.Duration(0); begins < frame; begins += 2 * time.Millisecond {
		rates, _ := share(10e6, []flow{{begins: begins, trip: 100 * time.Millisecond, frame: frame}})
		assert.Greater(t, rates[0], 1e6, "beginning %v into a frame", begins)
	}
}
