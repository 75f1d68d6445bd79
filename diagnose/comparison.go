package diagnose

// Observation is what one deployment of a job did over some time. Each of its series has
// one value for each reading, oldest first, and no two readings overlap. Minutes are the exception.
type Observation struct {
	Job       Job
	Synthetic bool
	// Period is what the readings cover.
	Period Period
	// Throughput is the records per second that the sources read.
	Throughput []float64
	// Minutes has the Records of the sources, if every vertex has its Minutes.
	Minutes  Work
	Vertices []ObservedVertex
	// Checkpoints has the milliseconds that each completed one took, and State its bytes.
	Checkpoints, State []float64
	FailedCheckpoints  int
	// Unfinished is for how long the oldest checkpoint that is still under way has been so.
	Unfinished Millis
	// CheckpointsOff is set if the job is known to take none.
	CheckpointsOff bool
	// Behind is set if the job reads as fast as it can and does not catch up.
	Behind, CatchingUp bool
	// Young is set if readings from its first minute were needed to have enough.
	Young bool
	// Failing says how the job fails, if it has given up or keeps restarting.
	Failing Note
	// Unfit says why readings were left out, or why there are none.
	Unfit Note
}

// Readings counts them.
func (o *Observation) Readings() int { return len(o.Throughput) }

// ObservedVertex is one vertex's part in an Observation.
type ObservedVertex struct {
	Chain
	Name        string
	Parallelism int
	Source      bool
	// Time is the busy seconds per second of all its subtasks together. It is empty where
	// Flink does not time the vertex, or counts its wait for records as busy.
	Time []float64
	// Records is its input per second.
	Records []float64
	// Minutes is the same by Flink's one-minute averages, in a window that is long enough for several.
	Minutes Work
	// SeenIdle is set for one without Time that mostly waits for room to write, or
	// whose stack samples hardly ever show it working.
	SeenIdle bool
	// Async is set if it has calls in flight, which are not busy time.
	Async bool
	// Stacks has no samples if none were taken. Its Cost is not set.
	Stacks Reference
}

// Work is the busy seconds and the records of each second, for each reading.
type Work struct {
	Time, Records []float64
	// Overlap is how many readings each value is the moving average of; 0 if it is none.
	Overlap float64
}

// Result is what a comparison makes of a deployment, or of one part of it.
type Result string

// The results.
const (
	Passes       Result = "pass"
	Worse        Result = "worse"
	Inconclusive Result = "inconclusive"
)

// Estimate sets a measure after a change against the same one before it.
type Estimate struct {
	Before, After Reading
	// Low and High are the 95% interval of After over Before. They are unknown unless both are above zero.
	Low, High Reading
}

// Ratio is After over Before.
func (e Estimate) Ratio() Reading {
	if !e.Before.Known || !e.After.Known {
		return Reading{}
	}
	return Measured(e.After.Value / e.Before.Value)
}

// Rose reports whether the whole interval is above 1, or the measure has left zero.
func (e Estimate) Rose() bool { return e.Low.Above(1) || e.Before == Measured(0) && e.After.Above(0) }

// Fell reports whether the whole interval is below 1, or the measure has gone to zero.
func (e Estimate) Fell() bool { return e.High.Below(1) || e.Before.Above(0) && e.After == Measured(0) }

// Comparison says whether one deployment is worse than another.
type Comparison struct {
	Before, After *Observation
	// MaxCost is how many times its earlier cost a record may have.
	MaxCost float64
	Result  Result
	// Reasons has what led to the Result, the main one first. There is at least one.
	Reasons []Note
	// Notes has what else a reader should know.
	Notes []Note

	// Cost is the busy milliseconds of all vertices for each record that the sources read.
	Cost Estimate
	// Throughput is in records per second, Checkpoint in milliseconds and State in bytes.
	Throughput, Checkpoint, State Estimate
	// Vertices has those of After in their order, and then those that have gone.
	Vertices []VertexComparison
	// Slower is the vertex whose time has grown most; nil if none's clearly has.
	Slower *VertexComparison
	// Operator and Frame are the part of it that has, where stacks show that.
	Operator, Frame string
}

// VertexComparison is one vertex's part in a Comparison.
type VertexComparison struct {
	// Before is nil for a new vertex, and After for one that has gone.
	Before, After *ObservedVertex
	// Cost is in busy milliseconds per record, and Throughput in records per second.
	Cost, Throughput Estimate
	// Result is empty for a vertex that counts only towards the whole job's cost, or not at all.
	Result Result
	// Slight is set if it passes only because the time that it takes is too little to matter.
	Slight bool
}

// Vertex is the later of the two.
func (v *VertexComparison) Vertex() *ObservedVertex {
	if v.After != nil {
		return v.After
	}
	return v.Before
}
