package diagnose

import (
	"math"
	"slices"
)

// catchUpSeconds is the time in which a resized job should work off its backlog.
const catchUpSeconds = 30 * 60

// demand is what would arrive at a vertex if nothing held the sources back.
type demand struct {
	// rate is unknown if a source that is held back hides its backlog.
	rate    Reading
	backlog float64
}

// demandAt passes the sources' demand down, by what each vertex emits per record.
// That ratio holds even in a window in which buffers filled or drained.
func (j *job) demandAt(target *vertex) demand {
	demands := map[*vertex]demand{}
	feeding := target.upstream()
	for _, v := range filter(j.vertices, func(v *vertex) bool { return slices.Contains(feeding, v) }) {
		d := demand{rate: Measured(0)}
		switch {
		case !v.isSource():
			for _, e := range v.in {
				from := demands[e.from]
				if from.rate.Value == 0 {
					continue
				}
				passed := e.perRecord()
				if !passed.Known {
					return demand{}
				}
				d.rate.Value, d.backlog = d.rate.Value+from.rate.Value*passed.Value, d.backlog+from.backlog*passed.Value
			}
		case v.State == "FINISHED":
		case !v.Total.In.Known:
			return demand{}
		case v.Backlog != nil && v.Backlog.Growth.Known:
			d = demand{Measured(max(v.Total.In.Value+v.Backlog.Growth.Value, 0)), v.Backlog.Records.Value}
		case v.choke == nil && !v.Peak.Backpressured.above(levelOK):
			d.rate = v.Total.In
		default:
			return demand{}
		}
		demands[v] = d
	}
	return demands[target]
}

// perRecord is how many records cross the edge for each that enters its sender.
func (e edge) perRecord() Reading {
	sent := e.from.Total.Out.Value
	switch {
	case e.ship == "BROADCAST":
		sent *= float64(e.to.Parallelism)
	case len(e.from.out) > 1:
		// Flink does not count by edge, so the receiver's input is shared among its senders.
		var all float64
		for _, other := range e.to.in {
			all += other.from.Total.Out.Value
		}
		sent *= e.to.Total.In.Value / max(all, minRate)
	}
	return Measured(sent / e.from.Total.In.Value)
}

// needed is the capacity, in records per second, that meets the demand with room
// to catch up. Where the demand is hidden it is a first step: twice the present.
func (j *job) needed(v *vertex) float64 {
	d := j.demandAt(v)
	if !d.rate.Known {
		return 2 * v.Total.In.Value
	}
	return d.rate.Value/j.limit(targetBusy) + d.backlog/catchUpSeconds
}

// trueRate is what one subtask could process if it never waited.
func trueRate(subs []Subtask) float64 {
	return medianOf(subs, func(sub Subtask) float64 { return sub.In.Value / max(sub.Busy.Value, 0.01) })
}

// sizing is a parallelism and what it could process.
type sizing struct {
	parallelism int
	capacity    float64
	// capped is set if max parallelism stands in the way of what is needed.
	capped bool
}

// sizeFor picks the parallelism at which subtasks of the given rate have the needed
// capacity. With key groups, the subtask that holds the most sets the pace.
func sizeFor(needed, perSubtask float64, least, groups int) sizing {
	p := max(int(math.Ceil(min(needed/perSubtask, math.MaxInt16))), least)
	if groups == 0 {
		return sizing{parallelism: p, capacity: float64(p) * perSubtask}
	}
	capacity := func(p int) float64 { return perSubtask * float64(groups) / math.Ceil(float64(groups)/float64(p)) }
	p = min(p, groups)
	// A divisor loads all subtasks alike, but is not worth many more slots.
	for divisor := p; divisor <= groups && divisor*10 <= p*16; divisor++ {
		if groups%divisor == 0 {
			return sizing{divisor, capacity(divisor), capacity(divisor) < needed}
		}
	}
	for p < groups && capacity(p) < needed {
		p++
	}
	return sizing{p, capacity(p), capacity(p) < needed}
}

// scaleUp sizes a whole vertex, whose subtasks would share the load evenly.
func (j *job) scaleUp(v *vertex, busiest []Subtask) (s sizing, ok bool) {
	perSubtask := trueRate(busiest)
	if j.Window == 0 || perSubtask < minRate {
		return s, false
	}
	groups := 0
	if v.origin().isKeyed() {
		groups = max(v.origin().MaxParallelism, 1)
	}
	s = sizeFor(j.needed(v), perSubtask, v.Parallelism+1, groups)
	// Only keyed state is bound by a max parallelism that Flink derived, but 1 is always meant.
	if v.MaxParallelism == 1 {
		s = sizing{1, perSubtask, true}
	}
	return s, s.parallelism > v.Parallelism || s.capped
}

// fix is a change that raises a bottleneck's capacity.
type fix struct {
	// change names it, as the subject of a sentence.
	change   Note
	capacity float64
	// stays is the share of the hot subtask's work that the change leaves on it.
	stays float64
}

func (j *job) forecast(c *choke, f fix) *Forecast {
	now := c.Total.In.Value
	if j.Window == 0 || now < minRate {
		return nil
	}
	fc := &Forecast{VertexID: c.ID, Now: now, Demand: j.demandAt(c.vertex).rate}
	expected := f.capacity
	next, busy := j.nextToSaturate(c)
	if stays := f.stays * c.peakBusy(); stays > busy {
		next, busy = c.vertex, stays
	}
	if next != nil {
		fc.NextVertexID, fc.NextAt = next.ID, Measured(now/busy)
		expected = min(expected, fc.NextAt.Value)
	}
	id := "forecast.bound"
	if fc.Demand.Known {
		id = "forecast.short"
		if expected >= fc.Demand.Value {
			id, expected = "forecast.meets", fc.Demand.Value
		}
	}
	fc.Expected = Measured(expected)
	fc.Lines = []Note{NewNote(id, Nested("change", f.change), Rate("now", now), Rate("expected", expected), Rate("demand", fc.Demand.Value))}
	if next != nil {
		fc.Lines = append(fc.Lines, NewNote("forecast.next", next.value(), Rate("at", fc.NextAt.Value)))
	} else {
		fc.Lines = append(fc.Lines, NewNote("forecast.no-next"))
	}
	return fc
}

// nextToSaturate finds the busiest other vertex whose traffic would rise with the
// bottleneck's: all that its sources feed.
func (j *job) nextToSaturate(c *choke) (next *vertex, busy float64) {
	rises := map[*vertex]bool{}
	for _, source := range c.sources() {
		for _, v := range source.downstream() {
			rises[v] = true
		}
	}
	// Below this, busy time is overhead that says nothing about a limit.
	busy = 0.05
	for _, v := range j.vertices {
		peak := 0.0
		if len(v.active) == 0 {
			peak = v.Peak.Busy.Value
		}
		for _, sub := range v.active {
			peak = max(peak, steadyBusy(sub))
		}
		sleepsBusily := v.isSource() && v.choke == nil && peak >= j.limit(saturated)
		if rises[v] && v != c.vertex && !sleepsBusily && peak > busy {
			next, busy = v, peak
		}
	}
	return next, busy
}
