package analysis

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// TimerBurst is a vertex whose timers fire together, and keep it from its input and from barriers meanwhile.
type TimerBurst struct {
	*Node
	// Firing is set if it emitted throughout the window and took nothing in.
	Firing bool
	// Held is the share of the last minute in which it was busy or backpressured.
	Held float64
	// Slow is the vertex that takes longest over the results. It may be the same one.
	Slow *Node
	// Delayed are the recent checkpoints that expired or took long, among others that were quick.
	Delayed []diagnose.Checkpoint
}

const (
	// A vertex that was busy for less of a minute than this could take its work if that came evenly.
	hasRoom = 0.85
	// leastHeld is the share of a minute that a burst must take to be more than noise.
	leastHeld = 0.15
	// A shorter window is over too soon to hold anything up, unless what follows it is too slow anyway.
	shortWindow = diagnose.Millis(10_000)
	// A window this long can fire for more than the minute that Flink's averages cover.
	longWindow = diagnose.Millis(5 * 60_000)
)

var timerFrames = []string{
	"InternalTimerServiceImpl.advanceWatermark", "InternalTimerServiceImpl.tryAdvanceWatermark",
	"InternalTimerServiceImpl.onProcessingTime",
}

// TimerBursts lists them in the order of the flow, without those that only receive another's.
func (j *Job) TimerBursts() (bursts []TimerBurst) {
	for _, v := range j.Ordered {
		after := func(t TimerBurst) bool { return slices.Contains(t.Downstream(), v) }
		if !v.isDrivenByTimers() || len(v.Active) == 0 || slices.ContainsFunc(bursts, after) {
			continue
		}
		if t, found := j.timerBurstAt(v); found {
			bursts = append(bursts, t)
		}
	}
	return bursts
}

// HeldByTimers reports whether barriers at v wait for a TimerBurst: in it, behind it or after it.
func (j *Job) HeldByTimers(v *Node) bool {
	return slices.ContainsFunc(j.TimerBursts(), func(t TimerBurst) bool { return slices.Contains(t.Path(), v) })
}

// Path lists v, all that feeds it and all that it feeds.
func (v *Node) Path() []*Node { return append(v.Upstream(), v.Downstream()[1:]...) }

// isDrivenByTimers reports whether timers account for what the head of the chain emits.
func (v *Node) isDrivenByTimers() bool {
	if !v.IsKeyed() || len(v.Operators) == 0 {
		return false
	}
	if op := v.WindowOperator(); op != nil {
		return !strings.Contains(op.Plan, "GlobalWindows")
	}
	fired, head := v.Timers.Total, v.Operators[0]
	emitsUnasked := head.In.Below(MinRate) && v.Timers.Rate.Above(0)
	return fired.Above(0) && (fired.Value >= head.Written.Value/2 || emitsUnasked) ||
		v.shareUnder(timerFrames) >= LevelLow
}

func (j *Job) timerBurstAt(v *Node) (t TimerBurst, found bool) {
	head := v.Operators[0]
	size, slide := WindowSpans(head)
	period := cmp.Or(slide, size)
	t = TimerBurst{Node: v, Slow: v, Delayed: j.delayedCheckpoints()}
	t.Held = min(v.minuteBusy()+v.minutePressure(true), 1)
	t.Firing = v.heldNow() > LevelLow && head.In.Below(MinRate) && head.Out.Above(MinRate)
	for _, u := range v.Downstream() {
		if b := u.Bottleneck; j.CommitShare(u) > 0 || b != nil && (b.Hung || b.Cause == CauseCheckpoint) {
			return t, false
		}
		if u.peakMinuteBusy() > t.Slow.peakMinuteBusy() {
			t.Slow = u
		}
	}
	switch {
	case period > 0 && period < shortWindow:
		return t, false
	case t.Slow.peakMinuteBusy() >= hasRoom:
		busyEver := list.Median(t.Slow.Active, func(sub diagnose.Subtask) float64 { return sub.BusyEver.Value })
		// Unaligned barriers pass the queues in front of a slow step, but not a timer.
		blocksBarriers := len(t.Delayed) > 0 && j.Checkpoints.Unaligned
		return t, t.Firing && (period >= longWindow && busyEver < LevelLow || blocksBarriers)
	}
	return t, t.Firing || v.shareUnder(timerFrames) >= LevelLow || len(t.Delayed) > 0 && j.pulsesByTimers(t)
}

