package analysis

import (
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
)

// Demand is what would arrive at a vertex if nothing held the sources back.
type Demand struct {
	// Rate is unknown if a source that is held back hides its backlog.
	Rate    diagnose.Reading
	Backlog float64
}

// DemandAt passes the sources' demand down, by what each vertex emits per record.
// That ratio holds even in a window in which buffers filled or drained.
func (j *Job) DemandAt(target *Node) Demand {
	demands := map[*Node]Demand{}
	for _, v := range target.Upstream() {
		demands[v] = Demand{}
	}
	for _, v := range j.Ordered {
		if _, feeds := demands[v]; !feeds {
			continue
		}
		d := passedDemand(v, demands)
		if v.IsSource() {
			d = sourceDemand(v)
		}
		if !d.Rate.Known {
			return Demand{}
		}
		demands[v] = d
	}
	return demands[target]
}

func sourceDemand(v *Node) Demand {
	switch {
	case v.State == "FINISHED":
		return Demand{Rate: diagnose.Measured(0)}
	case !v.Total.In.Known:
	case v.Lag != nil && v.Lag.Growth.Known:
		return Demand{diagnose.Measured(max(v.Total.In.Value+v.Lag.Growth.Value, 0)), v.Lag.Records.Value}
	case v.Bottleneck == nil && !v.Backpressured() && !v.HasLag():
		return Demand{Rate: v.Total.In}
	}
	return Demand{}
}

// passedDemand sums what v's inputs would pass on.
func passedDemand(v *Node, demands map[*Node]Demand) Demand {
	d := Demand{Rate: diagnose.Measured(0)}
	for _, e := range v.In {
		from := demands[e.From]
		if from.Rate.Value == 0 {
			continue
		}
		passed := e.perRecord()
		if !passed.Known {
			return Demand{}
		}
		d.Rate.Value += from.Rate.Value * passed.Value
		d.Backlog += from.Backlog * passed.Value
	}
	return d
}

// perRecord is how many records cross the edge for each that enters its sender.
func (e Edge) perRecord() diagnose.Reading {
	sent := e.From.Total.Out.Value
	switch {
	case e.Ship == "BROADCAST":
		sent *= float64(e.To.Parallelism)
	case len(e.From.Out) > 1:
		// Flink does not count by edge, so the receiver's input is shared among its senders.
		var all float64
		for _, other := range e.To.In {
			all += other.From.Total.Out.Value
		}
		sent *= e.To.Total.In.Value / max(all, MinRate)
	}
	return diagnose.Measured(sent / e.From.Total.In.Value)
}

// Need is the capacity, in records per second, that a vertex should have.
type Need struct {
	// Target meets the demand at the target busy time, and Least at a tolerable one.
	// Bare only keeps up and works off the backlog.
	Target, Least, Bare float64
}

const (
	// tolerableBusy is how far above the target a vertex may run, rather than take another subtask.
	tolerableBusy = 0.15
	// EstimateError is the share by which an estimated input rate may be out.
	EstimateError = 0.1
)

// MostBusy is the highest busy time for which no more subtasks are asked.
func (j *Job) MostBusy() float64 { return min(j.Limit(TargetBusy)+tolerableBusy, 1) }

// NeedOf meets the demand with room to spare, and works off the backlog in good
// time. Where the demand is hidden it is a first step: twice the present rate.
func (j *Job) NeedOf(v *Node) Need {
	d := j.DemandAt(v)
	if !d.Rate.Known {
		d.Rate.Value = 2 * v.Total.In.Value
		// Room to spare is worth its cost only where records are known to wait.
		if !slices.ContainsFunc(v.Upstream(), (*Node).HasLag) {
			const noise = 0.05 // must not add a subtask
			return Need{Target: d.Rate.Value, Least: (1 - noise) * d.Rate.Value, Bare: d.Rate.Value}
		}
	}
	return j.needFor(v, d)
}

func (j *Job) needFor(v *Node, d Demand) Need {
	toCatchUp, target := d.Rate.Value+d.Backlog/(j.Limit(CatchUpTime)/1000), d.Rate.Value/j.Limit(TargetBusy)
	// Full headroom on top of an estimate that is too high would waste slots. Least covers one that is too low.
	if slices.ContainsFunc(v.Upstream(), func(n *Node) bool { return n.Lag != nil && n.Lag.estimated }) {
		target *= 1 - EstimateError
	}
	return Need{
		Target: max(target, toCatchUp), Least: max(d.Rate.Value/j.MostBusy(), toCatchUp), Bare: toCatchUp,
	}
}
