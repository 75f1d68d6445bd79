package diagnose

var cpuRule = timeRule("code/cpu", "summary.cpu", func(j *job, c *choke, f *Finding) {
	f.Advice = []Advice{suggest("optimise", Snippet{}, j.place(c))}
	f.WontHelp = wontHelp("async-cpu")
	if len(c.hot) == 0 {
		return
	}
	if tm := j.taskManager(c.hot[0].TaskManager); tm != nil && tm.CPU.atLeast(j.limit(saturated)) {
		f.Evidence = append(f.Evidence, NewNote("evidence.host-cpu", Text("host", tm.ID), Share("cpu", tm.CPU.Value)))
		f.WontHelp = append(f.WontHelp, wontHelp("slots-without-cores")...)
	}
})
