package diagnose

var recoveryRule = rule{
	id:    "state/recovery",
	needs: []Data{DataPhases},
	check: func(j *job) (found []Finding) {
		for _, v := range j.vertices {
			// Without large state, a slow start is the operator's own open().
			if j.Checkpoints.Restored.IsZero() || float64(v.Restore) < j.limit(slowRestore) || float64(j.stateOf(v)) < j.limit(largeState) {
				continue
			}
			f := v.at(Info, NewNote("summary.recovery", v.value(), Span("duration", v.Restore)))
			if j.Failures != nil && j.Failures.Restarts.atLeast(2) {
				f.Severity = Warning
			}
			f.Evidence = []Note{NewNote("evidence.restore", Bytes("size", j.stateOf(v)), Span("duration", v.Restore), Time("at", j.Checkpoints.Restored))}
			local := setting{"state.backend.local-recovery", "true"}
			if j.versionAtLeast(1, 20) {
				local.key = "execution.state-recovery.from-local"
			}
			switch {
			case j.Checkpoints.Unaligned:
				f.WontHelp = wontHelp("local-unaligned")
			case j.Cluster.Config["state.backend.local-recovery"] != "true" && j.Cluster.Config["execution.state-recovery.from-local"] != "true":
				f.Advice = []Advice{advise("local-recovery", j.clusterConfig(local))}
			}
			f.Advice = append(f.Advice, suggest("smaller-restore", Snippet{}, v.value()))
			found = append(found, f)
		}
		return found
	},
}
