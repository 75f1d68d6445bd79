package analysis

import (
	"math"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
	"github.com/flink-bp/flink-bp/diagnose/internal/stack"
)

const (
	// overhead is the busy time that does not grow with the input: checkpoints, timers and waking up.
	overhead = 0.04
	// lightBusy is the least busy time that says something about a limit.
	lightBusy = 0.05
	// leastBusy is the finest that Flink's busy time resolves, since it is what two waits leave of the clock.
	leastBusy = 0.005
	// lockedShare of the samples waiting for a lock means that busy time no longer follows the input.
	lockedShare = 0.3
	// NarrowRange is the most times its bottom that the top of a range can be, for it to be given as one figure.
	NarrowRange = 1.15
	// rangeMargin lowers the bottom of a range, for the error of the measurement itself.
	rangeMargin = 0.95
	// A vertex this old has spent little of its life starting.
	settledAge = diagnose.Millis(10 * 60_000)
)

// Blindness is why a vertex's busy time does not tell its limit.
type Blindness string

// The kinds of blindness.
const (
	// TooLight is mostly overhead, and NoRecords only that.
	TooLight  Blindness = "light"
	NoRecords Blindness = "no-records"
	// Untimed is a legacy source, and MayBeWaiting a reader that counts its wait for records as busy.
	Untimed      Blindness = "untimed"
	MayBeWaiting Blindness = "waiting"
	// AsyncCalls are not busy time until their queue is full.
	AsyncCalls Blindness = "async"
	// Locked subtasks count their wait for each other as busy.
	Locked Blindness = "lock"
)

// Capacity is how much one vertex can take.
type Capacity struct {
	*Node
	// Busy is that of its busiest subtask.
	Busy diagnose.Reading
	// Blind is "" if Low and High are known.
	Blind Blindness
	// Low and High bound the records per second into the vertex that saturate that subtask.
	Low, High float64
	// Hot is the share of the records that stays on one subtask at any parallelism.
	Hot float64
	// InFlight is set if an operator holds records outside the busy time. Its queue may fill before Low.
	InFlight bool
	// Unfired is set for a window that has emitted nothing yet, so that part of its cost is unseen.
	Unfired bool

	// perSubtask is the records per second that saturate one subtask, and groups the key groups
	// or partitions that are dealt out to them whole; 0 if there are none.
	perSubtask float64
	groups     int
}

// CapacityOf goes by the busiest subtask, since backpressure from one holds all the others back.
func (j *Job) CapacityOf(v *Node) Capacity {
	c := Capacity{Node: v, Busy: v.busiest(), groups: v.Groups()}
	if origin := v.Origin(); origin.HasSingleReader() || origin.FedBy("GLOBAL") {
		c.groups = 1
	}
	in, busy := v.Total.In.Value, c.Busy.Value
	switch {
	case !v.Total.In.AtLeast(MinRate):
		c.Blind = NoRecords
	case !c.Busy.Known:
		c.Blind = Untimed
	case j.readerMayBeWaiting(v):
		c.Blind = MayBeWaiting
	case v.callsAsync() && v.Bottleneck == nil:
		c.Blind = AsyncCalls
	case busy < lightBusy:
		c.Blind = TooLight
	case v.activityShare(stack.BlockedOnLock) >= lockedShare && v.Bottleneck == nil:
		c.Blind = Locked
	}
	if c.Blind != "" && c.Blind != TooLight {
		return c
	}
	fixed := overhead + v.shareUnder(commitFrames) + v.shareUnder(snapshotFrames)
	most := busy
	if v.isDrivenByTimers() {
		// Stacks span too few firings to be trusted alone, so they only raise a guess of half the time.
		fixed += max(busy/2, (busy/2+v.shareUnder(timerFrames))/2) * (1 - v.newKeyShare())
		// A long window may have fired during the observation or not at all.
		if ever := v.busyAtLifetimeCost(); ever.Known && v.Bottleneck == nil {
			busy, most = min(busy, ever.Value), min(max(busy, ever.Value), 1)
		}
	}
	fixed = min(fixed, 0.8*busy)
	c.Low, c.High, c.Hot = in/max(most, leastBusy), in*(1-fixed)/max(busy-fixed, leastBusy), v.hotShare()
	if op := v.WindowOperator(); op != nil {
		c.Unfired = op.Written.Below(1) && op.Out.Below(MinRate)
	}
	c.InFlight = v.Bottleneck == nil && v.holdsRecords()
	// The subtask with the most key groups or partitions need not have got its share of the records.
	c.perSubtask = c.Low * min(c.fullest(v.Parallelism), max(v.Peak.In.Value/in, 1/float64(v.Parallelism)))
	return c
}

// newKeyShare is how much of a window's firing is sure to grow with its input. Firing costs by the key, and
// the nearer each record is to having a key of its own, the more new keys further records bring.
func (v *Node) newKeyShare() float64 {
	op := v.WindowOperator()
	if op == nil || !op.Read.Above(0) {
		return 0
	}
	results := op.Written.Value / op.Read.Value
	if size, slide := WindowSpans(*op); slide > 0 && size > slide {
		results *= float64(slide) / float64(size)
	}
	// For keys that come at random, the square is close to what twice the input adds.
	return min(results*results, 1)
}

