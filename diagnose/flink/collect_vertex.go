package flink

import (
	"context"
	"math/bits"
	"slices"
	"strconv"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// This file has the requests about one vertex.

// Task metrics that Flink averages over the last minute.
const (
	busyGauge          = "busyTimeMsPerSecond"
	idleGauge          = "idleTimeMsPerSecond"
	backpressuredGauge = "backPressuredTimeMsPerSecond"
	inGauge            = "numRecordsInPerSecond"
	outGauge           = "numRecordsOutPerSecond"
)

// taskGauges are those that every task has, so that they need not be listed first.
var taskGauges = []string{busyGauge, idleGauge, backpressuredGauge, inGauge, outGauge}

// taskTotals add up to a task's age.
var taskTotals = []string{busyTotal, idleTotal, backpressuredTotal}

// parts is a set of the things that can be read of a vertex.
type parts uint8

const (
	// gaugesPart is the aggregates of the taskGauges alone.
	gaugesPart parts = 1 << iota
	// operatorsPart adds those of the operators' metrics, and the signals.
	operatorsPart
	// rowsPart is each subtask's counters and time shares.
	rowsPart
	// ratesPart is each subtask's input over the last minute, if the vertex is busy.
	ratesPart
	// perSubtaskPart is each subtask's watermarks, and its operators' counters.
	perSubtaskPart

	aggregatesPart = gaugesPart | operatorsPart
	allParts       = aggregatesPart | rowsPart | ratesPart | perSubtaskPart
)

type vertexReading struct {
	detail vertexDetail
	chain  *chain
	// feeders and consumers are its running neighbours.
	feeders, consumers []*vertexReading
	// asked has the parts that were asked for, whether or not they came.
	asked parts
	// recentBusy is its mean busy time since the first reading, by the job's counters; 0 in the first.
	recentBusy float64

	aggregates map[string]metric
	subtasks   []subtaskDetail
	// rowsAt is when subtasks came.
	rowsAt time.Time
	gauges backpressureDetail
	// perSubtask is keyed "<index>.<metric>".
	perSubtask map[string]metric
	// minuteRates and hops are keyed in the same way.
	minuteRates, hops map[string]metric
	signals           map[string]metric
	starting          []diagnose.StartingSubtask
}

// busy and backpressured are the highest shares of the last minute on any subtask; 0 if unknown.
func (v *vertexReading) busy() float64 { return v.aggregates[busyGauge].Max.Value / 1000 }

func (v *vertexReading) backpressured() float64 {
	return v.aggregates[backpressuredGauge].Max.Value / 1000
}

// requests is about how many the step takes.
func (s step) requests() int {
	const subtasksPerRequest = 70
	n := bits.OnesCount8(uint8(s.want))
	if s.want&perSubtaskPart != 0 {
		n += 1 + s.detail.Parallelism/subtasksPerRequest
	}
	return n
}

// needsRates reports whether the vertex is busy enough for its subtasks' input to be judged.
func (v *vertexReading) needsRates() bool { return v.busy() >= suspectBusy && !v.chain.isSource() }

func (col *collection) readParts(ctx context.Context, r *reading, s step) {
	v, id := s.vertexReading, s.detail.ID
	path, needsRates := vertexPath(col.jobID, id), v.needsRates()
	if !needsRates {
		s.want &^= ratesPart
	}
	v.asked |= s.want
	when := func(part parts, read func(context.Context)) func(context.Context) {
		if s.want&part == 0 {
			return func(context.Context) {}
		}
		return read
	}
	// The rules can do without these two, so a failure is no gap.
	rates := when(ratesPart, func(ctx context.Context) {
		if v.detail.Parallelism > 1 {
			v.minuteRates, _ = col.metricValues(ctx, path+"/metrics", forSubtasks(v.detail.Parallelism, inGauge))
		}
	})
	hops := when(perSubtaskPart, func(ctx context.Context) {
		const maxHopMetrics = 300
		if names := forSubtasks(v.detail.Parallelism, v.chain.hopMetrics()...); needsRates && len(names) <= maxHopMetrics {
			v.hops, _ = col.metricValues(ctx, path+"/metrics", names)
		}
	})
	inParallel(ctx, rates,
		when(rowsPart, func(ctx context.Context) {
			var err error
			v.subtasks, err = col.subtaskRows(ctx, col.jobID, id)
			v.rowsAt = time.Now()
			r.failed(diagnose.DataSubtasks, id, err)
		}),
		when(rowsPart, func(ctx context.Context) {
			// With two readings the counters can stand in for these.
			if col.get(ctx, path+"/backpressure", &v.gauges) != nil {
				v.gauges = backpressureDetail{}
			}
		}),
		func(ctx context.Context) {
			if s.want&operatorsPart != 0 && r.failed(diagnose.DataMetrics, id, col.listMetrics(ctx, r, v)) {
				s.want &^= aggregatesPart
			}
			inParallel(ctx, hops,
				when(aggregatesPart, func(ctx context.Context) { r.failed(diagnose.DataMetrics, id, col.readAggregates(ctx, v)) }),
				when(operatorsPart, func(ctx context.Context) { col.readSignals(ctx, v) }),
				when(perSubtaskPart, func(ctx context.Context) {
					r.failed(diagnose.DataWatermarks, id, col.readPerSubtask(ctx, v))
				}),
			)
		},
	)
}

func (col *collection) aggregatesPath(v *vertexReading) string {
	return vertexPath(col.jobID, v.detail.ID) + "/subtasks/metrics"
}

func (col *collection) listMetrics(ctx context.Context, r *reading, v *vertexReading) error {
	if v.chain.listed() {
		return nil
	}
	listed, err := col.metricNames(ctx, col.aggregatesPath(v))
	if err != nil {
		return err
	}
	v.chain.chooseMetrics(listed)
	v.chain.signals = v.chain.chooseSignals(listed)
	// A large job's reading can outlast a refresh, so its answers carry the tasks' own clock.
	if !r.isSmall() {
		v.chain.metrics = append(v.chain.metrics, list.Filter(taskTotals, func(name string) bool { return listed[name] })...)
	}
	return nil
}

// readAggregates keeps what the vertex has if nothing comes.
func (col *collection) readAggregates(ctx context.Context, v *vertexReading) error {
	names := v.chain.metrics
	if v.asked&operatorsPart == 0 {
		names = taskGauges
		// A sweep has found what counts the source's input.
		if count := v.chain.sourceMetric(); count != "" {
			names = append(slices.Clone(names), count+"PerSecond")
		}
	}
	values, err := col.metricValues(ctx, col.aggregatesPath(v), names)
	if len(values) > 0 {
		v.aggregates = values
	}
	return err
}

func (col *collection) readPerSubtask(ctx context.Context, v *vertexReading) (err error) {
	path, c := vertexPath(col.jobID, v.detail.ID), v.chain
	names := forSubtasks(v.detail.Parallelism, c.outputWatermarkMetric(), c.sourceMetric(), c.source.delay)
	names = append(names, forSubtasks(v.detail.Parallelism, c.fetchMetrics(v.detail.Parallelism)...)...)
	v.perSubtask, err = col.metricValues(ctx, path+"/metrics", names)
	if err != nil || c.isSource() {
		return err
	}
	var watermarks []metric
	err = col.get(ctx, path+"/watermarks", &watermarks)
	for _, m := range watermarks {
		v.perSubtask[m.ID] = m
	}
	return err
}

func (c *Client) subtaskRows(ctx context.Context, jobID, vertexID string) ([]subtaskDetail, error) {
	var answer struct {
		Subtasks []subtaskDetail `json:"subtasks"`
	}
	if err := c.get(ctx, vertexPath(jobID, vertexID), &answer); err != nil {
		return nil, err
	}
	slices.SortFunc(answer.Subtasks, func(a, b subtaskDetail) int { return a.Index - b.Index })
	return answer.Subtasks, nil
}

// forSubtasks names each subtask's copy of the metrics, leaving out empty names.
func forSubtasks(parallelism int, metrics ...string) (names []string) {
	for _, name := range metrics {
		for i := 0; i < parallelism && name != ""; i++ {
			names = append(names, subtaskMetric(i, name))
		}
	}
	return names
}

func subtaskMetric(index int, name string) string { return strconv.Itoa(index) + "." + name }
