package flink

import (
	"context"
	"slices"
	"time"
)

// A TaskManager that is collecting garbage answers a refresh seconds after the
// others, and it is the one that matters most. The first look cannot wait as long.
const (
	firstLatePolls  = 4
	secondLatePolls = 20
	longestLatePoll = 250 * time.Millisecond
	// lateMillis allows for the job details being up to 3 s old.
	lateMillis = 4000
)

// readOnTime reads the job, and again if a late TaskManager answers within polls.
func (col *collection) readOnTime(ctx context.Context, fresh refresh, polls int) *reading {
	r := col.read(ctx, fresh)
	late := slices.IndexFunc(fresh.job.Vertices, func(v vertexDetail) bool { return fresh.hasLate(r.vertices[v.ID].subtasks) })
	if late < 0 {
		return r
	}
	for range polls {
		if sleep(ctx, min(col.interval/40, longestLatePoll)) != nil {
			break
		}
		rows, err := col.subtaskRows(ctx, col.jobID, fresh.job.Vertices[late].ID)
		if err != nil {
			break
		}
		now := fresh
		now.began -= time.Since(r.seen).Milliseconds() // the rows' ages have run on
		if !now.hasLate(rows) {
			if again, err := col.probe(ctx, col.jobID); err == nil {
				return col.read(ctx, again)
			}
			break
		}
	}
	return r
}

// hasLate reports whether a task's own clock is further behind its age than this
// refresh is old.
func (r refresh) hasLate(rows []subtaskDetail) bool {
	return r.began > 0 && slices.ContainsFunc(rows, func(row subtaskDetail) bool {
		clock := row.Counters.clock()
		return row.Status == "RUNNING" && clock.Known && float64(row.Spent.Running)-clock.Value > float64(r.job.Now-r.began+lateMillis)
	})
}
