package host

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	tickLateness prometheus.Histogram
	reconnects   prometheus.Counter
}

func newMetrics(registry prometheus.Registerer) metrics {
	factory := promauto.With(registry)
	return metrics{
		tickLateness: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "wisp_tick_lateness_seconds", Help: "How long after its time a game woke for a tick.",
			Buckets: []float64{.0001, .00025, .0005, .001, .002, .005, .01, .05, .25, 1},
		}),
		reconnects: factory.NewCounter(prometheus.CounterOpts{
			Name: "wisp_reconnects_total", Help: "Players who came back through GProxy.",
		}),
	}
}
