package rules

import (
	"math"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
	"github.com/flink-bp/flink-bp/diagnose/internal/stack"
)

// This file has the advice that several rules give.

// adviseScaling advises more subtasks for a bottleneck, and forecasts their effect.
func (f *finding) adviseScaling(b *analysis.Bottleneck) {
	s, ok := f.job.ScaleUp(b.Node, b.Saturated)
	if !ok {
		return
	}
	if s.Parallelism > b.Parallelism && f.adviseParallelism(b.Node, s.Parallelism) {
		f.expect(b, effect{
			change:   diagnose.NewNote("fix.parallelism", diagnose.Exact("parallelism", s.Parallelism)),
			capacity: s.Capacity, parallelism: s.Parallelism,
		})
	}
	switch {
	case s.Capped && b.MaxParallelism == 1:
		f.advise("advice.non-parallel", vertexValue(b.Node))
	case s.Capped:
		// 720 and its multiples have many divisors, so most parallelisms load evenly.
		to := min(720*((4*s.Parallelism+719)/720), 32400)
		f.advise("advice.max-parallelism", diagnose.Exact("from", b.Origin().MaxParallelism), diagnose.Exact("to", to))
	}
}

func (f *finding) adviseParallelism(v *analysis.Node, parallelism int) bool {
	slots, free := f.job.ExtraSlots(v, parallelism), f.job.Cluster.FreeSlots
	room := diagnose.NewNote("slots.none")
	switch {
	case slots > 0 && free.Known:
		room = diagnose.NewNote("slots.free", diagnose.Count("count", slots), diagnose.Exact("free", int(free.Value)))
	case slots > 0:
		room = diagnose.NewNote("slots.more", diagnose.Count("count", slots))
	}
	id, name, origin := "advice.scale", v.Name, v.Origin()
	switch {
	case v.IsSource():
		id = "advice.scale-source"
	case origin == v && v.IsKeyed():
		id = "advice.scale-keyed"
	case origin.IsKeyed():
		// The FORWARD edges between the two hold only while both have one parallelism.
		id, name = "advice.scale-keyed", origin.Name+" … "+v.Name
	}
	return f.advise(id, diagnose.Text("vertex", name), diagnose.Exact("from", v.Parallelism),
		diagnose.Exact("to", parallelism), diagnose.Nested("slots", room))
}

// adviseRebalance spreads a slow operator that holds no keyed state over all
// subtasks. It reports false if the operator is bound to the keys or splits.
func (f *finding) adviseRebalance(b *analysis.Bottleneck) bool {
	op := b.SlowOperator
	if op == nil || b.IsSQL() {
		return false
	}
	id := "advice.rebalance"
	if op.Depth == 0 && b.Origin() == b.Node {
		if !b.IsKeyed() || !f.job.IsStateless(b.Node) {
			return false
		}
		id = "advice.unkey"
	}
	moved := 1.0
	if b.HotSpot != nil && op.Depth > 0 {
		moved = b.HotSpot.OperatorShare
	}
	perSubtask := max(analysis.TrueRate(b.Saturated)/moved, analysis.MinRate)
	s := analysis.SizeFor(f.job.NeededCapacity(b.Node), perSubtask, max(b.Parallelism, 2), 0)
	if !f.advise(id, diagnose.Text("operator", op.Name), diagnose.Exact("parallelism", s.Parallelism)) {
		return false
	}
	f.expect(b, effect{
		change: diagnose.NewNote("fix.rebalance"), capacity: s.Capacity, stays: 1 - moved, parallelism: s.Parallelism,
	})
	return true
}

// adviseAgainstKeys takes the slow work out from under the keys if it can be, and
// otherwise gives the fix that splits each key into this many buckets.
func (f *finding) adviseAgainstKeys(b *analysis.Bottleneck, fixID string, buckets int) {
	// Which fix is right depends on the operator, which a first look does not know.
	if f.adviseRebalance(b) || f.job.Window == 0 && len(b.Operators) > 1 {
		return
	}
	if b.IsSQL() {
		fixID = "advice.salt-sql"
	}
	if f.advise(fixID, operatorValue(b), diagnose.Exact("buckets", buckets)) {
		f.expect(b, effect{
			change: diagnose.NewNote("fix.even"), capacity: analysis.TrueRate(b.Saturated) * float64(b.Parallelism),
		})
	}
}

// adviseBarriers is for barriers that queue behind records on their way to v.
func (f *finding) adviseBarriers(v *analysis.Node) {
	b := v.NearestBottleneck()
	f.because = b
	// A barrier can overtake queued records, but not the one being processed.
	if b != nil && (b.Hung || b.HotSpot != nil && b.HotSpot.Activity == stack.AsyncQueueFull) {
		f.wontHelp("wont.unaligned-blocked")
		return
	}
	if c := f.job.Checkpoints; !c.Unaligned && !c.AtLeastOnce && c.MaxConcurrent <= 1 {
		f.advise("advice.unaligned")
	}
	if f.job.Option("taskmanager.network.memory.buffer-debloat.enabled") != "true" {
		f.advise("advice.debloat")
	}
}

func (f *finding) adviseOnFailure(failure diagnose.Failure) {
	switch known := knowledge.FailureOf(failure.Cause); {
	case known != nil:
		f.adviseFrom(&known.Entry, diagnose.FrameName("frame", failure.Frame))
	case failure.Frame != "":
		f.advise("advice.failure-code", diagnose.FrameName("frame", failure.Frame))
	default:
		f.advise("advice.failure-other")
	}
}

// secondsValue rounds a duration up for Flink's configuration.
func secondsValue(m diagnose.Millis) diagnose.Value {
	return diagnose.Number("seconds", diagnose.UnitID, math.Ceil(m.Seconds()))
}
