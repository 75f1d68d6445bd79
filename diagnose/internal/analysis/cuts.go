package analysis

import (
	"math"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

const (
	// heapInflation is how much more room objects take on the heap than in a checkpoint.
	heapInflation = 3
	// heapForState is the share of the task heap that state may fill.
	heapForState = 0.5
)

// Peaks returns nil without any.
func (j *Job) Peaks() *diagnose.Peaks {
	if j.History == nil {
		return nil
	}
	return j.History.Peaks
}

// WhyNoCuts is zero if the history shows the peak of a whole week, up to now.
func (j *Job) WhyNoCuts() diagnose.Note {
	const stale = 24 * time.Hour
	switch peaks := j.Peaks(); {
	case peaks == nil:
		return diagnose.NewNote("plan.no-cuts.no-history")
	case peaks.Seen.To.Sub(peaks.Seen.From) < diagnose.Week:
		return diagnose.NewNote("plan.no-cuts.short", diagnose.Duration("seen", peaks.Seen.To.Sub(peaks.Seen.From)))
	case !peaks.CoverWeek() || j.Taken.Sub(peaks.Seen.To) > stale:
		return diagnose.NewNote("plan.no-cuts.gaps")
	case peaks.Hidden:
		return diagnose.NewNote("plan.no-cuts.hidden", diagnose.Time("at", peaks.At))
	case len(j.Bottlenecks) > 0 || slices.ContainsFunc(j.Ordered, (*Node).HasLag):
		return diagnose.NewNote("plan.no-cuts.behind")
	case j.TaskManagerSize().Processors == 0:
		return diagnose.NewNote("plan.no-cuts.processors")
	}
	return diagnose.Note{}
}

func (j *Job) peakOf(v *Node) *diagnose.VertexPeak {
	return list.Find(j.Peaks().Vertices, func(p diagnose.VertexPeak) bool { return p.VertexID == v.ID })
}

// Cut is the parallelism that carries traffic times the vertex's peak, at no more than the target
// busy time. factor is that of the whole job on its present input. It reports false without a peak.
func (j *Job) Cut(c Capacity, traffic, factor float64) (parallelism int, ok bool) {
	peak := j.peakOf(c.Node)
	if peak == nil {
		return 0, false
	}
	rate := max(peak.Input*traffic, c.Total.In.Value*factor)
	// Records may have cost more at some time than they do now.
	if peak.Work > 0 {
		c.perSubtask = min(c.perSubtask, peak.Input/peak.Work)
	}
	// Hot keys that are apart now can come to share a subtask.
	if c.Hot > 0 {
		c.Hot = max(c.Hot, c.surplusShare())
	}
	// Splits that Flink does not show are taken to be as few as can be: one for each reader.
	if c.groups == 0 && c.Origin().IsSource() {
		c.groups = c.Parallelism
	}
	need := j.restartNeed(c.Node, rate, 0)
	return c.Size(Need{need.Target, need.Target, need.Target}, 1).Parallelism, true
}

// WorksInBackground reports whether the vertex does little but read or write through a client,
// whose own threads have a limit that busy time does not show.
func (c Capacity) WorksInBackground() bool {
	return c.Blind == TooLight && (c.IsSource() || slices.ContainsFunc(c.Operators, diagnose.Operator.IsSink))
}

// FewestForState is the fewest slots in whose memory the state of v's slot sharing group fits, at its
// peak. It reports false if there may be state, and its size or the memory is unknown.
func (j *Job) FewestForState(v *Node) (slots int, ok bool) {
	if !v.IsKeyed() && !j.HasLargeState(v) {
		return 1, true
	}
	if j.Checkpoints.LatestCompleted().Part(v.ID) == nil && j.peakOf(v).State == 0 {
		return 0, false
	}
	var state float64
	for _, u := range j.Ordered {
		if size := float64(j.StateOf(u)); u.SlotSharingGroup == v.SlotSharingGroup {
			if peak := j.peakOf(u); peak != nil {
				size = max(size, peak.State)
			}
			state += size
		}
	}
	size := j.TaskManagerSize()
	room := size.TaskHeap * heapForState / heapInflation
	if j.UsesRocksDB() {
		room = size.Managed
	}
	if room == 0 {
		return 0, false
	}
	return max(int(math.Ceil(state*float64(size.Slots)/room)), 1), true
}
