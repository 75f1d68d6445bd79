package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

// Until the first shuffle, records stay on the subtask that read them.
var sourceSkew = rule{
	id:         "skew/source",
	needs:      []diagnose.Data{diagnose.DataMetrics, diagnose.DataSubtasks},
	explains:   explainsBottleneck,
	thresholds: []diagnose.Threshold{analysis.SkewFactor},
	check: forDistribution(analysis.UnevenSource, func(p *pass, b *analysis.Bottleneck) {
		source := vertexValue(b.Origin())
		var f *finding
		fixID := "advice.even-splits"
		if b.Origin().Parallelism == 1 {
			f, fixID = p.reportCause(b, "summary.single-reader"), "advice.parallel-source"
			f.evidence("evidence.single-reader", source)
		} else {
			f = p.reportCause(b, "summary.uneven-source")
			f.add(ratesEvidence(b))
			f.evidence("evidence.from-source", source)
		}
		f.adviseRebalance(b)
		f.advise(fixID, source)
		f.wontHelp("wont.parallelism-source")
	}),
}
