package evidence

import (
	"errors"
	"slices"

	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/past"
	"github.com/flink-bp/flink-bp/store"
)

// Source returns all that the store has about a job: its samples, snapshots and first failures.
func Source(db *store.DB, cfg *config.Config, job sweep.Job) past.Source {
	return func(p diagnose.Period) (*diagnose.Past, error) {
		kept, err := job.Past(db, cfg, p, diagnose.MeasureBusy, diagnose.MeasureCost, diagnose.MeasureSkew)
		if err != nil {
			return nil, err
		}
		gone, _, removalsErr := removals.Get(db, job.Key)
		kept.SamplesRemoved, kept.SnapshotsRemoved = gone.Samples, gone.Snapshots
		failed, failuresErr := load(db, job.Key, p, true)
		for _, s := range failed {
			kept.Failures = append(kept.Failures, s.Failures.Recent...)
		}
		slices.SortStableFunc(kept.Failures, func(a, b diagnose.Failure) int { return a.At.Compare(b.At) })
		kept.Snapshots, err = load(db, job.Key, p, false)
		kept.MoreSnapshots = max(len(failed), len(kept.Snapshots)) == mostLoaded
		return kept, errors.Join(removalsErr, failuresErr, err)
	}
}

// RecordAt returns the record to ask about a period: own, unless one of the same name and cluster was
// seen nearer to that time, as when a redeploy changed too much to be followed. own may be zero.
func RecordAt(p diagnose.Period, run diagnose.Job, own sweep.Job, all []sweep.Job) (nearest sweep.Job, found bool) {
	nearest = own
	for _, job := range all {
		namesake := job.Job.Cluster == run.Cluster && job.Job.Name == run.Name
		// Two jobs that ran side by side are not one.
		apart := own.Key == "" || job.Seen().Distance(own.Seen()) > 0
		if namesake && apart && (nearest.Key == "" || job.Seen().Distance(p) < nearest.Seen().Distance(p)) {
			nearest = job
		}
	}
	return nearest, nearest.Key != ""
}
