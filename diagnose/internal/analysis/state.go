package analysis

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
	"github.com/flink-bp/flink-bp/diagnose/internal/stack"
)

const (
	// minGrowthCheckpoints is the fewest sizes that can show a trend.
	minGrowthCheckpoints = 5
	// HeapShare of the heap, taken by state, leaves little room for the collector.
	HeapShare = 0.25
)

func (j *Job) backend() string {
	if j.Checkpoints == nil {
		return ""
	}
	return j.Checkpoints.Backend
}

// UsesRocksDB is false if the backend is unknown.
func (j *Job) UsesRocksDB() bool { return strings.Contains(j.backend(), "RocksDB") }

// UsesHeap is false if the backend is unknown.
func (j *Job) UsesHeap() bool {
	return slices.Contains([]string{"HashMapStateBackend", "MemoryStateBackend", "FsStateBackend"}, j.backend())
}

// StateOf is the vertex's full state in the latest completed checkpoint; 0 if unknown.
func (j *Job) StateOf(v *Node) int64 { return j.stateOf(v.Vertex) }

func (j *Job) stateOf(v *diagnose.Vertex) int64 {
	if part := j.Checkpoints.LatestCompleted().Part(v.ID); part != nil {
		return part.StateSize()
	}
	return 0
}

// HasLargeState reports whether the vertex's state is over the threshold.
func (j *Job) HasLargeState(v *Node) bool { return float64(j.StateOf(v)) >= j.Limit(LargeState) }

// IsStateless needs a checkpoint that shows the vertex with no state at all.
func (j *Job) IsStateless(v *Node) bool {
	part := j.Checkpoints.LatestCompleted().Part(v.ID)
	return part != nil && part.StateSize() == 0
}

// GrowingState is one vertex's state that keeps rising.
type GrowingState struct {
	*Node
	From, To int64
	Over     diagnose.Millis
	Severity diagnose.Severity
	// Deadlines are the whole job's. Only the vertex that does most to bring them on has them.
	Deadlines []Deadline
}

// HasDeadline reports whether this is the vertex with the Deadlines.
func (g GrowingState) HasDeadline() bool { return len(g.Deadlines) > 0 }

// Hourly is the growth in bytes.
func (g GrowingState) Hourly() float64 { return float64(g.To-g.From) / max(g.Over.Seconds(), 1) * 3600 }

// ShowsStateTrend reports whether enough checkpoints have completed to tell growth.
func (j *Job) ShowsStateTrend() bool { return len(j.CompletedCheckpoints()) >= minGrowthCheckpoints }

// GrowingStates lists the vertices behind a steady rise in the job's state.
func (j *Job) GrowingStates() (growing []GrowingState) {
	completed := j.CompletedCheckpoints()
	if !risesSteadily(pointsOf(completed, (*diagnose.Checkpoint).StateSize)) {
		return nil
	}
	oldestRead := slices.IndexFunc(completed, func(c diagnose.Checkpoint) bool { return len(c.Vertices) > 0 })
	first, last := completed[max(oldestRead, 0)], completed[len(completed)-1]
	over := diagnose.Millis(last.Triggered.Sub(first.Triggered).Milliseconds())
	due, deadlines := j.checkpointDeadlines(&first, &last)
	for _, v := range j.Ordered {
		part := first.Part(v.ID)
		if part == nil {
			continue
		}
		g := GrowingState{Node: v, From: part.StateSize(), To: j.StateOf(v), Over: over, Severity: diagnose.Info}
		size, rise := float64(g.To), float64(g.To-g.From)
		// In an old job even linear growth is a small share of the whole.
		least := j.Limit(StateGrowth)
		if j.Checkpoints.Restored.IsZero() && v.Age > 0 {
			least = min(least, float64(over)/float64(v.Age)/2)
		}
		switch {
		case v == due:
			g.Severity, g.Deadlines = diagnose.Warning, deadlines
		case size < j.Limit(LargeState)/2 || rise < least*size || rise <= 0:
			continue
		// A gentle rise stays info: state that follows the day's traffic looks the same.
		case rise >= j.Limit(StateGrowth)*size:
			g.Severity = j.StateSeverity(v)
		}
		growing = append(growing, g)
	}
	return growing
}

