package investigate

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

func outcome(health diagnose.Health, rate float64, rules ...diagnose.RuleID) Outcome {
	return Outcome{JobID: "first", Health: health, Throughput: diagnose.Measured(rate), Rules: rules}
}

func verdict(before, after Outcome) string {
	throughput, cost := changes(before, after)
	_, id := judge(before, after, throughput, cost)
	return id
}

func TestAFixIsClaimedOnlyWhenItIsSeen(t *testing.T) {
	hot, well := outcome(diagnose.Failing, 1000, "skew/hot-key", "backpressure/bottleneck"), outcome(diagnose.Healthy, 3000)
	redeployed, sameID := well, well
	redeployed.JobID, sameID.Started = "second", time.Unix(100, 0)
	unmeasured := redeployed
	unmeasured.Throughput = diagnose.Reading{}
	for _, c := range []struct {
		want          string
		before, after Outcome
	}{
		{"fixed", hot, redeployed},
		{"fixed", hot, sameID},
		{"gone", hot, well},
		{"unmeasured", hot, unmeasured},
		{"unmeasured", Outcome{Health: diagnose.Failing, Rules: hot.Rules}, redeployed},
		{"less-traffic", hot, outcome(diagnose.Healthy, 300)},
		{"not-fixed", hot, outcome(diagnose.Failing, 1100, "skew/hot-key")},
		{"better", hot, outcome(diagnose.Degraded, 2000, "code/cpu", "skew/hot-key")},
		{"another-problem", hot, outcome(diagnose.Failing, 0, "job/restart-loop")},
		{"cannot-tell", hot, outcome(diagnose.Unknown, 3000)},
		{"no-earlier-verdict", outcome(diagnose.Unknown, 0), well},
		{"worse", well, hot},
		{"still-healthy", well, well},
	} {
		assert.Equal(t, "recheck."+c.want, verdict(c.before, c.after))
	}
}

func TestAFixIsNotClaimedFromDataThatWasNotRead(t *testing.T) {
	reason := diagnose.NewNote("gap.not-read")
	after := (&Evidence{
		Snapshot: &diagnose.Snapshot{
			Job:      diagnose.Job{ID: "second", State: "RUNNING"},
			Vertices: []diagnose.Vertex{{Total: diagnose.Load{In: diagnose.Measured(1000)}}},
			Gaps:     []diagnose.Gap{{Data: diagnose.DataWatermarks, Reason: reason}},
		},
		Report: &diagnose.Report{Health: diagnose.Healthy, NotChecked: []diagnose.Skipped{
			{Rule: "watermark/stalled", Reason: reason},
			{Rule: "capacity/source-lag", Reason: diagnose.NewNote("reason.no-backlog")},
		}},
	}).Outcome()
	assert.Equal(t, "recheck.unread", verdict(outcome(diagnose.Degraded, 1000, "watermark/stalled"), after))
	assert.Equal(t, "recheck.fixed", verdict(outcome(diagnose.Degraded, 1000, "capacity/source-lag"), after))
}

func TestAFinishedSourceDoesNotHideAFallInThroughput(t *testing.T) {
	synthetic := func(id string, rate float64, report diagnose.Report) Outcome {
		s := &diagnose.Snapshot{Job: diagnose.Job{ID: id, State: "RUNNING"}, Vertices: []diagnose.Vertex{
			{ID: "lookup table", State: "FINISHED"}, {ID: "events", State: "RUNNING"},
		}}
		s.Vertices[1].Total.In = diagnose.Measured(rate)
		return (&Evidence{Snapshot: s, Report: &report}).Outcome()
	}
	hot := diagnose.Report{Health: diagnose.Failing, Findings: []diagnose.Finding{{Rule: "skew/hot-key", Severity: diagnose.Critical}}}
	id := verdict(synthetic("first", 1000, hot), synthetic("second", 5, diagnose.Report{Health: diagnose.Healthy}))
	assert.Equal(t, "recheck.less-traffic", id)
}

func TestARecheckSaysThatCallsAreFastAgain(t *testing.T) {
	costing := func(millis float64, health diagnose.Health, findings ...diagnose.Finding) Outcome {
		s := &diagnose.Snapshot{Synthetic: true, Job: diagnose.Job{State: "RUNNING"}, Vertices: []diagnose.Vertex{{ID: "enrich"}}}
		s.Vertices[0].Total.In = diagnose.Measured(1000 / millis)
		figures := diagnose.Figures{Vertices: []diagnose.VertexFigures{{VertexID: "enrich", CostMillis: diagnose.Measured(millis)}}}
		o := (&Evidence{Snapshot: s, Report: &diagnose.Report{Health: health, Findings: findings, Figures: figures}}).Outcome()
		return *ParseOutcome(o.String())
	}
	found := func(rule diagnose.RuleID) diagnose.Finding {
		return diagnose.Finding{Rule: rule, Severity: diagnose.Warning, VertexID: "enrich"}
	}
	slow, w := costing(20, diagnose.Failing, found("code/blocking-call")), words.In(render.English, time.UTC)
	assert.Contains(t, Compare(w, slow, costing(2, diagnose.Healthy)), "*Calls are fast again: 20 ms → 2 ms.*")
	assert.Contains(t, Compare(w, slow, costing(2, diagnose.Degraded, found("capacity/catching-up"))),
		"Calls are fast again: 20 ms → 2 ms. The job is catching up.")
	assert.Contains(t, Compare(w, slow, costing(19, diagnose.Healthy)), "*The problem has passed.*")
}

func TestARecheckFindsTheSlowVertexUnderANewID(t *testing.T) {
	deployed := func(id, operator string, millis float64, findings ...diagnose.Finding) Outcome {
		s := &diagnose.Snapshot{Synthetic: true, Job: diagnose.Job{ID: "job-" + id, State: "RUNNING"}}
		s.Vertices = []diagnose.Vertex{{ID: id, Operators: []diagnose.Operator{{Name: operator}}}}
		s.Vertices[0].Total.In = diagnose.Measured(50)
		r := &diagnose.Report{Health: diagnose.Healthy, Findings: findings}
		r.Figures.Vertices = []diagnose.VertexFigures{{VertexID: id, CostMillis: diagnose.Measured(millis)}}
		o := (&Evidence{Snapshot: s, Report: r}).Outcome()
		return *ParseOutcome(o.String())
	}
	slow := deployed("a1", "Calc[4]", 20, diagnose.Finding{Rule: "code/cpu", Severity: diagnose.Warning, VertexID: "a1"})
	w := words.In(render.English, time.UTC)
	const line = "Time per record where it was slow: 20 ms → 2 ms"
	assert.Contains(t, Compare(w, slow, deployed("b2", "Calc[9]", 2)), line)
	assert.NotContains(t, Compare(w, slow, deployed("a1", "filter", 2)), line, "another operator has its id")
	slow.Costs[0].Operators = nil
	assert.Contains(t, Compare(w, slow, deployed("a1", "Calc[4]", 2)), line, "an older button has only the id")
}

// Buttons in old messages carry outcomes in this form for ever.
func TestOutcomeSurvivesAButton(t *testing.T) {
	want := outcome(diagnose.Failing, 950.5, "skew/hot-key")
	want.At = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	const value = `{"at":"2026-01-02T03:04:05Z","id":"first","health":"critical","rules":["skew/hot-key"],"throughput":950.5}`
	assert.Equal(t, &want, ParseOutcome(value))
	assert.Equal(t, &want, ParseOutcome(want.String()))
	assert.Nil(t, ParseOutcome(""))
	assert.Nil(t, ParseOutcome("null"))
}
