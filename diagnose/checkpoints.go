package diagnose

import (
	"cmp"
	"slices"
	"strings"
)

// completed lists the recent completed checkpoints, oldest first.
func (j *job) completed() []Checkpoint {
	if j.Checkpoints == nil {
		return nil
	}
	return filter(j.Checkpoints.Recent, func(c Checkpoint) bool { return c.Status == CheckpointCompleted })
}

// usualDuration is the median of the last three, so that one outlier is no trend.
func (j *job) usualDuration() Millis {
	completed := j.completed()
	last := completed[max(len(completed)-3, 0):]
	if len(last) == 2 {
		return last[1].Duration // the first of a job is often the outlier
	}
	return Millis(medianOf(last, func(c Checkpoint) float64 { return float64(c.Duration) }))
}

// Flink gives these reasons for checkpoints that a restart or a newer one ended.
var endedByOthers = []string{"Coordinator is suspending", "failover", "Not all required tasks", "Task has failed", "subsumed", "was closed", "is closing"}

// failedCheckpoints lists the recent ones that failed by their own fault.
func (j *job) failedCheckpoints() []Checkpoint {
	if j.Checkpoints == nil {
		return nil
	}
	return filter(j.Checkpoints.Recent, func(c Checkpoint) bool {
		return c.Status == CheckpointFailed && !slices.ContainsFunc(endedByOthers, func(text string) bool { return strings.Contains(c.Failure, text) })
	})
}

func (c *Checkpoint) expired() bool { return strings.Contains(c.Failure, "expired") }

// unfinishedCheckpoint is the one that shows best why none has completed since
// the last that did: the latest that failed, or else one that is overdue. It is
// nil if there is neither.
func (j *job) unfinishedCheckpoint() *Checkpoint {
	if j.Checkpoints == nil {
		return nil
	}
	var overdue *Checkpoint
	failed := j.failedCheckpoints()
	for i, c := range slices.Backward(j.Checkpoints.Recent) {
		switch {
		case c.Status == CheckpointCompleted:
			return overdue
		case len(failed) > 0 && c.ID == failed[len(failed)-1].ID:
			return &j.Checkpoints.Recent[i]
		case c.Status == CheckpointInProgress && float64(c.Duration) >= max(j.limit(timeoutShare)*float64(j.Checkpoints.Timeout), j.limit(slowCheckpoint), 2*float64(j.usualDuration())):
			overdue = &j.Checkpoints.Recent[i]
		}
	}
	return overdue
}

func (c *Checkpoint) part(vertexID string) *VertexCheckpoint {
	if i := slices.IndexFunc(c.Vertices, func(v VertexCheckpoint) bool { return v.VertexID == vertexID }); i >= 0 {
		return &c.Vertices[i]
	}
	return nil
}

// phase is a part of a subtask's checkpoint, named by the rule that reports it.
type phase RuleID

const (
	phaseStartDelay phase = "checkpoint/barrier-delay"
	phaseAlignment  phase = "checkpoint/alignment"
	phaseSync       phase = "checkpoint/sync"
	phaseUpload     phase = "checkpoint/upload"
)

// dominant returns the longest phase. An unaligned checkpoint's asynchronous part
// includes its wait for the last barrier, which is no upload.
func (s SubtaskCheckpoint) dominant() phase {
	upload := s.Async
	if s.Unaligned {
		upload -= s.Alignment
	}
	longest, took := phaseStartDelay, s.StartDelay
	for i, d := range []Millis{s.Alignment, s.Sync, upload} {
		if d > took {
			longest, took = []phase{phaseAlignment, phaseSync, phaseUpload}[i], d
		}
	}
	return longest
}

func (v *VertexCheckpoint) slowest() (slowest SubtaskCheckpoint, ok bool) {
	if v == nil || len(v.Subtasks) == 0 {
		return slowest, false
	}
	return slices.MaxFunc(v.Subtasks, func(a, b SubtaskCheckpoint) int { return cmp.Compare(a.Duration, b.Duration) }), true
}

// slowCheckpoints says where the time of slow checkpoints goes.
type slowCheckpoints struct {
	severity Severity
	usual    Millis
	latest   *Checkpoint
	// holdup is zero if the latest checkpoint was not read by subtask.
	holdup
	// aligning is a later vertex that spent the same time waiting for one input.
	aligning holdup
}

// holdup is a vertex's slowest subtask and that subtask's longest phase.
type holdup struct {
	vertex  *vertex
	subtask SubtaskCheckpoint
	phase   phase
}

