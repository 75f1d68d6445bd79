package diagnose

// Keys can be perfectly even while subtasks are not: each owns whole key groups.
var keyGroupsRule = rule{
	id:       "skew/key-groups",
	needs:    []Data{DataMetrics, DataSubtasks},
	explains: explainsBottleneck,
	check: atChokes(func(j *job, c *choke) *Finding {
		if c.spread.kind != spreadKeyGroups || j.collecting(c) != nil {
			return nil
		}
		keyed := c.origin()
		groups, p := keyed.MaxParallelism, max(keyed.Parallelism, 1)
		f := j.cause(c, "summary.key-groups",
			NewNote("evidence.key-groups", Exact("groups", groups), Exact("parallelism", p), Exact("most", (groups+p-1)/p), Exact("least", groups/p)),
			j.rates(c))
		j.adviseScaling(c, &f)
		f.WontHelp = wontHelp("salt-key-groups")
		return &f
	}),
}
