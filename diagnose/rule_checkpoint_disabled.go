package diagnose

// Some jobs do without checkpoints on purpose, so this is only info.
var checkpointsDisabledRule = rule{
	id:    "checkpoint/disabled",
	needs: []Data{DataCheckpoints},
	check: func(j *job) []Finding {
		if j.Checkpoints.Enabled {
			return nil
		}
		return []Finding{{
			Severity: Info,
			Summary:  NewNote("summary.checkpoints-disabled"),
			Evidence: []Note{NewNote("evidence.checkpoints-disabled")},
			Advice:   []Advice{advise("enable-checkpoints", j.jobConfig(setting{"execution.checkpointing.interval", "1 min"}))},
		}}
	},
}
