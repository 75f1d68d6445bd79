package past

import (
	"cmp"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

const (
	// collectionTime is how long after the trouble a snapshot of it may be stored.
	collectionTime  = time.Minute
	mostOtherCauses = 2
)

// diagnosis is a stored snapshot in which the rules find trouble.
type diagnosis struct {
	diagnose.StoredSnapshot
	report *diagnose.Report
}

func (d diagnosis) cause() [2]string {
	lead := d.report.Findings[0]
	return [2]string{string(lead.Rule), lead.VertexID}
}

// worth ranks a diagnosis: that of the trouble above that of the catching up, then one with stacks.
func (d diagnosis) worth(end time.Time) (worth int) {
	during := end.IsZero() || d.At.Before(end.Add(collectionTime/4))
	for _, good := range []bool{d.report.Brief.Changed.Kind != diagnose.CatchingUp, during, len(d.Profiles) > 0} {
		worth *= 2
		if good {
			worth++
		}
	}
	return worth
}

// isLate reports whether a diagnosis is of what followed an episode's trouble.
func (t *timeline) isLate(d diagnosis, e *diagnose.Episode) bool {
	return !e.End.IsZero() &&
		(d.report.Brief.Changed.Kind == diagnose.CatchingUp || d.At.After(e.End.Add(t.step/2+collectionTime)))
}

// explain adds the cause from the snapshots of a period, and its first failure. It reports whether it found a cause.
func (t *timeline) explain(e *diagnose.Episode, p diagnose.Period) bool {
	p.To = p.To.Add(collectionTime)
	failures := slices.Clone(t.Failures)
	var found []diagnosis
	for _, s := range list.Filter(t.Snapshots, func(s diagnose.StoredSnapshot) bool { return p.Contains(s.At) }) {
		if r := rules.Diagnose(s.Snapshot, t.Settings); r.Health == diagnose.Degraded || r.Health == diagnose.Failing {
			found = append(found, diagnosis{s, r})
		}
		if s.Failures != nil {
			failures = append(failures, s.Failures.Recent...)
		}
	}
	if failures := list.Filter(failures, func(f diagnose.Failure) bool { return p.Contains(f.At) }); len(failures) > 0 {
		e.FirstFailure = rules.FirstFailure(slices.MinFunc(failures, func(a, b diagnose.Failure) int { return a.At.Compare(b.At) }))
	}
	// A job that is catching up may be busiest in another vertex than the one that held it up.
	found = slices.DeleteFunc(found, func(d diagnosis) bool {
		same := func(b diagnose.Bottleneck) bool { return b.VertexID == e.VertexID || b.Vertex == e.Vertex }
		return t.isLate(d, e) && e.Vertex != "" && (len(d.report.Bottlenecks) == 0 || !same(d.report.Bottlenecks[0]))
	})
	if len(found) == 0 {
		return false
	}
	distance := func(d diagnosis) time.Duration { return e.Asked.Distance(diagnose.Period{From: d.At, To: d.At}) }
	best := slices.MinFunc(found, func(a, b diagnosis) int {
		return cmp.Or(b.worth(e.End)-a.worth(e.End), cmp.Compare(distance(a), distance(b)))
	})
	e.Diagnosed, e.Snapshot, e.Report = best.At, best.Snapshot, withoutSteps(best.report)
	if t.isLate(best, e) {
		e.Notices = slices.Insert(e.Notices, 0, diagnose.NewNote("why.late"))
	}
	if where := best.report.Brief.Where; !where.IsZero() {
		e.Where = where
	}
	if len(best.report.Bottlenecks) > 0 {
		b := best.report.Bottlenecks[0]
		e.VertexID, e.Vertex, e.Operator, e.Frame = b.VertexID, b.Vertex, b.Operator, b.Frame
	}
	told := [][2]string{best.cause()}
	for _, d := range found {
		if !slices.Contains(told, d.cause()) && d.worth(e.End) >= best.worth(e.End) && len(told) <= mostOtherCauses {
			told = append(told, d.cause())
			e.OtherCauses = append(e.OtherCauses, diagnose.NewNote("why.at",
				e.When(d.At), diagnose.Nested("what", d.report.Verdict)))
		}
	}
	return true
}

// withoutSteps takes out of a report what would read as something to do now.
func withoutSteps(r *diagnose.Report) *diagnose.Report {
	r.Brief.Now, r.Forecast = diagnose.Step{}, nil
	for i := range r.Findings {
		r.Findings[i].Advice, r.Findings[i].WontHelp = nil, nil
	}
	return r
}

// sayWhyNoCause gives the reason why an episode has no diagnosis, or one without stacks.
func (t *timeline) sayWhyNoCause(e *diagnose.Episode, found diagnose.Period) {
	stored := slices.ContainsFunc(t.Snapshots, func(s diagnose.StoredSnapshot) bool {
		return found.Widened(t.step + collectionTime).Contains(s.At)
	})
	var why diagnose.Note
	switch {
	case e.Snapshot != nil:
		why = diagnose.NewNote("why.then")
		if reason := e.Snapshot.Gap(diagnose.DataStacks); len(e.Snapshot.Profiles) == 0 && !reason.IsZero() {
			why = diagnose.NewNote("why.no-stacks.gap", diagnose.Nested("reason", reason))
		}
	case !t.NoStacks.IsZero():
		why = t.NoStacks
	case stored:
		why = diagnose.NewNote("why.no-stacks.too-late")
	case !found.From.After(t.SnapshotsRemoved):
		why = diagnose.NewNote("why.no-stacks.removed")
	default:
		why = diagnose.NewNote("why.no-stacks.none")
	}
	e.Notices = slices.Insert(e.Notices, 0, why)
}
