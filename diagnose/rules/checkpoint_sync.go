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
		switch {
		// With large keyed state, the time is the backend's and not that of the job's own code.
		case f.job.UsesRocksDB() && v.IsKeyed() && f.job.HasLargeState(v):
			f.advise("advice.rocksdb-sync")
			if f.job.OptionIs("state.backend.rocksdb.timer-service.factory", "heap") {
				f.advise("advice.rocksdb-timers")
			}
		case f.adviseFrom(sinkEntries(v)):
		case v.IsKeyed() && f.job.HasLargeState(v):
		case !f.advise("advice.smaller-snapshot", vertexValue(v)):
			f.advise("advice.stuck-checkpoint", vertexValue(v))
		}
		f.wontHelp("wont.unaligned-own")
	}),
}
