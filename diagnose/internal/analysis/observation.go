package analysis

import (
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
	"github.com/flink-bp/flink-bp/diagnose/internal/stack"
)

// Observation has a reading for each refresh in which the job was warm and wholly measured.
func (j *Job) Observation() *diagnose.Observation {
	o := &diagnose.Observation{Job: j.Job, Synthetic: j.Synthetic, Period: diagnose.Period{From: j.Taken, To: j.Taken}}
	switch {
	case j.RestartLoop != nil:
		o.Failing = diagnose.NewNote("compare.restarts")
	case j.Job.State == "FAILED":
		o.Failing = diagnose.NewNote("compare.failed")
	}
	running := list.Filter(j.Ordered, func(v *Node) bool { return v.State != "FINISHED" })
	// A refresh may be a few seconds old when it is first read.
	const staleness = 10_000
	readings, unfit := j.fitReadings(running, SettleTime-staleness)
	if settled := len(readings); settled < FewestReadings {
		readings, unfit = j.fitReadings(running, diagnose.Millis(j.Limit(WarmUp)))
		o.Young = len(readings) > settled
	}
	o.Unfit = unfit
	if len(readings) > 0 {
		o.Period = diagnose.Period{From: startOf(readings[0]), To: readings[len(readings)-1].End}
	}
	o.Throughput = make([]float64, len(readings))
	for _, v := range running {
		observed := j.observeVertex(v, readings)
		o.Vertices = append(o.Vertices, observed)
		if v.IsSource() {
			AddTo(o.Throughput, observed.Records)
		}
	}
	if !j.countsWaitsTwice() {
		addMinutes(o, readings)
	}
	j.observeCheckpoints(o)
	grows := slices.ContainsFunc(running, j.LagGrows)
	o.CatchingUp = !grows && slices.ContainsFunc(running, j.LagShrinks)
	o.Behind = grows || len(j.Bottlenecks) > 0 && !o.CatchingUp
	return o
}

// AddTo adds each value to the sum of the same index.
func AddTo(sums, values []float64) {
	for i := range min(len(sums), len(values)) {
		sums[i] += values[i]
	}
}

func startOf(r diagnose.Refresh) time.Time {
	return r.End.Add(-time.Duration(r.Length) * time.Millisecond)
}

// fitReadings leaves out those that began before the job had the given age.
func (j *Job) fitReadings(running []*Node, age diagnose.Millis) (fit []diagnose.Refresh, unfit diagnose.Note) {
	if !j.Job.Running() {
		return nil, j.MetricsUnreliable
	}
	all := j.Refreshes
	if len(all) == 0 && j.Window > 0 {
		all = []diagnose.Refresh{j.AsRefresh()}
	}
	warm := j.Taken.Add(time.Duration(age-j.Age()) * time.Millisecond)
	for _, r := range all {
		unmeasured := func(v *Node) bool { part := r.Part(v.ID); return part == nil || !part.Total.In.Known }
		switch {
		case startOf(r).Before(warm):
			unfit = diagnose.NewNote("compare.warming-up")
		case slices.ContainsFunc(running, unmeasured):
			unfit = diagnose.NewNote("compare.unmeasured")
		default:
			fit = append(fit, r)
		}
	}
	if gap := j.Gap(diagnose.DataMetrics); !gap.IsZero() {
		unfit = gap
	}
	return fit, unfit
}

func (j *Job) observeVertex(v *Node, readings []diagnose.Refresh) diagnose.ObservedVertex {
	blind, subtasks := j.CapacityOf(v).Blind, float64(v.Parallelism)
	o := diagnose.ObservedVertex{
		Chain: v.Chain(), Name: v.Name, Parallelism: v.Parallelism, Source: v.IsSource(), Async: blind == AsyncCalls,
		Stacks: diagnose.Reference{Taken: j.Taken, JobID: j.Job.ID, Operators: v.Operators},
	}
	timed := blind != MayBeWaiting
	for _, r := range readings {
		load := r.Part(v.ID).Total
		timed = timed && load.Busy.Known
		o.Time, o.Records = append(o.Time, load.Busy.Value*subtasks), append(o.Records, load.In.Value)
	}
	if !timed {
		o.Time, o.SeenIdle = nil, v.Total.Backpressured.AtLeast(LevelLow) || j.seenIdle(v)
	}
	// Flink books an open wait up to 5 s late. That only adds to the time of single
	// readings, which cannot be negative, while it cancels out over the whole window.
	if len(readings) == len(j.Refreshes) && v.Total.Busy.Known {
		surplus := max(Mean(o.Time)-v.Total.Busy.Value*subtasks, 0)
		for i := range o.Time {
			o.Time[i] -= surplus
		}
	}
	for _, p := range j.Profiles {
		if p.VertexID == v.ID && p.Root.Samples() > o.Stacks.Profile.Root.Samples() {
			o.Stacks.Profile = p
		}
	}
	return o
}

