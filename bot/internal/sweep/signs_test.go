package sweep

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRescalesAreNoRestartLoop(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		asked := func() int {
			return strings.Count(strings.Join(r.prod.requests, " "), "/exceptions")
		}
		job := r.learned("orders")
		assert.Zero(t, asked())
		job.restarts = 1
		for range 4 {
			job.rescales += 2
			assert.NotContains(t, r.sweeps(1), Troubled)
		}
		r.sweeps(3)
		assert.Equal(t, 4, asked(), "only when the count moves")

		r.restartBot()
		job.rescales += 3
		assert.NotContains(t, r.sweeps(7), Troubled)

		job.restarts, job.rescales = 4, job.rescales+2
		r.sweeps(1)
		require.Len(t, r.job().Troubles, 1)
		assert.Equal(t, "restarted 3 times in the last half hour", said(t, r.job().Troubles[0].Summary))
	})
}

func TestACDCSourceLagsByEventTime(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		job := r.prod.submit("orders", "enrich")
		job.delay = 200
		r.sweeps(7)
		usual := job.rate
		assert.InDelta(t, 0.2*usual, r.job().Figures.Lag.Value, 1)

		for i := range 6 {
			job.delay, job.rate = job.delay+60_000, usual*(1-0.2*float64(i%2))
			r.sweeps(1)
		}
		require.NotEmpty(t, r.job().Troubles)
		assert.EqualValues(t, "capacity/source-lag", r.job().Troubles[0].Rule)

		job.rate = 0
		r.sweeps(2)
		assert.True(t, r.job().Figures.Lag.Known)
		assert.Zero(t, r.job().Figures.Lag.Value, "a quiet table")
	})
}
