package sweep

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	duration         prometheus.Histogram
	skipped, unsaved prometheus.Counter
}

func newMetrics(s *Sweeper) metrics {
	register, started := promauto.With(s.Metrics), time.Now()
	register.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "flink_bp_sweep_age_seconds",
		Help: "Time since the sweep of the cluster that has waited longest, or since the start if it has had none.",
	}, func() (oldest float64) {
		for _, w := range s.currentWorkers() {
			at := w.latest().At
			if at.IsZero() {
				at = started
			}
			oldest = max(oldest, time.Since(at).Seconds())
		}
		return oldest
	})
	for _, status := range []Status{Clear, Troubled, Pending, Unchecked, Vanished} {
		register.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "flink_bp_jobs", Help: "Jobs by their status in the latest sweep.",
			ConstLabels: prometheus.Labels{"status": string(status)},
		}, func() (n float64) {
			for _, c := range s.Results() {
				for _, job := range c.Jobs {
					if job.Status == status {
						n++
					}
				}
			}
			return n
		})
	}
	return metrics{
		duration: register.NewHistogram(prometheus.HistogramOpts{
			Name: "flink_bp_sweep_duration_seconds", Help: "Time taken to sweep one cluster.",
			Buckets: prometheus.ExponentialBuckets(0.25, 2, 11),
		}),
		skipped: register.NewCounter(prometheus.CounterOpts{
			Name: "flink_bp_sweeps_skipped_total",
			Help: "Sweeps of a cluster left out because the previous one was still running.",
		}),
		unsaved: register.NewCounter(prometheus.CounterOpts{
			Name: "flink_bp_sweeps_unsaved_total", Help: "Sweeps of a cluster that could not be written to the store.",
		}),
	}
}
