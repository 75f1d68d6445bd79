package flink

import (
	"cmp"
	"math"
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/redact"
)

// measurement works out one vertex's load. Without before it is a first look.
type measurement struct {
	*chain
	before, now *vertexReading
	// window is in milliseconds.
	window float64
}

func (m measurement) describe(shown redact.Level) diagnose.Vertex {
	d := m.now.detail
	v := diagnose.Vertex{
		ID: d.ID, Name: shown.Plan(d.Name), State: d.Status,
		Parallelism: d.Parallelism, MaxParallelism: d.MaxParallelism,
		SlotSharingGroup: d.SlotSharingGroup, Age: diagnose.Millis(max(d.Duration, 0)), Inputs: m.inputs,
		Starting: m.now.starting,
	}
	for _, op := range m.operators {
		op.Name, op.Plan = shown.Plan(op.Name), shown.Plan(op.Plan)
		v.Operators = append(v.Operators, op)
	}
	for _, sub := range m.now.subtasks {
		v.Restore = max(v.Restore, diagnose.Millis(sub.Spent.Initializing))
		if sub.Status != "FINISHED" && sub.Spent.Running.Known {
			v.Age = min(v.Age, diagnose.Millis(max(sub.Spent.Running.Value, 0)))
		}
	}
	return v
}

// unusable returns the id of the message that says why the metrics mean nothing.
func (m measurement) unusable() string {
	now := m.now.detail
	switch {
	case now.Status != "RUNNING":
		return "gap.not-started"
	case now.Counters.tooOld():
		return "gap.too-old"
	case m.window > 0 && m.restarted():
		return "gap.restarted"
	case !now.Counters.complete() || m.window > 0 && !m.before.detail.Counters.complete():
		return "gap.metrics-incomplete"
	case m.window > 0 && m.stale():
		return "gap.metrics-stale"
	}
	return ""
}

// stale reports whether a task's clock stood still, which would read as no traffic.
func (m measurement) stale() bool {
	stood := func(before, now counters) bool { return now.clock().Known && now == before }
	for i, row := range m.now.subtasks[:min(len(m.now.subtasks), len(m.before.subtasks))] {
		if row.Status == "RUNNING" && stood(m.before.subtasks[i].Counters, row.Counters) {
			return true
		}
	}
	return stood(m.before.detail.Counters, m.now.detail.Counters)
}

// elapsed is the time in milliseconds between two readings of n tasks. Their own
// clock is exact even when a TaskManager answered late. It breaks once busy time
// is clamped at 0, as when Flink 1.18 counts waits twice.
func (m measurement) elapsed(before, now counters, n int) float64 {
	if before.Busy.Value > 0 && now.Busy.Value > 0 {
		return (now.clock().Value - before.clock().Value) / float64(n)
	}
	return m.window
}

// vertexElapsed is elapsed for the vertex's running subtasks.
func (m measurement) vertexElapsed() float64 {
	if len(m.now.subtasks) == 0 || len(m.now.subtasks) != len(m.before.subtasks) {
		return m.window
	}
	total, running := 0.0, 0.0
	for i, row := range m.now.subtasks {
		if row.Status == "RUNNING" {
			total, running = total+m.elapsed(m.before.subtasks[i].Counters, row.Counters, 1), running+1
		}
	}
	return total / running
}

// aggregatesElapsed is the time between the two readings of the aggregates; NaN if they are of one refresh.
func (m measurement) aggregatesElapsed() float64 {
	var elapsed float64
	for _, name := range taskTotals {
		before, now := m.before.aggregates[name].Avg, m.now.aggregates[name].Avg
		if !before.Known || !now.Known || name == busyTotal && (before.Value <= 0 || now.Value <= 0) {
			return m.vertexElapsed()
		}
		elapsed += now.Value - before.Value
	}
	// Finished subtasks, whose clocks stand still, pull the mean down.
	if m.now.detail.Tasks.Finished > 0 {
		return m.vertexElapsed()
	}
	if elapsed < 1000 {
		return math.NaN()
	}
	return elapsed
}

func (m measurement) restarted() bool {
	if m.before == nil {
		return true
	}
	before, now := m.before.detail, m.now.detail
	if before.Started != now.Started || before.Parallelism != now.Parallelism {
		return true
	}
	was, is := m.before.subtasks, m.now.subtasks
	sameAttempt := func(a, b subtaskDetail) bool { return a.Attempt == b.Attempt }
	if len(was) == len(is) && !slices.EqualFunc(was, is, sameAttempt) {
		return true
	}
	return now.Counters.complete() && now.Counters.Read.Value < before.Counters.Read.Value
}

