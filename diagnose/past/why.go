// Package past answers what happened to a job at some time. The samples give when
// and where, and the usual rules find the cause in the snapshots that were stored then.
package past

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
	"github.com/flink-bp/flink-bp/diagnose/prometheus"
)

// Source returns what is on record about one job in a period.
type Source func(diagnose.Period) (*diagnose.Past, error)

// margins are how far around the time asked for Why looks, the next only if the episode outlasts one.
var margins = []time.Duration{3 * time.Hour, 24 * time.Hour, 7 * 24 * time.Hour}

const (
	// A wider look has up to eight times the points, so with more than this it would take too much memory.
	enoughPoints = 100_000
	// People remember a time only roughly, and alerts come late.
	nearby = 15 * time.Minute
	// A change this long before an episode may be behind it.
	changesBefore = 45 * time.Minute
	mostOthers    = 3
)

// Why finds the trouble in or near the period that was asked about.
func Why(source Source, asked diagnose.Period, settings diagnose.Settings) (e *diagnose.Episode, err error) {
	var step time.Duration
	for _, margin := range margins {
		window := asked.Widened(margin)
		p, err := source(window)
		if failure, ok := errors.AsType[*prometheus.Error](err); ok && e != nil {
			e.Notices = append(e.Notices, failure.Note())
			break
		}
		if err != nil {
			return nil, err
		}
		t := newTimeline(p, settings)
		answer, found := t.answer(asked)
		if answer.Outcome == diagnose.HadTrouble && answer.Snapshot == nil && p.MoreSnapshots {
			near, err := source(found.Widened(t.step + collectionTime))
			if err != nil {
				return nil, err
			}
			t.Snapshots, t.Failures = near.Snapshots, near.Failures
			answer, found = t.answer(asked)
		}
		lasting := slices.ContainsFunc(t.signs, t.isLasting)
		// A wider look may have fewer samples to the hour, and then miss what a closer one has shown.
		if e != nil && (answer.Outcome != diagnose.HadTrouble || lasting && t.step > 2*step) {
			break
		}
		e, step = answer, t.step
		if e.Outcome != diagnose.HadTrouble || len(p.Samples) == 0 || len(p.Samples)*len(p.Series) > enoughPoints {
			break
		}
		if lasting {
			found = diagnose.Period{From: p.Samples[0].At, To: p.Samples[len(p.Samples)-1].At}
		}
		if inner := window.Widened(-margin / 3); inner.Contains(found.From) && inner.Contains(found.To) {
			break
		}
	}
	return e, nil
}

// answer also returns the time that the trouble takes up.
func (t *timeline) answer(asked diagnose.Period) (e *diagnose.Episode, found diagnose.Period) {
	e = &diagnose.Episode{Job: t.Job, Asked: asked, Outcome: diagnose.HadTrouble}
	runs := t.runs(list.Filter(t.signs, func(s sign) bool { return !t.isLasting(s) }))
	chosen := t.choose(runs, asked)
	if lasting := list.Filter(t.signs, t.isLasting); chosen < 0 {
		runs = t.runs(t.signs)
		chosen = t.choose(runs, asked)
	} else if len(lasting) > 0 {
		last := len(t.Samples) - 1
		e.Notices = append(e.Notices, diagnose.NewNote("why.on-top", diagnose.Nested("what", t.kindOf(run{0, last, last, lasting})),
			diagnose.Time("from", t.Samples[0].At), diagnose.Time("to", t.Samples[last].At)))
	}
	switch {
	case chosen >= 0:
		found = t.period(runs[chosen])
		t.describe(e, runs[chosen])
		t.explain(e, found.Widened(t.step))
	case t.explain(e, asked.Widened(nearby)):
		found = diagnose.Period{From: e.Diagnosed, To: e.Diagnosed}
		e.Verdict = diagnose.NewNote("why.diagnosed", diagnose.Time("at", e.Diagnosed))
	case !t.Ended.Since.IsZero() && !asked.To.Add(nearby).Before(t.Ended.Since):
		found, e.Start = asked, t.Ended.Since
		e.Verdict = diagnose.NewNote("why.ended", diagnose.Time("at", e.Start), diagnose.Nested("how", t.Ended.Summary))
	default:
		found = asked
		t.describeCalm(e)
	}
	if e.Outcome == diagnose.HadTrouble {
		t.sayWhyNoCause(e, found)
	}
	if found.Distance(asked) > t.step {
		e.Notices = slices.Insert(e.Notices, 0, diagnose.NewNote("why.nearest"))
	}
	e.Notices = append(e.Notices, t.Missing...)
	e.Changes = list.Filter(t.Changes, func(c diagnose.Change) bool {
		return diagnose.Period{From: found.From.Add(-changesBefore), To: found.To.Add(2 * t.step)}.Contains(c.At)
	})
	for i, r := range runs {
		if i != chosen {
			e.Others = append(e.Others, t.period(r))
		}
	}
	slices.SortStableFunc(e.Others, func(a, b diagnose.Period) int { return cmp.Compare(a.Distance(asked), b.Distance(asked)) })
	e.Others = e.Others[:min(len(e.Others), mostOthers)]
	e.Trend = t.trend(found.Widened(max(found.To.Sub(found.From)/2, 12*t.step)))
	return e, found
}

