package past

import (
	"context"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/prometheus"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

// mostSamples gives 15 s for the hours around a question, and 5 minutes for a week.
const mostSamples = 2400

// FromPrometheus is Prometheus as a source. live may be nil. Without a client it is nil.
func FromPrometheus(ctx context.Context, client *prometheus.Client, job diagnose.Job, live *diagnose.Snapshot) Source {
	if client == nil {
		return nil
	}
	return func(p diagnose.Period) (*diagnose.Past, error) {
		r := newRecorder(job)
		query := prometheus.Query{Job: job, Live: live, Period: p, Step: p.To.Sub(p.From) / mostSamples}
		partial, err := client.Samples(ctx, query, func(s *diagnose.Snapshot) error {
			r.add(s)
			return nil
		})
		r.Missing = partial
		return r.Past, err
	}
}

// WhyWith asks the store, and then metrics if the store's samples do not show that time. Snapshots
// still come from the store. If metrics cannot tell either, the answer says why. metrics may be nil.
func WhyWith(stored, metrics Source, asked diagnose.Period, settings diagnose.Settings) (*diagnose.Episode, error) {
	e, err := Why(stored, asked, settings)
	if err != nil || metrics == nil || e.Outcome == diagnose.NoTrouble || e.Outcome == diagnose.HadTrouble && isExact(e) {
		return e, err
	}
	fuller, err := Why(func(p diagnose.Period) (*diagnose.Past, error) {
		kept, err := stored(p)
		if err != nil {
			return nil, err
		}
		measured, err := metrics(p)
		if err != nil {
			return nil, err
		}
		measured.Snapshots, measured.Failures, measured.Ended = kept.Snapshots, kept.Failures, kept.Ended
		if len(kept.Snapshots) > 0 {
			measured.NoStacks = diagnose.Note{}
		}
		return measured, nil
	}, asked, settings)
	switch {
	case err != nil:
		e.Notices = append(e.Notices, prometheus.Explain(err))
	case fuller.Outcome == diagnose.HadTrouble, fuller.Outcome == diagnose.NoTrouble && e.Outcome != diagnose.HadTrouble:
		return fuller, nil
	case fuller.Outcome != diagnose.NoTrouble:
		e.Notices = append(e.Notices, fuller.Notices...)
	}
	return e, nil
}

func isExact(e *diagnose.Episode) bool {
	return !slices.ContainsFunc(e.Notices, func(n diagnose.Note) bool { return n.ID == "why.hourly" || n.ID == "why.start-unseen" })
}

// AddPeaks gives s the stored peaks, or Prometheus' if that has seen more of the week. Either may be nil.
func AddPeaks(ctx context.Context, s *diagnose.Snapshot, stored *diagnose.Peaks, client *prometheus.Client) {
	// A day more makes the week whole despite a gap.
	const span = diagnose.Week + 24*time.Hour
	best := stored
	if client != nil && !stored.CoverWeek() {
		measured, err := FromPrometheus(ctx, client, s.Job, s)(diagnose.Period{From: s.Taken.Add(-span), To: s.Taken})
		reasons := measured.Missing
		if err != nil {
			reasons = []diagnose.Note{prometheus.Explain(err)}
		} else if peaks := rules.Peaks(measured); peaks != nil && (stored == nil || peaks.CoverWeek() || peaks.WeekHours > stored.WeekHours) {
			best = peaks
		}
		if len(reasons) > 0 {
			s.Gaps = append(s.Gaps, diagnose.Gap{Data: diagnose.DataPeaks, Reason: reasons[0]})
		}
	}
	if best != nil {
		s.History = &diagnose.History{Peaks: best}
	}
}
