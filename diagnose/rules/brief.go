package rules

import (
	"slices"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
	"github.com/flink-bp/flink-bp/diagnose/internal/stack"
)

// trouble is the problem that leads a report, and that its first message is about.
type trouble struct {
	*analysis.Job
	lead *finding
	// causes are the findings above info that are no symptoms, lead first.
	causes []*finding
	// node is the vertex that is slow, and bottleneck its own. Either may be nil.
	node       *analysis.Node
	bottleneck *analysis.Bottleneck
	changed    analysis.Difference
}

// addBrief gives a report its first message. Where history shows what changed, that becomes the verdict.
func addBrief(report *diagnose.Report, j *analysis.Job, found []*finding) {
	causes := list.Filter(found, func(f *finding) bool { return f.CausedBy == "" && f.Severity != diagnose.Info })
	if len(causes) == 0 {
		if report.Health == diagnose.Healthy && report.Confirmed {
			admitUnread(report, j)
			qualifyHealth(report, j)
		}
		return
	}
	t := newTrouble(j, worstFirst(j, causes))
	report.Verdict = t.lead.Summary
	// What changed rests on the second reading, and so does what to do about it.
	final := report.Confirmed || !j.Gap(diagnose.DataRates).IsZero()
	switch {
	case !final:
	case t.node != nil && j.Window > 0:
		t.changed = j.DifferenceAt(t.node)
	default:
		t.changed = j.DifferenceOf(t.measure())
	}
	report.Brief = diagnose.Brief{Impact: t.impact(), Where: t.where(), Also: t.also()}
	if !final {
		return
	}
	if headline := t.headline(); !headline.IsZero() {
		report.Verdict = headline
	}
	report.Brief.Changed, report.Brief.Now = t.difference(), t.now()
	report.Brief.Later = t.later(report.Brief.Now)
}

// worstFirst keeps a part that catches up from speaking for one that falls behind.
func worstFirst(j *analysis.Job, causes []*finding) []*finding {
	passes := func(v *analysis.Node) bool { return v != nil && j.DifferenceAt(v).Passes }
	i := slices.IndexFunc(causes, func(f *finding) bool {
		limits := f.node != nil && f.node.Bottleneck != nil && f.limitsThroughput()
		return (limits || f.Rule == sourceLag.id) && !passes(f.node)
	})
	if i < 0 || !passes(newTrouble(j, causes).node) {
		return causes
	}
	return slices.Concat(causes[i:i+1], causes[:i], causes[i+1:])
}

func newTrouble(j *analysis.Job, causes []*finding) *trouble {
	lead := causes[0]
	t := &trouble{Job: j, lead: lead, causes: causes}
	at := list.First(j.Ordered, func(v *analysis.Node) bool { return v.ID == lead.VertexID })
	switch {
	case !j.MetricsUnreliable.IsZero():
	case lead.Rule == costRegression.id:
		t.node = at
	case !lead.limitsThroughput():
	case at != nil && (at.Bottleneck != nil || lead.Rule == sourceLag.id || len(j.Bottlenecks) == 0 && j.CostOf(at).Risen):
		t.node = at
	case len(j.Bottlenecks) > 0:
		t.node = j.Bottlenecks[0].Node
	}
	if t.node != nil {
		t.bottleneck = t.node.Bottleneck
	}
	return t
}

func (f *finding) limitsThroughput() bool {
	return f.Rule == bottleneckID || slices.Contains(ruleOf(f.Rule).explains, bottleneckID)
}

func (f *finding) area() string {
	area, _, _ := strings.Cut(string(f.Rule), "/")
	return area
}

// measure is the one in the job's history that shows the trouble, or "".
func (t *trouble) measure() diagnose.Measure {
	switch area, name, _ := strings.Cut(string(t.lead.Rule), "/"); {
	case area == "regression" && t.lead.Rule != costRegression.id:
		return diagnose.Measure(name)
	case area == "checkpoint":
		return diagnose.MeasureCheckpoint
	case area == "state" || t.lead.Rule == stateSkew.id:
		return diagnose.MeasureState
	}
	return ""
}

