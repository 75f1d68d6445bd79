package flink

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
)

// faultyJobs are synthetic jobs of ten vertices, with each fault in turn.
func faultyJobs(n int) (jobs []flinktest.SyntheticJob) {
	faults := []flinktest.Fault{flinktest.SlowCall, flinktest.HotKey, flinktest.SlowSink, flinktest.SlowSource}
	for i := range n {
		jobs = append(jobs, flinktest.SyntheticJob{
			Name: fmt.Sprint("job-", i), Vertices: 10, Parallelism: 8, Fault: faults[i%len(faults)], At: 1 + i%8,
			FaultAge: 10 * time.Minute,
		})
	}
	return jobs
}

// sweepMeanwhile samples n jobs over and over, three at a time as the bot does, until stop.
func sweepMeanwhile(t testing.TB, c *Client, flink *flinktest.Synthetic, n int) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	ctx, _ = WithPriority(ctx, ForSweep)
	var sweeping sync.WaitGroup
	for first := range 3 {
		sweeping.Go(func() {
			for i := first; ctx.Err() == nil; i += 3 {
				if _, err := c.Sample(ctx, flink.JobID(i%n), new(Cursor)); ctx.Err() == nil {
					assert.NoError(t, err)
				}
			}
		})
	}
	return func() {
		cancel()
		sweeping.Wait()
	}
}

// diagnoseAtOnce checks each job's cause, and returns how long the last took.
func diagnoseAtOnce(t testing.TB, jobs []flinktest.SyntheticJob, duringSweep bool) time.Duration {
	flink := flinktest.NewSynthetic(jobs...)
	c := clientOf(t, flink)
	if duringSweep {
		defer sweepMeanwhile(t, c, flink, len(jobs))()
	}
	began := time.Now()
	var diagnosing sync.WaitGroup
	for i, job := range jobs {
		diagnosing.Go(func() {
			d := diagnoseSynthetic(t, c, flink.JobID(i))
			assertCause(t, job, d.confirmed)
			assert.True(t, d.confirmed.Confirmed)
			for _, gap := range d.final.Gaps {
				assert.Contains(t, []string{"gap.flame-graph-disabled", "gap.not-read"}, gap.Reason.ID,
					"Flink answered everything about %s", job.Name)
			}
		})
	}
	diagnosing.Wait()
	return time.Since(began)
}

func TestManyJobsAtOnceAllGetTheirCauseAndFlinkIsNotBlamed(t *testing.T) {
	for _, n := range []int{1, 8, 32} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				t.Log(diagnoseAtOnce(t, faultyJobs(n), n > 1))
				time.Sleep(time.Minute) // lets a shared thread dump end
			})
		})
	}
}

func TestEightCollectionsEndAndFreeTheirSlotsWhenFlinkHangs(t *testing.T) {
	for _, hanging := range []string{"/", "/taskmanagers", "/metrics"} {
		synctest.Test(t, func(t *testing.T) {
			flink, began := flinktest.NewSynthetic(faultyJobs(8)...), time.Now()
			c := clientOf(t, wire(func(r *http.Request) (*http.Response, error) {
				if strings.Contains(r.URL.Path, hanging) && time.Since(began) >= 3*time.Second {
					return hangs(r)
				}
				return flink.RoundTrip(r)
			}))
			var collecting sync.WaitGroup
			for i := range 8 {
				collecting.Go(func() { _, _ = c.Collect(t.Context(), flink.JobID(i), CollectOptions{}) })
			}
			collecting.Wait()
			assert.Less(t, time.Since(began), 3*time.Minute, hanging)
			time.Sleep(time.Minute) // lets a shared thread dump end
			c.scheduler.change(func() {
				assert.Empty(t, c.scheduler.inFlight, hanging)
				assert.Empty(t, c.scheduler.waiting, hanging)
			})
		})
	}
}
