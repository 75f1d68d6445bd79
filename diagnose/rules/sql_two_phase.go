package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

// A plan with local aggregation says GlobalGroupAggregate instead.
var twoPhase = rule{
	id:         "sql/two-phase",
	needs:      []diagnose.Data{diagnose.DataMetrics, diagnose.DataStacks},
	explains:   explainsBottleneck,
	thresholds: []diagnose.Threshold{analysis.SkewFactor, analysis.HotSpotShare},
	check: forEachBottleneck(func(p *pass, b *analysis.Bottleneck) {
		op := b.SlowOperator
		skewed := b.Distribution.Kind == analysis.HotKey || b.Distribution.Kind == analysis.FewKeys
		// With even keys, batching saves only state accesses.
		if op == nil || op.SQLKind() != "GroupAggregate" || !skewed && b.Cause != analysis.CauseRocksDB {
			return
		}
		f := p.reportCause(b, "summary.two-phase")
		f.add(planEvidence(op))
		if skewed {
			f.add(ratesEvidence(b))
			f.wontHelp("wont.parallelism-hot-key")
		}
		if !p.Version().AtLeast("2.3") && mayDropRows(op.Plan) {
			f.wontHelp("wont.mini-batch-retractions")
			return
		}
		if f.advise("advice.two-phase") && len(b.In) == 1 && skewed {
			// The work moves to the subtasks that feed the aggregate.
			capacity := analysis.TrueRate(b.Saturated) * float64(b.In[0].From.Parallelism)
			f.expect(b, effect{change: diagnose.NewNote("fix.two-phase"), capacity: capacity})
		}
		if strings.Contains(op.Plan, "DISTINCT") {
			f.advise("advice.split-distinct")
		}
	}),
}

// An aggregate over updating input has functions such as SUM_RETRACT(x) in its plan.
var retractingFunction = regexp.MustCompile(`(\w+)_RETRACT\(`)

// mayDropRows reports whether mini-batch could run the aggregate without a local
// phase on updating input. That loses rows before Flink 2.3 (FLINK-35661).
func mayDropRows(plan string) bool {
	return slices.ContainsFunc(retractingFunction.FindAllStringSubmatch(plan, -1), func(match []string) bool {
		return !slices.Contains([]string{"COUNT", "SUM", "SUM0", "AVG", "MIN", "MAX"}, match[1])
	})
}
