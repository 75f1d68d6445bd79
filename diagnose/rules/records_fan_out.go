package rules

import (
	"math"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

// The slow step keeps a finding of its own, since the extra records may all be wanted.
var fanOut = rule{
	id:         "records/fan-out",
	needs:      []diagnose.Data{diagnose.DataMetrics, diagnose.DataRates},
	explains:   explainsHeldBarriers,
	thresholds: []diagnose.Threshold{analysis.FanOutFactor},
	check: func(p *pass) {
		forEachBottleneck(checkFanOutBefore)(p)
		for _, v := range p.Ordered {
			if x := p.FanOutInPulses(v); x != nil {
				f := reportFanOut(p, x, "summary.fan-out-pulses")
				f.reaches = v.Path()
			}
		}
	},
}

func checkFanOutBefore(p *pass, b *analysis.Bottleneck) {
	// With one of these causes, the number of records is not the limit.
	others := []analysis.Cause{analysis.CauseStuck, analysis.CauseAsyncQueue, analysis.CauseCheckpoint}
	x := p.FanOutBefore(b)
	reported := func(f *finding) bool { return f.node == x.Node }
	if x == nil || slices.Contains(others, b.Cause) || slices.ContainsFunc(p.found, reported) {
		return
	}
	summaryID, slow := "summary.fan-out", operatorValue(b).Text
	if x.Operator == b.SlowOperator {
		slow = ""
	}
	if x.Slide > 0 && slow == "" && !x.IsSQL() {
		summaryID = "summary.overlapping-windows"
	}
	f := reportFanOut(p, x, summaryID, diagnose.Text("slow", abbreviate.Name(slow)))
	f.Severity, f.reaches = b.Severity, b.Upstream()
	holdsBarriers := p.UnfinishedCheckpoint() != nil && p.Checkpoints.Unaligned
	ordinary := x.Kind == analysis.FanOutFunction && x.Factor < analysis.ExtremeFanOut*p.Limit(analysis.FanOutFactor)
	if ordinary && !holdsBarriers {
		f.Severity = diagnose.Info
	}
}

func reportFanOut(p *pass, x *analysis.FanOut, summaryID string, values ...diagnose.Value) *finding {
	operator, factor := diagnose.Text("operator", x.Operator.Name), diagnose.Count("factor", int(math.Round(x.Factor)))
	f := p.report(x.Node, diagnose.Warning, summaryID, append(values, operator, factor)...)
	if x.Slide > 0 {
		f.evidence("evidence.overlap", diagnose.Span("size", x.Size), diagnose.Span("slide", x.Slide))
	} else if x.Operator.In.Above(analysis.MinRate) {
		f.evidence("evidence.fan-out", operator,
			diagnose.Rate("in", x.Operator.In.Value), diagnose.Rate("out", x.Operator.Out.Value))
	}
	if strings.Count(x.Operator.Plan, "NoUniqueKey") > 1 {
		f.evidence("evidence.no-unique-key")
	}
	if p.UnfinishedCheckpoint() != nil || p.SlowCheckpoints != nil || len(p.FailedCheckpoints()) > 0 {
		f.evidence("evidence.fan-out-barriers", operator)
	}
	switch x.Kind {
	case analysis.FanOutJoin:
		f.add(planEvidence(x.Operator))
		f.advise("advice.join-key", operator)
	case analysis.FanOutWindows:
		f.advise("advice.longer-slide", operator)
	case analysis.FanOutFunction:
		f.advise("advice.emit-less", operator)
	}
	return f
}
