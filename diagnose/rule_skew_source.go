package diagnose

// Until the first shuffle, records stay on the subtask that read them.
var sourceSkewRule = rule{
	id:       "skew/source",
	needs:    []Data{DataMetrics, DataSubtasks},
	explains: explainsBottleneck,
	check: atChokes(func(j *job, c *choke) *Finding {
		if c.spread.kind != spreadSource || j.collecting(c) != nil {
			return nil
		}
		source := c.origin()
		f := j.cause(c, "summary.uneven-source", j.rates(c), NewNote("evidence.from-source", source.value()))
		id := "even-splits"
		if source.Parallelism == 1 {
			f, id = j.cause(c, "summary.single-reader", NewNote("evidence.single-reader", source.value())), "parallel-source"
		}
		j.adviseRebalance(c, &f)
		f.Advice = append(f.Advice, advise(id, Snippet{}, source.value()))
		f.WontHelp = wontHelp("parallelism-source")
		return &f
	}),
}
