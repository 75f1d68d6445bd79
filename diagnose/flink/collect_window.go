package flink

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

const (
	// LongestWindow bounds CollectOptions.Window, and with it the size of a snapshot.
	LongestWindow = 30 * time.Minute
	// windowTries is how many refreshes in a row may be unusable before a window ends.
	windowTries = 3
	// readingsForInput is how many of the latest readings give the input of a Kafka source.
	readingsForInput = 5
)

// window is what a long collection has seen so far.
type window struct {
	first *reading
	// latest is oldest first, and never empty.
	latest      []*reading
	refreshes   []diagnose.Refresh
	checkpoints map[int64]diagnose.Checkpoint
}

func newWindow(first *reading) *window {
	return &window{first: first, latest: []*reading{first}, checkpoints: map[int64]diagnose.Checkpoint{}}
}

func (w *window) last() *reading { return w.latest[len(w.latest)-1] }

func (w *window) elapsed() time.Duration { return w.last().seen.Sub(w.first.seen) }

// observe reads the job at each refresh until o.Window has passed. It ends early once the job
// stops or restarts, since counters do not compare across that.
func (col *collection) observe(ctx context.Context, first *reading, o CollectOptions) (*window, error) {
	w, previous := newWindow(first), first
	for tries := 1; len(w.refreshes) == 0 || w.elapsed() < o.Window-col.interval/2; tries++ {
		next, err := col.nextReading(ctx, previous)
		if err != nil {
			if tries == windowTries || ctxtime.Sleep(ctx, col.interval) != nil {
				return nil, err
			}
			continue
		}
		previous = next
		step := col.snapshot(w.last(), next)
		interrupted := !next.job.measurable() || hasGap(step, "gap.restarted", "gap.not-started")
		switch usable := col.compares(w.last(), next, step); {
		case interrupted || usable || tries == windowTries && col.inOneCache(w.last()) && col.inOneCache(next):
			w.add(next, col.refreshOf(next, step))
			tries = 0
		case tries == windowTries:
			return nil, &noStacksError{diagnose.NewNote("gap.several-jobmanagers")}
		case len(w.refreshes) == 0:
			// The fault may be in the first reading.
			w = newWindow(next)
		}
		if interrupted {
			break
		}
		if o.Progress != nil {
			o.Progress(w.elapsed())
		}
	}
	return w, nil
}

func (col *collection) windowSnapshot(w *window) *diagnose.Snapshot {
	s := col.snapshot(w.first, w.last())
	col.fillPartitionInput(s, w.latest)
	s.Refreshes = w.refreshes
	if s.Checkpoints != nil {
		s.Checkpoints.InWindow = slices.SortedFunc(maps.Values(w.checkpoints),
			func(a, b diagnose.Checkpoint) int { return cmp.Compare(a.ID, b.ID) })
	}
	return s
}

// nextReading waits for the refresh after last, and reads the job.
func (col *collection) nextReading(ctx context.Context, last *reading) (*reading, error) {
	ctx, cancel := WithTimeout(ctx, col.interval+collectDeadline)
	defer cancel()
	if last.surveyed != nil {
		_ = ctxtime.Sleep(ctx, col.untilAllDue(last)) // a cancelled context fails the next request too
		return col.readAllCaches(ctx, last.refresh)
	}
	if err := ctxtime.Sleep(ctx, last.untilNext(col.interval)-time.Since(last.seen)); err != nil {
		return nil, err
	}
	fresh, err := col.awaitRefresh(ctx, last.refresh, col.interval, false)
	if err != nil {
		return nil, err
	}
	return col.readOnTime(ctx, fresh, secondLatePolls), nil
}

// compares reports whether step, the change from one reading to another, measures every vertex.
func (col *collection) compares(from, to *reading, step *diagnose.Snapshot) bool {
	return col.inOneCache(from) && col.inOneCache(to) && step.Gap(diagnose.DataMetrics).IsZero()
}

func (col *collection) inOneCache(r *reading) bool { return r.surveyed == nil || col.inStep(r) }

func hasGap(s *diagnose.Snapshot, reasons ...string) bool {
	return slices.ContainsFunc(s.Gaps, func(g diagnose.Gap) bool { return slices.Contains(reasons, g.Reason.ID) })
}

// refreshOf is the step that ends at r, with Flink's averages as of then.
func (col *collection) refreshOf(r *reading, step *diagnose.Snapshot) diagnose.Refresh {
	refresh := step.AsRefresh()
	for i := range refresh.Vertices {
		part := &refresh.Vertices[i]
		gauges, in := r.vertices[part.VertexID].aggregates, inGauge
		if c := col.chains[part.VertexID]; c != nil && c.isSource() {
			in = c.sourceMetric() + "PerSecond"
		}
		part.Minute = diagnose.Load{Busy: scale(gauges[busyGauge].Avg.Reading, 0.001), In: gauges[in].Sum.Reading}
	}
	return refresh
}

func (w *window) add(r *reading, step diagnose.Refresh) {
	w.latest = list.Last(append(w.latest, r), readingsForInput)
	w.refreshes = append(w.refreshes, step)
	if r.checkpoints == nil {
		return
	}
	for _, c := range r.checkpoints.Recent {
		ended := c.Triggered.UnixMilli() + int64(c.Duration)
		if c.Status == diagnose.CheckpointInProgress || ended < w.first.job.Now || w.checkpoints[c.ID].Vertices != nil {
			continue
		}
		c.Vertices = slices.Clone(c.Vertices)
		for i := range c.Vertices {
			c.Vertices[i].Subtasks = nil
		}
		w.checkpoints[c.ID] = c
	}
}

// costliest returns the ids of the vertices that take the most time, whose stacks a comparison can use.
func costliest(s *diagnose.Snapshot) (ids []string) {
	// Below this share of time, nearly every sample would show an idle task.
	const leastBusy = 0.05
	time := func(v diagnose.Vertex) float64 { return v.Total.Busy.Value * float64(v.Parallelism) }
	busy := list.Filter(s.Vertices, func(v diagnose.Vertex) bool { return v.Total.Busy.AtLeast(leastBusy) })
	slices.SortStableFunc(busy, func(a, b diagnose.Vertex) int { return cmp.Compare(time(b), time(a)) })
	for _, v := range busy[:min(len(busy), maxSuspects)] {
		ids = append(ids, v.ID)
	}
	return ids
}