// pulsesByTimers tells timers that fired within the last minute from records that came in a burst.
func (j *Job) pulsesByTimers(t TimerBurst) bool {
	head, pressure := t.Operators[0], t.minutePressure(true)
	// A window emits only when it fires.
	outputPulses := t.WindowOperator() != nil && pressure > LevelOK
	// Its records came as fast as ever and took little time, so the rest of the time was not theirs.
	cheapRecords := head.In.AtLeast(head.Read.Value/max(t.Age.Seconds(), 1)/2) && t.heldNow() <= t.Held/3
	for _, e := range t.In {
		pressure = max(pressure, e.From.minutePressure(true))
	}
	// Unaligned barriers would have overtaken a burst of records.
	blocksBarriers := j.Checkpoints.Unaligned && pressure > LevelOK
	return t.Held >= leastHeld && (outputPulses || cheapRecords || blocksBarriers)
}

func (v *Node) heldNow() float64 { return v.Total.Busy.Value + v.Total.Backpressured.Value }

func (v *Node) minuteBusy() float64 {
	return list.Median(v.Active, func(sub diagnose.Subtask) float64 { return sub.BusyMinute.Value })
}

func (v *Node) peakMinuteBusy() (peak float64) {
	for _, sub := range v.Active {
		peak = max(peak, sub.BusyMinute.Value)
	}
	return peak
}

// delayedCheckpoints lists the recent ones that expired or were slow, provided that others were quick
// and that their phases, where known, show a wait for barriers.
func (j *Job) delayedCheckpoints() []diagnose.Checkpoint {
	if j.Checkpoints == nil {
		return nil
	}
	c := j.Checkpoints
	slow := max(j.Limit(SlowCheckpoint),
		min(j.Limit(TimeoutShare)*float64(c.Timeout), j.Limit(IntervalShare)*float64(c.Interval)))
	quick := func(one diagnose.Checkpoint) bool { return float64(one.Duration) < slow/4 }
	if !slices.ContainsFunc(j.CompletedCheckpoints(), quick) {
		return nil
	}
	delayed := j.recentCheckpoints(func(one diagnose.Checkpoint) bool {
		// The first of a job is often slow for reasons of its own.
		return one.ID > 1 && float64(one.Duration) >= slow &&
			(one.Status != diagnose.CheckpointFailed || knowledge.Expired.Of(one))
	})
	// Few are read by subtask, so those stand for the rest.
	if slices.ContainsFunc(delayed, hasAllPhases) && !slices.ContainsFunc(delayed, waitedForBarriers) {
		return nil
	}
	return delayed
}

// hasAllPhases is false for a checkpoint that did not complete, since the subtasks that held it up report none.
func hasAllPhases(c diagnose.Checkpoint) bool {
	return c.Status == diagnose.CheckpointCompleted &&
		slices.ContainsFunc(c.Vertices, func(part diagnose.VertexCheckpoint) bool { return len(part.Subtasks) > 0 })
}

func waitedForBarriers(c diagnose.Checkpoint) bool {
	waited := func(sub diagnose.SubtaskCheckpoint) bool { return sub.StartDelay+sub.Alignment >= c.Duration/2 }
	return slices.ContainsFunc(c.Vertices, func(part diagnose.VertexCheckpoint) bool {
		return slices.ContainsFunc(part.Subtasks, waited)
	})
}
