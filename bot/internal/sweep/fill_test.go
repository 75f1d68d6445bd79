package sweep

import (
	"net/http"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/prometheus/prometheustest"
)

// withPrometheus is the network with one more server on it.
type withPrometheus struct {
	network
	*prometheustest.Server
}

func (n withPrometheus) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Hostname() == "prometheus.invalid" {
		return n.Server.RoundTrip(r)
	}
	return n.network.RoundTrip(r)
}

// oldJob has run for three days, and no sweep has seen it. Prometheus has nothing until scraped is called.
func (r *rig) oldJob() (job *fakeJob, metrics *prometheustest.Server) {
	metrics = new(prometheustest.Server)
	r.configure(twoClusters + "prometheus: {url: 'http://prometheus.invalid'}")
	var err error
	r.Fleet, err = fleet.New(r.cfg.Load(), fleet.Options{
		Transport: withPrometheus{network{"prod.invalid": r.prod, "spare.invalid": r.spare}, metrics},
	})
	require.NoError(r.t, err)
	r.restartBot()
	job = r.prod.submit("orders", "enrich")
	time.Sleep(3 * day)
	r.prod.advance(3 * day)
	return job, metrics
}

// scraped is a synthetic past of the job, in which enrich has the given cost so long ago.
func scraped(job *fakeJob, cost func(ago time.Duration) float64) prometheustest.Run {
	always, now := prometheustest.Always, time.Now()
	return prometheustest.Run{
		Labels: model.Metric{"job_id": model.LabelValue(job.id), "job_name": "orders"},
		From:   job.started, To: now.Add(time.Hour), Scrape: time.Minute, Rate: always(job.rate),
		Vertices: []prometheustest.Vertex{
			{ID: job.vertices[0].id, Name: "Source:_orders", Subtasks: always(2), Cost: always(0.5)},
			{ID: job.vertices[1].id, Name: "enrich", Subtasks: always(2), Cost: func(at time.Time) float64 { return cost(now.Sub(at)) }},
		},
	}
}

func steady(time.Duration) float64 { return 0.5 }

func (r *rig) usualCost(job *fakeJob) float64 {
	points := r.history().Find(diagnose.MeasureCost, job.vertices[1].id).Points
	return points[len(points)-1].Baseline.Usual
}

func TestTheFirstSweepFillsTheBaseline(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		job, metrics := r.oldJob()
		metrics.Add(scraped(job, func(ago time.Duration) float64 {
			if ago > 30*time.Hour && ago < 33*time.Hour {
				return 1.5
			}
			return 0.5
		}))
		r.sweeps(1)
		status, err := r.Status(r.job().Job)
		require.NoError(t, err)
		assert.False(t, status.Learning)
		assert.InDelta(t, 0.5, r.usualCost(job), 0.01, "a slow spell is not learned")
		assert.Greater(t, len(r.history().Find(diagnose.MeasureThroughput, "").Points), 70, "the trend has the three days")
		assert.Empty(t, r.history().Changes)

		queries := metrics.Queries.Load()
		r.restartBot()
		assert.Equal(t, []Status{Pending, Clear}, r.sweeps(2))
		job.vertices[1].cost = 1.5
		r.sweeps(4)
		require.NotEmpty(t, r.job().Notices)
		assert.Equal(t, diagnose.RuleID("regression/cost"), r.job().Notices[0].Rule)
		assert.Equal(t, queries, metrics.Queries.Load(), "it is filled once")

		past, err := r.Past(r.job().Job, diagnose.Period{From: time.Now().Add(-time.Hour), To: time.Now()})
		require.NoError(t, err)
		own := 0
		for _, s := range past.Samples {
			if !s.Hourly {
				own++
			}
		}
		assert.Equal(t, 7, own, "only the sweeps' own samples are stored")
	})
}

func TestAStepLongBeforeTheFirstSweepIsNormal(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		job, metrics := r.oldJob()
		metrics.Add(scraped(job, func(ago time.Duration) float64 {
			if ago > 40*time.Hour {
				return 0.15
			}
			return 0.5
		}))
		assert.NotContains(t, r.sweeps(8), Troubled)
		assert.InDelta(t, 0.5, r.usualCost(job), 0.05)
	})
}

func TestAFillIsTriedAgainLessAndLessOften(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		job, metrics := r.oldJob()
		r.sweeps(9)
		assert.EqualValues(t, 5, metrics.Queries.Load())
		metrics.Add(scraped(job, steady))
		r.sweeps(8)
		assert.Greater(t, r.history().Samples, 800)
		points := r.history().Find(diagnose.MeasureThroughput, "").Points
		for i := 1; i < len(points); i++ {
			require.True(t, points[i].At.After(points[i-1].At), "the hours that sweeps stored meanwhile are not there twice")
		}
	})
}

func TestWhatIsNotFilled(t *testing.T) {
	t.Run("the past of other vertices", func(t *testing.T) {
		withRig(t, func(t *testing.T, r *rig) {
			job, metrics := r.oldJob()
			earlier := scraped(job, func(time.Duration) float64 { return 0.1 })
			earlier.Labels["job_id"], earlier.Vertices[1].Name = "ff", "parse"
			earlier.From, earlier.To = job.started.Add(-3*day), job.started
			metrics.Add(earlier)
			metrics.Add(scraped(job, steady))
			r.sweeps(1)
			assert.InDelta(t, 3*day/sweepEvery, r.history().Samples, 10)
		})
	})
	t.Run("a baseline that a user has reset", func(t *testing.T) {
		withRig(t, func(t *testing.T, r *rig) {
			job, metrics := r.oldJob()
			r.sweeps(1)
			require.NoError(t, r.Reset(r.job().Job))
			metrics.Add(scraped(job, steady))
			r.sweeps(3)
			assert.Equal(t, 3, r.history().Samples)
		})
	})
}
