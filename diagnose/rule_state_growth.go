package diagnose

// explainsLargeState is what too much state leads to.
var explainsLargeState = []RuleID{RuleID(phaseUpload), RuleID(phaseSync), "state/rocksdb"}

// REST does not show whether a TTL is set, so the rule goes by what the state does.
var stateGrowthRule = rule{
	id:       "state/growth",
	needs:    []Data{DataPhases},
	explains: explainsLargeState,
	check: func(j *job) (found []Finding) {
		for _, g := range j.growingStates() {
			// A window fills until it closes, and the SQL rule has the better advice.
			if g.window() != nil || g.unboundedSQL() != nil {
				continue
			}
			f := g.at(j.growthHarm(g), NewNote("summary.state-growth", g.value()))
			f.Evidence = []Note{g.evidence()}
			switch {
			case !g.isKeyed():
				f.Advice, f.WontHelp = []Advice{suggest("operator-state", Snippet{}, g.value())}, wontHelp("ttl-operator-state")
			case g.isSQL():
				f.Advice = []Advice{j.sqlTTLAdvice()}
			default:
				f.Advice = []Advice{j.ttlAdvice()}
				if j.usesRocksDB() {
					f.WontHelp = wontHelp("incremental-cleanup")
				}
			}
			found = append(found, f)
		}
		return found
	},
}

func (j *job) ttlAdvice() Advice {
	day, cleanup := "Time.days(1)", ".cleanupIncrementally(10, false)"
	if j.versionAtLeast(1, 19) {
		day = "Duration.ofDays(1)"
	}
	switch {
	case j.usesHeap():
	case j.versionAtLeast(1, 20):
		cleanup = ".cleanupInRocksdbCompactFilter(1000, Duration.ofDays(1))"
	default:
		cleanup = ".cleanupInRocksdbCompactFilter(1000)"
	}
	advice := advise("ttl", java("descriptor.enableTimeToLive(\n    StateTtlConfig.newBuilder(%s)\n        %s\n        .build());", day, cleanup))
	if !j.versionAtLeast(2, 2) {
		advice.Risk = NewNote("risk.ttl-restore")
	}
	return advice
}
