package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

// A job that works off a backlog is saturated on purpose. The other rules leave its bottleneck alone.
var catchingUp = rule{
	id:         "capacity/catching-up",
	needs:      []diagnose.Data{diagnose.DataMetrics, diagnose.DataRates, diagnose.DataBacklog},
	explains:   explainsBottleneck,
	thresholds: []diagnose.Threshold{analysis.CatchUpTime, analysis.LagGrowth},
	check: func(p *pass) {
		for _, b := range p.Bottlenecks {
			if !b.CatchesUpIn.Known {
				continue
			}
			left := diagnose.Span("left", b.CatchesUpIn.Value)
			f := p.reportCause(b, "summary.catching-up", left)
			if d := p.DemandAt(b.Node); d.Rate.Known {
				f.evidence("evidence.catching-up", diagnose.Rate("rate", b.Total.In.Value),
					diagnose.Rate("input", d.Rate.Value))
			}
			f.advise("advice.wait", left)
			f.wontHelp("wont.restart-catching-up")
		}
	},
}
