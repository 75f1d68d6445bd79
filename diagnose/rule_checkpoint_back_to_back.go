package diagnose

import (
	"fmt"
	"math"
)

const backToBackID RuleID = "checkpoint/back-to-back"

// A job that is always checkpointing has little time for anything else.
var backToBackRule = rule{
	id:    backToBackID,
	needs: []Data{DataPhases},
	check: func(j *job) []Finding {
		all, s := j.Checkpoints, j.slowCheckpoints
		if s == nil || len(j.completed()) < 2 {
			return nil
		}
		// The next one starts after the interval, or the pause, whichever ends later.
		occupied := float64(s.usual) / float64(max(all.Interval, s.usual+all.MinPause))
		if s.usual < all.Interval || occupied < j.limit(intervalShare) {
			return nil
		}
		f := Finding{Severity: Warning, Summary: NewNote("summary.back-to-back")}
		f.Evidence = []Note{NewNote("evidence.back-to-back", Span("duration", s.usual), Span("interval", all.Interval), Span("pause", all.MinPause), Share("share", occupied))}
		f.Advice = []Advice{advise("min-pause", j.jobConfig(setting{"execution.checkpointing.min-pause", seconds(s.usual)}))}
		f.WontHelp = wontHelp("concurrent-checkpoints")
		return []Finding{f}
	},
}

// seconds writes a duration as Flink's configuration reads it.
func seconds(m Millis) string { return fmt.Sprintf("%.0f s", math.Ceil(m.Seconds())) }
