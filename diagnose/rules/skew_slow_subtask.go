package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

// Behind a rebalance, the bottleneck can be the subtask with the fewest records.
var slowSubtask = rule{
	id:         "skew/slow-subtask",
	needs:      []diagnose.Data{diagnose.DataMetrics, diagnose.DataRates, diagnose.DataSubtasks},
	explains:   explainsBottleneck,
	thresholds: []diagnose.Threshold{analysis.SlowFactor},
	check: forDistribution(analysis.SlowSubtask, func(p *pass, b *analysis.Bottleneck) {
		slow := b.Distribution.Slow[0]
		f := p.reportCause(b, "summary.slow-subtask")
		f.add(costsEvidence(b.Distribution))
		f.advise("advice.compare-subtasks", diagnose.Exact("subtask", slow.Index),
			diagnose.Text("host", slow.TaskManager))
		if b.Origin().IsKeyed() {
			f.advise("advice.costly-key")
		}
		adaptive := b.Origin().FedBy("REBALANCE", "RESCALE") && f.advise("advice.adaptive-partitioner")
		if !adaptive && !p.OptionIs("taskmanager.network.adaptive-partitioner.enabled", "true") {
			f.wontHelp("wont.rebalance-slow")
		}
		f.expectEvenCost(b)
	}),
}
