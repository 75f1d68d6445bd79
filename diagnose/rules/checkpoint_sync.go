package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

// Nothing is processed during the synchronous phase.
var syncPhase = rule{
	id:         "checkpoint/sync",
	needs:      []diagnose.Data{diagnose.DataPhases},
	explains:   []diagnose.RuleID{"checkpoint/back-to-back", bottleneckID},
	thresholds: phaseThresholds,
	check: forPhase(analysis.PhaseSync, "summary.sync", func(f *finding, slowest analysis.SlowestSubtask) {
		v := slowest.Node
		if v.Stacks != nil && v.Stacks.InCheckpoint {
			f.add(stacksEvidence(v.Stacks))
		}
		f.advise("advice.flush-earlier", vertexValue(v))
		if f.job.UsesRocksDB() && v.IsKeyed() {
			f.advise("advice.rocksdb-sync")
		}
		f.wontHelp("wont.unaligned-own")
	}),
}
