package render

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
)

// recorded collects a snapshot from a recording of real Flink.
func recorded(t testing.TB, name string, options flink.CollectOptions) *diagnose.Snapshot {
	t.Helper()
	recording, err := flinktest.Load(name)
	require.NoError(t, err)
	client, err := flink.New(flink.Options{Name: "lab", URLs: []string{"http://flink.invalid"}, Transport: flinktest.Replay(recording)})
	require.NoError(t, err)
	snapshot, err := client.Collect(t.Context(), recording.JobID, options)
	require.NoError(t, err)
	return snapshot
}

var noon = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)

func load(busy, backpressured, rate float64) diagnose.Load {
	m := diagnose.Measured
	return diagnose.Load{Busy: m(busy), Backpressured: m(backpressured), Idle: m(1 - busy - backpressured), In: m(rate), Out: m(rate)}
}

// largeJob is a synthetic job of four-wide layers. One subtask halfway down is
// saturated, and has a profile of the given number of frames.
func largeJob(vertices, parallelism, frames int) *diagnose.Snapshot {
	const layer = 4
	s := &diagnose.Snapshot{
		Format: diagnose.SnapshotFormat, Synthetic: true, Taken: noon, Window: 10_000,
		Job: diagnose.Job{ID: "0123", Name: "large", Cluster: "lab", State: "RUNNING", Started: noon.Add(-time.Hour)},
	}
	id, hot := func(i int) string { return fmt.Sprintf("v%03d", i) }, vertices/2
	for i := range vertices {
		v := diagnose.Vertex{
			ID: id(i), Name: fmt.Sprintf("GroupAggregate[%d] -> Calc[%d]", 2*i, 2*i+1), State: "RUNNING",
			Parallelism: parallelism, MaxParallelism: 8 * parallelism, Age: 3_600_000, Peak: load(0.1, 0, 100),
		}
		if i >= layer {
			v.Inputs = []diagnose.Input{{From: id(i - layer), Ship: "HASH"}}
		}
		if i >= layer && i%layer == 0 {
			v.Inputs = append(v.Inputs, diagnose.Input{From: id(i - layer + 1), Ship: "REBALANCE"})
		}
		if i < hot && i%layer == hot%layer {
			v.Peak = load(0.05, 0.95, 100)
		}
		for index := range parallelism {
			v.Subtasks = append(v.Subtasks, diagnose.Subtask{Index: index, TaskManager: fmt.Sprint("tm-", index/8), Load: v.Peak})
		}
		v.Total = load(v.Peak.Busy.Value, v.Peak.Backpressured.Value, 100*float64(parallelism))
		if i == hot {
			v.Peak = load(1, 0, 1000)
			v.Subtasks[1].Load = v.Peak
		}
		s.Vertices = append(s.Vertices, v)
	}
	root := callTree(rand.New(rand.NewPCG(1, 2)), frames, 0)
	root.Name = ""
	s.Profiles = []diagnose.Profile{{VertexID: id(hot), Subtask: 1, Source: diagnose.FromFlameGraph, Root: root}}
	return s
}

// callTree returns a lopsided tree of exactly the given number of frames.
func callTree(random *rand.Rand, frames, depth int) diagnose.Frame {
	packages := []string{"org.apache.flink.runtime.Task", "com.acme.Enrich", "com.fasterxml.jackson.Parser", "java.util.HashMap"}
	frame := diagnose.Frame{Name: fmt.Sprintf("%s.step%d:%d", packages[depth/6%len(packages)], random.IntN(50), 1+random.IntN(300))}
	if frames == 1 {
		frame.OnCPU, frame.OffCPU = 1+random.IntN(2), random.IntN(2)
	}
	for left := frames - 1; left > 0; {
		size := left
		if depth > 4 && random.IntN(3) == 0 {
			size = 1 + random.IntN(left)
		}
		child := callTree(random, size, depth+1)
		frame.OnCPU, frame.OffCPU = frame.OnCPU+child.OnCPU, frame.OffCPU+child.OffCPU
		frame.Children, left = append(frame.Children, child), left-size
	}
	return frame
}

// stack returns frames that call one another, outermost first, all on the CPU.
func stack(samples int, names ...string) diagnose.Frame {
	frame := diagnose.Frame{Name: names[0], OnCPU: samples}
	if len(names) > 1 {
		frame.Children = []diagnose.Frame{stack(samples, names[1:]...)}
	}
	return frame
}

func profileOf(stacks ...diagnose.Frame) *diagnose.Profile {
	p := &diagnose.Profile{
		VertexID: "v", Subtask: diagnose.AllSubtasks, Source: diagnose.FromFlameGraph, Root: diagnose.Frame{Children: stacks},
	}
	for _, s := range stacks {
		p.Root.OnCPU, p.Root.OffCPU = p.Root.OnCPU+s.OnCPU, p.Root.OffCPU+s.OffCPU
	}
	return p
}

// slowedHistory is three synthetic days, with a gap, that end in a costlier redeploy.
func slowedHistory() *diagnose.History {
	redeployed := noon.Add(-7 * time.Hour)
	throughput := diagnose.Series{Measure: diagnose.MeasureThroughput}
	cost := diagnose.Series{Measure: diagnose.MeasureCost, VertexID: "v", Vertex: "Enrich -> Sink"}
	for hour := -72; hour <= 0; hour++ {
		if hour > -40 && hour < -30 {
			continue
		}
		at, noise := noon.Add(time.Duration(hour)*time.Hour), 1+0.04*math.Sin(float64(hour*hour))
		usual := 4000 + 1500*math.Cos(float64(hour)*math.Pi/12)
		throughput.Points = append(throughput.Points,
			diagnose.Point{At: at, Value: usual * noise, Baseline: diagnose.Band{Low: usual * 0.8, Usual: usual, High: usual * 1.2}})
		if at.After(redeployed) {
			noise *= 2
		}
		cost.Points = append(cost.Points,
			diagnose.Point{At: at, Value: 0.4 * noise, Baseline: diagnose.Band{Low: 0.33, Usual: 0.4, High: 0.47}})
	}
	return &diagnose.History{
		Series:  []diagnose.Series{throughput, cost},
		Shifts:  []diagnose.Shift{{Measure: diagnose.MeasureCost, VertexID: "v", Since: redeployed, Before: 0.4, After: 0.8}},
		Changes: []diagnose.Change{{At: redeployed, Kind: diagnose.ChangeRedeploy}, {At: redeployed, Kind: diagnose.ChangePlan}},
	}
}
