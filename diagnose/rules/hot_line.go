package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
)

// WithHotLine judges a first look to which stack samples have been added, and returns nil unless
// they show the bottleneck's line of code. It keeps the first look's verdict where that found the
// same place: what kind of trouble it is, and what to do, are for the second reading to say.
func WithHotLine(sampled *diagnose.Snapshot, settings diagnose.Settings) *diagnose.Report {
	report := Diagnose(sampled, settings)
	if report.Confirmed || len(report.Bottlenecks) == 0 || report.Bottlenecks[0].Frame == "" ||
		report.Brief.Where.IsZero() || report.Findings[0].VertexID != report.Bottlenecks[0].VertexID {
		return nil
	}
	unsampled := *sampled
	unsampled.Profiles = nil
	if first := Diagnose(&unsampled, settings); len(first.Bottlenecks) > 0 {
		if first.Bottlenecks[0].VertexID != report.Bottlenecks[0].VertexID {
			return nil
		}
		report.Verdict, report.Brief.Also = first.Verdict, first.Brief.Also
	}
	for i := range report.Findings {
		report.Findings[i].Advice = nil
	}
	return report
}