// checkpointDeadlines extends the rise between two checkpoints, and returns the vertex that is behind what it finds.
func (j *Job) checkpointDeadlines(first, last *diagnose.Checkpoint) (*Node, []Deadline) {
	states := map[string]line{}
	for _, v := range j.Ordered {
		if from, to := first.Part(v.ID), last.Part(v.ID); from != nil && to != nil {
			states[v.ID] = j.lineThrough(diagnose.Point{At: first.Triggered, Value: float64(from.StateSize())},
				diagnose.Point{At: last.Triggered, Value: float64(to.StateSize())})
		}
	}
	completed := j.CompletedCheckpoints()
	watched := float64(last.Triggered.Sub(first.Triggered).Milliseconds())
	fastest := slices.Clone(j.Ordered)
	slices.SortStableFunc(fastest, func(a, b *Node) int { return cmp.Compare(states[b.ID].pace, states[a.ID].pace) })
	for i, v := range fastest {
		state := states[v.ID]
		if state.pace <= 0 {
			break
		}
		horizon := j.growsFor(v.Vertex, state, watched)
		if slowsDown(pointsOf(completed, (*diagnose.Checkpoint).StateSize)) {
			horizon = min(horizon, watched)
		}
		var took line
		// Barriers that queue make checkpoints slower too, whatever the state does.
		sub, _ := slowestOf(last.Part(v.ID))
		if i == 0 && 2*(sub.Sync+sub.Async) >= last.Duration && !j.CheckpointsAreIncremental() {
			took = j.durationLine(pointsOf(completed, func(c *diagnose.Checkpoint) int64 { return int64(c.Duration) }), state)
		}
		deadlines := list.Filter(j.deadlines(states, took, horizon), func(d Deadline) bool {
			return d.Kind != HeapFills || j.IsOnHeap(v.Vertex)
		})
		if len(deadlines) > 0 {
			return v, deadlines
		}
		// Its rise ends in time, or does no harm. That of a slower one may not.
		states[v.ID] = line{now: state.now}
	}
	return nil, nil
}

func pointsOf(checkpoints []diagnose.Checkpoint, value func(*diagnose.Checkpoint) int64) (points []diagnose.Point) {
	for i, c := range checkpoints {
		points = append(points, diagnose.Point{At: c.Triggered, Value: float64(value(&checkpoints[i]))})
	}
	return points
}

func paceOf(from, to diagnose.Point) float64 {
	return (to.Value - from.Value) / to.At.Sub(from.At).Seconds()
}

// risesSteadily needs state to rise at nearly every point without slowing
// down, which rules out compaction's sawtooth and state that levels off.
func risesSteadily(sizes []diagnose.Point) bool {
	n := len(sizes)
	if n < minGrowthCheckpoints {
		return false
	}
	rises := 0
	for i := 1; i < n; i++ {
		if sizes[i].Value > sizes[i-1].Value {
			rises++
		}
	}
	return rises*5 >= (n-1)*4 && paceOf(sizes[n-3], sizes[n-1]) >= paceOf(sizes[0], sizes[n-1])/2
}

// slowsDown reports whether a rise is flattening, as it does when most keys have been seen.
func slowsDown(sizes []diagnose.Point) bool {
	middle := sizes[len(sizes)/2]
	return paceOf(middle, sizes[len(sizes)-1]) < 0.8*paceOf(sizes[0], middle)
}

// StateSeverity is a warning once a vertex's state slows checkpoints or
// processing, or crowds the heap.
func (j *Job) StateSeverity(v *Node) diagnose.Severity {
	s, b := j.SlowCheckpoints, v.Bottleneck
	slowsCheckpoints := s != nil && s.Node == v && (s.Phase == PhaseUpload || s.Phase == PhaseSync) &&
		s.Severity == diagnose.Warning
	slowsRecords := b != nil && b.HotSpot != nil && b.HotSpot.Activity == stack.InRocksDB
	if slowsCheckpoints || slowsRecords || j.crowdsHeap(v) {
		return diagnose.Warning
	}
	return diagnose.Info
}

func (j *Job) crowdsHeap(v *Node) bool {
	tm, held := j.fullestHeap(map[string]line{v.ID: {now: float64(j.StateOf(v))}})
	return tm.HeapMax.Above(0) && held.now >= HeapShare*tm.HeapMax.Value
}

func keepsState(op diagnose.Operator, state knowledge.State) bool {
	known := knowledge.SQLOperatorOf(op)
	return known != nil && known.State == state
}

// WindowOperator returns the vertex's window operator, or nil.
func (v *Node) WindowOperator() *diagnose.Operator { return windowOperator(v.Vertex) }

func windowOperator(v *diagnose.Vertex) *diagnose.Operator {
	return list.Find(v.Operators, func(op diagnose.Operator) bool {
		return strings.HasPrefix(op.Plan, "Window(") || keepsState(op, knowledge.Window)
	})
}

// UnboundedOperator returns a SQL operator that keeps rows or keys until a TTL ends them, or nil.
func (v *Node) UnboundedOperator() *diagnose.Operator {
	return list.Find(v.Operators, func(op diagnose.Operator) bool { return keepsState(op, knowledge.Unbounded) })
}
