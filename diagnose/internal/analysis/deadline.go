package analysis

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// DeadlineKind is what growing state runs into. It names messages.
type DeadlineKind string

// The kinds, the worst first.
const (
	HeapFills          DeadlineKind = "heap"
	CheckpointsTimeOut DeadlineKind = "timeout"
	CheckpointsOverlap DeadlineKind = "interval"
)

const (
	// At this share of the heap the collector takes most of the time.
	fullHeap = 0.9
	// The time of a shorter checkpoint is mostly overhead and noise.
	leastTimedCheckpoint = 200
	hourMillis           = 3_600_000
)

// Deadline is when state does harm, if it keeps its pace.
type Deadline struct {
	Kind DeadlineKind
	Left diagnose.Millis
	// Now and Limit are the bytes of state and of heap on the fullest TaskManager, or else milliseconds per checkpoint.
	Now, Limit float64
	// TaskManager is empty if it is not known where the subtasks run.
	TaskManager string
}

// line is a value as of the snapshot, and its rise per millisecond.
type line struct{ now, pace float64 }

func (j *Job) lineThrough(from, to diagnose.Point) line {
	pace := (to.Value - from.Value) / float64(max(to.At.Sub(from.At).Milliseconds(), 1))
	return line{to.Value + pace*float64(j.Taken.Sub(to.At).Milliseconds()), pace}
}

// reaches is in milliseconds. Less than a minute would be more exact than any line is.
func (l line) reaches(limit float64) float64 {
	if l.pace <= 0 {
		return math.Inf(1)
	}
	return max((limit-l.now)/l.pace, 60_000)
}

// age is how long the value took to build up, had it always risen so.
func (l line) age() float64 { return l.now / l.pace }

// deadlines lists those within the horizon, the worst first. states are by vertex id.
func (j *Job) deadlines(states map[string]line, took line, horizon float64) []Deadline {
	c := j.Checkpoints
	var all []Deadline
	add := func(kind DeadlineKind, l line, limit, of float64, host string) {
		if left := l.reaches(limit); left <= horizon {
			all = append(all, Deadline{kind, diagnose.Millis(left), l.now, of, host})
		}
	}
	tm, onHeap := j.fullestHeap(states)
	add(HeapFills, onHeap, fullHeap*tm.HeapMax.Value/j.copiesOf(states), tm.HeapMax.Value, tm.ID)
	if timeout := float64(c.Timeout); timeout > 0 {
		add(CheckpointsTimeOut, took, timeout, timeout, "")
	}
	if interval := float64(c.Interval); c.Interval < c.Timeout && took.now < interval {
		add(CheckpointsOverlap, took, max(interval, j.Limit(SlowCheckpoint)), interval, "")
	}
	return all
}

// durationLine is flat unless the durations rise well beyond their scatter. They never outgrow the state.
func (j *Job) durationLine(durations []diagnose.Point, state line) line {
	var times, values []float64
	for _, p := range durations {
		times, values = append(times, float64(p.At.Sub(j.Taken).Milliseconds())), append(values, p.Value)
	}
	if len(durations) < minGrowthCheckpoints {
		return line{}
	}
	now := list.Median(list.Last(durations, 3), func(p diagnose.Point) float64 { return p.Value })
	pace, doubt := slopeOf(times, values)
	if now < leastTimedCheckpoint || pace < 4*doubt {
		return line{}
	}
	pace = min(pace, now/state.age())
	return line{now - pace*times[len(times)-2], pace}
}

// growsFor is how many milliseconds more the state of v can be counted on to grow, after it was watched for some.
func (j *Job) growsFor(v *diagnose.Vertex, state line, watched float64) float64 {
	horizon := j.Limit(StateHorizon)
	// State that is much younger than its job has shrunk or stood still before, as it does with the day's traffic.
	if state.age() < float64(v.Age)/2 {
		horizon = min(horizon, hourMillis, 30*watched)
	}
	return min(horizon, windowFillsFor(v, state))
}

// windowFillsFor is the time until the vertex's window is full; infinite if it has none, or that should have closed long ago.
func windowFillsFor(v *diagnose.Vertex, state line) float64 {
	length, bounded := keepsRecordsFor(v)
	if !bounded {
		return math.Inf(1)
	}
	// A watermark that trails keeps windows open for longer, but seldom for a day.
	if state.age() > 2*length+24*hourMillis {
		return math.Inf(1)
	}
	return length - state.age()
}

var joinBounds = regexp.MustCompile(`leftLowerBound=(-?\d+), leftUpperBound=(-?\d+)`)

