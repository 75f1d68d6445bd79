package diagnose

var windowStateRule = rule{
	id:       "state/window",
	needs:    []Data{DataPhases},
	explains: explainsLargeState,
	check: func(j *job) (found []Finding) {
		for _, v := range j.vertices {
			op := v.window()
			if op == nil || float64(j.stateOf(v)) < j.limit(largeState) {
				continue
			}
			f := v.at(j.stateHarm(v), NewNote("summary.window-state", Text("operator", op.Name)))
			f.Evidence = []Note{NewNote("evidence.state-size", Bytes("size", j.stateOf(v))), NewNote("evidence.plan", Text("plan", op.Plan))}
			if op.sqlKind() == "" {
				f.Advice = []Advice{advise("aggregate-window", java(".window(...)\n.aggregate(new MyAggregateFunction(), new MyProcessWindowFunction())"))}
			}
			f.Advice = append(f.Advice, advise("smaller-window", Snippet{}))
			f.WontHelp = wontHelp("ttl-window")
			found = append(found, f)
		}
		return found
	},
}
