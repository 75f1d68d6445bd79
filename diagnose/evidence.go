package diagnose

import "slices"

// lacks returns why a rule cannot see all that it needs. It is blind if it can
// see none of it; otherwise it still runs on the vertices that have the data.
func (j *job) lacks(needs []Data) (reason Note, blind bool) {
	for _, data := range needs {
		why, none := j.missing(data)
		if none {
			return why, true
		}
		if reason.IsZero() {
			reason = why
		}
	}
	return reason, false
}

func (j *job) missing(data Data) (reason Note, none bool) {
	or := func(id string) Note {
		if gap := j.gap(data); !gap.IsZero() {
			return gap
		}
		return NewNote(id)
	}
	switch data {
	case DataMetrics:
		return j.missingMetrics()
	case DataRates:
		if j.Window == 0 {
			return or("reason.first-look"), true
		}
	case DataSubtasks:
		if slices.ContainsFunc(j.chokes, func(c *choke) bool { return len(c.hot) == 0 }) {
			return or("reason.no-subtasks"), false
		}
		if slices.ContainsFunc(j.chokes, func(c *choke) bool { return !c.hot[0].In.Known }) {
			return NewNote("reason.no-data"), false
		}
	case DataStacks:
		if j.Window == 0 && len(j.Profiles) == 0 {
			return or("reason.first-look"), true
		}
		if slices.ContainsFunc(j.chokes, func(c *choke) bool { return c.spot == nil }) {
			return or("reason.no-stacks"), false
		}
	case DataCheckpoints, DataPhases:
		return j.missingCheckpoints(data)
	case DataFailures:
		if j.Failures == nil {
			return or("reason.no-data"), true
		}
	case DataTaskManagers:
		if !slices.ContainsFunc(j.Cluster.TaskManagers, func(tm TaskManager) bool { return tm.GC.Known }) {
			return or("reason.no-data"), true
		}
	case DataBacklog:
		for _, v := range j.vertices {
			if v.isSource() && v.Backlog == nil && v.State != "FINISHED" {
				return NewNote("reason.no-backlog", v.value()), false
			}
		}
	case DataHistory:
		if j.History == nil {
			return NewNote("history.none"), true
		}
	}
	return j.gap(data), false
}

func (j *job) missingMetrics() (reason Note, none bool) {
	if !j.distrust.IsZero() {
		return j.distrust, true
	}
	unmeasured := filter(j.vertices, func(v *vertex) bool { return !v.measured() && v.State != "FINISHED" })
	if len(unmeasured) == 0 && len(j.vertices) > 0 {
		return Note{}, false
	}
	if reason = j.gap(DataMetrics); reason.IsZero() {
		reason = NewNote("gap.metrics-incomplete")
	}
	return reason, len(unmeasured) == len(j.vertices)
}

func (j *job) missingCheckpoints(data Data) (reason Note, none bool) {
	switch {
	case !j.Job.Running():
		return j.distrust, true
	case j.Checkpoints == nil && !j.gap(DataCheckpoints).IsZero():
		return j.gap(DataCheckpoints), true
	case j.Checkpoints == nil:
		return NewNote("reason.no-data"), true
	case data == DataCheckpoints:
		return Note{}, false
	case !j.Checkpoints.Enabled:
		return NewNote("reason.no-checkpoints"), true
	case len(j.completed()) == 0:
		return NewNote("reason.none-completed"), true
	}
	return j.gap(DataPhases), false
}

// gap is the collector's reason why data is missing, or zero.
func (j *job) gap(data Data) Note {
	if i := slices.IndexFunc(j.Gaps, func(g Gap) bool { return g.Data == data }); i >= 0 {
		return j.Gaps[i].Reason
	}
	return Note{}
}

// blindSpot is why a job without findings still cannot be called healthy.
func (j *job) blindSpot() Note {
	if reason, _ := j.lacks([]Data{DataMetrics, DataCheckpoints, DataFailures}); !reason.IsZero() {
		return reason
	}
	if reason := j.gap(DataRates); !reason.IsZero() {
		return reason
	}
	if len(j.chokes) > 0 {
		return NewNote("reason.bottleneck-disabled")
	}
	if i := slices.IndexFunc(j.vertices, func(v *vertex) bool { return v.bursting }); i >= 0 {
		return NewNote("reason.burst", j.vertices[i].value())
	}
	for _, v := range j.vertices {
		// Nothing can backpressure a source, so only stacks or lag show its trouble.
		hidden := !v.Peak.Busy.Known && len(v.Operators) > 1 || v.Peak.Busy.atLeast(j.limit(saturated))
		if v.isSource() && v.measured() && hidden && !v.sampled && v.Backlog == nil {
			return NewNote("reason.source-unseen", v.value())
		}
		if v.isSource() && v.Peak.Busy.atLeast(j.limit(saturated)) && v.Backlog == nil && v.spot != nil && v.spot.activity != blockedOnCall {
			return NewNote("reason.source-flat-out", v.value())
		}
		if v.Total.Backpressured.above(levelLow) {
			return NewNote("reason.bottleneck-disabled")
		}
	}
	return Note{}
}
