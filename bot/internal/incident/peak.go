package incident

import (
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
)

// A healthy job has this much of either.
const leastBackpressure, leastLag = 0.1, 100

// Peak has the highest readings of any sweep or diagnosis during an incident.
type Peak struct {
	Backpressure diagnose.Reading `json:"backpressure,omitzero"`
	Lag          diagnose.Reading `json:"lag,omitzero"`
	// Checkpoint is in milliseconds, and kept only in an incident about checkpoints.
	Checkpoint diagnose.Reading `json:"checkpoint,omitzero"`
	// Sign is a departure from the baseline or a run of restarts, at its worst. The figures do not show those.
	Sign diagnose.Note `json:"sign,omitzero"`
}

// measured raises the peak of an open incident.
func (r *record) measured(backpressure, lag, checkpoint diagnose.Reading) {
	raise := func(peak *diagnose.Reading, now diagnose.Reading) {
		if r.open() && now.Known && now.Value >= peak.Value {
			*peak = now
		}
	}
	raise(&r.Peak.Backpressure, backpressure)
	raise(&r.Peak.Lag, lag)
	aboutCheckpoints := func(kind string) bool { return strings.Contains(strings.ToLower(kind), "checkpoint") }
	if aboutCheckpoints(string(r.Before.Main())) ||
		slices.ContainsFunc(r.causes(), func(c cause) bool { return aboutCheckpoints(c.Kind) }) {
		raise(&r.Peak.Checkpoint, checkpoint)
	}
}

// worsened keeps the most serious cause, and the peak's sign, at their worst readings.
func (r *record) worsened(c cause) {
	exceeds := func(old diagnose.Note) bool { return c.Summary.ID == old.ID && size(c.Summary) > size(old) }
	if r.Worst.Kind == "" || c.Severity.Rank() > r.Worst.Severity.Rank() || exceeds(r.Worst.Summary) {
		r.Worst = c
	}
	// A sign may rest on samples from before the incident.
	switch reading := diagnose.Measured(size(c.Summary)); c.Summary.ID {
	case "history.sign.backpressure":
		r.measured(reading, diagnose.Reading{}, diagnose.Reading{})
	case "history.sign.lag":
		r.measured(diagnose.Reading{}, reading, diagnose.Reading{})
	}
	inFigures := !strings.HasPrefix(c.Kind, "regression/") && c.Kind != restartLoop || c.Kind == "regression/backpressure"
	if !inFigures && (r.Peak.Sign.IsZero() || exceeds(r.Peak.Sign)) {
		r.Peak.Sign = c.Summary
	}
}

// size orders two readings of one sign. A measure that fell is the worse the lower it is.
func size(sign diagnose.Note) float64 {
	numbers := map[string]float64{}
	for _, v := range sign.Values {
		numbers[v.Name] = v.Number
	}
	if numbers["after"] < numbers["before"] {
		return -numbers["after"]
	}
	return max(numbers["after"], numbers["share"], numbers["count"])
}

// Text is empty if nothing was measured.
func (p Peak) Text(w words.Words) chat.Text {
	var parts []chat.Text
	add := func(id string, unit diagnose.Unit, r diagnose.Reading, least float64) {
		if r.AtLeast(least) {
			parts = append(parts, w.Text(id, diagnose.Number("value", unit, r.Value)))
		}
	}
	add("peak.backpressure", diagnose.UnitShare, p.Backpressure, leastBackpressure)
	add("peak.lag", diagnose.UnitCount, p.Lag, leastLag)
	add("peak.checkpoint", diagnose.UnitMillis, p.Checkpoint, 1)
	return chat.Join(" · ", append(parts, chat.Plain(chat.Clip(w.InRow().Say(p.Sign), maxClause)))...)
}
