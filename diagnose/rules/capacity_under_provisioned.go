package rules

import (
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

// Even saturation is also reported beside a cause in the code, since more subtasks
// are the fix that needs no new code; but not where they would change nothing.
var underProvisioned = rule{
	id:         "capacity/under-provisioned",
	needs:      []diagnose.Data{diagnose.DataMetrics, diagnose.DataRates, diagnose.DataSubtasks},
	explains:   explainsBottleneck,
	thresholds: []diagnose.Threshold{analysis.Saturated, analysis.TargetBusy},
	check:      forDistribution(analysis.Even, checkProvisioning),
}

// scalesOut is false where a bottleneck's time goes to something that more subtasks would not share.
func scalesOut(b *analysis.Bottleneck) bool {
	switch b.Cause {
	case analysis.CauseLock, analysis.CauseAsyncQueue, analysis.CauseStuck, analysis.CauseReader,
		analysis.CauseCheckpoint:
		return false
	}
	return true
}

func checkProvisioning(p *pass, b *analysis.Bottleneck) {
	if !scalesOut(b) || !whyNotWiden(p.Job, b.Node).IsZero() || b.Lag != nil && b.Lag.InBursts {
		return
	}
	f := p.reportCause(b, "summary.under-provisioned")
	f.evidence("evidence.true-rate", diagnose.Count("count", b.Parallelism),
		diagnose.Rate("each", analysis.TrueRate(b.Saturated)), diagnose.Rate("total", b.Total.In.Value))
	if d := p.DemandAt(b.Node); d.Rate.Known {
		f.evidence("evidence.demand", diagnose.Rate("demand", d.Rate.Value))
	}
	f.adviseScaling(b)
	// Subtasks that queue for a lock or a slow database are evenly saturated too.
	if b.HotSpot == nil {
		f.Summary = diagnose.NewNote("summary.evenly-saturated", operatorValue(b))
		f.evidence("evidence.unsampled")
		if len(f.Advice) > 0 {
			f.Advice[0].Risk = diagnose.NewNote("risk.scale-unsampled")
		}
	}
	competes := func(other *analysis.Node) bool {
		return other != b.Node && other.SlotSharingGroup == b.SlotSharingGroup &&
			other.Total.Busy.AtLeast(0.5) && p.HasLargeState(other)
	}
	if slices.ContainsFunc(p.Ordered, competes) {
		f.advise("advice.slot-group", vertexValue(b.Node))
	}
}
