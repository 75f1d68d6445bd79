package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// Some jobs do without checkpoints on purpose, so this is only info, unless a sink needs them.
var checkpointsDisabled = rule{
	id:    "checkpoint/disabled",
	needs: []diagnose.Data{diagnose.DataCheckpoints},
	check: func(p *pass) {
		if p.Checkpoints.Enabled || p.Batch {
			return
		}
		f := p.report(nil, diagnose.Info, "summary.checkpoints-disabled")
		if sink := sinkThatNeedsCheckpoints(p); sink != nil {
			f.Severity, f.Summary = diagnose.Warning, diagnose.NewNote("summary.unpublished",
				diagnose.Text("operator", sink.Name))
			f.evidence("evidence.unpublished")
		}
		f.evidence("evidence.checkpoints-disabled")
		f.advise("advice.enable-checkpoints", diagnose.Flag("optional", f.Severity == diagnose.Info))
	},
}

func sinkThatNeedsCheckpoints(p *pass) *diagnose.Operator {
	for _, v := range p.Ordered {
		for _, op := range list.Filter(v.Operators, knowledge.IsSink) {
			if c := knowledge.ConnectorOfOperator(op); c != nil && c.PublishesOnCheckpoint {
				return &op
			}
		}
	}
	return nil
}
