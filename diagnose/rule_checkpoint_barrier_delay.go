package diagnose

// Barriers travel among the records, so they queue wherever records do.
var barrierDelayRule = rule{
	id:       RuleID(phaseStartDelay),
	needs:    []Data{DataPhases},
	explains: []RuleID{backToBackID},
	check: inPhase(phaseStartDelay, "summary.barrier-delay", func(j *job, s *slowCheckpoints, f *Finding) {
		j.adviseBarriers(s.vertex, f)
		f.WontHelp = append(f.WontHelp, wontHelp("storage-barriers")...)
		// The delay compares the JobManager's clock with a TaskManager's.
		if f.because == (findingKey{}) {
			f.Advice = append(f.Advice, suggest("check-pauses", Snippet{}))
		}
	}),
}
