package rules

import "github.com/flink-bp/flink-bp/diagnose"

// Some jobs do without checkpoints on purpose, so this is only info.
var checkpointsDisabled = rule{
	id:    "checkpoint/disabled",
	needs: []diagnose.Data{diagnose.DataCheckpoints},
	check: func(p *pass) {
		if p.Checkpoints.Enabled {
			return
		}
		f := p.report(nil, diagnose.Info, "summary.checkpoints-disabled")
		f.evidence("evidence.checkpoints-disabled")
		f.advise("advice.enable-checkpoints")
	},
}
