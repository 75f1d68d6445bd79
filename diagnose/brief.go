package diagnose

import "time"

// Brief is the first message of a Report, beneath its Verdict. A part with nothing to say is zero.
type Brief struct {
	// Impact is the harm that the job's users see.
	Impact  Note
	Changed Difference
	Where   Note
	// Now is what to do at once, and Later the change that keeps the trouble away.
	Now   Step
	Later Note
	// Also has the summaries of problems that are not part of this one.
	Also []Note
	// Unread names what a healthy verdict does not cover, because it was not read everywhere.
	Unread []Note
}

// Difference is how the job differs from its usual self.
type Difference struct {
	Kind DifferenceKind
	// Since is zero if it cannot be told.
	Since time.Time
	// VertexID is empty when the whole job is meant.
	VertexID string
	// Measure went from Before to After. It is empty for a kind that no figure shows.
	Measure       Measure
	Before, After Reading
	// CostRise is how many times slower records are, where input has risen as well and
	// either of the two is the Measure. Otherwise it is zero.
	CostRise float64
	// Says gives the figures, and what did not change.
	Says Note
}

// DifferenceKind is the answer to "what changed?".
type DifferenceKind string

// The kinds of difference.
const (
	MoreInput DifferenceKind = "more-input"
	// SlowerCalls is a longer wait for another system, and SlowerRecords any other cost that no deploy explains.
	SlowerCalls     DifferenceKind = "slower-calls"
	SlowerRecords   DifferenceKind = "slower-records"
	Deploy          DifferenceKind = "deploy"
	FewerSubtasks   DifferenceKind = "fewer-subtasks"
	NewSkew         DifferenceKind = "new-skew"
	SlowTaskManager DifferenceKind = "slow-taskmanager"
	LostTaskManager DifferenceKind = "lost-taskmanager"
	GrownState      DifferenceKind = "grown-state"
	CatchingUp      DifferenceKind = "catching-up"
	// Unexplained is none of the above, by a history that could have shown them.
	Unexplained DifferenceKind = "unexplained"
	// NoHistory is for a job that has no baseline yet.
	NoHistory DifferenceKind = "no-history"
)

// Step is something that can be done without changing the job's code.
type Step struct {
	Kind         StepKind
	Action, Risk Note
	// Command is for a POSIX shell; empty if none is known to keep the job's state.
	Command string
}

// StepKind says what sort of thing a Step does first.
type StepKind string

// The kinds of step. NoStep means that only a change to the job will help.
const (
	Wait     StepKind = "wait"
	Check    StepKind = "check"
	RollBack StepKind = "roll-back"
	Restart  StepKind = "restart"
	Rescale  StepKind = "rescale"
	NoStep   StepKind = "none"
)

// Figures are a job's main numbers, whether or not it is healthy. Rates are records per second.
type Figures struct {
	// Throughput is what the sources read, and Input what arrives in front of them.
	Throughput Reading `json:"throughput"`
	Input      Reading `json:"input"`
	UsualInput Reading `json:"usual_input"`
	// LagMillis is that of the source that is furthest behind.
	LagRecords Reading `json:"lag_records"`
	LagMillis  Reading `json:"lag_ms"`
	// Busy and Backpressure are the highest shares of time on any subtask.
	Busy         Reading `json:"busy"`
	Backpressure Reading `json:"backpressure"`
	// These two are of the latest completed checkpoint.
	CheckpointMillis Reading `json:"checkpoint_ms"`
	StateBytes       Reading `json:"state_bytes"`
	Restarts         Reading `json:"restarts"`
	// Vertices has inputs before their consumers.
	Vertices []VertexFigures `json:"vertices"`
}

// VertexFigures are the Figures of one vertex. Its cost is busy milliseconds per record.
type VertexFigures struct {
	VertexID        string  `json:"vertex_id"`
	Vertex          string  `json:"vertex"`
	Parallelism     int     `json:"parallelism"`
	Throughput      Reading `json:"throughput"`
	Busy            Reading `json:"busy"`
	Backpressure    Reading `json:"backpressure"`
	CostMillis      Reading `json:"cost_ms"`
	UsualCostMillis Reading `json:"usual_cost_ms"`
}
