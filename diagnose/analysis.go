package diagnose

import (
	"cmp"
	"slices"
)

// maxAnalysisLines keeps the evidence readable for a job of many vertices.
const maxAnalysisLines = 6

func (j *job) analyses() (all []Analysis) {
	if !j.Job.Running() {
		return nil
	}
	for _, a := range []Analysis{
		{TopicBackpressure, j.backpressureAnalysis()},
		{TopicSkew, j.skewAnalysis()},
		{TopicCheckpoints, j.checkpointAnalysis()},
		{TopicBaseline, baselineAnalysis(j)},
	} {
		if len(a.Lines) > 0 {
			all = append(all, a)
		}
	}
	return all
}

func notChecked(reason Note) []Note {
	return []Note{NewNote("analysis.not-checked", Nested("reason", reason))}
}

// lastLines keeps the end of a list, and says how much went before it.
func lastLines(lines []Note) []Note {
	if extra := len(lines) - maxAnalysisLines; extra > 1 {
		return append([]Note{NewNote("analysis.more", Count("count", extra))}, lines[extra:]...)
	}
	return lines
}

func level(backpressured float64) Value {
	switch {
	case backpressured > levelLow:
		return Text("level", "HIGH")
	case backpressured > levelOK:
		return Text("level", "LOW")
	}
	return Text("level", "OK")
}

// backpressureAnalysis shows the path from the victims down to the bottlenecks.
func (j *job) backpressureAnalysis() (lines []Note) {
	reason, none := j.missingMetrics()
	if none {
		return notChecked(reason)
	}
	var busiest *vertex
	for _, v := range j.vertices {
		pressure := v.Peak.Backpressured.Value
		switch {
		case v.choke != nil:
			lines = append(lines, NewNote("analysis.bottleneck", v.value(), level(pressure), Share("busy", v.choke.peakBusy()), Rate("rate", v.Total.In.Value)))
		case pressure > levelOK:
			victims := filter(v.active, func(sub Subtask) bool { return sub.Backpressured.above(levelOK) })
			lines = append(lines, NewNote("analysis.victim", v.value(), level(pressure), Share("share", pressure), Subtasks("subtasks", indexes(victims))))
		case v.Peak.Busy.Known && (busiest == nil || v.Peak.Busy.Value > busiest.Peak.Busy.Value):
			busiest = v
		}
	}
	lines = lastLines(lines)
	switch {
	case len(lines) > 0:
	case busiest == nil:
		lines = []Note{NewNote("analysis.no-backpressure")}
	case busiest.isSource() && busiest.spot != nil && busiest.spot.hops == 0 && busiest.spot.activity == blockedOnCall:
		lines = []Note{NewNote("analysis.waiting-source", busiest.value(), Share("busy", busiest.Peak.Busy.Value))}
	default:
		lines = []Note{NewNote("analysis.busiest", busiest.value(), Share("busy", busiest.Peak.Busy.Value), Rate("rate", busiest.Total.In.Value))}
	}
	if !reason.IsZero() {
		lines = append(lines, NewNote("analysis.partly", Nested("reason", reason)))
	}
	if gap := j.gap(DataFlameGraph); !gap.IsZero() {
		lines = append(lines, NewNote("analysis.no-flame-graph", Nested("reason", gap)))
	}
	return lines
}

func (j *job) skewAnalysis() (lines []Note) {
	if reason, none := j.missingMetrics(); none {
		return notChecked(reason)
	}
	var harmless []Note
	compared := false
	for _, v := range j.vertices {
		if len(v.active) < 2 || !v.Total.In.atLeast(1) {
			continue
		}
		compared = true
		fullest := slices.MaxFunc(v.active, func(a, b Subtask) int { return cmp.Compare(a.In.Value, b.In.Value) })
		usual := medianOf(filter(v.active, func(sub Subtask) bool { return sub.Index != fullest.Index }), inRate)
		values := []Value{v.value(), Exact("subtask", fullest.Index), Rate("hot", fullest.In.Value), Rate("usual", usual), Share("busy", fullest.Busy.Value)}
		switch {
		case v.choke != nil && v.choke.spread.isSkew() && v.choke.spread.hotRate > v.choke.spread.usualRate:
			lines = append(lines, NewNote("analysis.skew", v.value(), Exact("subtask", fullest.Index), Rate("hot", v.choke.spread.hotRate), Rate("usual", v.choke.spread.usualRate)))
		case v.choke == nil && fullest.Busy.Known && !v.Peak.Backpressured.above(levelOK) && fullest.In.Value >= j.limit(skewFactor)*usual:
			harmless = append(harmless, NewNote("analysis.harmless-skew", values...))
		}
	}
	switch {
	case len(lines) > 0:
		return lastLines(lines)
	case len(harmless) > 0:
		return harmless[:1]
	case compared:
		return []Note{NewNote("analysis.no-skew")}
	case !j.gap(DataSubtasks).IsZero():
		return notChecked(j.gap(DataSubtasks))
	}
	return []Note{NewNote("analysis.nothing-to-compare")}
}

func (j *job) checkpointAnalysis() (lines []Note) {
	if reason, none := j.missingCheckpoints(DataCheckpoints); none {
		return notChecked(reason)
	}
	all := j.Checkpoints
	if !all.Enabled {
		return []Note{NewNote("analysis.checkpoints-off")}
	}
	settings := []Value{Span("interval", all.Interval), Span("timeout", all.Timeout)}
	if failed := j.failedCheckpoints(); len(failed) > 0 {
		lines = append(lines, NewNote("analysis.checkpoints-failed", append(settings, Count("count", len(failed)), Exact("of", len(all.Recent)))...))
	}
	completed := j.completed()
	if len(completed) == 0 {
		return append(lines, NewNote("analysis.no-checkpoint-yet", settings...))
	}
	lines = append(lines, NewNote("analysis.checkpoints", append(settings, Span("duration", j.usualDuration()), Bytes("size", completed[len(completed)-1].Size))...))
	if j.slowCheckpoints != nil && j.slowCheckpoints.vertex != nil {
		lines = append(lines, j.slowCheckpoints.phases())
	}
	return lines
}
