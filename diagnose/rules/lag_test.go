package rules

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

// Two readers, each of which is saturated at 100 records/s, share four partitions.
func slowReaders(count, growth float64) *testVertex {
	return chainOf(2, "source", "a").busy(1).lag(count, growth)
}

func withStacks(source *testVertex) *testJob {
	return snapshotOf(source).sampled("source", 0, stackOf(100, 0, inputFrame, hopFrame, "com.acme.Enrich.map:40", socketRead))
}

func TestKafkaDemandIgnoresTheStepsOfItsCount(t *testing.T) {
	for name, growth := range map[string]float64{"between two fetches": -200, "across a fetch": 2000} {
		// A partition gets 250 records/s, so a reader's lag grows by 0.6 s a second.
		r := withStacks(slowReaders(300, growth).readsKafka(60, 0.6, 100, 100, 0, 0)).report()
		assert.Equal(t, diagnose.Failing, r.Health, name)
		require.NotNil(t, r.Forecast, name)
		assert.InDelta(t, 1000, r.Forecast.Demand.Value, 1, name)
	}
}

func TestKafkaDemandIsUnknownWhileReadersChangePartitions(t *testing.T) {
	s := withStacks(slowReaders(0, -70).readsKafka(60, -1.2, 60, 40, 30, 70))
	r := s.report()
	assert.Equal(t, "code/blocking-call@source", alarms(r)[0], "it is behind, though the count is 0 and its age fell")
	assert.False(t, r.Forecast.Demand.Known)
	assert.True(t, analysis.NeedsAnotherWindow(&s.Snapshot))
}

func TestKafkaReadersThatAreBehindCanShowTheSameAgeTwice(t *testing.T) {
	sameAge := func(countGrowth float64) *testVertex {
		return slowReaders(100, countGrowth).readsKafka(21, 0, 60, 40, 30, 70)
	}
	assert.Empty(t, alarms(withStacks(sameAge(0)).report()), "the records were old when they were written")
	assert.NotEmpty(t, alarms(withStacks(sameAge(-60)).report()), "more were counted before")
	other := sameAge(0)
	other.Subtasks[1].Delay = &diagnose.Delay{Before: diagnose.Measured(16_000), After: diagnose.Measured(21_000)}
	assert.NotEmpty(t, alarms(withStacks(other).report()), "another reader's age changed")
}

func TestKafkaDemandOfFastReaders(t *testing.T) {
	fast := func(rate, count, growth, delay float64) diagnose.Reading {
		source := slowReaders(count, growth).rates(rate).readsKafka(delay, 0.3, rate/2, rate/2, rate/2, rate/2)
		return withStacks(source).report().Forecast.Demand
	}
	assert.Equal(t, diagnose.Measured(50_000), fast(20_000, 1e6, 10_000, 20), "many fetches in the window")
	assert.InDelta(t, 5000, fast(1000, 3e6, -2000, 610).Value, 1, "many fetches waiting")
	assert.False(t, fast(1000, 30_000, -2000, 3600).Known, "the records were old when they were written")
}

func TestLag(t *testing.T) {
	idle := func() *testVertex { return chainOf(2, "source") }
	at := func(rule string) []string { return says(rule+"@source", "backpressure/bottleneck@source") }
	changes := func() *testVertex { return chainOf(1, "source", "a").busy(1) }
	checkStories(t, []story{
		{"Kafka, catching up", withStacks(slowReaders(9000, 900).readsKafka(300, -3, 100, 100, 0, 0)), at("capacity/catching-up")},
		{
			"Kafka, records wait for idle readers", snapshotOf(idle().rates(0).lag(18_000, 0).readsKafka(30, 0, 0, 0)),
			says("capacity/source-lag@source"),
		},
		{"Kafka, old records but none waiting", snapshotOf(idle().lag(20, 0).readsKafka(3600, 0, 100, 100)), nil},
		{"Kafka, a burst within the window", snapshotOf(idle().lag(5000, 500).readsKafka(1, 0, 100, 100)), nil},
		{"CDC, catching up", withStacks(changes().readsChanges(300, -1)), at("capacity/catching-up")},
		{"CDC, falling behind", withStacks(changes().readsChanges(60, 0.5)), append(at("skew/source"), "code/blocking-call@source")},
		{"CDC, a quiet table", snapshotOf(chainOf(1, "source").rates(0).readsChanges(3600, 0)), nil},
		{"a backlog that would take hours", snapshotOf(blockedSource(2).lag(1e6, -20), chainOf(2, "a").from("source", "HASH").busy(1)),
			says("capacity/under-provisioned@a", "backpressure/bottleneck@a")},
	})
}

