package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

// With a handful of keys, some subtasks get two or three and others none.
var fewKeys = rule{
	id:         "skew/few-keys",
	needs:      []diagnose.Data{diagnose.DataMetrics, diagnose.DataSubtasks},
	explains:   explainsBottleneck,
	thresholds: []diagnose.Threshold{analysis.Saturated},
	check: forDistribution(analysis.FewKeys, func(p *pass, b *analysis.Bottleneck) {
		f := p.reportCause(b, "summary.few-keys")
		f.evidence("evidence.empty", subtasksValue(b.Distribution.Empty), diagnose.Exact("parallelism", b.Parallelism))
		f.add(ratesEvidence(b))
		f.adviseAgainstKeys(b, "advice.finer-key", 16*b.Parallelism)
		f.wontHelp("wont.parallelism-few-keys")
	}),
}
