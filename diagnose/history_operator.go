package diagnose

import (
	"maps"
	"math"
	"regexp"
	"slices"
)

// slowdown is the part of a chain that a rise in cost comes from, as far as can be told.
type slowdown struct {
	operator, frame string
	evidence        []Note
}

// subject is the operator, or failing that the whole chain.
func (s slowdown) subject(v *Vertex) string {
	if s.operator != "" {
		return s.operator
	}
	return v.Name
}

// slowerOperator names the operator that got slower, which need not be the one
// that takes most of the time.
func (j *job) slowerOperator(v *Vertex, shift Shift) (found slowdown) {
	if len(v.Operators) == 1 {
		found.operator = v.Operators[0].Name
	}
	spot := j.hotSpot(v.ID)
	if spot == nil {
		return found
	}
	now := workOf(spot.profile, v.Operators, shift.After)
	ref := j.History.Reference(v.ID)
	before := work{cost: shift.Before}
	if ref != nil {
		before = workOf(&ref.Profile, ref.Operators, shift.Before)
	}
	if now.samples < minSamples {
		return found
	}
	if before.samples >= minSamples {
		if name := now.grownSince(before, func(w work) map[string]float64 { return w.byOperator }); name != "" {
			found.operator = name
			found.evidence = append(found.evidence, NewNote("history.operator.compared", Text("operator", name), Time("taken", ref.Taken),
				Number("before", UnitMillis, before.costOf(before.byOperator[name])), Number("after", UnitMillis, now.costOf(now.byOperator[name]))))
		}
		if method := now.grownSince(before, func(w work) map[string]float64 { return w.byMethod }); method != "" {
			found.frame = now.lineIn(method)
			found.evidence = append(found.evidence, NewNote("history.operator.frame", FrameName("frame", found.frame)))
		}
		return found
	}
	if spot.operator == nil || found.operator != "" {
		return found
	}
	// An operator that alone takes longer than the whole chain used to must have slowed.
	name, samples := spot.operator.Name, spot.operatorShare*now.samples
	if now.costOf(samples)-2*now.doubt(samples) > shift.Before {
		found.operator, found.frame = name, spot.userFrame
		found.evidence = []Note{NewNote("history.operator.exceeds", Text("operator", name), Number("after", UnitMillis, now.costOf(samples)))}
	} else {
		found.evidence = []Note{NewNote("history.operator.unknown", Text("operator", name), Share("share", spot.operatorShare))}
	}
	return found
}

// work is a vertex's cost per record, shared out by its working stack samples.
// The methods and lines are those of the user's code.
type work struct {
	cost, samples                float64
	byOperator, byMethod, byLine map[string]float64
}

func workOf(p *Profile, chain []Operator, cost float64) work {
	w := work{cost: cost, byOperator: map[string]float64{}, byMethod: map[string]float64{}, byLine: map[string]float64{}}
	for _, g := range groupSamples(&p.Root) {
		if g.activity == waitingForInput || g.activity == waitingForOutput {
			continue
		}
		n := float64(g.samples)
		w.samples += n
		if op := operatorAt(g.callPath, chain); op != nil {
			w.byOperator[op.Name] += n
		}
		if g.userFrame != "" {
			w.byMethod[withoutLine(g.userFrame)] += n
			w.byLine[g.userFrame] += n
		}
	}
	return w
}

func (w work) costOf(samples float64) float64 { return w.cost * samples / w.samples }

// doubt is the standard error of costOf.
func (w work) doubt(samples float64) float64 {
	p := (samples + 1) / (w.samples + 2)
	return w.cost * math.Sqrt(p*(1-p)/w.samples)
}

// grownSince returns the one part that accounts for most of the rise in cost, by
// more than chance; "" if there is none. Parts are matched without their numbers,
// which compilers and the SQL planner hand out afresh.
func (w work) grownSince(before work, parts func(work) map[string]float64) (grown string) {
	earlier, later := map[string]float64{}, map[string]float64{}
	for name, n := range parts(before) {
		earlier[generatedNumber.ReplaceAllString(name, "")] += n
	}
	for name, n := range parts(w) {
		later[generatedNumber.ReplaceAllString(name, "")] += n
	}
	most := 0.6 * (w.cost - before.cost)
	for _, name := range slices.Sorted(maps.Keys(parts(w))) {
		key := generatedNumber.ReplaceAllString(name, "")
		now, then := later[key], earlier[key]
		// Of several that differ only in their number, it takes a clear majority.
		if parts(w)[name] < 0.9*now {
			continue
		}
		if gain := w.costOf(now) - before.costOf(then); gain > most && gain > 2*math.Hypot(w.doubt(now), before.doubt(then)) {
			grown, most = name, gain
		}
	}
	return grown
}

var generatedNumber = regexp.MustCompile(`\[\d+\]|\$\d+`)

// lineIn returns the line of a method with the most samples.
func (w work) lineIn(method string) (line string) {
	for _, frame := range slices.Sorted(maps.Keys(w.byLine)) {
		if withoutLine(frame) == method && w.byLine[frame] > w.byLine[line] {
			line = frame
		}
	}
	return line
}
