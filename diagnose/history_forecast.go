package diagnose

import "time"

// A week is enough notice to plan a change to a stateful job.
var timeoutHorizon = Threshold{"regression-timeout-horizon", UnitMillis, float64(7 * 24 * time.Hour / time.Millisecond)}

// timeoutForecast extends the rise of checkpoint times while state grows. Growth
// alone proves nothing: incremental checkpoints need not get slower with it.
func (j *job) timeoutForecast() []Finding {
	state, times := j.History.Find(MeasureState, ""), j.History.Find(MeasureCheckpoint, "")
	if j.Checkpoints == nil || j.Checkpoints.Timeout <= 0 || state == nil || times == nil || state.Growth.To.IsZero() || times.Growth.To.IsZero() {
		return nil
	}
	rise := times.Growth
	watched := float64(rise.To.Sub(rise.From).Milliseconds())
	perMilli := (rise.After - rise.Before) / watched
	left := (float64(j.Checkpoints.Timeout)-rise.After)/perMilli - float64(j.History.Updated.Sub(rise.To).Milliseconds())
	// A line says little far beyond the span that it was drawn through.
	const furthest, showsWithin = 8, 4
	_, now := typicalValues(latestPoints(times.Points, stepSamples))
	horizon := j.limit(timeoutHorizon)
	if !(left <= furthest*watched) || left > showsWithin*horizon || now < rise.Before {
		return nil
	}
	left = max(left, float64(time.Hour.Milliseconds()))
	growth := state.Growth
	values := []Value{
		Span("left", Millis(left)), Time("at", j.History.Updated.Add(time.Duration(left)*time.Millisecond)), Span("timeout", j.Checkpoints.Timeout),
		Span("before", Millis(rise.Before)), Span("after", Millis(rise.After)), Span("within", Millis(watched)),
		Bytes("size", int64(growth.After)), Bytes("daily", int64((growth.After-growth.Before)/growth.To.Sub(growth.From).Hours()*24)),
	}
	f := Finding{
		Severity: Info,
		Summary:  NewNote("history.timeout", values...),
		Evidence: []Note{NewNote("history.timeout.evidence", values...)},
		Advice:   []Advice{{Action: NewNote("history.advice.state")}},
		WontHelp: []Note{NewNote("history.timeout.wont-help")},
	}
	// A young job is probably still filling its state.
	if young := rise.To.Sub(rise.From) < 48*time.Hour; left <= horizon && (!young || left <= 3*watched) {
		f.Severity = Warning
	}
	return []Finding{f}
}
