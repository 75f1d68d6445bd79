package rules

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

// The jobs in this package's tests are synthetic. They hold what the lab cannot
// produce, and the edges of each rule; cmd/flink-lab replays real ones.

var testNow = time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC)

type testVertex struct{ diagnose.Vertex }

// chainOf is an idle vertex of the given operators, named after the first.
func chainOf(parallelism int, operators ...string) *testVertex {
	v := &testVertex{diagnose.Vertex{
		ID: operators[0], Name: operators[0], State: "RUNNING", Parallelism: parallelism, MaxParallelism: 128, Age: 600_000,
	}}
	for depth, name := range operators {
		v.Operators = append(v.Operators, diagnose.Operator{Name: name, Depth: depth})
	}
	for i := range parallelism {
		v.Subtasks = append(v.Subtasks, diagnose.Subtask{Index: i, TaskManager: fmt.Sprint("tm-", i%2)})
	}
	return v.rates(100).busy(0.02).backpressured(0)
}

// each sets a value on every subtask; the last one given stands for the rest.
func (v *testVertex) each(values []float64, set func(*diagnose.Subtask, diagnose.Reading)) *testVertex {
	for i := range v.Subtasks {
		set(&v.Subtasks[i], diagnose.Measured(values[min(i, len(values)-1)]))
	}
	return v
}

func (v *testVertex) rates(values ...float64) *testVertex {
	return v.each(values, func(s *diagnose.Subtask, r diagnose.Reading) {
		s.In, s.Out, s.Records = r, r, diagnose.Measured(600*r.Value)
	})
}

func (v *testVertex) minuteRates(values ...float64) *testVertex {
	return v.each(values, func(s *diagnose.Subtask, r diagnose.Reading) {
		s.InMinute, s.Records = r, diagnose.Measured(600*r.Value)
	})
}

func (v *testVertex) busy(values ...float64) *testVertex {
	return v.each(values, func(s *diagnose.Subtask, r diagnose.Reading) { s.Busy, s.BusyMinute = r, r })
}

func (v *testVertex) backpressured(values ...float64) *testVertex {
	return v.each(values, func(s *diagnose.Subtask, r diagnose.Reading) { s.Backpressured = r })
}

func (v *testVertex) from(id, ship string) *testVertex {
	v.Inputs = append(v.Inputs, diagnose.Input{From: id, Ship: ship})
	return v
}

func (v *testVertex) lag(records, growth float64) *testVertex {
	v.Backlog = &diagnose.Backlog{Records: diagnose.Measured(records), Growth: diagnose.Measured(growth)}
	return v
}

// readsKafka makes a source read partitions at the given rates. Every reader's
// event-time lag is delay seconds, and grows by growth seconds a second.
func (v *testVertex) readsKafka(delay, growth float64, partitions ...float64) *testVertex {
	v.Operators[0].MetricGroups = []string{"KafkaSourceReader"}
	for i, rate := range partitions {
		v.Partitions = append(v.Partitions, diagnose.Partition{Name: fmt.Sprint("orders-", i), Read: diagnose.Measured(rate)})
		if i < len(v.Subtasks) && v.Subtasks[i].In.Value == rate {
			v.Subtasks[i].Partition = v.Partitions[i].Name
		}
	}
	return v.delayed(delay, growth)
}

func (v *testVertex) readsChanges(delay, growth float64) *testVertex {
	v.Operators[0].MetricGroups = list.First(knowledge.Connectors, func(c *knowledge.Connector) bool {
		return c.SingleReader
	}).Example.Metrics
	return v.delayed(delay, growth)
}

func (v *testVertex) delayed(delay, growth float64) *testVertex {
	v.Delay = &diagnose.Delay{Before: diagnose.Measured(1000 * (delay - 10*growth)), After: diagnose.Measured(1000 * delay)}
	for i := range v.Subtasks {
		v.Subtasks[i].Delay = v.Delay
	}
	return v
}

func (v *testVertex) with(change func(*diagnose.Vertex)) *testVertex {
	change(&v.Vertex)
	return v
}

// blockedSource is a source that is backpressured all the time.
func blockedSource(parallelism int) *testVertex {
	return chainOf(parallelism, "source").backpressured(0.95)
}

type testJob struct{ diagnose.Snapshot }

func (s *testJob) report() *diagnose.Report { return s.reportWith(diagnose.Settings{}) }

func (s *testJob) reportWith(settings diagnose.Settings) *diagnose.Report {
	return Diagnose(&s.Snapshot, settings)
}

func (s *testJob) signs() []diagnose.Sign { return s.signsWith(diagnose.Settings{}) }

func (s *testJob) signsWith(settings diagnose.Settings) []diagnose.Sign {
	return Review(&s.Snapshot, settings)
}