func TestAFastKafkaReaderIsJudgedByItsCount(t *testing.T) {
	// Timestamps out of order make the age fall a little while the count grows.
	behind := chainOf(2, "source", "a").rates(20_000).busy(1).lag(4e6, 20_000).readsKafka(70, -0.2, 20_000, 20_000)
	r := withStacks(behind).report()
	require.NotNil(t, r.Forecast)
	assert.InDelta(t, 60_000, r.Forecast.Demand.Value, 1)
	assert.NotContains(t, allAdvice(r), "advice.wait")

	recovering := chainOf(2, "source").rates(30_000).busy(0.5).lag(3e6, -50_000).readsKafka(300, -5, 30_000, 30_000)
	assert.Equal(t, diagnose.Healthy, snapshotOf(recovering).report().Health)
}

func TestAHotPartitionSaysNothingAboutTheOthers(t *testing.T) {
	read := make([]float64, 32)
	read[0] = 100
	source := chainOf(4, "source", "a").rates(100, 16).busy(1, 0.16).lag(9000, 100).readsKafka(60, 0.5, read...)
	r := withStacks(source).report()
	require.NotNil(t, r.Forecast)
	assert.False(t, r.Forecast.Demand.Known)
	assert.Contains(t, inEnglish(r.Forecast.Lines[0]), "does not show the input rate yet")
}

func TestASteadyAgeIsNoLag(t *testing.T) {
	for name, s := range map[string]*testJob{
		"old timestamps in Kafka":    withStacks(slowReaders(0, 0).busy(0.92).readsKafka(30, 0, 100, 100)),
		"a log in whole seconds":     snapshotOf(chainOf(1, "source").readsChanges(5, 0.1)),
		"a log in another time zone": snapshotOf(chainOf(1, "source").readsChanges(8*3600, 0.08)),
	} {
		assert.Equal(t, diagnose.Healthy, s.report().Health, name)
	}
}

func TestAReaderThatStandsStillDoesNotKeepUp(t *testing.T) {
	source := slowReaders(0, 0).rates(0).readsKafka(0.1, 0, 0, 0)
	assert.NotEqual(t, diagnose.Healthy, withStacks(source).report().Health)
}

func TestACDCReaderWithTimeToSpareCanFallBehind(t *testing.T) {
	findingOf(t, snapshotOf(chainOf(1, "source").readsChanges(3600, 0.25)), "capacity/source-lag")
}

func TestABacklogThatHasJustGoneIsNoLag(t *testing.T) {
	r := withStacks(slowReaders(0, -70).readsKafka(0.2, -0.88, 60, 40, 30, 70)).report()
	assert.Empty(t, alarms(r))
}

func TestTheTimeToCatchUpGoesByTheAgeOfTheRecords(t *testing.T) {
	// The readers do twice the input of 100 records/s, and the count shows little of the hour that waits.
	s := withStacks(slowReaders(9000, 900).readsKafka(3600, -3, 100, 100, 0, 0))
	left := analysis.Analyze(&s.Snapshot, diagnose.Settings{}).Ordered[0].Lag.TimeLeft()
	assert.InDelta(t, 3_600_000, left.Value, 1000)
	assert.NotContains(t, alarms(s.report()), "capacity/catching-up@source", "an hour is too long to wait")
}

func TestATrendOfMinutesGivesKafkasDemand(t *testing.T) {
	// One fetch of every partition takes these readers 10 s.
	withTrend := func(span diagnose.Millis) *diagnose.Report {
		source := slowReaders(300_000, -2000).rates(1000).readsKafka(60, 0.3, 500, 500, 500, 500)
		source.Backlog.Trend = diagnose.LagTrend{Span: span, Growth: 1500, Read: 2000}
		return withStacks(source).report()
	}
	line := func(r *diagnose.Report) string { return r.Analyses[0].Lines[len(r.Analyses[0].Lines)-1].ID }
	long, short := withTrend(300_000), withTrend(90_000)
	assert.Equal(t, diagnose.Measured(3500), long.Forecast.Demand)
	assert.Equal(t, "prometheus.lag-trend", line(long))
	assert.False(t, short.Forecast.Demand.Known, "a few steps of the count are no trend")
	assert.NotEqual(t, "prometheus.lag-trend", line(short))
}
