package analysis

import (
	"cmp"
	"math"
	"sort"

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
	// Capped is set if the number of key groups or partitions stands in the way of what is needed.
	Capped bool
}

// SizeFor picks the parallelism at which subtasks of the given rate meet a need.
// Key groups and partitions are groups that a subtask takes whole, so the subtask
// with the most of them sets the pace. Without any, groups is 0.
func SizeFor(need Need, perSubtask float64, least, groups int) Sizing {
	most := cmp.Or(groups, math.MaxInt16)
	capacity := func(p int) float64 {
		if groups == 0 {
			return perSubtask * float64(p)
		}
		return perSubtask * float64(groups) / math.Ceil(float64(groups)/float64(p))
	}
	// fewest returns the lowest parallelism that has a capacity, or else the highest there is.
	fewest := func(wanted float64) int {
		return min(max(sort.Search(most, func(i int) bool { return capacity(i+1) >= wanted })+1, least), most)
	}
	// The target is rounded down unless it is nearly whole, so that rounding adds little to its headroom.
	target := min(max(int(need.Target/perSubtask+0.15), 1), most)
	p := fewest(max(need.Least, capacity(target)))
	// With few groups, the next step up can take twice the slots. Headroom is not worth that.
	if limit := fewest(need.Bare) * 3 / 2; p > limit {
		p = fewest(capacity(limit))
	}
	return Sizing{p, capacity(p), p == most && capacity(p) < need.Least}
}

// ScaleUp sizes a whole vertex, whose subtasks would share the load evenly. It
// reports false if the rate of its busiest subtasks is not known.
func (j *Job) ScaleUp(v *Node, busiest []diagnose.Subtask) (s Sizing, ok bool) {
	perSubtask := TrueRate(busiest)
	if j.Window == 0 || perSubtask < MinRate {
		return s, false
	}
	s = SizeFor(j.NeedOf(v), perSubtask, v.Parallelism+1, v.Groups())
	// A guess at the demand is no reason to change partitions or key groups while the parallelism can still double.
	if !j.DemandAt(v).Rate.Known && s.Parallelism >= 2*v.Parallelism {
		s.Capped = false
	}
	return s, s.Parallelism > v.Parallelism || s.Capped
}

// Groups is the number of key groups or partitions over which v's input is spread,
// and so its highest useful parallelism. It is 0 if there is no such limit.
func (v *Node) Groups() int {
	switch origin := v.Origin(); {
	// Only keyed state is bound by a max parallelism that Flink derived, but 1 is always meant.
	case v.MaxParallelism == 1:
		return 1
	case origin.IsKeyed():
		return max(origin.MaxParallelism, 1)
	default:
		return len(origin.Partitions)
	}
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
	busy = lightBusy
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
