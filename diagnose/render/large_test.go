package render

import (
	"io"
	"runtime"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
)

func TestLargeJobSaysWhatItLeftOut(t *testing.T) {
	s := largeJob(100, 1000, 50_000)
	pictures := painter.Report(s, diagnose.Diagnose(s, diagnose.Settings{}))

	alts := map[string]string{}
	for _, p := range pictures {
		alts[p.Name] = p.Alt
		size := decoded(t, p).Bounds().Size()
		assert.LessOrEqual(t, size.Y, size.X*8/5, "%s would shrink in a preview", p.Name)
		assert.LessOrEqual(t, utf8.RuneCountInString(p.Alt), maxAlt)
		assert.Contains(t, p.Alt, "Synthetic data")
	}
	assert.Regexp(t, `\d+ calls under 1% each are not drawn`, alts["flame-graph.png"])
	assert.Regexp(t, `bottleneck is GroupAggregate\[100\].* Shows the \d+ of 100 vertices`, alts["job-graph.png"])
	assert.Contains(t, alts["subtask-load.png"], "The busiest of 1000 subtasks is subtask 1:")
}

// BenchmarkLargeJob diagnoses, words and draws 100 vertices at parallelism 1,000
// with a profile of 50,000 frames, and in turn a tenth of each. With -cpu 1 its
// times are CPU times.
func BenchmarkLargeJob(b *testing.B) {
	tenth, full := largeJob(10, 1000, 5_000), largeJob(100, 1000, 50_000)
	report := func(s *diagnose.Snapshot) time.Duration {
		start := time.Now()
		r := diagnose.Diagnose(s, diagnose.Settings{})
		require.NoError(b, painter.Words.Document(s, r).WriteMarkdown(io.Discard, painter.Report(s, r)))
		return time.Since(start)
	}
	var tenthTime, fullTime time.Duration
	for b.Loop() {
		tenthTime += report(tenth)
		fullTime += report(full)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(tenthTime.Seconds()*1000/float64(b.N), "ms/tenth")
	b.ReportMetric(fullTime.Seconds()*1000/float64(b.N), "ms/full")
	b.ReportMetric(float64(fullTime)/float64(tenthTime), "full/tenth")
	b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
}
