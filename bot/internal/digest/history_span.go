package digest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/montanaflynn/stats"

	"github.com/flink-bp/flink-bp/bot/internal/baseline"
	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/investigate"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/bot/internal/when"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

// aroundMoment is how much is shown on each side of a time that is no span.
const aroundMoment = time.Hour

// historyOfSpan answers "history JOB 6h".
func (s *Service) historyOfSpan(ctx context.Context, c *command.Call) error {
	now := time.Now()
	span, err := when.Parse(c.Args, now, c.Words.Zone, baseline.Retention)
	if err != nil {
		return err
	}
	if span.From.Equal(span.To) {
		span.Period = span.Widened(aroundMoment)
		span.To = slices.MinFunc([]time.Time{span.To, now}, time.Time.Compare)
	}
	past, err := s.Sweeps.Past(c.Job, span.Period, diagnose.MeasureCost, diagnose.MeasureBusy)
	if errors.Is(err, sweep.ErrNoHistory) {
		return s.refusal(c, err)
	}
	if err != nil {
		return err
	}
	w := words.In(c.Words.Lang(), span.Zone)
	about := []diagnose.Value{words.Job(c.Job), diagnose.Time("from", span.From), diagnose.Time("to", span.To)}
	if !slices.ContainsFunc(past.Samples, func(s diagnose.Sample) bool { return s.Measured }) {
		return c.Reply(ctx, w.Message(w.Text("span.none",
			append(about, diagnose.Time("first", past.Seen.From), diagnose.Time("last", past.Seen.To))...)))
	}
	m := w.Message(":chart_with_upwards_trend: "+chat.Bold(w.Label("span.title", about...)),
		ranges(w, past), changes(w, past.Changes))
	files, warning := investigate.Files(s.Draw(w, func(p render.Painter) []render.Picture {
		h := &diagnose.History{Series: past.Series, Changes: past.Changes}
		return []render.Picture{p.History(w.Label("past.title", words.Job(c.Job)), h)}
	})...)
	m = m.Aside(chat.Join(" ", coverage(w, past, span.Period), warning))
	return c.Post(ctx, m.With(command.Button(w, command.Default, c.Job, "")), files...)
}

// ranges gives the median and the highest value of each of the job's own series.
func ranges(w words.Words, past *diagnose.Past) chat.Text {
	var lines []chat.Text
	for _, s := range past.Series {
		if s.VertexID != "" {
			continue
		}
		var values stats.Float64Data
		for _, p := range s.Points {
			values = append(values, p.Value)
		}
		// These fail only without values, and a series has some.
		median, _ := values.Median()
		sum, _ := values.Sum()
		peak := slices.MaxFunc(s.Points, func(a, b diagnose.Point) int { return cmp.Compare(a.Value, b.Value) })
		switch {
		case s.Measure == diagnose.MeasureRestarts:
			lines = append(lines, "• "+w.Text("span.restarts", diagnose.Exact("count", int(sum))))
		case peak.Value > 0:
			lines = append(lines, "• "+w.Text("span.range",
				diagnose.Nested("measure", diagnose.NewNote("measure."+string(s.Measure))),
				diagnose.Number("median", s.Measure.Unit(), median), diagnose.Number("peak", s.Measure.Unit(), peak.Value),
				diagnose.Time("at", peak.At)))
		}
	}
	return chat.Lines(lines...)
}

// coverage says where the samples cover less than the span, or cover it only by the hour.
func coverage(w words.Words, past *diagnose.Past, span diagnose.Period) chat.Text {
	var notices []chat.Text
	first, last := past.Samples[0].At, past.Samples[len(past.Samples)-1].At
	if covered := last.Sub(first); covered < span.To.Sub(span.From)*3/4 {
		notices = append(notices, w.Text("span.partial", diagnose.Time("from", first), diagnose.Time("to", last)))
	}
	for _, s := range slices.Backward(past.Samples) {
		if s.Hourly {
			notices = append(notices, w.Text("span.hourly", diagnose.Time("at", s.At)))
			break
		}
	}
	return chat.Join(" ", notices...)
}
