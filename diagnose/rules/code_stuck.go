package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

var stuck = rule{
	id:         "code/stuck",
	needs:      []diagnose.Data{diagnose.DataMetrics, diagnose.DataStacks},
	explains:   explainsBottleneck,
	thresholds: []diagnose.Threshold{analysis.Saturated},
	check: forEachBottleneck(func(p *pass, b *analysis.Bottleneck) {
		if b.Cause != analysis.CauseStuck {
			return
		}
		still := list.Filter(b.Saturated, b.StandsStill)
		f := p.reportCause(b, "summary.stuck")
		f.Subtasks = analysis.Indexes(still)
		f.evidence("evidence.stuck", subtasksValue(still), diagnose.Span("window", p.Window))
		f.add(stacksEvidence(b.HotSpot))
		known := f.adviseFrom(entriesOf(b.HotSpot.Path))
		f.advise("advice.restart")
		if !known {
			f.advise("advice.add-timeout", placeValue(b))
		}
		f.wontHelp("wont.parallelism-stuck")
	}),
}
