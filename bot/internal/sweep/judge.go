package sweep

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/baseline"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

const (
	// A job must be down for this many sweeps before it is in trouble, and missing
	// for this many before it has vanished: a redeploy looks the same at first.
	sweepsUntilDown, sweepsUntilVanished = 3, 2
	// An accepted trouble counts again once it has stayed away for longer than a weekly cycle.
	acceptanceLasts = 8 * 24 * time.Hour

	notRunning         diagnose.RuleID = "job/not-running"
	restartLoop        diagnose.RuleID = "job/restart-loop"
	failingCheckpoints diagnose.RuleID = "checkpoint/failing"
	backpressured      diagnose.RuleID = "backpressure/bottleneck"
	frequentBursts     diagnose.RuleID = "capacity/burst"
)

// judge is what a verdict on one job depends on, besides its samples.
type judge struct {
	options    baseline.Options
	settings   diagnose.Settings
	inIncident bool
}

// assess adds a sample to the job's history and brings its status up to date.
func (g judge) assess(job *Job, track *baseline.Track, s *diagnose.Snapshot) error {
	job.Failures = failuresSince(s, time.UnixMilli(track.Run.Failed))
	measured := track.Add(s, g.options)
	s.History = track.Recent(g.options)
	v := g.classify(job, s, measured)

	// Trouble that is only forecast, or only at times, leaves this sample healthy.
	if g.inIncident && v.unfitSince.IsZero() && len(v.troubles) == 0 {
		v.unfitSince = s.Taken
	}
	if !measured {
		v.shifts, v.notices, v.unfitSince = s.History.Shifts, keptNotices(job.Notices, v.notices, s), time.Time{}
	}
	if err := track.Settle(v.shifts, v.unfitSince, g.options); err != nil {
		return err
	}
	if s.Window > 0 {
		job.Figures = figuresOf(s)
	}
	job.Learning, job.Notices = track.Learning(g.options), v.notices
	job.conclude(v, s, measured)
	return nil
}

// keptNotices are the notices after a sample that does not measure the job. If it has
// rates, as during warm-up, it shows whether there is an overload and nothing else.
func keptNotices(old, fresh []Trouble, s *diagnose.Snapshot) []Trouble {
	if s.Window == 0 {
		return old
	}
	isOverload := func(t Trouble) bool { return t.Severity != diagnose.Info }
	kept := slices.DeleteFunc(slices.Clone(old), isOverload)
	if i := slices.IndexFunc(fresh, isOverload); i >= 0 {
		return slices.Insert(kept, 0, fresh[i])
	}
	return kept
}

// verdict sorts the signs of one sample.
type verdict struct {
	troubles, notices []Trouble
	shifts            []diagnose.Shift
	// unsettled is set by trouble that has not lasted yet.
	unsettled bool
	// unfitSince is from when on samples are unfit for baselines; zero if they are fit.
	unfitSince time.Time
}

func (g judge) classify(job *Job, s *diagnose.Snapshot, measured bool) (v verdict) {
	for _, sign := range rules.Review(s, g.settings) {
		justBegun := sign.Brief && sign.Since.Equal(s.Taken) && len(job.Troubles) == 0
		if !measured && !needsNoRates(sign.Rule) && !justBegun || job.accepts(sign.Rule, s.Taken) {
			continue
		}
		trouble := Trouble{
			Rule: sign.Rule, Severity: sign.Severity, VertexID: sign.VertexID, Since: sign.Since, Summary: sign.Summary,
			HeldUntil: sign.HeldUntil,
		}
		if sign.Shift != nil {
			v.shifts, trouble.Measure = append(v.shifts, *sign.Shift), sign.Shift.Measure
		}
		known := slices.IndexFunc(job.Troubles, trouble.same)
		if known >= 0 && job.Troubles[known].Since.Before(trouble.Since) {
			trouble.Since = job.Troubles[known].Since
		}
		switch {
		case sign.Severity == diagnose.Info:
			v.notices = append(v.notices, trouble)
			continue
		case sign.Brief && known < 0:
			v.unsettled = true
			// An overload shows at once, though it opens no thread yet.
			if !needsNoRates(sign.Rule) {
				trouble.Summary = diagnose.NewNote("history.sign.brief", diagnose.Nested("sign", sign.Summary))
				v.notices = slices.Insert(v.notices, 0, trouble)
			}
		case !slices.ContainsFunc(v.troubles, trouble.same):
			// Of two shifts of one series, the later comes first.
			v.troubles = append(v.troubles, trouble)
		}
		underWay := sign.Shift != nil || sign.Brief || sign.Since.Before(s.Taken)
		if underWay && (v.unfitSince.IsZero() || sign.Since.Before(v.unfitSince)) {
			v.unfitSince = sign.Since
		}
	}
	if s.Job.Running() {
		job.Counters.Down = 0
		return v
	}
	job.Counters.countDown(s.Taken)
	if job.Counters.Down >= sweepsUntilDown && !slices.Contains(g.settings.Disabled, notRunning) {
		summary := diagnose.NewNote("history.sign.not-running", diagnose.Text("state", s.Job.State))
		v.troubles = append(v.troubles, Trouble{
			Rule: notRunning, Severity: diagnose.Critical, Since: job.Counters.DownSince, Summary: summary,
		})
	}
	return v
}

