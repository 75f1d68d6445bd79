package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
)

var unboundedSQL = rule{
	id:         "state/unbounded-sql",
	needs:      []diagnose.Data{diagnose.DataPhases},
	explains:   explainsLargeState,
	thresholds: []diagnose.Threshold{analysis.StateGrowth, analysis.LargeState, analysis.StateHorizon},
	check: func(p *pass) {
		for _, g := range p.GrowingStates() {
			op := g.UnboundedOperator()
			if op == nil {
				continue
			}
			f := p.report(g.Node, g.Severity, "summary.unbounded-sql", diagnose.Text("operator", op.Name))
			f.add(growthEvidence(g))
			f.addDeadlines(g.Deadlines)
			f.add(planEvidence(op))
			operator := diagnose.Text("operator", op.Name)
			inputs := 1
			if op.SQLKind() == "Join" {
				inputs = 2
			}
			if knowledge.SQLOperatorOf(*op).CanExpire() && p.GetsUpdates(g.Node, op) {
				f.wontHelp("wont.ttl-updates")
			} else {
				f.adviseFrom(operatorEntry(op), operator, diagnose.Exact("inputs", inputs))
			}
			// Every way to let the state expire is forbidden where the job reads changes.
			if len(f.Advice) == 0 {
				f.advise("advice.table-sized-state", operator)
			}
			f.adviseForDeadline(true)
			f.wontHelp("wont.resources-growth")
		}
	},
}
