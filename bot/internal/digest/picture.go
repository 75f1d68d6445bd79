package digest

import (
	"slices"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/investigate"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

const chartsInDigest = 4

// measureOfRule has the series to draw for each trouble that is not a regression.
var measureOfRule = map[diagnose.RuleID]diagnose.Measure{
	"backpressure/bottleneck": diagnose.MeasureBackpressure,
	"capacity/source-lag":     diagnose.MeasureLag,
	"checkpoint/failing":      diagnose.MeasureCheckpoint,
	"job/restart-loop":        diagnose.MeasureRestarts,
	"regression/state":        diagnose.MeasureState,
}

// picture draws what went wrong with the first few jobs, or on a quiet day the
// throughput of the busiest. It returns nothing if there is nothing to draw yet.
func (s *Service) picture(w words.Words, o overview) []chat.File {
	entries := slices.Concat(o.attention, o.worse, o.recovered)
	if len(entries) == 0 {
		for _, job := range slices.SortedStableFunc(slices.Values(o.fine), moreLoaded) {
			entries = append(entries, entry{job: job})
		}
	}
	var charts []render.Chart
	for _, e := range entries[:min(len(entries), 2*chartsInDigest)] {
		if len(charts) < chartsInDigest {
			charts = append(charts, s.chart(w, e.job, e.Trouble)...)
		}
	}
	if len(charts) == 0 {
		return nil
	}
	files, _ := investigate.Files(s.Draw(w, func(p render.Painter) []render.Picture {
		return []render.Picture{p.Trend(w.Label("digest.picture"), charts)}
	})...)
	return files
}

func (s *Service) chart(w words.Words, job sweep.Job, t sweep.Trouble) []render.Chart {
	h, err := s.Sweeps.History(&diagnose.Snapshot{Job: job.Job})
	if err != nil {
		s.Log.Warn("leaving a job out of the digest's picture", "job", job.Key, "error", err)
		return nil
	}
	series := h.Find(t.Measure, t.VertexID)
	for _, m := range []diagnose.Measure{measureOfRule[t.Rule], diagnose.MeasureThroughput} {
		if series == nil {
			series = h.Find(m, "")
		}
	}
	if series == nil || len(series.Points) < 2 {
		return nil
	}
	title := w.Label("digest.chart", diagnose.Text("job", chat.Clip(job.Job.Name, longestName)),
		diagnose.Text("vertex", abbreviate.NameTo(series.Vertex, abbreviate.InList)),
		diagnose.Nested("measure", diagnose.NewNote("measure."+string(series.Measure))))
	chart := render.Chart{Title: title, Unit: series.Measure.Unit(), Lines: make([]render.Series, 1)}
	for _, p := range series.Points {
		known := !p.Baseline.IsZero()
		chart.Lines[0].Points = append(chart.Lines[0].Points, render.Point{
			At: p.At, Value: p.Value, Low: diagnose.Reading{Value: p.Baseline.Low, Known: known},
			High: diagnose.Reading{Value: p.Baseline.High, Known: known},
		})
	}
	for _, c := range h.Changes {
		if c.Kind == diagnose.ChangeRedeploy {
			chart.Marks = append(chart.Marks, render.Mark{At: c.At, Label: w.Label("change." + string(c.Kind))})
		}
	}
	return []render.Chart{chart}
}
