package baseline

import (
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

// Fillable returns since when the job has been swept, while that is under a day and its
// baselines have been neither filled nor changed by a user. Otherwise it is zero.
func (t *Track) Fillable() time.Time {
	if t.Born == 0 || t.Run.Seen-t.Born >= day {
		return time.Time{}
	}
	return time.UnixMilli(t.Born).UTC()
}

// Blank returns a track without samples, for those from another source that begin with s.
// It is nil unless s has the same vertices as t.
func (t *Track) Blank(s *diagnose.Snapshot) *Track {
	if !t.HasPlanOf(s) {
		return nil
	}
	return &Track{memory: memory{Run: run{Vertices: matchVertices(t.Run.Vertices, s.Vertices)}, LastSlot: t.LastSlot}}
}

// HasPlanOf reports whether s has the track's vertices, at any parallelism.
func (t *Track) HasPlanOf(s *diagnose.Snapshot) bool {
	matched := matchVertices(t.Run.Vertices, s.Vertices)
	return len(matched) == len(t.Run.Vertices) && !slices.ContainsFunc(matched, func(v vertex) bool { return v.Slot == wholeJob })
}

// Fill takes the baselines and hours of a track that began as t.Blank, if that has learned
// more and reaches the same deployment. The track's own samples stay. from may be nil.
func (t *Track) Fill(from *Track) (filled bool) {
	born := t.Fillable()
	t.Born = 0
	if born.IsZero() || from == nil || from.Samples <= t.Samples || from.Run.JobID != t.Run.JobID ||
		len(from.Run.Vertices) != len(t.Run.Vertices) || from.LastSlot != t.LastSlot {
		return false
	}
	earlier := slices.DeleteFunc(from.recent, func(r row) bool { return len(t.recent) > 0 && r.at >= t.recent[0].at })
	if n := len(earlier); n > 0 {
		// The other source keeps its own single samples.
		t.Batched = max(t.Batched, earlier[n-1].at)
	}
	t.recent = append(earlier, t.recent...)
	t.recent = t.recent[max(len(t.recent)-recentRows, 0):]
	t.Changes = append(slices.DeleteFunc(from.Changes, func(c diagnose.Change) bool { return !c.At.Before(born) }), t.Changes...)
	t.Models, t.Samples, t.First, t.RolledUp, t.Refit = from.Models, from.Samples, from.First, from.RolledUp, from.Refit
	t.Shifts, t.Bursts = from.Shifts, from.Bursts
	t.hours, t.unsaved, t.readHours, t.replacesHours = from.hours, slices.Clone(from.hours), nil, true
	return true
}
