package diagnose

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// The jobs in this package's tests are synthetic. They hold what the lab cannot
// produce, and the edges of each rule; cmd/flink-lab replays real ones.

var testNow = time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC)

type testVertex struct{ Vertex }

// chainOf is an idle vertex of the given operators, named after the first.
func chainOf(parallelism int, operators ...string) *testVertex {
	v := &testVertex{Vertex{ID: operators[0], Name: operators[0], State: "RUNNING", Parallelism: parallelism, MaxParallelism: 128, Age: 600_000}}
	for depth, name := range operators {
		v.Operators = append(v.Operators, Operator{Name: name, Depth: depth})
	}
	for i := range parallelism {
		v.Subtasks = append(v.Subtasks, Subtask{Index: i, TaskManager: fmt.Sprint("tm-", i%2)})
	}
	return v.rates(100).busy(0.02).backpressured(0)
}

// each sets a value on every subtask; the last one given stands for the rest.
func (v *testVertex) each(values []float64, set func(*Subtask, Reading)) *testVertex {
	for i := range v.Subtasks {
		set(&v.Subtasks[i], Measured(values[min(i, len(values)-1)]))
	}
	return v
}

func (v *testVertex) rates(values ...float64) *testVertex {
	return v.each(values, func(s *Subtask, r Reading) { s.In, s.Out, s.Records = r, r, Measured(600*r.Value) })
}

func (v *testVertex) minuteRates(values ...float64) *testVertex {
	return v.each(values, func(s *Subtask, r Reading) { s.InMinute, s.Records = r, Measured(600*r.Value) })
}

func (v *testVertex) busy(values ...float64) *testVertex {
	return v.each(values, func(s *Subtask, r Reading) { s.Busy, s.BusyMinute = r, r })
}

func (v *testVertex) backpressured(values ...float64) *testVertex {
	return v.each(values, func(s *Subtask, r Reading) { s.Backpressured = r })
}

func (v *testVertex) from(id, ship string) *testVertex {
	v.Inputs = append(v.Inputs, Input{id, ship})
	return v
}

func (v *testVertex) lag(records, growth float64) *testVertex {
	v.Backlog = &Backlog{Measured(records), Measured(growth)}
	return v
}

func (v *testVertex) with(change func(*Vertex)) *testVertex {
	change(&v.Vertex)
	return v
}

// blockedSource is a source that is backpressured all the time.
func blockedSource(parallelism int) *testVertex {
	return chainOf(parallelism, "source").backpressured(0.95)
}

func snapshotOf(vertices ...*testVertex) *Snapshot {
	s := &Snapshot{
		Format: SnapshotFormat, Synthetic: true, Taken: testNow, Window: 10_000,
		Job:         Job{ID: "1", Name: "job", State: "RUNNING", Started: testNow.Add(-10 * time.Minute)},
		Cluster:     Cluster{Version: "1.20.1", TaskManagers: []TaskManager{{ID: "tm-0", GC: Measured(0.01)}, {ID: "tm-1", GC: Measured(0.01)}}},
		Checkpoints: &Checkpoints{Enabled: true, Interval: 60_000, Timeout: 600_000, MaxConcurrent: 1, Backend: "HashMapStateBackend"},
		Failures:    &Failures{Restarts: Measured(0)},
	}
	for _, v := range vertices {
		v.Total, v.Peak = Load{}, Load{}
		for _, sub := range v.Subtasks {
			fold := func(total, peak *Reading, r Reading, weight float64) {
				if r.Known {
					*total, *peak = Measured(total.Value+r.Value*weight), Measured(max(peak.Value, r.Value))
				}
			}
			fold(&v.Total.Busy, &v.Peak.Busy, sub.Busy, 1/float64(v.Parallelism))
			fold(&v.Total.Backpressured, &v.Peak.Backpressured, sub.Backpressured, 1/float64(v.Parallelism))
			fold(&v.Total.In, &v.Peak.In, sub.In, 1)
			fold(&v.Total.Out, &v.Peak.Out, sub.Out, 1)
		}
		s.Vertices = append(s.Vertices, v.Vertex)
	}
	return s
}

func (s *Snapshot) after(change func(*Snapshot)) *Snapshot {
	change(s)
	return s
}

const (
	inputFrame = "org.apache.flink.streaming.runtime.tasks.StreamTask.processInput:646"
	hopFrame   = "org.apache.flink.streaming.runtime.tasks.CopyingChainingOutput.pushToOperator:75"
	sinkFrame  = "org.apache.flink.streaming.runtime.operators.sink.SinkWriterOperator.processElement:160"
	sleepFrame = "java.lang.Thread.sleep:-2"
	socketRead = "sun.nio.ch.Net.poll:-2"
)

// stackOf is one stack, outermost first, seen in the given numbers of samples.
func stackOf(onCPU, offCPU int, frames ...string) Frame {
	f := Frame{Name: frames[0], OnCPU: onCPU, OffCPU: offCPU}
	if len(frames) > 1 {
		f.Children = []Frame{stackOf(onCPU, offCPU, frames[1:]...)}
	}
	return f
}

func (s *Snapshot) sampled(vertexID string, subtask int, stacks ...Frame) *Snapshot {
	p := Profile{VertexID: vertexID, Subtask: subtask, Source: FromFlameGraph, Root: Frame{Children: stacks}}
	for _, stack := range stacks {
		p.Root.OnCPU, p.Root.OffCPU = p.Root.OnCPU+stack.OnCPU, p.Root.OffCPU+stack.OffCPU
	}
	s.Profiles = append(s.Profiles, p)
	return s
}

// alarms lists the findings above info, in order, as "rule@vertex".
func alarms(r *Report) (list []string) {
	for _, f := range r.Findings {
		if f.Severity != Info {
			list = append(list, fmt.Sprint(f.Rule, "@", f.VertexID))
		}
	}
	return list
}

type story struct {
	name     string
	snapshot *Snapshot
	want     []string
}

func says(findings ...string) []string { return findings }

// checkStories fails on a missing finding, a surplus one, and the wrong order.
func checkStories(t *testing.T, stories []story) {
	t.Helper()
	for _, s := range stories {
		t.Run(s.name, func(t *testing.T) { assert.Equal(t, s.want, alarms(Diagnose(s.snapshot, Settings{}))) })
	}
}

func findingOf(t *testing.T, s *Snapshot, id RuleID) Finding {
	t.Helper()
	findings := Diagnose(s, Settings{}).Findings
	i := slices.IndexFunc(findings, func(f Finding) bool { return f.Rule == id })
	if i < 0 {
		t.Fatalf("no %s among %v", id, findings)
	}
	return findings[i]
}

func adviceIDs(f Finding) (ids []string) {
	for _, a := range f.Advice {
		ids = append(ids, a.Action.ID)
	}
	return ids
}
