package diagnose

import (
	"slices"
	"time"
)

const (
	regressionCost         RuleID = "regression/cost"
	regressionThroughput   RuleID = "regression/throughput"
	regressionBackpressure RuleID = "regression/backpressure"
	regressionCheckpoint   RuleID = "regression/checkpoint"
	regressionState        RuleID = "regression/state"
	capacityBurst          RuleID = "capacity/burst"
)

// regressions lists the measures that are compared with their baselines, causes first.
var regressions = []struct {
	id      RuleID
	measure Measure
}{
	{regressionCost, MeasureCost},
	{regressionState, MeasureState},
	{regressionCheckpoint, MeasureCheckpoint},
	{regressionBackpressure, MeasureBackpressure},
	{regressionThroughput, MeasureThroughput},
}

var historyRules = []rule{
	historyRule(regressionCost, func(j *job) []Finding { return j.regressed(MeasureCost) }, regressionBackpressure, regressionThroughput),
	historyRule(regressionState, func(j *job) []Finding { return append(j.regressed(MeasureState), j.timeoutForecast()...) }, regressionCheckpoint),
	historyRule(regressionCheckpoint, func(j *job) []Finding { return j.regressed(MeasureCheckpoint) }),
	historyRule(regressionBackpressure, func(j *job) []Finding { return j.regressed(MeasureBackpressure) }, regressionThroughput),
	historyRule(regressionThroughput, func(j *job) []Finding { return j.regressed(MeasureThroughput) }),
	historyRule(capacityBurst, (*job).burstFindings),
}

var historyThresholds = []Threshold{
	costRise, costMatters, throughputDrop, backpressureRise, checkpointRise, checkpointMatters, stateRise, stateMatters,
	timeoutHorizon, frequentBursts, sustainedBackpressure, sustainedLag, sustainedRestarts,
}

func historyRule(id RuleID, check func(*job) []Finding, explains ...RuleID) rule {
	return rule{id: id, needs: []Data{DataHistory}, explains: explains, check: func(j *job) []Finding {
		if j.History == nil {
			return nil
		}
		return check(j)
	}}
}

// regressed reports the shifts of a measure that the snapshot, which is newer
// than the last sweep, does not show to be over.
func (j *job) regressed(m Measure) (found []Finding) {
	for _, shift := range j.shifts(m) {
		v := j.Vertex(shift.VertexID)
		if v == nil && shift.VertexID != "" {
			continue
		}
		now, d := j.Reading(m, v), j.departure(m)
		redeployed := j.Job.ID != j.History.JobID
		if redeployed && !now.Known || now.Known && (redeployed || !shift.Gradual) && d.distance(now.Value, shift.Before) < stepEnd*d.limit {
			continue
		}
		found = append(found, j.regressionFinding(shift))
	}
	return found
}

func (j *job) regressionFinding(shift Shift) Finding {
	f := Finding{Severity: Info, VertexID: shift.VertexID}
	if shift.Harmful {
		f.Severity = Warning
	}
	changes, unit := j.changesAround(shift), shift.Measure.Unit()
	values := []Value{Number("before", unit, shift.Before), Number("after", unit, shift.After), Time("since", shift.Since), Nested("when", occasion(shift, changes))}
	var culprit slowdown
	if v := j.Vertex(shift.VertexID); v != nil {
		f.Vertex, culprit = v.Name, j.slowerOperator(v, shift)
		values = append(values, Text("vertex", v.Name), Text("subject", culprit.subject(v)), Factor("factor", shift.After/shift.Before))
	}
	id := "history.regression." + string(shift.Measure)
	f.Summary = NewNote(id, values...)
	f.Evidence = append([]Note{NewNote(id+".evidence", values...)}, culprit.evidence...)
	for _, c := range changes {
		f.Evidence = append(f.Evidence, c.Note())
	}
	if traffic := j.trafficNote(shift, len(changes) > 0); !traffic.IsZero() {
		f.Evidence = append(f.Evidence, traffic)
	}
	f.Advice = regressionAdvice(shift, changes, culprit)
	return f
}

// changesAround lists what happened to the job shortly before a step was first
// seen, or at any time during a drift.
func (j *job) changesAround(shift Shift) (changes []Change) {
	// Warm-up and the sample without rates lie between a change and its first sample.
	const shortly, most = 45 * time.Minute, 6
	from, to := shift.Since.Add(-shortly), shift.Since
	if shift.Gradual {
		from, to = shift.Since, j.History.Updated
	} else if s := j.History.Find(shift.Measure, shift.VertexID); s != nil {
		// What came before the last normal sample did not cause the step.
		if i := slices.IndexFunc(s.Points, func(p Point) bool { return p.At.Equal(shift.Since) }); i > 0 && s.Points[i-1].At.Before(from) {
			from = s.Points[i-1].At
		}
	}
	for _, c := range j.History.Changes {
		if !c.At.Before(from) && !c.At.After(to) && (!shift.Gradual || c.Kind != ChangeRestart) {
			changes = append(changes, c)
		}
	}
	return changes[max(len(changes)-most, 0):]
}

