package rules

import (
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
)

const bottleneckID diagnose.RuleID = "backpressure/bottleneck"

// Lists that several rules share.
var (
	// explainsBottleneck is for a rule that finds a bottleneck's cause.
	explainsBottleneck = []diagnose.RuleID{bottleneckID}
	// explainsLargeState is what too much state leads to.
	explainsLargeState = []diagnose.RuleID{"checkpoint/upload", "checkpoint/sync", "state/rocksdb"}

	// explainsHeldBarriers is what a task leads to that keeps both records and barriers waiting.
	explainsHeldBarriers = []diagnose.RuleID{
		bottleneckID, "checkpoint/failing", "checkpoint/barrier-delay", "checkpoint/alignment",
		"checkpoint/back-to-back",
	}

	phaseThresholds = []diagnose.Threshold{analysis.SlowCheckpoint, analysis.IntervalShare, analysis.TimeoutShare}
)

// pass is one rule's run over one job.
type pass struct {
	*analysis.Job
	rule  diagnose.RuleID
	found []*finding
}

// finding is a Finding while its rule fills it in.
type finding struct {
	diagnose.Finding
	job *analysis.Job
	// node is nil when the whole job is meant.
	node *analysis.Node
	// because is set by a rule that knows its finding to be a symptom of a bottleneck.
	because *analysis.Bottleneck
	// inSQL is set where the stacks show a SQL operator, whether or not the plan does.
	inSQL bool
	// inSummary is the entry whose meaning the summary gives already, or nil.
	inSummary *knowledge.Entry
	// reaches lists the other vertices at which the findings that its rule explains are its symptoms.
	reaches []*analysis.Node
	// forecast is the effect of the finding's advice, where it is known.
	forecast *diagnose.Forecast
	// deadlines are those of growing state, the worst first.
	deadlines []analysis.Deadline
	// scaling is set if the advice gives the vertex more subtasks.
	scaling *scaling
}

// report adds a finding about a vertex, or about the whole job if v is nil.
func (p *pass) report(
	v *analysis.Node, severity diagnose.Severity, summaryID string, values ...diagnose.Value,
) *finding {
	f := &finding{job: p.Job}
	f.Rule, f.Severity, f.Summary = p.rule, severity, diagnose.NewNote(summaryID, values...)
	if v != nil {
		f.placeAt(v)
	}
	p.found = append(p.found, f)
	return f
}

// reportCause adds a finding that explains a bottleneck. The summary gets the value "operator".
func (p *pass) reportCause(b *analysis.Bottleneck, summaryID string, values ...diagnose.Value) *finding {
	f := p.report(b.Node, b.Severity, summaryID, append(values, operatorValue(b))...)
	f.Subtasks = analysis.Indexes(b.Saturated)
	return f
}

func (f *finding) placeAt(v *analysis.Node) { f.node, f.VertexID, f.Vertex = v, v.ID, v.Name }

func (f *finding) evidence(id string, values ...diagnose.Value) {
	f.add(diagnose.NewNote(id, values...))
}

// add adds a note to the evidence, unless it is zero.
func (f *finding) add(note diagnose.Note) {
	if !note.IsZero() {
		f.Evidence = append(f.Evidence, note)
	}
}

// wontHelp names a tempting change that would make no difference.
func (f *finding) wontHelp(id string) { f.wontHelpAs(diagnose.NewNote(id)) }

func (f *finding) wontHelpAs(why diagnose.Note) {
	if !slices.ContainsFunc(f.WontHelp, func(n diagnose.Note) bool { return n.ID == why.ID }) {
		f.WontHelp = append(f.WontHelp, why)
	}
}

// forEachBottleneck makes a check out of a judgement of one bottleneck. One that is
// only catching up needs no cause.
func forEachBottleneck(judge func(p *pass, b *analysis.Bottleneck)) func(*pass) {
	return func(p *pass) {
		for _, b := range p.Bottlenecks {
			if !b.CatchesUpIn.Known {
				judge(p, b)
			}
		}
	}
}

// forDistribution judges each bottleneck whose load lies as kind says. Pauses for
// garbage collection can look like any of them, and then no judgement is made.
func forDistribution(kind analysis.DistributionKind, judge func(p *pass, b *analysis.Bottleneck)) func(*pass) {
	return forEachBottleneck(func(p *pass, b *analysis.Bottleneck) {
		if b.Distribution.Kind == kind && b.GCBoundHost == nil {
			judge(p, b)
		}
	})
}

// forCause reports each bottleneck whose time goes to cause, with its stacks as
// evidence, and lets complete add the rest.
func forCause(cause analysis.Cause, summaryID string, complete func(f *finding, b *analysis.Bottleneck)) func(*pass) {
	return forEachBottleneck(func(p *pass, b *analysis.Bottleneck) {
		for ; b != nil; b = b.Second {
			if b.Cause != cause {
				continue
			}
			f := p.reportCause(b, summaryID)
			f.add(stacksEvidence(b.HotSpot))
			if p.Window > 0 && analysis.MedianRate(b.Saturated) >= analysis.MinRate {
				cost := analysis.MedianCost(b.Saturated) * 1000 * b.HotSpot.Share
				f.evidence("evidence.per-record", diagnose.Span("cost", cost))
			}
			complete(f, b)
		}
	})
}

// forPhase reports slow checkpoints that spend most time in phase, and lets complete add the rest.
func forPhase(
	phase analysis.Phase, summaryID string, complete func(f *finding, slowest analysis.SlowestSubtask),
) func(*pass) {
	return func(p *pass) {
		s := p.SlowCheckpoints
		if s == nil {
			return
		}
		slowest := s.SlowestSubtask
		if s.Aligning.Phase == phase {
			slowest = s.Aligning
		}
		if slowest.Phase != phase {
			return
		}
		// The phases are those of the latest checkpoint, so the duration must be its own if it stands out.
		duration := diagnose.Span("duration", s.Usual)
		if s.Latest.Duration > s.Usual*3/2 {
			duration = diagnose.Span("duration", s.Latest.Duration)
		}
		f := p.report(slowest.Node, s.Severity, summaryID, vertexValue(slowest.Node), duration)
		f.Subtasks = []int{slowest.Subtask.Index}
		f.evidence("evidence.duration", duration,
			diagnose.Span("interval", p.Checkpoints.Interval), diagnose.Span("timeout", p.Checkpoints.Timeout))
		f.add(phasesEvidence(s.Latest, slowest))
		complete(f, slowest)
	}
}
