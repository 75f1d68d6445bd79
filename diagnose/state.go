package diagnose

import (
	"slices"
	"strings"
)

const (
	// minGrowthCheckpoints is the fewest sizes that can show a trend.
	minGrowthCheckpoints = 5
	// Heap state of this share of the heap leaves little room for the collector.
	heapShare = 0.25
)

func stateBytes(size, inFlight int64) int64 { return max(size-inFlight, 0) }

// stateOf is the vertex's full state in the latest completed checkpoint.
func (j *job) stateOf(v *vertex) int64 {
	completed := j.completed()
	if len(completed) == 0 {
		return 0
	}
	part := completed[len(completed)-1].part(v.ID)
	if part == nil {
		return 0
	}
	return stateBytes(part.Size, part.InFlight)
}

// isStateless needs a checkpoint that shows the vertex with no state at all.
func (j *job) isStateless(v *vertex) bool {
	completed := j.completed()
	return len(completed) > 0 && completed[len(completed)-1].part(v.ID) != nil && j.stateOf(v) == 0
}

// growingState is one vertex's state that keeps rising.
type growingState struct {
	*vertex
	from, to int64
	over     Millis
}

// growingStates needs the job's state to rise at nearly every checkpoint without
// slowing down, which rules out compaction's sawtooth and state that levels off.
func (j *job) growingStates() (growing []growingState) {
	completed := j.completed()
	n := len(completed)
	if n < minGrowthCheckpoints {
		return nil
	}
	sizeAt := func(i int) float64 { return float64(stateBytes(completed[i].Size, completed[i].InFlight)) }
	pace := func(from, to int) float64 {
		return (sizeAt(to) - sizeAt(from)) / completed[to].Triggered.Sub(completed[from].Triggered).Seconds()
	}
	rises := 0
	for i := 1; i < n; i++ {
		if sizeAt(i) > sizeAt(i-1) {
			rises++
		}
	}
	if rises*5 < (n-1)*4 || !(pace(n-3, n-1) >= pace(0, n-1)/2) {
		return nil
	}
	over := millis(completed[n-1].Triggered.Sub(completed[0].Triggered))
	for _, v := range j.vertices {
		first := completed[0].part(v.ID)
		if first == nil {
			continue
		}
		g := growingState{v, stateBytes(first.Size, first.InFlight), j.stateOf(v), over}
		// In an old job even linear growth is a small share of the whole.
		least := j.limit(stateGrowth)
		if j.Checkpoints.Restored.IsZero() && v.Age > 0 {
			least = min(least, float64(over)/float64(v.Age)/2)
		}
		if float64(g.to) >= j.limit(largeState)/2 && float64(g.to-g.from) >= least*float64(g.to) && g.to > g.from {
			growing = append(growing, g)
		}
	}
	return growing
}

func (g growingState) evidence() Note {
	perHour := float64(g.to-g.from) / max(g.over.Seconds(), 1) * 3600
	return NewNote("evidence.growth", Bytes("from", g.from), Bytes("to", g.to), Span("over", g.over), Number("hourly", UnitBytes, perHour))
}

// stateHarm is a warning once a vertex's state slows checkpoints or processing,
// or crowds the heap.
func (j *job) stateHarm(v *vertex) Severity {
	s := j.slowCheckpoints
	if s != nil && s.vertex == v && (s.phase == phaseUpload || s.phase == phaseSync) && s.severity == Warning {
		return Warning
	}
	if c := v.choke; c != nil && c.spot != nil && c.spot.activity == inRocksDB {
		return Warning
	}
	if j.usesHeap() {
		perSubtask := float64(j.stateOf(v)) / float64(max(v.Parallelism, 1))
		for _, tm := range j.Cluster.TaskManagers {
			hosted := len(filter(v.active, func(sub Subtask) bool { return sub.TaskManager == tm.ID }))
			if tm.HeapMax.above(0) && perSubtask*float64(hosted) >= heapShare*tm.HeapMax.Value {
				return Warning
			}
		}
	}
	return Info
}

// growthHarm does not blame a gentle rise for anything: over a few checkpoints,
// state that follows the day's traffic rises just so. Only baselines can tell.
func (j *job) growthHarm(g growingState) Severity {
	if float64(g.to-g.from) < j.limit(stateGrowth)*float64(g.to) {
		return Info
	}
	return j.stateHarm(g.vertex)
}

// window returns the vertex's window operator, or nil.
func (v *vertex) window() *Operator {
	if i := slices.IndexFunc(v.Operators, func(op Operator) bool {
		kind := op.sqlKind()
		return strings.HasPrefix(op.Plan, "Window(") || strings.Contains(kind, "Window") && kind != "WindowTableFunction"
	}); i >= 0 {
		return &v.Operators[i]
	}
	return nil
}

// unboundedSQL returns an operator that keeps rows or keys until a TTL ends them, or nil.
func (v *vertex) unboundedSQL() *Operator {
	return v.find("Join", "MultiJoin", "GroupAggregate", "GlobalGroupAggregate", "IncrementalGroupAggregate", "Deduplicate", "Rank", "ChangelogNormalize", "SinkMaterializer")
}

func (j *job) incrementalSetting() setting {
	if j.versionAtLeast(1, 20) {
		return setting{"execution.checkpointing.incremental", "true"}
	}
	return setting{"state.backend.incremental", "true"}
}
