package analysis

import (
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
	"github.com/flink-bp/flink-bp/diagnose/internal/stack"
)

// MissingData returns why some of the given data is not there, or the zero Note.
// With wholly false, it is missing only for some vertices, and a rule can still run.
func (j *Job) MissingData(needs ...diagnose.Data) (reason diagnose.Note, wholly bool) {
	for _, data := range needs {
		why, all := j.missing(data)
		if all {
			return why, true
		}
		if reason.IsZero() {
			reason = why
		}
	}
	return reason, false
}

func (j *Job) missing(data diagnose.Data) (reason diagnose.Note, wholly bool) {
	anyBottleneck := func(test func(*Bottleneck) bool) bool { return slices.ContainsFunc(j.Bottlenecks, test) }
	switch data {
	case diagnose.DataMetrics:
		return j.missingMetrics()
	case diagnose.DataRates:
		if j.Window == 0 {
			return j.gapOr(data, "reason.first-look"), true
		}
	case diagnose.DataSubtasks:
		if anyBottleneck(func(b *Bottleneck) bool { return len(b.Saturated) == 0 }) {
			return j.gapOr(data, "reason.no-subtasks"), false
		}
		if anyBottleneck(func(b *Bottleneck) bool { return !b.Saturated[0].In.Known }) {
			return j.gapOr(data, "reason.no-data"), false
		}
	case diagnose.DataStacks:
		if j.Window == 0 && len(j.Profiles) == 0 {
			return j.gapOr(data, "reason.first-look"), true
		}
		if anyBottleneck(func(b *Bottleneck) bool { return b.HotSpot == nil }) {
			return j.gapOr(data, "reason.no-stacks"), false
		}
	case diagnose.DataCheckpoints, diagnose.DataPhases:
		return j.missingCheckpoints(data)
	case diagnose.DataFailures:
		if j.Failures == nil {
			return j.gapOr(data, "reason.no-data"), true
		}
	case diagnose.DataTaskManagers:
		if !slices.ContainsFunc(j.Cluster.TaskManagers, func(tm diagnose.TaskManager) bool { return tm.GC.Known }) {
			return j.gapOr(data, "reason.no-data"), true
		}
	case diagnose.DataBacklog:
		if v := list.First(j.Ordered, j.LagUnread); v != nil {
			return j.gapAt(data, v), false
		}
		for _, v := range j.Ordered {
			if v.IsSource() && v.Lag == nil && v.State != "FINISHED" {
				return diagnose.NewNote("reason.no-backlog", diagnose.Text("vertex", v.Name)), false
			}
		}
	case diagnose.DataLateRecords:
		if j.hasUncountedWindow() {
			return j.gapOr(data, "reason.late-uncounted"), false
		}
	case diagnose.DataLostCommits:
		if j.hasUncountedCommitter() {
			return j.gapOr(data, "reason.commits-uncounted"), false
		}
	case diagnose.DataHistory:
		if j.History == nil {
			return diagnose.NewNote("history.none"), true
		}
	}
	return j.Gap(data), false
}

// gapOr prefers the collector's own reason to the general message id.
func (j *Job) gapOr(data diagnose.Data, id string) diagnose.Note {
	if gap := j.Gap(data); !gap.IsZero() {
		return gap
	}
	return diagnose.NewNote(id)
}

func (j *Job) missingMetrics() (reason diagnose.Note, wholly bool) {
	if !j.MetricsUnreliable.IsZero() {
		return j.MetricsUnreliable, true
	}
	hiding := list.Filter(j.Ordered, j.mayHideTrouble)
	if len(hiding) == 0 && len(j.Ordered) > 0 {
		return diagnose.Note{}, false
	}
	why := "gap.metrics-incomplete"
	if len(hiding) > 0 && hiding[0].Unread {
		why = "gap.not-read"
	}
	wholly = !slices.ContainsFunc(j.Ordered, func(v *Node) bool { return v.Measured() || v.State == "FINISHED" })
	return j.gapOr(diagnose.DataMetrics, why), wholly
}

func (j *Job) missingCheckpoints(data diagnose.Data) (reason diagnose.Note, wholly bool) {
	switch {
	case !j.Job.Running():
		return j.MetricsUnreliable, true
	case j.Checkpoints == nil:
		return j.gapOr(diagnose.DataCheckpoints, "reason.no-data"), true
	case data == diagnose.DataCheckpoints:
		return diagnose.Note{}, false
	case !j.Checkpoints.Enabled:
		return diagnose.NewNote("reason.no-checkpoints"), true
	case j.Checkpoints.LatestCompleted() == nil:
		return diagnose.NewNote("reason.none-completed"), true
	}
	return j.Gap(diagnose.DataPhases), false
}

// WhyNotHealthy is why a job without findings still cannot be called healthy, or the zero Note.
func (j *Job) WhyNotHealthy() diagnose.Note {
	reason, _ := j.MissingData(diagnose.DataMetrics, diagnose.DataCheckpoints, diagnose.DataFailures)
	if !reason.IsZero() {
		return reason
	}
	if reason := j.Gap(diagnose.DataRates); !reason.IsZero() {
		return reason
	}
	if len(j.Bottlenecks) > 0 {
		return diagnose.NewNote("reason.bottleneck-disabled")
	}
	if v := list.First(j.Ordered, func(v *Node) bool { return v.Bursting }); v != nil {
		return diagnose.NewNote("reason.burst", diagnose.Text("vertex", v.Name))
	}
	for _, v := range j.Ordered {
		if reason := j.whySourceIsUnjudged(v); !reason.IsZero() {
			return reason
		}
		if v.Total.Backpressured.Above(LevelLow) {
			return diagnose.NewNote("reason.bottleneck-disabled")
		}
	}
	return diagnose.Note{}
}

// Nothing can backpressure a source, so only stacks or lag show its trouble.
func (j *Job) whySourceIsUnjudged(v *Node) diagnose.Note {
	saturated := v.Peak.Busy.AtLeast(j.Limit(Saturated))
	legacyChain := !v.Peak.Busy.Known && len(v.Operators) > 1
	switch {
	case !v.IsSource() || v.Lag != nil:
	case v.Measured() && (saturated || legacyChain) && !v.Sampled:
		return diagnose.NewNote("reason.source-unseen", diagnose.Text("vertex", v.Name))
	case saturated && v.Stacks != nil && v.Stacks.Activity != stack.BlockedOnCall:
		return diagnose.NewNote("reason.source-flat-out", diagnose.Text("vertex", v.Name))
	}
	return diagnose.Note{}
}
