package rules

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// PlanWindow is how long a job is observed for a Plan. It evens out Flink's late booking of waits, and shows the input of a Kafka source that is behind.
const PlanWindow = time.Minute

// Peaks finds those of a job's past, for History.Peaks. It returns nil if there are no samples.
func Peaks(past *diagnose.Past) *diagnose.Peaks { return analysis.PeaksOf(past) }

// planner is a Plan while it is being made.
type planner struct {
	diagnose.Plan
	job      *analysis.Job
	hosts    []analysis.Host
	vertices map[*analysis.Node]*vertexPlan
	// read is what the sources read now. factor is the Target over the present input.
	read, factor float64
	// noCuts is why a job that need not grow is not made smaller either.
	noCuts diagnose.Note
}

type vertexPlan struct {
	*diagnose.VertexPlan
	capacity analysis.Capacity
}

// planned is the parallelism that the vertex has once the plan is followed.
func (v *vertexPlan) planned() int { return cmp.Or(v.Recommended, v.Parallelism) }

// Plan finds how much input a job can take, and sizes it for traffic times its input or, if that is
// higher, the peak in its History. It also takes a sweep's sample.
func Plan(s *diagnose.Snapshot, settings diagnose.Settings, traffic diagnose.Traffic) *diagnose.Plan {
	j := analysis.Analyze(s, settings)
	p := &planner{job: j, hosts: j.Hosts(), vertices: map[*analysis.Node]*vertexPlan{}}
	p.Job, p.Window, p.Traffic, p.Autoscaled = s.Job, s.Window, cmp.Or(traffic, 1), isAutoscaled(j)
	input, read := j.SourceRates()
	if reason := whyNoPlan(j, read); !reason.IsZero() {
		p.Verdict = diagnose.NewNote("plan.unknown", diagnose.Nested("reason", reason))
		return &p.Plan
	}
	p.Judged, p.Input, p.read, p.factor = true, input, read, float64(p.Traffic)
	p.Rough = !slices.ContainsFunc(j.Ordered, func(v *analysis.Node) bool { return len(v.Subtasks) > 0 })
	if peaks := j.Peaks(); peaks != nil {
		p.Peak, p.PeakAt = diagnose.Measured(peaks.Input), peaks.At
	}
	if input.AtLeast(analysis.MinRate) {
		p.factor *= max(p.Peak.Value/input.Value, 1)
		p.Target = diagnose.Measured(input.Value * p.factor)
	}
	p.findLimits()
	p.resize()
	p.advise()
	p.explain()
	return &p.Plan
}

func whyNoPlan(j *analysis.Job, read float64) diagnose.Note {
	if reason, _ := j.MissingData(diagnose.DataMetrics, diagnose.DataRates); !reason.IsZero() {
		return reason
	}
	switch {
	case j.Batch:
		return diagnose.NewNote("plan.unknown.batch")
	// The mean of its subtasks would hide the one that sets a vertex's limit.
	case slices.ContainsFunc(j.Ordered, func(v *analysis.Node) bool { return v.Unread }):
		return diagnose.NewNote("gap.not-read")
	case read < analysis.MinRate && len(j.Bottlenecks) > 0:
		return diagnose.NewNote("plan.unknown.stuck")
	case read < analysis.MinRate:
		return diagnose.NewNote("plan.unknown.no-input")
	}
	for _, v := range j.Ordered {
		if len(j.Bottlenecks) == 0 && j.LagGrows(v) && !v.Backpressured() && v.Peak.Busy.Below(analysis.LevelLow) {
			return diagnose.NewNote("plan.unknown.outside", vertexValue(v))
		}
	}
	return diagnose.Note{}
}

func (p *planner) findLimits() {
	p.Vertices = make([]diagnose.VertexPlan, len(p.job.Ordered))
	top := math.Inf(1)
	for i, v := range p.job.Ordered {
		c := p.job.CapacityOf(v)
		p.Vertices[i] = diagnose.VertexPlan{VertexID: v.ID, Vertex: v.Name, Parallelism: v.Parallelism, Busy: c.Busy}
		p.vertices[v] = &vertexPlan{&p.Vertices[i], c}
		if c.Blind != "" {
			continue
		}
		limit := p.job.JobLimit(v, c.Low, c.High)
		p.Vertices[i].Limit, top = limit, min(top, cmp.Or(limit.High, limit.Rate).Value)
		if !p.Limit.Rate.Below(limit.Rate.Value) {
			p.limitAt(v, limit.Rate.Value, diagnose.LimitedBySubtasks)
			if c.Hot > 0 {
				p.LimitedBy = diagnose.LimitedBySkew
			}
		}
	}
	for _, h := range p.hosts {
		// Subtasks that queue for processors read as saturated just when those are.
		const alike = 1.1
		limit, bySubtasks := h.Factor()*p.read, cmp.Or(p.Limit.Rate.Value, math.Inf(1))
		if !p.Limit.Rate.Known && !h.Telling() {
			continue
		}
		top = min(top, limit)
		if limit < bySubtasks || limit <= alike*bySubtasks && !h.Shared {
			p.limitAt(p.job.ComputesMost(), min(limit, bySubtasks), diagnose.LimitedByProcessors)
		}
	}
	if p.Limit.Rate.Known && top > analysis.NarrowRange*p.Limit.Rate.Value {
		p.Limit.High = diagnose.Measured(top)
	}
}

func (p *planner) limitAt(v *analysis.Node, rate float64, kind diagnose.LimitKind) {
	p.Limit.Rate, p.FirstLimitID, p.FirstLimit, p.LimitedBy = diagnose.Measured(rate), v.ID, v.Name, kind
}

// changed lists the vertices whose parallelism the plan changes.
func (p *planner) changed() []*analysis.Node {
	return list.Filter(p.job.Ordered, func(v *analysis.Node) bool { return p.vertices[v].planned() != v.Parallelism })
}
