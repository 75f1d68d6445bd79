package diagnose

import "slices"

const underProvisionedID RuleID = "capacity/under-provisioned"

// Even saturation is also reported beside a cause in the code, since more subtasks
// are the fix that needs no new code; but not where they would change nothing.
var underProvisionedRule = rule{
	id:       underProvisionedID,
	needs:    []Data{DataMetrics, DataRates, DataSubtasks},
	explains: explainsBottleneck,
	check: atChokes(func(j *job, c *choke) *Finding {
		notForScaling := []RuleID{"code/lock-contention", "code/async-capacity", "code/stuck", "capacity/source-lag"}
		if c.spread.kind != spreadEven || j.collecting(c) != nil || slices.Contains(notForScaling, j.timeCause(c)) {
			return nil
		}
		f := j.cause(c, "summary.under-provisioned",
			NewNote("evidence.true-rate", Count("count", c.Parallelism), Rate("each", trueRate(c.hot)), Rate("total", c.Total.In.Value)))
		if d := j.demandAt(c.vertex); d.rate.Known {
			f.Evidence = append(f.Evidence, NewNote("evidence.demand", Rate("demand", d.rate.Value)))
		}
		// Subtasks that queue for a lock or a slow database are evenly saturated too.
		if c.spot == nil {
			f.Summary = NewNote("summary.evenly-saturated", j.subject(c))
			f.Evidence = append(f.Evidence, NewNote("evidence.unsampled"))
		}
		if j.adviseScaling(c, &f); c.spot == nil && len(f.Advice) > 0 {
			f.Advice[0].Risk = NewNote("risk.scale-unsampled")
		}
		if (c.spot == nil || c.spot.activity == blockedOnCall) && f.forecast != nil {
			f.forecast.Lines = append(f.forecast.Lines, NewNote("forecast.external"))
		}
		if j.sharesSlotsWithBusyVertex(c.vertex) && !c.isSQL() {
			f.Advice = append(f.Advice, advise("slot-group", java(".slotSharingGroup(\"heavy\")"), c.value()))
		}
		return &f
	}),
}

func (j *job) sharesSlotsWithBusyVertex(v *vertex) bool {
	return slices.ContainsFunc(j.vertices, func(other *vertex) bool {
		return other != v && other.SlotSharingGroup == v.SlotSharingGroup && other.Total.Busy.atLeast(0.5) && float64(j.stateOf(other)) >= j.limit(largeState)
	})
}
