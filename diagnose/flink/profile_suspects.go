package flink

import (
	"cmp"
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

const (
	// maxSuspects bounds the sampling that one collection asks of the cluster.
	maxSuspects = 4
	// maxDumpedSubtasks is how many subtasks stand for a vertex in thread dumps.
	maxDumpedSubtasks = 8
	// suspectBusy is below the rules' limits, since a first look is only an average.
	suspectBusy = 0.6
	// suspectPause is how many milliseconds of flush and snapshot are worth sampling.
	suspectPause = 2000
)

// target is a subtask, or a whole vertex, whose stacks are wanted.
type target struct {
	vertexID string
	subtask  int
	// legacy is set where the chain runs on a legacy source's own thread, which
	// Flink's flame graph does not sample.
	legacy bool
	// peers are the subtasks that are just as busy.
	peers []int
}

func (t target) servedBy(p diagnose.Profile) bool {
	return p.VertexID == t.vertexID && (p.Subtask == t.subtask || t.legacy || slices.Contains(t.peers, p.Subtask))
}

// suspects picks whose stacks could explain the job: the busiest subtask of each
// busy vertex, subtasks that hold up checkpoints, and legacy source chains, whose
// busy time only stacks can show.
func suspects(s *diagnose.Snapshot, also []string) (targets []target) {
	vertices := slices.Clone(s.Vertices)
	slices.SortStableFunc(vertices, func(a, b diagnose.Vertex) int {
		return cmp.Compare(b.Peak.Busy.Value, a.Peak.Busy.Value)
	})
	var busy, holding, legacy int
	for _, v := range vertices {
		isLegacy := len(v.Inputs) == 0 && v.Peak.Backpressured.Known && !v.Peak.Busy.Known
		ranked := slices.DeleteFunc(slices.Clone(v.Subtasks), func(sub diagnose.Subtask) bool { return sub.Finished })
		// Among subtasks that are all fully busy, the one that moves least is the odd one.
		slices.SortStableFunc(ranked, func(a, b diagnose.Subtask) int {
			return cmp.Or(
				cmp.Compare(min(b.Busy.Value, 0.98), min(a.Busy.Value, 0.98)),
				cmp.Compare(a.In.Value, b.In.Value),
			)
		})
		switch late := holdingCheckpoint(s, &v); {
		case len(ranked) == 0:
		case isLegacy && len(v.Operators) > 1 && v.Total.Backpressured.Value < 0.5 && legacy < maxSuspects:
			legacy++
			for _, sub := range slices.Backward(ranked[max(len(ranked)-maxDumpedSubtasks, 0):]) {
				targets = append(targets, target{vertexID: v.ID, subtask: sub.Index, legacy: true})
			}
		case ranked[0].Busy.Value >= suspectBusy && busy < maxSuspects:
			busy++
			t := target{vertexID: v.ID, subtask: ranked[0].Index}
			for _, peer := range ranked[1:] {
				// A subtask that moves nothing needs its own stack.
				if peer.Busy.Value >= ranked[0].Busy.Value-0.1 && (ranked[0].In.Value > 0 || peer.In.Value == 0) {
					t.peers = append(t.peers, peer.Index)
				}
			}
			targets = append(targets, t)
		case late >= 0 && holding < maxSuspects/2:
			holding++
			targets = append(targets, target{vertexID: v.ID, subtask: late, legacy: isLegacy})
		}
		if slices.Contains(also, v.ID) {
			targets = append(targets, target{vertexID: v.ID, subtask: diagnose.AllSubtasks, legacy: isLegacy})
		}
	}
	return targets
}

// lateSuspects are worth delaying a report for. A subtask that is backpressured is not: a
// checkpoint passes one after another of those, and their stacks show only the wait.
func lateSuspects(s *diagnose.Snapshot) []target {
	waits := func(t target) bool {
		return slices.ContainsFunc(s.Vertex(t.vertexID).Subtasks, func(sub diagnose.Subtask) bool {
			return sub.Index == t.subtask && sub.Backpressured.Above(analysis.LevelLow)
		})
	}
	return append(slices.DeleteFunc(suspects(s, nil), waits), slowStarters(s)...)
}

// holdingCheckpoint returns a subtask that did not acknowledge an unfinished
// checkpoint although all its inputs did, or that stopped for long in the last
// completed one; or -1.
func holdingCheckpoint(s *diagnose.Snapshot, v *diagnose.Vertex) int {
	if s.Checkpoints == nil {
		return -1
	}
	for _, c := range slices.Backward(s.Checkpoints.Recent) {
		if c.Status == diagnose.CheckpointCompleted {
			break
		}
		late, inputsLate := -1, false
		for _, part := range c.Vertices {
			i := slices.IndexFunc(part.Subtasks, func(sub diagnose.SubtaskCheckpoint) bool { return sub.Missing })
			if i >= 0 && part.VertexID == v.ID {
				late = part.Subtasks[i].Index
			}
			isInput := slices.ContainsFunc(v.Inputs, func(in diagnose.Input) bool { return in.From == part.VertexID })
			inputsLate = inputsLate || part.Missing > 0 && isInput
		}
		if late >= 0 && !inputsLate {
			return late
		}
	}
	if part := s.Checkpoints.LatestCompleted().Part(v.ID); part != nil {
		for _, sub := range part.Subtasks {
			if sub.Flush()+sub.Sync >= suspectPause {
				return sub.Index
			}
		}
	}
	return -1
}
