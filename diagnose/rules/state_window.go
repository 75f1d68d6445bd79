package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

var windowState = rule{
	id:         "state/window",
	needs:      []diagnose.Data{diagnose.DataPhases},
	explains:   explainsLargeState,
	thresholds: []diagnose.Threshold{analysis.LargeState},
	check: func(p *pass) {
		for _, v := range p.Ordered {
			op := v.WindowOperator()
			if op == nil || !p.HasLargeState(v) {
				continue
			}
			f := p.report(v, p.StateSeverity(v), "summary.window-state", diagnose.Text("operator", op.Name))
			f.evidence("evidence.state-size", diagnose.Bytes("size", p.StateOf(v)))
			f.add(planEvidence(op))
			if op.SQLKind() == "" {
				f.advise("advice.aggregate-window")
			}
			f.advise("advice.smaller-window")
			f.wontHelp("wont.ttl-window")
		}
	},
}
