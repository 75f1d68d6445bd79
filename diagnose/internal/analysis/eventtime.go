package analysis

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// This file has what is wrong with event time, other than that it stands still.

const (
	// Timestamps without a time zone put a sound watermark up to this far ahead of the clock.
	furthestZone = 15 * 3600_000
	// Fewer late records than this, in the window, are too few to give a share.
	fewestLate = 5
	// A job that has dropped this many times the limit since it started is losing data, even if not just now.
	lifetimeFactor = 5
	// An input that would make up the gap within this many windows is not behind.
	replaySteps = 6
)

// LateDrop is an operator that drops records because they come after the watermark.
type LateDrop struct {
	*Node
	Operator *diagnose.Operator
	// Share is of its input within the window if Now is set, and else since it started.
	Share float64
	Now   bool
}

// LateDrops lists those that drop more than the threshold.
func (j *Job) LateDrops() (drops []LateDrop) {
	for _, v := range j.Ordered {
		for i := range v.Operators {
			op := &v.Operators[i]
			late, limit := op.Late, j.Limit(LateShare)
			in, read := v.recordsInto(op)
			switch {
			case late.Rate.Value*j.Window.Seconds() >= fewestLate && in.Known && late.Rate.Value >= limit*in.Value:
				drops = append(drops, LateDrop{v, op, min(late.Rate.Value/max(in.Value, MinRate), 1), true})
			case late.Total.AtLeast(10*fewestLate) && read.Above(0) &&
				late.Total.Value >= lifetimeFactor*limit*read.Value:
				drops = append(drops, LateDrop{v, op, min(late.Total.Value/read.Value, 1), false})
			}
		}
	}
	return drops
}

// recordsInto returns the rate and the count of the records that op's late ones are a share of. The second
// phase of a SQL window gets partial aggregates, of which a late one holds few records and the others many.
func (v *Node) recordsInto(op *diagnose.Operator) (rate, total diagnose.Reading) {
	const nearlyAll = 0.9
	dropsAll := op.In.Above(0) && op.Late.Rate.AtLeast(nearlyAll*op.In.Value) && op.Out.Below(MinRate)
	if op.SQLKind() != "GlobalWindowAggregate" || dropsAll {
		return op.In, op.Read
	}
	// A chain may hold the first phases of several windows. This one's has written what op has read.
	nearest := math.Inf(1)
	for _, e := range v.In {
		for _, local := range e.From.Operators {
			apart := math.Abs(local.Written.Value - op.Read.Value)
			if local.SQLKind() == "LocalWindowAggregate" && apart < nearest {
				rate, total, nearest = local.In, local.Read, apart
			}
		}
	}
	return rate, total
}

// hasUncountedWindow reports whether a measured window operator's late records were not read.
func (j *Job) hasUncountedWindow() bool {
	return slices.ContainsFunc(j.Ordered, func(v *Node) bool {
		counted := func(op diagnose.Operator) bool { return op.Late.Total.Known }
		return v.Measured() && v.WindowOperator() != nil && !slices.ContainsFunc(v.Operators, counted)
	})
}

// FutureWatermark is the first vertex on a path whose watermark has run ahead of the clock.
type FutureWatermark struct {
	*Node
	// At is the lowest watermark that it passes on, in epoch milliseconds.
	At float64
}

// FutureWatermarks lists those that do harm: records after them are dropped, or event time has stopped.
func (j *Job) FutureWatermarks() (found []FutureWatermark) {
	now, drops := float64(j.Taken.UnixMilli()), j.LateDrops()
	for _, v := range j.Ordered {
		marks := v.watermarks()
		after := func(f FutureWatermark) bool { return slices.Contains(f.Downstream(), v) }
		// A consumer goes by the lowest, so one reader that is ahead does no harm yet.
		f := FutureWatermark{v, lowestWatermark(marks)}
		if len(marks) == 0 || f.At-now < j.Limit(WatermarkDrift) || slices.ContainsFunc(found, after) {
			continue
		}
		stopped := f.At-now > furthestZone && v.Total.Out.AtLeast(1) &&
			!slices.ContainsFunc(marks, (*diagnose.Watermark).Advances)
		dropsMost := slices.ContainsFunc(drops, func(d LateDrop) bool {
			return d.Now && d.Share >= 0.5 && slices.Contains(v.Downstream(), d.Node)
		})
		waitsForTime := slices.ContainsFunc(v.Downstream()[1:], (*Node).IsKeyed)
		if stopped && waitsForTime || dropsMost {
			found = append(found, f)
		}
	}
	return found
}

// watermarks lists those that the subtasks pass on. An input that has ended, or that
// takes no part in event time, sends the highest number there is, and is left out.
func (v *Node) watermarks() (marks []*diagnose.Watermark) {
	for _, sub := range v.Active {
		if w := sub.WatermarkOut; w != nil && w.After.Known && w.After.Value < math.MaxInt64/2 {
			marks = append(marks, w)
		}
	}
	return marks
}

func lowestWatermark(marks []*diagnose.Watermark) float64 {
	lowest := math.Inf(1)
	for _, w := range marks {
		lowest = min(lowest, w.After.Value)
	}
	return lowest
}

