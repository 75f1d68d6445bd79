package past_test

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/past"
	"github.com/flink-bp/flink-bp/diagnose/prometheus"
	"github.com/flink-bp/flink-bp/diagnose/prometheus/prometheustest"
	"github.com/flink-bp/flink-bp/diagnose/render/rendertest"
)

func prometheusOn(t *testing.T, transport http.RoundTripper) *prometheus.Client {
	c, err := prometheus.New(prometheus.Options{URL: "prometheus.invalid", Transport: transport})
	require.NoError(t, err)
	return c
}

type refusing struct{}

func (refusing) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("connection refused")
}

func idsOf(notes []diagnose.Note) (ids []string) {
	for _, n := range notes {
		ids = append(ids, n.ID)
	}
	return ids
}

// The recording is of a real Prometheus. Postgres was slow for this job from 01:55:53 to 01:57:08.
func TestWhyFromPrometheus(t *testing.T) {
	file, err := os.Open("../prometheus/testdata/flink-2.2.0.json.gz")
	require.NoError(t, err)
	defer file.Close()
	text, err := gzip.NewReader(file)
	require.NoError(t, err)
	server := new(prometheustest.Server)
	require.NoError(t, json.NewDecoder(text).Decode(&server.Series))
	start := time.Date(2027, 1, 2, 1, 55, 53, 0, time.UTC)
	asked := diagnose.Period{From: start.Add(time.Minute), To: start.Add(time.Minute)}
	job, err := prometheusOn(t, server).Find(t.Context(), "checkout.eu-1", asked.Widened(time.Hour))
	require.NoError(t, err)
	emptyStore := func(diagnose.Period) (*diagnose.Past, error) { return &diagnose.Past{Job: job}, nil }
	why := func(transport http.RoundTripper) *diagnose.Episode {
		e, err := past.WhyWith(emptyStore, past.FromPrometheus(t.Context(), prometheusOn(t, transport), job, nil), asked, diagnose.Settings{})
		require.NoError(t, err)
		return e
	}

	e := why(server)
	require.Equal(t, diagnose.HadTrouble, e.Outcome)
	assert.WithinDuration(t, start, e.Start, prometheus.FinestStep)
	assert.WithinDuration(t, start.Add(75*time.Second), e.End, prometheus.FinestStep)
	assert.Contains(t, e.Vertex, "enrich")
	assert.Contains(t, idsOf(e.Notices), "why.no-stacks.metrics")

	server.Warnings = []string{"a store is down"}
	assert.Contains(t, idsOf(why(server).Notices), "prometheus.partial")
	for reason, transport := range map[string]http.RoundTripper{
		"prometheus.unreachable": refusing{}, "prometheus.empty": new(prometheustest.Server),
	} {
		e := why(transport)
		assert.Equal(t, diagnose.NotKept, e.Outcome)
		assert.Contains(t, idsOf(e.Notices), reason)
	}
}

func TestPeaksComeFromPrometheusUntilTheStoreHasAWeek(t *testing.T) {
	now, always := time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC), prometheustest.Always
	rush := diagnose.Period{From: now.Add(-100 * time.Hour), To: now.Add(-99 * time.Hour)}
	server := new(prometheustest.Server)
	server.Add(prometheustest.Run{
		Labels: model.Metric{"job_id": "aa", "job_name": "orders"}, From: now.AddDate(0, 0, -9), To: now, Scrape: time.Minute,
		Vertices: []prometheustest.Vertex{{ID: "s", Name: "Source:_orders", Subtasks: always(4), Cost: always(1)}},
		Rate: func(at time.Time) float64 {
			if rush.Contains(at) {
				return 900
			}
			return 100
		},
	})
	with := func(stored *diagnose.Peaks, transport http.RoundTripper) *diagnose.Snapshot {
		s := &diagnose.Snapshot{Job: diagnose.Job{ID: "aa", Name: "orders"}, Taken: now}
		past.AddPeaks(t.Context(), s, stored, prometheusOn(t, transport))
		return s
	}
	day := &diagnose.Peaks{Seen: diagnose.Period{From: now.AddDate(0, 0, -1), To: now}, WeekHours: 24, Input: 100}
	peaks := with(day, server).History.Peaks
	assert.True(t, peaks.CoverWeek())
	assert.InDelta(t, 900, peaks.Input, 1)
	assert.True(t, rush.Widened(5*time.Minute).Contains(peaks.At))

	unreached := with(day, refusing{})
	assert.Equal(t, day, unreached.History.Peaks)
	assert.Equal(t, "prometheus.unreachable", unreached.Gaps[0].Reason.ID)
	assert.Empty(t, with(peaks, refusing{}).Gaps, "it is not asked")
}

