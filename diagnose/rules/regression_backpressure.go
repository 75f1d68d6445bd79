package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

var backpressureRegression = rule{
	id:         "regression/backpressure",
	needs:      []diagnose.Data{diagnose.DataHistory},
	explains:   []diagnose.RuleID{"regression/throughput"},
	thresholds: []diagnose.Threshold{analysis.BackpressureRise},
	check:      forShifts(diagnose.MeasureBackpressure),
	review:     reviewShifts(diagnose.MeasureBackpressure),
}
