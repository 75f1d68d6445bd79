package diagnose

// A subtask waits from its first barrier to its last, so its inputs are uneven.
var alignmentRule = rule{
	id:       RuleID(phaseAlignment),
	needs:    []Data{DataPhases},
	explains: []RuleID{backToBackID},
	check: inPhase(phaseAlignment, "summary.alignment", func(j *job, s *slowCheckpoints, f *Finding) {
		j.adviseBarriers(s.vertex, f)
		f.WontHelp = append(f.WontHelp, wontHelp("storage-barriers")...)
	}),
}
