package prometheus

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

const (
	// Flink books an open wait only every 5 s, so a shorter window says little.
	shortestWindowMillis = 8000
	// Tasks that have just started may not have been scraped yet.
	settledMillis = 120_000
	// keptCheckpoints is as many as a sweep's checks look at.
	keptCheckpoints = 3
)

// cursor turns one reading after another into samples.
type cursor struct {
	Query
	samples, incomplete int
	taken               time.Time

	// job is the present deployment, and latest the last values of its JobManager.
	job         diagnose.Job
	latest      values
	checkpoints []diagnose.Checkpoint
	// plan has the vertices seen since the tasks last started, each with the most subtasks that it had.
	plan map[task]*diagnose.Vertex
	// previous is where the next sample's rates start; nil if they cannot.
	previous *reading
}

// advance returns nil for a reading that shows nothing new.
func (cur *cursor) advance(at time.Time, id string, r *reading) *diagnose.Snapshot {
	age := r.job[running].Value
	if id == cur.job.ID && age > 0 && age == cur.latest[running].Value {
		return nil // The job has not been scraped since the last step.
	}
	cur.follow(at, id, r)
	// A vertex that has stopped keeps its last scrape for some minutes.
	if scraped := r.scrapedAt(at); scraped.After(cur.taken) {
		at = scraped
	}
	cur.taken = at
	s := &diagnose.Snapshot{
		Format: diagnose.SnapshotFormat, Taken: at, Job: cur.job, Checkpoints: cur.describeCheckpoints(),
		Failures: &diagnose.Failures{Restarts: r.job[restarts]},
		Gaps:     []diagnose.Gap{{Data: diagnose.DataFailures, Reason: diagnose.NewNote("prometheus.no-exceptions")}},
	}
	if age <= 0 {
		s.Job.State = "RESTARTING"
		cur.samples++
		return s
	}
	tasks, complete := cur.describeVertices(s, r)
	switch before := cur.previous; {
	case !complete && age < settledMillis && cur.samples > cur.incomplete:
		cur.previous = nil
		return nil
	case !complete:
		s.Gaps = append(s.Gaps, diagnose.Gap{Data: diagnose.DataMetrics, Reason: diagnose.NewNote("prometheus.subtasks-missing")})
		cur.previous = nil
		cur.incomplete++
	case before == nil || !r.continues(before):
		cur.previous = r
	case age-before.job[running].Value < shortestWindowMillis || r.frozenSince(before):
		return nil
	default:
		s.Window = diagnose.Millis(age - before.job[running].Value)
		for i, t := range tasks {
			if now := r.vertices[t]; now != nil {
				fill(&s.Vertices[i], before.vertices[t], now, float64(s.Window))
			}
		}
		cur.previous = r
	}
	cur.samples++
	return s
}

// follow notes a new deployment, a restart and the checkpoints since the last reading.
func (cur *cursor) follow(at time.Time, id string, r *reading) {
	now, before := &r.job, cur.latest
	startedAgain := now[running].Value < before[running].Value || now[restarts] != before[restarts]
	// A job can keep its id across deployments, but not its counts.
	if id != cur.job.ID || now[restarts].Below(before[restarts].Value) || now[completed].Below(before[completed].Value) {
		started := at.Add(-time.Duration(now[running].Value) * time.Millisecond)
		if id == cur.Job.ID && !cur.Job.Started.IsZero() && !at.Before(cur.Job.Started) {
			started = cur.Job.Started
		}
		cur.job = diagnose.Job{ID: id, Name: cur.Job.Name, Cluster: cur.Job.Cluster, State: "RUNNING", Started: started}
		cur.checkpoints, before, startedAgain = nil, values{failed: now[failed]}, true
	}
	if startedAgain {
		cur.plan, cur.previous = map[task]*diagnose.Vertex{}, nil
	}
	cur.latest = *now
	// Which came last is not known, and one that completes shows that checkpoints still work.
	for range int(min(now[failed].Value-before[failed].Value, keptCheckpoints)) {
		cur.checkpoints = append(cur.checkpoints, diagnose.Checkpoint{Status: diagnose.CheckpointFailed, Triggered: at})
	}
	if now[completed].Above(before[completed].Value) && now[checkpointMillis].AtLeast(0) {
		cur.checkpoints = append(cur.checkpoints, diagnose.Checkpoint{
			Status: diagnose.CheckpointCompleted, Triggered: at, Duration: diagnose.Millis(now[checkpointMillis].Value),
			Size: int64(now[checkpointBytes].Value), InFlight: int64(now[inFlightBytes].Value),
		})
	}
	cur.checkpoints = slices.Clip(list.Last(cur.checkpoints, keptCheckpoints))
}

func (cur *cursor) describeCheckpoints() *diagnose.Checkpoints {
	c := diagnose.Checkpoints{Enabled: len(cur.checkpoints) > 0}
	if cur.Live != nil && cur.Live.Checkpoints != nil {
		live := cur.Live.Checkpoints
		c = diagnose.Checkpoints{
			Enabled: live.Enabled, Interval: live.Interval, Timeout: live.Timeout, MinPause: live.MinPause,
			AtLeastOnce: live.AtLeastOnce, Unaligned: live.Unaligned, Backend: live.Backend,
		}
	}
	c.Completed, c.Failed, c.Recent = int(cur.latest[completed].Value), int(cur.latest[failed].Value), cur.checkpoints
	return &c
}