func (m measurement) fill(v *diagnose.Vertex) {
	gauges := m.now.aggregates
	v.Peak = diagnose.Load{
		Busy:          scale(gauges[busyGauge].Max.Reading, 0.001),
		Idle:          scale(gauges[idleGauge].Max.Reading, 0.001),
		Backpressured: scale(gauges[backpressuredGauge].Max.Reading, 0.001),
		In:            scale(gauges[inGauge].Max.Reading, m.meterCorrection()),
		Out:           scale(gauges[outGauge].Max.Reading, m.meterCorrection()),
	}
	v.Total = diagnose.Load{
		Busy:          scale(gauges[busyGauge].Avg.Reading, 0.001),
		Idle:          scale(gauges[idleGauge].Avg.Reading, 0.001),
		Backpressured: scale(gauges[backpressuredGauge].Avg.Reading, 0.001),
		In:            scale(gauges[inGauge].Sum.Reading, m.meterCorrection()),
		Out:           scale(gauges[outGauge].Sum.Reading, m.meterCorrection()),
	}
	if m.window > 0 {
		before, now := m.before.detail.Counters, m.now.detail.Counters
		v.Total = m.loadBetween(before, now, v.Parallelism, m.vertexElapsed(), v.Total)
	}
	m.fillOperators(v)
	m.fillSignals(v)
	if m.isSource() {
		v.Total.In, v.Peak.In = v.Operators[0].Out, diagnose.Reading{}
	}
	m.fillSubtasks(v)
	m.fillSource(v)
}

// meterCorrection corrects the rates of a young task, which Flink still divides by 60 s.
func (m measurement) meterCorrection() float64 {
	const tick, minute = 5000.0, 60000.0
	age := float64(m.now.detail.Duration)
	if clock := m.now.detail.Counters.clock(); clock.Known {
		age = clock.Value / float64(m.now.detail.Parallelism)
	}
	return minute / min(max(age-tick/2, tick), minute)
}

// loadBetween is the load of n tasks between two readings of their counters.
func (m measurement) loadBetween(before, now counters, n int, elapsed float64, gauges diagnose.Load) diagnose.Load {
	if !(elapsed > 0) || !before.complete() || !now.complete() {
		return diagnose.Load{}
	}
	load := gauges
	load.In = scale(growth(before.Read, now.Read), 1000/elapsed)
	load.Out = scale(growth(before.Written, now.Written), 1000/elapsed)
	// An open wait is booked only every 5 s, so a short window says little about time.
	if m.window < 8000 {
		return load
	}
	waited := func(before, now number) float64 { return min(max(now.Value-before.Value, 0)/elapsed/float64(n), 1) }
	idle, backpressured := waited(before.Idle, now.Idle), waited(before.Backpressured, now.Backpressured)
	load.Idle, load.Backpressured = diagnose.Measured(idle), diagnose.Measured(backpressured)
	if now.Busy.Known {
		load.Busy = diagnose.Measured(max(1-idle-backpressured, 0))
	}
	return load
}

func (m measurement) fillOperators(v *diagnose.Vertex) {
	for i, scope := range m.scopes {
		if scope == "" {
			continue
		}
		op := &v.Operators[i]
		op.In, op.Out = m.rate(scope+"numRecordsIn"), m.rate(scope+"numRecordsOut")
		hits, misses := m.now.aggregates[scope+"cache.hitCount"].Sum, m.now.aggregates[scope+"cache.missCount"].Sum
		op.CacheHitRate = diagnose.Measured(hits.Value / (hits.Value + misses.Value))
		if pending := m.now.aggregates[scope+"pendingRecords"].Sum; i == 0 && pending.Known {
			v.Backlog = &diagnose.Backlog{Records: pending.Reading}
			if m.window > 0 && m.before.aggregates[scope+"pendingRecords"].Sum.Known {
				grown := pending.Value - m.before.aggregates[scope+"pendingRecords"].Sum.Value
				v.Backlog.Growth = diagnose.Measured(grown * 1000 / m.aggregatesElapsed())
			}
		}
	}
}

// rate is how fast a counter grows, summed over the subtasks.
func (m measurement) rate(counter string) diagnose.Reading {
	if m.window == 0 || !m.listed() {
		return scale(m.now.aggregates[counter+"PerSecond"].Sum.Reading, m.meterCorrection())
	}
	return scale(growth(m.before.aggregates[counter].Sum, m.now.aggregates[counter].Sum), 1000/m.aggregatesElapsed())
}

