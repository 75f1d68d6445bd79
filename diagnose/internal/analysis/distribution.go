package analysis

import (
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// DistributionKind is the reason why some subtasks of a bottleneck are saturated.
type DistributionKind int

// The kinds of distribution.
const (
	DistributionUnknown DistributionKind = iota
	Even
	HotKey
	UnevenKeyGroups
	FewKeys
	UnevenSource
	// UnevenPartitioner is skew behind a global or pointwise partitioner, or the job's or a connector's own.
	UnevenPartitioner
	SlowSubtask
	SlowHost
	// MovingKey is a hot key that is on another subtask every so often.
	MovingKey
	// NonParallel is a vertex that Flink allows only one subtask.
	NonParallel
	// Crowded is too many of the subtasks on one TaskManager.
	Crowded
)

const (
	// collisionFactor is how much more than the others a subtask can get because a
	// few ordinary keys hash to it, rather than one hot key.
	collisionFactor = 4
	// steadyAge is when a task's one-minute averages no longer include its start,
	// when all subtasks work on the records that fill the buffers.
	steadyAge = diagnose.Millis(90_000)
)

// Distribution is how a bottleneck's load lies on its subtasks.
type Distribution struct {
	Kind DistributionKind
	// HotShare is the saturated subtasks' share of the records.
	HotShare float64
	// HotRate and UsualRate are of the fullest saturated subtask and the median other.
	HotRate, UsualRate float64
	// HotCost and UsualCost are busy seconds per record.
	HotCost, UsualCost float64
	// Slow are the subtasks with a high cost, and Empty those without records.
	Slow, Empty []diagnose.Subtask
}

// IsSkew reports whether the saturated subtasks get more records than the others.
func (d Distribution) IsSkew() bool {
	skews := []DistributionKind{HotKey, UnevenKeyGroups, FewKeys, UnevenSource, UnevenPartitioner}
	return slices.Contains(skews, d.Kind)
}

// manyEmpty reports whether so many subtasks have never had a record that more of them would stay empty too.
func (d Distribution) manyEmpty(b *Bottleneck) bool {
	return len(d.Empty) >= 2 && len(d.Empty)*4 >= len(b.Active)
}

// readDistribution tells too many records from too slow records. Only one
// explanation is given, since each has a fix that would be wasted on the others.
//
// A backpressured sender releases a buffer's worth at a time, so within one window
// the other subtasks may get twice their share, or nothing. Minute averages are
// used instead wherever the trouble is at least that old.
func (j *Job) readDistribution(b *Bottleneck) Distribution {
	// A subtask that moves nothing may be hung, which is neither skew nor slowness.
	if j.Window > 0 && slices.ContainsFunc(b.Saturated, b.StandsStill) {
		return Distribution{}
	}
	if minute := b.byMinute(); minute != nil {
		d := j.distributionOf(minute)
		if b.Age >= steadyAge || len(d.Slow) > 0 {
			return d
		}
	}
	return j.distributionOf(b)
}

// byMinute is the bottleneck as its minute averages show it; nil if they are
// missing or do not show it saturated.
func (b *Bottleneck) byMinute() *Bottleneck {
	lacksAverages := func(sub diagnose.Subtask) bool { return !sub.InMinute.Known || !sub.BusyMinute.Known }
	if len(b.Saturated) == 0 || slices.ContainsFunc(b.Active, lacksAverages) || b.minuteBusy() < 0.8 {
		return nil
	}
	averaged := func(subs []diagnose.Subtask) []diagnose.Subtask {
		subs = slices.Clone(subs)
		for i := range subs {
			subs[i].In, subs[i].Busy = subs[i].InMinute, subs[i].BusyMinute
		}
		return subs
	}
	minute := *b
	minute.Node = new(*b.Node)
	minute.Saturated, minute.Active = averaged(b.Saturated), averaged(b.Active)
	return &minute
}

func (j *Job) distributionOf(b *Bottleneck) (d Distribution) {
	lacksRate := func(sub diagnose.Subtask) bool { return !sub.In.Known }
	if len(b.Saturated) == 0 || slices.ContainsFunc(b.Active, lacksRate) {
		return d
	}
	saturated := map[int]bool{}
	fullest, hotTotal, total := b.Saturated[0], 0.0, 0.0
	for _, sub := range b.Saturated {
		saturated[sub.Index], hotTotal = true, hotTotal+sub.In.Value
		if sub.In.Value > fullest.In.Value {
			fullest = sub
		}
	}
	for _, sub := range b.Active {
		total += sub.In.Value
	}
	if total < MinRate {
		return d
	}
	others := list.Filter(b.Active, func(sub diagnose.Subtask) bool { return !saturated[sub.Index] })
	fed := list.Filter(others, func(sub diagnose.Subtask) bool { return sub.In.AtLeast(MinRate) })
	d = Distribution{HotShare: hotTotal / total, HotRate: fullest.In.Value, UsualRate: MedianRate(fed)}
	d.Empty = list.Filter(others, func(sub diagnose.Subtask) bool {
		return sub.In.Below(MinRate) && !sub.Records.Above(0)
	})

	j.readCosts(b, &d, fed)
	if len(d.Slow) > 0 {
		d.Kind = slowKind(b, d.Slow)
		return d
	}
	// What piles up in the buffers was sent to the saturated subtasks.
	d.HotRate += b.Queueing / float64(len(b.Saturated))
	d.HotShare = (hotTotal + b.Queueing) / (total + b.Queueing)
	fullest.In.Value = d.HotRate
	// If no other subtask gets records, UsualRate is 0 and any rate is an excess.
	excess := len(others) > 0 && d.HotRate >= j.Limit(SkewFactor)*d.UsualRate
	switch origin := b.Origin(); {
	case origin.IsKeyed() && len(others) > 0:
		d.Kind = j.keyedKind(b, d, fullest, fed)
	case origin.IsSource() && (excess || b.isLoneReader() || origin.Parallelism == 1 && origin.HasSingleReader()):
		d.Kind = UnevenSource
	case origin.Partitioner() != nil && (excess || d.manyEmpty(b)):
		d.Kind = UnevenPartitioner
	case excess:
		// A rebalance deals evenly, so this window caught the others between two buffers.
	default:
		d.Kind = Even
	}
	return d
}

// isLoneReader reports whether v is a source with one subtask that feeds several.
func (v *Node) isLoneReader() bool {
	feedsSeveral := slices.ContainsFunc(v.Out, func(e Edge) bool { return e.To.Parallelism > 1 })
	return v.IsSource() && v.Parallelism == 1 && feedsSeveral
}

// readCosts finds the subtasks that are busy because each record takes them longer.
func (j *Job) readCosts(b *Bottleneck, d *Distribution, fed []diagnose.Subtask) {
	// A waiting task's busy time can read high for one window, and a nearly idle one's is noise.
	steadyCost := func(sub diagnose.Subtask) float64 { return steadyBusy(sub) / max(sub.In.Value, MinRate) }
	peers := list.Filter(fed, func(sub diagnose.Subtask) bool { return sub.Busy.Known && sub.In.Value >= d.HotRate/10 })
	// A first look may have only lifetime shares, which cannot be set against busy time.
	if len(peers) == 0 || (j.Window == 0 || b.OneReading) && !peers[0].InMinute.Known {
		return
	}
	d.HotCost, d.UsualCost = MedianCost(b.Saturated), list.Median(peers, steadyCost)
	slower, fuller := d.HotCost/max(d.UsualCost, 1e-9), d.HotRate/d.UsualRate
	// Any subtask takes somewhat longer per record while it is flooded.
	if slower < j.Limit(SlowFactor) || fuller >= j.Limit(SkewFactor) || slower < fuller {
		return
	}
	d.Slow = list.Filter(b.Active, func(sub diagnose.Subtask) bool {
		return sub.Busy.AtLeast(0.5) && cost(sub) >= j.Limit(SlowFactor)*d.UsualCost
	})
}

// slowKind blames a host if it has several subtasks, all of them slow, and no other host has a slow one.
func slowKind(b *Bottleneck, slow []diagnose.Subtask) DistributionKind {
	host := slow[0].TaskManager
	onHost := func(subs []diagnose.Subtask) int {
		return len(list.Filter(subs, func(sub diagnose.Subtask) bool { return sub.TaskManager == host }))
	}
	if len(slow) > 1 && host != "" && onHost(slow) == len(slow) && onHost(b.Active) == len(slow) {
		return SlowHost
	}
	return SlowSubtask
}

func (j *Job) keyedKind(
	b *Bottleneck, d Distribution, fullest diagnose.Subtask, fed []diagnose.Subtask,
) DistributionKind {
	origin := b.Origin()
	groups := func(sub diagnose.Subtask) float64 {
		return float64(max(keyGroups(origin.MaxParallelism, max(origin.Parallelism, 1), sub.Index), 1))
	}
	perGroup := func(sub diagnose.Subtask) float64 { return sub.In.Value / groups(sub) }
	switch {
	case d.manyEmpty(b) && (len(fed) == 0 || d.HotRate <= collisionFactor*d.UsualRate):
		return FewKeys
	case perGroup(fullest) >= j.Limit(SkewFactor)*list.Median(fed, perGroup):
		return HotKey
	}
	factor := j.Limit(KeyGroupFactor)
	fewer := list.Filter(fed, func(sub diagnose.Subtask) bool { return groups(fullest) >= factor*groups(sub) })
	differ := slices.ContainsFunc(b.Saturated, func(sub diagnose.Subtask) bool {
		return groups(sub) != groups(fullest)
	})
	if len(fewer) > 0 && !differ && d.HotRate >= factor*MedianRate(fewer) {
		return UnevenKeyGroups
	}
	return Even
}

// keyGroups is how many of total key groups Flink gives to a subtask.
func keyGroups(total, parallelism, subtask int) int {
	first := func(i int) int { return (i*total + parallelism - 1) / parallelism }
	return first(subtask+1) - first(subtask)
}
