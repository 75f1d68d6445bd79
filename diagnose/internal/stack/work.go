package stack

import (
	"maps"
	"math"
	"regexp"
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
)

// Work is a vertex's cost per record, shared out by its working stack samples.
type Work struct {
	Cost, Samples float64
	// These count samples. The methods and lines are those of the user's code.
	ByOperator, byMethod, byLine map[string]float64
}

// WorkOf shares out cost by a profile of the given chain.
func WorkOf(p *diagnose.Profile, chain []diagnose.Operator, cost float64) Work {
	w := Work{Cost: cost}
	w.ByOperator, w.byMethod, w.byLine = map[string]float64{}, map[string]float64{}, map[string]float64{}
	for _, g := range workingGroups(&p.Root) {
		n := float64(g.samples)
		w.Samples += n
		if op := g.operatorIn(chain); op != nil {
			w.ByOperator[op.Name] += n
		}
		if g.UserFrame != "" {
			w.byMethod[Method(g.UserFrame)] += n
			w.byLine[g.UserFrame] += n
		}
	}
	return w
}

// CostOf is the part of the cost that some of the samples stand for.
func (w Work) CostOf(samples float64) float64 { return w.Cost * samples / w.Samples }

// StandardError is that of CostOf.
func (w Work) StandardError(samples float64) float64 {
	p := (samples + 1) / (w.Samples + 2)
	return w.Cost * math.Sqrt(p*(1-p)/w.Samples)
}

// SlowerOperator returns the one operator that accounts for most of the rise in cost, or "".
func (w Work) SlowerOperator(before Work) string {
	return w.grownPart(before, w.ByOperator, before.ByOperator)
}

// SlowerLine returns the busiest line of the one method that accounts for most of the rise in cost, or "".
func (w Work) SlowerLine(before Work) (line string) {
	method := w.grownPart(before, w.byMethod, before.byMethod)
	for _, frame := range slices.Sorted(maps.Keys(w.byLine)) {
		if Method(frame) == method && w.byLine[frame] > w.byLine[line] {
			line = frame
		}
	}
	return line
}

// Compilers and the SQL planner hand these numbers out afresh, so parts are matched without them.
var generatedNumber = regexp.MustCompile(`\[\d+\]|\$\d+`)

func withoutNumbers(parts map[string]float64) map[string]float64 {
	merged := map[string]float64{}
	for name, n := range parts {
		merged[generatedNumber.ReplaceAllString(name, "")] += n
	}
	return merged
}

// grownPart returns the part that accounts for most of the rise, by more than chance; or "".
func (w Work) grownPart(before Work, parts, partsBefore map[string]float64) (grown string) {
	earlier, later := withoutNumbers(partsBefore), withoutNumbers(parts)
	most := 0.6 * (w.Cost - before.Cost)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		key := generatedNumber.ReplaceAllString(name, "")
		now, then := later[key], earlier[key]
		// Of several parts that differ only in their number, one must have nearly all the samples.
		if parts[name] < 0.9*now {
			continue
		}
		gain := w.CostOf(now) - before.CostOf(then)
		if gain > most && gain > 2*math.Hypot(w.StandardError(now), before.StandardError(then)) {
			grown, most = name, gain
		}
	}
	return grown
}
