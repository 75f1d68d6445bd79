package knowledge

import (
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
)

// CheckpointFailure is a family of the reasons that Flink gives for a failed checkpoint.
type CheckpointFailure struct {
	Entry `yaml:",inline"`
	// Messages are found anywhere in the reason.
	Messages []string `yaml:"messages"`
	Outcome  Outcome  `yaml:"outcome"`
}

// Outcome is how a failed checkpoint ended.
type Outcome string

// The outcomes.
const (
	// Interrupted means that a restart or a newer checkpoint ended it, by no fault of its own.
	Interrupted Outcome = "interrupted"
	Expired     Outcome = "expired"
)

func (f *CheckpointFailure) matches(reason string) bool { return containsAny(reason, f.Messages) }

// Of reports whether a checkpoint ended with this outcome.
func (o Outcome) Of(c diagnose.Checkpoint) bool {
	return slices.ContainsFunc(CheckpointFailures, func(f *CheckpointFailure) bool {
		return f.Outcome == o && f.matches(c.Failure)
	})
}
