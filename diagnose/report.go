package diagnose

import "slices"

// Report is the diagnosis of one Snapshot. It holds measurements and message
// ids; package render puts them into words.
type Report struct {
	Job    Job
	Health Health
	// Confirmed is false for a first look, which has no counter deltas or stacks.
	Confirmed bool
	// Verdict is the answer in one clause.
	Verdict Note
	Brief   Brief
	Figures Figures
	// Bottlenecks has the worst first.
	Bottlenecks []Bottleneck
	// Findings has the most serious cause first, each followed by its symptoms.
	Findings []Finding
	// Analyses has what each analysis saw, whether or not it is a problem.
	Analyses   []Analysis
	NotChecked []Skipped
	// Forecast is for the worst bottleneck; nil if no advice has a known effect.
	Forecast *Forecast
}

// Health sums up a Report.
type Health string

// The values of Health. Unknown means that too little could be seen to judge.
const (
	Healthy  Health = "healthy"
	Degraded Health = "degraded"
	Failing  Health = "critical"
	Unknown  Health = "unknown"
)

// Severity says how much harm a finding is doing.
type Severity string

// The severities. Info is for what does no harm yet.
const (
	Info     Severity = "info"
	Warning  Severity = "warning"
	Critical Severity = "critical"
)

// Rank orders the severities, from 0 for Info. It is -1 for the zero Severity.
func (s Severity) Rank() int { return slices.Index([]Severity{Info, Warning, Critical}, s) }

// RuleID names a rule, as in "skew/hot-key". It is also its page and config key.
type RuleID string

// Bottleneck is a place that limits the job's throughput.
type Bottleneck struct {
	VertexID string
	Vertex   string
	// Operator is the slow step inside the chain; empty if it cannot be told.
	Operator string
	// Subtasks are the saturated ones, numbered from 0.
	Subtasks []int
	// Frame is the user's class.method:line that takes the time; may be empty.
	Frame string
	// Profile is the one that Operator and Frame were read from; may be nil.
	Profile *Profile
	// Where says which subtasks are how busy, and HotSpot what they are doing.
	// HotSpot is zero without stack samples.
	Where, HotSpot Note
}

// Finding is one problem, or one symptom of another.
type Finding struct {
	Rule     RuleID
	Severity Severity
	// VertexID and Vertex are empty when the whole job is meant.
	VertexID string
	Vertex   string
	Subtasks []int
	// Summary is a clause, so that it can serve as the Verdict.
	Summary  Note
	Evidence []Note
	// Advice has what to try first at the front.
	Advice []Advice
	// WontHelp lists the tempting changes that would make no difference.
	WontHelp []Note
	// CausedBy is set on a symptom: the rule of the nearest cause before it.
	CausedBy RuleID
	// TeamNote is from Settings.Notes; may be empty.
	TeamNote string
	// Origin may be zero.
	Origin Origin
}

// Advice is one change to make.
type Advice struct {
	Action Note
	// Risk may be zero.
	Risk Note
	// Snippet is spelled for this job's Flink version and backend; may be zero.
	Snippet Snippet
}

// Snippet is configuration or code to paste.
type Snippet struct {
	// Language is "yaml", "sql" or "java".
	Language string `json:"language"`
	Code     string `json:"code"`
}

// Topic names an analysis.
type Topic string

// The analyses, in the order in which a Report lists them.
const (
	TopicBackpressure Topic = "backpressure"
	TopicSkew         Topic = "skew"
	TopicCheckpoints  Topic = "checkpoints"
	TopicState        Topic = "state"
	TopicBaseline     Topic = "baseline"
)

// Analysis is what one analysis saw. With nothing to say, it has one line.
type Analysis struct {
	Topic Topic
	Lines []Note
}

// Skipped is a rule that could not be checked. Many may share one Reason.
type Skipped struct {
	Rule   RuleID
	Reason Note
}

// Forecast is what to expect from the advice of one finding.
// Rates are records per second into the bottleneck vertex.
type Forecast struct {
	Rule     RuleID
	VertexID string
	// Parallelism is what the advice gives the slow operator; 0 if it gives none.
	Parallelism int
	// AsyncFactor is what the advice multiplies an async queue's capacity by; or 0.
	AsyncFactor int
	Now         float64
	// Demand is what the sources would deliver, if they show it.
	Demand Reading
	// Expected is the rate after the fix. Without Demand it is an upper bound.
	Expected Reading
	// ScalingLimit is the most that more parallelism alone could reach, where a
	// key sets such a limit.
	ScalingLimit Reading
	// NextVertexID is the vertex that would saturate next, at NextAt.
	NextVertexID string
	NextAt       Reading
	// Lines say all this; the first is short enough for the root message.
	Lines []Note
}
