package prometheus_test

import (
	"slices"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/prometheus"
	"github.com/flink-bp/flink-bp/diagnose/prometheus/prometheustest"
)

func labelled(r prometheustest.Run, name model.LabelName, value model.LabelValue) prometheustest.Run {
	r.Labels[name] = value
	return r
}

func TestWhichRunsAreTheJobs(t *testing.T) {
	type runs = []prometheustest.Run
	on := func(cluster model.LabelValue, id string, in diagnose.Period) prometheustest.Run {
		return labelled(orders(id, in), "cluster", cluster)
	}
	for name, c := range map[string]struct {
		runs runs
		want []string
	}{
		"earlier deployments":           {runs{orders("a", hours(0, 2)), orders("b", hours(2, 4)), orders("now", hours(4, 6))}, []string{"a", "b", "now"}},
		"a handover of some minutes":    {runs{orders("a", hours(0, 4.1)), orders("now", hours(4, 6))}, []string{"a", "now"}},
		"a namesake that still runs":    {runs{orders("a", hours(0, 6)), orders("now", hours(5.9, 6))}, []string{"now"}},
		"two that could have been it":   {runs{orders("a", hours(0, 4)), orders("b", hours(1, 4)), orders("now", hours(4, 6))}, []string{"now"}},
		"a namesake on another cluster": {runs{on("staging", "a", hours(0, 4)), on("k8s-1", "now", hours(4, 6))}, []string{"now"}},
		"a namesake in another namespace": {
			runs{labelled(orders("a", hours(0, 4)), "namespace", "test"), orders("now", hours(4, 6))}, []string{"now"},
		},
		"not scraped yet, on a cluster of that name": {runs{on("prod", "a", hours(0, 6)), on("staging", "b", hours(0, 6))}, []string{"a"}},
	} {
		t.Run(name, func(t *testing.T) {
			q := prometheus.Query{Job: diagnose.Job{ID: "now", Name: "orders", Cluster: "prod"}, Period: hours(0, 6), Step: time.Minute}
			samples, _, err := read(t, clientOf(t, serving(c.runs...)), q)
			require.NoError(t, err)
			var ids []string
			for _, s := range samples {
				ids = append(ids, s.Job.ID)
			}
			assert.Equal(t, c.want, slices.Compact(ids))
		})
	}

	t.Run("one id on two clusters", func(t *testing.T) {
		staging := on("staging", "0000", hours(0, 6))
		staging.Rate = always(3)
		c := clientOf(t, serving(on("prod", "0000", hours(0, 6)), staging))
		q := prometheus.Query{Job: diagnose.Job{ID: "0000", Name: "orders", Cluster: "staging"}, Period: hours(0, 1)}
		samples, _, err := read(t, c, q)
		require.NoError(t, err)
		assert.InDelta(t, 3, samples[1].Reading(diagnose.MeasureThroughput, nil).Value, 0.01)
		q.Job.Cluster = "default"
		_, _, err = read(t, c, q)
		assert.Equal(t, "prometheus.ambiguous", noteOf(t, err).ID)
	})
	t.Run("a time before the present run", func(t *testing.T) {
		c := clientOf(t, serving(orders("a", hours(0, 2)), orders("now", hours(30, 31))))
		job := diagnose.Job{ID: "now", Name: "orders", Started: hours(30, 31).From}
		samples, _, err := read(t, c, prometheus.Query{Job: job, Period: hours(0, 1)})
		require.NoError(t, err)
		assert.Equal(t, "a", samples[0].Job.ID)
	})
}

func TestFind(t *testing.T) {
	const prod, staging = "0123456789abcdef0123456789abcdef", "fedcba9876543210fedcba9876543210"
	c := clientOf(t, serving(
		labelled(orders(prod, hours(0, 1)), "cluster", "prod"), labelled(orders(staging, hours(0, 1)), "cluster", "staging"),
		labelled(orders("aa", hours(0, 1)), "job_name", "daily_sums__EU_"), labelled(orders("bb", hours(0, 1)), "job_name", "a/b (raw)"),
	))
	for query, want := range map[string]string{
		"prod/orders": prod, " staging/Orders ": staging, "FEDCBA98": staging, "daily-sums (EU)": "aa", "a/b (raw)": "bb",
	} {
		job, err := c.Find(t.Context(), query, hours(0, 1))
		require.NoError(t, err, query)
		assert.Equal(t, want, job.ID, query)
	}
	for query, want := range map[string]string{
		"orders":      `several jobs that could be orders: ` + prod + ` cluster="prod"; ` + staging + ` cluster="staging".`,
		"ordres":      "Did you mean orders?",
		"test/orders": "has no metrics of test/orders from 2026-03-10 12:00 UTC",
		".*":          "has no metrics of .*",
	} {
		_, err := c.Find(t.Context(), query, hours(0, 1))
		assert.Contains(t, said(t, err), want)
	}
}
