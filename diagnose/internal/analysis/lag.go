package analysis

import (
	"math"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

const (
	// Lag of fewer seconds of input than this is the source's own batching.
	minLagSeconds = 3
	// steadySpan is the shortest time over which the steps in Kafka's lag even out.
	steadySpan = 2 * time.Minute
)

// Lag is how far a source is behind.
type Lag struct {
	// Records wait in front of it. Delay is the age of what it reads now, in milliseconds.
	Records, Delay diagnose.Reading
	// Growth is in records per second, and negative while the source catches up.
	Growth diagnose.Reading
	// Stalled is set if it reads nothing while the last record that it read grows older.
	Stalled bool
}

// readLag returns nil for a vertex that shows no lag of any kind.
func (j *Job) readLag(v *Node) *Lag {
	connector := v.Connector()
	switch counted := v.Backlog != nil && v.Backlog.Records.Known; {
	case counted && connector != nil && connector.Delay != "":
		return j.steppedLag(v)
	case counted:
		return &Lag{Records: v.Backlog.Records, Growth: v.Backlog.Growth}
	case v.Delay != nil:
		return j.eventTimeLag(v)
	}
	return nil
}

// pace is how many seconds of event time a reader gets through in one second.
func (j *Job) pace(d *diagnose.Delay) diagnose.Reading {
	if d == nil || !d.Before.Known || j.Window == 0 {
		return diagnose.Reading{}
	}
	return diagnose.Measured(1 - (d.After.Value-d.Before.Value)/float64(j.Window))
}

// minPace is the least from which an input rate can be worked out.
const minPace = 0.02

// eventTimeLag is for a source that reads one log in order, and does not count what waits.
func (j *Job) eventTimeLag(v *Node) *Lag {
	read, pace := v.Total.In.Value, j.pace(v.Delay)
	lag := &Lag{Delay: v.Delay.After, Records: diagnose.Measured(read * v.Delay.After.Value / 1000)}
	switch {
	case pace.AtLeast(minPace):
		input := read / pace.Value
		lag.Records, lag.Growth = diagnose.Measured(input*lag.Delay.Value/1000), diagnose.Measured(input-read)
	case pace.Known:
		lag.Stalled = v.isHeldBack() && lag.Delay.Above(minLagSeconds*1000)
	}
	return lag
}

// isHeldBack tells a reader that cannot go faster from one that has nothing to read.
func (v *Node) isHeldBack() bool { return v.Backpressured() || v.Peak.Busy.AtLeast(strained) }

// steppedLag is for Kafka. Its client learns where a partition ends only with each
// fetch, so while a slow reader works a fetch off, the count falls, and then it jumps.
func (j *Job) steppedLag(v *Node) *Lag {
	lag := &Lag{Records: v.Backlog.Records}
	if v.Delay != nil {
		lag.Delay = v.Delay.After
	}
	read := v.Total.In.Value
	switch input := j.inputByEventTime(v); {
	case input.Known:
		lag.Growth = diagnose.Measured(input.Value - read)
		// The count leaves out what has arrived since the last fetch.
		if v.isHeldBack() && input.Value > read {
			lag.Records.Value = max(lag.Records.Value,
				min(input.Value*lag.Delay.Value, (input.Value-read)*float64(v.Age))/1000)
		}
	case j.fetchesOften(v):
		lag.Growth = v.Backlog.Growth
	default:
		lag.Growth = j.growthSinceLastSweep(v)
	}
	return lag
}

// inputByEventTime divides the records that a reader took by the event time that they
// span. That works for a reader that stayed on one partition throughout the window.
func (j *Job) inputByEventTime(v *Node) diagnose.Reading {
	var perPartition []float64
	for _, sub := range v.Active {
		pace := j.pace(sub.Delay)
		onOnePartition := slices.ContainsFunc(v.Partitions, func(p diagnose.Partition) bool {
			return p.Read.Above(MinRate) && math.Abs(p.Read.Value-sub.In.Value) <= 0.02*sub.In.Value
		})
		if onOnePartition && pace.AtLeast(minPace) {
			perPartition = append(perPartition, sub.In.Value/pace.Value)
		}
	}
	// Readers that disagree have uneven partitions, or timestamps that are out of order.
	if len(perPartition) == 0 || slices.Max(perPartition) > 1.5*slices.Min(perPartition) {
		return diagnose.Reading{}
	}
	typical := list.Median(perPartition, func(rate float64) float64 { return rate })
	return diagnose.Measured(typical * float64(len(v.Partitions)))
}

// fetchesOften reports whether the window held so many fetches that their steps are small in it.
func (j *Job) fetchesOften(v *Node) bool {
	// A fetch is up to 1 MiB of a partition, or about 5,000 small records.
	const tenFetches = 50_000
	perPartition := v.Total.In.Value * j.Window.Seconds() / float64(max(len(v.Partitions), 1))
	return !v.isHeldBack() || perPartition >= tenFetches || j.Window.Seconds() >= steadySpan.Seconds()
}

// growthSinceLastSweep needs v to be the only source with a backlog, since sweeps keep the job's total.
func (j *Job) growthSinceLastSweep(v *Node) diagnose.Reading {
	if j.History == nil || j.History.JobID != j.Job.ID || j.Reading(diagnose.MeasureLag, nil) != v.Backlog.Records {
		return diagnose.Reading{}
	}
	for _, p := range slices.Backward(j.JobPoints(diagnose.MeasureLag, NoisySamples)) {
		if span := j.Taken.Sub(p.At); span >= steadySpan && span <= 10*steadySpan {
			return diagnose.Measured((v.Backlog.Records.Value - p.Value) / span.Seconds())
		}
	}
	return diagnose.Reading{}
}

// HasLag reports whether records wait in front of a source.
func (v *Node) HasLag() bool {
	return v.Lag != nil && (v.Lag.Stalled || v.Lag.Records.Above(max(v.Total.In.Value*minLagSeconds, 0)))
}

// LagGrows reports whether a source is falling further behind.
func (j *Job) LagGrows(source *Node) bool {
	return source.HasLag() && (source.Lag.Stalled || source.Lag.Growth.Above(source.Total.In.Value*j.Limit(LagGrowth)))
}

// TimeLeft is the milliseconds until the lag is gone; unknown unless it shrinks.
func (l *Lag) TimeLeft() diagnose.Reading {
	if !l.Growth.Below(0) {
		return diagnose.Reading{}
	}
	return diagnose.Measured(-1000 * l.Records.Value / l.Growth.Value)
}

// catchUpTime is known if every source in front of b that has lag will soon be rid of it.
func (j *Job) catchUpTime(b *Bottleneck) (longest diagnose.Reading) {
	for _, source := range b.Sources() {
		if !source.HasLag() {
			continue
		}
		left := source.Lag.TimeLeft()
		shrinks := source.Lag.Growth.Below(-source.Total.In.Value * j.Limit(LagGrowth))
		if b.Hung || !shrinks || left.Above(j.Limit(CatchUpTime)) {
			return diagnose.Reading{}
		}
		longest = diagnose.Measured(max(longest.Value, left.Value))
	}
	return longest
}
