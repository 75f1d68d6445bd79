package rules

import (
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

// admitUnread keeps "healthy" from covering trouble that causes no backpressure, where its data was not read.
func admitUnread(report *diagnose.Report, j *analysis.Job) {
	for _, data := range []diagnose.Data{
		diagnose.DataBacklog, diagnose.DataWatermarks, diagnose.DataLateRecords, diagnose.DataLostCommits, diagnose.DataPhases,
	} {
		if !j.Gap(data).IsZero() {
			report.Verdict = diagnose.NewNote("verdict.healthy-as-read")
			report.Brief.Unread = append(report.Brief.Unread, diagnose.NewNote("unread."+string(data)))
		}
	}
}

// qualifyHealth keeps "healthy" from hiding a measure that has got worse and does no harm yet.
func qualifyHealth(report *diagnose.Report, j *analysis.Job) {
	t := &trouble{Job: j}
	but := t.slowerVertex()
	if but.IsZero() {
		t.node = nil
		but = t.worseMeasure()
	}
	if main := t.changed.Main; !but.IsZero() && !slices.Contains(j.Disabled, diagnose.RuleID("regression/"+main.Measure)) {
		report.Verdict = diagnose.NewNote("verdict.keeps-up", diagnose.Nested("but", but),
			diagnose.Flag("confirmed", main.Confirmed || main.Gradual))
		report.Brief.Changed = t.difference()
	}
}

// slowerVertex takes the one that has slowed most, among those that are busy enough to matter.
func (t *trouble) slowerVertex() diagnose.Note {
	for _, v := range t.Ordered {
		cost := t.CostOf(v)
		matters := cost.Risen && v.Peak.Busy.AtLeast(t.Limit(analysis.CostMatters))
		if matters && (t.node == nil || cost.Factor() > t.changed.Cost.Factor()) {
			t.node, t.changed = v, t.DifferenceAt(v)
		}
	}
	if !t.changed.Main.Known {
		return diagnose.Note{}
	}
	return t.headline()
}

func (t *trouble) worseMeasure() diagnose.Note {
	for _, worse := range []struct {
		measure diagnose.Measure
		matters float64
	}{
		{diagnose.MeasureState, t.Limit(analysis.StateMatters)},
		{diagnose.MeasureCheckpoint, t.Limit(analysis.CheckpointMatters)},
		{diagnose.MeasureBackpressure, analysis.LevelOK},
	} {
		t.changed = t.DifferenceOf(worse.measure)
		if main := t.changed.Main; main.Known && main.Measure == worse.measure && main.After >= worse.matters {
			return diagnose.NewNote("verdict.worse." + string(worse.measure))
		}
	}
	return diagnose.Note{}
}
