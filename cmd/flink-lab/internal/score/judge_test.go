package score

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/scenario"
	"github.com/flink-bp/flink-bp/diagnose"
)

var hotKey = scenario.Scenario{
	Faults: []scenario.Fault{{
		Cause: "skew/hot-key", In: "enrich", Bottleneck: true, Operator: "enrich", Frame: "Job.map", Subtasks: []int{2},
	}},
	Info:      []diagnose.RuleID{"checkpoint/disabled"},
	NearMiss:  []diagnose.RuleID{"skew/few-keys"},
	BadAdvice: "unaligned",
}

func rightReport() *diagnose.Report {
	return &diagnose.Report{
		Health:      diagnose.Degraded,
		Bottlenecks: []diagnose.Bottleneck{{Vertex: "parse -> enrich", Operator: "enrich", Frame: "a.Job.map:7", Subtasks: []int{2}}},
		Findings: []diagnose.Finding{
			{Rule: "skew/hot-key", Severity: diagnose.Warning},
			{Rule: "backpressure/bottleneck", Severity: diagnose.Warning, CausedBy: "skew/hot-key"},
			{Rule: "checkpoint/disabled", Severity: diagnose.Info},
		},
	}
}

func TestJudgeCatchesEachKindOfMistake(t *testing.T) {
	assert.Empty(t, Judge(hotKey, rightReport()).All())

	add := func(rule diagnose.RuleID, severity diagnose.Severity) func(*diagnose.Report) {
		return func(r *diagnose.Report) {
			r.Findings = append(r.Findings, diagnose.Finding{Rule: rule, Severity: severity})
		}
	}
	for mistake, spoil := range map[string]func(*diagnose.Report){
		`the vertex with "enrich" is not named`: func(r *diagnose.Report) { r.Bottlenecks = nil },
		`operator is "parse", not "enrich"`:     func(r *diagnose.Report) { r.Bottlenecks[0].Operator = "parse" },
		`frame is "", not "Job.map"`:            func(r *diagnose.Report) { r.Bottlenecks[0].Frame = "" },
		"subtasks are [1 2], not [2]":           func(r *diagnose.Report) { r.Bottlenecks[0].Subtasks = []int{1, 2} },
		`"Source" is no bottleneck`: func(r *diagnose.Report) {
			r.Bottlenecks = append(r.Bottlenecks, diagnose.Bottleneck{Vertex: "Source"})
		},
		"skew/hot-key is not given as a cause": func(r *diagnose.Report) { r.Findings[0].CausedBy = "host/gc" },
		"the report leads with checkpoint/disabled": func(r *diagnose.Report) {
			r.Findings[0], r.Findings[2] = r.Findings[2], r.Findings[0]
		},
		"surplus code/cpu":                         add("code/cpu", diagnose.Warning),
		"near miss sets off skew/few-keys as info": add("skew/few-keys", diagnose.Info),
		"missing backpressure/bottleneck":          func(r *diagnose.Report) { r.Findings[1].Severity = diagnose.Info },
		"missing checkpoint/disabled as info":      func(r *diagnose.Report) { r.Findings = r.Findings[:2] },
		"health is healthy":                        func(r *diagnose.Report) { r.Health = diagnose.Healthy },
		`skew/hot-key advises "unaligned"`: func(r *diagnose.Report) {
			r.Findings[0].Advice = []diagnose.Advice{{Snippet: diagnose.Snippet{Code: "unaligned.enabled: true"}}}
		},
	} {
		report := rightReport()
		spoil(report)
		assert.Equal(t, []string{mistake}, Judge(hotKey, report).All())
	}
}

func TestWalkStopsAtTheFirstBusyVertexWithoutBackpressure(t *testing.T) {
	vertex := func(id, from string, busy, backpressured float64) diagnose.Vertex {
		v := diagnose.Vertex{ID: id, Peak: diagnose.Load{Busy: diagnose.Measured(busy), Backpressured: diagnose.Measured(backpressured)}}
		if from != "" {
			v.Inputs = []diagnose.Input{{From: from}}
		}
		return v
	}
	stops := walk(&diagnose.Snapshot{Vertices: []diagnose.Vertex{
		vertex("sink", "slow", 0.95, 0),
		vertex("slow", "victim", 1, 0),
		vertex("starved", "source", 0.1, 0),
		vertex("victim", "source", 0.95, 0.9),
		vertex("source", "", 0, 1),
	}})
	if assert.Len(t, stops, 1) {
		assert.Equal(t, "slow", stops[0].ID)
	}
}
