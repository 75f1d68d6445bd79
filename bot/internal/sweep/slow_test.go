package sweep

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// onSchedule starts n sweeps at even intervals, whether or not the last has ended.
func (r *rig) onSchedule(n int, every time.Duration) {
	ctx, cancel := context.WithCancel(r.t.Context())
	var sweeping sync.WaitGroup
	for range n {
		r.prod.advance(every)
		r.spare.advance(every)
		sweeping.Go(func() { r.Sweep(ctx) })
		time.Sleep(every)
	}
	cancel()
	sweeping.Wait()
	time.Sleep(time.Minute) // for a shared listing to end
}

func TestASlowClustersSweepsGetRoundToEveryJobAndHoldUpNoOther(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		// One round of all takes about three intervals.
		const every = sweepEvery / 4
		r.prod.latency = 2500 * time.Millisecond
		for n := range 25 {
			r.prod.submit(fmt.Sprint("job-", n), vertexNames[1:]...)
		}
		r.spare.submit("orders", "sink")
		r.onSchedule(2, every)
		reached := map[string]bool{}
		for _, job := range r.cluster().Jobs {
			reached[job.Key] = !job.Counters.Sampled.IsZero()
		}
		require.Contains(t, slices.Collect(maps.Values(reached)), false, "some jobs are still to have their turn")
		r.restartBot()
		before := r.sweepsOf("prod")
		r.onSchedule(13, every)

		for _, job := range r.swept["prod"][before].Jobs {
			assert.True(t, job.Waiting || !reached[job.Key], "%s had its turn before the restart", job.Key)
		}
		assert.Equal(t, 15, r.sweepsOf("spare"))
		assert.GreaterOrEqual(t, r.sweepsOf("prod"), 8, "it reports before it has got round")
		for _, result := range r.swept["prod"] {
			assert.Zero(t, result.Unreachable)
			for _, job := range result.Jobs {
				require.Contains(t, []Status{Pending, Clear}, job.Status, "%+v", job.Reason)
			}
		}
		for _, job := range r.cluster().Jobs {
			assert.True(t, job.Figures.Throughput.Known, "%s has no rates", job.Key)
		}
		// How many jobs fit into one sweep varies from run to run. That they take turns does not.
		turns := map[string][]int{}
		for n, result := range r.swept["prod"] {
			for _, job := range result.Jobs {
				if !job.Waiting {
					turns[job.Key] = append(turns[job.Key], n)
				}
			}
		}
		require.Len(t, turns, 25)
		for key, own := range turns {
			require.GreaterOrEqual(t, len(own), 2, key)
			for other, theirs := range turns {
				for i := 1; i < len(own); i++ {
					from, _ := slices.BinarySearch(theirs, own[i-1]+1)
					to, _ := slices.BinarySearch(theirs, own[i])
					require.LessOrEqual(t, to-from, 1, "%s had two turns while %s waited", other, key)
				}
			}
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
		r.onSchedule(4, sweepEvery)
		assert.Equal(t, Clear, r.job().Status, "%+v", r.job().Reason)
	})
}
