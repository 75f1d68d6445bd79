package diagnose

import "strings"

// The planner moves a filter up wherever it can prove that safe. Where it has not,
// only the query's author can tell, so the advice says when the move is right.
var lateFilterRule = rule{
	id:       "sql/late-filter",
	needs:    []Data{DataMetrics, DataRates},
	explains: explainsBottleneck,
	check: atChokes(func(j *job, c *choke) *Finding {
		slow := j.slowOperator(c)
		// After a grouping or a ranking, a filter is on their result and cannot move.
		if slow == nil || !slow.is("Join", "IntervalJoin", "TemporalJoin", "LookupJoin", "OverAggregate", "Correlate", "ChangelogNormalize") || j.hangs(c) {
			return nil
		}
		late := c.filterAfter(slow)
		if late == nil || !late.In.atLeast(1) || !late.Out.below(j.limit(filterKeeps)*late.In.Value) {
			return nil
		}
		kept := late.Out.Value / late.In.Value
		f := j.cause(c, "summary.late-filter",
			NewNote("evidence.filter", Text("filter", late.Name), Share("dropped", 1-kept), j.subject(c)), NewNote("evidence.plan", Text("plan", late.Plan)))
		f.Advice = []Advice{advise("filter-first", sql("SELECT ... FROM (\n  SELECT * FROM source_table WHERE <condition>\n) ..."), j.subject(c))}
		return &f
	}),
}

// filterAfter returns the step that follows op if it is a filter, and else nil.
func (v *vertex) filterAfter(op *Operator) *Operator {
	var next *Operator
	for i := range v.Operators {
		if &v.Operators[i] != op {
			continue
		}
		if i+1 < len(v.Operators) && v.Operators[i+1].Depth == op.Depth+1 {
			next = &v.Operators[i+1]
		} else if len(v.out) == 1 && len(v.out[0].to.Operators) > 0 {
			next = &v.out[0].to.Operators[0]
		}
	}
	if next == nil || !next.is("Calc") || !strings.Contains(next.Plan, "where=") {
		return nil
	}
	return next
}
