package doctor

import (
	"context"
	"fmt"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

func checkPrometheus(ctx context.Context, cfg *config.Config) []result {
	const subject = "prometheus"
	client, err := cfg.PrometheusClient(nil)
	if err != nil {
		return []result{fail(subject, err.Error(), "")}
	}
	if client == nil {
		return nil
	}
	jobs, partial, err := client.CountJobs(ctx, time.Now())
	switch {
	case err != nil:
		return []result{fail(subject, explain(err), "")}
	case len(partial) > 0:
		return []result{warn(subject, render.In(render.English).Say(partial[0]), "check the stores behind it")}
	case jobs == 0:
		return []result{warn(subject, client.URL()+" has seen no Flink job in the last 5 minutes",
			"turn on Flink's Prometheus reporter, scrape the JobManager and every TaskManager, and check prometheus.labels")}
	}
	return []result{pass(subject, fmt.Sprintf("%s, jobs: %d", client.URL(), jobs))}
}
