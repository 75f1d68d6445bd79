package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

// Barriers travel among the records, so they queue wherever records do.
var barrierDelay = rule{
	id:         "checkpoint/barrier-delay",
	needs:      []diagnose.Data{diagnose.DataPhases},
	explains:   []diagnose.RuleID{"checkpoint/back-to-back"},
	thresholds: phaseThresholds,
	check:      forPhase(analysis.PhaseStartDelay, "summary.barrier-delay", explainBarrierDelay),
}

func explainBarrierDelay(f *finding, slowest analysis.SlowestSubtask) {
	f.adviseBarriers(slowest.Node)
	f.wontHelp("wont.storage-barriers")
	// With no bottleneck to blame, it may be clocks: the delay compares the JobManager's with a TaskManager's.
	if f.because == nil {
		f.advise("advice.check-pauses")
	}
}
