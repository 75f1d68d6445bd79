package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

var windowState = rule{
	id:         "state/window",
	needs:      []diagnose.Data{diagnose.DataPhases},
	explains:   explainsLargeState,
	thresholds: []diagnose.Threshold{analysis.LargeState, analysis.StateHorizon},
	check: func(p *pass) {
		due := list.First(p.GrowingStates(), analysis.GrowingState.HasDeadline)
		for _, v := range p.Ordered {
			op := v.WindowOperator()
			if op == nil || !p.HasLargeState(v) && v != due.Node {
				continue
			}
			f := p.report(v, p.StateSeverity(v), "summary.window-state", diagnose.Text("operator", op.Name))
			f.evidence("evidence.state-size", diagnose.Bytes("size", p.StateOf(v)))
			if v == due.Node {
				f.Severity = due.Severity
				f.addDeadlines(due.Deadlines)
			}
			f.add(planEvidence(op))
			if op.SQLKind() == "" {
				f.advise("advice.aggregate-window")
			}
			f.advise("advice.smaller-window")
			f.adviseForDeadline(true)
			f.wontHelp("wont.ttl-window")
		}
	},
}
