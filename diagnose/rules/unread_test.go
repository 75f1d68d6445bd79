package rules

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
)

// unread leaves of a vertex what the collector has when it did not get to it.
func (s *testJob) unread(v *diagnose.Vertex) {
	v.Unread, v.Subtasks, v.Backlog = true, nil, nil
	v.Peak = diagnose.Load{Busy: v.Total.Busy, Backpressured: v.Total.Backpressured}
	if s.Window == 0 {
		v.Total, v.Peak = diagnose.Load{}, diagnose.Load{}
	}
	if v.IsSource() {
		s.unlisted(v.ID, diagnose.DataBacklog)
	}
}

func (s *testJob) unlisted(vertexID string, data diagnose.Data) {
	s.Gaps = append(s.Gaps, diagnose.Gap{Data: data, VertexID: vertexID, Reason: diagnose.NewNote("gap.not-read")})
}

func TestACheckThatDidNotRunDeniesNothing(t *testing.T) {
	qualified := map[string]int{}
	forRandomJobs(func(seed uint64) {
		s, r := randomJob(seed, ""), rand.New(rand.NewPCG(seed, 2))
		v := &s.Vertices[r.IntN(len(s.Vertices))]
		s.unread(v)
		denials := []string{
			"analysis.no-backpressure", "analysis.busiest", "analysis.waiting-source", "forecast.no-next",
		}
		if v.Parallelism > 1 {
			denials = append(denials, "analysis.no-skew")
		}
		if v.Parallelism > 1 && !v.Total.In.Below(1) {
			denials = append(denials, "analysis.nothing-to-compare")
		}
		if v.IsSource() {
			denials = append(denials, "impact.keeps-up", "impact.no-lag-yet", "impact.unseen", "impact.backpressured")
		}
		if v.IsSource() && v.Parallelism > 1 {
			denials = append(denials, "verdict.healthy", "verdict.first-look")
		}
		said := asJSON(t, s.report())
		for _, id := range denials {
			require.NotContains(t, said, `"`+id+`"`, "seed %d", seed)
		}
		for _, id := range []string{"analysis.no-skew-seen", "analysis.no-backpressure-seen", "impact.lag-unread"} {
			qualified[id] += min(strings.Count(said, id), 1)
		}
	})
	for id, n := range qualified {
		assert.Positive(t, n, id)
	}
}

func TestSkewIsNotDeniedWhileItsRuleIsNotChecked(t *testing.T) {
	skipped := 0
	forRandomJobs(func(seed uint64) {
		s := randomJob(seed, "")
		report := s.report()
		unread := func(b diagnose.Bottleneck) bool { return len(b.Subtasks) == 0 && s.Vertex(b.VertexID).Parallelism > 1 }
		if slices.ContainsFunc(report.Bottlenecks, unread) {
			skipped++
			require.NotContains(t, asJSON(t, report.Analyses), "analysis.no-skew", "seed %d", seed)
		}
	})
	assert.Greater(t, skipped, 5)
}

func TestAFixThatAnUnreadSourceMightForbidIsWithheld(t *testing.T) {
	hotKey := func() *testJob {
		keyed := chainOf(4, "sum", "map").from("source", "HASH").rates(5000, 100, 100, 100).busy(1, 0.02, 0.02, 0.02)
		return snapshotOf(blockedSource(4), keyed)
	}
	spreads := func(s *testJob) bool {
		return slices.ContainsFunc(adviceIDs(findingOf(t, s, "skew/hot-key")), func(id string) bool {
			return id == "advice.salt" || id == "advice.rebalance" || id == "advice.finer-key"
		})
	}
	require.True(t, spreads(hotKey()))
	s := hotKey()
	s.unlisted("source", diagnose.DataConnectors)
	assert.False(t, spreads(s))
	assert.Contains(t, asJSON(t, s.report()), "wont.connector-unread")
}

func TestWhatAnUnreadSourcePassesOnIsNotTakenForItsInput(t *testing.T) {
	s := snapshotOf(chainOf(2, "source", "filter").rates(50, 50).busy(0.4, 0.4))
	v := &s.Vertices[0]
	require.True(t, s.Reading(diagnose.MeasureCost, v).Known)
	v.Operators[0].Out = diagnose.Reading{}
	s.unlisted(v.ID, diagnose.DataConnectors)
	assert.False(t, s.Reading(diagnose.MeasureCost, v).Known)
	assert.False(t, s.Reading(diagnose.MeasureThroughput, nil).Known)
}
