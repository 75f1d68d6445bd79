package bot

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
)

// BenchmarkEightJobsDuringASweep sets the slowest of eight diagnoses, begun together while their
// synthetic cluster is being swept, against one diagnosis that has the cluster to itself.
func BenchmarkEightJobsDuringASweep(b *testing.B) {
	var one, eight time.Duration
	for b.Loop() {
		one += diagnoseSynthetic(b, 1, false)
		eight += diagnoseSynthetic(b, 8, true)
	}
	b.ReportMetric(one.Seconds()/float64(b.N), "s/one")
	b.ReportMetric(eight.Seconds()/float64(b.N), "s/eight")
	b.ReportMetric(eight.Seconds()/one.Seconds(), "x-one")
	b.ReportMetric(0, "ns/op")
}

// diagnoseSynthetic starts a bot on a cluster of 40 ten-vertex jobs, of which the first eight have a fault.
// It diagnoses n of those at once, checks their causes, and returns how long the last took.
func diagnoseSynthetic(b *testing.B, n int, duringSweep bool) time.Duration {
	faults := []struct {
		flinktest.Fault
		rule diagnose.RuleID
	}{
		{flinktest.SlowCall, "code/blocking-call"}, {flinktest.HotKey, "skew/hot-key"},
		{flinktest.SlowSink, "sink/slow"}, {flinktest.SlowSource, "code/cpu"},
	}
	jobs := make([]flinktest.SyntheticJob, 40)
	for i := range jobs {
		jobs[i] = flinktest.SyntheticJob{Name: fmt.Sprint("job-", i), Vertices: 10, Parallelism: 8}
		if i < 8 {
			jobs[i].Fault, jobs[i].At, jobs[i].FaultAge = faults[i%len(faults)].Fault, 1+i, 10*time.Minute
		}
	}
	cluster, r := flinktest.NewSynthetic(jobs...), newRig(b)
	r.onFlink(cluster.RoundTrip)
	r.start()
	defer r.stop()
	listed := r.app.fleet.Jobs(b.Context(), nil)
	require.Len(b, listed.Jobs, len(jobs))

	ctx, cancel := context.WithCancel(b.Context())
	var sweeping, diagnosing sync.WaitGroup
	defer sweeping.Wait()
	defer cancel()
	if duringSweep {
		sweeping.Go(func() {
			r.app.sweeps.Sweep(ctx)
			assert.Error(b, ctx.Err(), "the sweep must outlast the diagnoses")
		})
	}
	began := time.Now()
	for i, job := range jobs[:n] {
		diagnosing.Go(func() {
			run := diagnose.Job{Cluster: "prod", ID: cluster.JobID(i), Name: job.Name}
			e, err := r.app.investigations.Collect(ctx, run, flink.ForPerson)
			if assert.NoError(b, err) && assert.True(b, e.Report.Confirmed) && assert.Len(b, e.Report.Bottlenecks, 1) {
				assert.Equal(b, faults[i%len(faults)].rule, e.Report.Findings[0].Rule, job.Name)
				assert.Equal(b, job.FaultVertex(), e.Report.Findings[0].VertexID, job.Name)
				assert.Equal(b, flinktest.HotLine, e.Report.Bottlenecks[0].Frame, job.Name)
			}
		})
	}
	diagnosing.Wait()
	assert.LessOrEqual(b, cluster.Traffic().MostInFlight, 8)
	return time.Since(began)
}
