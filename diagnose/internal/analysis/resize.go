package analysis

import (
	"math"

	"github.com/flink-bp/flink-bp/diagnose"
)

const (
	// Downtime is what a restart or redeploy commonly costs, in milliseconds.
	Downtime = 5 * 60 * 1000.0
	// mostWaste is how many times the subtasks of an even load may be spent on an uneven one.
	mostWaste = 3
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

// fullest is the share of the records that the fullest subtask gets at a parallelism.
func (c Capacity) fullest(parallelism int) float64 {
	return c.Hot + (1-c.Hot)*fullestShare(max(parallelism, 1), c.groups)
}

// At is the records per second that the vertex could take at a parallelism.
func (c Capacity) At(parallelism int) float64 {
	if parallelism == c.Parallelism {
		return c.Low
	}
	return c.perSubtask / c.fullest(parallelism)
}

// Ceiling is the most that any parallelism could take.
func (c Capacity) Ceiling() float64 { return c.At(c.Widest()) }

// Widest is the highest parallelism that Flink allows the vertex and that is of any use to it.
func (c Capacity) Widest() int {
	if c.groups > 0 {
		return c.groups
	}
	return max(c.MaxParallelism, c.Parallelism)
}

// Size is the parallelism, from least up, that meets a need; or else Widest, which is Capped.
func (c Capacity) Size(need Need, least int) Sizing {
	// SizeFor deals records out evenly, so it is asked for what the rest must have beside the hot share.
	rest := func(rate float64) float64 {
		const unbounded = 1e-12
		return max(1-c.Hot, unbounded) / max(1/rate-c.Hot/c.perSubtask, unbounded)
	}
	if need.Least > c.Ceiling() {
		return Sizing{c.Widest(), c.Ceiling(), true}
	}
	target := min(rest(need.Target), c.perSubtask*math.MaxInt16)
	p := min(SizeFor(Need{target, rest(need.Least), rest(need.Bare)}, c.perSubtask, least, c.groups).Parallelism,
		c.Widest())
	// Close to the ceiling that a hot share sets, each further subtask gives next to nothing.
	if even := SizeFor(need, c.perSubtask, least, 0).Parallelism; c.Hot > 0 && p > mostWaste*even {
		return Sizing{c.Widest(), c.Ceiling(), true}
	}
	return Sizing{Parallelism: p, Capacity: c.At(p)}
}
