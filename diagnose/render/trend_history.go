package render

import (
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
)

// chartsInReport has room for what regressed, the throughput, the lag, the cost and the state.
const chartsInReport = 5

// nameInChart is the columns that fit between a chart's measure and its latest value.
const nameInChart = 50

// History draws a job's trends against their baselines, what regressed first.
func (p Painter) History(title string, h *diagnose.History) Picture {
	return p.paint(func(c *canvas) figure { return c.trend(title, "", c.historyCharts(h, "", maxCharts)) })
}

// historyCharts picks up to limit series that have something to show. The cost
// per record is that of vertexID, or else of the busiest vertex.
func (w Words) historyCharts(h *diagnose.History, vertexID string, limit int) []Chart {
	if h == nil {
		return nil
	}
	if vertexID == "" {
		vertexID = busiestOnRecord(h)
	}
	wanted := mapped(h.Shifts, func(s diagnose.Shift) *diagnose.Series { return h.Find(s.Measure, s.VertexID) })
	always := []*diagnose.Series{
		h.Find(diagnose.MeasureThroughput, ""), h.Find(diagnose.MeasureLag, ""),
		h.Find(diagnose.MeasureCost, vertexID), h.Find(diagnose.MeasureState, ""),
	}
	// Many shifts must not crowd those out.
	room := min(len(wanted), limit-len(always))
	wanted = slices.Concat(wanted[:room], always, wanted[room:],
		[]*diagnose.Series{h.Find(diagnose.MeasureBackpressure, ""), h.Find(diagnose.MeasureCheckpoint, "")})
	return w.charts(wanted, w.changeMarks(h.Changes), limit)
}

// charts draws each of the wanted series once, up to limit, unless it is missing or has nothing to show.
func (w Words) charts(wanted []*diagnose.Series, marks []Mark, limit int) (charts []Chart) {
	for i, series := range wanted {
		if series == nil || len(series.Points) < 2 || slices.Contains(wanted[:i], series) || len(charts) == limit {
			continue
		}
		if slices.ContainsFunc(series.Points, func(p diagnose.Point) bool { return p.Value != 0 }) {
			title := w.text("picture.trend.measure",
				diagnose.Nested("measure", diagnose.NewNote("measure."+string(series.Measure))),
				diagnose.Text("vertex", abbreviate.NameTo(Clean(series.Vertex), nameInChart)))
			charts = append(charts,
				Chart{title, series.Measure.Unit(), []Series{{Points: mapped(series.Points, chartPoint)}}, marks})
		}
	}
	return charts
}

func busiestOnRecord(h *diagnose.History) (vertexID string) {
	highest := -1.0
	for _, s := range h.Series {
		if s.Measure == diagnose.MeasureBusy && s.VertexID != "" && len(s.Points) > 0 &&
			s.Points[len(s.Points)-1].Value > highest {
			vertexID, highest = s.VertexID, s.Points[len(s.Points)-1].Value
		}
	}
	return vertexID
}

func chartPoint(p diagnose.Point) Point {
	point := Point{At: p.At, Value: p.Value}
	if !p.Baseline.IsZero() {
		point.Low, point.High = diagnose.Measured(p.Baseline.Low), diagnose.Measured(p.Baseline.High)
	}
	return point
}

// changeMarks gives changes that came together one mark.
func (w Words) changeMarks(changes []diagnose.Change) (marks []Mark) {
	var labels []string
	for i, change := range changes {
		if label := w.text("change." + string(change.Kind)); !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
		if i+1 == len(changes) || !changes[i+1].At.Equal(change.At) {
			marks, labels = append(marks, Mark{change.At, w.join(labels)}), nil
		}
	}
	return marks
}