// keepsRecordsFor is the milliseconds of a vertex's window, or of its SQL interval join's longer side.
func keepsRecordsFor(v *diagnose.Vertex) (millis float64, bounded bool) {
	if op := windowOperator(v); op != nil {
		size, _ := WindowSpans(*op)
		return float64(size), true
	}
	for _, op := range v.Operators {
		if m := joinBounds.FindStringSubmatch(op.Plan); m != nil {
			lower, _ := strconv.ParseFloat(m[1], 64) // The pattern takes only numbers.
			upper, _ := strconv.ParseFloat(m[2], 64)
			return max(-lower, upper), true
		}
	}
	return 0, false
}

// StateForecast extends the rise of the job's state in its history.
type StateForecast struct {
	Deadlines []Deadline
	// State and Checkpoints are what was seen. Checkpoints is zero if their time did not rise.
	State, Checkpoints diagnose.Movement
	// Sure is set if the rise has lasted long enough to be counted on until the first of the Deadlines.
	Sure bool
}

// ForecastState looks at the last days, or else at the last sweeps. It has no Deadlines beyond the horizon.
// Growth alone proves nothing of checkpoints: incremental ones need not get slower with it.
func (j *Job) ForecastState(horizon float64) (f StateForecast) {
	sizes, times := j.History.Find(diagnose.MeasureState, ""), j.History.Find(diagnose.MeasureCheckpoint, "")
	largest := j.largestState()
	if sizes == nil || times == nil || largest == nil {
		return f
	}
	typical := func(s *diagnose.Series) float64 {
		_, now := TypicalValues(list.Last(s.Points, StepSamples))
		return now
	}
	through := func(m diagnose.Movement) line {
		return j.lineThrough(diagnose.Point{At: m.From, Value: m.Before}, diagnose.Point{At: m.To, Value: m.After})
	}
	if growth := sizes.Growth; !growth.To.IsZero() && typical(sizes) >= growth.Before {
		f.State = growth
		var took line
		if rise := times.Growth; !rise.To.IsZero() && typical(times) >= rise.Before {
			f.Checkpoints, took = rise, through(rise)
		}
		state, watched := through(growth), float64(growth.To.Sub(growth.From).Milliseconds())
		// A line is not extended beyond eight times its span. A young job is probably still filling its state.
		f.Deadlines = j.deadlines(j.spread(state), took, min(horizon, 8*watched, windowFillsFor(largest, state)))
		for i := range f.Deadlines {
			f.Deadlines[i].Left = max(f.Deadlines[i].Left, hourMillis) // The line is of hourly medians.
		}
		f.Sure = watched >= 48*hourMillis || len(f.Deadlines) > 0 && float64(Nearest(f.Deadlines).Left) <= 3*watched
	}
	recent := list.Last(sizes.Points, 2*minGrowthCheckpoints)
	if f.Sure && len(f.Deadlines) > 0 || !risesSteadily(recent) || slowsDown(recent) {
		return f
	}
	first, last := recent[0], recent[len(recent)-1]
	state, watched := j.lineThrough(first, last), float64(last.At.Sub(first.At).Milliseconds())
	var took line
	if !j.CheckpointsAreIncremental() {
		took = j.durationLine(list.Last(times.Points, len(recent)), state)
	}
	soon := min(horizon, j.growsFor(largest, state, watched), 3*max(watched, min(state.age(), float64(largest.Age))))
	if deadlines := j.deadlines(j.spread(state), took, soon); len(deadlines) > 0 {
		seen := diagnose.Movement{From: first.At, To: last.At, Before: first.Value, After: last.Value}
		return StateForecast{Deadlines: deadlines, State: seen, Sure: true}
	}
	return f
}

// Nearest returns the first to come of some deadlines.
func Nearest(deadlines []Deadline) Deadline {
	return slices.MinFunc(deadlines, func(a, b Deadline) int { return cmp.Compare(a.Left, b.Left) })
}

// largestState returns the vertex with the most state in the latest checkpoint. Without details, any will do.
func (j *Job) largestState() (largest *diagnose.Vertex) {
	latest := j.Checkpoints.LatestCompleted()
	for i := range j.Vertices {
		if v := &j.Vertices[i]; latest != nil && (largest == nil || j.stateOf(v) > j.stateOf(largest)) {
			largest = v
		}
	}
	return largest
}

// spread divides the job's state and its rise among the vertices, by what they hold now.
func (j *Job) spread(state line) map[string]line {
	states, total := map[string]line{}, float64(max(j.Checkpoints.LatestCompleted().StateSize(), 1))
	for i := range j.Vertices {
		size := float64(j.stateOf(&j.Vertices[i]))
		states[j.Vertices[i].ID] = line{size, state.pace * size / total}
	}
	// Where the heap has only a part, nothing says that this part grows.
	var onHeap float64
	for i := range j.Vertices {
		if j.IsOnHeap(&j.Vertices[i]) {
			onHeap += states[j.Vertices[i].ID].now
		}
	}
	if onHeap < 0.9*total {
		return nil
	}
	return states
}
