package analysis

import (
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
	"github.com/flink-bp/flink-bp/diagnose/internal/stack"
)

const (
	// idleBusy is the share of a subtask's time that can come and go with no change to the job.
	idleBusy = 0.02
	// steadyIdleBusy is that share in one vertex's one-minute averages, which leave only what differs
	// between deployments. For an unchanged job that reads RocksDB, that has been up to 0.012.
	steadyIdleBusy = 0.015
	// Below slightBusy, a vertex that has gained no more than that holds nothing up.
	slightBusy = 0.05
	// lateBooking is the seconds for which Flink may count a wait as busy time.
	lateBooking = 5
	// A subtask with fewer records a second than this has waits that long.
	sparseRate = 0.5
	// Flink's one-minute averages round each subtask's busy time up by as much as this.
	minuteRounding = 0.001
	// Traffic that has kept this share has not fallen.
	steadyTraffic = 0.95
)

// Doubt is why a cost is neither clearly within its limit nor clearly over it.
type Doubt string

// The doubts.
const (
	// Scatter has the limit inside the interval.
	Scatter Doubt = "scatter"
	// LessTraffic spreads the time that does not depend on the input over fewer records.
	LessTraffic Doubt = "less-traffic"
	// Overhead is a change that the fixed time of idle subtasks could explain.
	Overhead Doubt = "light"
)

// CostVerdict is on the cost of a vertex or of the whole job. Only an inconclusive one has a Doubt.
type CostVerdict struct {
	diagnose.Estimate
	Result diagnose.Result
	Doubt  Doubt
	// Extra is the busy seconds per second beyond what the earlier cost would take at the later traffic.
	Extra float64
}

// judgeCost is worse only if the whole interval is above the limit, and passes only if it is wholly below.
// negligible is the most Extra time that says nothing.
func judgeCost(before, after diagnose.Work, limit, negligible float64) CostVerdict {
	v := CostVerdict{Estimate: CostChange(before, after), Result: diagnose.Inconclusive}
	traffic := Mean(after.Records) / Mean(before.Records)
	v.Extra = Mean(after.Time) - Mean(before.Time)*traffic
	switch {
	case v.High.Known && v.High.Value <= limit || v.Before.Known && v.After.Known && v.After.Value <= 0:
		v.Result = diagnose.Passes
	case v.Extra <= negligible:
		v.Doubt = Overhead
	case v.Before.Known && v.Before.Value <= 0:
		v.Result = diagnose.Worse
	case !v.Low.Above(limit):
		v.Doubt = Scatter
	case traffic < steadyTraffic && v.Low.Value*traffic <= limit:
		v.Doubt = LessTraffic
	default:
		v.Result = diagnose.Worse
	}
	return v
}

// Pair is a vertex in two deployments.
type Pair struct {
	diagnose.VertexComparison
	Verdict CostVerdict
}

// Pairs matches the vertices of two observations, and judges those that are in both.
func Pairs(before, after *diagnose.Observation, limit float64) (pairs []Pair) {
	matches := diagnose.MatchChains(chainsOf(before), chainsOf(after))
	for i, k := range matches {
		p := Pair{VertexComparison: diagnose.VertexComparison{After: &after.Vertices[i]}}
		if k != diagnose.Unmatched {
			p.Before = &before.Vertices[k]
		}
		pairs = append(pairs, p)
	}
	for k := range before.Vertices {
		if !slices.Contains(matches, k) {
			pairs = append(pairs, Pair{VertexComparison: diagnose.VertexComparison{Before: &before.Vertices[k]}})
		}
	}
	for i := range pairs {
		pairs[i].judge(basisOf(before, after), limit, after.Period.To.Sub(after.Period.From).Seconds())
	}
	return pairs
}

func chainsOf(o *diagnose.Observation) (chains []diagnose.Chain) {
	for _, v := range o.Vertices {
		chains = append(chains, v.Chain)
	}
	return chains
}

// basis is what the costs of both sides come from. Counters and averages err in different ways, so they are never mixed.
type basis struct{ minutes bool }

func basisOf(before, after *diagnose.Observation) basis {
	return basis{minutes: before.Minutes.Overlap > 0 && after.Minutes.Overlap > 0}
}

func (b basis) idleBusy() float64 {
	if b.minutes {
		return steadyIdleBusy
	}
	return idleBusy
}

func (b basis) workOf(v *diagnose.ObservedVertex) diagnose.Work {
	switch {
	case v == nil:
		return diagnose.Work{}
	case b.minutes:
		return v.Minutes
	}
	return diagnose.Work{Time: v.Time, Records: v.Records}
}

