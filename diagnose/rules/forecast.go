package rules

import (
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/stack"
)

// effect is what a fix does to a bottleneck.
type effect struct {
	// change names the fix, to begin a sentence.
	change diagnose.Note
	// capacity is the records per second that the bottleneck could then process.
	capacity float64
	// stays is the share of the hot subtask's work that the fix leaves on it.
	stays float64
	// These two are passed on to the Forecast.
	parallelism, asyncFactor int
}

// expect sets the finding's forecast, if the present rate is known.
func (f *finding) expect(b *analysis.Bottleneck, e effect) {
	now := b.Total.In.Value
	if f.job.Window == 0 || now < analysis.MinRate {
		return
	}
	fc := &diagnose.Forecast{
		Rule: f.Rule, VertexID: b.ID, Parallelism: e.parallelism, AsyncFactor: e.asyncFactor,
		Now: now, Demand: f.job.DemandAt(b.Node).Rate,
	}
	next, busy := f.job.NextToSaturate(b)
	if stays := e.stays * b.PeakBusy(); stays > busy {
		next, busy = b.Node, stays
	}
	expected, nextLimit := e.capacity, diagnose.NewNote("forecast.no-next")
	if slices.ContainsFunc(f.job.Ordered, lacksPeaks) {
		nextLimit = diagnose.NewNote("forecast.next-unknown")
	}
	if next != nil {
		fc.NextVertexID, fc.NextAt = next.ID, diagnose.Measured(now/busy)
		expected = min(expected, fc.NextAt.Value)
		nextLimit = diagnose.NewNote("forecast.next", vertexValue(next), diagnose.Rate("at", fc.NextAt.Value))
	}
	if fc.Demand.Known {
		expected = min(expected, fc.Demand.Value)
	}
	// A job that is catching up already does more than its input, and no fix makes it slower.
	if expected <= now {
		return
	}
	id := "forecast.short"
	switch {
	case !fc.Demand.Known && e.parallelism > 0 && slices.ContainsFunc(b.Sources(), hidesInputForNow):
		id = "forecast.too-early"
	case !fc.Demand.Known:
		id = "forecast.bound"
	case expected >= fc.Demand.Value:
		id = "forecast.meets"
	}
	fc.Expected = diagnose.Measured(expected)
	outcome := diagnose.NewNote(id, diagnose.Nested("change", e.change),
		diagnose.Rate("now", now), diagnose.Rate("expected", expected), diagnose.Rate("demand", fc.Demand.Value))
	fc.Lines = []diagnose.Note{withConditions(f.job, b, e, outcome), nextLimit}
	f.forecast = fc
}

func hidesInputForNow(source *analysis.Node) bool { return source.Lag != nil && source.Lag.Behind }

// withConditions adds what a forecast depends on to its first line, which may be all that is read.
func withConditions(j *analysis.Job, b *analysis.Bottleneck, e effect, outcome diagnose.Note) diagnose.Note {
	if e.parallelism == 0 {
		return outcome
	}
	var slots, keys, external diagnose.Note
	// A few subtasks with even load show only that there are a few keys.
	if b.Origin().IsKeyed() && e.change.ID == "fix.parallelism" && e.parallelism > 3*b.Parallelism {
		keys = diagnose.NewNote("forecast.keys")
	}
	lacking := j.ExtraSlots(b.Node, e.parallelism) - int(j.Cluster.FreeSlots.Value)
	if j.Cluster.FreeSlots.Known && lacking > 0 {
		slots = diagnose.NewNote("forecast.lacks-slots", diagnose.Count("count", lacking))
	}
	// A sleep counts too: it may be a back-off from a system that is already over its limit.
	if s := b.HotSpot; s == nil || s.Activity == stack.BlockedOnCall {
		external = diagnose.NewNote("forecast.external")
	}
	return diagnose.NewNote("forecast.conditions",
		diagnose.Nested("outcome", outcome), diagnose.Nested("slots", slots), diagnose.Nested("keys", keys),
		diagnose.Nested("external", external))
}

// expectEvenCost is for slow subtasks that become as fast as their peers.
func (f *finding) expectEvenCost(b *analysis.Bottleneck) {
	capacity := float64(len(b.Active)) / max(b.Distribution.UsualCost, 1e-6)
	f.expect(b, effect{change: diagnose.NewNote("fix.even-cost"), capacity: capacity})
}
