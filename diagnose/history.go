package diagnose

import "time"

// History is what earlier sweeps learned about a job.
type History struct {
	// JobID and Updated are those of the latest sample.
	JobID   string    `json:"job_id"`
	Updated time.Time `json:"updated"`
	// Samples counts the healthy samples behind the baselines. There are no
	// baselines until it reaches Needed.
	Samples int `json:"samples"`
	Needed  int `json:"needed"`
	// Pattern is the longest cycle that the baselines follow so far.
	Pattern Pattern  `json:"pattern,omitempty"`
	Series  []Series `json:"series,omitempty"`
	// Shifts are the departures from the baselines that the last sweep found. A series
	// has two if a second step came on top of the first, and the later one is listed first.
	Shifts []Shift `json:"shifts,omitempty"`
	// Changes and Bursts are oldest first.
	Changes []Change `json:"changes,omitempty"`
	Bursts  []Burst  `json:"bursts,omitempty"`
	// References are stack samples from when the job was last known to be healthy.
	References []Reference `json:"references,omitempty"`
	// Peaks is set only for a capacity plan, since it takes every sample of a week.
	Peaks *Peaks `json:"peaks,omitempty"`
}

// Pattern is a cycle in a baseline. Without one, the baseline is a single level.
type Pattern string

// The patterns. Weekly includes Daily.
const (
	Daily  Pattern = "daily"
	Weekly Pattern = "weekly"
)

// Measure is a quantity that sweeps record, of a job or of a vertex.
type Measure string

// The measures. A job's Busy, Backpressure and Skew are those of its worst vertex.
const (
	MeasureThroughput   Measure = "throughput"   // records in per second
	MeasureCost         Measure = "cost"         // busy milliseconds per record; vertices only
	MeasureBusy         Measure = "busy"         // share of time
	MeasureBackpressure Measure = "backpressure" // share of time
	MeasureSkew         Measure = "skew"         // the fullest subtask's input over the mean
	MeasureLag          Measure = "lag"          // records waiting in front of the sources
	MeasureCheckpoint   Measure = "checkpoint"   // milliseconds for the latest completed one
	MeasureState        Measure = "state"        // full size in bytes
	MeasureRestarts     Measure = "restarts"     // since the previous sample; jobs only
)

// Unit returns the unit of the measure's values.
func (m Measure) Unit() Unit {
	switch m {
	case MeasureThroughput:
		return UnitRate
	case MeasureCost, MeasureCheckpoint:
		return UnitMillis
	case MeasureBusy, MeasureBackpressure:
		return UnitShare
	case MeasureSkew:
		return UnitFactor
	case MeasureState:
		return UnitBytes
	}
	return UnitCount
}

// Series is one measure over time.
type Series struct {
	Measure Measure `json:"measure"`
	// VertexID and Vertex are empty when the whole job is meant.
	VertexID string `json:"vertex_id,omitempty"`
	Vertex   string `json:"vertex,omitempty"`
	// Points is oldest first. The latest are single samples; for a trend, hourly
	// medians of up to a week come before them. Unknown values are left out.
	Points []Point `json:"points"`
	// Drift compares the last day with the first days on record, and Growth is a
	// rise that shows no sign of levelling off. Either is zero if not seen.
	Drift  Movement `json:"drift,omitzero"`
	Growth Movement `json:"growth,omitzero"`
	// Rise is the spell that the series has spent above its band, up to the sample before
	// the latest, with the baseline and the mean of that time. It is zero during a Shift.
	Rise Movement `json:"rise,omitzero"`
	// Pattern is the longest cycle that this series' baseline follows so far.
	Pattern Pattern `json:"pattern,omitempty"`
	// Excursions is zero if the series has had none lately.
	Excursions Excursions `json:"excursions,omitzero"`
}

// Excursions sums up the steps of the last two weeks that ended with nothing done to the job.
type Excursions struct {
	Longest Millis `json:"longest"`
	// Highest is a factor on the baseline.
	Highest float64 `json:"highest"`
}

// Point is one value, beside what was normal for that time.
type Point struct {
	At    time.Time `json:"at"`
	Value float64   `json:"value"`
	// Baseline is zero while the job is being learned.
	Baseline Band `json:"baseline,omitzero"`
}

// Band is the usual value, and the range within which healthy samples fall.
type Band struct {
	Low   float64 `json:"low"`
	Usual float64 `json:"usual"`
	High  float64 `json:"high"`
	// HourlyHigh is High for the median of an hour's samples; zero until it is known.
	HourlyHigh float64 `json:"hourly_high,omitempty"`
}

// IsZero reports whether there is no baseline.
func (b Band) IsZero() bool { return b == Band{} }

