package baseline

import "math"

// overhead learns how much of a vertex's cost does not shrink with its traffic.
// Timers, flushes and checkpoints take their time however few records share it,
// so without this a quiet hour would look like slower code.
//
// It is a running least-squares line through x, the traffic's shortfall, and y,
// the cost's excess. The fields are moving means.
type overhead struct {
	Samples int     `json:"samples"`
	X       float64 `json:"x"`
	Y       float64 `json:"y"`
	XX      float64 `json:"xx"`
	XY      float64 `json:"xy"`
}

// traffic compares a sample's throughput with the usual one for its time.
type traffic struct {
	// fall is the usual throughput over the sample's.
	fall float64
	// weight is above 1 at times when the vertex is less busy than on average,
	// and a fixed overhead is thus more of its cost.
	weight float64
}

func (t traffic) shortfall() float64 { return (t.fall - 1) * t.weight }

// trafficOf looks at the vertex of a cost model. One that holds the job back
// causes its own low throughput, and gets no allowance for it.
func (t *Track) trafficOf(m *model, r *row, usualCost float64) traffic {
	input := t.model(m.Slot, throughput)
	rate, _ := r.value(m.Slot, throughput)
	own, _ := r.value(m.Slot, busy)
	upstream, _ := r.value(wholeJob, backpressure)
	if rate == 0 || !input.fitted() {
		return traffic{1, 1}
	}
	usual, _, _ := input.expect(r.at)
	seen := traffic{input.unscale(usual) / rate, math.Exp(input.Level - usual + m.Level - usualCost)}
	if own >= saturatedShare && upstream >= backpressuredShare {
		seen.fall = min(seen.fall, 1)
	}
	return seen
}

// learn takes a sample whose cost exceeded the usual by excess, on the logarithmic scale.
func (o *overhead) learn(t traffic, excess float64) {
	// A few samples of next to no traffic must not decide the slope alone.
	const furthest = 2
	x, y := t.shortfall(), math.Expm1(excess)
	if x > furthest {
		x, y = furthest, y*furthest/x
	}
	o.Samples++
	step := 1 / float64(min(o.Samples, spreadMemory))
	o.X, o.Y, o.XX, o.XY = o.X+(x-o.X)*step, o.Y+(y-o.Y)*step, o.XX+(x*x-o.XX)*step, o.XY+(x*y-o.XY)*step
}

// effect returns how much the traffic adds to the cost of a record, and how much
// more it might, on the logarithmic scale. If traffic has never varied, all of the
// cost might be overhead.
func (o *overhead) effect(t traffic, spread float64) (dearer, doubt float64) {
	share, margin := 0.0, 1.0
	if variance := o.XX - o.X*o.X; variance > 0 {
		// Three standard errors, counting only every third sample as independent.
		margin = min(3*spread/math.Sqrt(variance*float64(min(o.Samples, spreadMemory))/3), 1)
		if margin < 1 {
			share = (o.XY - o.X*o.Y) / variance
		}
	}
	at := func(share float64) float64 { return math.Log1p((t.fall - 1) * min(max(share*t.weight, 0), 1)) }
	dearer = at(share)
	return dearer, max(at(share+margin), at(share-margin)) - dearer
}