// Drift is two streams that both advance in event time, far apart, and the vertex that must keep the difference.
type Drift struct {
	*Node
	// Behind and Ahead are the same vertex if its own subtasks differ.
	Behind, Ahead *Node
	Gap           diagnose.Millis
	// From and To are the state in the oldest and the latest checkpoint on record; 0 if unknown.
	From, To int64
	// Harmful is set if the state is large or growing, or results are withheld.
	Harmful bool
	// Waits is set if the vertex shows that it waits for event time. Otherwise it only may.
	Waits bool
}

var (
	eventTimePlan = regexp.MustCompile(`^Window\(.*EventTime|^\[\d+\]:(?:GlobalWindowAggregate|WindowJoin|` +
		`WindowRank|WindowDeduplicate|IntervalJoin|TemporalJoin)\(|GroupWindow\([^,]+, rowtime`)
	otherTimePlan = regexp.MustCompile(
		`^Window\((?:\w*ProcessingTime|GlobalWindows)|isRowTime=false|PROCTIME|(?:time_col=\[|\$, )proc_?time`)
)

// waitsForEventTime reports whether the head of the chain may keep records until the watermark passes them,
// and whether it shows that it does. Flink counts timers of both kinds of time together.
func (v *Node) waitsForEventTime() (may, does bool) {
	head, fired := v.Operators[0], v.Timers.Total
	switch {
	case otherTimePlan.MatchString(head.Plan):
		return false, false
	case eventTimePlan.MatchString(head.Plan):
		return true, true
	case v.withholdsResults():
		return true, fired.Above(0)
	}
	return v.WindowOperator() != nil || !fired.Known || fired.Above(0), false
}

// withholdsResults leaves out windows, which are silent between firings anyway.
func (v *Node) withholdsResults() bool {
	head := v.Operators[0]
	return v.WindowOperator() == nil && head.In.AtLeast(1) && head.Out.Below(MinRate)
}

// DriftInto returns the drift whose records v must keep, or nil.
func (j *Job) DriftInto(v *Node) *Drift {
	// SQL's regular joins and aggregates do not go by event time.
	if !v.IsKeyed() || v.UnboundedOperator() != nil || j.IsStateless(v) || len(v.Operators) == 0 {
		return nil
	}
	mayWait, waits := v.waitsForEventTime()
	if !mayWait {
		return nil
	}
	d, lowest, highest := &Drift{Node: v, To: j.StateOf(v), Waits: waits}, math.Inf(1), math.Inf(-1)
	// step is how far the slowest moved within the window.
	var step float64
	for _, from := range v.timeInputs() {
		for _, w := range list.Filter(from.watermarks(), (*diagnose.Watermark).Advances) {
			if w.After.Value < lowest {
				d.Behind, lowest, step = from, w.After.Value, w.After.Value-cmp.Or(w.Before, w.After).Value
			}
			if w.After.Value > highest {
				d.Ahead, highest = from, w.After.Value
			}
		}
	}
	// In a fast replay, readers that are seconds apart differ by hours. And a window keeps its length anyway.
	size, _ := WindowSpans(v.Operators[0])
	if highest-lowest < max(j.Limit(WatermarkDrift), replaySteps*step, float64(size)) {
		return nil
	}
	d.Gap = diagnose.Millis(highest - lowest)
	if completed := j.CompletedCheckpoints(); len(completed) > 1 && completed[0].Part(v.ID) != nil {
		d.From = completed[0].Part(v.ID).StateSize()
	}
	grows := d.From > 0 && float64(d.To-d.From) >= j.Limit(StateGrowth)*float64(d.To) && d.To >= 1<<20
	withholds := waits && v.withholdsResults() && d.From > 0 && d.To > d.From
	d.Harmful = grows || withholds || j.StateSeverity(v) == diagnose.Warning
	return d
}

// timeInputs lists the vertices whose watermarks meet at v, looking through steps that have no keyBy before them.
func (v *Node) timeInputs() []*Node {
	feeding := func(u *Node) []Edge {
		return list.Filter(u.In, func(e Edge) bool { return e.Ship != "BROADCAST" && (u == v || !u.IsKeyed()) })
	}
	return v.reach(feeding, func(e Edge) *Node { return e.From })[1:]
}

// PausedFor returns the source for which watermark alignment makes v wait, and how far that is
// behind; or nil. A paused reader looks idle while its lag grows.
func (j *Job) PausedFor(v *Node) (behind *Node, gap diagnose.Millis) {
	const leastDrift = 1000
	aligned := func(u *Node) bool {
		return u.IsSource() && len(u.watermarks()) > 0 && len(u.Operators) > 0 &&
			slices.Contains(u.Operators[0].MetricGroups, "watermarkAlignmentDrift")
	}
	if !aligned(v) || !j.LagGrows(v) || j.isHeldBack(v) {
		return nil, 0
	}
	for _, u := range list.Filter(j.Ordered, aligned) {
		lead := diagnose.Millis(lowestWatermark(v.watermarks()) - lowestWatermark(u.watermarks()))
		if lead > max(gap, leastDrift) {
			behind, gap = u, lead
		}
	}
	return behind, gap
}
