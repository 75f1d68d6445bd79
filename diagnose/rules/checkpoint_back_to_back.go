package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

// A job that is always checkpointing has little time for anything else.
var backToBack = rule{
	id:         "checkpoint/back-to-back",
	needs:      []diagnose.Data{diagnose.DataPhases},
	thresholds: []diagnose.Threshold{analysis.IntervalShare, analysis.SlowCheckpoint},
	check: func(p *pass) {
		c, s := p.Checkpoints, p.SlowCheckpoints
		if s == nil || len(p.CompletedCheckpoints()) < 2 {
			return
		}
		// The next one starts after the interval, or the pause, whichever ends later.
		occupied := float64(s.Usual) / float64(max(c.Interval, s.Usual+c.MinPause))
		if s.Usual < c.Interval || occupied < p.Limit(analysis.IntervalShare) {
			return
		}
		f := p.report(nil, diagnose.Warning, "summary.back-to-back")
		f.evidence("evidence.back-to-back", diagnose.Span("duration", s.Usual), diagnose.Span("interval", c.Interval),
			diagnose.Span("pause", c.MinPause), diagnose.Share("share", occupied))
		f.advise("advice.min-pause", secondsValue(s.Usual))
		f.wontHelp("wont.concurrent-checkpoints")
	},
}
