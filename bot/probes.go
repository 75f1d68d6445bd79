package bot

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
)

// health is the conditions that /readyz reports.
type health struct{ checks []check }

type check struct {
	name string
	// required is false for what the bot can answer commands without.
	required bool
	trouble  func() error
}

func (h *health) require(name string, trouble func() error) {
	h.checks = append(h.checks, check{name, true, trouble})
}

func (h *health) report(name string, trouble func() error) {
	h.checks = append(h.checks, check{name, false, trouble})
}

func (h *health) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	status, summary := http.StatusOK, "ready"
	var lines strings.Builder
	for _, c := range h.checks {
		state := "ok"
		if err := c.trouble(); err != nil {
			state = err.Error()
			if c.required {
				status, summary = http.StatusServiceUnavailable, "not ready"
			} else if status == http.StatusOK {
				summary = "degraded"
			}
		}
		fmt.Fprintf(&lines, "%s: %s\n", c.name, state)
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	fmt.Fprint(w, summary, "\n", lines.String())
}

func (b *app) addProbes() {
	b.metrics.MustRegister(collectors.NewGoCollector())
	b.metrics.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	b.mux.Handle("GET /metrics", promhttp.HandlerFor(b.metrics, promhttp.HandlerOpts{}))
	b.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	b.mux.Handle("GET /readyz", &b.health)

	b.health.require("slack", b.chat.Ready)
	// A quiet bot would otherwise learn of a revoked token only when it is needed.
	b.spawn("check Slack", func(ctx context.Context) {
		for ctxtime.Sleep(ctx, b.options.tuning.upkeep) == nil {
			_ = b.checkSlack(ctx) // It is logged, and shown by /readyz.
		}
	})
}

func (b *app) checkSlack(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	err := b.chat.Check(limited)
	if err != nil && ctx.Err() == nil {
		b.log.Error("cannot use Slack", "error", err)
	}
	return err
}

// flinkMetrics returns the function that counts each request to Flink.
func (b *app) flinkMetrics() func(cluster, outcome string, took time.Duration) {
	// Discovered clusters come and go without limit, so only failures name theirs,
	// and only for as long as it exists.
	failures := promauto.With(b.metrics).NewCounterVec(prometheus.CounterOpts{
		Name: "flink_bp_flink_errors_total", Help: "Requests to Flink that failed, by cluster and cause.",
	}, []string{"cluster", "cause"})
	durations := promauto.With(b.metrics).NewHistogram(prometheus.HistogramOpts{
		Name: "flink_bp_flink_request_seconds", Help: "How long requests to Flink took.",
	})
	var failing sync.Map
	b.every("forget clusters", time.Hour, func(context.Context) {
		for cluster := range failing.Range {
			if name := cluster.(string); b.fleet.Cluster(name) == nil {
				failing.Delete(name)
				failures.DeletePartialMatch(prometheus.Labels{"cluster": name})
			}
		}
	})
	return func(cluster, outcome string, took time.Duration) {
		durations.Observe(took.Seconds())
		if outcome != "ok" {
			failing.Store(cluster, nil)
			failures.WithLabelValues(cluster, outcome).Inc()
		}
	}
}
