package flink

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
)

const (
	// sampleDeadline bounds one reading, however Flink behaves. What is unread by then is a gap.
	sampleDeadline = 30 * time.Second
	// Metrics that lag their task's clock by more than this predate the last refresh.
	freshMillis = 12_000
	// Flink books an open wait only every 5 s, so a shorter window says little.
	shortestWindowMillis = 8_000
	// Counters that have stood still for this long are stale, not merely unrefreshed.
	staleMillis = 30_000
)

// Cursor carries one job's counters from one Sample to the next. Start with the
// zero Cursor, and use it for one Sample at a time.
type Cursor struct {
	run      *sampledRun
	previous *sampleReading
	// restarts is Flink's count, and restarted the job's Now when it last rose.
	restarts  diagnose.Reading
	restarted int64
	// failures is the exception history as of that count, unless failuresErr is set.
	failures    []diagnose.Failure
	failuresErr error
	// cluster is read when state grows, and again after a restart, which a change of memory takes.
	cluster diagnose.Cluster
}

// Sample is the cheap look that a sweep takes: one fresh reading with no subtask
// rows or stacks, and rates since the cursor's. The Snapshot has no Window, and
// so no rates, if the job has restarted or too little time has passed.
func (c *Client) Sample(ctx context.Context, jobID string, cursor *Cursor) (*diagnose.Snapshot, error) {
	job, now, err := cursor.read(ctx, c, jobID)
	for tries := 2; err == nil && tries > 0 && cursor.mixesCaches(job, now); tries-- {
		_ = ctxtime.Sleep(ctx, settledMillis*time.Millisecond) // a cancelled context fails the next request too
		job, now, err = cursor.read(ctx, c, jobID)
	}
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	// Flink 1.x counts rescales as restarts, and only the history tells them apart.
	if now.restarts.Above(0) && now.restarts != cursor.restarts {
		cursor.failures, cursor.failuresErr = c.exceptionHistory(ctx, jobID)
	}
	now.failed(diagnose.DataFailures, "", cursor.failuresErr)
	if !cursor.cluster.Heap.Known && stateGrows(now.checkpoints) {
		cursor.cluster = c.readHeaps(ctx)
	}
	s := &diagnose.Snapshot{
		Format:      diagnose.SnapshotFormat,
		Taken:       time.UnixMilli(job.Now).UTC(),
		Job:         job.describe(c.name),
		Cluster:     cursor.cluster,
		Checkpoints: now.checkpoints,
		Failures:    &diagnose.Failures{Restarts: now.restarts, Recent: cursor.failures},
	}
	cursor.advance(s, now)
	c.swept.keep(jobID, cursor.previous)
	s.Gaps = sortGaps(now.gaps)
	return s, nil
}

func (cur *Cursor) read(ctx context.Context, c *Client, jobID string) (*jobDetail, *sampleReading, error) {
	ctx, cancel := WithTimeout(ctx, sampleDeadline)
	defer cancel()
	job, err := c.freshDetail(ctx, jobID)
	if err != nil {
		return nil, nil, err
	}
	if !cur.run.describes(job) {
		*cur = Cursor{run: newSampledRun(job, c.exceptionText)}
	}
	return job, c.readSample(ctx, job, cur.run), nil
}

// freshDetail reads the job, and waits for a refresh only if its metrics are
// old. All jobs of a cluster share one refresh, so few ever wait.
func (c *Client) freshDetail(ctx context.Context, jobID string) (*jobDetail, error) {
	job := new(jobDetail)
	if err := c.get(ctx, jobPath(jobID), job); err != nil {
		return nil, err
	}
	if !job.measurable() || job.provablyFresh() {
		return job, nil
	}
	fresh, err := c.awaitRefresh(ctx, refresh{job: job}, defaultRefreshInterval, true)
	return fresh.job, err
}

// provablyFresh compares the tasks' own clocks with their ages.
func (j *jobDetail) provablyFresh() bool {
	clocked := false
	for _, v := range j.Vertices {
		if v.Status != "RUNNING" || v.Counters.Busy.Value <= 0 {
			continue
		}
		clocked = true
		if float64(v.Duration)-v.Counters.clock().Value/float64(v.Parallelism) > freshMillis {
			return false
		}
	}
	return clocked && j.complete()
}

// advance fills in the vertices, and keeps the reading if the next sample's
// rates should start from it.
func (cur *Cursor) advance(s *diagnose.Snapshot, now *sampleReading) {
	if cur.restarts.Known && now.restarts.Known && now.restarts.Value != cur.restarts.Value {
		// Restarting one region resets only some of the counters in a sum.
		cur.previous, cur.restarted, cur.cluster = nil, now.at, diagnose.Cluster{}
	}
	if now.restarts.Known {
		cur.restarts = now.restarts
	}
	usable := s.Job.Running()
	for i, v := range now.vertices {
		described := cur.run.vertices[i].described
		described.State, described.Age = v.status, diagnose.Millis(max(min(v.age, now.at-cur.restarted), 0))
		if v.pending.Known {
			described.Backlog = &diagnose.Backlog{Records: v.pending}
		}
		s.Vertices = append(s.Vertices, described)
		if reason := v.unusable(); reason != "" && s.Job.Running() {
			now.note(diagnose.DataMetrics, described.ID, diagnose.NewNote(reason))
		}
	}
	if !usable || slices.ContainsFunc(now.gaps, func(g diagnose.Gap) bool { return g.Data == diagnose.DataMetrics }) {
		return
	}
	if before := cur.previous; before != nil {
		waited := float64(now.at - before.at)
		switch window := now.windowSince(before); {
		case now.restartedSince(before):
			cur.cluster = diagnose.Cluster{}
		case waited >= staleMillis && now.frozenSince(before):
			now.note(diagnose.DataMetrics, "", diagnose.NewNote("gap.metrics-stale"))
			return
		case window < shortestWindowMillis || now.frozenSince(before):
			return
		default:
			s.Window = diagnose.Millis(window)
			for i := range s.Vertices {
				now.vertices[i].fill(&s.Vertices[i], before.vertices[i], window, waited)
				now.vertices[i].estimateBacklog(&s.Vertices[i], before.vertices[i])
			}
		}
	}
	cur.previous = &sampleReading{at: now.at, running: now.running, vertices: now.vertices}
}

// FlameGraph returns Flink's own flame graph of a whole vertex. Unlike Profile it
// never falls back to thread dumps, so it is safe to call on a healthy job.
func (c *Client) FlameGraph(ctx context.Context, jobID, vertexID string) (*diagnose.Profile, error) {
	job := new(jobDetail)
	if err := c.get(ctx, jobPath(jobID), job); err != nil {
		return nil, err
	}
	s, whole := c.newSampler(job, defaultRefreshInterval), target{vertexID: vertexID, subtask: diagnose.AllSubtasks}
	first, err := s.askFlameGraph(ctx, whole, "on_cpu")
	if err == nil {
		err = s.awaitFlameGraph(ctx, whole, first)
	}
	if err != nil {
		return nil, err
	}
	return &s.profiles[0], nil
}
