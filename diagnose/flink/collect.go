package flink

import (
	"context"
	"errors"

	"github.com/flink-bp/flink-bp/diagnose"
)

// CollectOptions adjusts one collection.
type CollectOptions struct {
	// Quick stops after the first look, in about a second.
	Quick bool
	// FirstLook, if set, gets the first look while the collection goes on. It
	// runs on the collecting goroutine and should return at once.
	FirstLook func(*diagnose.Snapshot)
	// Profile names vertices, by id, whose stacks are sampled even if they are
	// not suspects.
	Profile []string
}

// Collect observes a job across two of Flink's metric refreshes, about 11 s,
// and samples the stacks of its suspects meanwhile. It fails only if the job
// cannot be read at all; whatever else is missing becomes a Gap.
func (c *Client) Collect(ctx context.Context, jobID string, o CollectOptions) (*diagnose.Snapshot, error) {
	return nil, errors.ErrUnsupported
}

// Profile samples the stacks of one subtask, or of diagnose.AllSubtasks: from
// Flink's flame graph where that works, otherwise from thread dumps.
func (c *Client) Profile(ctx context.Context, jobID, vertexID string, subtask int) (*diagnose.Profile, error) {
	return nil, errors.ErrUnsupported
}
