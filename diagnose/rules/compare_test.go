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
