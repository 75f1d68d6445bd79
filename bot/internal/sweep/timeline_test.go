package sweep

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
)

// timeline is a simulated job to which nothing happens unless the test does it.
type timeline struct {
	*simulatedJob
	watched
	t *testing.T
}

func newTimeline(t *testing.T) *timeline {
	t.Parallel()
	j := newSimulatedJob(7, 0, 2, 0.5)
	j.calm, j.showsLag, j.now, j.swing, j.weekend, j.trafficNoise, j.state, j.checkpoint = true, true, epoch, 0.4, 1, 0.03, 1<<30, 10_000
	j.started, j.restarted = epoch.Add(-time.Hour), epoch.Add(-time.Hour)
	return &timeline{simulatedJob: j, t: t}
}

// run calls each before every sweep, and returns how often each rule was a trouble.
func (l *timeline) run(d time.Duration, each func()) map[diagnose.RuleID]int {
	troubles := map[diagnose.RuleID]int{}
	for range d / sweepEvery {
		if each != nil {
			each()
		}
		if s := l.advance(); s != nil {
			require.NoError(l.t, l.detect(s))
		}
		for _, trouble := range l.job.Troubles {
			troubles[trouble.Rule]++
		}
	}
	return troubles
}

const day = 24 * time.Hour

func TestBaselinesFollowDaysAndWeeks(t *testing.T) {
	l := newTimeline(t)
	l.weekend = 0.4
	assert.Empty(t, l.run(19*day+12*time.Hour, nil))
	h := l.track.Recent(defaults)
	assert.Equal(t, diagnose.Weekly, h.Pattern)
	saturday := h.Find(diagnose.MeasureThroughput, "").Points[11]
	assert.InEpsilon(t, saturday.Value, saturday.Baseline.Usual, 0.12)
	assert.Empty(t, l.job.Notices)

	l.run(2*day, nil)
	l.traffic = 0.4
	assert.Empty(t, l.run(time.Hour, nil), "less traffic alone is no incident")
	require.NotEmpty(t, l.job.Notices, "but Saturday's traffic on a Monday is worth a line")
	assert.Contains(t, said(t, l.job.Notices[0].Summary), "throughput fell at")

	l.traffic = 1e-4
	assert.Contains(t, l.run(time.Hour, nil), diagnose.RuleID("regression/throughput"))
}

func TestNightlyWorkBecomesPartOfThePattern(t *testing.T) {
	l := newTimeline(t)
	nightly := func() {
		l.slowdown = 1
		if l.now.Hour() == 3 || l.now.Hour() == 4 {
			l.slowdown = 1.5
		}
	}
	assert.Empty(t, l.run(5*day+4*time.Hour, nightly))
	assert.Empty(t, l.job.Notices, "it is not even held any more")
}

func TestARelapseAfterAnImprovementIsFound(t *testing.T) {
	l := newTimeline(t)
	l.run(4*day, nil)
	l.slowdown = 0.6
	assert.Empty(t, l.run(6*day, nil))
	l.slowdown = 1
	assert.Contains(t, l.run(7*time.Hour, nil), diagnose.RuleID("regression/cost"))
}

func TestGrowingStateIsForecastToPassTheTimeout(t *testing.T) {
	l := newTimeline(t)
	l.swing = 0
	// Checkpoints take 10 s and 40 s more each day, so they reach the 10 min timeout after 14.75 days.
	growing := func() { l.stateFactor = 1 + 4*l.now.Sub(epoch).Hours()/24 }
	l.run(day, growing)
	require.Len(t, l.job.Troubles, 1)
	assert.Contains(t, said(t, l.job.Troubles[0].Summary), "outlast their 60 s interval in about 6")
	l.run(day, growing)
	assert.Empty(t, l.run(4*day, growing), "a job that fills its state is no regression")
	l.run(4*day, growing)
	require.Len(t, l.job.Troubles, 1)
	summary := l.job.Troubles[0].Summary
	assert.Contains(t, said(t, summary), "at this pace will push checkpoints past their 10 min timeout in about")
	assert.InDelta(t, 4.75, summary.Values[1].Note.Values[0].Number/float64(day.Milliseconds()), 1.5)
}

func TestStateThatLevelsOffIsNotForecast(t *testing.T) {
	l := newTimeline(t)
	assert.Empty(t, l.run(9*day, func() { l.stateFactor = 21 - 20*math.Exp(-l.now.Sub(epoch).Hours()/24) }))
}

func TestAStepInState(t *testing.T) {
	l := newTimeline(t)
	l.run(4*day, nil)
	l.stateFactor = 4
	assert.Contains(t, l.run(time.Hour, nil), diagnose.RuleID("regression/state"))
	assert.Contains(t, l.run(6*time.Hour, nil), diagnose.RuleID("regression/checkpoint"), "4x is not large for checkpoints")
}

func TestBursts(t *testing.T) {
	l := newTimeline(t)
	l.swing = 0
	l.run(day, nil)
	burst := func() map[diagnose.RuleID]int {
		l.burst, l.burstLeft = 5, 3
		return l.run(3*time.Hour, nil)
	}
	assert.Empty(t, burst(), "a rare burst needs nothing")
	assert.Contains(t, said(t, l.job.Notices[0].Summary), "a burst of input overloaded the job")
	burst()
	burst()
	assert.Len(t, burst(), 1)
	assert.Equal(t, "bursts of input overloaded the job 4 times in the last day", said(t, l.job.Troubles[0].Summary))

	l.traffic = 5
	troubles := l.run(2*time.Hour, nil)
	for _, rule := range []diagnose.RuleID{"capacity/source-lag", "regression/backpressure"} {
		assert.Contains(t, troubles, rule, "traffic that stays is no burst")
	}
	assert.NotContains(t, troubles, diagnose.RuleID("regression/cost"))
}
