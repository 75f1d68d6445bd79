package analysis

import (
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
)

// SettleTime is how long a new task takes to compile its hot code and fill its caches.
const SettleTime diagnose.Millis = 60_000

// WhyUnsettled says why a new deployment is not ready to be measured, or is the zero Note. earlier
// is a look of some time before, or nil: lag that has not fallen since then is not worth waiting for.
func (j *Job) WhyUnsettled(earlier *diagnose.Snapshot) diagnose.Note {
	starting := func(v *Node) bool { return v.State != "RUNNING" && v.State != "FINISHED" }
	switch {
	case !j.Job.Running():
		return diagnose.NewNote("reason.not-running", diagnose.Text("state", j.Job.State))
	case len(j.Ordered) == 0 || slices.ContainsFunc(j.Ordered, starting):
		return diagnose.NewNote("gap.not-started")
	case j.Age() < SettleTime:
		return diagnose.NewNote("wait.warming-up", diagnose.Span("age", j.Age()), diagnose.Span("needed", SettleTime))
	case !slices.ContainsFunc(j.Ordered, (*Node).HasLag):
		return diagnose.Note{}
	}
	lag := j.Reading(diagnose.MeasureLag, nil)
	if lag.Known && (earlier == nil || earlier.Reading(diagnose.MeasureLag, nil).Above(lag.Value)) {
		return diagnose.NewNote("wait.catching-up", diagnose.Number("lag", diagnose.UnitCount, lag.Value))
	}
	return diagnose.Note{}
}
