package diagnose

import (
	"slices"
	"time"
)

// startPatience is how long tasks may wait for slots and deployment.
const startPatience = 2 * time.Minute

var notRunningRule = rule{
	id: "job/not-running",
	check: func(j *job) []Finding {
		f := Finding{Severity: Warning, Summary: j.stateSummary()}
		var failure *Failure
		if j.Failures != nil && len(j.Failures.Recent) > 0 {
			failure = &j.Failures.Recent[0]
		}
		switch j.Job.State {
		case "RUNNING":
			waiting := slices.IndexFunc(j.vertices, func(v *vertex) bool { return v.State == "CREATED" || v.State == "SCHEDULED" })
			// A batch job starts its stages one after another.
			idle := !slices.ContainsFunc(j.vertices, func(v *vertex) bool { return v.State == "RUNNING" || v.State == "FINISHED" })
			if waiting < 0 || !idle || j.Taken.Sub(j.Job.Started) < startPatience || j.restartLoop() != nil {
				return nil
			}
			f.Summary, f.Advice = NewNote("summary.waiting-for-slots"), []Advice{suggest("failure-slots", Snippet{})}
		case "FINISHED", "CANCELED", "CANCELLING":
			f.Severity, failure = Info, nil
		case "FAILED":
			f.Severity = Critical
		case "CREATED", "INITIALIZING":
			if j.Taken.Sub(j.Job.Started) < startPatience {
				f.Severity = Info
			}
		default:
			if j.restartLoop() != nil {
				return nil
			}
		}
		if failure != nil {
			f.Evidence, f.Advice = []Note{failure.evidence("evidence.last-failure")}, append(f.Advice, failure.advice())
		}
		return []Finding{f}
	},
}

func (j *job) stateSummary() Note {
	switch j.Job.State {
	case "FINISHED":
		return NewNote("summary.finished")
	case "CANCELED":
		return NewNote("summary.canceled")
	case "FAILED":
		cause := ""
		if j.Failures != nil && len(j.Failures.Recent) > 0 {
			cause = j.Failures.Recent[0].brief()
		}
		return NewNote("summary.failed", Text("cause", cause))
	}
	return NewNote("summary.not-running", Text("state", j.Job.State))
}
