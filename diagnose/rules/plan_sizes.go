package rules

import (
	"math"
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
)

// worthRestart is the least factor on its limit for which a job that still falls short is restarted.
const worthRestart = 1.1

// resize gives each vertex its parallelism, and counts the slots and TaskManagers that they take.
func (p *planner) resize() {
	j := p.job
	p.TaskManagers.Now = j.TaskManagersInUse()
	for _, v := range j.Ordered {
		p.size(p.vertices[v])
	}
	// A job that cannot carry its traffic, or grows, is not also made smaller.
	if !p.Blocked && len(p.changed()) == 0 && p.taskManagersForProcessors() <= p.TaskManagers.Now {
		p.shrink()
	}
	p.spreadOverProcessors()
	for _, v := range j.Ordered {
		p.alignForward(v.ForwardGroup())
	}
	p.count()
	if p.Blocked && !p.PlannedLimit.Above(worthRestart*p.Limit.Rate.Value) {
		for _, v := range p.changed() {
			plan := p.vertices[v]
			if plan.Why.IsZero() {
				plan.Why = diagnose.NewNote("plan.why.no-gain", diagnose.Exact("parallelism", plan.Recommended))
			}
			plan.Recommended = 0
		}
		p.count()
	}
	if len(p.changed()) > 0 && !slices.ContainsFunc(j.Ordered, p.grows) && !p.freesSomething() {
		for _, v := range p.changed() {
			p.vertices[v].Recommended, p.vertices[v].Why = v.Parallelism, diagnose.Note{}
		}
		p.noCuts = diagnose.NewNote("plan.no-cuts.frees-nothing")
		p.count()
	}
}

func (p *planner) grows(v *analysis.Node) bool { return p.vertices[v].planned() > v.Parallelism }

// size keeps a parallelism that is enough, raises one that is not, or abstains.
func (p *planner) size(v *vertexPlan) {
	c := v.capacity.Uncontended(p.hosts)
	need := p.job.PlannedNeed(c.Node, p.factor)
	switch {
	case c.Blind != "" && c.Blind != analysis.TooLight:
		v.Why = diagnose.NewNote("plan.blind." + string(c.Blind))
	case c.Low >= need.Least && c.InFlight:
		v.Why = diagnose.NewNote("plan.why.in-flight")
	case c.Low >= need.Least && c.Unfired:
		v.Why = diagnose.NewNote("plan.why.unfired")
	case c.Low >= need.Least:
		v.Recommended = v.Parallelism
	case c.Blind == analysis.TooLight:
		p.block(v, diagnose.NewNote("plan.why.too-light", diagnose.Share("busy", c.Busy.Value)))
	default:
		p.grow(v, c, need)
	}
}

func (p *planner) block(v *vertexPlan, why diagnose.Note) {
	v.Recommended, v.Why, p.Blocked = 0, why, true
}

func (p *planner) grow(v *vertexPlan, c analysis.Capacity, need analysis.Need) {
	s := c.Size(need, v.Parallelism+1)
	ceiling := diagnose.Rate("ceiling", p.job.JobLimit(c.Node, c.Ceiling(), 0).Rate.Value)
	switch why := p.whyNotGrow(c.Node); {
	case !why.IsZero():
		p.block(v, why)
	case !s.Capped:
		v.Recommended = s.Parallelism
		if waitsForAsync(c.Node) {
			v.Why = diagnose.NewNote("plan.why.async-queue")
		}
	case waitsForAsync(c.Node):
		p.block(v, diagnose.NewNote("plan.why.async-queue"))
	case c.Hot > 0:
		p.block(v, diagnose.NewNote("plan.why.skew", ceiling, diagnose.Share("share", c.Peak.In.Value/c.Total.In.Value),
			diagnose.Flag("keyed", c.Origin().IsKeyed())))
	case s.Parallelism == 1 && len(c.Origin().Partitions) == 0:
		p.block(v, diagnose.NewNote("plan.why.non-parallel", ceiling))
	default:
		id := "plan.why.max-parallelism"
		if len(c.Origin().Partitions) > 0 {
			id = "plan.why.partitions"
		}
		wanted := analysis.SizeFor(need, s.Capacity/float64(s.Parallelism), 1, 0).Parallelism
		p.block(v, diagnose.NewNote(id, ceiling, diagnose.Exact("most", s.Parallelism), diagnose.Exact("wanted", wanted)))
		if s.Parallelism > v.Parallelism {
			v.Recommended = s.Parallelism
		}
	}
}

// whyNotGrow asks the gate, and then whether subtasks are what the vertex lacks.
func (p *planner) whyNotGrow(v *analysis.Node) diagnose.Note {
	for _, growsToo := range v.ForwardGroup() {
		if why := (&finding{job: p.job, node: growsToo}).whyNot(knowledge.FixOf("advice.scale")); !why.IsZero() {
			return why
		}
	}
	if e := v.Origin().Partitioner(); e != nil && e.Ship != "RESCALE" && e.Ship != "GLOBAL" {
		return diagnose.NewNote("plan.why.partitioner")
	}
	odd := []analysis.DistributionKind{analysis.SlowSubtask, analysis.SlowHost, analysis.MovingKey, analysis.Crowded}
	if b := v.Bottleneck; b != nil &&
		(!scalesOut(b) && !waitsForAsync(v) || b.GCBoundHost != nil || slices.Contains(odd, b.Distribution.Kind)) {
		return diagnose.NewNote("plan.why.fault")
	}
	return diagnose.Note{}
}

