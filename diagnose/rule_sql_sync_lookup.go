package diagnose

var syncLookupRule = timeRule("sql/sync-lookup", "summary.sync-lookup", func(j *job, c *choke, f *Finding) {
	f.Advice = []Advice{advise("async-lookup", sql("SELECT /*+ LOOKUP('table'='dim', 'async'='true', 'capacity'='100') */ ..."))}
	cache := advise("lookup-cache", sql("'lookup.cache' = 'PARTIAL',\n'lookup.partial-cache.max-rows' = '100000',\n'lookup.partial-cache.expire-after-write' = '10 min'"))
	if op := c.spot.operator; op != nil {
		f.Evidence = append(f.Evidence, NewNote("evidence.plan", Text("plan", op.Plan)))
		if op.CacheHitRate.Known {
			cache.Action = NewNote("advice.larger-cache", Share("hits", op.CacheHitRate.Value))
		}
	}
	f.Advice = append(f.Advice, cache)
	f.WontHelp = wontHelp("ttl-lookup")
})