// Movement is a measure's typical level at two times.
type Movement struct {
	From   time.Time `json:"from"`
	To     time.Time `json:"to"`
	Before float64   `json:"before"`
	After  float64   `json:"after"`
}

// Shift is a lasting departure of one Series from its baseline, for the worse.
type Shift struct {
	Measure  Measure   `json:"measure"`
	VertexID string    `json:"vertex_id,omitempty"`
	Since    time.Time `json:"since"`
	Before   float64   `json:"before"`
	After    float64   `json:"after"`
	// Gradual is set for a drift over days, as opposed to a step.
	Gradual bool `json:"gradual,omitempty"`
	// Harmful stays set once the shift has mattered, so that a quiet night does not end it.
	Harmful bool `json:"harmful,omitempty"`
	// Held is set on a step that is large enough to matter, but may still pass by itself.
	Held bool `json:"held,omitempty"`
	// Dipped is when a held step was last well under its limit. Its hold counts from then.
	Dipped time.Time `json:"dipped,omitzero"`
	// Peak is the furthest that After has been from Before, as a factor. It is set on
	// the shifts that can be Excursions: steps in cost, checkpoints and state, and stops of input.
	Peak float64 `json:"peak,omitempty"`
	// Base is set on a step on top of another shift. It is where that one had left
	// the series, as a factor on the baseline, and Before is that level.
	Base float64 `json:"base,omitempty"`
}

// ChangeKind says what was done to a job.
type ChangeKind string

// The kinds of change.
const (
	ChangeRedeploy    ChangeKind = "redeploy"    // Before and After are job ids
	ChangeRestart     ChangeKind = "restart"     // a failover of the same deployment
	ChangeParallelism ChangeKind = "parallelism" // Subject is the vertex
	ChangePlan        ChangeKind = "plan"        // Before lists the operators that went, After those that came
	ChangeCheckpoints ChangeKind = "checkpoints" // Subject is the setting
)

// Change is something that happened to a job and may explain a Shift.
type Change struct {
	At      time.Time  `json:"at"`
	Kind    ChangeKind `json:"kind"`
	Subject string     `json:"subject,omitempty"`
	Before  string     `json:"before,omitempty"`
	After   string     `json:"after,omitempty"`
}

// MayBeFailover reports whether it is a redeploy under the same id, which is also how a JobManager's failover looks.
func (c Change) MayBeFailover() bool {
	return c.Kind == ChangeRedeploy && c.Before != "" && c.Before == c.After
}

// Called is the kind to name it by: a redeploy that may have been none is only a restart.
func (c Change) Called() ChangeKind {
	if c.MayBeFailover() {
		return ChangeRestart
	}
	return c.Kind
}

// Note says what changed, in a sentence.
func (c Change) Note() Note {
	return NewNote("history.change."+string(c.Called()), Time("at", c.At),
		Text("subject", c.Subject), Text("before", c.Before), Text("after", c.After))
}

// Burst is a short spell of more input than the job could take, in records per second.
type Burst struct {
	From  time.Time `json:"from"`
	To    time.Time `json:"to"`
	Peak  float64   `json:"peak"`
	Usual float64   `json:"usual"`
	// Overloaded is false if the job was only catching up after a restart.
	Overloaded bool `json:"overloaded,omitempty"`
}

// Reference is a Profile of a healthy vertex, under the vertex's present id.
type Reference struct {
	Taken time.Time `json:"taken"`
	// JobID is the deployment that was sampled.
	JobID string `json:"job_id"`
	// Operators is the chain as it was then, and Cost its busy milliseconds per record.
	Operators []Operator `json:"operators,omitempty"`
	Cost      float64    `json:"cost"`
	Profile   Profile    `json:"profile"`
}

// Find returns the series of a vertex, or of the job if vertexID is empty; nil if there is none.
func (h *History) Find(m Measure, vertexID string) *Series {
	for i := range h.Series {
		if s := &h.Series[i]; s.Measure == m && s.VertexID == vertexID {
			return s
		}
	}
	return nil
}

// Reference returns the healthy profile of a vertex, or nil.
func (h *History) Reference(vertexID string) *Reference {
	for i := range h.References {
		if h.References[i].Profile.VertexID == vertexID {
			return &h.References[i]
		}
	}
	return nil
}

// Sign is something that a sweep can tell from its cheap samples alone.
type Sign struct {
	Rule     RuleID
	Severity Severity
	// VertexID is empty when the whole job is meant.
	VertexID string
	Since    time.Time
	Summary  Note
	// Brief is set on trouble that has not lasted long enough to report.
	Brief bool
	// Shift is set on a departure from the baseline. It belongs in the next History.
	Shift *Shift
	// HeldUntil is when a Shift that is Held becomes a warning; zero for any other.
	HeldUntil time.Time
}
