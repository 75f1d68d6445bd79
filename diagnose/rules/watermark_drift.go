package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// Event time is that of the slowest input, so all that the others send meanwhile stays in state.
var watermarkDrift = rule{
	id:         "watermark/drift",
	needs:      []diagnose.Data{diagnose.DataMetrics, diagnose.DataRates, diagnose.DataWatermarks},
	explains:   append([]diagnose.RuleID{"state/window"}, explainsLargeState...),
	thresholds: []diagnose.Threshold{analysis.WatermarkDrift, analysis.StateGrowth},
	check: func(p *pass) {
		for _, v := range p.Ordered {
			if d := p.DriftInto(v); d != nil {
				reportDrift(p, d)
			}
			if behind, gap := p.PausedFor(v); behind != nil {
				reportPause(p, v, behind, gap)
			}
		}
	},
}

func reportDrift(p *pass, d *analysis.Drift) {
	severity := diagnose.Info
	if d.Harmful {
		severity = diagnose.Warning
	}
	behind, gap := diagnose.Text("behind", abbreviate.Name(d.Behind.Name)), diagnose.Span("gap", d.Gap)
	within := diagnose.Flag("within", d.Behind == d.Ahead)
	f := p.report(d.Node, severity, "summary.drift", vertexValue(d.Node), behind, gap, within,
		diagnose.Flag("waits", d.Waits))
	f.evidence("evidence.drift", behind, diagnose.Text("ahead", abbreviate.Name(d.Ahead.Name)), gap, within)
	if d.From > 0 && d.To > d.From {
		f.evidence("evidence.drift-state", diagnose.Bytes("from", d.From), diagnose.Bytes("to", d.To))
	}
	lagging := list.Filter(d.Behind.Sources(), (*analysis.Node).HasLag)
	for _, source := range lagging {
		f.add(lagEvidence(source))
	}
	const hour, minute = 3600_000, 60_000
	if offHour := (d.Gap + minute) % hour; len(lagging) == 0 && offHour <= 2*minute {
		f.evidence("evidence.whole-hours")
	}
	if !d.Waits {
		f.advise("advice.check-event-time", vertexValue(d.Node), behind)
		return
	}
	f.advise("advice.find-drift", behind)
	f.advise("advice.align-watermarks")
	f.wontHelp("wont.ttl-drift")
}

func reportPause(p *pass, v, behind *analysis.Node, gap diagnose.Millis) {
	other := diagnose.Text("behind", abbreviate.Name(behind.Name))
	f := p.report(v, diagnose.Warning, "summary.paused", vertexValue(v), other, diagnose.Span("gap", gap))
	f.because = behind.NearestBottleneck()
	f.add(lagEvidence(v))
	f.advise("advice.find-drift", other)
	f.wontHelp("wont.readers-paused")
}
