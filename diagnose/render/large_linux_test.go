package render

import (
	"io"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

// BenchmarkLargeJob diagnoses, words and draws 100 vertices at parallelism 1,000
// with a profile of 50,000 frames, in turn with a tenth of the vertices and frames.
// It reports CPU time, and the peak memory of the process with both jobs in it.
func BenchmarkLargeJob(b *testing.B) {
	var usage syscall.Rusage
	cpu := func() time.Duration {
		require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	report := func(s *diagnose.Snapshot) time.Duration {
		start := cpu()
		r := rules.Diagnose(s, diagnose.Settings{})
		require.NoError(b, painter.Words.Document(s, r).WriteMarkdown(io.Discard, painter.Report(s, r)))
		return cpu() - start
	}
	tenth, full := largeJob(10, 1000, 5_000), largeJob(100, 1000, 50_000)
	var tenthTime, fullTime time.Duration
	for b.Loop() {
		tenthTime += report(tenth)
		fullTime += report(full)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(tenthTime.Milliseconds())/float64(b.N), "cpu-ms/tenth")
	b.ReportMetric(float64(fullTime.Milliseconds())/float64(b.N), "cpu-ms/full")
	b.ReportMetric(float64(fullTime)/float64(tenthTime), "full/tenth")
	b.ReportMetric(float64(usage.Maxrss)*1024/1e6, "peak-MB")
}