func (m measurement) fillSubtasks(v *diagnose.Vertex) {
	rows := m.now.subtasks
	if len(rows) != v.Parallelism || m.window > 0 && len(m.before.subtasks) != len(rows) {
		return
	}
	gauges := make(map[int]diagnose.Load, len(rows))
	for _, g := range m.now.gauges.Subtasks {
		gauges[g.Index] = diagnose.Load{
			Busy: g.Busy.Reading, Idle: g.Idle.Reading, Backpressured: g.Backpressured.Reading,
		}
	}
	var records float64
	for i, row := range rows {
		sub := diagnose.Subtask{
			Index: i, TaskManager: row.TaskManager, Finished: row.Status == "FINISHED", Load: gauges[i],
		}
		sub.BusyMinute, sub.BackpressuredMinute, sub.Records = sub.Busy, sub.Backpressured, row.Counters.Read.Reading
		sub.BusyEver = scale(row.Counters.Busy.Reading, 1/row.Counters.clock().Value)
		sub.InMinute = scale(m.now.minuteRates[subtaskMetric(i, inGauge)].Value.Reading, m.meterCorrection())
		elapsed := m.window
		if m.window > 0 && !sub.Finished {
			elapsed = m.elapsed(m.before.subtasks[i].Counters, row.Counters, 1)
			sub.Load = m.loadBetween(m.before.subtasks[i].Counters, row.Counters, 1, elapsed, sub.Load)
			sub.Chained = scale(m.hopGrowth(i), 1000/elapsed)
			sub.Reached = m.reached(i, elapsed)
			sub.WatermarkIn = m.watermark(i, "currentInputWatermark")
			sub.WatermarkOut = m.watermark(i, m.outputWatermarkMetric())
		}
		if m.isSource() {
			read := subtaskMetric(i, m.sourceMetric())
			sub.Records, sub.In = m.now.perSubtask[read].Value.Reading, diagnose.Reading{}
			if m.window > 0 {
				sub.In = scale(growth(m.before.perSubtask[read].Value, m.now.perSubtask[read].Value), 1000/elapsed)
			}
		}
		records += sub.Records.Value
		v.Subtasks = append(v.Subtasks, sub)
	}
	var peak diagnose.Load
	for i := range v.Subtasks {
		sub := &v.Subtasks[i]
		// Lifetime counts would hide a key that has only just become hot.
		if m.window == 0 && sub.Records.Known && (!m.now.needsRates() || m.now.asked&ratesPart != 0) {
			// Without the minute's rate, a first look shares the vertex's out by lifetime counts.
			sub.In = cmp.Or(sub.InMinute, scale(v.Total.In, sub.Records.Value/max(records, 1)))
		}
		peak = diagnose.Load{
			Busy:          higher(peak.Busy, sub.Busy),
			Idle:          higher(peak.Idle, sub.Idle),
			Backpressured: higher(peak.Backpressured, sub.Backpressured),
			In:            higher(peak.In, sub.In),
			Out:           higher(peak.Out, sub.Out),
		}
	}
	if peak.Backpressured.Known {
		v.Peak = peak
	} else {
		v.Subtasks = nil
	}
}

func (m measurement) hopGrowth(subtask int) (total diagnose.Reading) {
	for _, metric := range m.hopMetrics() {
		name := subtaskMetric(subtask, metric)
		if grown := growth(m.before.hops[name].Value, m.now.hops[name].Value); grown.Known {
			total = diagnose.Measured(total.Value + grown.Value)
		}
	}
	return total
}

func (m measurement) watermark(subtask int, metric string) *diagnose.Watermark {
	name := subtaskMetric(subtask, metric)
	before, now := m.before.perSubtask[name].Value, m.now.perSubtask[name].Value
	if !before.Known || !now.Known {
		return nil
	}
	orNone := func(n number) diagnose.Reading {
		if n.Value <= math.MinInt64 {
			return diagnose.Reading{}
		}
		return n.Reading
	}
	return &diagnose.Watermark{Before: orNone(before), After: orNone(now)}
}

// growth is a counter's increase; unknown if it was reset.
func growth(before, now number) diagnose.Reading {
	if !before.Known || !now.Known || now.Value < before.Value {
		return diagnose.Reading{}
	}
	return diagnose.Measured(now.Value - before.Value)
}

func scale(r diagnose.Reading, by float64) diagnose.Reading {
	if !r.Known {
		return r
	}
	return diagnose.Measured(r.Value * by)
}

func higher(a, b diagnose.Reading) diagnose.Reading {
	if !a.Known || b.Known && b.Value > a.Value {
		return b
	}
	return a
}
