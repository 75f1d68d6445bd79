package flink

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

// Subtask rows are read for the most loaded vertices until either budget is spent.
const (
	maxDetailedVertices = 24
	maxDetailedSubtasks = 6000
)

// Task metrics that Flink averages over the last minute.
const (
	busyGauge          = "busyTimeMsPerSecond"
	idleGauge          = "idleTimeMsPerSecond"
	backpressuredGauge = "backPressuredTimeMsPerSecond"
	inGauge            = "numRecordsInPerSecond"
	outGauge           = "numRecordsOutPerSecond"
)

// reading is everything read under one refresh of the metrics.
type reading struct {
	refresh
	gapList
	// seen is when the refresh was seen, on our own clock.
	seen         time.Time
	vertices     map[string]*vertexReading
	taskManagers []taskManagerReading
	checkpoints  *diagnose.Checkpoints
	failures     *diagnose.Failures
}

type vertexReading struct {
	detail     vertexDetail
	aggregates map[string]metric
	subtasks   []subtaskDetail
	gauges     backpressureDetail
	// perSubtask is keyed "<index>.<metric>".
	perSubtask map[string]metric
	// minuteRates is keyed in the same way.
	minuteRates map[string]metric
}

// chain is what does not change about a vertex during a collection.
type chain struct {
	inputs    []diagnose.Input
	operators []diagnose.Operator
	// feeds is set if another vertex reads this one's output.
	feeds bool
	// scopes has each operator's metric prefix; "" if it has none of its own.
	scopes   []string
	metrics  []string
	detailed bool
}

func (col *collection) read(ctx context.Context, fresh refresh) *reading {
	r := &reading{refresh: fresh, seen: time.Now(), vertices: map[string]*vertexReading{}}
	isFirst := col.chains == nil
	if isFirst {
		col.chains = readPlan(fresh.job)
	}
	var running []*vertexReading
	for _, v := range fresh.job.Vertices {
		r.vertices[v.ID] = &vertexReading{detail: v}
		if fresh.job.measurable() && v.Status == "RUNNING" && col.chains[v.ID] != nil {
			running = append(running, r.vertices[v.ID])
		}
	}

	var round []func(context.Context)
	for _, v := range running {
		round = append(round, func(ctx context.Context) {
			r.failed(diagnose.DataMetrics, v.detail.ID, col.readAggregates(ctx, v))
		})
	}
	inParallel(ctx, round...)
	if isFirst {
		col.chooseDetailed(running)
	}

	round = nil
	for _, v := range running {
		if col.chains[v.detail.ID].detailed {
			round = append(round, col.subtaskSteps(r, v)...)
		}
	}
	inParallel(ctx, round...)

	inParallel(ctx,
		func(ctx context.Context) { col.readTaskManagers(ctx, r, running) },
		func(ctx context.Context) { r.checkpoints = col.readCheckpoints(ctx, r) },
		func(ctx context.Context) { r.failures = col.readFailures(ctx, r) },
	)
	return r
}

func readPlan(job *jobDetail) map[string]*chain {
	nodes := make(map[string]planNode, len(job.Plan.Nodes))
	for _, node := range job.Plan.Nodes {
		nodes[node.ID] = node
	}
	chains := make(map[string]*chain, len(job.Vertices))
	for _, v := range job.Vertices {
		c := &chain{operators: parseChain(v.Name, nodes[v.ID].Description)}
		c.scopes = make([]string, len(c.operators))
		for _, input := range nodes[v.ID].Inputs {
			c.inputs = append(c.inputs, diagnose.Input{From: input.ID, Ship: input.Ship})
		}
		chains[v.ID] = c
	}
	for _, c := range chains {
		for _, input := range c.inputs {
			if from := chains[input.From]; from != nil {
				from.feeds = true
			}
		}
	}
	return chains
}

func (col *collection) readAggregates(ctx context.Context, v *vertexReading) (err error) {
	path := vertexPath(col.jobID, v.detail.ID) + "/subtasks/metrics"
	c := col.chains[v.detail.ID]
	if len(c.metrics) == 0 {
		listed, err := col.metricNames(ctx, path)
		if err != nil {
			return err
		}
		c.chooseMetrics(listed)
	}
	v.aggregates, err = col.metricValues(ctx, path, c.metrics)
	return err
}