// choose returns the longest of the runs in a period, or else the nearest; -1 if none is near.
func (t *timeline) choose(runs []run, asked diagnose.Period) int {
	best := -1
	length := func(r run) time.Duration { return t.period(r).To.Sub(t.period(r).From) }
	for i, r := range runs {
		distance := t.period(r).Distance(asked)
		if distance > max(nearby, t.step) {
			continue
		}
		if best < 0 || cmp.Or(cmp.Compare(distance, t.period(runs[best]).Distance(asked)),
			cmp.Compare(length(runs[best]), length(r))) <= 0 {
			best = i
		}
	}
	return best
}

// describe fills in what the samples show of a run.
func (t *timeline) describe(e *diagnose.Episode, r run) {
	peak := t.peak(r)
	e.Peak, e.AtPeak = t.Samples[peak].At, t.figures(peak, peak)
	from, to := t.Samples[r.first].At, t.Samples[r.end].At
	if t.follows(r.first) {
		from = t.middle(r.first)
		e.Start = from
	}
	if r.end < r.last || t.follows(r.last+1) {
		if r.end > r.first {
			to = t.middle(r.end)
		}
		e.End = to
		e.Peak = slices.MinFunc([]time.Time{e.Peak, to}, time.Time.Compare)
	}
	if r.end < r.last && t.follows(r.last+1) {
		e.CaughtUp = t.Samples[r.last].At
	}
	until := diagnose.Clock("to", to)
	if to.Sub(from) > 12*time.Hour {
		until = diagnose.Time("to", to)
	}
	e.Verdict = diagnose.NewNote("why.span", diagnose.Nested("what", t.kindOf(r)),
		diagnose.Time("from", from), until, diagnose.Duration("length", max(to.Sub(from), t.stepAt(r.first))),
		diagnose.Flag("open", e.Start.IsZero() || e.End.IsZero()))

	if busy, share := t.slowVertex(r); busy != nil {
		e.VertexID, e.Vertex = busy.VertexID, busy.Vertex
		e.Where = diagnose.NewNote("why.where", diagnose.Text("vertex", e.Vertex), diagnose.Share("busy", share))
	}
	e.Moves = t.moves(r, e.VertexID)

	notice := func(id string, values ...diagnose.Value) {
		e.Notices = append(e.Notices, diagnose.NewNote(id, values...))
	}
	if e.Start.IsZero() {
		notice("why.start-unseen")
	}
	switch {
	case t.follows(r.last + 1):
	case r.end < r.last:
		notice("why.still-catching-up", diagnose.Time("at", t.Samples[r.last].At))
	default:
		notice("why.end-unseen", diagnose.Time("at", t.Samples[r.last].At))
	}
	if t.Samples[r.first].Hourly {
		notice("why.hourly")
	} else {
		notice("why.step", diagnose.Duration("step", t.step))
	}
	e.Notices = append(e.Notices, t.gaps(diagnose.Period{From: t.Samples[r.first].At, To: t.Samples[r.last].At})...)
}

// kindOf names a run by the worst of the signs that show in much of it. One restart does not name a slow day.
func (t *timeline) kindOf(r run) diagnose.Note {
	signs := list.Filter(r.signs, func(s sign) bool {
		shown := len(list.Filter(s.shows[r.first:r.end+1], func(shows bool) bool { return shows }))
		return 3*shown > r.end-r.first
	})
	if len(signs) == 0 {
		signs = r.signs
	}
	worst := slices.MinFunc(signs, func(a, b sign) int { return slices.Index(worstFirst, a.kind) - slices.Index(worstFirst, b.kind) })
	return diagnose.NewNote("why.kind." + string(worst.kind))
}

// trend has the series and changes of a period.
func (t *timeline) trend(p diagnose.Period) *diagnose.History {
	h := &diagnose.History{Changes: t.Changes}
	for _, s := range t.Series {
		s.Points = list.Filter(s.Points, func(point diagnose.Point) bool { return p.Contains(point.At) })
		h.Series = append(h.Series, s)
	}
	return h
}
