package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

var serialization = rule{
	id:         "code/serialization",
	needs:      []diagnose.Data{diagnose.DataMetrics, diagnose.DataStacks},
	explains:   explainsBottleneck,
	thresholds: []diagnose.Threshold{analysis.HotSpotShare},
	check: forCause(analysis.CauseSerialization, "summary.serialization", func(f *finding, b *analysis.Bottleneck) {
		spot := b.HotSpot
		f.adviseFrom(entriesOf(spot.Path), placeValue(b), libraryValue(spot.Path))
		// With no user frame in sight, this is Flink copying records between chained operators.
		if spot.Hops > 0 && spot.UserFrame == "" && !spot.InSink {
			f.advise("advice.object-reuse")
		}
	}),
}
