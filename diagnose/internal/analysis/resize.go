package analysis

import (
	"math"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

const (
	// Downtime is what a restart or redeploy commonly costs, in milliseconds.
	Downtime = 5 * 60 * 1000.0
	// leastWeekHours lets a week of samples have a few gaps, such as the bot's own restarts.
	leastWeekHours = 160
	// mostWaste is how many times the subtasks of an even load may be spent on an uneven one.
	mostWaste = 3
	// heapInflation is how much more room objects take on the heap than in a checkpoint.
	heapInflation = 3
	// heapForState is the share of the task heap that state may fill.
	heapForState = 0.5
)

// PlannedNeed is NeedOf for factor times the demand, with a restart's backlog on top of the present one.
func (j *Job) PlannedNeed(v *Node, factor float64) Need {
	d := j.DemandAt(v)
	if !d.Rate.Known {
		return j.NeedOf(v).times(factor)
	}
	return j.restartNeed(v, d.Rate.Value*factor, d.Backlog)
}

func (j *Job) restartNeed(v *Node, rate, backlog float64) Need {
	return j.needFor(v, Demand{diagnose.Measured(rate), backlog + rate*j.RestartTime()/1000})
}

// RestartTime is the milliseconds for which a restart stops the job.
func (j *Job) RestartTime() float64 {
	longest := Downtime
	for _, v := range j.Ordered {
		longest = max(longest, float64(v.Restore))
	}
	return longest
}

func (n Need) times(factor float64) Need {
	return Need{n.Target * factor, n.Least * factor, n.Bare * factor}
}

// groups is Groups, but 1 where all records go through one subtask however many there are.
func (c Capacity) groups() int {
	if origin := c.Origin(); origin.HasSingleReader() || origin.FedBy("GLOBAL") {
		return 1
	}
	return c.Groups()
}

// fullest is the share of the records that the fullest subtask gets at a parallelism.
func (c Capacity) fullest(parallelism int) float64 {
	return c.Hot + (1-c.Hot)*fullestShare(max(parallelism, 1), c.groups())
}

func (c Capacity) perSubtask() float64 { return c.Low * c.fullest(c.Parallelism) }

// At is the records per second that the vertex could take at a parallelism.
func (c Capacity) At(parallelism int) float64 { return c.perSubtask() / c.fullest(parallelism) }

// Ceiling is the most that any parallelism could take.
func (c Capacity) Ceiling() float64 { return c.At(c.Widest()) }

// Widest is the highest parallelism that Flink allows the vertex and that is of any use to it.
func (c Capacity) Widest() int {
	if groups := c.groups(); groups > 0 {
		return groups
	}
	return max(c.MaxParallelism, c.Parallelism)
}

// Size is the parallelism, from least up, that meets a need; or else Widest, which is Capped.
func (c Capacity) Size(need Need, least int) Sizing {
	// SizeFor deals records out evenly, so it is asked for what the rest must have beside the hot share.
	rest := func(rate float64) float64 {
		const unbounded = 1e-12
		return max(1-c.Hot, unbounded) / max(1/rate-c.Hot/c.perSubtask(), unbounded)
	}
	if need.Least > c.Ceiling() {
		return Sizing{c.Widest(), c.Ceiling(), true}
	}
	target := min(rest(need.Target), c.perSubtask()*math.MaxInt16)
	p := min(SizeFor(Need{target, rest(need.Least), rest(need.Bare)}, c.perSubtask(), least, c.groups()).Parallelism,
		c.Widest())
	// Close to the ceiling that a hot share sets, each further subtask gives next to nothing.
	if even := SizeFor(need, c.perSubtask(), least, 0).Parallelism; c.Hot > 0 && p > mostWaste*even {
		return Sizing{c.Widest(), c.Ceiling(), true}
	}
	return Sizing{Parallelism: p, Capacity: c.At(p)}
}

// Peaks returns nil without any.
func (j *Job) Peaks() *diagnose.Peaks {
	if j.History == nil {
		return nil
	}
	return j.History.Peaks
}

// WhyNoCuts is zero if the history shows the peak of a whole week, up to now.
func (j *Job) WhyNoCuts() diagnose.Note {
	const week, stale = 7 * 24 * time.Hour, 24 * time.Hour
	switch peaks := j.Peaks(); {
	case peaks == nil:
		return diagnose.NewNote("plan.no-cuts.no-history")
	case peaks.Seen.To.Sub(peaks.Seen.From) < week:
		return diagnose.NewNote("plan.no-cuts.short", diagnose.Duration("seen", peaks.Seen.To.Sub(peaks.Seen.From)))
	case peaks.WeekHours < leastWeekHours || j.Taken.Sub(peaks.Seen.To) > stale:
		return diagnose.NewNote("plan.no-cuts.gaps")
	case peaks.Hidden:
		return diagnose.NewNote("plan.no-cuts.hidden", diagnose.Time("at", peaks.At))
	case len(j.Bottlenecks) > 0 || slices.ContainsFunc(j.Ordered, (*Node).HasLag):
		return diagnose.NewNote("plan.no-cuts.behind")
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
		c.Low = min(c.Low, rate/(peak.Work*traffic)/c.fullest(c.Parallelism))
	}
	need := j.restartNeed(c.Node, rate, 0)
	return c.Size(Need{need.Target, need.Target, need.Target}, 1).Parallelism, true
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
