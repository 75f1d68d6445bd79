package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// This file has the advice that gives a bottleneck more subtasks.

// scaling is a parallelism that passed the gate.
type scaling struct {
	// group has the vertices that must change together, and name is what to call them.
	group []*analysis.Node
	name  string
	to    int
	// wholeJob is set if every vertex of the job may be given it.
	wholeJob bool
}

func isAutoscaled(j *analysis.Job) bool {
	return j.OptionIs("job.autoscaler.enabled", "true") && !j.OptionIs("job.autoscaler.scaling.enabled", "false")
}

// adviseScaling advises more subtasks for a bottleneck, and forecasts their effect.
func (f *finding) adviseScaling(b *analysis.Bottleneck) {
	s, ok := f.job.ScaleUp(b.Node, b.Saturated)
	if !ok {
		return
	}
	unlimited := analysis.SizeFor(f.job.NeedOf(b.Node), analysis.TrueRate(b.Saturated), b.Parallelism+1, 0)
	wanted := diagnose.Exact("parallelism", unlimited.Parallelism)
	// A connector's own partitioner, such as by bucket, sets a limit that REST does not show.
	if f.adviseFrom(partitionerEntry(b), wanted) {
		return
	}
	partitions := len(b.Origin().Partitions)
	morePartitions := func() { f.advise("advice.more-partitions", diagnose.Exact("partitions", partitions), wanted) }
	if s.Capped && partitions > 0 {
		f.evidence("evidence.few-partitions", diagnose.Count("count", partitions))
		if f.adviseLeavingSource(b) {
			morePartitions()
			return
		}
	}
	if s.Parallelism > b.Parallelism && f.adviseParallelism(b.Node, s.Parallelism) {
		f.expect(b, effect{
			change:   diagnose.NewNote("fix.parallelism", diagnose.Exact("parallelism", s.Parallelism)),
			capacity: s.Capacity, parallelism: s.Parallelism,
		})
	}
	switch {
	case !s.Capped:
	case b.MaxParallelism == 1:
		f.advise("advice.non-parallel", vertexValue(b.Node))
	case partitions > 0:
		morePartitions()
	default:
		// 720 and its multiples have many divisors, so most parallelisms load evenly.
		to := min(720*((4*s.Parallelism+719)/720), 32400)
		f.advise("advice.max-parallelism", diagnose.Exact("from", b.Origin().MaxParallelism), diagnose.Exact("to", to))
	}
}

func partitionerEntry(b *analysis.Bottleneck) []*knowledge.Entry {
	if e := b.Origin().Partitioner(); e != nil {
		return connectorEntry(knowledge.ConnectorOfShip(e.Ship))
	}
	return nil
}

// adviseParallelism names the way that works for this job, since an autoscaler or
// an override wins over the job's own code.
func (f *finding) adviseParallelism(v *analysis.Node, parallelism int) bool {
	j, id := f.job, "advice.scale"
	switch {
	case isAutoscaled(j):
		id = "advice.scale-autoscaled"
	case j.OptionIs("jobmanager.scheduler", "adaptive"):
		id = "advice.scale-in-place"
	case j.Option("pipeline.jobvertex-parallelism-overrides") != "":
		id = "advice.scale-overridden"
	case v.Origin().IsKeyed():
		id = "advice.scale-keyed"
	case v.Origin().IsSource() && len(v.Origin().Partitions) == 0:
		id = "advice.scale-source"
	}
	group := v.ForwardGroup()
	group = list.Filter(j.Ordered, func(u *analysis.Node) bool { return slices.Contains(group, u) })
	name, overrides := group[0].Name, make([]string, len(group))
	if len(group) > 1 {
		name = abbreviate.Span(name, group[len(group)-1].Name)
	}
	for i, u := range group {
		overrides[i] = fmt.Sprintf("%s:%d", u.ID, parallelism)
	}
	values := []diagnose.Value{
		diagnose.Text("vertex", name), diagnose.Exact("from", v.Parallelism), diagnose.Exact("to", parallelism),
		diagnose.Nested("slots", slotsNote(j, v, parallelism)),
		diagnose.Text("overrides", strings.Join(overrides, ",")),
	}
	// The whole job's parallelism must lower no vertex's, and leave no reader to hold event time back.
	wholeJob := !slices.ContainsFunc(j.Ordered, func(u *analysis.Node) bool {
		return u.Parallelism > v.Parallelism || len(u.Partitions) > 0 && len(u.Partitions) < parallelism
	})
	if wholeJob {
		values = append(values, diagnose.Exact("all", parallelism))
	}
	if !f.advise(id, values...) {
		return false
	}
	f.scaling = &scaling{group: group, name: name, to: parallelism, wholeJob: wholeJob}
	return true
}

