package flink

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// maxPhaseVertices is how many vertices of one checkpoint are read by subtask.
const maxPhaseVertices = 8

// checkpointStats is an entry of the history, a checkpoint's details, or one
// vertex's part in them.
type checkpointStats struct {
	ID           int64           `json:"id"`
	Status       string          `json:"status"`
	Savepoint    bool            `json:"is_savepoint"`
	Triggered    int64           `json:"trigger_timestamp"`
	Duration     diagnose.Millis `json:"end_to_end_duration"`
	Size         int64           `json:"state_size"`
	Written      int64           `json:"checkpointed_size"`
	InFlight     int64           `json:"persisted_data"`
	Subtasks     int             `json:"num_subtasks"`
	Acknowledged int             `json:"num_acknowledged_subtasks"`
	Failure      string          `json:"failure_message"`
}

func (col *collection) readCheckpoints(ctx context.Context, r *reading, details bool) {
	var err error
	r.checkpoints, err = col.checkpointSummary(ctx, col.jobID, r.job.Now)
	if !r.failed(diagnose.DataCheckpoints, "", err) && details {
		col.readCheckpointDetails(ctx, r)
	}
}

// checkpointSummary reads the settings and the recent checkpoints, without their vertices.
func (c *Client) checkpointSummary(ctx context.Context, jobID string, now int64) (*diagnose.Checkpoints, error) {
	path := jobPath(jobID) + "/checkpoints"
	var config struct {
		Mode          string          `json:"mode"`
		Interval      diagnose.Millis `json:"interval"`
		Timeout       diagnose.Millis `json:"timeout"`
		MinPause      diagnose.Millis `json:"min_pause"`
		MaxConcurrent int             `json:"max_concurrent"`
		Unaligned     bool            `json:"unaligned_checkpoints"`
		Backend       string          `json:"state_backend"`
		Storage       string          `json:"checkpoint_storage"`
		AfterFinish   *bool           `json:"checkpoints_after_tasks_finish"`
		Retention     struct {
			Enabled bool `json:"enabled"`
			Deleted bool `json:"delete_on_cancellation"`
		} `json:"externalization"`
	}
	err := c.get(ctx, path+"/config", &config)
	// A job without a checkpoint coordinator answers 404.
	refused, _ := errors.AsType[*Error](err)
	if refused != nil && refused.Status == http.StatusNotFound || err == nil && config.Interval == math.MaxInt64 {
		return &diagnose.Checkpoints{Backend: config.Backend}, nil
	}
	var stats struct {
		Counts *struct{ Completed, Failed int }
		Latest struct {
			Restored struct {
				At int64 `json:"restore_timestamp"`
			}
		}
		History []checkpointStats
	}
	if err == nil {
		err = c.get(ctx, path, &stats)
	}
	if err != nil {
		return nil, err
	}
	if stats.Counts == nil || config.Interval == 0 {
		return nil, c.unusable(path, unexpected, nil)
	}

	all := &diagnose.Checkpoints{
		Enabled: true, Interval: config.Interval, Timeout: config.Timeout,
		MinPause: config.MinPause, MaxConcurrent: config.MaxConcurrent,
		AtLeastOnce: config.Mode == "at_least_once", Unaligned: config.Unaligned, Backend: config.Backend,
		Completed: stats.Counts.Completed, Failed: stats.Counts.Failed,
		InJobManager:      config.Storage == "JobManagerCheckpointStorage",
		Retained:          config.Retention.Enabled && !config.Retention.Deleted,
		StopWithFirstTask: config.AfterFinish != nil && !*config.AfterFinish,
	}
	if at := stats.Latest.Restored.At; at > 0 {
		all.Restored = time.UnixMilli(at).UTC()
	}
	shown := c.exceptionText
	for _, c := range slices.Backward(stats.History) {
		if c.Status == diagnose.CheckpointInProgress {
			c.Duration = diagnose.Millis(max(now-c.Triggered, 0))
		}
		if c.Savepoint {
			all.SavepointEnd = time.UnixMilli(c.Triggered + int64(c.Duration)).UTC()
			continue
		}
		all.Recent = append(all.Recent, diagnose.Checkpoint{
			ID: c.ID, Status: c.Status, Triggered: time.UnixMilli(c.Triggered).UTC(), Duration: c.Duration,
			Size: c.Size, Written: c.Written, InFlight: c.InFlight, Failure: checkpointFailure(c.Failure, shown),
		})
	}
	return all, nil
}

// readCheckpointDetails reads the oldest completed checkpoint by vertex, for
// growth, and by subtask the latest that completed, failed or is overdue.
func (col *collection) readCheckpointDetails(ctx context.Context, r *reading) {
	if r.askedPhases || r.checkpoints == nil {
		return
	}
	// A first look may have been given the summary.
	all := new(*r.checkpoints)
	all.Recent = slices.Clone(all.Recent)
	r.checkpoints, r.askedPhases = all, true
	var round []func(context.Context)
	var older []*diagnose.Checkpoint
	seen := map[string]bool{}
	for i, c := range slices.Backward(all.Recent) {
		underWay := c.Status == diagnose.CheckpointInProgress && c.Duration < min(all.Interval, all.Timeout/2)
		switch {
		case !seen[c.Status] && !underWay:
			seen[c.Status] = true
			round = append(round, func(ctx context.Context) {
				r.failed(diagnose.DataPhases, "", col.readCheckpoint(ctx, &all.Recent[i], true))
			})
		case c.Status == diagnose.CheckpointCompleted:
			older = append(older, &all.Recent[i])
		}
	}
	inParallel(ctx, append(round, func(ctx context.Context) {
		r.failed(diagnose.DataPhases, "", col.readOldest(ctx, older))
	})...)
}

