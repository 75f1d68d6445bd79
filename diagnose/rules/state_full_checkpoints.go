package rules

import (
	"slices"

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
		// Even an incremental job writes its first checkpoint whole.
		last := list.Last(p.CompletedCheckpoints(), 3)
		latest := last[len(last)-1]
		incremental := slices.ContainsFunc(last, func(c diagnose.Checkpoint) bool { return c.Written < c.Size })
		if len(last) < 2 || incremental || float64(latest.StateSize()) < p.Limit(analysis.LargeState) {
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
