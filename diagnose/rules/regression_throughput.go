package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

var throughputRegression = rule{
	id:         "regression/throughput",
	needs:      []diagnose.Data{diagnose.DataHistory},
	thresholds: []diagnose.Threshold{analysis.ThroughputDrop},
	check:      forShifts(diagnose.MeasureThroughput),
	review:     reviewShifts(diagnose.MeasureThroughput),
}
