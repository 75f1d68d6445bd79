package rules

import (
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// One or two restarts are a lost machine; more within half an hour are a loop.
var sustainedRestarts = diagnose.NewThreshold("sweep-restarts", diagnose.UnitCount, 3)

const restartMemory = 30 * time.Minute

var restartLoop = rule{
	id:         "job/restart-loop",
	needs:      []diagnose.Data{diagnose.DataFailures},
	thresholds: []diagnose.Threshold{analysis.LoopFailures, sustainedRestarts},
	check:      checkRestartLoop,
	review:     restartSigns,
}

func checkRestartLoop(p *pass) {
	loop := p.RestartLoop
	if loop == nil {
		return
	}
	// Later exceptions are often only the aftermath of the first.
	first, last := loop.Failures[len(loop.Failures)-1], loop.Failures[0]
	f := p.report(nil, diagnose.Critical, "summary.restart-loop",
		diagnose.Duration("every", loop.Every), diagnose.Text("cause", first.Class()))
	restarts := max(int(p.Failures.Restarts.Value), len(loop.Failures))
	f.evidence("evidence.restarts", diagnose.Count("count", restarts), diagnose.Time("last", last.At))
	f.add(failureEvidence("evidence.first-failure", first))
	if last.Class() != first.Class() {
		f.add(failureEvidence("evidence.last-failure", last))
	}
	if loop.Rapid {
		f.evidence("evidence.not-judged")
	}
	f.adviseOnFailure(first)
	f.wontHelp("wont.tuning-restarts")
}

func restartSigns(p *pass) []diagnose.Sign {
	points := p.JobPoints(diagnose.MeasureRestarts, analysis.NoisySamples)
	recent := list.Filter(points, func(point diagnose.Point) bool {
		return point.Value > 0 && p.History.Updated.Sub(point.At) <= restartMemory
	})
	total := 0.0
	for _, point := range recent {
		total += point.Value
	}
	if total == 0 || total < p.Limit(sustainedRestarts) {
		return nil
	}
	summary := diagnose.NewNote("history.sign.restarts", diagnose.Count("count", int(total)))
	return []diagnose.Sign{{Severity: diagnose.Critical, Since: recent[0].At, Summary: summary}}
}
