package analysis

import (
	"math"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// TrueRate is what one of the subtasks could process if it never waited.
func TrueRate(subs []diagnose.Subtask) float64 {
	return list.Median(subs, func(sub diagnose.Subtask) float64 { return sub.In.Value / max(sub.Busy.Value, 0.01) })
}

// Sizing is a parallelism and the records per second that it could process.
type Sizing struct {
	Parallelism int
	Capacity    float64
	// Capped is set if max parallelism stands in the way of what is needed.
	Capped bool
}

// SizeFor picks the parallelism at which subtasks of the given rate have the needed
// capacity. With key groups, the subtask that holds the most sets the pace.
func SizeFor(needed, perSubtask float64, least, groups int) Sizing {
	p := max(int(math.Ceil(min(needed/perSubtask, math.MaxInt16))), least)
	if groups == 0 {
		return Sizing{Parallelism: p, Capacity: float64(p) * perSubtask}
	}
	capacity := func(p int) float64 { return perSubtask * float64(groups) / math.Ceil(float64(groups)/float64(p)) }
	p = min(p, groups)
	// A divisor loads all subtasks alike, but is not worth many more slots.
	for divisor := p; divisor <= groups && divisor*10 <= p*16; divisor++ {
		if groups%divisor == 0 {
			return Sizing{divisor, capacity(divisor), capacity(divisor) < needed}
		}
	}
	for p < groups && capacity(p) < needed {
		p++
	}
	return Sizing{p, capacity(p), capacity(p) < needed}
}

// ScaleUp sizes a whole vertex, whose subtasks would share the load evenly. It
// reports false if the rate of its busiest subtasks is not known.
func (j *Job) ScaleUp(v *Node, busiest []diagnose.Subtask) (s Sizing, ok bool) {
	perSubtask := TrueRate(busiest)
	if j.Window == 0 || perSubtask < MinRate {
		return s, false
	}
	// Only keyed state is bound by a max parallelism that Flink derived, but 1 is always meant.
	if v.MaxParallelism == 1 {
		return Sizing{1, perSubtask, true}, true
	}
	groups := 0
	if v.Origin().IsKeyed() {
		groups = max(v.Origin().MaxParallelism, 1)
	}
	s = SizeFor(j.NeededCapacity(v), perSubtask, v.Parallelism+1, groups)
	return s, s.Parallelism > v.Parallelism || s.Capped
}

// ExtraSlots is how many more slots the job needs for v to have the given
// parallelism. A slot sharing group needs as many as its widest vertex.
func (j *Job) ExtraSlots(v *Node, parallelism int) int {
	slots := parallelism
	for _, other := range j.Ordered {
		if other.SlotSharingGroup == v.SlotSharingGroup {
			slots = min(slots, max(parallelism-other.Parallelism, 0))
		}
	}
	return slots
}

// NextToSaturate finds the busiest other vertex whose traffic would rise with the
// bottleneck's, and returns it with its busy time. It is nil if all are nearly idle.
func (j *Job) NextToSaturate(b *Bottleneck) (next *Node, busy float64) {
	rises := map[*Node]bool{}
	for _, source := range b.Sources() {
		for _, v := range source.Downstream() {
			rises[v] = true
		}
	}
	// Below this, busy time is overhead that says nothing about a limit.
	busy = 0.05
	for _, v := range j.Ordered {
		peak := 0.0
		if len(v.Active) == 0 {
			peak = v.Peak.Busy.Value
		}
		for _, sub := range v.Active {
			peak = max(peak, steadyBusy(sub))
		}
		// A reader that sleeps for want of records reads as saturated.
		sleepingReader := v.IsSource() && v.Bottleneck == nil && peak >= j.Limit(Saturated)
		if rises[v] && v != b.Node && !sleepingReader && peak > busy {
			next, busy = v, peak
		}
	}
	return next, busy
}