// occasion says in a few words when a shift began.
func occasion(shift Shift, changes []Change) Note {
	if shift.Gradual {
		return NewNote("history.when.gradual", Time("at", shift.Since))
	}
	for _, kind := range []ChangeKind{ChangeRedeploy, ChangeParallelism, ChangePlan, ChangeCheckpoints, ChangeRestart} {
		for _, c := range slices.Backward(changes) {
			if c.Kind == kind {
				return NewNote("history.when."+string(kind), Time("at", c.At))
			}
		}
	}
	return NewNote("history.when.unexplained", Time("at", shift.Since))
}

// trafficNote says whether traffic moved too, and whether nothing else did.
func (j *job) trafficNote(shift Shift, changed bool) Note {
	points := j.jobPoints(MeasureThroughput, stepSamples)
	if shift.Measure == MeasureThroughput {
		if changed || shift.Harmful && shift.After > 0.02*shift.Before {
			return Note{}
		}
		return NewNote("history.traffic.less")
	}
	if len(points) == 0 || points[0].Baseline.IsZero() {
		return Note{}
	}
	usual, now := typicalValues(points)
	id := "history.traffic.same"
	if now > max(points[len(points)-1].Baseline.High, 1.1*usual) {
		id = "history.traffic.more"
	} else if now < min(points[len(points)-1].Baseline.Low, 0.9*usual) {
		id = "history.traffic.lower"
	}
	slower := shift.Measure == MeasureCost || slices.ContainsFunc(j.History.Shifts, func(s Shift) bool { return s.Measure == MeasureCost })
	if !changed && (id != "history.traffic.more" || !slower) {
		id += ".alone"
	}
	return NewNote(id, Rate("now", now), Rate("usual", usual))
}

func regressionAdvice(shift Shift, changes []Change, culprit slowdown) []Advice {
	var advice []Advice
	if i := slices.IndexFunc(changes, func(c Change) bool { return c.Kind == ChangeRedeploy }); i >= 0 && !shift.Gradual {
		advice = append(advice, Advice{
			Action: NewNote("history.advice.review-deploy", Time("at", changes[i].At), Text("operator", culprit.operator), FrameName("frame", culprit.frame)),
			Risk:   NewNote("history.advice.review-deploy.risk"),
		})
	} else {
		advice = append(advice, Advice{Action: NewNote("history.advice." + string(shift.Measure))})
	}
	return append(advice, Advice{Action: NewNote("history.advice.accept")})
}

// baselineAnalysis compares the job with its history, for the evidence reply.
func baselineAnalysis(j *job) []Note {
	h := j.History
	if h == nil {
		return nil
	}
	if h.Samples < h.Needed {
		return []Note{NewNote("history.learning", Count("samples", h.Samples), Count("needed", h.Needed))}
	}
	var lines []Note
	outside := 0
	compare := func(m Measure, v *Vertex) {
		id, name := "", ""
		if v != nil {
			id, name = v.ID, v.Name
		}
		s, now := h.Find(m, id), j.Reading(m, v)
		if s == nil || !now.Known || len(s.Points) == 0 || s.Points[len(s.Points)-1].Baseline.IsZero() {
			return
		}
		usual := Point{Value: now.Value, Baseline: s.Points[len(s.Points)-1].Baseline}
		if j.departure(m).part(usual, 1) >= 1 {
			outside++
		}
		lines = append(lines, NewNote("history.compare."+string(m), Text("vertex", name), Number("now", m.Unit(), now.Value), Number("usual", m.Unit(), usual.Baseline.Usual)))
	}
	compare(MeasureThroughput, nil)
	for _, v := range j.costsWorthShowing() {
		compare(MeasureCost, v)
	}
	for _, m := range []Measure{MeasureBackpressure, MeasureCheckpoint, MeasureState} {
		compare(m, nil)
	}
	verdict := "history.baseline.within"
	switch {
	case len(lines) == 0:
		verdict = "history.baseline.not-compared"
	case outside > 0:
		verdict = "history.baseline.outside"
	}
	pattern := NewNote("history.pattern.flat")
	if h.Pattern != "" {
		pattern = NewNote("history.pattern." + string(h.Pattern))
	}
	return append([]Note{NewNote(verdict, Count("count", outside), Count("samples", h.Samples), Nested("pattern", pattern))}, lines...)
}

// costsWorthShowing lists the vertices that got slower, and the busiest one.
func (j *job) costsWorthShowing() (shown []*Vertex) {
	const most = 3
	var busiest *Vertex
	for i := range j.Vertices {
		v := &j.Vertices[i]
		if slices.ContainsFunc(j.History.Shifts, func(s Shift) bool { return s.VertexID == v.ID }) {
			shown = append(shown, v)
		} else if busiest == nil || v.Total.Busy.Value > busiest.Total.Busy.Value {
			busiest = v
		}
	}
	if busiest != nil {
		shown = append(shown, busiest)
	}
	return shown[:min(len(shown), most)]
}
