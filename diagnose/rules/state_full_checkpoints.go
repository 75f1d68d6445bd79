package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// Flink has no flag for this in its REST API; writing every byte each time is the sign.
var fullCheckpoints = rule{
	id:         "state/full-checkpoints",
	needs:      []diagnose.Data{diagnose.DataPhases},
	explains:   []diagnose.RuleID{"checkpoint/upload"},
	thresholds: []diagnose.Threshold{analysis.LargeState},
	check: func(p *pass) {
		last := list.Last(p.CompletedCheckpoints(), 3)
		latest := last[len(last)-1]
		if len(last) < 2 || p.CheckpointsAreIncremental() ||
			float64(latest.StateSize()) < p.Limit(analysis.LargeState) {
			return
		}
		size := diagnose.Bytes("size", latest.Size)
		f := p.report(nil, diagnose.Info, "summary.full-checkpoints", size)
		if s := p.SlowCheckpoints; s != nil && s.Phase == analysis.PhaseUpload {
			f.Severity = s.Severity
		}
		f.evidence("evidence.full", diagnose.Count("count", len(last)), size,
			diagnose.Span("duration", p.UsualCheckpointDuration()))
		if p.UsesHeap() {
			f.advise("advice.to-rocksdb")
			f.wontHelp("wont.incremental-heap")
		} else {
			f.advise("advice.incremental")
		}
	},
}
