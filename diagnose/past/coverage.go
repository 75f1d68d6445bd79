package past

import (
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

const (
	mostGaps = 2
	// partlyCalm is the verdict on a period whose samples show no trouble, but do not cover it.
	partlyCalm = "why.partly-calm"
)

// describeCalm tells a time without trouble from one of which too little is left, or was ever kept.
func (t *timeline) describeCalm(e *diagnose.Episode) {
	asked := e.Asked
	when := diagnose.Nested("when", diagnose.NewNote("why.when", diagnose.Time("from", asked.From),
		diagnose.Time("to", asked.To), diagnose.Flag("range", !asked.From.Equal(asked.To))))
	// These samples' rates cover the time asked about. The latest also speaks for the moments since.
	first, last := t.indexFrom(asked.From), min(t.indexFrom(asked.To), len(t.Samples)-1)
	if first == len(t.Samples) && last >= 0 && asked.From.Sub(t.Samples[last].At) <= t.step {
		first = last
	}
	measured, hourly := 0, false
	for i := first; i <= last; i++ {
		if s := t.Samples[i]; s.Measured && !t.window(i).From.After(asked.To) {
			hourly = hourly || s.Hourly
			if !s.Hourly {
				measured++
			}
		}
	}
	e.Outcome = diagnose.NotKept
	switch {
	case measured > 0:
		e.Outcome, e.AtPeak = diagnose.NoTrouble, t.figures(first, last)
		e.Verdict = diagnose.NewNote("why.no-trouble", when)
		gaps := t.gaps(asked)
		if (hourly || len(gaps) > 0) && asked.To.After(asked.From) {
			e.Verdict = diagnose.NewNote(partlyCalm, when)
		}
		e.Notices = append(gaps, diagnose.NewNote("why.step-calm", diagnose.Duration("step", t.step)))
		if hourly {
			e.Notices = append(e.Notices, diagnose.NewNote("why.partly-hourly"))
		}
	case hourly:
		e.Outcome, e.Verdict = diagnose.Removed, diagnose.NewNote("why.removed", when)
		e.Notices = []diagnose.Note{diagnose.NewNote("why.hourly-calm"), diagnose.NewNote("why.retention")}
	case len(t.Samples) == 0 && t.Seen.From.IsZero() && len(t.Missing) > 0:
		e.Verdict = diagnose.NewNote("why.not-kept", when)
	case asked.To.Before(t.Seen.From):
		e.Verdict = diagnose.NewNote("why.not-kept", when)
		e.Notices = []diagnose.Note{diagnose.NewNote("why.first-seen", diagnose.Time("at", t.Seen.From))}
	case !asked.From.After(t.SamplesRemoved):
		e.Outcome, e.Verdict = diagnose.Removed, diagnose.NewNote("why.removed", when)
		e.Notices = []diagnose.Note{diagnose.NewNote("why.retention")}
	case !t.Seen.To.IsZero() && asked.From.After(t.Seen.To):
		e.Verdict = diagnose.NewNote("why.not-kept", when)
		e.Notices = []diagnose.Note{diagnose.NewNote("why.last-seen", diagnose.Time("at", t.Seen.To))}
	default:
		e.Verdict, e.Notices = diagnose.NewNote("why.not-kept", when), t.gaps(asked)
	}
}

// gaps names the first few times within a period that no sample measured.
func (t *timeline) gaps(p diagnose.Period) (notes []diagnose.Note) {
	var previous time.Time
	unmeasured := false
	add := func(next time.Time, step time.Duration) {
		gap := diagnose.Period{From: previous, To: next}
		if previous.IsZero() {
			gap.From = p.From
		}
		if next.IsZero() {
			gap.To = p.To
		}
		inside := gap.To.After(p.From) && gap.From.Before(p.To) || p.From.Equal(p.To) && gap.Contains(p.From)
		long := float64(gap.To.Sub(gap.From)) > stepsUntilGap*float64(step) || previous.IsZero() && next.IsZero()
		if !inside || !long || len(notes) == mostGaps {
			return
		}
		id := "why.gap"
		switch {
		case unmeasured:
			id = "why.gap.unmeasured"
		case t.Seen.From.IsZero():
			id = "why.gap.metrics"
		}
		notes = append(notes, diagnose.NewNote(id, diagnose.Nested("when", diagnose.NewNote("why.when",
			diagnose.Time("from", gap.From), diagnose.Time("to", gap.To), diagnose.Flag("range", gap.To.After(gap.From))))))
	}
	for i, s := range t.Samples {
		if !s.Measured && !s.Down && !t.line(diagnose.MeasureRestarts, "").values[i].Above(0) {
			// The first sample after any gap has no rates.
			unmeasured = unmeasured || t.follows(i) && !t.Samples[i-1].Measured
			continue
		}
		add(s.At, t.stepAt(i))
		previous, unmeasured = s.At, false
	}
	add(time.Time{}, t.step)
	return notes
}