func recordsOf(v *diagnose.ObservedVertex) []float64 {
	if v == nil {
		return nil
	}
	return v.Records
}

// inputOf has what the sources read, and no time yet.
func (b basis) inputOf(o *diagnose.Observation) diagnose.Work {
	w := diagnose.Work{Records: o.Throughput}
	if b.minutes {
		w = o.Minutes
	}
	w.Time = make([]float64, len(w.Records))
	return w
}

func (p *Pair) judge(b basis, limit, seconds float64) {
	before, after := b.workOf(p.Before), b.workOf(p.After)
	p.Cost, p.Throughput = CostChange(before, after), RateChange(recordsOf(p.Before), recordsOf(p.After))
	if !p.Cost.Before.Known || !p.Cost.After.Known {
		return
	}
	subtasks, negligible := float64(p.After.Parallelism), b.idleBusy()
	if isSparse(p.After) && !b.minutes {
		negligible += lateBooking / max(seconds, lateBooking)
	}
	p.Verdict = judgeCost(before, after, limit, negligible*subtasks)
	p.Result = p.Verdict.Result
	if p.Verdict.Doubt == Overhead {
		// On a busy vertex, little extra time with a wide interval is only scatter.
		if Mean(after.Time)/subtasks < slightBusy+negligible {
			p.Result, p.Slight = diagnose.Passes, true
		} else {
			p.Verdict.Doubt = Scatter
		}
	}
}

// isSparse reports whether a vertex mostly waits for so long that its busy time is mainly late booking.
func isSparse(v *diagnose.ObservedVertex) bool {
	return list.Median(v.Records, func(rate float64) float64 { return rate }) < sparseRate*float64(v.Parallelism)
}

// JobCost sets the time of all vertices against what the sources read. It shows what no pair
// does: new vertices, new chains, and more records inside the job for each that comes in.
func JobCost(before, after *diagnose.Observation, pairs []Pair, limit float64) CostVerdict {
	b := basisOf(before, after)
	was, is := b.inputOf(before), b.inputOf(after)
	slots, rounding, traffic, shift := 0, 0.0, Mean(is.Records)/Mean(was.Records), 1.0
	for _, p := range pairs {
		untimed := p.Before != nil && p.Before.Time == nil || p.After != nil && p.After.Time == nil
		if v := p.Vertex(); untimed || isSparse(v) && Mean(v.Time) < slightBusy*float64(v.Parallelism) {
			continue
		}
		AddTo(was.Time, b.workOf(p.Before).Time)
		AddTo(is.Time, b.workOf(p.After).Time)
		if b.minutes && p.After != nil {
			rounding += minuteRounding * float64(p.After.Parallelism)
		}
		slots = max(slots, p.Vertex().Parallelism)
		// All the time may be for the records of the one source whose traffic has grown most.
		if p.Vertex().Source && p.Throughput.Low.Known {
			shift = max(shift, p.Throughput.Low.Value/traffic)
		}
	}
	if slots == 0 {
		return CostVerdict{Result: diagnose.Inconclusive, Doubt: Overhead}
	}
	v := judgeCost(was, is, limit*shift, max(idleBusy*float64(slots), rounding))
	switch {
	case v.Result != diagnose.Worse && !showsCost(after) && !showsCost(before):
		v.Result, v.Doubt = diagnose.Inconclusive, Overhead
	case v.Doubt == Overhead && v.Ratio().Below(limit):
		v.Doubt = Scatter
	}
	return v
}

// showsCost reports whether any vertex has more to do than an idle one.
func showsCost(o *diagnose.Observation) bool {
	return slices.ContainsFunc(o.Vertices, func(v diagnose.ObservedVertex) bool {
		return Mean(v.Time) >= idleBusy*float64(v.Parallelism) && Mean(v.Records) >= MinRate
	})
}

// Slowdown names the part of the vertex that got slower, if both deployments have enough stack samples.
func (p Pair) Slowdown() (found Slowdown) {
	work := func(v *diagnose.ObservedVertex, cost diagnose.Reading) stack.Work {
		return stack.WorkOf(&v.Stacks.Profile, v.Stacks.Operators, cost.Value)
	}
	before, now := work(p.Before, p.Cost.Before), work(p.After, p.Cost.After)
	if min(before.Samples, now.Samples) >= stack.MinSamples {
		found.compare(now, before, &p.Before.Stacks)
	}
	return found
}
