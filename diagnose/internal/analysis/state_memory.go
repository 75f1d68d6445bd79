package analysis

import (
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// IsOnHeap reports whether the vertex's state is objects on the heap, as operator state is under any backend.
func (j *Job) IsOnHeap(v *diagnose.Vertex) bool {
	part := j.Checkpoints.LatestCompleted().Part(v.ID)
	// Only keyed state is written incrementally, and a stream can be keyed without a shuffle.
	return j.UsesHeap() || !hasKeyedInput(v) && part != nil && part.Written >= part.Size
}

func hasKeyedInput(v *diagnose.Vertex) bool {
	return slices.ContainsFunc(v.Inputs, func(in diagnose.Input) bool { return in.Ship == "HASH" })
}

// copiesOf is how often the growing state is on the heap at once, from 1 to 2: each checkpoint copies operator state whole.
func (j *Job) copiesOf(states map[string]line) float64 {
	var all, copied float64
	for i := range j.Vertices {
		if v := &j.Vertices[i]; j.IsOnHeap(v) && states[v.ID].pace > 0 {
			all += states[v.ID].pace
			if !hasKeyedInput(v) {
				copied += states[v.ID].pace
			}
		}
	}
	if all == 0 {
		return 1
	}
	return 1 + copied/all
}

// shareOn is the part of a vertex's state that a TaskManager holds. Where that is not known, it is the least that the fullest can hold.
func (j *Job) shareOn(v *diagnose.Vertex, taskManager string) (share float64) {
	if taskManager == "" || len(v.Subtasks) == 0 {
		hosts := v.Parallelism
		if j.Cluster.Size.Above(0) {
			hosts = min(hosts, int(j.Cluster.Size.Value))
		}
		return 1 / float64(max(hosts, 1))
	}
	part := j.Checkpoints.LatestCompleted().Part(v.ID)
	for i, sub := range v.Subtasks {
		switch {
		case sub.TaskManager != taskManager:
		case part != nil && len(part.Subtasks) == len(v.Subtasks) && part.StateSize() > 0:
			share += float64(part.Subtasks[i].Size) / float64(part.StateSize())
		default:
			share += 1 / float64(len(v.Subtasks))
		}
	}
	return share
}

// fullestHeap returns the TaskManager whose heap the states fill first, or else fill most, and its part of them.
// Objects take more room than their bytes in a checkpoint, so that part is too low if anything.
func (j *Job) fullestHeap(states map[string]line) (fullest diagnose.TaskManager, held line) {
	hosts := j.Cluster.TaskManagers
	if j.Cluster.Heap.Known {
		hosts = []diagnose.TaskManager{{HeapMax: j.Cluster.Heap}}
	}
	for _, tm := range hosts {
		var sum line
		for i := range j.Vertices {
			if v := &j.Vertices[i]; j.IsOnHeap(v) {
				share := j.shareOn(v, tm.ID)
				sum = line{sum.now + share*states[v.ID].now, sum.pace + share*states[v.ID].pace}
			}
		}
		// State of twice the heap in use is somewhere else.
		if !tm.HeapMax.Above(sum.now) || tm.HeapUsed.Below(sum.now/2) {
			continue
		}
		left, least := sum.reaches(fullHeap*tm.HeapMax.Value), held.reaches(fullHeap*fullest.HeapMax.Value)
		if !fullest.HeapMax.Known || left < least || left == least && sum.now/tm.HeapMax.Value > held.now/fullest.HeapMax.Value {
			fullest, held = tm, sum
		}
	}
	return fullest, held
}

// StateOnHeap returns the bytes of state on the fullest heap, and that heap's size; zeros if it is not known.
func (j *Job) StateOnHeap() (state, heap float64) {
	states := map[string]line{}
	for _, v := range j.Ordered {
		states[v.ID] = line{now: float64(j.StateOf(v))}
	}
	tm, held := j.fullestHeap(states)
	return held.now, tm.HeapMax.Value
}

// SlotState is the state that shares a slot's memory with the largest subtask of a vertex. Sizes are in bytes.
type SlotState struct {
	Own, Others float64
	// Sharers are the other vertices of the slot sharing group that hold a tenth or more of it.
	Sharers []*Node
	// Managed is a slot's part of the managed memory; zero if it is not known.
	Managed float64
}

// SlotStateOf takes every vertex of a slot sharing group to have a subtask in the slot, as the fullest slot does.
func (j *Job) SlotStateOf(v *Node) (s SlotState) {
	perSubtask := func(u *Node) float64 { return float64(j.StateOf(u)) / float64(max(u.Parallelism, 1)) }
	s.Own = perSubtask(v)
	if part := j.Checkpoints.LatestCompleted().Part(v.ID); part != nil {
		for _, sub := range part.Subtasks {
			s.Own = max(s.Own, float64(sub.Size))
		}
	}
	others := list.Filter(j.Ordered, func(u *Node) bool {
		return u != v && u.SlotSharingGroup == v.SlotSharingGroup && j.IsOnHeap(u.Vertex) == j.IsOnHeap(v.Vertex)
	})
	for _, u := range others {
		s.Others += perSubtask(u)
	}
	s.Sharers = list.Filter(others, func(u *Node) bool { return perSubtask(u) >= max((s.Own+s.Others)/10, 1) })
	for _, tm := range j.Cluster.TaskManagers {
		if managed := tm.Size.Managed / float64(max(tm.Size.Slots, 1)); managed > 0 && (s.Managed == 0 || managed < s.Managed) {
			s.Managed = managed
		}
	}
	return s
}
