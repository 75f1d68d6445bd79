package rules

import (
	"cmp"
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// harms has the findings whose harm is not lag.
var harms = map[diagnose.RuleID]string{
	"job/restart-loop":       "impact.restarts",
	"job/not-running":        "impact.down",
	"task/starting":          "impact.starting",
	"watermark/late-records": "impact.dropped",
	"watermark/future":       "impact.dropped",
	"watermark/stalled":      "impact.no-results",
	"sink/lost-commits":      "impact.unpublished",
	"checkpoint/disabled":    "impact.unpublished",
}

func (t *trouble) impact() diagnose.Note {
	switch {
	case t.lead.Rule == restartLoop.id && t.Checkpoints != nil && !t.Checkpoints.Enabled && !t.Batch:
		return diagnose.NewNote("impact.restarts-afresh")
	case t.lead.Summary.ID == "summary.drift":
		return diagnose.NewNote("impact.late-results")
	case harms[t.lead.Rule] != "":
		return diagnose.NewNote(harms[t.lead.Rule])
	// The verdict has the worst deadline, and a lesser one may come first.
	case len(t.lead.deadlines) > 0 && analysis.Nearest(t.lead.deadlines) != t.lead.deadlines[0]:
		return diagnose.NewNote("impact.deadline", diagnose.Nested("lag", t.lagImpact()),
			diagnose.Nested("deadline", deadlineNote(analysis.Nearest(t.lead.deadlines))))
	}
	return diagnose.NewNote("impact.both", diagnose.Nested("lag", t.lagImpact()),
		diagnose.Nested("checkpoints", t.checkpointImpact()))
}

// doesNoHarmYet reports whether the job keeps up, and none of its findings costs it data, results or checkpoints.
func (t *trouble) doesNoHarmYet() bool {
	harmful := func(f *finding) bool {
		return f.Severity == diagnose.Critical || harms[f.Rule] != "" || f.Rule == failingCheckpoints.id ||
			f.area() == "job" || f.area() == "watermark"
	}
	lag := t.lagImpact().ID
	return (lag == "impact.keeps-up" || lag == "impact.unseen") && len(t.Bottlenecks) == 0 &&
		t.checkpointImpact().IsZero() && !slices.ContainsFunc(t.causes, harmful)
}

func (t *trouble) lagImpact() diagnose.Note {
	if !t.MetricsUnreliable.IsZero() {
		return diagnose.Note{}
	}
	figures := t.Figures()
	sources := list.Filter(t.Ordered, func(v *analysis.Node) bool { return v.IsSource() && v.State != "FINISHED" })
	unseen := slices.ContainsFunc(sources, func(v *analysis.Node) bool { return v.Lag == nil })
	lagging := list.Filter(sources, (*analysis.Node).HasLag)
	switch {
	// A reader's lag stands still with it.
	case t.bottleneck != nil && t.bottleneck.Hung:
		return diagnose.NewNote("impact.stuck", subtasksValue(list.Filter(t.bottleneck.Saturated, t.bottleneck.StandsStill)))
	case len(lagging) > 0:
		return t.behind(slices.MaxFunc(lagging, func(a, b *analysis.Node) int {
			return cmp.Compare(t.TimeBehind(a).Value, t.TimeBehind(b).Value)
		}), figures.LagRecords)
	case slices.ContainsFunc(sources, t.LagUnread):
		return diagnose.NewNote("impact.lag-unread", diagnose.Share("share", figures.Backpressure.Value),
			diagnose.Flag("backpressured", figures.Backpressure.Above(analysis.LevelOK)))
	case figures.Backpressure.Above(analysis.LevelOK):
		return diagnose.NewNote("impact.backpressured", diagnose.Share("share", figures.Backpressure.Value),
			diagnose.Flag("unseen", unseen))
	case unseen:
		return diagnose.NewNote("impact.unseen")
	case len(t.Bottlenecks) > 0:
		return diagnose.NewNote("impact.no-lag-yet")
	}
	return diagnose.NewNote("impact.keeps-up")
}

func (t *trouble) behind(source *analysis.Node, records diagnose.Reading) diagnose.Note {
	delay, count := diagnose.Text("delay", ""), diagnose.Text("records", "")
	if d := t.TimeBehind(source); d.Known {
		delay = diagnose.Span("delay", d.Value)
	}
	if records.Known {
		count = diagnose.Number("records", diagnose.UnitCount, records.Value)
	}
	trend := diagnose.Note{}
	// What changed at the slow vertex says nothing of a source that does not feed it.
	d := t.changed
	if t.node != nil && !slices.Contains(t.node.Sources(), source) {
		d = analysis.Difference{}
	}
	switch {
	case t.Window == 0:
	// The headline of a job that catches up has the time.
	case d.BacklogLasts.Known && !d.Passes && d.Kind != diagnose.CatchingUp:
		trend = diagnose.NewNote("impact.shrinking-slowly", diagnose.Span("left", d.BacklogLasts.Value))
	case d.Input.Fading:
		trend = diagnose.NewNote("impact.shrinking")
	case t.LagGrows(source):
		trend = diagnose.NewNote("impact.growing")
	case t.LagShrinks(source):
		trend = diagnose.NewNote("impact.shrinking")
	}
	return diagnose.NewNote("impact.behind", delay, count, diagnose.Nested("trend", trend))
}

// checkpointImpact is the work that a failure would repeat, once checkpoints have stopped completing.
func (t *trouble) checkpointImpact() diagnose.Note {
	c := t.Checkpoints
	if c == nil || !c.Enabled || len(t.FailedInARow()) < 2 && t.FindStoppedCheckpoints() == nil {
		return diagnose.Note{}
	}
	if latest := c.LatestCompleted(); latest != nil {
		return diagnose.NewNote("impact.old-checkpoint", diagnose.Duration("age", t.Taken.Sub(latest.Triggered)))
	}
	return diagnose.NewNote("impact.no-checkpoint")
}