// countsWaitsTwice is FLINK-35764. It shifts the busy time of a job whose records come in batches by an
// amount that is steady within a deployment, which a narrow interval would take for a change of cost.
func (j *Job) countsWaitsTwice() bool { return !j.Version().AtLeast("1.20") || j.Version() == "1.20.0" }

// addMinutes takes the averages whose minute lies within the readings. Unlike the counters, they have every
// wait booked, so records that come in batches do not make a steady cost seem to scatter.
func addMinutes(o *diagnose.Observation, readings []diagnose.Refresh) {
	// One more than FewestReadings, since their scatter shows only in the steps between them.
	const fewest = FewestReadings + 1
	// What all the averages include shows in no step, so the first and last may share only one of Flink's 5 s updates.
	const leastApart = 55 * time.Second
	whole := list.Filter(readings, func(r diagnose.Refresh) bool { return r.End.Sub(o.Period.From) >= time.Minute })
	overlap := time.Minute.Seconds() / list.Median(readings, func(r diagnose.Refresh) float64 { return float64(r.Length) / 1000 })
	if len(whole) < fewest || overlap < 2 || whole[len(whole)-1].End.Sub(whole[0].End) < leastApart {
		return
	}
	all := make([]diagnose.Work, len(o.Vertices))
	for i, v := range o.Vertices {
		all[i].Overlap = overlap
		for _, r := range whole {
			minute := r.Part(v.VertexID).Minute
			if !minute.In.Known || v.Time != nil && !minute.Busy.Known {
				return
			}
			all[i].Records = append(all[i].Records, minute.In.Value)
			if v.Time != nil {
				all[i].Time = append(all[i].Time, minute.Busy.Value*float64(v.Parallelism))
			}
		}
	}
	o.Minutes = diagnose.Work{Records: make([]float64, len(whole)), Overlap: overlap}
	for i, w := range all {
		o.Vertices[i].Minutes = w
		if o.Vertices[i].Source {
			AddTo(o.Minutes.Records, w.Records)
		}
	}
}

// seenIdle is for a source chain, whose time beyond the reader only stacks show.
func (j *Job) seenIdle(v *Node) bool {
	// Two in the three dozen samples that thread dumps give can be chance.
	const fewest, most = 10, 0.08
	var samples, working float64
	for i, p := range j.Profiles {
		if p.VertexID != v.ID {
			continue
		}
		if spot := stack.FindHotSpot(&j.Profiles[i], v.Operators); spot != nil {
			n := float64(p.Root.Samples())
			samples, working = samples+n, working+n*spot.Working*spot.Chained
		}
	}
	return samples >= fewest && working < most*samples
}

// observeCheckpoints takes in those from before the window, where it was too short for enough.
func (j *Job) observeCheckpoints(o *diagnose.Observation) {
	if j.Checkpoints == nil {
		return
	}
	o.CheckpointsOff = !j.Checkpoints.Enabled
	for _, c := range j.Checkpoints.Recent {
		if c.Status == diagnose.CheckpointInProgress {
			o.Unfinished = max(o.Unfinished, c.Duration)
		}
	}
	all := j.Checkpoints.InWindow
	if len(all) < FewestReadings {
		all = j.Checkpoints.Recent
	}
	for _, c := range all {
		switch {
		case c.Status == diagnose.CheckpointCompleted:
			o.Checkpoints, o.State = append(o.Checkpoints, float64(c.Duration)), append(o.State, float64(c.StateSize()))
		// The first are often declined because not all tasks run yet.
		case c.Status == diagnose.CheckpointFailed && (len(o.Checkpoints) > 0 || c.Duration >= j.Checkpoints.Timeout ||
			!c.Triggered.Before(o.Period.From)):
			o.FailedCheckpoints++
		}
	}
}
