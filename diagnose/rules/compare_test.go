package rules_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render/rendertest"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

// stage is a synthetic vertex: its chain, its records per second and the milliseconds that each takes.
type stage struct {
	name       string
	rate, cost float64
}

func observed(id string, stages ...stage) *diagnose.Observation {
	const readings = 12
	o := &diagnose.Observation{Synthetic: true, Job: diagnose.Job{ID: id}, Throughput: make([]float64, readings)}
	o.Period.To = o.Period.From.Add(2 * time.Minute)
	for _, s := range stages {
		v := diagnose.ObservedVertex{
			Chain: diagnose.ChainNamed(id+s.name, s.name), Name: s.name, Parallelism: 2, Source: s.name[0] == 'S',
			Records: slices.Repeat([]float64{s.rate}, readings), Time: slices.Repeat([]float64{s.rate * s.cost / 1000}, readings),
		}
		for i := range o.Throughput {
			if v.Source {
				o.Throughput[i] += s.rate
			}
		}
		o.Vertices = append(o.Vertices, v)
	}
	return o
}

func TestCompare(t *testing.T) {
	type change = func(before, after *diagnose.Observation)
	usual := []stage{{"S", 100, 0.05}, {"parse", 100, 2}, {"enrich", 100, 6}}
	at := func(rate, cost float64) []stage {
		return []stage{{"S", rate, 0.05}, {"parse", rate, 2}, {"enrich", rate, cost}}
	}
	behind := func(_, after *diagnose.Observation) { after.Behind = true }
	bothBehind := func(before, after *diagnose.Observation) { before.Behind, after.Behind = true, true }
	checkpoints := func(was, is, state float64) change {
		return func(before, after *diagnose.Observation) {
			before.Checkpoints, after.Checkpoints = slices.Repeat([]float64{was}, 5), slices.Repeat([]float64{is}, 5)
			before.State, after.State = slices.Repeat([]float64{1e9}, 5), slices.Repeat([]float64{state}, 5)
		}
	}
	const pass, worse, unsure = diagnose.Passes, diagnose.Worse, diagnose.Inconclusive
	for _, c := range []struct {
		name          string
		before, after []stage
		change        change
		want          diagnose.Result
		reason        string
	}{
		{"unchanged", usual, usual, nil, pass, "passes"},
		{"double traffic", usual, at(200, 6), nil, pass, "passes"},
		{"half the traffic", usual, at(50, 6), nil, pass, "passes"},
		{"cheaper", usual, at(100, 3), nil, pass, "passes"},
		{"costlier", usual, at(100, 9), nil, worse, "costlier"},
		{"costlier at double traffic", usual, at(200, 9), nil, worse, "costlier"},
		{"right at the limit", usual, at(100, 7.2), nil, unsure, "doubt.scatter"},
		{"the same time for half the records", usual, at(50, 12), nil, unsure, "doubt.less-traffic"},
		{"far costlier at half the traffic", usual, at(50, 24), nil, worse, "costlier"},
		{"a small vertex is costlier", usual, []stage{usual[0], {"parse", 100, 3}, usual[2]}, nil, worse, "costlier"},
		{"an idle vertex triples", usual, []stage{{"S", 100, 0.15}, usual[1], usual[2]}, nil, pass, "passes"},
		{"a cheap new vertex", usual, append(at(100, 6), stage{"audit", 100, 0.3}), nil, pass, "passes"},
		{"a costly new vertex", usual, append(at(100, 6), stage{"audit", 100, 4}), nil, worse, "costlier"},
		{"two chains merge", usual, []stage{usual[0], {"parse -> enrich", 100, 8}}, nil, pass, "passes"},
		{"they merge and cost more", usual, []stage{usual[0], {"parse -> enrich", 100, 12}}, nil, worse, "costlier"},
		{"a filter is gone", []stage{usual[0], {"enrich", 40, 6}}, []stage{usual[0], usual[2]}, nil, worse, "costlier"},
		{
			"more traffic on the costly one of two sources",
			[]stage{{"S1", 1000, 0.05}, {"S2", 50, 0.05}, {"enrich", 50, 6}},
			[]stage{{"S1", 1000, 0.05}, {"S2", 100, 0.05}, {"enrich", 100, 6}}, nil, pass, "passes",
		},
		{"another job", usual, []stage{{"S9", 100, 0.05}, {"join", 100, 8}}, nil, unsure, "unrelated"},
		{"nearly idle", at(1, 6), at(1, 6), nil, unsure, "doubt.light"},
		{"no traffic", usual, at(0, 6), nil, unsure, "no-traffic"},
		{"stuck", usual, at(0, 6), behind, worse, "reads-less"},
		{"fewer subtasks fall behind", usual, at(80, 6), behind, worse, "reads-less"},
		{"behind at about the same rate", usual, at(99, 6), behind, unsure, "behind"},
		{"behind with more traffic", usual, at(150, 6), behind, pass, "passes"},
		{"as far behind as before", usual, at(97, 6), bothBehind, pass, "passes"},
		{"further behind", usual, at(60, 6), bothBehind, worse, "reads-less"},
		{"slow checkpoints", usual, usual, checkpoints(4000, 20_000, 1e9), worse, "checkpoints-slower"},
		{"slower but still quick checkpoints", usual, usual, checkpoints(100, 900, 1e9), pass, "passes"},
		{"slower checkpoints of more state", usual, usual, checkpoints(4000, 20_000, 4e9), pass, "passes"},
		{"failing checkpoints", usual, usual, func(_, o *diagnose.Observation) { o.FailedCheckpoints = 3 }, worse, "checkpoints-fail"},
		{"one failed before, and more now", usual, usual, func(a, b *diagnose.Observation) {
			checkpoints(100, 100, 1e9)(a, b)
			a.FailedCheckpoints, b.FailedCheckpoints = 1, 5
		}, worse, "checkpoints-fail"},
		{"some failed before, and all now", usual, usual, func(a, b *diagnose.Observation) {
			a.Checkpoints, a.FailedCheckpoints, b.FailedCheckpoints = []float64{100}, 3, 5
		}, worse, "checkpoints-fail"},
		{"checkpoints are turned off", usual, usual, func(a, b *diagnose.Observation) {
			a.Checkpoints, b.CheckpointsOff = []float64{100}, true
		}, worse, "checkpoints-off"},
		{"a checkpoint hangs", usual, usual, func(a, b *diagnose.Observation) {
			a.Checkpoints, b.Unfinished = []float64{100}, 180_000
		}, unsure, "checkpoint-unfinished"},
		{"a long checkpoint is under way, as usual", usual, usual, func(a, b *diagnose.Observation) {
			a.Checkpoints, b.Unfinished = []float64{120_000}, 180_000
		}, pass, "passes"},
		{"every record is dropped", usual, []stage{usual[0], usual[1], {"enrich", 0, 6}}, nil, unsure, "no-records"},
		{"a rare record has not come yet", usual, []stage{usual[0], usual[1], {"enrich", 0, 6}},
			func(a, _ *diagnose.Observation) { clear(a.Vertices[2].Records[1:]) }, pass, "passes"},
		{"three readings", usual, at(100, 60), func(_, o *diagnose.Observation) { o.Throughput = o.Throughput[:3] }, unsure, "few-readings"},
		{
			"a restart loop", usual, nil,
			func(_, o *diagnose.Observation) { o.Failing = diagnose.NewNote("compare.restarts") }, worse, "restarts",
		},
		{
			"a bare legacy source", usual, usual,
			func(a, b *diagnose.Observation) { a.Vertices[0].Time, b.Vertices[0].Time = nil, nil }, pass, "passes",
		},
		{
			"work chained to a legacy source", []stage{{"S -> parse", 100, 2}, usual[2]}, []stage{{"S -> parse", 100, 2}, usual[2]},
			func(a, b *diagnose.Observation) { a.Vertices[0].Time, b.Vertices[0].Time = nil, nil }, unsure, "untimed",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			before, after := observed("old", c.before...), observed("new", c.after...)
			if c.change != nil {
				c.change(before, after)
			}
			got := rules.Compare(before, after, diagnose.Settings{}, 0)
			assert.Equal(t, c.want, got.Result)
			assert.Equal(t, "compare."+c.reason, got.Reasons[0].ID)
			rendertest.CheckNotes(t, got.Reasons, got.Notes)
		})
	}
}

