package diagnose

// Nothing is processed during the synchronous phase.
var syncPhaseRule = rule{
	id:       RuleID(phaseSync),
	needs:    []Data{DataPhases},
	explains: []RuleID{backToBackID, bottleneckID},
	check: inPhase(phaseSync, "summary.sync", func(j *job, s *slowCheckpoints, f *Finding) {
		f.Advice = []Advice{suggest("flush-earlier", Snippet{}, s.vertex.value())}
		if spot := s.vertex.spot; spot != nil && spot.inCheckpoint {
			f.Evidence = append(f.Evidence, NewNote("evidence.stacks", Exact("subtask", spot.profile.Subtask), Nested("spot", spot.note())))
		}
		if j.usesRocksDB() && s.vertex.isKeyed() {
			f.Advice = append(f.Advice, advise("rocksdb-sync", j.jobConfig(setting{"state.backend.rocksdb.thread.num", "4"})))
		}
		f.WontHelp = wontHelp("unaligned-own")
	}),
}
