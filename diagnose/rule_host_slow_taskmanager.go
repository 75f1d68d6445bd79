package diagnose

var slowTaskManagerRule = rule{
	id:       "host/slow-taskmanager",
	needs:    []Data{DataMetrics, DataRates, DataSubtasks},
	explains: explainsBottleneck,
	check: atChokes(func(j *job, c *choke) *Finding {
		if c.spread.kind != spreadSlowHost || j.collecting(c) != nil {
			return nil
		}
		id := c.spread.slow[0].TaskManager
		host := Text("host", id)
		f := j.cause(c, "", c.spread.costs(), NewNote("evidence.same-host", host, Count("count", len(c.spread.slow))))
		f.Summary = NewNote("summary.slow-taskmanager", host, j.subject(c))
		if tm := j.taskManager(id); tm != nil && tm.CPU.Known {
			f.Evidence = append(f.Evidence, NewNote("evidence.host-cpu", host, Share("cpu", tm.CPU.Value)))
		}
		f.Advice = []Advice{advise("replace-host", Snippet{}, host)}
		f.WontHelp = wontHelp("keys-host")
		f.forecast = j.forecastEvenCost(c)
		return &f
	}),
}
