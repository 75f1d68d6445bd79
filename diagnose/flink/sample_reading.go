package flink

import (
	"context"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/redact"
)

// Kafka registers pendingRecords only once it has read something, so a source's
// metrics are listed again now and then.
const relistMillis = int64(time.Hour / time.Millisecond)

// The task totals, as the metric endpoints name them.
const (
	busyTotal          = "accumulateBusyTimeMs"
	idleTotal          = "accumulateIdleTimeMs"
	backpressuredTotal = "accumulateBackPressuredTimeMs"
)

// sampledRun is what stays the same while a job runs with one graph.
type sampledRun struct {
	jobID    string
	started  int64
	vertices []sampledVertex
}

type sampledVertex struct {
	described diagnose.Vertex
	// For a source: the head operator's own name, the prefix of its metrics, the
	// metrics to ask for, and when they were listed.
	head, scope string
	metrics     []string
	listed      int64
	// delay is the gauge of event-time lag, for a source that does not count what waits.
	delay string
}

func newSampledRun(job *jobDetail, shown redact.Level) *sampledRun {
	run, chains := &sampledRun{jobID: job.ID, started: job.Started}, readPlan(job)
	// A sweep keeps these for every job, so no room is left over.
	run.vertices = make([]sampledVertex, 0, len(job.Vertices))
	for _, v := range job.Vertices {
		m := measurement{chain: chains[v.ID], now: &vertexReading{detail: v}}
		run.vertices = append(run.vertices, sampledVertex{described: m.describe(shown), head: m.operators[0].Name})
	}
	return run
}

func (r *sampledRun) describes(job *jobDetail) bool {
	return r != nil && r.jobID == job.ID && r.started == job.Started &&
		slices.EqualFunc(r.vertices, job.Vertices, func(a sampledVertex, b vertexDetail) bool {
			return a.described.ID == b.ID && a.described.Parallelism == b.Parallelism
		})
}

// sampleReading is everything that one sample read.
type sampleReading struct {
	gapList
	// at is the JobManager's clock. running is the job's running time as of the
	// metric refresh, which dates the counters better.
	at          int64
	running     diagnose.Reading
	restarts    diagnose.Reading
	vertices    []vertexSample
	checkpoints *diagnose.Checkpoints
}

type vertexSample struct {
	status       string
	started, age int64
	counters     counters
	// in counts input records, which for a source its task counters leave out.
	in      number
	pending diagnose.Reading
	// delay is in milliseconds, and lagRate the records per second that it is taken to stand for.
	delay   diagnose.Reading
	lagRate float64
	// scope is the prefix of a source's own metrics.
	scope string
	// unlisted is set if the JobManager had no metrics at all for a source.
	unlisted bool
	// These come from Flink's one-minute averages; skew is the peak input over the mean.
	peakBusy, peakBackpressured, skew diagnose.Reading
}

// readSample reads the peaks of inner vertices last, since a sample can do without them.
func (c *Client) readSample(ctx context.Context, job *jobDetail, run *sampledRun) *sampleReading {
	r := &sampleReading{at: job.Now, vertices: make([]vertexSample, len(job.Vertices))}
	var sources, peaks []func()
	for i, v := range job.Vertices {
		r.vertices[i] = vertexSample{
			status: v.Status, started: v.Started, age: v.Duration, counters: v.Counters, in: v.Counters.Read,
		}
		switch read := func() { c.readVertexSample(ctx, r, run, i) }; {
		case !job.measurable() || v.Status != "RUNNING" || !v.Counters.complete():
		case len(run.vertices[i].described.Inputs) == 0:
			sources = append(sources, read)
		default:
			peaks = append(peaks, read)
		}
	}
	restarts := func() {
		values, err := c.metricValues(ctx, jobPath(job.ID)+"/metrics", []string{"numRestarts", "runningTime"})
		r.failed(diagnose.DataFailures, "", err)
		r.restarts, r.running = values["numRestarts"].Value.Reading, values["runningTime"].Value.Reading
	}
	checkpoints := func() {
		var err error
		r.checkpoints, err = c.checkpointSummary(ctx, job.ID, job.Now)
		r.failed(diagnose.DataCheckpoints, "", err)
		if latest := r.checkpoints.LatestCompleted(); latest != nil {
			col := &collection{Client: c, jobID: job.ID}
			r.failed(diagnose.DataPhases, "", col.readCheckpoint(ctx, latest, false))
		}
	}
	var group errgroup.Group
	group.SetLimit(maxSweeping)
	for _, step := range slices.Concat([]func(){restarts, checkpoints}, sources, peaks) {
		group.Go(func() error { step(); return nil })
	}
	_ = group.Wait() // each step notes its own gap
	return r
}

