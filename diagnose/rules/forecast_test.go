package rules

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
)

func forecastOf(t *testing.T, vertices ...*testVertex) *diagnose.Forecast {
	t.Helper()
	f := snapshotOf(vertices...).report().Forecast
	require.NotNil(t, f)
	return f
}

func TestForecast(t *testing.T) {
	slow := func() *testVertex { return chainOf(2, "a").from("source", "REBALANCE").busy(1) }

	t.Run("meets a demand that the source shows", func(t *testing.T) {
		f := forecastOf(t, blockedSource(2).lag(18_000, 220), slow())
		assert.Equal(t, diagnose.Measured(420), f.Demand)
		assert.Equal(t, f.Demand, f.Expected)
		assert.Equal(t, 6, f.Parallelism, "420 at 70%% busy, which leaves room for the backlog")
	})
	t.Run("stops at the next bottleneck", func(t *testing.T) {
		f := forecastOf(t, blockedSource(2).lag(18_000, 600), slow(), chainOf(2, "b").from("a", "HASH").busy(0.5))
		assert.Equal(t, "b", f.NextVertexID)
		assert.Equal(t, diagnose.Measured(400), f.Expected)
		assert.Contains(t, inEnglish(f.Lines[0]), "still less than the input of 800 records/s")
	})
	t.Run("passes demand through a filter", func(t *testing.T) {
		source := blockedSource(2).rates(400).lag(18_000, 800).each([]float64{100}, func(s *diagnose.Subtask, r diagnose.Reading) {
			s.Out = r
		})
		assert.Equal(t, diagnose.Measured(400), forecastOf(t, source, slow()).Demand)
	})
	t.Run("is not misled by buffers that drain", func(t *testing.T) {
		assert.Equal(t, diagnose.Measured(420), forecastOf(t, blockedSource(2).rates(30).lag(18_000, 360), slow()).Demand)
	})
	t.Run("gives a bound when the source hides its lag", func(t *testing.T) {
		f := forecastOf(t, blockedSource(2), slow())
		assert.False(t, f.Demand.Known)
		assert.Contains(t, inEnglish(f.Lines[0]), "This is a maximum")
	})
	t.Run("more subtasks do little for a hot key", func(t *testing.T) {
		f := forecastOf(t, blockedSource(4), chainOf(4, "a").from("source", "HASH").rates(900, 30).busy(1, 0.04))
		assert.InDelta(t, 1.03*f.Now, f.ScalingLimit.Value, 5)
	})
}

func TestAForecastsFirstLineSaysWhatItNeeds(t *testing.T) {
	s := doing(true, "com.acme.Enrich.map:40", socketRead).after(func(s *testJob) { s.Cluster.FreeSlots = diagnose.Measured(0) })
	line := inEnglish(s.report().Forecast.Lines[0])
	assert.Contains(t, line, "The cluster is 2 slots short")
	assert.Contains(t, line, "can take more requests at once")
}
