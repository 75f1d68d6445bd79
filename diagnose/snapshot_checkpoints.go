package diagnose

import (
	"slices"
	"time"
)

// Checkpoints is the job's checkpoint settings and recent checkpoints.
type Checkpoints struct {
	// Enabled is false for a job without periodic checkpoints.
	Enabled  bool   `json:"enabled"`
	Interval Millis `json:"interval_ms,omitempty"`
	Timeout  Millis `json:"timeout_ms,omitempty"`
	MinPause Millis `json:"min_pause_ms,omitempty"`
	// MaxConcurrent is how many checkpoints may be under way at once.
	MaxConcurrent int  `json:"max_concurrent,omitempty"`
	AtLeastOnce   bool `json:"at_least_once,omitempty"`
	Unaligned     bool `json:"unaligned,omitempty"`
	// Retained is set if the latest checkpoint outlives a cancelled job.
	Retained bool `json:"retained,omitempty"`
	// StopWithFirstTask is set if the job is told to take none once one of its tasks has finished.
	StopWithFirstTask bool `json:"stop_with_first_task,omitempty"`
	// Backend is Flink's class name, such as EmbeddedRocksDBStateBackend.
	Backend string `json:"backend,omitempty"`
	// InJobManager is set if checkpoints are kept in the JobManager's memory, and not in a directory.
	InJobManager bool `json:"in_job_manager,omitempty"`

	Completed int `json:"completed"`
	Failed    int `json:"failed"`
	// Recent is oldest first and leaves out savepoints. Flink keeps 10 by default.
	Recent []Checkpoint `json:"recent,omitempty"`
	// InWindow has those that completed or failed during Snapshot.Refreshes, oldest first, although
	// Flink may have forgotten them since. About one for each refresh has Vertices, without Subtasks.
	InWindow []Checkpoint `json:"in_window,omitempty"`
	// SavepointEnd is when the latest savepoint on record ended, or the present if it is under way.
	SavepointEnd time.Time `json:"savepoint_end,omitzero"`
	// Restored is the last restore from a checkpoint or savepoint, if any.
	Restored time.Time `json:"restored,omitzero"`
}

// LatestCompleted returns the newest completed checkpoint, or nil. c may be nil.
func (c *Checkpoints) LatestCompleted() *Checkpoint {
	if c == nil {
		return nil
	}
	for i := range slices.Backward(c.Recent) {
		if c.Recent[i].Status == CheckpointCompleted {
			return &c.Recent[i]
		}
	}
	return nil
}

// The values of Checkpoint.Status.
const (
	CheckpointCompleted  = "COMPLETED"
	CheckpointFailed     = "FAILED"
	CheckpointInProgress = "IN_PROGRESS"
)

// Checkpoint is one attempt to take a checkpoint.
type Checkpoint struct {
	ID        int64     `json:"id"`
	Status    string    `json:"status"`
	Triggered time.Time `json:"triggered"`
	// Duration runs to completion, to failure, or to the time of the Snapshot.
	Duration Millis `json:"duration_ms"`
	// Size is the full state in bytes and Written what this checkpoint uploaded.
	// InFlight is the part of both that is buffered records rather than state.
	Size     int64  `json:"size"`
	Written  int64  `json:"written"`
	InFlight int64  `json:"in_flight,omitempty"`
	Failure  string `json:"failure,omitempty"`
	// Vertices is read for a few checkpoints only.
	Vertices []VertexCheckpoint `json:"vertices,omitempty"`
}

// StateSize is Size without the records in flight.
func (c *Checkpoint) StateSize() int64 { return max(c.Size-c.InFlight, 0) }

// Part returns a vertex's part in the checkpoint, or nil. c may be nil.
func (c *Checkpoint) Part(vertexID string) *VertexCheckpoint {
	if c == nil {
		return nil
	}
	if i := slices.IndexFunc(c.Vertices, func(v VertexCheckpoint) bool { return v.VertexID == vertexID }); i >= 0 {
		return &c.Vertices[i]
	}
	return nil
}

// VertexCheckpoint is one vertex's part in a checkpoint.
type VertexCheckpoint struct {
	VertexID string `json:"vertex_id"`
	Duration Millis `json:"duration_ms"`
	Size     int64  `json:"size"`
	Written  int64  `json:"written"`
	InFlight int64  `json:"in_flight,omitempty"`
	// Missing counts the subtasks that have not acknowledged.
	Missing int `json:"missing,omitempty"`
	// Subtasks is read for the slowest, largest and stuck vertices.
	Subtasks []SubtaskCheckpoint `json:"subtasks,omitempty"`
}

// StateSize is Size without the records in flight.
func (v *VertexCheckpoint) StateSize() int64 { return max(v.Size-v.InFlight, 0) }

// SubtaskCheckpoint is one subtask's part in a checkpoint. One that never
// acknowledged has only Index and Missing.
type SubtaskCheckpoint struct {
	Index    int    `json:"index"`
	Missing  bool   `json:"missing,omitempty"`
	Duration Millis `json:"duration_ms,omitempty"`
	// The four phases: waiting for the first barrier, waiting for the last,
	// the snapshot that stops processing, and the upload in the background.
	StartDelay Millis `json:"start_delay_ms,omitempty"`
	Alignment  Millis `json:"alignment_ms,omitempty"`
	Sync       Millis `json:"sync_ms,omitempty"`
	Async      Millis `json:"async_ms,omitempty"`
	// Size is the subtask's full state in bytes, without in-flight records.
	Size      int64 `json:"size,omitempty"`
	Unaligned bool  `json:"unaligned,omitempty"`
}

// Flush is the part of the Duration that none of the four phases times. Sinks write
// out their buffers then, after the barriers have arrived and before the snapshot.
func (s SubtaskCheckpoint) Flush() Millis {
	return max(s.Duration-s.StartDelay-s.Alignment-s.Sync-s.Async, 0)
}
