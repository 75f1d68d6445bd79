package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

// A shorter restore is lost in the rest of a restart.
var slowRestore = diagnose.NewThreshold("slow-restore", diagnose.UnitMillis, 15_000)

var slowRecovery = rule{
	id:         "state/recovery",
	needs:      []diagnose.Data{diagnose.DataPhases},
	thresholds: []diagnose.Threshold{slowRestore, analysis.LargeState},
	check: func(p *pass) {
		for _, v := range p.Ordered {
			// Without large state, a slow start is the operator's own open().
			if !p.Checkpoints.Restored.IsZero() && float64(v.Restore) >= p.Limit(slowRestore) && p.HasLargeState(v) {
				reportSlowRecovery(p, v)
			}
		}
	},
}

func reportSlowRecovery(p *pass, v *analysis.Node) {
	duration := diagnose.Span("duration", v.Restore)
	f := p.report(v, diagnose.Info, "summary.recovery", vertexValue(v), duration)
	if p.Failures != nil && len(p.Failures.Recent) >= 2 {
		f.Severity = diagnose.Warning
	}
	f.evidence("evidence.restore", diagnose.Bytes("size", p.StateOf(v)), duration,
		diagnose.Time("at", p.Checkpoints.Restored))
	if p.Checkpoints.Unaligned {
		f.wontHelp("wont.local-unaligned")
	} else {
		f.advise("advice.local-recovery")
	}
	f.advise("advice.smaller-restore", vertexValue(v))
}