func sourceOf(p *diagnose.Past) past.Source {
	return func(diagnose.Period) (*diagnose.Past, error) {
		own := *p
		return &own, nil
	}
}

func TestPrometheusIsAskedAboutWhatACalmStoreMisses(t *testing.T) {
	calm := strings.Repeat(".", 30)
	stored := told(strings.Repeat(" ", 70) + calm)
	stored.NoStacks = diagnose.Note{}
	why := func(metrics past.Source, from float64) *diagnose.Episode {
		e, err := past.WhyWith(sourceOf(stored), metrics, diagnose.Period{From: minute(from), To: minute(100)}, diagnose.Settings{})
		require.NoError(t, err)
		return e
	}
	assert.Equal(t, diagnose.HadTrouble, why(sourceOf(told(calm+"sssssscccc"+calm+calm)), 0).Outcome)

	unreached := past.FromPrometheus(t.Context(), prometheusOn(t, refusing{}), stored.Job, nil)
	assert.Contains(t, idsOf(why(unreached, 0).Notices), "prometheus.unreachable")
	assert.NotContains(t, idsOf(why(unreached, 80).Notices), "prometheus.unreachable", "the store has all of that time")
}

func TestAGapInPrometheusIsNotBlamedOnTheBot(t *testing.T) {
	stored := &diagnose.Past{Snapshots: []diagnose.StoredSnapshot{{At: minute(120)}}}
	metrics := sourceOf(told(strings.Repeat(" ", 100) + ".........."))
	e, err := past.WhyWith(sourceOf(stored), metrics, diagnose.Period{From: minute(10), To: minute(10)}, diagnose.Settings{})
	require.NoError(t, err)
	assert.Contains(t, idsOf(e.Notices), "why.gap.metrics")
}

func TestAWiderLookThatFailsLeavesTheAnswer(t *testing.T) {
	p := told(strings.Repeat("s", 170))
	unreached := past.FromPrometheus(t.Context(), prometheusOn(t, refusing{}), p.Job, nil)
	e, err := past.Why(func(in diagnose.Period) (*diagnose.Past, error) {
		if in.To.Sub(in.From) > 24*time.Hour {
			return unreached(in)
		}
		return p, nil
	}, diagnose.Period{From: minute(10), To: minute(10)}, diagnose.Settings{})
	require.NoError(t, err)
	assert.Equal(t, diagnose.HadTrouble, e.Outcome)
	assert.Contains(t, idsOf(e.Notices), "prometheus.unreachable")
}

func TestANameThatTheReporterBlanksIsNotTrusted(t *testing.T) {
	now, always := time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC), prometheustest.Always
	asked := diagnose.Period{From: now.Add(-time.Minute), To: now.Add(-time.Minute)}
	for name, doubted := range map[string]bool{"支付": true, "orders.eu-1": false} {
		server := new(prometheustest.Server)
		server.Add(prometheustest.Run{
			Labels: model.Metric{"job_id": "aa", "job_name": model.LabelValue(prometheus.Filtered(name))},
			From:   now.Add(-time.Hour), To: now, Scrape: time.Minute, Rate: always(100),
			Vertices: []prometheustest.Vertex{{ID: "s", Name: "Source:_orders", Subtasks: always(4), Cost: always(1)}},
		})
		job, err := prometheusOn(t, server).Find(t.Context(), name, asked.Widened(time.Hour))
		require.NoError(t, err)
		e, err := past.Why(past.FromPrometheus(t.Context(), prometheusOn(t, server), job, nil), asked, diagnose.Settings{})
		require.NoError(t, err)
		rendertest.CheckNotes(t, e)
		assert.Equal(t, doubted, slices.Contains(idsOf(e.Notices), "why.shared-label"), name)
	}
}
