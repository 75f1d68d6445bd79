package incident

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/investigate"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
)

const (
	// An open incident's job is diagnosed again no sooner than this.
	diagnoseEvery = 10 * time.Minute
	// A job that cannot be seen is often between deployments, so the closing check
	// is tried a few times, a little later each time.
	maxFailedChecks, failedCheckPause = 5, 10 * time.Second
	// Alerts also end when a job is redeployed or its metrics go missing. While the
	// problem is still found, the incident stays open for up to unfixedOpenFor.
	unfixedOpenFor, unfixedCheckEvery = time.Hour, 5 * time.Minute
)

var errJobGone = errors.New("the job no longer runs")

func (r *record) mayDiagnoseAgain(now time.Time) bool {
	return r.open() && r.Quiet.IsZero() && r.diagnosable() && now.Sub(r.Looked) >= diagnoseEvery
}

// check measures the job if anything calls for that, and reports whether it did.
func (t *thread) check(ctx context.Context) bool {
	switch now := time.Now(); {
	case t.r.closable(now) && !now.Before(t.checkAt):
		t.checkRecovery(ctx)
	case t.r.mayHaveEnded(now) && !now.Before(t.silenceCheckAt):
		t.checkSilence(ctx)
	case t.r.Stale && t.r.mayDiagnoseAgain(now) && !t.isMuted():
		t.diagnoseAgain(ctx, false)
	case t.r.routineDue(now) && !t.isMuted():
		return t.diagnoseRoutinely(ctx)
	default:
		return false
	}
	return true
}

// diagnoseAgain diagnoses the job without posting. A different problem goes to another
// incident. A better account of this one gets a new report, whose replies follow the old ones.
// If it needs confirming, either waits for later diagnoses to agree.
func (t *thread) diagnoseAgain(ctx context.Context, needsConfirming bool) {
	e, err := t.collect(ctx)
	if errors.Is(err, errJobGone) && t.r.has(vanished) {
		e, err = t.Investigations.Collect(ctx, t.r.Job, flink.ForAlert)
	}
	t.change(func(r *record) {
		now := time.Now()
		r.Looked = now
		if err != nil || e.Report.Health == diagnose.Unknown || !r.open() {
			return
		}
		r.Stale = false
		p := problemOf(e.Report)
		both := p.found() && r.Problem.found()
		different := both && !r.Problem.continuesIn(p)
		deeper := both && p.explains(r.Problem)
		inDoubt := needsConfirming && (different || deeper) && !r.confirms(p, now)
		if !inDoubt {
			r.Rival = problem{}
		}
		switch {
		case inDoubt:
		case different:
			if len(r.causes()) > 0 {
				t.place(r, e, now)
			}
			return
		case r.Before == nil || r.Before.Health == diagnose.Unknown, deeper, p.found() && !r.Problem.found():
			r.diagnosed(e, now)
			r.evidence = e
			if r.Thread.Root != "" {
				r.Investigated, r.Thread.Replies = false, nil
				r.Revisions++
			}
		case p.found():
			r.Problem.Besides = p.Besides
			r.logDiagnosis(e.Report, now)
		}
		// A healthy result may be a lull, so it does not replace a diagnosis.
		outcome := e.Outcome()
		r.measured(outcome.Backpressured, outcome.Backlog, outcome.Checkpoint)
	})
}

// checkRecovery measures a job that is no longer reported, and closes its incident.
func (t *thread) checkRecovery(ctx context.Context) {
	quiet, how := t.r.Quiet, t.r.presumedEnding()
	var after *investigate.Outcome
	var err error
	if !t.r.aboutCluster() && how != waived {
		after, err = t.measure(ctx)
	}
	if ctx.Err() != nil {
		return
	}
	unmeasured := after == nil || inconclusive(t.r.Before, after)
	switch {
	case t.r.aboutCluster():
	case unmeasured && how != resolved && how != waived && t.r.Job.State != "FINISHED" &&
		t.failedChecks+1 < maxFailedChecks:
		t.checkAt = time.Now().Add(failedCheckPause << t.failedChecks)
		t.failedChecks++
		return
	case errors.Is(err, errJobGone):
		how = ended
	case unmeasured:
		after = nil
	case persists(t.r.Before, after):
		how = remains
	default:
		how = resolved
	}
	t.failedChecks = 0
	t.change(func(r *record) {
		if !r.open() || !r.Quiet.Equal(quiet) {
			return
		}
		r.After = after
		// Several good sweeps outweigh one diagnosis.
		if how == remains && r.presumedEnding() != resolved && time.Since(quiet) < unfixedOpenFor {
			r.StillFound, t.checkAt = time.Now(), time.Now().Add(unfixedCheckEvery)
			return
		}
		t.close(r, how, time.Now())
	})
}

// inconclusive reports whether the earlier problem may have gone unseen.
func inconclusive(before, after *investigate.Outcome) bool {
	return after.Health == diagnose.Unknown || !persists(before, after) && after.MayHaveMissed(before.Main())
}

// persists is false for a job that is left with a lesser problem than it had.
func persists(before, after *investigate.Outcome) bool {
	cause := before.Main()
	return after.Health == diagnose.Failing || after.Troubled() && (cause == "" || slices.Contains(after.Rules, cause))
}

func (t *thread) measure(ctx context.Context) (*investigate.Outcome, error) {
	e, err := t.collect(ctx)
	if err != nil {
		return nil, err
	}
	return new(e.Outcome()), nil
}

// collect diagnoses the job as it runs now, perhaps under a new id or name.
func (t *thread) collect(ctx context.Context) (*investigate.Evidence, error) {
	run, err := t.running(ctx)
	if err != nil {
		return nil, err
	}
	t.change(func(r *record) { t.move(r, run) })
	return t.Investigations.Collect(ctx, run, flink.ForAlert)
}