func snapshotOf(vertices ...*testVertex) *testJob {
	s := &testJob{diagnose.Snapshot{
		Format: diagnose.SnapshotFormat, Synthetic: true, Taken: testNow, Window: 10_000,
		Job: diagnose.Job{ID: "1", Name: "job", State: "RUNNING", Started: testNow.Add(-10 * time.Minute)},
		Cluster: diagnose.Cluster{
			Version: "1.20.1", TaskManagers: []diagnose.TaskManager{
				{ID: "tm-0", GC: diagnose.Measured(0.01)}, {ID: "tm-1", GC: diagnose.Measured(0.01)},
			},
		},
		Checkpoints: &diagnose.Checkpoints{
			Enabled: true, Interval: 60_000, Timeout: 600_000, MaxConcurrent: 1, Backend: "HashMapStateBackend",
		},
		Failures: &diagnose.Failures{Restarts: diagnose.Measured(0)},
	}}
	for _, v := range vertices {
		v.Total, v.Peak = diagnose.Load{}, diagnose.Load{}
		for _, sub := range v.Subtasks {
			fold := func(total, peak *diagnose.Reading, r diagnose.Reading, weight float64) {
				if r.Known {
					*total, *peak = diagnose.Measured(total.Value+r.Value*weight), diagnose.Measured(max(peak.Value, r.Value))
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

func (s *testJob) after(change func(*testJob)) *testJob {
	change(s)
	return s
}

func (s *testJob) on(version string) *testJob {
	s.Cluster.Version = version
	return s
}

func (s *testJob) onRocksDB() *testJob {
	s.Checkpoints.Backend = "EmbeddedRocksDBStateBackend"
	return s
}

func (s *testJob) configured(key, value string) *testJob {
	if s.Cluster.Config == nil {
		s.Cluster.Config = map[string]string{}
	}
	s.Cluster.Config[key] = value
	return s
}

// named renames the first operator of a vertex.
func (s *testJob) named(vertexID, operator string) *testJob {
	s.Vertex(vertexID).Operators[0].Name = operator
	return s
}

// planned makes the first operator of a vertex a SQL one.
func (s *testJob) planned(vertexID, plan string) *testJob {
	s.Vertex(vertexID).Operators[0].Plan = plan
	return s
}

func (s *testJob) failedWith(f diagnose.Failure) *testJob {
	f.At = testNow
	s.Job.State, s.Failures.Recent = "FAILED", []diagnose.Failure{f}
	return s
}

const (
	inputFrame  = "org.apache.flink.streaming.runtime.tasks.StreamTask.processInput:646"
	hopFrame    = "org.apache.flink.streaming.runtime.tasks.CopyingChainingOutput.pushToOperator:75"
	sinkFrame   = "org.apache.flink.streaming.runtime.operators.sink.SinkWriterOperator.processElement:160"
	lookupFrame = "org.apache.flink.table.runtime.operators.join.lookup.LookupJoinRunner.processElement:70"
	sleepFrame  = "java.lang.Thread.sleep:-2"
	socketRead  = "sun.nio.ch.Net.poll:-2"
)

// stackOf is one stack, outermost first, seen in the given numbers of samples.
func stackOf(onCPU, offCPU int, frames ...string) diagnose.Frame {
	f := diagnose.Frame{Name: frames[0], OnCPU: onCPU, OffCPU: offCPU}
	if len(frames) > 1 {
		f.Children = []diagnose.Frame{stackOf(onCPU, offCPU, frames[1:]...)}
	}
	return f
}

func (s *testJob) sampled(vertexID string, subtask int, stacks ...diagnose.Frame) *testJob {
	p := diagnose.Profile{VertexID: vertexID, Subtask: subtask, Source: diagnose.FromFlameGraph, Root: diagnose.Frame{Children: stacks}}
	for _, stack := range stacks {
		p.Root.OnCPU, p.Root.OffCPU = p.Root.OnCPU+stack.OnCPU, p.Root.OffCPU+stack.OffCPU
	}
	s.Profiles = append(s.Profiles, p)
	return s
}

// alarms lists the findings above info, in order, as "rule@vertex".
func alarms(r *diagnose.Report) (list []string) {
	for _, f := range r.Findings {
		if f.Severity != diagnose.Info {
			list = append(list, fmt.Sprint(f.Rule, "@", f.VertexID))
		}
	}
	return list
}

type story struct {
	name     string
	snapshot *testJob
	want     []string
}

func says(findings ...string) []string { return findings }

// checkStories fails on a missing finding, a surplus one, and the wrong order.
func checkStories(t *testing.T, stories []story) {
	t.Helper()
	for _, s := range stories {
		t.Run(s.name, func(t *testing.T) { assert.Equal(t, s.want, alarms(s.snapshot.report())) })
	}
}

func findingOf(t *testing.T, s *testJob, id diagnose.RuleID) diagnose.Finding {
	t.Helper()
	findings := s.report().Findings
	i := slices.IndexFunc(findings, func(f diagnose.Finding) bool { return f.Rule == id })
	if i < 0 {
		t.Fatalf("no %s among %v", id, findings)
	}
	return findings[i]
}

func adviceIDs(f diagnose.Finding) (ids []string) {
	for _, a := range f.Advice {
		ids = append(ids, a.Action.ID)
	}
	return ids
}

func inEnglish(n diagnose.Note) string { return render.In(render.English).Say(n) }
