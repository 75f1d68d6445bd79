package rules

import (
	"cmp"
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

// baselineLines compares the job with its history.
func baselineLines(j *analysis.Job) (lines []diagnose.Note) {
	h := j.History
	if h == nil {
		return nil
	}
	if h.Samples < h.Needed {
		return oneLine("history.learning", diagnose.Count("samples", h.Samples), diagnose.Count("needed", h.Needed))
	}
	var worse []diagnose.Note
	compare := func(m diagnose.Measure, v *diagnose.Vertex) {
		id, name := "", ""
		if v != nil {
			id, name = v.ID, v.Name
		}
		s, now := h.Find(m, id), j.Reading(m, v)
		if s == nil || !now.Known || len(s.Points) == 0 || s.Points[len(s.Points)-1].Baseline.IsZero() {
			return
		}
		baseline := s.Points[len(s.Points)-1].Baseline
		line := diagnose.NewNote("history.compare."+string(m), diagnose.Text("vertex", name),
			diagnose.Number("now", m.Unit(), now.Value), diagnose.Number("usual", m.Unit(), baseline.Usual))
		if j.IsWorseThanBaseline(m, diagnose.Point{Value: now.Value, Baseline: baseline}) {
			worse = append(worse, line)
		} else {
			lines = append(lines, line)
		}
	}
	compare(diagnose.MeasureThroughput, nil)
	for _, v := range costsWorthShowing(j) {
		compare(diagnose.MeasureCost, v)
	}
	for _, m := range []diagnose.Measure{
		diagnose.MeasureBackpressure, diagnose.MeasureCheckpoint, diagnose.MeasureState,
	} {
		compare(m, nil)
	}
	switch {
	case len(worse) > 0:
		id := "history.baseline.outside"
		if len(h.Shifts) > 0 {
			id = "history.baseline.regressed"
		}
		return slices.Concat(oneLine(id, diagnose.Nested("first", worse[0])), worse[1:], lines)
	case len(lines) == 0:
		return oneLine("history.baseline.not-compared")
	}
	pattern := diagnose.Nested("pattern", diagnose.NewNote("history.pattern."+cmp.Or(string(h.Pattern), "flat")))
	return append(oneLine("history.baseline.within", diagnose.Count("samples", h.Samples), pattern), lines...)
}

// costsWorthShowing lists the vertices that got slower, and the busiest one.
func costsWorthShowing(j *analysis.Job) (shown []*diagnose.Vertex) {
	const most = 3
	var busiest *diagnose.Vertex
	for i := range j.Vertices {
		v := &j.Vertices[i]
		if slices.ContainsFunc(j.History.Shifts, func(s diagnose.Shift) bool { return s.VertexID == v.ID }) {
			shown = append(shown, v)
		} else if busiest == nil || v.Total.Busy.Value > busiest.Total.Busy.Value {
			busiest = v
		}
	}
	if busiest != nil {
		shown = append(shown, busiest)
	}
	return shown[:min(len(shown), most)]
}
