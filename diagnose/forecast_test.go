package diagnose

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSizing(t *testing.T) {
	for _, c := range []struct {
		name           string
		needed, groups int
		want           sizing
	}{
		{"no key groups", 550, 0, sizing{6, 600, false}},
		{"the next divisor", 550, 128, sizing{8, 800, false}},
		{"the next divisor is too far", 3300, 128, sizing{43, 12800.0 / 3, false}},
		{"max parallelism is in the way", 900, 5, sizing{5, 500, true}},
	} {
		assert.Equal(t, c.want, sizeFor(float64(c.needed), 100, 1, c.groups), c.name)
	}
}

func forecastOf(t *testing.T, vertices ...*testVertex) *Forecast {
	t.Helper()
	f := Diagnose(snapshotOf(vertices...), Settings{}).Forecast
	require.NotNil(t, f)
	return f
}

func TestForecast(t *testing.T) {
	slow := func() *testVertex { return chainOf(2, "a").from("source", "REBALANCE").busy(1) }

	t.Run("meets a demand that the source shows", func(t *testing.T) {
		f := forecastOf(t, blockedSource(2).lag(18_000, 220), slow())
		assert.Equal(t, Measured(420), f.Demand)
		assert.Equal(t, f.Demand, f.Expected)
		assert.Equal(t, 7, f.Parallelism, "420 at 70%% busy, and 10 a second for the backlog")
	})
	t.Run("stops at the next bottleneck", func(t *testing.T) {
		f := forecastOf(t, blockedSource(2).lag(18_000, 600), slow(), chainOf(2, "b").from("a", "HASH").busy(0.5))
		assert.Equal(t, "b", f.NextVertexID)
		assert.Equal(t, Measured(400), f.Expected)
		assert.Equal(t, "forecast.short", f.Lines[0].ID)
	})
	t.Run("passes demand through a filter", func(t *testing.T) {
		source := blockedSource(2).rates(400).lag(18_000, 800).each([]float64{100}, func(s *Subtask, r Reading) { s.Out = r })
		assert.Equal(t, Measured(400), forecastOf(t, source, slow()).Demand)
	})
	t.Run("is not misled by buffers that drain", func(t *testing.T) {
		assert.Equal(t, Measured(420), forecastOf(t, blockedSource(2).rates(30).lag(18_000, 360), slow()).Demand)
	})
	t.Run("gives a bound when the source hides its lag", func(t *testing.T) {
		f := forecastOf(t, blockedSource(2), slow())
		assert.False(t, f.Demand.Known)
		assert.Equal(t, "forecast.bound", f.Lines[0].ID)
	})
	t.Run("more subtasks do little for a hot key", func(t *testing.T) {
		f := forecastOf(t, blockedSource(4), chainOf(4, "a").from("source", "HASH").rates(900, 30).busy(1, 0.04))
		assert.InDelta(t, 1.03*f.Now, f.ScalingLimit.Value, 5)
	})
}
