package diagnose

import "time"

// Period is a length of time, or a moment if From equals To.
type Period struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// Contains reports whether at is in the period, its ends included.
func (p Period) Contains(at time.Time) bool { return !at.Before(p.From) && !at.After(p.To) }

// Widened returns the period with a margin at both ends.
func (p Period) Widened(margin time.Duration) Period {
	return Period{p.From.Add(-margin), p.To.Add(margin)}
}

// Distance is the time between two periods; zero if they touch.
func (p Period) Distance(other Period) time.Duration {
	return max(other.From.Sub(p.To), p.From.Sub(other.To), 0)
}

// Past is what is on record about one job in some Period. Every list is oldest first.
type Past struct {
	Job Job
	// Every point of the Series has the time of one of the Samples.
	Samples []Sample
	Series  []Series
	Changes []Change
	// Snapshots were taken during trouble, and have the History of their own time.
	Snapshots []StoredSnapshot
	// Failures are the first that were seen of each run of restarts.
	Failures []Failure
	// MoreSnapshots is set if some of either, far from the middle of the period, may have been left out.
	MoreSnapshots bool

	// Seen is from when to when the job was watched at all; zero if that is not known.
	Seen Period
	// Ended says when and how the job stopped, if it did so unfinished and nothing has replaced it.
	Ended Sign
	// Samples and snapshots from these times or earlier have been removed. Either may be zero.
	SamplesRemoved, SnapshotsRemoved time.Time
	// NoStacks says why this source never has Snapshots; zero if it can have them.
	NoStacks Note
	// Missing has whatever else the source could not give, in sentences.
	Missing []Note
}

// StoredSnapshot is a Snapshot with its time on the clock of the samples, which a JobManager's may differ from.
type StoredSnapshot struct {
	At time.Time
	*Snapshot
}

// Sample is one look at a job. Its rates are those since the one before.
type Sample struct {
	At time.Time
	// JobID and Started are those of the deployment. An Hourly sample has neither.
	JobID   string
	Started time.Time
	// Parallelism is by the VertexID of the series. Samples share it. An Hourly one has none.
	Parallelism map[string]int
	// Measured is set if it has rates.
	Measured bool
	// Hourly is set if it stands for the medians of the hour that ends at At.
	Hourly bool
	// Down is set if the job was not running, and WarmingUp if it had started too lately for baselines.
	Down, WarmingUp bool
	// CheckpointFailed is set if the last checkpoint to end had failed.
	CheckpointFailed bool
	// Troubled is set if sweeps kept the sample out of the baselines.
	Troubled bool
}

// Measures reports whether the sample has the rates of the given deployment, once warm.
func (s Sample) Measures(deployment Job) bool {
	return s.Measured && !s.WarmingUp && s.JobID == deployment.ID && s.Started.UnixMilli() == deployment.Started.UnixMilli()
}

// Find returns the series of a vertex, or of the job if vertexID is empty; nil if there is none.
func (p *Past) Find(m Measure, vertexID string) *Series {
	return (&History{Series: p.Series}).Find(m, vertexID)
}

// Outcome says whether the past could be told, and whether there was trouble.
type Outcome string

// The outcomes. Removed and NotKept say nothing about the job.
const (
	HadTrouble Outcome = "trouble"
	NoTrouble  Outcome = "no-trouble"
	Removed    Outcome = "removed"
	NotKept    Outcome = "not-kept"
)

// Episode answers what happened to a job at some time.
type Episode struct {
	Job     Job
	Asked   Period
	Outcome Outcome
	// Verdict is the answer in one clause.
	Verdict Note

	// Start and End are zero where the samples do not show them. CaughtUp is set if a backlog outlasted the End.
	Start, Peak, End, CaughtUp time.Time
	// AtPeak gives the figures of the Peak; without trouble, the highest of that time.
	AtPeak []Note
	// Moves has what left its usual level, the earliest first.
	Moves   []Move
	Changes []Change
	// FirstFailure is zero if the job did not fail.
	FirstFailure Note
	// Vertex is where the job was slow, and Where says so. Only stacks show the Operator and the Frame.
	Vertex, Operator, Frame string
	Where                   Note
	// Report is that of Snapshot, without what it would have said to do at once. Both may be nil.
	Snapshot *Snapshot
	Report   *Report
	// Diagnosed is when the Snapshot was stored.
	Diagnosed time.Time
	// OtherCauses has what other snapshots of the episode found instead.
	OtherCauses []Note
	// Others are further episodes around that time.
	Others []Period
	// Notices say what the answer rests on, and what is missing.
	Notices []Note
	// Trend has the series and changes of the episode and the time around it.
	Trend *History
	// VertexID is that of Vertex in the Trend.
	VertexID string
}

// When returns a time of the episode as the value "at", with its date unless it is near the time that was asked about.
func (e *Episode) When(at time.Time) Value {
	const plainlyTheSameDay = 12 * time.Hour
	if max(at.Sub(e.Asked.From).Abs(), at.Sub(e.Asked.To).Abs()) > plainlyTheSameDay {
		return Time("at", at)
	}
	return Clock("at", at)
}

// Move is one series leaving its usual level.
type Move struct {
	Measure Measure
	// Vertex is empty when the whole job is meant.
	VertexID, Vertex string
	// At is the first sample that shows it, and After its typical value from then on: of lag the
	// highest, and of restarts their number.
	At     time.Time
	Before Reading
	After  float64
}

// CheckpointFailed reports whether the last checkpoint to end has failed.
func (s *Snapshot) CheckpointFailed() (failed bool) {
	if s.Checkpoints != nil {
		for _, c := range s.Checkpoints.Recent {
			if c.Status != CheckpointInProgress {
				failed = c.Status == CheckpointFailed
			}
		}
	}
	return failed
}