func (c *Client) readVertexSample(ctx context.Context, r *sampleReading, run *sampledRun, i int) {
	vertex, sample := &run.vertices[i], &r.vertices[i]
	path := vertexPath(run.jobID, vertex.described.ID) + "/subtasks/metrics"
	if len(vertex.described.Inputs) == 0 {
		r.failed(diagnose.DataMetrics, vertex.described.ID, c.readSource(ctx, path, vertex, sample, r.at))
		return
	}
	if vertex.described.Parallelism > 1 {
		values, err := c.metricValues(ctx, path, []string{busyGauge, backpressuredGauge, inGauge})
		r.failed(diagnose.DataSubtasks, vertex.described.ID, err)
		sample.setPeaks(values, inGauge)
	}
}

func (c *Client) readSource(
	ctx context.Context, path string, vertex *sampledVertex, sample *vertexSample, now int64,
) error {
	if vertex.scope == "" || now-vertex.listed >= relistMillis || sample.age < relistMillis/4 {
		listed, err := c.metricNames(ctx, path)
		if err != nil {
			return err
		}
		vertex.scope, vertex.listed = operatorScope(vertex.head, listed), now
		vertex.delay = ""
		if vertex.scope != "" && !listed[vertex.scope+"pendingRecords"] {
			head := diagnose.Operator{Name: vertex.head, MetricGroups: metricGroups(vertex.scope, listed)}
			vertex.delay = chooseSourceMetrics(head, vertex.scope, listed).delay
		}
		vertex.metrics = slices.DeleteFunc([]string{
			busyGauge, backpressuredGauge, busyTotal, idleTotal, backpressuredTotal,
			vertex.scope + "numRecordsOut", vertex.scope + outGauge, vertex.scope + "pendingRecords", vertex.delay,
		}, func(name string) bool { return !listed[name] })
	}
	values, err := c.metricValues(ctx, path, vertex.metrics)
	if err != nil {
		return err
	}
	if len(values) == 0 {
		// If one of the names is no longer known, Flink returns no values at all.
		vertex.listed, sample.unlisted = 0, true
	}
	sample.setPeaks(values, vertex.scope+outGauge)
	sample.in, sample.pending = number{}, values[vertex.scope+"pendingRecords"].Sum.Reading
	sample.delay = values[vertex.delay].Max.Reading
	if vertex.scope != "" {
		sample.in, sample.scope = values[vertex.scope+"numRecordsOut"].Sum, vertex.scope
	}
	// A refresh may have arrived since the job's details, and time per record
	// needs both from the same one.
	if idle, backpressured := values[idleTotal].Sum, values[backpressuredTotal].Sum; idle.Known && backpressured.Known {
		sample.counters.Busy = values[busyTotal].Sum
		sample.counters.Idle, sample.counters.Backpressured = idle, backpressured
	}
	return nil
}

func (v *vertexSample) setPeaks(values map[string]metric, rate string) {
	v.peakBusy = scale(values[busyGauge].Max.Reading, 0.001)
	v.peakBackpressured = scale(values[backpressuredGauge].Max.Reading, 0.001)
	v.skew = diagnose.Measured(values[rate].Max.Value / values[rate].Avg.Value)
}

// unusable returns the id of the message that says why the counters mean nothing.
func (v vertexSample) unusable() string {
	switch {
	case v.status == "FINISHED":
		return ""
	case v.status != "RUNNING":
		return "gap.not-started"
	case v.counters.tooOld():
		return "gap.too-old"
	case !v.counters.complete():
		return "gap.metrics-incomplete"
	}
	return ""
}

