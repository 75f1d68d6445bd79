package diagnose

// downtime is what a restart or redeploy commonly costs.
const downtime = Millis(5 * 60 * 1000)

// It does no harm until the next restart, so it is never more than info.
var noHeadroomRule = rule{
	id:    "capacity/no-headroom",
	needs: []Data{DataMetrics, DataRates},
	check: func(j *job) (found []Finding) {
		for _, v := range j.vertices {
			tight := filter(v.active, func(sub Subtask) bool { return sub.Busy.atLeast(j.limit(headroomBusy)) && sub.In.atLeast(minRate) })
			// A source's own time may be waiting for records.
			ownTime := v.isSource() && (v.spot == nil || v.spot.chained < j.limit(hotSpotShare))
			if len(tight) == 0 || ownTime || v.bursting || v.chokeNear() != nil {
				continue
			}
			busy := min(medianOf(tight, func(sub Subtask) float64 { return sub.Busy.Value }), 0.99)
			f := v.at(Info, NewNote("summary.no-headroom", v.value()))
			f.Subtasks = indexes(tight)
			f.Evidence = []Note{NewNote("evidence.headroom", Share("busy", busy), Span("downtime", downtime), Span("recovery", Millis(float64(downtime)*busy/(1-busy))))}
			if s, ok := j.scaleUp(v, tight); ok && s.parallelism > v.Parallelism && v.Total.Busy.atLeast(busy/j.limit(keyGroupFactor)) {
				f.Advice = []Advice{j.scalingAdvice(v, s)}
			} else {
				f.Advice = []Advice{suggest("even-out", Snippet{}, Subtasks("subtasks", f.Subtasks))}
			}
			found = append(found, f)
		}
		return found
	},
}
