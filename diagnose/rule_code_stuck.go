package diagnose

var stuckRule = timeRule("code/stuck", "summary.stuck", func(j *job, c *choke, f *Finding) {
	still := filter(c.hot, c.standsStill)
	f.Subtasks = indexes(still)
	f.Evidence = append([]Note{NewNote("evidence.stuck", Subtasks("subtasks", f.Subtasks), Span("window", j.Window))}, f.Evidence[0])
	f.Advice = []Advice{advise("restart", Snippet{}), suggest("add-timeout", Snippet{}, j.place(c))}
	f.WontHelp = wontHelp("parallelism-stuck")
})