func (t *trouble) where() diagnose.Note {
	b := t.bottleneck
	switch {
	case b != nil && (b.HotSpot == nil || b.CatchesUpIn.Known):
		return whereNote(b)
	case b != nil:
		id, share := "where.stacks.some", diagnose.Text("share", "")
		if len(b.Saturated) == 0 || len(b.Saturated) == b.Parallelism {
			id = "where.stacks.all"
		} else if b.Distribution.IsSkew() {
			share = diagnose.Share("share", b.Distribution.HotShare)
		}
		return diagnose.NewNote(id, operatorValue(b), diagnose.Exact("count", b.Parallelism),
			subtasksValue(b.Saturated), share, diagnose.Nested("spot", shortSpot(b.HotSpot)))
	case t.node != nil && t.node.Stacks != nil && t.lead.Rule == costRegression.id:
		return diagnose.NewNote("where.stacks.all", t.operator(), diagnose.Exact("count", t.node.Parallelism),
			diagnose.Nested("spot", shortSpot(t.node.Stacks)))
	}
	return diagnose.Note{}
}

// shortSpot is hotSpotNote in fewer words, where one call takes the time.
func shortSpot(s *stack.HotSpot) diagnose.Note {
	if len(s.Calls) != 1 {
		return hotSpotNote(s)
	}
	call, system := s.Calls[0], diagnose.Text("system", "")
	if named, ok := systemValue(call.Path); ok && call.WaitsOnSystem() {
		system = named
	}
	return diagnose.NewNote("where.spot", diagnose.FrameName("frame", call.UserFrame), system,
		diagnose.Nested("doing", doingNote(call)), diagnose.Exact("seen", call.Samples),
		diagnose.Exact("total", s.Profile.Root.Samples()), diagnose.Flag("dumps", s.Profile.Source == diagnose.FromThreadDumps))
}

// operator names the slow step of the node, or else its whole chain.
func (t *trouble) operator() diagnose.Value {
	if t.changed.Cost.Risen && t.History != nil {
		if slower := t.SlowdownOf(t.node.Vertex, t.changed.Cost.Shift).Operator; slower != "" {
			return diagnose.Text("operator", slower)
		}
	}
	if t.bottleneck != nil {
		return operatorValue(t.bottleneck)
	}
	return diagnose.Text("operator", t.node.Name)
}

// isPartOfIt reports whether a finding is another view of the same trouble.
func (t *trouble) isPartOfIt(f *finding) bool {
	if t.node == nil {
		return false
	}
	slowHere := f.VertexID == t.node.ID && (f.limitsThroughput() || f.Rule == costRegression.id)
	return slowHere || f.VertexID == "" && (f.area() == "regression" && f.Rule != stateRegression.id || f.Rule == burst.id)
}

func (t *trouble) also() (summaries []diagnose.Note) {
	for i, f := range t.causes[1:] {
		// One TaskManager's fault is found at each vertex that it slows.
		said := func(earlier *finding) bool {
			return f.Origin.Kind == diagnose.OriginTaskManager && earlier.Rule == f.Rule && earlier.Origin.ID == f.Origin.ID
		}
		if !t.isPartOfIt(f) && !slices.ContainsFunc(t.causes[:i+1], said) {
			summaries = append(summaries, f.Summary)
		}
	}
	return summaries
}

// later is the leading finding's first advice that takes a change to the job.
func (t *trouble) later(now diagnose.Step) diagnose.Note {
	if deploy := t.changed.Deploy; t.changed.Kind == diagnose.Deploy && t.node != nil {
		slowdown := t.SlowdownOf(t.node.Vertex, t.changed.Cost.Shift)
		return t.step("advice.now.review", t.clock("at", deploy.At), restartFlag(deploy), t.operator(),
			diagnose.FrameName("frame", slowdown.Frame)).Action
	}
	if now.Kind == diagnose.Wait || t.changed.Kind == diagnose.LostTaskManager && t.node != nil ||
		t.lead.area() == "regression" && t.measure() != diagnose.MeasureState {
		return diagnose.Note{}
	}
	return list.First(t.lead.Advice, func(a diagnose.Advice) bool {
		return knowledge.FixOf(a.Action.ID).Now == "" && a.Action.ID != "advice.review-deploy" &&
			a.Action.ID != now.Action.ID
	}).Action
}

// clock leaves out the date of a time that the reader cannot mistake.
func (t *trouble) clock(name string, at time.Time) diagnose.Value {
	switch {
	case at.IsZero():
		return diagnose.Text(name, "")
	case t.Taken.Sub(at) < 12*time.Hour:
		return diagnose.Clock(name, at)
	}
	return diagnose.Time(name, at)
}
