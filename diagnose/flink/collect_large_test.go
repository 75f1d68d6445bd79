package flink

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

// ruleOfFault is the rule that must lead the report on each synthetic fault.
var ruleOfFault = map[flinktest.Fault]diagnose.RuleID{
	flinktest.SlowCall: "code/blocking-call", flinktest.HotKey: "skew/hot-key",
	flinktest.SlowSink: "sink/slow", flinktest.SlowSource: "code/cpu",
}

// diagnosis is one collection of a synthetic job, and when each stage of it came.
type diagnosis struct {
	look, final        *diagnose.Snapshot
	first, confirmed   *diagnose.Report
	toFirst, toConfirm time.Duration
}

func diagnoseSynthetic(t testing.TB, c *Client, jobID string) (d diagnosis) {
	began := time.Now()
	var err error
	d.final, err = c.Collect(t.Context(), jobID, CollectOptions{FirstLook: func(look *diagnose.Snapshot) {
		d.look, d.first = look, rules.Diagnose(look, diagnose.Settings{})
		d.toFirst = time.Since(began)
	}})
	require.NoError(t, err)
	d.confirmed = rules.Diagnose(d.final, diagnose.Settings{})
	d.toConfirm = time.Since(began)
	return d
}

func clientOf(t testing.TB, flink *flinktest.Synthetic) *Client {
	c, err := New(Options{Name: "synthetic", URLs: []string{"http://flink.test"}, Transport: flink})
	require.NoError(t, err)
	return c
}

func assertCause(t testing.TB, job flinktest.SyntheticJob, r *diagnose.Report) {
	t.Helper()
	if job.Fault == flinktest.NoFault {
		assert.Equal(t, diagnose.Healthy, r.Health, "%+v: %v", job, r.Verdict)
		return
	}
	if assert.NotEmpty(t, r.Findings, "%+v", job) && assert.Len(t, r.Bottlenecks, 1, "%+v", job) {
		assert.Equal(t, ruleOfFault[job.Fault], r.Findings[0].Rule, "%+v", job)
		assert.Equal(t, job.FaultVertex(), r.Findings[0].VertexID, "%+v", job)
		assert.Equal(t, flinktest.HotLine, r.Bottlenecks[0].Frame, "%+v", job)
	}
}

func TestEachSyntheticFaultOfASmallJob(t *testing.T) {
	for _, fault := range []flinktest.Fault{
		flinktest.NoFault, flinktest.SlowCall, flinktest.HotKey, flinktest.SlowSink, flinktest.SlowSource,
	} {
		for _, flameGraphs := range []bool{false, true} {
			t.Run(fmt.Sprint(fault, "/", flameGraphs), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					job := flinktest.SyntheticJob{Vertices: 4, Parallelism: 8, Fault: fault, At: 2, FaultAge: time.Minute}
					flink := flinktest.NewSynthetic(job)
					flink.FlameGraphs = flameGraphs
					assertCause(t, job, diagnoseSynthetic(t, clientOf(t, flink), flink.JobID(0)).confirmed)
					time.Sleep(time.Minute) // lets a shared thread dump end
				})
			})
		}
	}
}
