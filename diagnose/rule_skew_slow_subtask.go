package diagnose

// Behind a rebalance, the bottleneck can be the subtask with the fewest records.
var slowSubtaskRule = rule{
	id:       "skew/slow-subtask",
	needs:    []Data{DataMetrics, DataRates, DataSubtasks},
	explains: explainsBottleneck,
	check: atChokes(func(j *job, c *choke) *Finding {
		if c.spread.kind != spreadSlowSubtask || j.collecting(c) != nil {
			return nil
		}
		slow := c.spread.slow[0]
		f := j.cause(c, "summary.slow-subtask", c.spread.costs())
		f.Advice = []Advice{suggest("compare-subtasks", Snippet{}, Exact("subtask", slow.Index), Text("host", slow.TaskManager))}
		if c.origin().isKeyed() {
			f.Advice = append(f.Advice, suggest("costly-key", Snippet{}))
		}
		f.WontHelp = wontHelp("rebalance-slow")
		f.forecast = j.forecastEvenCost(c)
		return &f
	}),
}

// forecastEvenCost is for slow subtasks that become as fast as their peers.
func (j *job) forecastEvenCost(c *choke) *Forecast {
	return j.forecast(c, fix{change: NewNote("fix.even-cost"), capacity: float64(len(c.active)) / max(c.spread.usualCost, 1e-6)})
}