func (c *chain) chooseMetrics(listed map[string]bool) {
	users := map[string]int{}
	for i, op := range c.operators {
		c.scopes[i] = operatorScope(op.Name, listed)
		users[c.scopes[i]]++
	}
	c.metrics = []string{busyGauge, idleGauge, backpressuredGauge, inGauge, outGauge}
	for i, scope := range c.scopes {
		// Operators of one name overwrite each other's metrics.
		if scope == "" || users[scope] > 1 {
			c.scopes[i] = ""
			continue
		}
		for _, name := range []string{"numRecordsIn", "numRecordsOut", inGauge, outGauge, "pendingRecords", "cache.hitCount", "cache.missCount"} {
			c.metrics = append(c.metrics, scope+name)
		}
	}
	c.metrics = slices.DeleteFunc(c.metrics, func(name string) bool { return !listed[name] })
}

// chooseDetailed puts the busy vertices first, then their backpressured victims.
func (col *collection) chooseDetailed(running []*vertexReading) {
	suspicion := func(v *vertexReading) float64 {
		return max(v.aggregates[busyGauge].Max.Value, v.aggregates[backpressuredGauge].Max.Value/2)
	}
	slices.SortStableFunc(running, func(a, b *vertexReading) int { return cmp.Compare(suspicion(b), suspicion(a)) })
	subtasks := 0
	for _, v := range running[:min(len(running), maxDetailedVertices)] {
		if subtasks >= maxDetailedSubtasks {
			return
		}
		subtasks += v.detail.Parallelism
		col.chains[v.detail.ID].detailed = true
	}
}

func (col *collection) subtaskSteps(r *reading, v *vertexReading) []func(context.Context) {
	id := v.detail.ID
	path := vertexPath(col.jobID, id)
	return []func(context.Context){
		func(ctx context.Context) {
			var err error
			v.subtasks, err = col.subtaskRows(ctx, col.jobID, id)
			r.failed(diagnose.DataSubtasks, id, err)
		},
		func(ctx context.Context) {
			// With two readings the counters can stand in for these.
			if col.get(ctx, path+"/backpressure", &v.gauges) != nil {
				v.gauges = backpressureDetail{}
			}
		},
		func(ctx context.Context) {
			r.failed(diagnose.DataWatermarks, id, col.readPerSubtask(ctx, v))
		},
		func(ctx context.Context) {
			// These only steady the judgement of skew, which can do without them.
			if v.aggregates[busyGauge].Max.Value >= suspectBusy*1000 && v.detail.Parallelism > 1 && !col.chains[id].isSource() {
				v.minuteRates, _ = col.metricValues(ctx, path+"/metrics", forSubtasks(v.detail.Parallelism, inGauge))
			}
		},
	}
}

func (col *collection) readPerSubtask(ctx context.Context, v *vertexReading) (err error) {
	path, c := vertexPath(col.jobID, v.detail.ID), col.chains[v.detail.ID]
	if v.perSubtask, err = col.metricValues(ctx, path+"/metrics", forSubtasks(v.detail.Parallelism, c.outputWatermarkMetric(), c.sourceMetric())); err != nil || c.isSource() {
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

func (c *chain) isSource() bool { return len(c.inputs) == 0 }

// outputWatermarkMetric is that of the chain's last step, since any step may
// assign watermarks. A chain that ends in a sink passes none on.
func (c *chain) outputWatermarkMetric() string {
	for i, op := range slices.Backward(c.operators) {
		if !op.IsSink() && c.scopes[i] != "" && c.feeds {
			return c.scopes[i] + "currentOutputWatermark"
		}
	}
	return ""
}

// sourceMetric counts what a source reads, which its task counters leave out.
func (c *chain) sourceMetric() string {
	if !c.isSource() || c.scopes[0] == "" {
		return ""
	}
	return c.scopes[0] + "numRecordsOut"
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
