package flink

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// maxTaskManagers is how many are read, beginning with the busiest vertex's.
const maxTaskManagers = 16

const (
	heapUsedMetric = "Status.JVM.Memory.Heap.Used"
	heapMaxMetric  = "Status.JVM.Memory.Heap.Max"
	cpuMetric      = "Status.JVM.CPU.Load"
	cpuTimeMetric  = "Status.JVM.CPU.Time"
	gcPrefix       = "Status.JVM.GarbageCollector."
)

// readCluster leaves out what it cannot read: advice is then less specific, but
// no check depends on it.
func (c *Client) readCluster(ctx context.Context) (cluster diagnose.Cluster) {
	var overview struct {
		Version   string `json:"flink-version"`
		FreeSlots number `json:"slots-available"`
		Size      number `json:"taskmanagers"`
	}
	var settings []struct{ Key, Value string }
	inParallel(ctx,
		func(ctx context.Context) { _ = c.get(ctx, "/overview", &overview) },
		func(ctx context.Context) { _ = c.get(ctx, "/jobmanager/config", &settings) },
	)
	cluster = diagnose.Cluster{
		Version: overview.Version, FreeSlots: overview.FreeSlots.Reading, Size: overview.Size.Reading,
		Config: map[string]string{},
	}
	all := map[string]string{}
	for _, s := range settings {
		all[s.Key] = s.Value
		if knowledge.IsCollected(s.Key) {
			cluster.Config[s.Key] = s.Value
		}
	}
	cluster.Deployment = deploymentOf(c.URL(), all)
	return cluster
}

type taskManagerReading struct {
	id      string
	metrics map[string]metric
	// cpuTime is in nanoseconds.
	cpuTime number
}

func (col *collection) readTaskManagers(ctx context.Context, r *reading) {
	if r.askedTaskManagers {
		return
	}
	r.askedTaskManagers = true
	running := r.byLoad()
	if col.taskManagerMetrics == nil {
		col.taskManagerMetrics = chooseTaskManagers(running)
	}
	ids := slices.Sorted(maps.Keys(col.taskManagerMetrics))
	r.taskManagers = make([]taskManagerReading, len(ids))
	names := make([][]string, len(ids))
	// A cluster's TaskManagers nearly always have the same collectors, so one listing does for a large job's.
	var shared []string
	if !r.isSmall() && len(ids) > 1 && col.taskManagerMetrics[ids[0]] == nil {
		inParallel(ctx, func(ctx context.Context) {
			shared, _ = col.jvmMetricNames(ctx, taskManagerPath(ids[0])+"/metrics") // each then lists its own
		})
	}
	var round []func(context.Context)
	for i, id := range ids {
		r.taskManagers[i].id, names[i] = id, col.taskManagerMetrics[id]
		round = append(round, func(ctx context.Context) {
			path := taskManagerPath(id) + "/metrics"
			var err error
			t, known := &r.taskManagers[i], names[i] != nil
			if !known {
				names[i] = shared
			}
			t.metrics, err = col.metricValues(ctx, path, names[i])
			if !known && !t.gcMillis().Known {
				if names[i], err = col.jvmMetricNames(ctx, path); err == nil {
					t.metrics, err = col.metricValues(ctx, path, names[i])
				}
			}
			r.failed(diagnose.DataTaskManagers, "", err)
			if col.long || runsBusyPeers(id, running) {
				// Without it, the share of the machine's CPU stands in.
				values, _ := col.metricValues(ctx, path, []string{cpuTimeMetric})
				t.cpuTime = values[cpuTimeMetric].Value
			}
		})
	}
	inParallel(ctx, round...)
	r.taskManagersLate = col.overrun(r) > 0
	for i, id := range ids {
		col.taskManagerMetrics[id] = names[i]
	}
}

// runsBusyPeers reports whether a TaskManager has enough subtasks of a busy vertex to be crowded.
func runsBusyPeers(id string, running []*vertexReading) bool {
	return slices.ContainsFunc(running, func(v *vertexReading) bool {
		there := list.Filter(v.subtasks, func(sub subtaskDetail) bool { return sub.TaskManager == id })
		return v.busy() >= suspectBusy && len(there) >= analysis.FewestCrowded
	})
}

// chooseTaskManagers takes the hosts of each vertex's busiest subtask first.
func chooseTaskManagers(running []*vertexReading) map[string][]string {
	var busiest, others []string
	for _, v := range running {
		for _, g := range v.gauges.Subtasks {
			if g.Index >= 0 && g.Index < len(v.subtasks) && g.Busy.Value*1000 >= v.aggregates[busyGauge].Max.Value-1 {
				busiest = append(busiest, v.subtasks[g.Index].TaskManager)
			}
		}
		for _, sub := range v.subtasks {
			others = append(others, sub.TaskManager)
		}
	}
	chosen := map[string][]string{}
	for _, id := range append(busiest, others...) {
		if len(chosen) < maxTaskManagers && id != "" && id != "(unassigned)" {
			chosen[id] = nil
		}
	}
	return chosen
}

func (c *Client) jvmMetricNames(ctx context.Context, path string) ([]string, error) {
	listed, err := c.metricNames(ctx, path)
	if err != nil {
		return nil, err
	}
	names := []string{heapUsedMetric, heapMaxMetric, cpuMetric}
	for _, name := range slices.Sorted(maps.Keys(listed)) {
		// "All" repeats the others, and the "Cycles" of ZGC and Shenandoah are no pauses.
		isGCTime := strings.HasPrefix(name, gcPrefix) && strings.HasSuffix(name, ".Time")
		if isGCTime && name != gcPrefix+"All.Time" && !strings.Contains(name, "Cycles") {
			names = append(names, name)
		}
	}
	return names, nil
}

func (t taskManagerReading) gcMillis() (total number) {
	for name, m := range t.metrics {
		if strings.HasPrefix(name, gcPrefix) {
			total.Reading = diagnose.Measured(total.Value + m.Value.Value)
		}
	}
	return total
}

func measureTaskManagers(before, now *reading, window diagnose.Millis) (measured []diagnose.TaskManager) {
	if before != nil && before.ranInto != nil {
		window -= diagnose.Millis(before.ranInto.began - before.began)
		before = before.ranInto
	}
	for i, t := range now.taskManagers {
		if len(t.metrics) == 0 {
			continue
		}
		tm := diagnose.TaskManager{
			ID:       t.id,
			CPU:      t.metrics[cpuMetric].Value.Reading,
			HeapUsed: t.metrics[heapUsedMetric].Value.Reading,
			HeapMax:  t.metrics[heapMaxMetric].Value.Reading,
		}
		if before != nil && !before.taskManagersLate && !now.taskManagersLate {
			earlier := before.taskManagers[i]
			// No JVM stands so still: this TaskManager did not answer the refresh.
			if maps.Equal(earlier.metrics, t.metrics) {
				continue
			}
			tm.GC = scale(growth(earlier.gcMillis(), t.gcMillis()), 1/float64(window))
			tm.Cores = scale(growth(earlier.cpuTime, t.cpuTime), 1e-6/float64(window))
			tm.GC.Value = min(tm.GC.Value, 1)
			if used := earlier.metrics[heapUsedMetric].Value; used.Known {
				tm.HeapUsed.Value = min(tm.HeapUsed.Value, used.Value)
			}
		}
		measured = append(measured, tm)
	}
	return measured
}