func needsNoRates(rule diagnose.RuleID) bool {
	return rule == restartLoop || rule == failingCheckpoints || rule == notRunning
}

func (t Trouble) same(other Trouble) bool {
	return t.Rule == other.Rule && t.VertexID == other.VertexID && t.Measure == other.Measure
}

func (t *counters) countDown(now time.Time) {
	t.Down++
	if t.Down == 1 {
		t.DownSince = now
	}
}

func (j *Job) accepts(rule diagnose.RuleID, now time.Time) bool {
	seen, accepted := j.Counters.Accepted[rule]
	accepted = accepted && now.Sub(seen) <= acceptanceLasts
	if accepted {
		j.accept(rule, now)
	}
	return accepted
}

func (j *Job) accept(rule diagnose.RuleID, now time.Time) {
	// Earlier results share the map.
	accepted := map[diagnose.RuleID]time.Time{}
	maps.Copy(accepted, j.Counters.Accepted)
	accepted[rule] = now
	j.Counters.Accepted = accepted
}

// conclude sets the status. Only a sample that shows everything can end a trouble.
func (j *Job) conclude(v verdict, s *diagnose.Snapshot, measured bool) {
	gap := slices.IndexFunc(s.Gaps, func(g diagnose.Gap) bool {
		return g.Data == diagnose.DataMetrics || g.Data == diagnose.DataCheckpoints || g.Data == diagnose.DataFailures
	})
	switch {
	case len(v.troubles) > 0:
		j.become(Troubled, diagnose.Note{}, s.Taken)
	case gap >= 0:
		j.become(Unchecked, s.Gaps[gap].Reason, s.Taken)
	case v.unsettled:
		j.Counters.Healthy = 0
		fallthrough
	case !measured:
		j.become(Pending, diagnose.Note{}, s.Taken)
	default:
		j.become(Clear, diagnose.Note{}, s.Taken)
	}
	switch j.Status {
	case Clear:
		j.Counters.Healthy++
		if len(j.Troubles) > 0 {
			j.Recovered, j.RecoveredAt, j.Troubles = j.Troubles[0], s.Taken, nil
		}
	case Troubled:
		for _, old := range j.Troubles {
			if !measured && !needsNoRates(old.Rule) {
				v.troubles = append(v.troubles, old)
			}
		}
		slices.SortStableFunc(v.troubles, func(a, b Trouble) int {
			return cmp.Compare(b.Severity.Rank(), a.Severity.Rank())
		})
		j.Troubles, j.Counters.Healthy = v.troubles, 0
	}
}

func figuresOf(s *diagnose.Snapshot) Figures {
	return Figures{
		Throughput:   s.Reading(diagnose.MeasureThroughput, nil),
		Busy:         s.Reading(diagnose.MeasureBusy, nil),
		Backpressure: s.Reading(diagnose.MeasureBackpressure, nil),
		Lag:          s.Reading(diagnose.MeasureLag, nil),
		Checkpoint:   s.Reading(diagnose.MeasureCheckpoint, nil),
		State:        s.Reading(diagnose.MeasureState, nil),
	}
}
