package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

// A sink has no output to wait for, so a slow one reads as busy and never as backpressured.
var slowSink = rule{
	id:         "sink/slow",
	needs:      []diagnose.Data{diagnose.DataMetrics, diagnose.DataStacks},
	explains:   explainsBottleneck,
	thresholds: []diagnose.Threshold{analysis.HotSpotShare},
	check: forCause(analysis.CauseSink, "summary.slow-sink", func(f *finding, b *analysis.Bottleneck) {
		if !f.adviseFrom(entriesOf(b.HotSpot.Path), placeValue(b)) {
			f.advise("advice.sink-batch", placeValue(b))
		}
		f.wontHelp("wont.upstream-sink")
	}),
}
