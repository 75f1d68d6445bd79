package rules

import (
	"math"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

const defaultAsyncCapacity = 100

// A task that waits for room in its async queue reads as busy, yet uses no CPU.
var asyncCapacity = rule{
	id:         "code/async-capacity",
	needs:      []diagnose.Data{diagnose.DataMetrics, diagnose.DataStacks},
	explains:   explainsBottleneck,
	thresholds: []diagnose.Threshold{analysis.HotSpotShare},
	check: forCause(analysis.CauseAsyncQueue, "summary.async-capacity", func(f *finding, b *analysis.Bottleneck) {
		// REST hides the capacity, but throughput is proportional to it.
		now := max(b.Total.In.Value, analysis.MinRate)
		factor := int(min(max(math.Ceil(f.job.NeededCapacity(b.Node)/now), 2), 100))
		times, capacity := diagnose.Exact("times", factor), diagnose.Exact("capacity", factor*defaultAsyncCapacity)
		if f.advise("advice.async-capacity", operatorValue(b), times, capacity) {
			change := diagnose.NewNote("fix.async", times)
			f.expect(b, effect{change: change, capacity: now * float64(factor), asyncFactor: factor})
		}
		f.wontHelp("wont.cpu-waiting")
	}),
}
