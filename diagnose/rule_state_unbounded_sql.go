package diagnose

var unboundedSQLRule = rule{
	id:       "state/unbounded-sql",
	needs:    []Data{DataPhases},
	explains: explainsLargeState,
	check: func(j *job) (found []Finding) {
		for _, g := range j.growingStates() {
			op := g.unboundedSQL()
			if op == nil {
				continue
			}
			f := g.at(j.growthHarm(g), NewNote("summary.unbounded-sql", Text("operator", op.Name)))
			f.Evidence = []Note{g.evidence(), NewNote("evidence.plan", Text("plan", op.Plan))}
			f.Advice = []Advice{j.sqlTTLAdvice()}
			if op.is("Join", "MultiJoin") {
				f.Advice = append(f.Advice, advise("interval-join", sql("... ON a.id = b.id\nAND b.ts BETWEEN a.ts AND a.ts + INTERVAL '1' HOUR")))
			}
			if j.versionAtLeast(1, 19) && op.is("Join", "GroupAggregate", "GlobalGroupAggregate") {
				f.Advice = append(f.Advice, suggest("ttl-hint", sql("SELECT /*+ STATE_TTL('a' = '1d') */ ...")))
			}
			f.WontHelp = wontHelp("resources-growth")
			found = append(found, f)
		}
		return found
	},
}

func (j *job) sqlTTLAdvice() Advice {
	return advise("sql-ttl", j.jobConfig(setting{"table.exec.state.ttl", "24 h"}))
}
