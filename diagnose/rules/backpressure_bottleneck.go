package rules

import (
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// The bottleneck is the place; the other rules say why it is slow.
var bottleneck = rule{
	id:         bottleneckID,
	needs:      []diagnose.Data{diagnose.DataMetrics},
	thresholds: []diagnose.Threshold{analysis.Saturated, analysis.WarmUp, analysis.SustainedBackpressure},
	check: func(p *pass) {
		for _, b := range p.Bottlenecks {
			reportBottleneck(p, b)
		}
		for _, v := range list.Filter(p.Ordered, isUnexplained) {
			reportUnexplained(p, v)
		}
	},
	review: backpressureSigns,
}

func reportBottleneck(p *pass, b *analysis.Bottleneck) {
	f := p.reportCause(b, "summary.bottleneck")
	busy := diagnose.Share("busy", b.PeakBusy())
	if b.Pressure > analysis.LevelOK {
		f.evidence("evidence.pressure", busy, diagnose.Share("pressure", b.Pressure), levelValue(b.Pressure))
	}
	if still := list.Filter(b.Saturated, b.StandsStill); len(still) > 0 && p.Window > 0 && b.HotSpot == nil {
		f.evidence("evidence.still", subtasksValue(still), diagnose.Span("window", p.Window))
	}
	if b.Queueing > 0 {
		f.evidence("evidence.queueing", busy, diagnose.Rate("rate", b.Queueing))
	}
	for _, source := range list.Filter(b.Sources(), (*analysis.Node).HasLag) {
		f.add(lagEvidence(source))
	}
}

// isUnexplained reports whether v is the last vertex with HIGH backpressure, and nothing after it is saturated.
func isUnexplained(v *analysis.Node) bool {
	high := func(u *analysis.Node) bool { return u.Total.Backpressured.Above(analysis.LevelLow) }
	return high(v) && !slices.ContainsFunc(v.Out, func(e analysis.Edge) bool { return high(e.To) }) &&
		!slices.ContainsFunc(v.Downstream(), func(u *analysis.Node) bool { return u.Bottleneck != nil || u.Bursting })
}

func reportUnexplained(p *pass, v *analysis.Node) {
	f := p.report(v, diagnose.Warning, "summary.unexplained", vertexValue(v))
	f.evidence("evidence.unexplained", diagnose.Share("share", v.Total.Backpressured.Value))
	feedsUnread := slices.ContainsFunc(v.Out, func(e analysis.Edge) bool { return e.To.Unread })
	if feedsUnread || slices.ContainsFunc(v.Downstream(), func(u *analysis.Node) bool { return !u.Measured() }) {
		f.Summary = diagnose.NewNote("summary.unseen", vertexValue(v))
	} else {
		f.advise("advice.unexplained")
	}
}

func backpressureSigns(p *pass) []diagnose.Sign {
	sign := func(since time.Time, held float64, brief bool) []diagnose.Sign {
		return []diagnose.Sign{{
			Severity: diagnose.Warning, Since: since, Brief: brief,
			Summary: diagnose.NewNote("history.sign.backpressure", diagnose.Share("share", held)),
		}}
	}
	if held, overloaded := p.BackpressureInWarmUp(); overloaded {
		return sign(p.Taken, held, true)
	}
	n := 0
	for n < analysis.NoisySamples && p.BackpressuredFor(n+1) {
		n++
	}
	if n == 0 {
		return nil
	}
	points := p.JobPoints(diagnose.MeasureBackpressure, n)
	_, held := analysis.TypicalValues(list.Last(points, analysis.StepSamples))
	return sign(points[0].At, held, n < analysis.StepSamples || p.RidingOutBurst())
}
