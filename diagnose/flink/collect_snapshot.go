package flink

import (
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

// snapshot puts one reading, or the change between two, into a Snapshot.
func (col *collection) snapshot(before, now *reading) *diagnose.Snapshot {
	job := now.job
	s := &diagnose.Snapshot{
		Format:      diagnose.SnapshotFormat,
		Taken:       time.UnixMilli(job.Now).UTC(),
		Batch:       job.Type == "BATCH",
		Job:         job.describe(col.name),
		Cluster:     col.cluster,
		Checkpoints: now.checkpoints,
		Failures:    now.failures,
	}
	gaps := gapList{gaps: slices.Clone(now.gaps)}
	if before != nil {
		s.Window = diagnose.Millis(job.Now - before.job.Now)
		if before.began > 0 && now.began > before.began {
			s.Window = diagnose.Millis(now.began - before.began)
		}
	}
	if col.interval == 0 {
		gaps.note(diagnose.DataMetrics, "", diagnose.NewNote("gap.metrics-off"))
	}
	for _, detail := range job.Vertices {
		c := col.chains[detail.ID]
		if c == nil {
			c = readPlan(job)[detail.ID]
		}
		m := measurement{chain: c, now: now.vertices[detail.ID], window: float64(s.Window)}
		if before != nil {
			m.before = before.vertices[detail.ID]
		}
		v := m.describe(col.exceptionText)
		if reason := m.unusable(); reason == "" {
			m.fill(&v)
			m.fillLacking(&v)
		} else if job.State == "RUNNING" && detail.Status != "FINISHED" {
			gaps.note(diagnose.DataMetrics, v.ID, diagnose.NewNote(reason))
			if !col.long && (reason == "gap.metrics-stale" || reason == "gap.metrics-incomplete") {
				m.keepFirstLook(&v, before)
			}
		}
		s.Vertices = append(s.Vertices, v)
	}
	s.Cluster.TaskManagers = measureTaskManagers(before, now, s.Window)
	noteUnread(&gaps, before, now)
	s.Gaps = gaps.gaps
	if before != nil && !col.long {
		keepFirstSummaries(s, before)
	}
	s.Gaps = sortGaps(s.Gaps)
	return s
}
