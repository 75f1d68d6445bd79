package past

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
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
		if err == nil && live == nil && strings.ContainsFunc(job.Name, isBlanked) {
			r.Missing = append(r.Missing, sharedLabel(r.Past))
		}
		return r.Past, err
	}
}

// isBlanked tells the letters for which Flink's reporter writes "_".
func isBlanked(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }

// sharedLabel gives the latest deployments' ids, since only they can show that a namesake's label was not read.
func sharedLabel(p *diagnose.Past) diagnose.Note {
	const mostIDs = 3
	var ids []string
	for _, s := range p.Samples {
		ids = append(ids, s.JobID)
	}
	return diagnose.NewNote("why.shared-label", diagnose.Text("label", prometheus.Filtered(p.Job.Name)),
		diagnose.Text("ids", strings.Join(list.Last(slices.Compact(ids), mostIDs), ", ")))
}

// WhyWith asks the store, and then metrics if the store's samples do not show that time. Snapshots
// still come from the store. If metrics cannot tell either, the answer says why. metrics may be nil.
func WhyWith(stored, metrics Source, asked diagnose.Period, settings diagnose.Settings) (*diagnose.Episode, error) {
	e, err := Why(stored, asked, settings)
	if err != nil || metrics == nil || isWhole(e) {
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
		measured.MoreSnapshots = kept.MoreSnapshots
		if len(kept.Snapshots) > 0 {
			measured.NoStacks = diagnose.Note{}
		}
		return measured, nil
	}, asked, settings)
	switch {
	case err != nil:
		e.Notices = append(e.Notices, prometheus.Explain(err))
	case fuller.Outcome == diagnose.HadTrouble,
		fuller.Outcome == diagnose.NoTrouble && e.Outcome != diagnose.HadTrouble && (isWhole(fuller) || e.Outcome != diagnose.NoTrouble):
		return fuller, nil
	case fuller.Outcome != diagnose.NoTrouble:
		e.Notices = append(e.Notices, fuller.Notices...)
	}
	return e, nil
}

// isWhole reports whether more samples would add nothing to an answer.
func isWhole(e *diagnose.Episode) bool {
	rough := slices.ContainsFunc(e.Notices, func(n diagnose.Note) bool { return n.ID == "why.hourly" || n.ID == "why.start-unseen" })
	return e.Outcome == diagnose.HadTrouble && !rough || e.Outcome == diagnose.NoTrouble && e.Verdict.ID != partlyCalm
}

// AddPeaks gives s the stored peaks, or Prometheus' if that has seen more of the week. Either may be nil.
func AddPeaks(ctx context.Context, s *diagnose.Snapshot, stored *diagnose.Peaks, client *prometheus.Client) {
	best := stored
	if client != nil && !stored.CoverWeek() {
		measured, err := FromPrometheus(ctx, client, s.Job, s)(diagnose.Period{From: s.Taken.Add(-diagnose.PeakSpan), To: s.Taken})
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
