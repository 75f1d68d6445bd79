package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

var upload = rule{
	id:         "checkpoint/upload",
	needs:      []diagnose.Data{diagnose.DataPhases},
	explains:   []diagnose.RuleID{"checkpoint/back-to-back"},
	thresholds: phaseThresholds,
	check: forPhase(analysis.PhaseUpload, "summary.upload", func(f *finding, slowest analysis.SlowestSubtask) {
		part := f.job.SlowCheckpoints.Latest.Part(slowest.Node.ID)
		perSubtask := float64(part.Written) / float64(len(part.Subtasks))
		f.evidence("evidence.upload", diagnose.Bytes("written", part.Written),
			diagnose.Bytes("speed", perSubtask/max(slowest.Subtask.Async.Seconds(), 0.001)))
		f.advise("advice.storage")
		switch {
		case part.InFlight > part.Written/2:
			f.advise("advice.debloat")
		case f.job.UsesRocksDB():
			f.advise("advice.upload-threads")
		}
		f.wontHelp("wont.unaligned-upload")
	}),
}
