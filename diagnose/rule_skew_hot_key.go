package diagnose

// Uneven input alone is harmless; it matters once the loaded subtask saturates.
var hotKeyRule = rule{
	id:       "skew/hot-key",
	needs:    []Data{DataMetrics, DataSubtasks},
	explains: explainsBottleneck,
	check: atChokes(func(j *job, c *choke) *Finding {
		if c.spread.kind != spreadHotKey || j.collecting(c) != nil {
			return nil
		}
		f := j.cause(c, "summary.hot-key", j.rates(c), NewNote("evidence.keyed", c.origin().value()))
		j.adviseAgainstKeys(c, &f, "salt", java(
			"stream\n    .map(r -> withSalt(r, ThreadLocalRandom.current().nextInt(%d)))\n    .keyBy(r -> r.key + \"#\" + r.salt)\n    .window(...).aggregate(partial)\n    .keyBy(r -> r.key)\n    .window(...).aggregate(merge)",
			4*c.Parallelism))
		f.WontHelp = wontHelp("parallelism-hot-key")
		if f.forecast != nil {
			// More subtasks could at best take the ordinary keys off the hot one.
			limit := f.forecast.Now * c.spread.hotRate / max(c.spread.hotRate-c.spread.usualRate, minRate) / c.peakBusy()
			f.forecast.ScalingLimit = Measured(limit)
			f.forecast.Lines = append(f.forecast.Lines, NewNote("forecast.scaling-limit", Rate("limit", limit)))
		}
		return &f
	}),
}

// adviseAgainstKeys takes the slow work out from under the keys if it can be, and
// otherwise gives the advice id, which changes the keys.
func (j *job) adviseAgainstKeys(c *choke, f *Finding, id string, snippet Snippet) {
	if j.adviseRebalance(c, f) {
		return
	}
	// Which fix is right depends on the operator, which a first look does not know.
	if j.Window == 0 && len(c.Operators) > 1 {
		return
	}
	if c.isSQL() {
		id, snippet = "salt-sql", sql("SELECT k, SUM(part) FROM (\n  SELECT k, SUM(v) AS part FROM t\n  GROUP BY k, MOD(HASH_CODE(id), 64)\n) GROUP BY k")
	}
	f.Advice = append(f.Advice, advise(id, snippet, j.subject(c)))
	f.forecast = j.forecast(c, fix{change: NewNote("fix.even"), capacity: trueRate(c.hot) * float64(c.Parallelism)})
}
