package diagnose

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Plan is how much input a job can take, and what it needs for a stated traffic.
// Its rates are records per second over all sources.
type Plan struct {
	Job Job
	// Window is how long the job was observed.
	Window Millis
	// Judged is false if the metrics allow no plan at all. Verdict then says why, and the rest is zero.
	Judged bool
	// Rough is set without subtasks or processor time, as for a sweep's sample. Such a plan has no Advice.
	Rough bool
	// Autoscaled is set if an autoscaler manages the job's parallelism.
	Autoscaled bool
	// Verdict is the answer in one clause.
	Verdict Note

	// Input is what reaches the sources now. It is unknown if they are behind and hide by how much.
	Input Reading
	// Peak is the highest input in the History, if there is one.
	Peak   Reading
	PeakAt time.Time
	// Limit is the job's as it is deployed. It is unknown if the load is too light to tell.
	Limit Limit
	// AtMost is set if a vertex whose busy time tells no limit may give way before that.
	AtMost bool
	// FirstLimitID and FirstLimit are the vertex that gives way first, and LimitedBy says why.
	FirstLimitID, FirstLimit string
	LimitedBy                LimitKind

	// Target is Traffic times the higher of Input and Peak.
	Traffic Traffic
	Target  Reading
	// Vertices is in the order of the flow.
	Vertices []VertexPlan
	// PlannedLimit is the least that the job would take with the recommended sizes and TaskManagers.
	PlannedLimit Reading
	// Blocked is set if no parallelism was found that carries the Target.
	Blocked bool
	// TaskManagers is zero if their size is unknown.
	Slots, TaskManagers Resize
	// SlotsEach is how many slots a planned TaskManager has.
	SlotsEach int
	// Overrides is the value for pipeline.jobvertex-parallelism-overrides. It is empty
	// if nothing is to change, or the option would have no effect on this job.
	Overrides string
	Advice    []Advice
	// Notes say what stands in the way and what was not seen, and Assumptions what the figures rest on.
	Notes, Assumptions []Note
}

// Limit is the highest input that can be kept up with. High is known only if it can be told
// no better than as a range, from Rate to High.
type Limit struct{ Rate, High Reading }

// LimitKind is what sets a job's limit.
type LimitKind string

// The kinds of limit.
const (
	LimitedBySubtasks   LimitKind = "subtasks"
	LimitedBySkew       LimitKind = "skew"
	LimitedByProcessors LimitKind = "processors"
)

// Resize is a number of slots or TaskManagers, as it is and as planned.
type Resize struct {
	Now     int `json:"now"`
	Planned int `json:"planned"`
}

// VertexPlan is one vertex's part in a Plan.
type VertexPlan struct {
	VertexID, Vertex string
	Parallelism      int
	// Busy is that of its busiest subtask, and Limit the job's input at which that one saturates.
	Busy  Reading
	Limit Limit
	// Recommended is 0 where the plan abstains.
	Recommended int
	// PlannedLimit is the bottom of its Limit at that parallelism, if that is a change.
	PlannedLimit Reading
	// Why is set where it abstains, or where something other than the load decided.
	Why Note
}

// Changes reports whether another parallelism is recommended.
func (v VertexPlan) Changes() bool { return v.Recommended > 0 && v.Recommended != v.Parallelism }

// Changes reports whether the plan has another parallelism anywhere, or another number of TaskManagers.
func (p *Plan) Changes() bool {
	return slices.ContainsFunc(p.Vertices, VertexPlan.Changes) || p.TaskManagers.Planned != p.TaskManagers.Now
}

// Headroom is how many times its present input the job can take.
func (p *Plan) Headroom() Reading { return p.times(p.Input) }

// Room is Headroom at the Peak if that is known and higher. A fleet is ranked by it.
func (p *Plan) Room() Reading {
	if p.Peak.Above(p.Input.Value) && p.Input.Known {
		return p.times(p.Peak)
	}
	return p.Headroom()
}

// LessRoom orders plans: a job that is held back by an unknown amount first, and one whose limit is unknown last.
func LessRoom(a, b *Plan) int {
	room := func(p *Plan) float64 {
		if p.Limit.Rate.Known {
			return p.Room().Value
		}
		return math.Inf(1)
	}
	return cmp.Compare(room(a), room(b))
}

func (p *Plan) times(input Reading) Reading {
	if !p.Limit.Rate.Known || !input.Known {
		return Reading{}
	}
	return Measured(p.Limit.Rate.Value / input.Value)
}

// Freed is how many TaskManagers the plan gives back.
func (p *Plan) Freed() int { return max(p.TaskManagers.Now-p.TaskManagers.Planned, 0) }