// describeVertices gives s its vertices without their load, and returns their tasks in
// the same order. The reading is not complete if a TaskManager was not scraped.
func (cur *cursor) describeVertices(s *diagnose.Snapshot, r *reading) (tasks []task, complete bool) {
	for t, v := range r.vertices {
		if cur.plan[t] == nil {
			cur.plan[t] = cur.describe(t, v)
		}
		cur.plan[t].Parallelism = max(cur.plan[t].Parallelism, int(v[subtasks].Value))
	}
	complete = len(r.vertices) > 0
	if cur.Live != nil && s.Job.ID == cur.Live.Job.ID {
		for _, live := range cur.Live.Vertices {
			if live.State == "RUNNING" && cur.Live.Taken.Sub(s.Taken).Milliseconds() < int64(live.Age) {
				var seen float64
				for t, v := range r.vertices {
					if t.id == live.ID {
						seen += v[subtasks].Value
					}
				}
				complete = complete && int(seen) >= live.Parallelism
			}
		}
	}
	tasks = slices.SortedFunc(maps.Keys(cur.plan), func(a, b task) int {
		return cmp.Or(len(cur.plan[a].Inputs)-len(cur.plan[b].Inputs), cmp.Compare(a.id, b.id), cmp.Compare(a.name, b.name))
	})
	for _, t := range tasks {
		v := *cur.plan[t]
		v.State, v.Age = "FINISHED", diagnose.Millis(r.job[running].Value)
		if now := r.vertices[t]; now != nil {
			v.State, complete = "RUNNING", complete && int(now[subtasks].Value) == v.Parallelism
			if now[pending].Known && v.IsSource() {
				v.Backlog = &diagnose.Backlog{Records: now[pending]}
			}
		}
		s.Vertices = append(s.Vertices, v)
	}
	return tasks, complete
}

func (cur *cursor) describe(t task, read *values) *diagnose.Vertex {
	v := &diagnose.Vertex{ID: t.id, Name: readable(t.name)}
	if cur.Live != nil {
		alike := list.Filter(cur.Live.Vertices, func(live diagnose.Vertex) bool { return sameChain(live.Name, t.name) })
		if i := slices.IndexFunc(alike, func(live diagnose.Vertex) bool { return live.ID == t.id }); i >= 0 {
			v.Name, v.Operators, v.Inputs = alike[i].Name, alike[i].Operators, alike[i].Inputs
			return v
		}
		if len(alike) > 0 {
			v.Name, v.Operators = alike[0].Name, alike[0].Operators
		}
	}
	if v.Operators == nil {
		for depth, name := range strings.Split(v.Name, " -> ") {
			v.Operators = append(v.Operators, diagnose.Operator{Name: name, Depth: depth})
		}
	}
	// The reporter has no edges, so an input only says that this is no source.
	if !read[sourceRecords].Known || strings.HasPrefix(v.Name, "MultipleInput") {
		v.Inputs = []diagnose.Input{{}}
	}
	return v
}

// continues reports whether the counters have only gone on since an earlier reading.
func (r *reading) continues(before *reading) bool {
	for t, now := range r.vertices {
		old := before.vertices[t]
		if old == nil || old[subtasks] != now[subtasks] ||
			now[recordsIn].Below(old[recordsIn].Value) || now[sourceRecords].Below(old[sourceRecords].Value) {
			return false
		}
	}
	return true
}

// frozenSince reports whether some vertex has not been scraped since. A task's clock moves even while it does nothing.
func (r *reading) frozenSince(before *reading) bool {
	for t, now := range r.vertices {
		if now[busyTotal].Known && now.clock() == before.vertices[t].clock() {
			return true
		}
	}
	return false
}

func (v *values) clock() float64 {
	return v[busyTotal].Value + v[idleTotal].Value + v[backpressuredTotal].Value
}

// fill sets a vertex's load from two readings, whose JobManager's values are a window of milliseconds apart.
func fill(v *diagnose.Vertex, before, now *values, window float64) {
	tasks := float64(v.Parallelism)
	// Each TaskManager is scraped at a time of its own, which only the tasks' own clock shows.
	if own := (now.clock() - before.clock()) / tasks; before[busyTotal].Above(0) && now[busyTotal].Above(0) && own > 0 {
		window = own
	}
	growth := func(m measure, scale, most float64) diagnose.Reading {
		if !before[m].Known || !now[m].Known {
			return diagnose.Reading{}
		}
		return diagnose.Measured(min(max(now[m].Value-before[m].Value, 0)*scale/window, most))
	}
	in, peak, mean := recordsIn, peakRate, meanRate
	if v.IsSource() {
		in, peak, mean = sourceRecords, sourcePeakRate, sourceMeanRate
	}
	v.Total = diagnose.Load{
		Busy: growth(busyTotal, 1/tasks, 1), Idle: growth(idleTotal, 1/tasks, 1),
		Backpressured: growth(backpressuredTotal, 1/tasks, 1),
		In:            growth(in, 1000, math.MaxFloat64), Out: growth(recordsOut, 1000, math.MaxFloat64),
	}
	v.Peak = v.Total
	if v.Parallelism > 1 {
		share := func(m measure) diagnose.Reading {
			return diagnose.Reading{Value: now[m].Value / 1000, Known: now[m].Known}
		}
		v.Peak = diagnose.Load{
			Busy: share(peakBusy), Backpressured: share(peakBackpressured),
			In: diagnose.Measured(v.Total.In.Value * now[peak].Value / now[mean].Value / tasks),
		}
	}
	if v.Backlog != nil && before[pending].Known {
		v.Backlog.Growth = diagnose.Measured((now[pending].Value - before[pending].Value) * 1000 / window)
	}
}
