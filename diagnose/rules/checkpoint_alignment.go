package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

// A subtask waits from its first barrier to its last, so its inputs are uneven.
var alignment = rule{
	id:         "checkpoint/alignment",
	needs:      []diagnose.Data{diagnose.DataPhases},
	explains:   []diagnose.RuleID{"checkpoint/back-to-back"},
	thresholds: phaseThresholds,
	check: forPhase(analysis.PhaseAlignment, "summary.alignment", func(f *finding, slowest analysis.SlowestSubtask) {
		f.adviseBarriers(slowest.Node)
		f.wontHelp("wont.storage-barriers")
	}),
}
