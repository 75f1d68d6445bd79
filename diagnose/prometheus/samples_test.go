package prometheus_test

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/prometheus"
	"github.com/flink-bp/flink-bp/diagnose/prometheus/prometheustest"
)

var (
	noon   = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)
	always = prometheustest.Always
)

func hours(from, to float64) diagnose.Period {
	return diagnose.Period{From: noon.Add(time.Duration(from * float64(time.Hour))), To: noon.Add(time.Duration(to * float64(time.Hour)))}
}

func clientOf(t *testing.T, server *prometheustest.Server) *prometheus.Client {
	t.Helper()
	c, err := prometheus.New(prometheus.Options{URL: "prometheus.invalid", Transport: server, ClusterLabel: "cluster"})
	require.NoError(t, err)
	return c
}

// orders is a synthetic run at 100 records a second.
func orders(id string, in diagnose.Period) prometheustest.Run {
	return prometheustest.Run{
		Labels: model.Metric{"job_id": model.LabelValue(id), "job_name": "orders"},
		From:   in.From, To: in.To, Scrape: 30 * time.Second, Rate: always(100),
		Vertices: []prometheustest.Vertex{
			{ID: "s", Name: "Source:_orders_1_____Calc_2_", Subtasks: always(1), Cost: always(1)},
			{ID: "e", Name: "enrich_v2____out:_Writer", Subtasks: always(4), Cost: always(8)},
		},
	}
}

func serving(runs ...prometheustest.Run) *prometheustest.Server {
	server := new(prometheustest.Server)
	for _, r := range runs {
		server.Add(r)
	}
	return server
}

func read(t *testing.T, c *prometheus.Client, q prometheus.Query) (samples []*diagnose.Snapshot, partial []diagnose.Note, err error) {
	t.Helper()
	partial, err = c.Samples(t.Context(), q, func(s *diagnose.Snapshot) error {
		samples = append(samples, s)
		return nil
	})
	return samples, partial, err
}

// The recording is of Prometheus 2.42 scraping the lab's Flink 2.2.0. At 01:55:53 Postgres got slow for
// checkout.eu-1 and the input of clicks rose from 200 to 1,500 a second. At 01:57:08 both were put right,
// and a job with a Chinese name was deployed again at twice the cost.
func TestSamplesOfRealJobs(t *testing.T) {
	file, err := os.Open("testdata/flink-2.2.0.json.gz")
	require.NoError(t, err)
	defer file.Close()
	text, err := gzip.NewReader(file)
	require.NoError(t, err)
	server := new(prometheustest.Server)
	require.NoError(t, json.NewDecoder(text).Decode(&server.Series))
	c, start := clientOf(t, server), time.Date(2027, 1, 2, 1, 54, 0, 0, time.UTC)
	of := func(name string) map[string]*diagnose.Snapshot {
		in := diagnose.Period{From: start, To: start.Add(time.Hour)}
		job, err := c.Find(t.Context(), name, in)
		require.NoError(t, err)
		samples, partial, err := read(t, c, prometheus.Query{Job: job, Period: in})
		require.NoError(t, err)
		assert.Empty(t, partial)
		byTime := map[string]*diagnose.Snapshot{}
		for _, s := range samples {
			assert.Equal(t, name, s.Job.Name)
			byTime[s.Taken.Format(time.TimeOnly)] = s
		}
		return byTime
	}
	cost := func(s *diagnose.Snapshot, vertex int) float64 {
		return s.Reading(diagnose.MeasureCost, &s.Vertices[vertex]).Value
	}

	checkout := of("checkout.eu-1")
	assert.Equal(t, "Source: checkout_eu_1_bids -> enrich -> checkout_eu_1_out: Writer", checkout["01:55:30"].Vertices[0].Name)
	assert.InEpsilon(t, 3, cost(checkout["01:56:30"], 0)/cost(checkout["01:55:30"], 0), 0.05)

	calm, overloaded := of("clicks")["01:55:30"], of("clicks")["01:57:00"]
	assert.InEpsilon(t, 200, calm.Reading(diagnose.MeasureThroughput, nil).Value, 0.02)
	assert.InEpsilon(t, cost(calm, 1), cost(overloaded, 1), 0.05)
	assert.Greater(t, overloaded.Reading(diagnose.MeasureBackpressure, nil).Value, 0.95)
	assert.Greater(t, overloaded.Reading(diagnose.MeasureLag, nil).Value, 20_000.0)
	assert.Greater(t, overloaded.Reading(diagnose.MeasureCheckpoint, nil).Value, 10_000.0)

	station := of("station")["01:56:15"]
	assert.False(t, station.Vertices[0].Total.Busy.Known, "a legacy source has no busy time")
	assert.Greater(t, station.Reading(diagnose.MeasureSkew, &station.Vertices[1]).Value, 7.0)

	redeployed := of("订单")
	assert.NotEqual(t, redeployed["01:57:00"].Job.ID, redeployed["01:57:30"].Job.ID)
	assert.Zero(t, redeployed["01:57:15"].Window, "no rate spans two deployments")
	assert.InEpsilon(t, 2, cost(redeployed["01:58:00"], 1)/cost(redeployed["01:57:00"], 1), 0.05)
}

