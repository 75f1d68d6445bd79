package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// stateLines goes through the five layers at which large state is dealt with, in the order in which
// they are worth trying. It is about the vertex whose state has a deadline, or else the largest.
func stateLines(j *analysis.Job) []diagnose.Note {
	if len(j.Ordered) == 0 {
		return nil
	}
	v := slices.MaxFunc(j.Ordered, func(a, b *analysis.Node) int { return cmp.Compare(j.StateOf(a), j.StateOf(b)) })
	growing := j.GrowingStates()
	if due := list.Find(growing, analysis.GrowingState.HasDeadline); due != nil {
		v = due.Node
	} else if !j.HasLargeState(v) {
		return nil
	}
	slot := j.SlotStateOf(v)
	return []diagnose.Note{
		queryLayer(j, v),
		expiryLayer(j, v, list.Find(growing, func(g analysis.GrowingState) bool { return g.Node == v })),
		memoryLayer(j, v, slot),
		diagnose.NewNote("state.layer.subtasks", diagnose.Exact("parallelism", v.Parallelism),
			diagnose.Exact("most", v.MaxParallelism), diagnose.Bytes("size", slot.Own), sharersValue(slot),
			diagnose.Bytes("others", slot.Others)),
		diagnose.NewNote("state.layer.checkpoints", diagnose.Flag("incremental", j.CheckpointsAreIncremental()),
			diagnose.Bytes("written", j.Checkpoints.LatestCompleted().Written), diagnose.Flag("unaligned", j.Checkpoints.Unaligned),
			diagnose.Span("pause", j.Checkpoints.MinPause), diagnose.Flag("pauses", j.Checkpoints.MinPause > 0)),
	}
}

func queryLayer(j *analysis.Job, v *analysis.Node) diagnose.Note {
	kind, operator, length := "keyed", v.Name, diagnose.Text("length", "")
	switch window, unbounded := v.WindowOperator(), v.UnboundedOperator(); {
	case unbounded != nil:
		kind, operator = "unbounded", unbounded.Name
	case window != nil:
		kind, operator = "window", window.Name
		if size, _ := analysis.WindowSpans(*window); size > 0 {
			length = diagnose.Span("length", size)
		}
	case !v.IsKeyed():
		kind = "operator"
	}
	return diagnose.NewNote("state.layer."+kind, diagnose.Text("operator", operator), diagnose.Bytes("size", j.StateOf(v)), length)
}

func expiryLayer(j *analysis.Job, v *analysis.Node, g *analysis.GrowingState) diagnose.Note {
	pace := diagnose.NewNote("state.pace.none", diagnose.Exact("count", len(j.CompletedCheckpoints())))
	if g != nil {
		pace = diagnose.NewNote("state.pace.growing", diagnose.Bytes("hourly", g.Hourly()))
	} else if !j.ShowsStateTrend() {
		pace = diagnose.NewNote("state.pace.unknown")
	}
	return diagnose.NewNote("state.layer.expiry", diagnose.Nested("pace", pace),
		diagnose.Flag("applies", v.IsKeyed() && v.WindowOperator() == nil))
}

func memoryLayer(j *analysis.Job, v *analysis.Node, slot analysis.SlotState) diagnose.Note {
	detail := managedEvidence(j, v, slot)
	if state, heap := j.StateOnHeap(); j.IsOnHeap(v.Vertex) && heap > 0 {
		detail = diagnose.NewNote("state.on-heap", diagnose.Bytes("size", state), diagnose.Bytes("heap", heap))
	}
	if detail.IsZero() {
		detail = diagnose.NewNote("state.memory-unknown")
	}
	return diagnose.NewNote("state.layer.memory", diagnose.Nested("detail", detail))
}

// managedEvidence is zero unless the state is in RocksDB, and its memory is known.
func managedEvidence(j *analysis.Job, v *analysis.Node, slot analysis.SlotState) diagnose.Note {
	if !j.UsesRocksDB() || j.IsOnHeap(v.Vertex) || slot.Managed == 0 || slot.Own == 0 {
		return diagnose.Note{}
	}
	return diagnose.NewNote("state.managed", diagnose.Bytes("size", slot.Own+slot.Others), diagnose.Bytes("managed", slot.Managed))
}

func sharersValue(slot analysis.SlotState) diagnose.Value {
	const most = 3
	var names []string
	for _, v := range slot.Sharers[:min(len(slot.Sharers), most)] {
		names = append(names, abbreviate.NameTo(v.Operators[0].Name, abbreviate.InList))
	}
	return diagnose.Text("sharers", strings.Join(names, ", "))
}