func (j *job) findSlowCheckpoints() *slowCheckpoints {
	completed := j.completed()
	if len(completed) == 0 {
		return nil
	}
	s := &slowCheckpoints{severity: Warning, usual: j.usualDuration(), latest: &completed[len(completed)-1]}
	took, interval := float64(s.usual), float64(j.Checkpoints.Interval)
	switch {
	// Checkpoints that have recovered, or that now fail, are another story.
	case took < j.limit(slowCheckpoint) || s.latest.Duration < s.usual/2 || len(j.failedSince(s.latest)) > 1:
		return nil
	case took >= j.limit(timeoutShare)*float64(j.Checkpoints.Timeout) || took >= j.limit(intervalShare)*interval:
	case took >= interval/2:
		s.severity = Info
	default:
		return nil
	}
	for _, v := range j.vertices {
		h, ok := s.latest.holdup(v)
		switch margin := s.subtask.Duration / 10; {
		case !ok:
		case s.vertex == nil || h.subtask.Duration > s.subtask.Duration+margin:
			s.holdup, s.aligning = h, holdup{}
		// Of vertices that finish together, the first one made the others wait.
		case h.subtask.Duration >= s.subtask.Duration-margin && h.phase == phaseAlignment && s.phase != phaseAlignment && s.aligning.vertex == nil:
			s.aligning = h
		}
	}
	return s
}

func (c *Checkpoint) holdup(v *vertex) (h holdup, ok bool) {
	h.vertex = v
	if h.subtask, ok = c.part(v.ID).slowest(); !ok {
		return h, false
	}
	h.phase = h.subtask.dominant()
	// An unaligned checkpoint stays open until the consumer has taken the barrier.
	awaitsConsumer := h.phase == phaseUpload && h.subtask.Unaligned && slices.ContainsFunc(v.out, func(e edge) bool {
		consumer, _ := c.part(e.to.ID).slowest()
		return consumer.StartDelay+consumer.Alignment >= h.subtask.Duration/2+h.subtask.StartDelay
	})
	return h, !awaitsConsumer
}

func (j *job) failedSince(completed *Checkpoint) []Checkpoint {
	return filter(j.failedCheckpoints(), func(c Checkpoint) bool { return c.ID > completed.ID })
}

func (s *slowCheckpoints) phases() Note {
	return NewNote("evidence.phases", s.vertex.value(), Exact("subtask", s.subtask.Index), Exact("checkpoint", int(s.latest.ID)),
		Span("delay", s.subtask.StartDelay), Span("alignment", s.subtask.Alignment), Span("sync", s.subtask.Sync), Span("async", s.subtask.Async))
}

// inPhase makes a rule's check that fires when slow checkpoints spend most time in p.
func inPhase(p phase, summaryID string, advise func(j *job, s *slowCheckpoints, f *Finding)) func(*job) []Finding {
	return func(j *job) []Finding {
		if j.slowCheckpoints == nil {
			return nil
		}
		s := new(*j.slowCheckpoints)
		if s.aligning.phase == p {
			s.holdup = s.aligning
		}
		if s.phase != p {
			return nil
		}
		f := s.vertex.at(s.severity, NewNote(summaryID, s.vertex.value(), Span("duration", s.usual)))
		f.Subtasks = []int{s.subtask.Index}
		f.Evidence = []Note{
			NewNote("evidence.duration", Span("duration", s.usual), Span("interval", j.Checkpoints.Interval), Span("timeout", j.Checkpoints.Timeout)),
			s.phases(),
		}
		advise(j, s, &f)
		return []Finding{f}
	}
}

// adviseBarriers is for barriers that queue behind records on their way to v.
func (j *job) adviseBarriers(v *vertex, f *Finding) {
	c := v.chokeNear()
	if c != nil {
		f.because = findingKey{bottleneckID, c.ID}
	}
	// A barrier can overtake queued records, but not the one being processed.
	if c != nil && (j.hangs(c) || c.spot != nil && c.spot.activity == asyncQueueFull) {
		f.WontHelp = append(f.WontHelp, wontHelp("unaligned-blocked")...)
		return
	}
	all := j.Checkpoints
	if !all.Unaligned && !all.AtLeastOnce && all.MaxConcurrent <= 1 {
		f.Advice = append(f.Advice, advise("unaligned", j.jobConfig(setting{"execution.checkpointing.unaligned.enabled", "true"})))
	}
	if j.Cluster.Config["taskmanager.network.memory.buffer-debloat.enabled"] != "true" {
		f.Advice = append(f.Advice, advise("debloat", j.clusterConfig(setting{"taskmanager.network.memory.buffer-debloat.enabled", "true"})))
	}
}