func (r *sampleReading) windowSince(before *sampleReading) float64 {
	if ran := r.running.Value - before.running.Value; before.running.Known && r.running.Known && ran > 0 {
		return ran
	}
	return float64(r.at - before.at)
}

func (r *sampleReading) restartedSince(before *sampleReading) bool {
	for i, v := range r.vertices {
		old := before.vertices[i]
		wentBack := v.in.Known && v.in.Value < old.in.Value || v.counters.Idle.Value < old.counters.Idle.Value
		if v.status == "RUNNING" && (v.started != old.started || wentBack) {
			return true
		}
	}
	return false
}

// frozenSince reports whether the metrics of some vertex have not been refreshed.
// A task's clock moves even while it does nothing.
func (r *sampleReading) frozenSince(before *sampleReading) bool {
	for i, v := range r.vertices {
		clock := v.counters.clock()
		if v.status == "RUNNING" && clock.Known && clock == before.vertices[i].counters.clock() {
			return true
		}
	}
	return r.running.Value > 0 && r.running == before.running
}

// fill sets the vertex's load over a window in milliseconds. waited is the time between
// the two samples, which is nearer the truth if the window is from another JobManager.
func (v vertexSample) fill(out *diagnose.Vertex, before vertexSample, window, waited float64) {
	if v.status != "RUNNING" {
		return
	}
	tasks, now, old := float64(out.Parallelism), v.counters, before.counters
	// The tasks' own clock is exact even when a TaskManager answered late. It
	// is off if some have finished, or if Flink 1.18 has counted so many waits
	// twice that busy time is clamped at 0.
	own := (now.clock().Value - old.clock().Value) / tasks
	offBy := min(math.Abs(own-window), math.Abs(own-waited))
	if now.Busy.Value > 0 && old.Busy.Value > 0 && own > 0 && offBy <= freshMillis {
		window = own
	}
	spent := func(before, now number) diagnose.Reading {
		if !before.Known || !now.Known {
			return diagnose.Reading{}
		}
		return diagnose.Measured(min(max(now.Value-before.Value, 0)/(window*tasks), 1))
	}
	out.Total = diagnose.Load{
		Busy: spent(old.Busy, now.Busy), Idle: spent(old.Idle, now.Idle),
		Backpressured: spent(old.Backpressured, now.Backpressured),
		In:            scale(growth(before.in, v.in), 1000/window),
		Out:           scale(growth(old.Written, now.Written), 1000/window),
	}
	out.Peak = out.Total
	if out.Parallelism > 1 {
		out.Peak = diagnose.Load{Busy: v.peakBusy, Backpressured: v.peakBackpressured}
		if v.skew.Known {
			out.Peak.In = scale(out.Total.In, v.skew.Value/tasks)
		}
	}
	if out.Backlog != nil && before.pending.Known {
		out.Backlog.Growth = diagnose.Measured((v.pending.Value - before.pending.Value) * 1000 / window)
	}
}

// estimateBacklog turns a source's event-time lag into records, once its load is filled in.
func (v *vertexSample) estimateBacklog(out *diagnose.Vertex, before vertexSample) {
	const heldBack = 0.5
	// Flink reports -1 until the reader has had a record.
	if !v.delay.AtLeast(0) || !out.Total.In.Known {
		return
	}
	// The rate may move only as the delay does, or its noise would read as a change of lag.
	switch rate := out.Total.In.Value; {
	case rate == 0 && out.Total.Busy.Value+out.Total.Backpressured.Value < heldBack:
		v.lagRate = 0 // The table is quiet, and the gauge is that of its last change.
	case v.delay.Value > before.delay.Value || before.lagRate == 0:
		v.lagRate = max(before.lagRate, rate)
	default:
		v.lagRate = min(before.lagRate, rate)
	}
	out.Backlog = &diagnose.Backlog{Records: scale(v.delay, v.lagRate/1000)}
}