// readOldest takes checkpoints newest first. Flink forgets the oldest as soon as another begins.
func (col *collection) readOldest(ctx context.Context, checkpoints []*diagnose.Checkpoint) (err error) {
	for _, c := range slices.Backward(list.Last(checkpoints, 3)) {
		err = col.readCheckpoint(ctx, c, false)
		if refused, _ := errors.AsType[*Error](err); refused == nil || refused.Status != http.StatusNotFound {
			break
		}
	}
	return err
}

func (col *collection) readCheckpoint(ctx context.Context, c *diagnose.Checkpoint, phases bool) error {
	path := jobPath(col.jobID) + "/checkpoints/details/" + strconv.FormatInt(c.ID, 10)
	var details struct {
		checkpointStats
		Tasks map[string]checkpointStats `json:"tasks"`
	}
	if err := col.get(ctx, path, &details); err != nil {
		return err
	}
	// Flink caches old checkpoints by id alone, so this may be another job's.
	// One that was under way may have completed since.
	if details.Triggered != c.Triggered.UnixMilli() || details.Status != c.Status {
		return nil
	}
	for id, t := range details.Tasks {
		c.Vertices = append(c.Vertices, diagnose.VertexCheckpoint{
			VertexID: id, Duration: max(t.Duration, 0), Size: t.Size, Written: t.Written, InFlight: t.InFlight,
			Missing: t.Subtasks - t.Acknowledged,
		})
	}
	slices.SortFunc(c.Vertices, func(a, b diagnose.VertexCheckpoint) int { return cmp.Compare(a.VertexID, b.VertexID) })
	if !phases {
		return nil
	}
	var round errgroup.Group
	for _, v := range col.phaseVertices(c) {
		round.Go(func() (err error) {
			v.Subtasks, err = col.readPhases(ctx, path+"/subtasks/"+url.PathEscape(v.VertexID))
			return err
		})
	}
	return round.Wait()
}

// phaseVertices picks the vertices worth reading by subtask: where an unfinished
// checkpoint got stuck, or else the largest and the slowest.
func (col *collection) phaseVertices(c *diagnose.Checkpoint) (picked []*diagnose.VertexCheckpoint) {
	byID := map[string]*diagnose.VertexCheckpoint{}
	for i := range c.Vertices {
		v := &c.Vertices[i]
		byID[v.VertexID] = v
		if v.Missing > 0 || c.Status == diagnose.CheckpointCompleted {
			picked = append(picked, v)
		}
	}
	if len(picked) <= maxPhaseVertices {
		return picked
	}
	largest := slices.MaxFunc(picked, func(a, b *diagnose.VertexCheckpoint) int { return cmp.Compare(a.Size, b.Size) })
	// Rank each vertex by the time that it adds to that of its inputs.
	added := func(v *diagnose.VertexCheckpoint) diagnose.Millis {
		own := v.Duration
		if v.Missing > 0 || v == largest {
			own = math.MaxInt32
		}
		if chain := col.chains[v.VertexID]; chain != nil {
			for _, input := range chain.inputs {
				if from := byID[input.From]; from != nil && from.Missing > 0 {
					return 0
				} else if from != nil && own < math.MaxInt32 {
					own = min(own, v.Duration-from.Duration)
				}
			}
		}
		return own
	}
	slices.SortStableFunc(picked, func(a, b *diagnose.VertexCheckpoint) int { return cmp.Compare(added(b), added(a)) })
	return picked[:maxPhaseVertices]
}

func (c *Client) readPhases(ctx context.Context, path string) (subtasks []diagnose.SubtaskCheckpoint, err error) {
	var answer struct {
		Subtasks []struct {
			Index      int
			Status     string
			Aborted    bool
			Duration   diagnose.Millis `json:"end_to_end_duration"`
			Size       int64           `json:"state_size"`
			StartDelay diagnose.Millis `json:"start_delay"`
			Unaligned  bool            `json:"unaligned_checkpoint"`
			Checkpoint struct{ Sync, Async diagnose.Millis }
			Alignment  struct {
				Duration  diagnose.Millis
				Persisted int64
			}
		}
	}
	if err := c.get(ctx, path, &answer); err != nil {
		return nil, err
	}
	for _, s := range answer.Subtasks {
		if s.Status != "completed" || s.Aborted {
			subtasks = append(subtasks, diagnose.SubtaskCheckpoint{Index: s.Index, Missing: true})
			continue
		}
		// Flink writes -1 for a phase that it did not time.
		subtasks = append(subtasks, diagnose.SubtaskCheckpoint{
			Index: s.Index, Duration: s.Duration, Size: max(s.Size-s.Alignment.Persisted, 0), Unaligned: s.Unaligned,
			StartDelay: max(s.StartDelay, 0), Alignment: max(s.Alignment.Duration, 0),
			Sync: max(s.Checkpoint.Sync, 0), Async: max(s.Checkpoint.Async, 0),
		})
	}
	return subtasks, nil
}
