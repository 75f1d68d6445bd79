package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

var syncLookup = rule{
	id:         "sql/sync-lookup",
	needs:      []diagnose.Data{diagnose.DataMetrics, diagnose.DataStacks},
	explains:   explainsBottleneck,
	thresholds: []diagnose.Threshold{analysis.HotSpotShare},
	check: forCause(analysis.CauseLookup, "summary.sync-lookup", func(f *finding, b *analysis.Bottleneck) {
		op := b.HotSpot.Operator
		if op != nil {
			f.add(planEvidence(op))
		}
		f.advise("advice.async-lookup")
		if op != nil && op.CacheHitRate.Known {
			f.advise("advice.larger-cache", diagnose.Share("hits", op.CacheHitRate.Value))
		} else {
			f.advise("advice.lookup-cache")
		}
		f.wontHelp("wont.ttl-lookup")
	}),
}
