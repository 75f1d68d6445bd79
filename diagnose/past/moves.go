package past

import (
	"cmp"
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// causesFirst orders what moved in the same sample.
var causesFirst = []diagnose.Measure{
	diagnose.MeasureRestarts, diagnose.MeasureCost, diagnose.MeasureThroughput, diagnose.MeasureSkew,
	diagnose.MeasureState, diagnose.MeasureBusy, diagnose.MeasureBackpressure, diagnose.MeasureLag,
	diagnose.MeasureCheckpoint,
}

// moves lists the series of the job and of its slow vertex that left their usual level in a run.
func (t *timeline) moves(r run, vertexID string) (moves []diagnose.Move) {
	for _, l := range t.lines {
		ofVertex := l.Measure == diagnose.MeasureCost || l.Measure == diagnose.MeasureBusy || l.Measure == diagnose.MeasureSkew
		if ofVertex && (vertexID == "" || l.VertexID != vertexID) || !ofVertex && l.VertexID != "" {
			continue
		}
		moved := func(i int) bool { return t.hasMoved(l, i, r) }
		first := r.first
		for first <= r.end && !moved(first) {
			first++
		}
		if first > r.end {
			continue
		}
		// A cause can come some samples before the harm.
		for first > 0 && first <= r.first && r.first-first < analysis.NoisySamples && moved(first-1) {
			first--
		}
		var values []float64
		for i := first; i <= r.end; i++ {
			if moved(i) {
				values = append(values, l.values[i].Value)
			}
		}
		m := diagnose.Move{
			Measure: l.Measure, VertexID: l.VertexID, Vertex: l.Vertex, At: t.Samples[first].At, After: median(values),
		}
		m.Before = l.levelBefore(first)
		if band, _ := l.band(first); !band.IsZero() {
			m.Before = diagnose.Measured(band.Usual)
		}
		switch l.Measure {
		case diagnose.MeasureThroughput:
			m.Before = cmp.Or(l.levelBefore(r.first), m.Before)
		case diagnose.MeasureLag:
			m.After = slices.Max(values)
		case diagnose.MeasureRestarts:
			m.After = sum(values)
		}
		moves = append(moves, m)
	}
	rank := func(m diagnose.Move) int {
		// Reading less is what follows from trouble.
		if m.Measure == diagnose.MeasureThroughput && m.Before.Above(m.After) {
			return len(causesFirst)
		}
		return slices.Index(causesFirst, m.Measure)
	}
	slices.SortStableFunc(moves, func(a, b diagnose.Move) int { return cmp.Or(a.At.Compare(b.At), rank(a)-rank(b)) })
	return moves
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

func (t *timeline) hasMoved(l *line, i int, r run) bool {
	if slices.ContainsFunc(r.signs, func(s sign) bool { return s.line == l && s.shows[i] }) {
		return true
	}
	band, _ := l.band(i)
	switch l.Measure {
	case diagnose.MeasureThroughput:
		fell := l.values[i].Below(min(band.Low, (1-t.Limit(analysis.ThroughputDrop))*band.Usual))
		// A job reads no more than it can, so a flood of input may stay within a wide band.
		before := l.levelBefore(r.first)
		flooded := i >= r.first && before.Above(0) && l.values[i].Above(calmBand*before.Value)
		return fell || flooded || l.risen(i, t.Limit(analysis.CostRise))
	case diagnose.MeasureSkew:
		return l.risen(i, calmBand)
	case diagnose.MeasureState:
		return l.risen(i, t.Limit(analysis.StateRise)) && l.values[i].AtLeast(t.Limit(analysis.LargeState))
	case diagnose.MeasureLag:
		// Less than a few seconds of input is what any source has in hand.
		rate, _ := t.line(diagnose.MeasureThroughput, "").band(i)
		return !rate.IsZero() && l.values[i].Above(max(band.High, 10*rate.Usual))
	}
	return false
}

// slowVertex returns the busy line of the vertex that held the job up in a run, or nil: of
// those that got slower or were saturated, the one whose fullest subtask was busiest.
func (t *timeline) slowVertex(r run) (slowest *line, share float64) {
	best := 0.0
	for _, busy := range list.Filter(t.lines, func(l *line) bool { return l.Measure == diagnose.MeasureBusy && l.VertexID != "" }) {
		skew := t.line(diagnose.MeasureSkew, busy.VertexID)
		var shares []float64
		for i := r.first; i <= r.end; i++ {
			if busy.values[i].Known {
				shares = append(shares, min(busy.values[i].Value*max(skew.values[i].Value, 1), 1))
			}
		}
		shows := func(m diagnose.Measure, id string) bool {
			return slices.ContainsFunc(r.signs, func(s sign) bool { return s.line != nil && s.Measure == m && s.VertexID == id })
		}
		load := median(shares)
		score := load
		switch heldUp := shows(diagnose.MeasureBackpressure, "") || shows(diagnose.MeasureLag, ""); {
		case shows(diagnose.MeasureCost, busy.VertexID) && (!heldUp || load >= analysis.LevelLow):
			score++
		case !shows(diagnose.MeasureBusy, busy.VertexID) && (!heldUp || load < t.Limit(analysis.Saturated)):
			continue
		}
		if score > best {
			slowest, share, best = busy, load, score
		}
	}
	return slowest, share
}

// peak returns the worst sample of a run, by the measure that says most about harm.
func (t *timeline) peak(r run) int {
	// Backpressure stays at 100% while a backlog grows, even one that is too small to be a sign.
	lag := t.line(diagnose.MeasureLag, "")
	if deepest := lag.highest(r.first, r.end); deepest >= 0 && t.hasMoved(lag, deepest, r) {
		return deepest
	}
	for _, m := range []diagnose.Measure{
		diagnose.MeasureRestarts, diagnose.MeasureBackpressure, diagnose.MeasureCost, diagnose.MeasureCheckpoint, diagnose.MeasureBusy,
	} {
		for _, s := range r.signs {
			if s.line != nil && s.Measure == m && s.highest(r.first, r.end) >= 0 {
				return s.highest(r.first, r.end)
			}
		}
	}
	return r.first
}

// figures gives the highest of the job's main measures among some samples.
func (t *timeline) figures(from, to int) (figures []diagnose.Note) {
	for _, m := range []diagnose.Measure{diagnose.MeasureBackpressure, diagnose.MeasureBusy, diagnose.MeasureLag} {
		l := t.line(m, "")
		if i := l.highest(from, to); i >= 0 && (m != diagnose.MeasureLag || l.values[i].Above(0)) {
			figures = append(figures, diagnose.NewNote("why.figure."+string(m), diagnose.Number("value", m.Unit(), l.values[i].Value)))
		}
	}
	return figures
}