func TestTheLimitOnCostComesFromTheCallerOrTheRule(t *testing.T) {
	before, after := observed("old", stage{"S", 100, 6}), observed("new", stage{"S", 100, 9})
	lenient := diagnose.Settings{Thresholds: map[string]float64{"regression-cost": 2}}
	assert.Equal(t, diagnose.Passes, rules.Compare(before, after, diagnose.Settings{}, 2).Result)
	assert.Equal(t, diagnose.Passes, rules.Compare(before, after, lenient, 0).Result)
	assert.Equal(t, diagnose.Worse, rules.Compare(before, after, lenient, 1.1).Result)
}

func TestIntervalsHoldTheTrueRatioOfCorrelatedReadings(t *testing.T) {
	const runs = 1000
	random := rand.New(rand.NewPCG(16, 4))
	noisy := func(id string, cost float64) *diagnose.Observation {
		o, drift := observed(id, stage{"S", 100, cost}), 0.0
		for i := range o.Vertices[0].Time {
			drift = 0.3*drift + 0.12*random.NormFloat64()
			o.Vertices[0].Time[i] *= 1 + drift
		}
		return o
	}
	held := 0
	for range runs {
		c := rules.Compare(noisy("old", 4), noisy("new", 4), diagnose.Settings{}, 0)
		require.NotEqual(t, diagnose.Worse, c.Result)
		require.NotEqual(t, diagnose.Passes, rules.Compare(noisy("old", 4), noisy("new", 6), diagnose.Settings{}, 0).Result)
		if c.Cost.Low.Below(1) && c.Cost.High.Above(1) {
			held++
		}
	}
	assert.InDelta(t, 0.95, float64(held)/runs, 0.03)
}

