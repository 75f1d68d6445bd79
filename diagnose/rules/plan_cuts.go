package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
)

// shrink cuts the job to its peak. Without one it abstains wherever the present load alone would allow a cut.
func (p *planner) shrink() {
	p.noCuts = p.job.WhyNoCuts()
	if p.Autoscaled {
		p.noCuts = diagnose.NewNote("plan.no-cuts.autoscaled")
	}
	for _, node := range p.job.Ordered {
		switch v := p.vertices[node]; {
		case v.Recommended <= 1:
		case p.noCuts.IsZero():
			p.cut(v)
		case p.Traffic <= 1 && v.capacity.At(v.Parallelism-1) >= p.job.PlannedNeed(node, p.factor).Target:
			v.Recommended, v.Why = 0, p.noCuts
		}
	}
}

// cut lowers a vertex to what its peak and its state need.
func (p *planner) cut(v *vertexPlan) {
	c := v.capacity
	to, seen := p.job.Cut(c, float64(p.Traffic), p.factor)
	if !seen {
		v.Recommended, v.Why = 0, diagnose.NewNote("plan.why.no-peak")
		return
	}
	if to >= v.Parallelism {
		return
	}
	fewest, known := p.job.FewestForState(c.Node)
	half := (v.Parallelism + 1) / 2
	switch {
	case c.Hot > 0 && len(c.Active) == 0, c.Origin().Partitioner() != nil:
		v.Recommended, v.Why = 0, diagnose.NewNote("plan.why.uneven")
	case !known:
		v.Recommended, v.Why = 0, diagnose.NewNote("plan.why.state-unknown")
	case c.WorksInBackground() && half > max(to, fewest):
		v.Recommended, v.Why = half, diagnose.NewNote("plan.why.half")
	case fewest > to:
		v.Recommended, v.Why = min(fewest, v.Parallelism), diagnose.NewNote("plan.why.state")
	default:
		v.Recommended = to
	}
}

// freesSomething reports whether a cut is worth its restart. Free slots are of use only to other jobs.
func (p *planner) freesSomething() bool {
	deployed := p.job.Cluster.Deployment
	ownCluster := deployed.Operator && !deployed.Session || deployed.Reactive
	if ownCluster || p.SlotsEach < p.job.TaskManagerSize().Slots {
		return p.Freed() > 0
	}
	return p.Slots.Planned < p.Slots.Now
}
