package prove

import (
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
)

// figure is a measurement of a job that a fix aims at.
type figure struct {
	name          string
	lowerIsBetter bool
	read          func(*diagnose.Snapshot) diagnose.Reading
}

// improved reports whether a change is for the better, and more than noise.
func (f figure) improved(before, after diagnose.Reading) bool {
	if f.lowerIsBetter {
		return before.Value > realGain*after.Value
	}
	return after.Value > realGain*before.Value
}

const mebibyte = 1 << 20

var (
	checkpointDuration = ofLastCheckpoint("checkpoint, ms", func(c diagnose.Checkpoint) float64 {
		return float64(c.Duration)
	})
	checkpointWritten = ofLastCheckpoint("uploaded, MiB", func(c diagnose.Checkpoint) float64 {
		return float64(c.Written) / mebibyte
	})
	stateSize = ofLastCheckpoint("state, MiB", func(c diagnose.Checkpoint) float64 {
		return float64(c.Size) / mebibyte
	})
)

func ofLastCheckpoint(name string, read func(diagnose.Checkpoint) float64) figure {
	return figure{name: name, lowerIsBetter: true, read: func(s *diagnose.Snapshot) diagnose.Reading {
		if s.Checkpoints != nil {
			for _, c := range slices.Backward(s.Checkpoints.Recent) {
				if c.Status == diagnose.CheckpointCompleted {
					return diagnose.Measured(read(c))
				}
			}
		}
		return diagnose.Reading{}
	}}
}

// rateInto is the input of the vertex that holds the operator.
func rateInto(operator string) figure {
	return ofVertex("records/s in", operator, func(v diagnose.Vertex) diagnose.Reading { return v.Total.In })
}

// rateOutOf is the output of an operator at the head of its chain.
func rateOutOf(operator string) figure {
	return ofVertex("records/s out", operator, func(v diagnose.Vertex) diagnose.Reading { return v.Operators[0].Out })
}

func ofVertex(name, operator string, read func(diagnose.Vertex) diagnose.Reading) figure {
	return figure{name: name, read: func(s *diagnose.Snapshot) diagnose.Reading {
		for _, v := range s.Vertices {
			if strings.Contains(v.Name, operator) && len(v.Operators) > 0 {
				return read(v)
			}
		}
		return diagnose.Reading{}
	}}
}
