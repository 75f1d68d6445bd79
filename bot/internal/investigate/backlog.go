package investigate

import (
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
)

// backlogMovement is how the backlog came to its present size.
type backlogMovement struct {
	// swept is the backlog at the latest sweeps, oldest first.
	swept []diagnose.Point
	// growth is in records per second, during the diagnosis.
	growth float64
	// stepped is set for Kafka, whose count falls between fetches even while its lag grows.
	stepped bool
}

func movementOf(s *diagnose.Snapshot) (m backlogMovement) {
	if s.History != nil {
		if series := s.History.Find(diagnose.MeasureLag, ""); series != nil {
			m.swept = series.Points
		}
	}
	for _, v := range s.Vertices {
		if v.Backlog != nil {
			m.growth, m.stepped = m.growth+v.Backlog.Growth.Value, m.stepped || len(v.Partitions) > 0
		}
	}
	return m
}

// backlogChange uses a plain arrow only if the latest movement does not go against it.
func backlogChange(before, after Outcome) diagnose.Note {
	was, is, m := before.Backlog.Value, after.Backlog.Value, after.movement
	note := func(id string, more ...diagnose.Value) diagnose.Note {
		return diagnose.NewNote(id, append(more,
			diagnose.Number("before", diagnose.UnitCount, was), diagnose.Number("after", diagnose.UnitCount, is))...)
	}
	against := func(change float64) bool { return change*(is-was) < 0 }
	// turn is the furthest that a sweep saw the backlog go past its present size.
	turn := is
	for _, p := range slices.Backward(m.swept) {
		if p.At.After(before.At) && against(turn-p.Value) {
			turn = p.Value
		}
	}
	switch {
	case against(m.growth) && !m.stepped && m.growth < 0:
		return note("recheck.backlog-falling")
	case against(m.growth) && !m.stepped:
		return note("recheck.backlog-rising")
	case turn != is:
		return note("recheck.backlog-via", diagnose.Number("turn", diagnose.UnitCount, turn))
	case against(m.growth):
		return note("recheck.backlog-now")
	}
	return note("recheck.backlog")
}
