package rules

import (
	"cmp"
	"math"
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
	"github.com/flink-bp/flink-bp/diagnose/internal/stack"
)

// This file has the parts of a Report that say what was seen, whether or not a rule fired.

// maxAnalysisLines keeps the evidence readable for a job of many vertices.
const maxAnalysisLines = 6

func analyses(j *analysis.Job) []diagnose.Analysis {
	if !j.Job.Running() {
		return nil
	}
	return list.Filter([]diagnose.Analysis{
		{Topic: diagnose.TopicBackpressure, Lines: backpressureLines(j)},
		{Topic: diagnose.TopicSkew, Lines: skewLines(j)},
		{Topic: diagnose.TopicCheckpoints, Lines: checkpointLines(j)},
		{Topic: diagnose.TopicState, Lines: stateLines(j)},
		{Topic: diagnose.TopicBaseline, Lines: baselineLines(j)},
	}, func(a diagnose.Analysis) bool { return len(a.Lines) > 0 })
}

func oneLine(id string, values ...diagnose.Value) []diagnose.Note {
	return []diagnose.Note{diagnose.NewNote(id, values...)}
}

func notChecked(reason diagnose.Note) []diagnose.Note {
	return oneLine("analysis.not-checked", diagnose.Nested("reason", reason))
}

// lastLines keeps the end of a list, and says how much went before it.
func lastLines(lines []diagnose.Note) []diagnose.Note {
	if extra := len(lines) - maxAnalysisLines; extra > 1 {
		return append(oneLine("analysis.more", diagnose.Count("count", extra)), lines[extra:]...)
	}
	return lines
}

// backpressureLines shows the path from the backpressured vertices down to the bottlenecks.
func backpressureLines(j *analysis.Job) (lines []diagnose.Note) {
	reason, wholly := j.MissingData(diagnose.DataMetrics)
	if wholly {
		return notChecked(reason)
	}
	var busiest *analysis.Node
	for _, v := range j.Ordered {
		pressure := v.Peak.Backpressured.Value
		switch {
		case v.Bottleneck != nil:
			lines = append(lines, diagnose.NewNote("analysis.bottleneck", vertexValue(v), levelValue(pressure),
				diagnose.Share("busy", v.Bottleneck.PeakBusy()), diagnose.Rate("rate", v.Total.In.Value)))
		case v.Backpressured():
			held := list.Filter(v.Active, func(sub diagnose.Subtask) bool {
				return sub.Backpressured.Above(analysis.LevelOK)
			})
			lines = append(lines, diagnose.NewNote("analysis.victim", vertexValue(v), levelValue(pressure),
				diagnose.Share("share", pressure), subtasksValue(held)))
		case v.Peak.Busy.Known && (busiest == nil || v.Peak.Busy.Value > busiest.Peak.Busy.Value):
			busiest = v
		}
	}
	lines = lastLines(lines)
	switch lacking := len(list.Filter(j.Ordered, lacksPeaks)); {
	case len(lines) == 0 && lacking == 0:
		lines = noBackpressure(busiest)
	case len(lines) == 0:
		lines = oneLine("analysis.no-backpressure-seen", coverage(j, lacking)...)
	}
	if unread := list.Filter(j.Ordered, func(v *analysis.Node) bool { return v.Unread }); len(unread) > 0 {
		lines = append(lines, diagnose.NewNote("analysis.unread", diagnose.Count("count", len(unread)),
			diagnose.Flag("means", j.Window > 0)))
	}
	if !reason.IsZero() {
		lines = append(lines, diagnose.NewNote("analysis.partly", diagnose.Nested("reason", reason)))
	}
	if gap := j.Gap(diagnose.DataFlameGraph); !gap.IsZero() {
		lines = append(lines, diagnose.NewNote("analysis.no-flame-graph", diagnose.Nested("reason", gap)))
	}
	return append(lines, lagTrendLines(j)...)
}

func lacksPeaks(v *analysis.Node) bool { return !v.HasPeaks() && v.State != "FINISHED" }

