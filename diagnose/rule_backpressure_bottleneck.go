package diagnose

import "slices"

const bottleneckID RuleID = "backpressure/bottleneck"

// explainsBottleneck is the explains of a rule that finds a bottleneck's cause.
var explainsBottleneck = []RuleID{bottleneckID}

// The bottleneck is the place; the other rules say why it is slow.
var bottleneckRule = rule{
	id:    bottleneckID,
	needs: []Data{DataMetrics},
	check: func(j *job) (found []Finding) {
		for _, c := range j.chokes {
			found = append(found, j.bottleneckFinding(c))
		}
		for _, v := range j.vertices {
			feedsVictim := slices.ContainsFunc(v.out, func(e edge) bool { return e.to.Total.Backpressured.above(levelLow) })
			if v.Total.Backpressured.above(levelLow) && !feedsVictim && v.chokeDownstream() == nil && !slices.ContainsFunc(v.downstream(), func(u *vertex) bool { return u.bursting }) {
				found = append(found, j.unexplainedBackpressure(v))
			}
		}
		return found
	},
}

func (j *job) bottleneckFinding(c *choke) Finding {
	f := j.cause(c, "summary.bottleneck")
	if c.pressure > levelOK {
		f.Evidence = append(f.Evidence, NewNote("evidence.pressure", Share("busy", c.peakBusy()), Share("pressure", c.pressure), level(c.pressure)))
	}
	if still := filter(c.hot, c.standsStill); len(still) > 0 && j.Window > 0 && c.spot == nil {
		f.Evidence = append(f.Evidence, NewNote("evidence.still", Subtasks("subtasks", indexes(still)), Span("window", j.Window)))
	}
	if c.queueing > 0 {
		f.Evidence = append(f.Evidence, NewNote("evidence.queueing", Share("busy", c.peakBusy()), Rate("rate", c.queueing)))
	}
	for _, source := range filter(c.sources(), hasLag) {
		f.Evidence = append(f.Evidence, lagEvidence(source))
	}
	if c.spread.kind == spreadUneven {
		f.Evidence = append(f.Evidence, j.rates(c))
		f.Advice = append(f.Advice, advise("partitioner", java("stream.rebalance()"), c.value()))
	}
	return f
}

// unexplainedBackpressure names no culprit, since none is in sight.
func (j *job) unexplainedBackpressure(v *vertex) Finding {
	f := v.at(Warning, NewNote("summary.unexplained", v.value()))
	f.Evidence = []Note{NewNote("evidence.unexplained", Share("share", v.Total.Backpressured.Value))}
	f.Advice = []Advice{suggest("unexplained", Snippet{})}
	if slices.ContainsFunc(v.downstream(), func(u *vertex) bool { return !u.measured() }) {
		f.Summary, f.Advice = NewNote("summary.unseen", v.value()), nil
	}
	return f
}

func lagEvidence(source *vertex) Note {
	lag := source.Backlog
	values := []Value{source.value(), Number("records", UnitCount, lag.Records.Value)}
	switch {
	case lag.Growth.above(0):
		return NewNote("evidence.lag-grows", append(values, Rate("growth", lag.Growth.Value))...)
	case lag.Growth.below(0):
		return NewNote("evidence.lag-shrinks", append(values, Number("left", UnitMillis, -1000*lag.Records.Value/lag.Growth.Value))...)
	}
	return NewNote("evidence.lag", values...)
}
