// Package sweep samples every job of every cluster on a schedule, keeps each
// job's history, and tells a Listener what it saw.
package sweep

import (
	"context"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

// Listener acts on what sweeps see. Both methods may be called concurrently.
type Listener interface {
	// Swept is called once for each cluster in each sweep, after the result is
	// stored. That cluster's next sweep waits for it, so it should be quick.
	Swept(ctx context.Context, result Cluster)
	// InIncident reports whether the job's samples must stay out of its baselines.
	InIncident(job diagnose.Job) bool
}

// Cluster is the latest sweep of one cluster.
type Cluster struct {
	Name string    `json:"name"`
	At   time.Time `json:"at"`
	// Unreachable says why the jobs could not be listed, and Since when that
	// began. The Jobs are then those last seen, all Unchecked.
	Unreachable diagnose.Note `json:"unreachable,omitzero"`
	Since       time.Time     `json:"since,omitzero"`
	Jobs        []Job         `json:"jobs,omitempty"`
	// Discovered is set if the configuration does not list the cluster.
	Discovered bool `json:"discovered,omitempty"`
}

// Status is a sweep's verdict on a job.
type Status string

// The statuses.
const (
	// Clear means that the job was measured and nothing is wrong.
	Clear Status = "clear"
	// Troubled means that Troubles has something that has already lasted.
	Troubled Status = "troubled"
	// Pending is no news either way: the job has no rates yet, is warming up, or
	// shows trouble that has not lasted long enough to count.
	Pending Status = "pending"
	// Unchecked means that the job could not be measured; Reason says why.
	Unchecked Status = "unchecked"
	// Vanished means that the job failed, was cancelled or is no longer listed,
	// and that nothing has replaced it; Reason says which.
	Vanished Status = "vanished"
	// Finished means that the job ran to its end or goes on under another record, which is no fault.
	Finished Status = "finished"
)

// Job is what the latest sweep saw of one job.
type Job struct {
	// Key names the job's history. It stays the same from one deployment to the next.
	Key string `json:"key"`
	// Job is the latest run.
	Job    diagnose.Job `json:"job"`
	Status Status       `json:"status"`
	// Since is when the Status began.
	Since  time.Time     `json:"since"`
	Reason diagnose.Note `json:"reason,omitzero"`
	// Troubles has the worst first. They stay while the job is Pending or Unchecked.
	Troubles []Trouble `json:"troubles,omitempty"`
	// Notices are an overload that has not lasted yet, and departures from the baseline that do no harm yet.
	Notices []Trouble `json:"notices,omitempty"`
	// Recovered is the last trouble that ended, and RecoveredAt when it did.
	Recovered   Trouble   `json:"recovered,omitzero"`
	RecoveredAt time.Time `json:"recovered_at,omitzero"`
	// Figures are those of the latest sample that had any.
	Figures Figures `json:"figures,omitzero"`
	// Learning is set until the job has baselines.
	Learning bool     `json:"learning,omitempty"`
	Counters counters `json:"tally"`
	// Waiting is set if the next sweep fell due before this job's turn. All else is then as of its last sample.
	Waiting bool `json:"waiting,omitempty"`
	// Failures are those that this sweep was the first to see, newest first.
	Failures []diagnose.Failure `json:"-"`
}

// counters are what one sweep has to remember about a job for the next.
type counters struct {
	// First and Last are when the job was seen on its cluster.
	First time.Time `json:"first"`
	Last  time.Time `json:"last"`
	// Sampled is when the last sweep began in which it had its turn.
	Sampled time.Time `json:"sampled,omitzero"`
	// Down counts the sweeps in a row that did not find it running, since DownSince.
	Down      int       `json:"down,omitempty"`
	DownSince time.Time `json:"down_since,omitzero"`
	// Healthy counts the Clear samples in a row of this deployment.
	Healthy int `json:"healthy,omitempty"`
	// Accepted has, for each trouble that a user called normal, when it was last seen.
	Accepted map[diagnose.RuleID]time.Time `json:"accepted,omitempty"`
}

// Healthy reports whether the latest verdict on this deployment was Clear, and still stands.
func (j *Job) Healthy() bool {
	return j.Status == Clear ||
		j.Status == Pending && j.Counters.Healthy > 0 && j.Counters.Down == 0 && len(j.Troubles) == 0
}

// Gone reports whether the job no longer runs.
func (j *Job) Gone() bool { return j.Status == Vanished || j.Status == Finished }

func (j *Job) become(status Status, reason diagnose.Note, now time.Time) {
	if j.Status != status {
		j.Status, j.Since = status, now
	}
	j.Reason = reason
}

// Trouble is one thing that is wrong with a job. A sweep sees symptoms only; an
// investigation finds their cause.
type Trouble struct {
	Rule     diagnose.RuleID   `json:"rule"`
	Severity diagnose.Severity `json:"severity"`
	// VertexID is the vertex whose stacks are worth sampling; it may be empty.
	VertexID string        `json:"vertex_id,omitempty"`
	Since    time.Time     `json:"since"`
	Summary  diagnose.Note `json:"summary"`
	// Measure is set on a departure from the baseline, and names the series.
	Measure diagnose.Measure `json:"measure,omitempty"`
	// HeldUntil is set on a step that opens an incident only if it lasts until then.
	HeldUntil time.Time `json:"held_until,omitzero"`
}

// Figures are a job's main measures, as diagnose.Measure defines them.
type Figures struct {
	Throughput   diagnose.Reading `json:"throughput,omitzero"`
	Busy         diagnose.Reading `json:"busy,omitzero"`
	Backpressure diagnose.Reading `json:"backpressure,omitzero"`
	Lag          diagnose.Reading `json:"lag,omitzero"`
	Checkpoint   diagnose.Reading `json:"checkpoint,omitzero"`
	State        diagnose.Reading `json:"state,omitzero"`
}
