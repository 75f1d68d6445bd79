package diagnose

import (
	"strings"
	"time"
)

// loop is a run of failures that has not ended.
type loop struct {
	// failures is newest first.
	failures []Failure
	every    time.Duration
	// rapid is set if the job hardly gets to run between them.
	rapid bool
}

// restartLoop returns nil unless the job keeps failing and the next failure is due.
func (j *job) restartLoop() *loop {
	const lookBack, rapid = 3 * time.Hour, 2 * time.Minute
	if j.Failures == nil || j.Job.Ended() {
		return nil
	}
	var run []Failure
	for _, f := range j.Failures.Recent {
		// A much longer calm before it means that an older failure is another story.
		if n := len(run); j.Taken.Sub(f.At) > lookBack || n >= 2 && run[n-1].At.Sub(f.At) > max(10*run[0].At.Sub(run[n-1].At)/time.Duration(n-1), rapid) {
			break
		}
		run = append(run, f)
	}
	if len(run) < max(int(j.limit(loopFailures)), 2) {
		return nil
	}
	l := &loop{failures: run, every: run[0].At.Sub(run[len(run)-1].At) / time.Duration(len(run)-1)}
	// Restart delays grow, so the last gap may be far above the mean.
	if j.Job.Running() && j.Taken.Sub(run[0].At) > max(2*l.every, 2*run[0].At.Sub(run[1].At), time.Minute) {
		return nil
	}
	l.rapid = l.every < rapid || !j.Job.Running()
	return l
}

var restartLoopRule = rule{
	id:    "job/restart-loop",
	needs: []Data{DataFailures},
	check: func(j *job) []Finding {
		l := j.restartLoop()
		if l == nil {
			return nil
		}
		// Later exceptions are often only the aftermath of the first.
		first, last := l.failures[len(l.failures)-1], l.failures[0]
		f := Finding{Severity: Critical, Summary: NewNote("summary.restart-loop", Span("every", millis(l.every)), Text("cause", first.brief()))}
		f.Evidence = []Note{
			NewNote("evidence.restarts", Count("count", max(int(j.Failures.Restarts.Value), len(l.failures))), Time("last", last.At)),
			first.evidence("evidence.first-failure"),
		}
		if last.brief() != first.brief() {
			f.Evidence = append(f.Evidence, last.evidence("evidence.last-failure"))
		}
		f.Advice = []Advice{first.advice()}
		f.WontHelp = wontHelp("tuning-restarts")
		return []Finding{f}
	},
}

// brief is the exception's class without its package.
func (f Failure) brief() string {
	class, _, _ := strings.Cut(f.Cause, ":")
	return class[strings.LastIndexByte(class, '.')+1:]
}

func (f Failure) evidence(id string) Note {
	return NewNote(id, Time("at", f.At), Text("cause", f.Cause), Text("task", f.Task), FrameName("frame", f.Frame))
}

func (f Failure) advice() Advice {
	has := func(text string) bool { return strings.Contains(f.Cause, text) }
	switch {
	case has("OutOfMemoryError"):
		return suggest("failure-memory", Snippet{})
	case has("tolerable failure threshold"):
		return suggest("failure-checkpoints", Snippet{})
	case has("NoResourceAvailableException"):
		return suggest("failure-slots", Snippet{})
	case has("Heartbeat") || has("no longer reachable") || has("RemoteTransportException") || has("TaskExecutor is shutting down"):
		return suggest("failure-host", Snippet{})
	case f.Frame != "":
		return suggest("failure-code", Snippet{}, FrameName("frame", f.Frame))
	}
	return suggest("failure-other", Snippet{})
}
