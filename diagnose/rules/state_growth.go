package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

// REST does not show whether a TTL is set, so the rule goes by what the state does.
var stateGrowth = rule{
	id:         "state/growth",
	needs:      []diagnose.Data{diagnose.DataPhases},
	explains:   explainsLargeState,
	thresholds: []diagnose.Threshold{analysis.StateGrowth, analysis.LargeState, analysis.StateHorizon},
	check: func(p *pass) {
		for _, g := range p.GrowingStates() {
			// A window fills until it closes, and the SQL rule has the better advice.
			// A TTL would drop the records that wait for an input that is behind.
			if g.WindowOperator() != nil || g.UnboundedOperator() != nil || p.DriftInto(g.Node) != nil {
				continue
			}
			f := p.report(g.Node, g.Severity, "summary.state-growth", vertexValue(g.Node))
			f.add(growthEvidence(g))
			f.addDeadlines(g.Deadlines)
			switch {
			case !g.IsKeyed():
				f.advise("advice.operator-state", vertexValue(g.Node))
				f.wontHelp("wont.ttl-operator-state")
			case g.IsSQL():
				if !f.adviseFrom(operatorEntry(&g.Operators[0])) {
					f.advise("advice.sql-ttl")
				}
			default:
				adviseTTL(f)
			}
			f.adviseForDeadline(g.IsKeyed())
		}
	},
}

func adviseTTL(f *finding) {
	fixID := "advice.ttl"
	if f.job.UsesHeap() {
		fixID = "advice.heap-ttl"
	}
	f.advise(fixID)
	if f.job.UsesRocksDB() {
		f.wontHelp("wont.incremental-cleanup")
	}
}