// busiest takes the mean and the skew where subtasks were not read, since their peak is then only a gauge.
func (v *Node) busiest() diagnose.Reading {
	if len(v.Active) > 0 && v.Peak.Busy.Known || !v.Total.Busy.Known {
		return v.Peak.Busy
	}
	skew := max(v.Peak.In.Value*float64(v.Parallelism)/max(v.Total.In.Value, MinRate), 1)
	return diagnose.Measured(min(v.Total.Busy.Value*skew, 1))
}

// busyAtLifetimeCost is the busiest subtask's time if each record cost what it has on average since the start.
func (v *Node) busyAtLifetimeCost() (busy diagnose.Reading) {
	for _, sub := range v.Active {
		if v.Age >= settledAge && sub.BusyEver.Above(0) && sub.Records.Above(0) {
			busy = diagnose.Measured(max(busy.Value, sub.In.Value*sub.BusyEver.Value*v.Age.Seconds()/sub.Records.Value))
		}
	}
	return busy
}

func (j *Job) readerMayBeWaiting(v *Node) bool {
	if !v.IsSource() || v.HasLag() || v.Bottleneck != nil {
		return false
	}
	if v.Stacks == nil {
		return v.Peak.Busy.AtLeast(j.Limit(Saturated)) && v.Connector() == nil
	}
	return v.Stacks.Activity == stack.BlockedOnCall && v.Stacks.Chained < j.Limit(HotSpotShare)
}

// callsAsync knows only the operators that SQL planned, or that have kept Flink's own name.
func (v *Node) callsAsync() bool {
	return slices.ContainsFunc(v.Operators, func(op diagnose.Operator) bool {
		return strings.Contains(op.Plan, "async=[") || strings.HasPrefix(op.SQLKind(), "Async") ||
			op.Name == "async wait operator"
	})
}

// holdsRecords finds asynchronous calls under any name. An operator that works on one record
// at a time has read at most one more than it has written, in each subtask.
func (v *Node) holdsRecords() bool {
	const (
		// countSkew is the seconds by which two counters of one reading can be apart.
		countSkew = 0.005
		// A gap of more seconds of input than longestCall is records that were dropped or merged.
		longestCall = 10
	)
	return slices.ContainsFunc(v.Operators, func(op diagnose.Operator) bool {
		held, in := op.Read.Value-op.Written.Value, op.In.Value
		dropped := (in - op.Out.Value) * v.Age.Seconds()
		return op.SQLKind() == "" && op.Written.Above(0) && (op.Depth > 0 || !v.IsSource() && !v.isDrivenByTimers()) &&
			held > float64(v.Parallelism)+countSkew*in && held < longestCall*in && math.Abs(dropped/held-1) > 0.3
	})
}

// fullestShare is the share of the key groups or partitions that the subtask with the most of them has.
func fullestShare(parallelism, groups int) float64 {
	if groups == 0 {
		return 1 / float64(parallelism)
	}
	return math.Ceil(float64(groups)/float64(parallelism)) / float64(groups)
}

// hotShare is the part of the fullest subtask's records that its key groups or partitions do not account for.
func (v *Node) hotShare() float64 {
	// A few hundred even keys differ by this much by chance.
	const chance = 1.3
	origin := v.Origin()
	even, fullest := fullestShare(max(v.Parallelism, 1), v.Groups()), v.Peak.In.Value/v.Total.In.Value
	if !origin.IsKeyed() && !origin.IsSource() && origin.Partitioner() == nil ||
		even == 1 || fullest*(1-even) < chance*even*(1-fullest) {
		return 0
	}
	return min((fullest-even)/(1-even), 1)
}

// surplusShare is the share of the records that all subtasks together get beyond an even one.
func (v *Node) surplusShare() (surplus float64) {
	for _, sub := range v.Active {
		surplus += max(sub.In.Value/v.Total.In.Value-1/float64(v.Parallelism), 0)
	}
	return surplus
}

// SourceRates are those at which records reach all sources together, and at which they read them.
func (j *Job) SourceRates() (input diagnose.Reading, read float64) {
	input.Known = true
	for _, v := range list.Filter(j.Ordered, (*Node).IsSource) {
		d := sourceDemand(v)
		input, read = diagnose.Reading{Value: input.Value + d.Rate.Value, Known: input.Known && d.Rate.Known},
			read+v.Total.In.Value
	}
	if !input.Known {
		return diagnose.Reading{}, read
	}
	return input, read
}

// JobLimit turns records per second into a vertex into records per second into the job.
func (j *Job) JobLimit(v *Node, low, high float64) diagnose.Limit {
	input, read := j.SourceRates()
	perRecord := read / v.Total.In.Value
	if demand := j.DemandAt(v).Rate; input.Known && demand.AtLeast(MinRate) {
		perRecord = input.Value / demand.Value
	}
	if high <= NarrowRange*low {
		return diagnose.Limit{Rate: diagnose.Measured(low * perRecord)}
	}
	return diagnose.Limit{Rate: diagnose.Measured(rangeMargin * low * perRecord), High: diagnose.Measured(high * perRecord)}
}