// A job of one chain shows no backpressure, however far behind it is.
func TestSweepsShowThatAChainedJobFallsBehind(t *testing.T) {
	swept := func(id string, rate, lagGrowth float64) *diagnose.Observation {
		past := &diagnose.Past{Series: []diagnose.Series{
			{Measure: diagnose.MeasureThroughput}, {Measure: diagnose.MeasureLag},
			{Measure: diagnose.MeasureThroughput, VertexID: "v", Vertex: "Source: orders -> enrich"},
			{Measure: diagnose.MeasureBusy, VertexID: "v"},
		}}
		for i := range 6 {
			at := time.Unix(int64(i)*300, 0)
			past.Samples = append(past.Samples, diagnose.Sample{At: at, JobID: id, Measured: true, Parallelism: map[string]int{"v": 2}})
			for k, value := range []float64{rate, lagGrowth * 300 * float64(i), rate, rate / 200} {
				past.Series[k].Points = append(past.Series[k].Points, diagnose.Point{At: at, Value: value})
			}
		}
		return rules.ObservePast(past, diagnose.Job{ID: id}, diagnose.Settings{})
	}
	result := func(after *diagnose.Observation) diagnose.Result {
		return rules.Compare(swept("old", 150, 0), after, diagnose.Settings{}, 0).Result
	}
	assert.Equal(t, diagnose.Worse, result(swept("new", 100, 50)))
	assert.Equal(t, diagnose.Passes, result(swept("new", 100, 0.1)))
}
