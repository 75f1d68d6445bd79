package diagnose

import "slices"

// One failure that a later checkpoint made good is no finding: healthy jobs have one from start-up.
var failingCheckpointsRule = rule{
	id:    "checkpoint/failing",
	needs: []Data{DataCheckpoints},
	check: func(j *job) []Finding {
		all, failed, latest := j.Checkpoints, j.failedCheckpoints(), j.unfinishedCheckpoint()
		var inARow []Checkpoint
		if completed := j.completed(); len(completed) > 0 {
			inARow = j.failedSince(&completed[len(completed)-1])
		} else {
			inARow = failed
		}
		f := Finding{Severity: Warning, Summary: NewNote("summary.checkpoints-fail")}
		switch {
		case len(inARow) >= 2:
			f.Severity = Critical
		case len(failed) >= 2 && len(failed)*10 >= len(all.Recent)*3:
			latest = &failed[len(failed)-1]
		case latest != nil && latest.Status == CheckpointInProgress:
			f.Summary = NewNote("summary.checkpoint-overdue")
		case latest != nil && latest.expired():
		case len(all.Recent) == 0 && all.Failed >= int(j.limit(loopFailures)) && j.distrust.IsZero() && j.oldestAge() > 3*all.Interval:
			f.Evidence = []Note{NewNote("evidence.never-triggered", Count("count", all.Failed))}
			f.Advice = []Advice{suggest("read-log", Snippet{})}
			return []Finding{f}
		default:
			return nil
		}
		j.explainUnfinished(latest, &f)
		if len(failed) > 0 {
			f.Evidence = slices.Insert(f.Evidence, 0, NewNote("evidence.failed", Count("count", len(failed)), Exact("of", len(all.Recent)), Text("reason", failed[len(failed)-1].Failure)))
		}
		return []Finding{f}
	},
}

func (j *job) oldestAge() (age Millis) {
	for _, v := range j.vertices {
		age = max(age, v.Age)
	}
	return age
}

// explainUnfinished diagnoses from who is missing, since they report no phases.
func (j *job) explainUnfinished(c *Checkpoint, f *Finding) {
	if c.Status == CheckpointFailed && !c.expired() {
		f.Advice = []Advice{suggest("read-log", Snippet{})}
		return
	}
	at := slices.IndexFunc(j.vertices, func(v *vertex) bool { return c.part(v.ID) != nil && c.part(v.ID).Missing > 0 })
	if at < 0 {
		f.Advice = []Advice{j.timeoutAdvice()}
		return
	}
	// The first vertex in the order of the flow held up those after it.
	v := j.vertices[at]
	f.VertexID, f.Vertex = v.ID, v.Name
	for _, sub := range c.part(v.ID).Subtasks {
		if sub.Missing {
			f.Subtasks = append(f.Subtasks, sub.Index)
		}
	}
	f.Evidence = []Note{NewNote("evidence.missing", v.value(), Subtasks("subtasks", f.Subtasks), Exact("checkpoint", int(c.ID)), Span("duration", c.Duration), Span("timeout", j.Checkpoints.Timeout))}
	if v.spot != nil && v.choke == nil && slices.Contains(f.Subtasks, v.spot.profile.Subtask) && v.spot.working >= 0.5 {
		f.Evidence = append(f.Evidence, NewNote("evidence.stacks", Exact("subtask", v.spot.profile.Subtask), Nested("spot", v.spot.note())))
	}
	if v.chokeNear() != nil {
		j.adviseBarriers(v, f)
	} else {
		f.Advice = []Advice{suggest("stuck-checkpoint", Snippet{}, v.value())}
	}
	if near := v.chokeNear(); near == nil || !j.hangs(near) {
		f.Advice = append(f.Advice, j.timeoutAdvice())
	}
}

func (j *job) timeoutAdvice() Advice {
	return advise("timeout", j.jobConfig(setting{"execution.checkpointing.timeout", seconds(3 * j.Checkpoints.Timeout)}))
}