func slotsNote(j *analysis.Job, v *analysis.Node, parallelism int) diagnose.Note {
	slots, free := j.ExtraSlots(v, parallelism), j.Cluster.FreeSlots
	switch {
	case slots == 0:
		return diagnose.NewNote("slots.none")
	case free.Known:
		return diagnose.NewNote("slots.free", diagnose.Count("count", slots), diagnose.Exact("free", int(free.Value)))
	}
	return diagnose.NewNote("slots.more", diagnose.Count("count", slots))
}

// sizeSlowOperator is the parallelism for the slow operator once it is out of its
// chain, and the share of the chain's work that goes with it.
func sizeSlowOperator(j *analysis.Job, b *analysis.Bottleneck, least int) (s analysis.Sizing, moved float64) {
	moved = 1.0
	if b.HotSpot != nil && b.SlowOperator.Depth > 0 {
		moved = b.HotSpot.OperatorShare
	}
	return analysis.SizeFor(j.NeedOf(b.Node), max(analysis.TrueRate(b.Saturated)/moved, analysis.MinRate), least,
		0), moved
}

// adviseLeavingSource takes a slow operator out of a source's chain, whose subtasks
// are bound to its splits. It reports false if it knows no way.
func (f *finding) adviseLeavingSource(b *analysis.Bottleneck) bool {
	if !b.IsSQL() {
		return f.adviseRebalance(b)
	}
	if b.Cause != analysis.CauseSink || b.SlowOperator == nil {
		return false
	}
	// A sink with the parallelism of its input would stay in the chain.
	s, moved := sizeSlowOperator(f.job, b, b.Parallelism+1)
	parallelism := diagnose.Exact("parallelism", s.Parallelism)
	if !f.advise("advice.sink-parallelism", parallelism) {
		return false
	}
	f.expect(b, effect{
		change: diagnose.NewNote("fix.parallelism", parallelism), capacity: s.Capacity, stays: 1 - moved,
		parallelism: s.Parallelism,
	})
	return true
}

// adviseRebalance spreads a slow operator that holds no keyed state over all
// subtasks. It reports false if the operator is bound to the keys or splits.
func (f *finding) adviseRebalance(b *analysis.Bottleneck) bool {
	op := b.SlowOperator
	if op == nil {
		return false
	}
	id := "advice.rebalance"
	if op.Depth == 0 && b.Origin() == b.Node {
		if !b.IsKeyed() || !f.job.IsStateless(b.Node) {
			return false
		}
		id = "advice.unkey"
	}
	s, moved := sizeSlowOperator(f.job, b, max(b.Parallelism, 2))
	if !f.advise(id, diagnose.Text("operator", op.Name), diagnose.Exact("parallelism", s.Parallelism)) {
		return false
	}
	f.expect(b, effect{
		change: diagnose.NewNote("fix.rebalance", diagnose.Exact("parallelism", s.Parallelism)), capacity: s.Capacity,
		stays: 1 - moved, parallelism: s.Parallelism,
	})
	return true
}
