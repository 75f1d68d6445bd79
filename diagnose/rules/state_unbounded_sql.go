package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

var unboundedSQL = rule{
	id:         "state/unbounded-sql",
	needs:      []diagnose.Data{diagnose.DataPhases},
	explains:   explainsLargeState,
	thresholds: []diagnose.Threshold{analysis.StateGrowth, analysis.LargeState},
	check: func(p *pass) {
		for _, g := range p.GrowingStates() {
			op := g.UnboundedOperator()
			if op == nil {
				continue
			}
			f := p.report(g.Node, g.Severity, "summary.unbounded-sql", diagnose.Text("operator", op.Name))
			f.add(growthEvidence(g))
			f.add(planEvidence(op))
			f.adviseFrom(operatorEntry(op), diagnose.Text("operator", op.Name))
			f.wontHelp("wont.resources-growth")
		}
	},
}
