package rules

import (
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/trace"
)

// explainFailures adds the trigger of a run with its fixes, and then what came before and after it.
func (f *finding) explainFailures(run analysis.FailureRun) {
	trigger, first, last := run.Trigger, run.Failures[len(run.Failures)-1], run.Failures[0]
	f.Origin = failureOrigin(trigger)
	switch {
	case len(run.Failures) == 1:
		f.add(failureEvidence("evidence.last-failure", trigger))
	case trigger == first:
		f.add(failureEvidence("evidence.first-failure", trigger))
	default:
		f.add(failureEvidence("evidence.trigger", trigger))
	}
	f.add(trace.Outlook(trigger))
	f.adviseOnFailure(trigger)

	switch {
	case trigger.Reported != "":
		f.evidence("evidence.concurrent-trigger", diagnose.Text("symptom", trigger.Reported))
	case trigger != first:
		f.add(failureEvidence("evidence.first-failure", first))
	}
	if !trace.SameKind(last, trigger) {
		f.add(failureEvidence("evidence.last-failure", last))
		// What keeps a job down may not be what brought it down.
		repeats := len(run.Failures) > 1 && trace.SameKind(last, run.Failures[1])
		if what := trace.Meaning(last); !what.IsZero() && (repeats || !trace.IsSymptom(last)) {
			f.evidence("evidence.failure-since", diagnose.Nested("what", what))
			f.adviseOnFailure(last)
		}
	}
	if trigger.Labels != "" {
		f.evidence("evidence.failure-labels", diagnose.Text("labels", trigger.Labels))
	}
	if last.OutOfAttempts {
		f.evidence("evidence.out-of-attempts")
	}
	if run.Cut {
		f.evidence("evidence.history-cut", diagnose.Exact("kept", len(run.Failures)))
	}
}

func (f *finding) adviseOnFailure(failure diagnose.Failure) {
	for _, fix := range trace.Fixes(failure) {
		if !slices.ContainsFunc(f.Advice, func(a diagnose.Advice) bool { return a.Action.ID == fix.ID }) {
			f.advise(fix.ID, trace.Values(failure)...)
		}
	}
}

// FirstFailure words the failure with which a run of restarts began.
func FirstFailure(f diagnose.Failure) diagnose.Note {
	return failureEvidence("evidence.first-failure", f)
}

func failureEvidence(id string, f diagnose.Failure) diagnose.Note {
	return diagnose.NewNote(id,
		diagnose.Time("at", f.At), diagnose.Text("cause", f.Cause), diagnose.Text("task", abbreviate.Name(f.Task)),
		diagnose.FrameName("frame", f.Frame))
}
