package sweep

import (
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/baseline"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/rules"
	"github.com/flink-bp/flink-bp/store"
)

// Past returns what sweeps saw of the job in a period, with every series of the job and the given ones of
// its vertices. It has no snapshots.
func (j *Job) Past(db *store.DB, cfg *config.Config, p diagnose.Period, ofVertices ...diagnose.Measure) (*diagnose.Past, error) {
	past, err := baseline.LoadPast(db, j.Key, p, baselineOptions(cfg), ofVertices...)
	if err != nil {
		return nil, err
	}
	past.Job, past.Seen = j.Job, j.Seen()
	if j.Status == Vanished {
		past.Ended = diagnose.Sign{Rule: notRunning, Since: j.Since, Summary: j.Reason}
	}
	return past, nil
}

// Seen is from the first sweep that found the job to the last.
func (j *Job) Seen() diagnose.Period {
	return diagnose.Period{From: j.Counters.First, To: j.Counters.Last}
}

// Past is Job.Past for a run, or for the job that it replaces.
func (s *Sweeper) Past(run diagnose.Job, p diagnose.Period, ofVertices ...diagnose.Measure) (*diagnose.Past, error) {
	job, err := s.Status(run)
	if err != nil {
		return nil, err
	}
	return job.Past(s.DB, s.Config(), p, ofVertices...)
}

// Peaks returns the most that was asked of a job in its last week; nil if no sample has rates.
func (s *Sweeper) Peaks(run diagnose.Job) (*diagnose.Peaks, error) {
	past, err := s.Past(run, diagnose.Period{From: now().Add(-diagnose.PeakSpan), To: now()},
		diagnose.MeasureThroughput, diagnose.MeasureCost, diagnose.MeasureState)
	if err != nil {
		return nil, err
	}
	return rules.Peaks(past), nil
}

// Jobs returns every job that has a history, however long ago it went.
func (s *Sweeper) Jobs() (jobs []Job) {
	for _, w := range s.currentWorkers() {
		jobs = append(jobs, w.latest().Jobs...)
	}
	return jobs
}

// StoredJobs is Jobs for a store that no Sweeper works with.
func StoredJobs(db *store.DB) (jobs []Job, err error) {
	stored, err := results.List(db, "")
	for _, r := range stored {
		jobs = append(jobs, r.Value.Jobs...)
	}
	return jobs, err
}

// failuresSince returns the failures in a sample that came after some time, newest first.
func failuresSince(s *diagnose.Snapshot, at time.Time) (fresh []diagnose.Failure) {
	if s.Failures == nil {
		return nil
	}
	for _, f := range s.Failures.Recent {
		if f.At.After(at) {
			fresh = append(fresh, f)
		}
	}
	return fresh
}
