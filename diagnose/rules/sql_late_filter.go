package rules

import (
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
)

// A filter that keeps more than this saves too little by moving.
var filterKeeps = diagnose.NewThreshold("filter-keeps", diagnose.UnitShare, 0.3)

// The planner moves a filter up wherever it can prove that safe. Where it has not,
// only the query's author can tell, so the advice says when the move is right.
var lateFilter = rule{
	id:         "sql/late-filter",
	needs:      []diagnose.Data{diagnose.DataMetrics, diagnose.DataRates},
	explains:   explainsBottleneck,
	thresholds: []diagnose.Threshold{filterKeeps},
	check: forEachBottleneck(func(p *pass, b *analysis.Bottleneck) {
		if b.SlowOperator == nil || b.Hung {
			return
		}
		if known := knowledge.SQLOperatorOf(*b.SlowOperator); known == nil || !known.FilterCanPrecede {
			return
		}
		late := filterAfter(b.Node, b.SlowOperator)
		if late == nil || !late.In.AtLeast(1) || !late.Out.Below(p.Limit(filterKeeps)*late.In.Value) {
			return
		}
		f := p.reportCause(b, "summary.late-filter")
		f.evidence("evidence.filter", diagnose.Text("filter", abbreviate.Name(late.Name)),
			diagnose.Share("dropped", 1-late.Out.Value/late.In.Value), operatorValue(b))
		f.add(planEvidence(late))
		f.advise("advice.filter-first", operatorValue(b))
	}),
}

// filterAfter returns the step that follows op if it is a filter, and else nil.
func filterAfter(v *analysis.Node, op *diagnose.Operator) *diagnose.Operator {
	var next *diagnose.Operator
	for i := range v.Operators {
		if &v.Operators[i] != op {
			continue
		}
		if i+1 < len(v.Operators) && v.Operators[i+1].Depth == op.Depth+1 {
			next = &v.Operators[i+1]
		} else if len(v.Out) == 1 && len(v.Out[0].To.Operators) > 0 {
			next = &v.Out[0].To.Operators[0]
		}
	}
	if next == nil || next.SQLKind() != "Calc" || !strings.Contains(next.Plan, "where=") {
		return nil
	}
	return next
}
