package rules

import (
	"cmp"
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// State follows distinct keys rather than traffic, so it varies more.
var stateSkewFactor = diagnose.NewThreshold("state-skew-factor", diagnose.UnitFactor, 3)

// A checkpoint or restore takes as long as its largest subtask.
var stateSkew = rule{
	id:         "skew/state",
	needs:      []diagnose.Data{diagnose.DataPhases},
	explains:   []diagnose.RuleID{"checkpoint/upload", "checkpoint/sync"},
	thresholds: []diagnose.Threshold{stateSkewFactor, analysis.LargeState},
	check: func(p *pass) {
		for _, v := range p.Ordered {
			if part := p.Checkpoints.LatestCompleted().Part(v.ID); part != nil && len(part.Subtasks) > 1 {
				checkStateSkew(p, v, part.Subtasks)
			}
		}
	},
}

func checkStateSkew(p *pass, v *analysis.Node, subtasks []diagnose.SubtaskCheckpoint) {
	largest := slices.MaxFunc(subtasks, func(a, b diagnose.SubtaskCheckpoint) int {
		return cmp.Compare(a.Size, b.Size)
	})
	others := list.Filter(subtasks, func(s diagnose.SubtaskCheckpoint) bool { return s.Index != largest.Index })
	usual := list.Median(others, func(s diagnose.SubtaskCheckpoint) float64 { return float64(s.Size) })
	if float64(largest.Size) < max(p.Limit(stateSkewFactor)*usual, p.Limit(analysis.LargeState)/2) {
		return
	}
	f := p.report(v, p.StateSeverity(v), "summary.state-skew", vertexValue(v))
	f.Subtasks = []int{largest.Index}
	f.evidence("evidence.state-skew", diagnose.Exact("subtask", largest.Index),
		diagnose.Bytes("size", largest.Size), diagnose.Bytes("usual", usual))
	f.advise("advice.large-key")
	f.wontHelp("wont.parallelism-hot-key")
}
