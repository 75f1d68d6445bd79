package diagnose

import (
	"slices"
	"strings"
)

// A job that has never made a watermark runs on processing time, and is left alone.
var stalledWatermarkRule = rule{
	id:    "watermark/stalled",
	needs: []Data{DataMetrics, DataRates, DataWatermarks},
	check: func(j *job) (found []Finding) {
		// Everything after a stalled vertex is stalled too, and is not reported again.
		covered := map[*vertex]bool{}
		for _, v := range j.vertices {
			if covered[v] || !v.Total.In.atLeast(minRate) || !v.eventTimeStands() {
				continue
			}
			if f := j.findHolder(v); f != nil {
				found = append(found, *f)
				for _, after := range v.downstream() {
					covered[after] = true
				}
			}
		}
		return found
	},
}

func (w *Watermark) advances() bool {
	return w != nil && w.After.Known && (!w.Before.Known || w.After.Value > w.Before.Value)
}

func (v *vertex) eventTimeStands() bool {
	return len(v.active) > 0 && !slices.ContainsFunc(v.active, func(sub Subtask) bool { return sub.WatermarkIn == nil || sub.WatermarkIn.advances() })
}

// findHolder looks among the subtasks that feed v for those that hold its event time.
func (j *job) findHolder(v *vertex) *Finding {
	var newest Reading
	moving := false
	for _, e := range v.in {
		for _, sub := range e.from.active {
			if w := sub.WatermarkOut; w != nil && w.After.Known {
				newest, moving = Measured(max(newest.Value, w.After.Value)), moving || w.advances()
			}
		}
	}
	// With nobody ahead to compare with, only a wide gap to the clock shows a stall.
	clockGap := Millis(float64(j.Taken.UnixMilli()) - newest.Value)
	if !newest.Known || !moving && float64(max(clockGap, -clockGap)) < 10*j.limit(watermarkGap) {
		return nil
	}
	for _, e := range v.in {
		holders := filter(e.from.active, func(sub Subtask) bool {
			w := sub.WatermarkOut
			return w != nil && !w.advances() && (!moving || !w.After.atLeast(newest.Value-j.limit(watermarkGap)))
		})
		if len(holders) > 0 {
			return j.stallFinding(v, e.from, holders, moving)
		}
	}
	return nil
}

func (j *job) stallFinding(stalled, holder *vertex, holders []Subtask, othersMove bool) *Finding {
	held := Subtasks("subtasks", indexes(holders))
	f := holder.at(Info, NewNote("summary.watermark", holder.value(), held))
	f.Subtasks = indexes(holders)
	// Stateless steps do not care about event time; one that emits nothing does.
	// A stream of rules is often broadcast without watermarks, to a step that seldom emits.
	rules := slices.ContainsFunc(stalled.in, func(e edge) bool { return e.from == holder && e.ship == "BROADCAST" })
	if slices.ContainsFunc(stalled.downstream(), func(v *vertex) bool { return v.swallowsRecords() && (!rules || v.window() != nil) }) {
		f.Severity = Warning
	}
	since := NewNote("evidence.no-watermark", held)
	if w := holders[0].WatermarkOut; w.After.Known {
		since = NewNote("evidence.old-watermark", held, Number("at", UnitTime, w.After.Value))
	}
	f.Evidence = []Note{since, NewNote("evidence.stalled", stalled.value(), Rate("rate", stalled.Total.In.Value), Span("window", j.Window))}

	switch c := holder.chokeNear(); {
	case c != nil:
		f.because = findingKey{bottleneckID, c.ID}
	case othersMove && medianOf(holders, inRate) < minRate:
		snippet := java("WatermarkStrategy.<T>forBoundedOutOfOrderness(...)\n    .withIdleness(Duration.ofMinutes(1))")
		if holder.isSQL() {
			snippet = j.jobConfig(setting{"table.exec.source.idle-timeout", "1 min"})
		}
		f.Advice = []Advice{advise("idleness", snippet, held)}
	default:
		f.Advice = []Advice{suggest("timestamps", Snippet{}, holder.value())}
	}
	f.WontHelp = wontHelp("parallelism-watermark")
	return &f
}

func (v *vertex) swallowsRecords() bool {
	if len(v.Operators) == 0 || v.Operators[0].IsSink() || strings.Contains(v.Operators[0].Plan, "ProcessingTimeTrigger") {
		return false
	}
	return v.Operators[0].In.atLeast(minRate) && v.Operators[0].Out.below(minRate)
}