// coverage says how many of the job's vertices a check covered.
func coverage(j *analysis.Job, unchecked int) []diagnose.Value {
	return []diagnose.Value{diagnose.Exact("checked", len(j.Ordered)-unchecked), diagnose.Exact("total", len(j.Ordered))}
}

func lagTrendLines(j *analysis.Job) (lines []diagnose.Note) {
	for _, v := range j.Ordered {
		if trend := j.LagTrend(v); trend.Span > 0 && v.HasLag() {
			lines = append(lines, diagnose.NewNote("prometheus.lag-trend", vertexValue(v), diagnose.Span("span", trend.Span),
				diagnose.Flag("grew", trend.Growth >= 0), diagnose.Rate("rate", math.Abs(trend.Growth))))
		}
	}
	if gap := j.Gap(diagnose.DataLagTrend); !gap.IsZero() {
		lines = append(lines, diagnose.NewNote("prometheus.no-lag-trend", diagnose.Nested("reason", gap)))
	}
	return lastLines(lines)
}

func noBackpressure(busiest *analysis.Node) []diagnose.Note {
	if busiest == nil {
		return oneLine("analysis.no-backpressure")
	}
	busy := diagnose.Share("busy", busiest.Peak.Busy.Value)
	if s := busiest.Stacks; busiest.IsSource() && s != nil && s.InReader() && s.Activity == stack.BlockedOnCall {
		return oneLine("analysis.waiting-source", vertexValue(busiest), busy)
	}
	return oneLine("analysis.busiest", vertexValue(busiest), busy, diagnose.Rate("rate", busiest.Total.In.Value))
}

// evenLoad gives the range of input among the subtasks of the busiest vertex.
func evenLoad(compared []*analysis.Node) diagnose.Note {
	v := slices.MaxFunc(compared, func(a, b *analysis.Node) int { return cmp.Compare(a.Peak.Busy.Value, b.Peak.Busy.Value) })
	byInput := func(a, b diagnose.Subtask) int { return cmp.Compare(a.In.Value, b.In.Value) }
	return diagnose.NewNote("analysis.subtask-range", vertexValue(v), diagnose.Exact("subtasks", len(v.Active)),
		diagnose.Rate("least", slices.MinFunc(v.Active, byInput).In.Value),
		diagnose.Rate("most", slices.MaxFunc(v.Active, byInput).In.Value))
}

func skewLines(j *analysis.Job) (lines []diagnose.Note) {
	if reason, wholly := j.MissingData(diagnose.DataMetrics); wholly {
		return notChecked(reason)
	}
	var harmless []diagnose.Note
	compared := list.Filter(j.Ordered, func(v *analysis.Node) bool {
		return len(v.Active) > 1 && v.HasRates() && v.Total.In.AtLeast(1)
	})
	for _, v := range compared {
		fullest := slices.MaxFunc(v.Active, func(a, b diagnose.Subtask) int {
			return cmp.Compare(a.In.Value, b.In.Value)
		})
		usual := analysis.MedianRate(list.Filter(v.Active, func(sub diagnose.Subtask) bool {
			return sub.Index != fullest.Index
		}))
		subtask := diagnose.Exact("subtask", fullest.Index)
		if j.MovingKeyAt(v) != nil {
			lines = append(lines, diagnose.NewNote("analysis.moving-skew", vertexValue(v)))
		} else if b := v.Bottleneck; b != nil {
			if d := b.Distribution; d.IsSkew() && d.HotRate > d.UsualRate {
				lines = append(lines, diagnose.NewNote("analysis.skew", vertexValue(v), subtask,
					diagnose.Rate("hot", d.HotRate), diagnose.Rate("usual", d.UsualRate)))
			}
		} else if fullest.Busy.Known && !v.Backpressured() && fullest.In.Value >= j.Limit(analysis.SkewFactor)*usual {
			harmless = append(harmless, diagnose.NewNote("analysis.harmless-skew", vertexValue(v), subtask,
				diagnose.Rate("hot", fullest.In.Value), diagnose.Rate("usual", usual),
				diagnose.Share("busy", fullest.Busy.Value), diagnose.Flag("full", fullest.Busy.AtLeast(j.Limit(analysis.Saturated)))))
		}
	}
	unchecked := list.Filter(j.Ordered, func(v *analysis.Node) bool { return !j.SkewChecked(v) })
	suspect := list.First(unchecked, func(v *analysis.Node) bool { return v.Bottleneck != nil })
	switch {
	case len(lines) > 0:
		return lastLines(lines)
	case suspect != nil:
		return oneLine("analysis.skew-unchecked", vertexValue(suspect))
	case len(harmless) > 0:
		return harmless[:1]
	case len(compared) > 0 && len(unchecked) > 0:
		return append(oneLine("analysis.no-skew-seen", coverage(j, len(unchecked))...), evenLoad(compared))
	case len(compared) > 0:
		return append(oneLine("analysis.no-skew"), evenLoad(compared))
	case !j.Gap(diagnose.DataSubtasks).IsZero():
		return notChecked(j.Gap(diagnose.DataSubtasks))
	case slices.ContainsFunc(j.Ordered, lacksRates):
		return notChecked(diagnose.NewNote("reason.no-rates"))
	}
	return oneLine("analysis.nothing-to-compare")
}

