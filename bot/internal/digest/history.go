package digest

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/investigate"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

const costRows, changeRows = 3, 6

func (s *Service) history(ctx context.Context, c *command.Call) error {
	if c.Args != "" {
		return s.historyOfSpan(ctx, c)
	}
	job, _ := s.Sweeps.Status(c.Job)
	h, err := s.Sweeps.History(&diagnose.Snapshot{Job: c.Job})
	if errors.Is(err, sweep.ErrNoHistory) || err == nil && len(h.Series) == 0 {
		return s.refusal(c, sweep.ErrNoHistory)
	}
	if err != nil {
		return err
	}
	w := c.Words
	emoji, _ := standing(w, job)
	title := w.Label("past.title", words.Job(c.Job))
	troubles := slices.Concat(job.Troubles, job.Notices)
	m := w.Message(
		emoji+" "+chat.Bold(title), troubleList(w, "past.troubles", troubles), comparisons(w, h), changes(w, h.Changes),
	).Aside(maturity(w, h))
	m = m.With(command.Button(w, command.Default, c.Job, ""))
	if slices.ContainsFunc(troubles, func(t sweep.Trouble) bool { return t.Measure != "" }) {
		m = m.With(command.Button(w, "accept", c.Job, ""))
	}
	files, warning := investigate.Files(s.Draw(w, func(p render.Painter) []render.Picture {
		return []render.Picture{p.History(title, h)}
	})...)
	return c.Post(ctx, m.Aside(warning), files...)
}

// comparisons sets the latest value of the job's series, and of its costliest vertices, beside the usual.
func comparisons(w words.Words, h *diagnose.History) chat.Text {
	lines := []chat.Text{chat.Bold(w.Label("past.latest", diagnose.Time("at", h.Updated)))}
	add := func(s *diagnose.Series) {
		last, unit := s.Points[len(s.Points)-1], s.Measure.Unit()
		values := []diagnose.Value{
			diagnose.Nested("measure", diagnose.NewNote("measure."+string(s.Measure))),
			diagnose.Text("vertex", s.Vertex),
			diagnose.Number("now", unit, last.Value), diagnose.Number("usual", unit, last.Baseline.Usual),
		}
		id := "past.against"
		if last.Baseline.IsZero() {
			id = "past.value"
		}
		lines = append(lines, "• "+w.Text(id, values...))
	}
	var costs []*diagnose.Series
	for i := range h.Series {
		switch s := &h.Series[i]; {
		case s.Measure == diagnose.MeasureRestarts:
			count := diagnose.Exact("count", restartsSince(s, h.Updated.Add(-day)))
			lines = append(lines, "• "+w.Text("past.restarts", count))
		case s.VertexID == "":
			add(s)
		case s.Measure == diagnose.MeasureCost:
			costs = append(costs, s)
		}
	}
	weight := func(s *diagnose.Series) float64 {
		if slices.ContainsFunc(h.Shifts, func(shift diagnose.Shift) bool { return shift.VertexID == s.VertexID }) {
			return math.Inf(1)
		}
		return s.Points[len(s.Points)-1].Value
	}
	slices.SortStableFunc(costs, func(a, b *diagnose.Series) int { return cmp.Compare(weight(b), weight(a)) })
	for _, s := range costs[:min(len(costs), costRows)] {
		add(s)
	}
	return chat.Lines(lines...)
}

func restartsSince(s *diagnose.Series, since time.Time) (n int) {
	for _, p := range s.Points {
		if p.At.After(since) {
			n += int(p.Value)
		}
	}
	return n
}

func changes(w words.Words, all []diagnose.Change) chat.Text {
	if len(all) == 0 {
		return ""
	}
	lines := []chat.Text{chat.Bold(w.Label("past.changes"))}
	for _, c := range slices.Backward(all[max(len(all)-changeRows, 0):]) {
		lines = append(lines, "• "+chat.Plain(w.Say(c.Note())))
	}
	return chat.Lines(lines...)
}

func maturity(w words.Words, h *diagnose.History) chat.Text {
	samples := diagnose.Count("samples", h.Samples)
	if h.Samples < h.Needed {
		return w.Text("history.learning", samples, diagnose.Count("needed", h.Needed))
	}
	return w.Text("past.basis", samples,
		diagnose.Nested("pattern", diagnose.NewNote("history.pattern."+cmp.Or(string(h.Pattern), "flat"))))
}
