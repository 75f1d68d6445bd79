package sweep

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// onSchedule starts n sweeps five minutes apart, whether or not the last has ended.
func (r *rig) onSchedule(n int) {
	ctx, cancel := context.WithCancel(r.t.Context())
	var sweeping sync.WaitGroup
	for range n {
		r.prod.advance(sweepEvery)
		r.spare.advance(sweepEvery)
		sweeping.Go(func() { r.Sweep(ctx) })
		time.Sleep(sweepEvery)
	}
	cancel()
	sweeping.Wait()
	time.Sleep(time.Minute) // for a shared listing to end
}

func TestASlowClustersSweepsGetRoundToEveryJobAndHoldUpNoOther(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		// One round of all takes about a quarter of an hour.
		r.prod.latency = 2500 * time.Millisecond
		for n := range 100 {
			r.prod.submit(fmt.Sprint("job-", n), vertexNames[1:]...)
		}
		r.spare.submit("orders", "sink")
		r.onSchedule(2)
		reached := map[string]bool{}
		for _, job := range r.cluster().Jobs {
			reached[job.Key] = !job.Counters.Sampled.IsZero()
		}
		r.restartBot()
		before := r.sweepsOf("prod")
		r.onSchedule(13)

		for _, job := range r.swept["prod"][before].Jobs {
			assert.True(t, job.Waiting || !reached[job.Key], "%s had its turn before the restart", job.Key)
		}
		assert.Equal(t, 15, r.sweepsOf("spare"))
		assert.GreaterOrEqual(t, r.sweepsOf("prod"), 13)
		for _, result := range r.swept["prod"] {
			assert.Zero(t, result.Unreachable)
			for _, job := range result.Jobs {
				require.Contains(t, []Status{Pending, Clear}, job.Status, "%+v", job.Reason)
			}
		}
		for _, job := range r.cluster().Jobs {
			assert.True(t, job.Figures.Throughput.Known, "%s has no rates", job.Key)
			assert.Less(t, time.Since(job.Counters.Sampled), 30*time.Minute)
		}
	})
}

func TestAJobTooLargeToReadInTimeIsJudgedByItsCounters(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.prod.latency = 2500 * time.Millisecond
		var names []string
		for n := range 100 {
			names = append(names, fmt.Sprint("step-", n))
		}
		r.prod.submit("orders", names...)
		r.onSchedule(4)
		assert.Equal(t, Clear, r.job().Status, "%+v", r.job().Reason)
	})
}
