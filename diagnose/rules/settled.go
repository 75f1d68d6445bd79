package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

// WhyUnsettled says why a job is not yet running, warm and caught up, or is the zero Note.
// earlier is a look at the same job some time before, or nil.
func WhyUnsettled(s, earlier *diagnose.Snapshot) diagnose.Note {
	return analysis.Analyze(s, diagnose.Settings{}).WhyUnsettled(earlier)
}
