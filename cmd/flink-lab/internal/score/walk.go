package score

import (
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/scenario"
	"github.com/flink-bp/flink-bp/diagnose"
)

// What a person reads off Flink's web UI, which shows each vertex's worst subtask.
const (
	// backpressureOK is the top of the UI's OK level.
	backpressureOK = 0.1
	looksBusy      = 0.9
	// looksSkewed is how many times the mean input the busiest subtask gets.
	looksSkewed = 1.5
)

// walk is the manual method, scripted as a baseline: from each source, go
// downstream to the first vertex that is busy and not backpressured.
func walk(s *diagnose.Snapshot) []diagnose.Vertex {
	var stops []diagnose.Vertex
	visited := map[string]bool{}
	var visit func(v diagnose.Vertex)
	visit = func(v diagnose.Vertex) {
		if visited[v.ID] {
			return
		}
		visited[v.ID] = true
		if v.Peak.Busy.Value >= looksBusy && v.Peak.Backpressured.Value <= backpressureOK {
			stops = append(stops, v)
			return
		}
		for _, next := range s.Vertices {
			if slices.ContainsFunc(next.Inputs, func(in diagnose.Input) bool { return in.From == v.ID }) {
				visit(next)
			}
		}
	}
	for _, v := range s.Vertices {
		if len(v.Inputs) == 0 {
			visit(v)
		}
	}
	return stops
}

// walkMarks scores the walk leniently. It need only find the vertex, not the
// operator or subtasks. It tells just two causes apart, uneven input and slow
// work, and gets credit for any rule of the right kind.
func walkMarks(s scenario.Scenario, snapshot *diagnose.Snapshot) marks {
	stops := walk(snapshot)
	m := marks{located: true, explained: true, alarmed: len(stops) > 0}
	for _, fault := range s.Faults {
		i := slices.IndexFunc(stops, func(v diagnose.Vertex) bool {
			return fault.In != "" && strings.Contains(v.Name, fault.In)
		})
		m.located = m.located && (i >= 0 || fault.In == "")
		m.explained = m.explained && i >= 0 && walkExplains(stops[i], fault.Cause)
	}
	return m
}

func walkExplains(v diagnose.Vertex, cause diagnose.RuleID) bool {
	area, _, _ := strings.Cut(string(cause), "/")
	if v.Peak.In.Value*float64(v.Parallelism) > looksSkewed*v.Total.In.Value {
		return area == "skew"
	}
	return area == "code" || area == "sink" || area == "capacity"
}
