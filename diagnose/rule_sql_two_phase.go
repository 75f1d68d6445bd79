package diagnose

import "strings"

// A plan with local aggregation says GlobalGroupAggregate instead.
var twoPhaseRule = rule{
	id:       "sql/two-phase",
	needs:    []Data{DataMetrics, DataStacks},
	explains: explainsBottleneck,
	check: atChokes(func(j *job, c *choke) *Finding {
		op := j.slowOperator(c)
		skewed := c.spread.kind == spreadHotKey || c.spread.kind == spreadFewKeys
		// With even keys, batching saves only state accesses.
		if op == nil || !op.is("GroupAggregate") || !skewed && j.timeCause(c) != "state/rocksdb" {
			return nil
		}
		f := j.cause(c, "summary.two-phase", NewNote("evidence.plan", Text("plan", op.Plan)))
		if skewed {
			f.Evidence = append(f.Evidence, j.rates(c))
			f.WontHelp = wontHelp("parallelism-hot-key")
		}
		f.Advice = []Advice{advise("two-phase", j.jobConfig(
			setting{"table.exec.mini-batch.enabled", "true"}, setting{"table.exec.mini-batch.allow-latency", "2 s"},
			setting{"table.exec.mini-batch.size", "5000"}, setting{"table.optimizer.agg-phase-strategy", "TWO_PHASE"}))}
		if strings.Contains(op.Plan, "DISTINCT") {
			f.Advice = append(f.Advice, advise("split-distinct", j.jobConfig(setting{"table.optimizer.distinct-agg.split.enabled", "true"})))
		}
		// The work moves to the subtasks that feed the aggregate.
		if len(c.in) == 1 && skewed {
			f.forecast = j.forecast(c, fix{change: NewNote("fix.two-phase"), capacity: trueRate(c.hot) * float64(c.in[0].from.Parallelism)})
		}
		return &f
	}),
}