// lacksRates reports whether v may have several subtasks with traffic, whose inputs are unknown.
func lacksRates(v *analysis.Node) bool {
	return v.Parallelism > 1 && v.State != "FINISHED" && !v.HasRates() && !v.Total.In.Below(1)
}

func checkpointLines(j *analysis.Job) (lines []diagnose.Note) {
	if reason, wholly := j.MissingData(diagnose.DataCheckpoints); wholly {
		return notChecked(reason)
	}
	if !j.Checkpoints.Enabled {
		return oneLine("analysis.checkpoints-off")
	}
	if failed := j.FailedCheckpoints(); len(failed) > 0 {
		lines = oneLine("analysis.checkpoints-failed",
			diagnose.Count("count", len(failed)), diagnose.Exact("of", len(j.Checkpoints.Recent)))
	}
	interval := diagnose.Span("interval", j.Checkpoints.Interval)
	timeout := diagnose.Span("timeout", j.Checkpoints.Timeout)
	latest := j.Checkpoints.LatestCompleted()
	if latest == nil {
		return append(lines, diagnose.NewNote("analysis.no-checkpoint-yet", interval, timeout))
	}
	lines = append(lines, diagnose.NewNote("analysis.checkpoints", interval, timeout,
		diagnose.Span("duration", j.UsualCheckpointDuration()), diagnose.Bytes("size", latest.Size)))
	if s := j.SlowCheckpoints; s != nil && s.Node != nil {
		lines = append(lines, phasesEvidence(s.Latest, s.SlowestSubtask))
	}
	return lines
}

func describeBottleneck(b *analysis.Bottleneck) diagnose.Bottleneck {
	described := diagnose.Bottleneck{
		VertexID: b.ID, Vertex: b.Name, Subtasks: analysis.Indexes(b.Saturated), Where: whereNote(b),
	}
	if b.SlowOperator != nil {
		described.Operator = b.SlowOperator.Name
	}
	if spot := b.HotSpot; spot != nil {
		described.Profile, described.HotSpot = spot.Profile, hotSpotNote(spot)
		if b.Concentrated {
			described.Frame = spot.UserFrame
		}
	}
	return described
}

func whereNote(b *analysis.Bottleneck) diagnose.Note {
	id := "where.some"
	switch {
	case len(b.Saturated) == 0 || b.Parallelism == 1:
		id = "where.vertex"
	case len(b.Saturated) == b.Parallelism:
		id = "where.all"
	case b.Distribution.HotShare > 0:
		id = "where.share"
	}
	return diagnose.NewNote(id, operatorValue(b), diagnose.Share("busy", b.PeakBusy()),
		diagnose.Exact("parallelism", b.Parallelism),
		subtasksValue(b.Saturated), diagnose.Rate("rate", b.Total.In.Value),
		diagnose.Share("share", b.Distribution.HotShare))
}
