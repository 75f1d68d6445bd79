package analysis

import (
	"cmp"
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// Kafka's client learns where a partition ends only when it starts on that
// partition's next fetch. A reader that is behind works through one fetch at a time,
// so its pendingRecords falls and jumps, and can miss nearly all of the lag.

const (
	// fetchRecords is about how many small records fit a partition's 1 MiB in a fetch.
	fetchRecords = 5000
	// Over manyFetches of every partition, their steps are small.
	manyFetches = 10
	// A reader that cannot go faster is behind once its records are this many milliseconds old.
	behindDelay = 5000
)

// countsInSteps reports whether v's pendingRecords needs its event-time lag beside it.
func (v *Node) countsInSteps() bool { return v.Connector() != nil && v.Connector().Delay != "" }

func (j *Job) kafkaLag(v *Node) *Lag {
	counted, read := v.Backlog.Records.Value, v.Total.In.Value
	lag := &Lag{Records: v.Backlog.Records}
	if v.Delay != nil {
		lag.Delay = v.Delay.After
	}
	if v.Backlog.Growth.Known && j.Window.Seconds() >= manyFetches*j.fetchCycle(v) {
		lag.Growth = v.Backlog.Growth
		return lag
	}
	// The age of an idle reader's last record stands still, so only the count is of use.
	before := counted - v.Backlog.Growth.Value*j.Window.Seconds()
	if !j.isHeldBack(v) {
		lag.Unread = j.Window > 0 && min(before, counted) > max(read*minLagSeconds, fetchRecords/5)
		if !lag.Unread && counted <= read*minLagSeconds && j.Window > 0 {
			lag.Growth = diagnose.Measured(0)
		}
		return lag
	}
	// Records that keep their age while none are counted were old when they were written.
	if max(before, counted) < read && j.keepsItsAge(v) {
		lag.Growth = diagnose.Measured(0)
		return lag
	}
	// A reader that a sink's flush holds up reads all that waits between two flushes, and then stands again.
	inSink := v.Stacks != nil && v.Stacks.InSink
	if inSink && v.Delay != nil && v.Delay.Before.Above(behindDelay) && !lag.Delay.Above(behindDelay) {
		return &Lag{Behind: true, InBursts: true, Delay: v.Delay.Before}
	}
	lag.Behind = lag.Delay.Above(behindDelay)
	input := j.kafkaInput(v)
	if !input.Known {
		if lag.Behind {
			lag.Records = diagnose.Reading{}
		}
		return lag
	}
	// The age says how many records wait, unless they were old when they were written.
	// So it is trusted only as far as the count could have missed them.
	missable := float64(len(v.Partitions))*counted + 2*input.Value*j.fetchCycle(v)
	lag.byAge = input.Value * lag.Delay.Value / 1000
	lag.Records.Value = max(counted, min(lag.byAge, missable))
	lag.Growth, lag.estimated = diagnose.Measured(input.Value-read), true
	return lag
}

// keepsItsAge asks every reader: the age of one that is behind jumps at each
// partition, so the highest of them can be the same twice by chance.
func (j *Job) keepsItsAge(v *Node) bool {
	steady := func(d *diagnose.Delay) bool { return j.pace(d).Above(0.95) && j.pace(d).Below(1.05) }
	return steady(v.Delay) && !slices.ContainsFunc(v.Active, func(sub diagnose.Subtask) bool {
		return sub.In.Above(MinRate) && j.pace(sub.Delay).Known && !steady(sub.Delay)
	})
}

// fetchCycle is the most seconds that the readers take to work off one fetch of every partition.
func (j *Job) fetchCycle(v *Node) float64 {
	part := float64(fetchRecords)
	// A reader that was in three partitions read the middle one's part whole.
	read := list.Filter(v.Partitions, func(p diagnose.Partition) bool { return p.Read.Above(0) })
	if len(read) > 2*v.Parallelism {
		byRate := func(a, b diagnose.Partition) int { return cmp.Compare(a.Read.Value, b.Read.Value) }
		part = min(part, slices.MaxFunc(read, byRate).Read.Value*j.Window.Seconds())
	}
	return float64(max(len(v.Partitions), v.Parallelism)) * part / max(v.Total.In.Value, MinRate)
}

// kafkaInput is the rate at which records reach the topic, by the best method that fits.
func (j *Job) kafkaInput(v *Node) diagnose.Reading {
	if input := j.inputByEventTime(v); input.Known {
		return input
	}
	if v.PartitionInput.Known && !slices.ContainsFunc(v.Active, keepsUp) {
		return diagnose.Measured(v.PartitionInput.Value * float64(len(v.Partitions)))
	}
	if trend := j.LagTrend(v); trend.Span > 0 {
		return diagnose.Measured(max(trend.Read+trend.Growth, 0))
	}
	// With many fetches waiting, the count misses few records, and they all came since the
	// oldest. Records that were old when written would make this too low, so it can show
	// that a job falls behind, but never that it catches up.
	if cycle := j.fetchCycle(v); v.Delay != nil && v.Delay.After.Value/1000 >= manyFetches*cycle {
		if input := v.Backlog.Records.Value / (v.Delay.After.Value/1000 - cycle); input > v.Total.In.Value {
			return diagnose.Measured(input)
		}
	}
	return j.inputByTrend(v)
}

func keepsUp(reader diagnose.Subtask) bool {
	return !reader.Backpressured.Above(LevelOK) && reader.Busy.Below(strained)
}

// inputByEventTime divides the records that a reader took from one partition by
// the event time that they span.
func (j *Job) inputByEventTime(v *Node) diagnose.Reading {
	var perPartition []float64
	var keepingUp, behind float64
	for _, sub := range v.Active {
		if keepsUp(sub) {
			keepingUp += sub.In.Value
			continue
		}
		behind++
		if pace := j.pace(sub.Delay); sub.Partition != "" && pace.AtLeast(minPace) {
			perPartition = append(perPartition, sub.In.Value/pace.Value)
		}
	}
	if len(perPartition) == 0 {
		return diagnose.Reading{}
	}
	var sum float64
	for _, rate := range perPartition {
		sum += rate
	}
	partitions := behind * max(float64(len(v.Partitions))/float64(len(v.Active)), 1)
	// Partitions that were not seen are taken to be like those that were, unless they differ.
	differ := behind < float64(len(v.Active)) || slices.Max(perPartition) > 1.5*slices.Min(perPartition)
	if float64(len(perPartition)) < partitions && differ {
		return diagnose.Reading{}
	}
	return diagnose.Measured(keepingUp + sum/float64(len(perPartition))*partitions)
}

// NeedsAnotherWindow reports whether a Kafka source is behind at an unknown input
// rate, which the next window may show: its readers changed partitions in this one.
func NeedsAnotherWindow(s *diagnose.Snapshot) bool {
	if s.Window == 0 || !slices.ContainsFunc(s.Vertices,
		func(v diagnose.Vertex) bool { return len(v.Partitions) > 0 }) {
		return false
	}
	j := Analyze(s, diagnose.Settings{})
	return j.MetricsUnreliable.IsZero() && slices.ContainsFunc(j.Ordered, func(v *Node) bool {
		// A reader that gets through a whole fetch in less than a window never stays on one partition.
		slow := v.Total.In.Above(MinRate) && v.Total.In.Value/float64(v.Parallelism)*s.Window.Seconds() < fetchRecords
		shares := len(v.Partitions) > v.Parallelism
		return v.Lag != nil && v.Lag.Behind && !v.Lag.Growth.Known && slow && shares
	})
}
