package analysis

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/stack"
)

// Bottleneck is a vertex whose saturated subtasks hold the job back.
type Bottleneck struct {
	*Node
	// Saturated has the busiest first. It is empty if the vertex was not read by subtask.
	Saturated []diagnose.Subtask
	// Pressure is the highest backpressure among the subtasks that feed them.
	Pressure float64
	// Queueing is the records per second by which the buffers in front of them fill.
	Queueing float64
	// HotSpot is the vertex's Stacks if they fit a saturated subtask, and else nil.
	HotSpot *stack.HotSpot
	// Hung is set if the sampled subtask moved nothing and stood in one place.
	Hung bool

	// Severity is critical once the job is falling behind or is held back most of the time.
	Severity diagnose.Severity
	// Distribution says how the load lies on the subtasks.
	Distribution Distribution
	// SlowOperator is the one step of the chain that takes most of the time; nil if none does.
	SlowOperator *diagnose.Operator
	// GCBoundHost is set if garbage collection explains why the subtasks are saturated.
	GCBoundHost *diagnose.TaskManager
	// Cause is what takes most of the time.
	Cause Cause
	// Concentrated is set if the HotSpot's operator takes enough of the time to be blamed.
	Concentrated bool
	// Second is the same bottleneck with its other large cause, if its time is split; or nil.
	Second *Bottleneck
	// CatchesUpIn is known, in milliseconds, if it is only working off a backlog that will soon be gone.
	CatchesUpIn diagnose.Reading
}

// PeakBusy is the busy time of the busiest subtask.
func (b *Bottleneck) PeakBusy() float64 {
	if len(b.Saturated) > 0 {
		return b.Saturated[0].Busy.Value
	}
	return b.Peak.Busy.Value
}

// BottleneckDownstream returns the nearest bottleneck at v or after it, or nil.
func (v *Node) BottleneckDownstream() *Bottleneck { return firstBottleneck(v.Downstream()) }

// NearestBottleneck returns a bottleneck whose backlog v's records or barriers must pass, or nil.
func (v *Node) NearestBottleneck() *Bottleneck {
	if b := firstBottleneck(v.Upstream()); b != nil || !v.Backpressured() {
		return b
	}
	return v.BottleneckDownstream()
}

func firstBottleneck(nodes []*Node) *Bottleneck {
	for _, v := range nodes {
		if v.Bottleneck != nil {
			return v.Bottleneck
		}
	}
	return nil
}
