package rules

import (
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

// A week is enough notice to plan a change to a stateful job.
var timeoutHorizon = diagnose.NewThreshold("regression-timeout-horizon", diagnose.UnitMillis, 7*24*3600*1000)

var stateRegression = rule{
	id:         "regression/state",
	needs:      []diagnose.Data{diagnose.DataHistory},
	explains:   []diagnose.RuleID{"regression/checkpoint"},
	thresholds: []diagnose.Threshold{analysis.StateRise, analysis.StateMatters, analysis.Hold, timeoutHorizon},
	check: func(p *pass) {
		forShifts(diagnose.MeasureState)(p)
		// The checkpoints' own deadline names the vertex.
		if !slices.ContainsFunc(p.GrowingStates(), analysis.GrowingState.HasDeadline) {
			forecastDeadlines(p)
		}
	},
	review: func(p *pass) []diagnose.Sign {
		return append(reviewShifts(diagnose.MeasureState)(p), p.signsOf(forecastDeadlines)...)
	},
}

func forecastDeadlines(p *pass) {
	// A deadline that is up to this many horizons away is shown as info.
	const shownWithin = 4
	horizon := p.Limit(timeoutHorizon)
	severity, forecast := diagnose.Warning, p.ForecastState(horizon)
	if len(forecast.Deadlines) == 0 || !forecast.Sure {
		severity, forecast = diagnose.Info, p.ForecastState(shownWithin*horizon)
	}
	if len(forecast.Deadlines) == 0 {
		return
	}
	f, state := p.report(nil, severity, "history.growing"), forecast.State
	span := state.To.Sub(state.From)
	f.evidence("evidence.growth", diagnose.Bytes("from", state.Before), diagnose.Bytes("to", state.After),
		diagnose.Duration("over", span), diagnose.Bytes("hourly", (state.After-state.Before)/span.Hours()))
	if rise := forecast.Checkpoints; !rise.To.IsZero() {
		f.evidence("history.growing.checkpoints", diagnose.Span("before", rise.Before), diagnose.Span("after", rise.After))
	}
	f.addDeadlines(forecast.Deadlines)
	f.advise("advice.regression.state")
	f.adviseForDeadline(p.UsesHeap() && slices.ContainsFunc(p.Ordered, func(v *analysis.Node) bool {
		return v.IsKeyed() && 2*p.StateOf(v) > p.Checkpoints.LatestCompleted().StateSize()
	}))
}