func TestRatesDoNotDependOnTheScrapeInterval(t *testing.T) {
	for _, scrape := range []time.Duration{5 * time.Second, 20 * time.Second, time.Minute} {
		run := orders("aa", hours(0, 2))
		run.Scrape = scrape
		samples, _, err := read(t, clientOf(t, serving(run)), prometheus.Query{Job: diagnose.Job{ID: "aa", Name: "orders"}, Period: hours(0, 2)})
		require.NoError(t, err)
		assert.InDelta(t, 2*time.Hour/max(scrape, prometheus.FinestStep), len(samples), 1, scrape)
		for _, s := range samples[1:] {
			require.InDelta(t, 100, s.Reading(diagnose.MeasureThroughput, nil).Value, 0.01, "%v at %v", scrape, s.Taken)
			require.InDelta(t, 8, s.Reading(diagnose.MeasureCost, s.Vertex("e")).Value, 0.01)
		}
		assert.Equal(t, "Source: orders[1] -> Calc[2]", samples[0].Vertices[0].Name)
	}
}

func TestASampleHasTheTimeOfItsScrape(t *testing.T) {
	run := orders("aa", hours(0, 1))
	run.From = run.From.Add(2 * time.Second)
	samples, _, err := read(t, clientOf(t, serving(run)), prometheus.Query{Job: diagnose.Job{ID: "aa", Name: "orders"}, Period: hours(0, 1)})
	require.NoError(t, err)
	for i, s := range samples {
		require.Equal(t, run.From.Add(time.Duration(i+1)*run.Scrape), s.Taken)
	}
}

func TestSubtasksThatWereNotScraped(t *testing.T) {
	q := prometheus.Query{Job: diagnose.Job{ID: "aa", Name: "orders"}, Period: hours(0, 1), Step: time.Minute}

	t.Run("for a while", func(t *testing.T) {
		run := orders("aa", hours(0, 1))
		run.Vertices[1].Subtasks = func(at time.Time) float64 {
			if hours(0.25, 0.5).Contains(at) {
				return 2
			}
			return 4
		}
		samples, partial, err := read(t, clientOf(t, serving(run)), q)
		require.NoError(t, err)
		require.Len(t, partial, 1)
		assert.Equal(t, "prometheus.incomplete", partial[0].ID)
		for _, s := range samples {
			assert.Equal(t, 4, s.Vertex("e").Parallelism, "it is no rescale")
			if hours(0.25, 0.5).Contains(s.Taken) {
				assert.Zero(t, s.Window, s.Taken)
			}
		}
	})
	t.Run("ever, which only Flink can tell", func(t *testing.T) {
		q.Live = &diagnose.Snapshot{Job: q.Job, Taken: q.To, Vertices: []diagnose.Vertex{
			{ID: "e", Name: "enrich-v2 -> out: Writer", State: "RUNNING", Parallelism: 8, Age: 3_600_000},
		}}
		_, _, err := read(t, clientOf(t, serving(orders("aa", hours(0, 1)))), q)
		assert.Equal(t, "prometheus.no-tasks", noteOf(t, err).ID)
	})
}

func TestNamesComeFromTheLiveJob(t *testing.T) {
	job := diagnose.Job{ID: "bb", Name: "orders", Started: noon.Add(time.Hour - time.Second)}
	live := &diagnose.Snapshot{Job: job, Taken: hours(0, 2).To, Vertices: []diagnose.Vertex{
		{ID: "s2", Name: "Source: orders[11] -> Calc[12]"},
		{ID: "e", Name: "enrich-v2 -> out: Writer", Inputs: []diagnose.Input{{From: "s2", Ship: "HASH"}}},
	}}
	server := serving(orders("aa", hours(0, 1)), orders("bb", hours(1, 2)))
	samples, _, err := read(t, clientOf(t, server), prometheus.Query{Job: job, Live: live, Period: hours(0, 2), Step: time.Minute})
	require.NoError(t, err)
	first, last := samples[0], samples[len(samples)-1]
	assert.Equal(t, []string{"aa", "Source: orders[11] -> Calc[12]", "enrich-v2 -> out: Writer"},
		[]string{first.Job.ID, first.Vertices[0].Name, first.Vertices[1].Name})
	assert.Equal(t, job.Started, last.Job.Started, "or the next sweep would see a redeploy")
}

func TestLagTrend(t *testing.T) {
	trend := func(lag func(minutesAgo float64) float64) (diagnose.LagTrend, []diagnose.Gap) {
		run := orders("aa", hours(-1, 0))
		run.Lag = func(at time.Time) float64 { return lag(noon.Sub(at).Minutes()) }
		collected := []diagnose.Vertex{{ID: "s", Backlog: &diagnose.Backlog{Records: diagnose.Measured(lag(0))}}}
		s := &diagnose.Snapshot{Job: diagnose.Job{ID: "aa", Name: "orders"}, Taken: noon, Window: 10_000, Vertices: collected}
		clientOf(t, serving(run)).AddLagTrends(t.Context(), s)
		assert.Zero(t, collected[0].Backlog.Trend, "the collector still holds its own")
		return s.Vertices[0].Backlog.Trend, s.Gaps
	}
	rising, gaps := trend(func(ago float64) float64 { return max(10-ago, 0) * 60 * 50 })
	assert.Empty(t, gaps)
	assert.InEpsilon(t, 50, rising.Growth, 0.11, "the calm before it does not count")
	assert.InDelta(t, 100, rising.Read, 0.01)

	falling, _ := trend(func(ago float64) float64 { return 100_000 - 60*80*max(5-ago, ago-5) })
	assert.InEpsilon(t, -80, falling.Growth, 0.11, "nor does the rise before a fall")

	stepping, _ := trend(func(ago float64) float64 { return 5000 + 1000*float64(int(ago*2)%3) })
	assert.Zero(t, stepping)
	justTurned, _ := trend(func(ago float64) float64 { return 100_000 - 60*80*max(1-ago, ago-1) })
	assert.Zero(t, justTurned, "the half hour's rise is over")
}