// waitsForAsync reports a full queue of calls. Each further subtask brings a queue of its own.
func waitsForAsync(v *analysis.Node) bool {
	return v.Bottleneck != nil && v.Bottleneck.Cause == analysis.CauseAsyncQueue
}

// readFactor is the Target over what the sources read now.
func (p *planner) readFactor() float64 {
	if p.Target.Known {
		return p.Target.Value / p.read
	}
	return 2 * p.factor
}

// taskManagersForProcessors lets processor time that was not read, or is mostly overhead, limit a cut but add nothing.
func (p *planner) taskManagersForProcessors() int {
	now := p.TaskManagers.Now
	if len(p.hosts) == 0 {
		return min(p.job.TaskManagersFor(p.job.ProcessorsAtWorst(), now, p.readFactor()), now)
	}
	wanted := p.job.TaskManagersFor(analysis.ProcessorsOf(p.hosts), now, p.readFactor())
	if !p.Limit.Rate.Known {
		return min(wanted, now)
	}
	return wanted
}

// spreadOverProcessors gives the vertex that computes most a subtask for each TaskManager that the job needs.
func (p *planner) spreadOverProcessors() {
	v, wanted := p.vertices[p.job.ComputesMost()], p.taskManagersForProcessors()
	if wanted <= p.TaskManagers.Now {
		wanted = min(wanted, v.Parallelism)
	}
	wanted = min(wanted, v.capacity.Widest())
	if v.Recommended > 0 && v.Recommended < wanted && (wanted <= v.Parallelism || p.whyNotGrow(v.capacity.Node).IsZero()) {
		v.Recommended, v.Why = wanted, diagnose.NewNote("plan.why.processors")
	}
}

// alignForward gives one parallelism to vertices that FORWARD edges join. Flink would
// otherwise rebalance between them, and records would get out of order.
func (p *planner) alignForward(group []*analysis.Node) {
	if !slices.ContainsFunc(group, func(v *analysis.Node) bool { return p.vertices[v].Changes() }) {
		return
	}
	to, most := 0, math.MaxInt
	var leader, narrowest *analysis.Node
	for _, v := range group {
		if planned := p.vertices[v].planned(); planned > to {
			to, leader = planned, v
		}
		if limit := max(v.MaxParallelism, v.Parallelism); limit < most {
			most, narrowest = limit, v
		}
	}
	for _, node := range group {
		switch v := p.vertices[node]; {
		case to > most && v.planned() > most:
			p.block(v, diagnose.NewNote("plan.why.forward-capped", vertexValue(narrowest), diagnose.Exact("most", most)))
			if most > v.Parallelism {
				v.Recommended = most
			}
		case v.planned() != min(to, most):
			v.Recommended, v.Why = min(to, most), diagnose.NewNote("plan.why.forward", vertexValue(leader))
		}
	}
}

// count fills in the slots, the TaskManagers, and the limit that the job would have with them.
func (p *planner) count() {
	j := p.job
	p.Slots.Now = j.Slots(func(v *analysis.Node) int { return v.Parallelism })
	p.Slots.Planned = j.Slots(func(v *analysis.Node) int { return p.vertices[v].planned() })
	p.SlotsEach = j.TaskManagerSize().Slots
	if p.SlotsEach > 0 {
		p.countTaskManagers()
	}
	limit := math.Inf(1)
	for _, v := range p.vertices {
		if c := v.capacity; c.Blind == "" {
			if p.TaskManagers.Planned > p.TaskManagers.Now {
				c = c.Uncontended(p.hosts)
			}
			v.PlannedLimit = j.JobLimit(c.Node, c.At(v.planned()), 0).Rate
			limit = min(limit, v.PlannedLimit.Value)
		}
		if !v.Changes() {
			v.PlannedLimit = diagnose.Reading{}
		}
	}
	if len(p.hosts) > 0 && p.Limit.Rate.Known {
		factor := analysis.ProcessorsOf(p.hosts).Factor(p.TaskManagers.Now, p.TaskManagers.Planned)
		limit = min(limit, max(factor, 1)*p.read)
	}
	p.PlannedLimit = diagnose.Measured(limit)
}

func (p *planner) countTaskManagers() {
	slots, now := p.Slots.Planned, p.TaskManagers.Now
	filled := func() int { return (slots + p.SlotsEach - 1) / p.SlotsEach }
	shared := slices.ContainsFunc(p.hosts, func(h analysis.Host) bool { return h.Shared })
	least := now
	if slots < p.Slots.Now && !shared {
		least = 1
	}
	// Flink fills the slots that it has, so more processors for each take fewer slots in a TaskManager.
	if wanted := p.taskManagersForProcessors(); wanted > max(filled(), least) && (!p.Blocked || len(p.changed()) > 0) {
		p.SlotsEach = max(slots/wanted, 1)
	}
	p.TaskManagers.Planned = max(filled(), least)
}
