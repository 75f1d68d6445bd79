package diagnose

// With a handful of keys, some subtasks get two or three and others none.
var fewKeysRule = rule{
	id:       "skew/few-keys",
	needs:    []Data{DataMetrics, DataSubtasks},
	explains: explainsBottleneck,
	check: atChokes(func(j *job, c *choke) *Finding {
		if c.spread.kind != spreadFewKeys || j.collecting(c) != nil {
			return nil
		}
		f := j.cause(c, "summary.few-keys",
			NewNote("evidence.empty", Subtasks("subtasks", indexes(c.spread.empty)), Exact("parallelism", c.Parallelism)), j.rates(c))
		j.adviseAgainstKeys(c, &f, "finer-key", java("stream.keyBy(r -> r.key + \"#\" + Math.floorMod(r.id.hashCode(), %d))", 16*c.Parallelism))
		f.WontHelp = wontHelp("parallelism-few-keys")
		return &f
	}),
}
