package diagnose

var uploadRule = rule{
	id:       RuleID(phaseUpload),
	needs:    []Data{DataPhases},
	explains: []RuleID{backToBackID},
	check: inPhase(phaseUpload, "summary.upload", func(j *job, s *slowCheckpoints, f *Finding) {
		part := s.latest.part(s.vertex.ID)
		perSubtask := float64(part.Written) / float64(len(part.Subtasks))
		f.Evidence = append(f.Evidence, NewNote("evidence.upload", Bytes("written", part.Written), Number("speed", UnitBytes, perSubtask/max(s.subtask.Async.Seconds(), 0.001))))
		f.Advice = []Advice{suggest("storage", Snippet{})}
		switch {
		case part.InFlight > part.Written/2:
			f.Advice = append(f.Advice, advise("debloat", j.clusterConfig(setting{"taskmanager.network.memory.buffer-debloat.enabled", "true"})))
		case j.usesRocksDB():
			f.Advice = append(f.Advice, advise("upload-threads", j.jobConfig(setting{"state.backend.rocksdb.checkpoint.transfer.thread.num", "8"})))
		}
		f.WontHelp = wontHelp("unaligned-upload")
	}),
}
