package prometheus

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

const (
	longestTrend, shortestTrend = 30 * time.Minute, 2 * time.Minute
	trendStep                   = 30 * time.Second
	// wobble is how far a backlog may stray from its line, as a share of its whole change.
	wobble = 0.1
	// trendPatience is how long a report waits for the trend.
	trendPatience = 2 * time.Second
)

// AddLagTrends gives each source that counts a backlog its trend over the last minutes. What
// Prometheus cannot give becomes a gap. It changes no slice of s in place, and c may be nil.
func (c *Client) AddLagTrends(ctx context.Context, s *diagnose.Snapshot) {
	waits := func(v diagnose.Vertex) bool { return v.Backlog != nil && v.Backlog.Records.Above(v.Total.In.Value) }
	if c == nil || s.Window == 0 || !slices.ContainsFunc(s.Vertices, waits) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, trendPatience)
	defer cancel()
	// A trend has no restart and no hole in it.
	var samples []*diagnose.Snapshot
	q := Query{Job: s.Job, Live: s, Period: diagnose.Period{From: s.Taken.Add(-longestTrend), To: s.Taken}, Step: trendStep}
	partial, err := c.Samples(ctx, q, func(sample *diagnose.Snapshot) error {
		samples = append(samples, sample)
		if sample.Window == 0 || sample.Job.ID != s.Job.ID {
			samples = nil
		}
		return nil
	})
	if err != nil {
		partial = []diagnose.Note{Explain(err)}
	}
	if len(partial) > 0 {
		s.Gaps = append(slices.Clip(s.Gaps), diagnose.Gap{Data: diagnose.DataLagTrend, Reason: partial[0]})
		return
	}
	if len(samples) == 0 || s.Taken.Sub(samples[len(samples)-1].Taken) > shortestTrend {
		return
	}
	s.Vertices = slices.Clone(s.Vertices)
	for i, v := range s.Vertices {
		if waits(v) {
			backlog := *v.Backlog
			backlog.Trend, s.Vertices[i].Backlog = trendOf(samples, v.ID), &backlog
		}
	}
}

// trendOf takes the longest time, up to the last sample, in which the backlog has kept near one
// straight line. So a rise is not averaged with the calm or the fall before it.
func trendOf(samples []*diagnose.Snapshot, vertexID string) (trend diagnose.LagTrend) {
	if slices.ContainsFunc(samples, func(s *diagnose.Snapshot) bool {
		v := s.Vertex(vertexID)
		return v == nil || v.Backlog == nil || !v.Total.In.Known
	}) {
		return diagnose.LagTrend{}
	}
	lag := func(s *diagnose.Snapshot) float64 { return s.Vertex(vertexID).Backlog.Records.Value }
	last := samples[len(samples)-1]
	var latest float64 // the growth over the shortest time
	for i, first := range samples {
		span, change := last.Taken.Sub(first.Taken), lag(last)-lag(first)
		if span < shortestTrend {
			break
		}
		var elapsed, read float64
		straight := true
		for _, s := range samples[i+1:] {
			elapsed, read = elapsed+s.Window.Seconds(), read+s.Vertex(vertexID).Total.In.Value*s.Window.Seconds()
			straight = straight && math.Abs(lag(first)+change*elapsed/span.Seconds()-lag(s)) <= wobble*math.Abs(change)
		}
		latest = change / elapsed
		if straight && trend.Span == 0 {
			trend = diagnose.LagTrend{Span: diagnose.Millis(elapsed * 1000), Growth: latest, Read: read / elapsed}
		}
	}
	// A long trend may have just ended.
	if math.Abs(latest-trend.Growth) > math.Abs(trend.Growth)/2 {
		return diagnose.LagTrend{}
	}
	return trend
}
